"""How a server's pods are replaced: the old ones serve until the new ones are ready, unless a volume forbids that."""

from __future__ import annotations

from ..._core.objects import Json, Ref, dig, merged
from ..._kube.scheduling import has_labels
from ..instance import Instance
from ..pods.volumes import claims_of, user_files
from ..roles import ALL_IN_ONE, Role
from ..spec.options import Settings
from ..storage import badger

# The Deployment strategies that we choose from.
_NEW_POD_FIRST = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 0}}
_OLD_POD_FIRST = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 1}}
_RECREATE = {"type": "Recreate"}

# The nodes go on sending new connections to a pod for a moment after it has left its Service.
_DRAIN_SECONDS = 5
_DEFAULT_GRACE_SECONDS = 30

_SHARED_ACCESS_MODES = {"ReadWriteMany", "ReadOnlyMany"}
# A volume of these types is attached to one node at a time.
_SINGLE_NODE_VOLUMES = {
    "awsElasticBlockStore",
    "azureDisk",
    "cinder",
    "fc",
    "flocker",
    "gcePersistentDisk",
    "iscsi",
    "photonPersistentDisk",
    "portworxVolume",
    "rbd",
    "scaleIO",
    "storageos",
    "vsphereVolume",
}


def strategy(instance: Instance, role: Role, settings: Settings) -> Json:
    """Returns the user's strategy, or else a rolling update wherever two pods can run side by side."""
    users_strategy = instance.spec.server(role).strategy
    if users_strategy:
        return users_strategy.as_json()
    if why_not_side_by_side(instance, role, settings):
        return dict(_RECREATE)
    return dict(_NEW_POD_FIRST)


def why_not_side_by_side(instance: Instance, role: Role, settings: Settings) -> str:
    """Says why an old and a new pod cannot run side by side, and is empty if they can."""
    return _badger_lock(instance, settings) or _single_node_volume(instance, role) or _unshared_claim(instance, role)


def _badger_lock(instance: Instance, settings: Settings) -> str:
    if instance.spec.storage.kind != "badger" or settings.is_on(badger.EPHEMERAL, default=True):
        return ""
    if badger.persistent_directories(settings, user_files(instance, ALL_IN_ONE)):
        return "badger locks its directories"
    return ""


def _single_node_volume(instance: Instance, role: Role) -> str:
    for volume in user_files(instance, role).volumes:
        if volume.keys() & _SINGLE_NODE_VOLUMES:
            return f"the volume {volume['name']} can be attached to one node only"
    return ""


def _unshared_claim(instance: Instance, role: Role) -> str:
    existing = instance.existing_object("Deployment", role.deployment_name(instance.ref.name))
    rolls_already = dig(existing, "spec", "strategy") in (_NEW_POD_FIRST, _OLD_POD_FIRST)
    for name in claims_of(instance, role):
        claim = instance.claims.get(name)
        if claim:
            access_modes = dig(claim, "spec", "accessModes", default=())
            if _SHARED_ACCESS_MODES.isdisjoint(access_modes):
                return f"the claim {name} is not ReadWriteMany"
        elif not rolls_already:
            return f"the claim {name} is not known to be ReadWriteMany"
    return ""


def with_room_for_a_new_pod(instance: Instance, role: Role, deployment: Json) -> Json:
    """Lets an old pod stop first where anti-affinity may leave no node for a new one.

    An only pod still stays until the new one is ready, because nothing else would serve.
    """
    spec = deployment["spec"]
    if instance.spec.server(role).strategy or spec["strategy"] == _RECREATE:
        return deployment
    must_make_room = spec["replicas"] > 1 and _anti_affinity_key(deployment)
    return merged(deployment, {"spec": {"strategy": _OLD_POD_FIRST if must_make_room else _NEW_POD_FIRST}})


def _anti_affinity_key(deployment: Json) -> str:
    """Returns the label of the nodes, such as their zone, that no two of its pods may share. It is empty if none."""
    template = deployment["spec"]["template"]
    namespace = Ref.of(deployment).namespace
    anti_affinity = dig(template["spec"], "affinity", "podAntiAffinity")
    for term in dig(anti_affinity, "requiredDuringSchedulingIgnoredDuringExecution", default=()):
        namespaces = term.get("namespaces") or [namespace]
        covers_this_namespace = "namespaceSelector" in term or namespace in namespaces
        ignores_old_pods = "pod-template-hash" in term.get("matchLabelKeys", ())
        if covers_this_namespace and not ignores_old_pods and has_labels(template, term.get("labelSelector")):
            return str(term["topologyKey"])
    return ""


def how_pods_restart(role: Role, deployment: Json) -> str:
    """Returns the end of the sentence that begins with "its pods restart"."""
    spec = deployment["spec"]
    if spec["strategy"].get("type") == "Recreate":
        return ", and stop before the new ones start"
    if spec["strategy"] == _OLD_POD_FIRST:
        return " in turn, with one pod fewer meanwhile"
    if spec["strategy"] == _NEW_POD_FIRST and spec["replicas"] == 1:
        label = _anti_affinity_key(deployment)
        if label:
            return f" in turn; the new pod needs a second {label}, or else spec.{role.section}.strategy.type: Recreate"
    return " in turn"


def with_pause_before_stop(instance: Instance, role: Role, deployment_strategy: Json, pod: Json) -> Json:
    """Makes a pod go on serving for a moment after it is told to stop, so that no client is refused."""
    if deployment_strategy.get("type") == "Recreate":
        return pod
    if instance.spec.storage.is_within_the_server:
        # What it took in those seconds would go with it.
        return pod
    has_clients = role.collects or role.queries
    has_time = pod.get("terminationGracePeriodSeconds", _DEFAULT_GRACE_SECONDS) >= 2 * _DRAIN_SECONDS
    if not (has_clients and has_time):
        return pod

    pause = {"lifecycle": {"preStop": {"sleep": {"seconds": _DRAIN_SECONDS}}}}
    containers = []
    for container in pod["containers"]:
        has_own_hook = dig(container, "lifecycle", "preStop")
        containers.append(container if has_own_hook else merged(container, pause))
    return pod | {"containers": containers}
