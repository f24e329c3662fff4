"""What the pods of all Ceph daemons and probes have in common."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .._core.objects import Json, dig, digest, merged, present
from .._kube import scheduling
from .._kube.api_types import DEPLOYMENT, DISRUPTION_BUDGET, SECRET
from .._kube.ownership import KEYS, owner_labels
from .._kube.pod_specs import Placement, Resources, quantity
from . import names
from .cluster import Cluster, Site
from .placement import placement_of
from .spec import ProbeSetting

PROGRAMS_PATH = "/opt/daytwo"
KEYRING_PATH = "/etc/ceph-keyring/keyring"
TEMPLATE_DIGEST = "daytwo.io/template"
_ACCOUNTS = {
    "mgr": names.MANAGER_ACCOUNT,
    "osd": names.OSD_ACCOUNT,
    "prepareosd": names.OSD_ACCOUNT,
    "cmdreporter": names.PROBE_ACCOUNT,
}
_RESOURCE_ALIASES = {"cmdreporter": ("cmd-reporter", "detect-version")}
# The admin socket's command, and the states in which the daemon does its job.
_IN_SERVICE = {
    "mds": ("status", "up:active", "up:standby", "up:standby-replay"),
    "mon": ("mon_status", "leader", "peon"),
    "osd": ("status", "active"),
}
_RESOURCE_OF = {"mds": "cephfilesystems.ceph.rook.io", "rgw": "cephobjectstores.ceph.rook.io"}
# Runtimes give 1024 open files, too few for an OSD, or a billion, which a monitor spends its time closing.
_WITH_OPEN_FILES = 'ulimit -S -n 1048576 2>/dev/null || ulimit -S -n "$(ulimit -H -n)"; exec "$0" "$@"'
# SELinux keeps the usual type of container away from the host's folders. Nodes without it ignore this.
_MAY_USE_HOST_FOLDERS = {"seLinuxOptions": {"type": "spc_t"}}
# How long a daemon may miss a probe before the kubelet kills it. Whatever slows one daemon down slows them all, and a
# restart only adds to the load. Readiness reports a slow daemon long before.
_PATIENCE_SECONDS = {"startupProbe": 2 * 3600, "livenessProbe": 20 * 60}
_USUAL_PERIOD_SECONDS, _USUAL_MISSES = 10, 3
_PROBE_HANDLERS = ("exec", "httpGet", "tcpSocket", "grpc")
_MOVES_OFF_A_DEAD_NODE = [
    {"key": f"node.kubernetes.io/{state}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5}
    for state in ("unreachable", "not-ready")
]

# A volume, and where the containers see it.
Mount = tuple[str, str, Json]
PROGRAMS: Mount = ("programs", PROGRAMS_PATH, {"configMap": {"name": names.PROGRAMS}})
SOCKETS: Mount = ("ceph-daemons-sock-dir", "/run/ceph", {"emptyDir": {}})
OVERRIDE: Mount = (
    names.OVERRIDE,
    "/etc/ceph",
    {"configMap": {"name": names.OVERRIDE, "optional": True, "items": [{"key": "config", "path": "ceph.conf"}]}},
)
# What every daemon's container has.
DAEMON: list[Mount] = [
    PROGRAMS,
    OVERRIDE,
    SOCKETS,
    ("crash-reports", "/var/lib/ceph/crash", {"emptyDir": {}}),
    ("crash-keyring", "/etc/ceph-crash", {"secret": {"secretName": names.CRASH_KEYRING, "optional": True}}),
]
# In the background: a monitor must be up before its own report can be taken.
_POST_CRASHES = f"timeout 600 python3 {PROGRAMS_PATH}/crash_post.py >/dev/null 2>&1 &"


def keyring_mount(secret: str) -> Mount:
    return ("keyring", posixpath.dirname(KEYRING_PATH), {"secret": {"secretName": secret}})


def host_mount(name: str, path: str, host_path: str) -> Mount:
    return (name, path, {"hostPath": {"path": host_path, "type": "DirectoryOrCreate"}})


def literal(text: str) -> str:
    """Kubernetes expands $(NAME) in commands and variables."""
    return text.replace("$", "$$")


def program(name: str, *arguments: str) -> list[str]:
    return ["python3", f"{PROGRAMS_PATH}/{name}.py", *arguments]


def labels(site: Site, app: str, part: str) -> dict[str, str]:
    return {"app": app, "rook_cluster": site.ref.namespace, **owner_labels(site.ref, part)}


def users_metadata(cluster: Cluster, component: str) -> Json:
    def for_component(given: dict[str, dict[str, str]]) -> dict[str, str]:
        return given.get("all", {}) | given.get(component, {})

    return present(
        {"labels": for_component(cluster.spec.labels), "annotations": for_component(cluster.spec.annotations)}
    )


def with_users_metadata(cluster: Cluster, component: str, body: Json) -> Json:
    """Our own labels win: selectors depend on them."""
    return merged({"metadata": users_metadata(cluster, component)}, body)


def key_secret(site: Site, name: str, **content: object) -> Json:
    return SECRET.build(site.ref.namespace, name, owner_labels(site.ref, KEYS), type="kubernetes.io/rook", **content)


def resources_of(cluster: Cluster, *components: str) -> Resources:
    keys = [key for component in components for key in (component, *_RESOURCE_ALIASES.get(component, ()))]
    return next(filter(None, map(cluster.spec.resources.get, [*keys, "all"])), Resources())


def container(
    cluster: Cluster,
    name: str,
    command: list[str],
    mounts: Sequence[Mount],
    resources: Resources,
    privileged: bool = False,
) -> Json:
    confined = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["NET_RAW"]}}
    return present(
        {
            "name": name,
            "image": cluster.image,
            "imagePullPolicy": cluster.spec.ceph_version.image_pull_policy or "IfNotPresent",
            "command": command,
            "volumeMounts": [{"name": volume, "mountPath": path} for volume, path, _source in mounts],
            "resources": resources.as_json(),
            "securityContext": {"privileged": True, "runAsUser": 0} if privileged else confined,
        }
    )


def from_secret(name: str, secret: str, key: str) -> Json:
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}


def _from_pod(name: str, path: str) -> Json:
    return {"name": name, "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": path}}}


# By reference, so that no daemon restarts when the monitors change.
ENVIRONMENT = [
    from_secret("ROOK_FSID", names.IDENTITY, "fsid"),
    from_secret("ROOK_CEPH_MON_HOST", names.CONNECTION, "mon_host"),
    from_secret("ROOK_CEPH_MON_INITIAL_MEMBERS", names.CONNECTION, "mon_initial_members"),
    _from_pod("ROOK_POD_IP", "status.podIP"),
    _from_pod("POD_NAME", "metadata.name"),
    _from_pod("POD_NAMESPACE", "metadata.namespace"),
    _from_pod("NODE_NAME", "spec.nodeName"),
    {"name": "CEPH_USE_RANDOM_NONCE", "value": "true"},
]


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
    network = cluster.spec.network
    options = network.ceph_options | ({"ms_bind_msgr1": "false"} if network.msgr2_only and daemon_type != "mon" else {})
    common = [
        *("--foreground", f"--id={daemon_id}", "--fsid=$(ROOK_FSID)", "--mon-host=$(ROOK_CEPH_MON_HOST)"),
        *("--setuser=ceph", "--setgroup=ceph", "--default-log-to-stderr=true", "--default-err-to-stderr=true"),
        *("--default-log-to-file=false", "--default-mon-cluster-log-to-file=false"),
        *(f"--{name.replace('_', '-')}={value}" for name, value in options.items()),
    ]
    # Ceph sizes its caches from these.
    memory = {
        "POD_MEMORY_LIMIT": resources.limits.get("memory"),
        "POD_MEMORY_REQUEST": resources.requests.get("memory"),
    }
    sizes = [{"name": name, "value": str(int(quantity(amount) or 0))} for name, amount in memory.items() if amount]
    binary = "radosgw" if daemon_type == "rgw" else f"ceph-{daemon_type}"
    daemon = container(
        cluster, daemon_type, ["sh", "-c", literal(_WITH_OPEN_FILES), binary], mounts, resources, privileged
    )
    # It becomes the user ceph by itself. Unless this is said, OpenShift starts it as a random user.
    daemon["securityContext"]["runAsUser"] = 0
    return {
        **daemon,
        "lifecycle": {"postStart": {"exec": {"command": ["sh", "-c", _POST_CRASHES]}}},
        "args": [*common, *arguments],
        "env": [*ENVIRONMENT, {"name": "CONTAINER_IMAGE", "value": cluster.image}, *sizes],
        **_probes(daemon_type, daemon_id, probes or cluster.spec.health_check.probes_of(daemon_type)),
    }


def socket_question(daemon_type: str, daemon_id: str, command: str, *states: str) -> list[str]:
    """It fails unless the daemon answers, and is in one of the states if any are given."""
    socket = f"/run/ceph/ceph-{daemon_type}.{daemon_id}.asok"
    return ["python3", "-IS", f"{PROGRAMS_PATH}/daemon_probe.py", socket, command, *states]


def _probes(daemon_type: str, daemon_id: str, settings: Mapping[str, ProbeSetting | None]) -> Json:
    """A pod is ready only while its daemon is in service, which disruption budgets and restarts rely on."""

    def asking(*question: str) -> Json:
        return {"exec": {"command": socket_question(daemon_type, daemon_id, *question)}, "timeoutSeconds": 10}

    in_service, alive = asking(*_IN_SERVICE.get(daemon_type, ("version",))), asking("version")
    probes = {
        # Frequent, so that a restart is over as soon as it can be; patient, since a store can take hours to open.
        "startupProbe": {**in_service, **_timing("startupProbe", 2)},
        "livenessProbe": {**alive, **_timing("livenessProbe", 30), "timeoutSeconds": 30},
        "readinessProbe": {**in_service, "periodSeconds": 10},
    }
    adjust_probes(probes, settings, alive)
    return probes


def _timing(probe: str, period_seconds: int) -> Json:
    misses = math.ceil(_PATIENCE_SECONDS[probe] / period_seconds) if probe in _PATIENCE_SECONDS else _USUAL_MISSES
    return {"periodSeconds": period_seconds, "failureThreshold": misses}


def adjust_probes(probes: Json, settings: Mapping[str, ProbeSetting | None], alive: Json) -> None:
    for name, setting in settings.items():
        if setting and setting.disabled:
            del probes[name]
        elif setting and setting.probe:
            # The user's timing was chosen for a probe that needs no quorum.
            given = setting.probe.as_json()
            handler = {} if given.keys() & set(_PROBE_HANDLERS) else alive
            timing = _timing(name, setting.probe.period_seconds or _USUAL_PERIOD_SECONDS)
            probes[name] = {**handler, **timing, **given}


def template(
    cluster: Cluster,
    component: str,
    pod_labels: dict[str, str],
    containers: Sequence[Json],
    mounts: Sequence[Mount],
    *,
    hostname: str = "",
    on_host: bool = False,
    placed_like: str = "",
    own_placement: Placement | None = None,
) -> Json:
    placement = own_placement or placement_of(cluster, placed_like or component)
    if hostname:
        # Its data is on that node, whatever the node's labels say by now.
        placement = replace(placement, node_affinity=None, topology_spread_constraints=())
    fields = scheduling.pod_fields(placement)
    if not hostname and not any(
        (each.key or "node.kubernetes.io/").startswith("node.kubernetes.io/") for each in placement.tolerations
    ):
        fields["tolerations"] = fields.get("tolerations", []) + _MOVES_OFF_A_DEAD_NODE
    priorities = cluster.spec.priority_class_names
    spec = {
        "containers": list(containers),
        "volumes": [{"name": volume, **source} for volume, _path, source in mounts],
        "serviceAccountName": _ACCOUNTS.get(component, names.DEFAULT_ACCOUNT),
        "securityContext": _MAY_USE_HOST_FOLDERS if any("hostPath" in source for *_rest, source in mounts) else None,
        "priorityClassName": priorities.get(component) or priorities.get("all"),
        "nodeSelector": {scheduling.HOSTNAME: hostname} if hostname else None,
        **({"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"} if on_host else {}),
        **fields,
        **cluster.images.pod_fields(),
    }
    isolated = {"automountServiceAccountToken": False, "enableServiceLinks": False}
    return with_users_metadata(
        cluster, component, {"metadata": {"labels": pod_labels}, "spec": present(spec) | isolated}
    )


def daemon_selector(site: Site, daemon_type: str, daemon_id: str) -> dict[str, str]:
    return {"app": names.app(daemon_type), "rook_cluster": site.ref.namespace, names.DAEMON_ID: daemon_id}


def daemon_labels(site: Site, daemon_type: str, daemon_id: str) -> dict[str, str]:
    return {
        **labels(site, names.app(daemon_type), daemon_type),
        names.DAEMON_TYPE: daemon_type,
        names.DAEMON_ID: daemon_id,
        daemon_type: daemon_id,
        "app.kubernetes.io/name": f"ceph-{daemon_type}",
        "app.kubernetes.io/instance": daemon_id,
        "app.kubernetes.io/component": _RESOURCE_OF.get(daemon_type, "cephclusters.ceph.rook.io"),
        "app.kubernetes.io/part-of": site.ref.name,
    }


def key_round(site: Site, daemon_type: str) -> str:
    """How often daemons of this type have been given new keys; empty if never."""
    return str(site.record.get("key_rounds", {}).get(daemon_type, ""))


def with_key_round(site: Site, daemon_type: str, pod: Json) -> Json:
    """A key is read once, at the start."""
    count = key_round(site, daemon_type)
    return merged(pod, {"metadata": {"annotations": {names.KEY_ROUND: count}}}) if count else pod


def daemon_deployment(cluster: Cluster, daemon_type: str, daemon_id: str, pod: Json) -> Json:
    if cluster.override:  # read once, at the start
        pod = merged(pod, {"metadata": {"annotations": {"daytwo.io/config-override": digest(cluster.override)}}})
    pod = with_key_round(cluster, daemon_type, pod)
    version = {names.VERSION_LABEL: f"{cluster.release.version}-0" if cluster.release else "unverified"}
    spec = {
        "replicas": int(
            not cluster.resting_host or dig(pod, "spec", "nodeSelector", scheduling.HOSTNAME) != cluster.resting_host
        ),
        "revisionHistoryLimit": 3,
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": daemon_selector(cluster, daemon_type, daemon_id)},
        "template": pod,
    }
    body = DEPLOYMENT.build(
        cluster.ref.namespace, names.daemon(daemon_type, daemon_id), pod["metadata"]["labels"] | version, spec=spec
    )
    return with_users_metadata(
        cluster, daemon_type, merged(body, {"metadata": {"annotations": {TEMPLATE_DIGEST: digest(pod)}}})
    )


def budgets(cluster: Cluster, daemon_type: str, name: str, may_be_down: int) -> list[Json]:
    if not cluster.spec.disruption_management.manage_pod_budgets:
        return []
    app = names.app(daemon_type)
    spec = {"maxUnavailable": may_be_down, "selector": {"matchLabels": {"app": app}}}
    return [DISRUPTION_BUDGET.build(cluster.ref.namespace, name, labels(cluster, app, daemon_type), spec=spec)]
