"""The refusals that every step of a cluster asks before it plans anything, in the order in which they are asked.

Each of them also stops a restart and the formatting of a disk. The further gates of a restart are in
restarts/gates.py and osd/restart_gates.py, and what earlier steps must have made is in step.py.
"""

from __future__ import annotations

import posixpath

from .._core.errors import Refusal, did_you_mean
from .._core.objects import decoded, dig
from .._engine.record import record_ref
from .._kube.ownership import part_of
from .._kube.scheduling import HOSTNAME
from . import names, releases
from .model import protection
from .model.cluster import Cluster, ExistingCluster
from .model.keys import AES256K, key_in, type_of
from .pods.placement import refuse_crowded_managers, refuse_unplaceable_monitors
from .releases import Version
from .spec import lockout
from .spec.ceph_conf import settings_in

_WAS_DELETED = "it was deleted; apply its manifest to bring it back"
_MOST_NODES_LISTED = 8


def refuse_namespace_managed_by_another(cluster: ExistingCluster) -> None:
    if cluster.other_owner:
        raise Refusal(f"nothing is changed: the namespace {cluster.ref.namespace} is managed by {cluster.other_owner}")


def refuse_terminating_namespace(cluster: Cluster) -> None:
    if cluster.is_namespace_going:
        raise Refusal(protection.about_namespace(cluster.ref.namespace, cluster.existing.values()))


def refuse_partly_wiped_cluster(cluster: Cluster) -> None:
    # Wiping begins once the daemons are gone, so beside them its marks come from an old record.
    if cluster.all_daemons:
        return
    has_wipe_jobs = any(part_of(body) == names.WIPE_PART for body in cluster.existing.values())
    if has_wipe_jobs or cluster.record.wiped or cluster.record.is_wiped:
        raise Refusal("it is partly wiped; run delete again to finish that")


def refuse_unfinished_recovery(cluster: Cluster) -> None:
    if dig(cluster.get("ConfigMap", names.RECOVERY), "data", "holds_other_runs"):
        raise Refusal("it is partly recovered; run ceph_recover again to finish that")


def refuse_lost_keys(cluster: Cluster) -> None:
    if not cluster.identity and (cluster.monitors or cluster.all_daemons):
        raise Refusal(
            f"the Secret {names.IDENTITY} with this cluster's keys is gone, and new keys would not open its data. "
            f"Restore the Secret from a backup, or rebuild it from {names.MONITOR_KEYRING} as the manual describes. "
            "With neither, run ceph_recover"
        )


def refuse_lost_record(cluster: Cluster) -> None:
    if cluster.identity and not cluster.record.spec:
        raise Refusal(
            f"{record_ref(cluster.ref)}, which says where the monitors' data is, is gone, and there is no spare copy; "
            "restore it from a backup, or run ceph_recover"
        )


def refuse_record_without_monitors(cluster: Cluster) -> None:
    if cluster.record.has_had_quorum and not cluster.monitors:
        raise Refusal(
            f"{record_ref(cluster.ref)} lists none of the monitors that hold this cluster's data, and new ones would "
            "found an empty cluster; restore a newer backup of it"
        )


def refuse_healing_what_looks_deleted(cluster: Cluster) -> None:
    """Goes by the objects that `delete` leaves, because a record from before the deletion does not mention it."""
    if not cluster.healing:
        return
    is_emptied = not cluster.all_daemons and not cluster.get("ConfigMap", names.PROGRAMS)
    if is_emptied and cluster.get("ConfigMap", names.ENDPOINTS):
        raise Refusal(_WAS_DELETED)


def refuse_stale_keys(cluster: Cluster) -> None:
    """Refuses keys that differ from the monitors' keyring, which may hold the last copy of those that work."""
    keyring = decoded(cluster.get("Secret", names.MONITOR_KEYRING)).get("keyring", "")
    if not cluster.identity or not key_in(keyring) or cluster.record.rotation:
        return
    if cluster.identity.monitor_key not in keyring or cluster.identity.admin_key not in keyring:
        raise Refusal(
            f"the Secret {names.IDENTITY} has other keys than {names.MONITOR_KEYRING}, which the monitors mount. "
            "If it comes from a backup that is older than the last rotation, rebuild it from that keyring as the "
            f"manual describes. If you know that its keys work, delete {names.MONITOR_KEYRING}, which is then made anew"
        )


