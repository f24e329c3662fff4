"""What no step may do, checked by every one of them before it plans anything."""

from __future__ import annotations

import posixpath

from .._core.errors import Refusal, did_you_mean
from .._core.objects import decoded, dig
from .._engine.record import record_ref
from .._kube.ownership import part_of
from .._kube.scheduling import HOSTNAME
from . import lockout, names, protection, releases
from .ceph_conf import settings_in
from .cluster import Cluster, Site
from .keys import AES256K, key_in, type_of
from .placement import refuse_crowded_managers, refuse_unplaceable_monitors
from .releases import Version


def refuse_rival(site: Site) -> None:
    if site.rival:
        raise Refusal(f"nothing is changed: the namespace {site.ref.namespace} is managed by {site.rival}")


def refuse_unsafe(cluster: Cluster) -> None:
    refuse_rival(cluster)
    if cluster.is_namespace_going:
        raise Refusal(protection.about_namespace(cluster.ref.namespace, cluster.existing.values()))
    _refuse_lost_state(cluster)
    _refuse_healing_what_was_deleted(cluster)
    _refuse_stale_keys(cluster)
    _refuse_impossible_edits(cluster)
    _refuse_unknown_nodes(cluster)
    _refuse_locking_override(cluster)
    if cluster.pod_security not in ("", "privileged"):
        raise Refusal(
            f"the namespace enforces the Pod Security level '{cluster.pod_security}', which forbids the host folders "
            f"of monitors and the raw disks of OSDs. Allow them with: kubectl label --overwrite namespace "
            f"{cluster.ref.namespace} pod-security.kubernetes.io/enforce=privileged"
        )
    if cluster.spec.cleanup_policy.confirmation:
        raise Refusal("cleanupPolicy.confirmation is set, so the cluster can only be deleted; remove it to go on")
    if not cluster.healing:  # which does what it can with the nodes that are left
        refuse_unplaceable_monitors(cluster)
        refuse_crowded_managers(cluster)
    if cluster.release:
        if not cluster.spec.ceph_version.allow_unsupported:
            releases.refuse_unsupported(cluster.release.version, cluster.named_image)
        releases.refuse_unsafe_move(deployed_versions(cluster), cluster.release.version)
        _refuse_untimely_release(cluster, cluster.release.version)


def _refuse_untimely_release(cluster: Cluster, version: Version) -> None:
    has_new_keys = cluster.record.get("key_generation") or (
        cluster.identity and type_of(cluster.identity.monitor_key) == AES256K
    )
    if has_new_keys and not version.has_aes256k:
        raise Refusal(f"Ceph {version} cannot read this cluster's keys, which are of the type aes256k")
    oldest_allowed = cluster.report.monitor_map.get("min_mon_release", 0) if cluster.report else 0
    if version.major < oldest_allowed:
        raise Refusal(f"Ceph cannot go back to {version}: the monitors' data needs release {oldest_allowed} or later")
    if cluster.resting_host and deployed_versions(cluster) - {version}:
        raise Refusal(f"{cluster.resting_host} is in maintenance; end that before changing Ceph's version")


def deployed_versions(site: Site) -> set[Version]:
    """By our own labels, which unlike Ceph's report also cover daemons that are down or deleted."""
    labels = {body["metadata"]["labels"].get(names.VERSION_LABEL, "") for body in site.all_daemons}
    stored = [] if site.daemons("mon") else site.record.get("versions", ())
    return {version for text in [*labels, *stored] if (version := Version.within(text))}


def refuse_healing_by_an_old_spec(as_stored: Cluster, repaired: Cluster) -> None:
    """For an old record that has no newer copy. The cluster shows that its spec is not the last that was applied."""
    if not repaired.healing or repaired.record.get("spec") != repaired.given_spec:
        return
    spec, monitors = repaired.spec, repaired.active_monitors
    probed = {Version(*each["version"]) for each in repaired.record.get("images", {}).values()}
    newer = [each for each in deployed_versions(repaired) - probed if probed and each > max(probed)]
    from_the_copy = as_stored.spare.mended(as_stored.record) if as_stored.spare else as_stored.record
    has_missed_monitors = repaired.record.get("monitors_named", 0) > from_the_copy.get("monitors_named", 0)
    if newer:
        sign = f"daemons run Ceph {max(newer)}, which it does not know"
    elif has_missed_monitors and len(monitors) > spec.mon.wanted:
        sign = f"there are {len(monitors)} monitors, and it asks for {spec.mon.wanted}"
    elif has_missed_monitors and any(each.on_host != spec.network.on_host for each in monitors):
        sign = "the monitors have moved to another network"
    else:
        return
    raise Refusal(
        f"{record_ref(repaired.ref)} is older than the cluster: {sign}. Nothing is healed by its spec; "
        "apply the current manifest, which also brings the record up to date"
    )


