"""The containers that run Ceph's image: daemons, and the programs beside them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..._core.objects import Json, present
from ..._kube.pod_specs import Resources
from ..._kube.quantities import quantity
from .. import names
from ..model.cluster import Cluster
from ..spec.health_check import ProbeSetting
from .health_probes import daemon_probes
from .mounts import PROGRAMS_PATH, Mount

# Other keys of spec.resources that Rook accepts for a component.
_RESOURCE_ALIASES = {"cmdreporter": ("cmd-reporter", "detect-version")}
# Runtimes give 1024 open files, too few for an OSD, or a billion, which a monitor spends its time closing.
_WITH_OPEN_FILES = 'ulimit -S -n 1048576 2>/dev/null || ulimit -S -n "$(ulimit -H -n)"; exec "$0" "$@"'
# In the background: a monitor must be up before its own report can be taken.
_POST_CRASHES = f"timeout 600 python3 {PROGRAMS_PATH}/crash_post.py >/dev/null 2>&1 &"


def escape_dollars(text: str) -> str:
    """Keeps Kubernetes from expanding $(NAME) in a command or a variable."""
    return text.replace("$", "$$")


def program_command(name: str, *arguments: str) -> list[str]:
    """Returns the command that runs one of `_ceph/programs` in a pod."""
    return ["python3", f"{PROGRAMS_PATH}/{name}.py", *arguments]


def env_from_secret(name: str, secret: str, key: str, is_optional: bool = False) -> Json:
    return {"name": name, "valueFrom": {"secretKeyRef": present({"name": secret, "key": key, "optional": is_optional})}}


def _env_from_pod(name: str, path: str) -> Json:
    return {"name": name, "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": path}}}


# By reference, so that no daemon restarts when the monitors change.
ENVIRONMENT = [
    env_from_secret("ROOK_FSID", names.IDENTITY, "fsid"),
    env_from_secret("ROOK_CEPH_MON_HOST", names.CONNECTION, "mon_host"),
    env_from_secret("ROOK_CEPH_MON_INITIAL_MEMBERS", names.CONNECTION, "mon_initial_members"),
    _env_from_pod("ROOK_POD_IP", "status.podIP"),
    _env_from_pod("POD_NAME", "metadata.name"),
    _env_from_pod("POD_NAMESPACE", "metadata.namespace"),
    _env_from_pod("NODE_NAME", "spec.nodeName"),
    {"name": "CEPH_USE_RANDOM_NONCE", "value": "true"},
]


def resources_of(cluster: Cluster, *components: str) -> Resources:
    """Returns the spec's resources for the first of these components that has any, or else those for `all`."""
    keys = []
    for component in components:
        keys.append(component)
        keys.extend(_RESOURCE_ALIASES.get(component, ()))
    for key in [*keys, "all"]:
        if resources := cluster.spec.resources.get(key):
            return resources
    return Resources()


def ceph_container(
    cluster: Cluster,
    name: str,
    command: list[str],
    mounts: Sequence[Mount],
    resources: Resources,
    privileged: bool = False,
) -> Json:
    """Builds a container that runs this command in the cluster's image."""
    if privileged:
        security_context: Json = {"privileged": True, "runAsUser": 0}
    else:
        security_context = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["NET_RAW"]}}
    return present(
        {
            "name": name,
            "image": cluster.image,
            "imagePullPolicy": cluster.spec.ceph_version.image_pull_policy or "IfNotPresent",
            "command": command,
            "volumeMounts": [{"name": volume, "mountPath": path} for volume, path, _source in mounts],
            "resources": resources.as_json(),
            "securityContext": security_context,
        }
    )


def daemon_container(
    cluster: Cluster,
    daemon_type: str,
    daemon_id: str,
    arguments: Sequence[str],
    mounts: Sequence[Mount],
    resources: Resources,
    privileged: bool = False,
    probes: Mapping[str, ProbeSetting | None] | None = None,
) -> Json:
    """Builds the container of a daemon. `probes` are the user's settings, where they are not in the CephCluster."""
    binary = "radosgw" if daemon_type == "rgw" else f"ceph-{daemon_type}"
    command = ["sh", "-c", escape_dollars(_WITH_OPEN_FILES), binary]
    container = ceph_container(cluster, daemon_type, command, mounts, resources, privileged)
    # It becomes the user ceph by itself. Unless this is said, OpenShift starts it as a random user.
    container["securityContext"]["runAsUser"] = 0
    probe_settings = probes or cluster.spec.health_check.probes_of(daemon_type)
    return {
        **container,
        "lifecycle": {"postStart": {"exec": {"command": ["sh", "-c", _POST_CRASHES]}}},
        "args": [*_common_arguments(daemon_id), *_network_arguments(cluster, daemon_type), *arguments],
        "env": [*ENVIRONMENT, {"name": "CONTAINER_IMAGE", "value": cluster.image}, *_memory_variables(resources)],
        **daemon_probes(daemon_type, daemon_id, probe_settings),
    }


def _common_arguments(daemon_id: str) -> list[str]:
    return [
        "--foreground",
        f"--id={daemon_id}",
        "--fsid=$(ROOK_FSID)",
        "--mon-host=$(ROOK_CEPH_MON_HOST)",
        "--setuser=ceph",
        "--setgroup=ceph",
        "--default-log-to-stderr=true",
        "--default-err-to-stderr=true",
        "--default-log-to-file=false",
        "--default-mon-cluster-log-to-file=false",
    ]


def _network_arguments(cluster: Cluster, daemon_type: str) -> list[str]:
    network = cluster.spec.network
    options = dict(network.ceph_options)
    if network.msgr2_only and daemon_type != "mon":  # a monitor's address says which protocols it speaks
        options["ms_bind_msgr1"] = "false"
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def _memory_variables(resources: Resources) -> list[Json]:
    """Returns the variables from which Ceph sizes its caches, in bytes."""
    amounts = {
        "POD_MEMORY_LIMIT": resources.limits.get("memory"),
        "POD_MEMORY_REQUEST": resources.requests.get("memory"),
    }
    return [{"name": name, "value": str(int(quantity(amount) or 0))} for name, amount in amounts.items() if amount]