def refuse_changed_data_dir(cluster: Cluster) -> None:
    if not cluster.monitors:
        return
    accepted_path = cluster.record.spec.get("dataDirHostPath") or "/var/lib/rook"
    if posixpath.normpath(accepted_path) != posixpath.normpath(cluster.spec.data_dir_host_path):
        raise Refusal(f"dataDirHostPath cannot change: the monitors' data is under {accepted_path}")


def refuse_unknown_storage_nodes(cluster: Cluster) -> None:
    """Refuses a name in `storage.nodes` that is no node, unless there are OSDs on a node that had that name."""
    if cluster.healing:
        return
    hosts_with_osds = {
        dig(deployment, "spec", "template", "spec", "nodeSelector", HOSTNAME)
        for deployment in cluster.daemons("osd").values()
    }
    for index, node in enumerate(cluster.spec.storage.nodes):
        if cluster.node(node.name) or node.name in hosts_with_osds:
            continue
        if len(cluster.nodes) > _MOST_NODES_LISTED:
            hint = did_you_mean(node.name, cluster.nodes)
        else:
            hint = f"; it has {', '.join(cluster.nodes)}"
        raise Refusal(f"spec.storage.nodes[{index}]: the cluster has no node '{node.name}'{hint}")


def refuse_override_that_locks_out(cluster: Cluster) -> None:
    """Refuses an edit of rook-config-override that could lock us or the daemons out.

    What the daemons have been running with is left alone, so that a heal goes on.
    """
    accepted = settings_in(cluster.record.override)
    in_file = settings_in(cluster.override)
    dangers = lockout.dangers([*in_file, *cluster.spec.settings, *cluster.spec.network_settings])
    for setting, why in dangers.items():
        is_new = setting in in_file and setting not in accepted
        # A setting that is harmless alone is one end of a pair, and the edited file may have the other.
        is_made_unsafe = not lockout.danger(setting) and in_file != accepted
        if is_new or is_made_unsafe:
            raise Refusal(
                f"with the ConfigMap {names.OVERRIDE} as it is, {setting.name} in [{setting.section}] is unsafe: "
                f"{why}. Correct it now, because any daemon that starts reads it"
            )


def refuse_restrictive_pod_security(cluster: Cluster) -> None:
    if cluster.pod_security not in ("", "privileged"):
        raise Refusal(
            f"the namespace enforces the Pod Security level '{cluster.pod_security}', which forbids the host folders "
            f"of monitors and the raw disks of OSDs. Allow them with: kubectl label --overwrite namespace "
            f"{cluster.ref.namespace} pod-security.kubernetes.io/enforce=privileged"
        )


def refuse_spec_that_asks_for_a_wipe(cluster: Cluster) -> None:
    if cluster.spec.cleanup_policy.confirmation:
        raise Refusal("cleanupPolicy.confirmation is set, so the cluster can only be deleted; remove it to go on")


def refuse_too_few_nodes_for_monitors_or_managers(cluster: Cluster) -> None:
    if cluster.healing:
        return  # a heal does what it can with the nodes that are left
    refuse_unplaceable_monitors(cluster)
    refuse_crowded_managers(cluster)


def refuse_unsupported_release(cluster: Cluster) -> None:
    if cluster.release and not cluster.spec.ceph_version.allow_unsupported:
        releases.refuse_unsupported(cluster.release.version, cluster.named_image)


def refuse_unsafe_version_change(cluster: Cluster) -> None:
    if cluster.release:
        releases.refuse_unsafe_move(deployed_versions(cluster), cluster.release.version)


def refuse_release_that_cannot_read_the_keys(cluster: Cluster) -> None:
    if not cluster.release:
        return
    version = cluster.release.version
    if _has_aes256k_keys(cluster) and not version.has_aes256k:
        raise Refusal(f"Ceph {version} cannot read this cluster's keys, which are of the type aes256k")


def refuse_release_older_than_the_monitors_data(cluster: Cluster) -> None:
    if not cluster.release or not cluster.report:
        return
    version = cluster.release.version
    oldest_allowed = cluster.report.monitor_map.get("min_mon_release", 0)
    if version.major < oldest_allowed:
        raise Refusal(f"Ceph cannot go back to {version}: the monitors' data needs release {oldest_allowed} or later")


