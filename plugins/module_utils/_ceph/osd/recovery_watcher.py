"""A pod that is ready only while no data is recovering. It keeps the OSDs' budget closed with no playbook running."""

from __future__ import annotations

from ..._core.objects import Json
from ..._engine.plan import Action
from ..._kube.api_types import DEPLOYMENT
from .. import names
from ..model.cluster import Cluster
from ..pods import containers, deployments, keyrings, metadata
from ..pods import templates as pods
from ..pods.mounts import KEYRING_PATH, PROGRAMS_MOUNT, keyring_mount

ENTITY = "client.recovery-watcher"
KEYRING = f"{names.RECOVERY_WATCHER}-keyring"
_CAPS = {"mon": "allow command status"}
# It exists while no data is recovering. It is in the container's own file system, so it goes when the program does.
_READY_FILE = "/tmp/recovered"


def key(cluster: Cluster) -> list[Action]:
    return keyrings.issue_key(cluster, KEYRING, ENTITY, _CAPS)


def objects(cluster: Cluster) -> list[Json]:
    labels = metadata.common_labels(cluster, names.RECOVERY_WATCHER, "osd")
    spec = {
        "replicas": 1,
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": {"app": names.RECOVERY_WATCHER}},
        "template": deployments.with_key_round(cluster, "osd", _pod(cluster, labels)),
    }
    return [DEPLOYMENT.build(cluster.ref.namespace, names.RECOVERY_WATCHER, labels, spec=spec)]


def _pod(cluster: Cluster, labels: dict[str, str]) -> Json:
    mounts = [PROGRAMS_MOUNT, keyring_mount(KEYRING)]
    command = containers.program_command("recovery_watcher", ENTITY, KEYRING_PATH, _READY_FILE)
    container = containers.ceph_container(
        cluster, "watch", command, mounts, containers.resources_of(cluster, "mgr-sidecar")
    )
    container["env"] = containers.ENVIRONMENT
    container["readinessProbe"] = {
        "exec": {"command": ["test", "-e", _READY_FILE]},
        "periodSeconds": 3,
        "timeoutSeconds": 5,
        "failureThreshold": 1,
    }
    pod = pods.pod_template(
        cluster, "watcher", labels, [container], mounts, on_host=cluster.spec.network.on_host, placed_like="osd"
    )
    # It needs a node where OSDs may run, not one of its own.
    pod["spec"].pop("topologySpreadConstraints", None)
    pod["spec"].get("affinity", {}).pop("podAntiAffinity", None)
    return pod
