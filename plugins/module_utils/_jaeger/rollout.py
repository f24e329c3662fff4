"""How a server's pods are replaced: the old ones serve until the new ones are ready, unless a volume forbids that."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.objects import Json, Ref, dig, merged
from .._kube.scheduling import has_labels
from . import badger, pods
from .instance import Instance
from .options import Settings
from .roles import Role
from .wiring import Wiring

ROLLING = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 0}}
ONE_FEWER = merged(ROLLING, {"rollingUpdate": {"maxUnavailable": 1}})
RECREATE = {"type": "Recreate"}
# The nodes go on sending new connections to a pod for a moment after it has left its Service.
DRAIN_SECONDS = 5
_SHARED_MODES = {"ReadWriteMany", "ReadOnlyMany"}
# Each is attached to one node at a time.
_DISKS = {
    *("awsElasticBlockStore", "azureDisk", "cinder", "fc", "flocker", "gcePersistentDisk", "iscsi"),
    *("photonPersistentDisk", "portworxVolume", "rbd", "scaleIO", "storageos", "vsphereVolume"),
}


def _volumes(instance: Instance, role: Role) -> list[Json]:
    return pods.files((instance.spec.server(role), instance.spec), Wiring())[0]


def claims_of(instance: Instance, role: Role) -> list[str]:
    claims = [dig(volume, "persistentVolumeClaim", "claimName") for volume in _volumes(instance, role)]
    return [str(name) for name in claims if name]


def _has_lasting_badger(instance: Instance, settings: Settings) -> bool:
    if instance.spec.storage.kind != "badger" or settings.is_on(badger.EPHEMERAL, True):
        return False
    return bool(badger.lasting_places(settings, badger.files_of(instance)))


def obstacle(instance: Instance, role: Role, settings: Settings) -> str:
    """Why an old and a new pod cannot run side by side. Empty if they can."""
    if _has_lasting_badger(instance, settings):
        return "badger locks its directories"
    for volume in _volumes(instance, role):
        if volume.keys() & _DISKS:
            return f"the volume {volume['name']} can be attached to one node only"
    live = instance.live("Deployment", role.workload(instance.ref.name))
    runs_rolling = dig(live, "spec", "strategy") in (ROLLING, ONE_FEWER)
    for name in claims_of(instance, role):
        claim = instance.claims.get(name)
        if not claim and not runs_rolling:
            return f"the claim {name} is not known to be ReadWriteMany"
        if claim and not _SHARED_MODES.intersection(dig(claim, "spec", "accessModes", default=())):
            return f"the claim {name} is not ReadWriteMany"
    return ""


def strategy(instance: Instance, role: Role, settings: Settings) -> Json:
    if given := instance.spec.server(role).strategy:
        return given.as_json()
    return dict(RECREATE if obstacle(instance, role, settings) else ROLLING)


def keeps_apart_by(deployment: Json) -> str:
    """The label of the nodes, such as their zone, that no two of its pods may have in common. Empty if none."""
    template, namespace = deployment["spec"]["template"], Ref.of(deployment).namespace
    required = ("affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    for term in dig(template["spec"], *required, default=()):
        is_here = "namespaceSelector" in term or namespace in (term.get("namespaces") or [namespace])
        spares_old_pods = "pod-template-hash" in term.get("matchLabelKeys", ())
        if is_here and not spares_old_pods and has_labels(template, term.get("labelSelector")):
            return str(term["topologyKey"])
    return ""


def with_room(instance: Instance, role: Role, deployment: Json) -> Json:
    """Pods that keep apart may hold every place, so one must go first. An only pod stays: nothing else would serve."""
    spec = deployment["spec"]
    if instance.spec.server(role).strategy or spec["strategy"] == RECREATE:
        return deployment
    must_make_room = spec["replicas"] > 1 and keeps_apart_by(deployment)
    return merged(deployment, {"spec": {"strategy": ONE_FEWER if must_make_room else ROLLING}})


def described(role: Role, deployment: Json) -> str:
    """The end of the sentence "its pods restart"."""
    chosen = deployment["spec"]["strategy"]
    if chosen.get("type") == "Recreate":
        return ", and stop before the new ones start"
    if chosen == ONE_FEWER:
        return " in turn, with one pod fewer meanwhile"
    if chosen == ROLLING and deployment["spec"]["replicas"] == 1 and (label := keeps_apart_by(deployment)):
        return f" in turn; the new pod needs a second {label}, or else spec.{role.field}.strategy.type: Recreate"
    return " in turn"


def drained(instance: Instance, role: Role, rollout: Json, pod: Json) -> Json:
    """Not where the traces are in the pod: what it took in those seconds would go with it."""
    has_clients = role.collects or role.queries
    has_time = pod.get("terminationGracePeriodSeconds", 30) >= 2 * DRAIN_SECONDS
    has_own_store = instance.spec.storage.is_within_the_server
    if rollout.get("type") == "Recreate" or has_own_store or not (has_clients and has_time):
        return pod
    pause = {"lifecycle": {"preStop": {"sleep": {"seconds": DRAIN_SECONDS}}}}
    containers = [each if dig(each, "lifecycle", "preStop") else merged(each, pause) for each in pod["containers"]]
    return pod | {"containers": containers}


def caveats(instance: Instance, role: Role, settings: Settings) -> Iterator[str]:
    given = instance.spec.server(role).strategy
    if not given:
        for name in claims_of(instance, role):
            if name in instance.claims and instance.claims[name] is None:
                yield f"this user may not read the claim {name}, so it is not known whether two pods can share it"
        return
    surges = given.type == "RollingUpdate" and dig(given.as_json(), "rollingUpdate", "maxSurge") not in (0, "0%")
    if surges and (reason := obstacle(instance, role, settings)):
        yield f"spec.{role.field}.strategy starts a new pod beside the old one, which may never finish: {reason}"