def refuse_version_change_during_maintenance(cluster: Cluster) -> None:
    if not cluster.release or not cluster.host_in_maintenance:
        return
    if deployed_versions(cluster) - {cluster.release.version}:
        raise Refusal(f"{cluster.host_in_maintenance} is in maintenance; end that before changing Ceph's version")


def refuse_healing_what_is_marked_deleted(cluster: Cluster) -> None:
    if cluster.healing and cluster.record.deleting:
        raise Refusal(_WAS_DELETED)


# A heal has been asked `refuse_healing_by_an_old_spec` before these.
REFUSALS = (
    refuse_namespace_managed_by_another,
    refuse_terminating_namespace,
    refuse_partly_wiped_cluster,
    refuse_unfinished_recovery,
    refuse_lost_keys,
    refuse_lost_record,
    refuse_record_without_monitors,
    refuse_healing_what_looks_deleted,
    refuse_stale_keys,
    refuse_changed_data_dir,
    refuse_unknown_storage_nodes,
    refuse_override_that_locks_out,
    refuse_restrictive_pod_security,
    refuse_spec_that_asks_for_a_wipe,
    refuse_too_few_nodes_for_monitors_or_managers,
    refuse_unsupported_release,
    refuse_unsafe_version_change,
    refuse_release_that_cannot_read_the_keys,
    refuse_release_older_than_the_monitors_data,
    refuse_version_change_during_maintenance,
    refuse_healing_what_is_marked_deleted,
)


def refuse_unsafe(cluster: Cluster) -> None:
    """Raises the first refusal that applies."""
    for refuse in REFUSALS:
        refuse(cluster)


def refuse_healing_by_an_old_spec(as_stored: Cluster, repaired: Cluster) -> None:
    """Refuses a heal if the cluster shows that the record's spec is not the last one that was applied.

    That happens with an old record that has no newer copy.
    """
    if not repaired.healing or not repaired.has_accepted_spec:
        return
    sign = _sign_of_a_later_upgrade(repaired) or _sign_of_later_monitors(as_stored, repaired)
    if sign:
        raise Refusal(
            f"{record_ref(repaired.ref)} is older than the cluster: {sign}. Nothing is healed by its spec; "
            "apply the current manifest, which also brings the record up to date"
        )


def _sign_of_a_later_upgrade(cluster: Cluster) -> str:
    known = [image.version for image in cluster.record.images.values()]
    deployed = deployed_versions(cluster)
    if known and deployed and max(deployed) > max(known):
        return f"daemons run Ceph {max(deployed)}, which it does not know"
    return ""


def _sign_of_later_monitors(as_stored: Cluster, repaired: Cluster) -> str:
    newest_record = as_stored.spare.mended(as_stored.record) if as_stored.spare else as_stored.record
    has_missed_monitors = repaired.record.monitors_named > newest_record.monitors_named
    if not has_missed_monitors:
        return ""
    spec = repaired.spec
    monitors = repaired.active_monitors
    if len(monitors) > spec.mon.wanted:
        return f"there are {len(monitors)} monitors, and it asks for {spec.mon.wanted}"
    if any(monitor.on_host != spec.network.on_host for monitor in monitors):
        return "the monitors have moved to another network"
    if any(repaired.misfit_of(monitor) for monitor in monitors):
        return "the monitors' stores have moved"
    return ""


def _has_aes256k_keys(cluster: Cluster) -> bool:
    if cluster.record.key_generation:
        return True
    return cluster.identity is not None and type_of(cluster.identity.monitor_key) == AES256K


def deployed_versions(cluster: ExistingCluster) -> set[Version]:
    """The versions of Ceph that the daemons have.

    They come from our own labels and record, which unlike Ceph's report also cover daemons that are down or deleted.
    """
    texts = {deployment["metadata"]["labels"].get(names.VERSION_LABEL, "") for deployment in cluster.all_daemons}
    if not cluster.daemons("mon"):
        texts.update(cluster.record.versions)
    versions = (Version.within(text) for text in texts)
    return {version for version in versions if version}
