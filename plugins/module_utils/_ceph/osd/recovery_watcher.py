"""A pod that is ready only while no data is recovering. It keeps the OSDs' budget closed with no playbook running."""

from __future__ import annotations

from .._core.objects import Json
from .._engine.plan import Action
from .._kube.api_types import DEPLOYMENT
from . import names, pods, service_pods
from .cluster import Cluster

ENTITY = "client.recovery-watcher"
KEYRING = f"{names.RECOVERY_WATCHER}-keyring"
_CAPS = {"mon": "allow command status"}
# In the container's own file system, so that it goes when the program does.
_SIGN = "/tmp/recovered"


def key(cluster: Cluster) -> list[Action]:
    return service_pods.key(cluster, KEYRING, ENTITY, _CAPS)


def objects(cluster: Cluster) -> list[Json]:
    mounts = [pods.PROGRAMS, pods.keyring_mount(KEYRING)]
    command = pods.program("recovery_watcher", ENTITY, pods.KEYRING_PATH, _SIGN)
    container = pods.container(cluster, "watch", command, mounts, pods.resources_of(cluster, "mgr-sidecar"))
    container["env"] = pods.ENVIRONMENT
    container["readinessProbe"] = {
        "exec": {"command": ["test", "-e", _SIGN]},
        "periodSeconds": 3,
        "timeoutSeconds": 5,
        "failureThreshold": 1,
    }
    labels = pods.labels(cluster, names.RECOVERY_WATCHER, "osd")
    pod = pods.template(
        cluster, "watcher", labels, [container], mounts, on_host=cluster.spec.network.on_host, placed_like="osd"
    )
    # It needs a node where OSDs may run, not one of its own.
    pod["spec"].pop("topologySpreadConstraints", None)
    pod["spec"].get("affinity", {}).pop("podAntiAffinity", None)
    spec = {
        "replicas": 1,
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": {"app": names.RECOVERY_WATCHER}},
        "template": pods.with_key_round(cluster, "osd", pod),
    }
    return [DEPLOYMENT.build(cluster.ref.namespace, names.RECOVERY_WATCHER, labels, spec=spec)]