def _refuse_healing_what_was_deleted(cluster: Cluster) -> None:
    """A record from before the deletion does not say so, but `delete` leaves its own pattern of objects."""
    is_emptied = not (cluster.all_daemons or cluster.get("ConfigMap", names.PROGRAMS))
    if cluster.healing and is_emptied and cluster.get("ConfigMap", names.ENDPOINTS):
        raise Refusal("it was deleted; apply its manifest to bring it back")


def _refuse_locking_override(cluster: Cluster) -> None:
    """What the daemons have been running with is left alone, so that a heal goes on."""
    accepted = settings_in(cluster.record.get("override", ""))
    in_file = settings_in(cluster.override)
    for setting, why in lockout.dangers([*in_file, *cluster.spec.settings, *cluster.spec.network_settings]).items():
        is_new = setting in in_file and setting not in accepted
        # Or the file has the other end of a pair.
        is_made_unsafe = not lockout.danger(setting) and in_file != accepted
        if is_new or is_made_unsafe:
            raise Refusal(
                f"with the ConfigMap {names.OVERRIDE} as it is, {setting.name} in [{setting.section}] is unsafe: "
                f"{why}. Correct it now, because any daemon that starts reads it"
            )


def _refuse_lost_state(cluster: Cluster) -> None:
    # Wiping begins once the daemons are gone, so beside them its marks come from an old record.
    has_wipe_jobs = any(part_of(body) == names.WIPE_PART for body in cluster.existing.values())
    if (has_wipe_jobs or cluster.record.get("wiped") or cluster.record.get("is_wiped")) and not cluster.all_daemons:
        raise Refusal("it is partly wiped; run delete again to finish that")
    if not cluster.identity and (cluster.monitors or cluster.all_daemons):
        raise Refusal(
            f"the Secret {names.IDENTITY} with this cluster's keys is gone, and new keys would not open its data. "
            f"Restore the Secret from a backup, or rebuild it from {names.MONITOR_KEYRING} as the manual describes"
        )
    if cluster.identity and not cluster.record.get("spec"):
        raise Refusal(
            f"{record_ref(cluster.ref)}, which says where the monitors' data is, is gone, and there is no spare copy; "
            "restore it from a backup"
        )
    if cluster.record.get("has_had_quorum") and not cluster.monitors:
        raise Refusal(
            f"{record_ref(cluster.ref)} lists none of the monitors that hold this cluster's data, and new ones would "
            "found an empty cluster; restore a newer backup of it"
        )


def _refuse_stale_keys(cluster: Cluster) -> None:
    """The keyring may hold the last copy of the keys that work."""
    mounted = decoded(cluster.get("Secret", names.MONITOR_KEYRING)).get("keyring", "")
    if not (cluster.identity and key_in(mounted)) or cluster.record.get("rotation"):
        return
    if cluster.identity.monitor_key not in mounted or cluster.identity.admin_key not in mounted:
        raise Refusal(
            f"the Secret {names.IDENTITY} has other keys than {names.MONITOR_KEYRING}, which the monitors mount. "
            "If it comes from a backup that is older than the last rotation, rebuild it from that keyring as the "
            f"manual describes. If you know that its keys work, delete {names.MONITOR_KEYRING}, which is then made anew"
        )


def _refuse_impossible_edits(cluster: Cluster) -> None:
    if not cluster.monitors:
        return
    stored = cluster.record.get("spec").get("dataDirHostPath") or "/var/lib/rook"
    if posixpath.normpath(stored) != posixpath.normpath(cluster.spec.data_dir_host_path):
        raise Refusal(f"dataDirHostPath cannot change: the monitors' data is under {stored}")


def _refuse_unknown_nodes(cluster: Cluster) -> None:
    with_osds = {
        dig(body, "spec", "template", "spec", "nodeSelector", HOSTNAME) for body in cluster.daemons("osd").values()
    }
    for index, node in enumerate(cluster.spec.storage.nodes):
        if not cluster.node(node.name) and node.name not in with_osds and not cluster.healing:
            hint = (
                did_you_mean(node.name, cluster.nodes)
                if len(cluster.nodes) > 8
                else f"; it has {', '.join(cluster.nodes)}"
            )
            raise Refusal(f"spec.storage.nodes[{index}]: the cluster has no node '{node.name}'{hint}")
