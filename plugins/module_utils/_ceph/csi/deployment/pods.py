"""A driver's two workloads: the controller, which makes volumes, and the node plugin, which mounts them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...._core.objects import Json, annotation, digest, merged, present
from ...._kube.api_types import DAEMON_SET, DEPLOYMENT
from ...._kube.ownership import name_label
from ...._kube.pod_specs import Placement, Resources
from ...._kube.scheduling import HOSTNAME, Node, pod_fields
from ...spec.csi import CONTROLLER, NODE_PLUGIN, SIDECARS
from .. import drivers
from ..drivers import CEPHFS, RBD, Driver
from .state import DriverState

PLUGIN_IMAGE = "quay.io/cephcsi/cephcsi:v3.17.0"
SIDECAR_IMAGES = {
    "csi-provisioner": "registry.k8s.io/sig-storage/csi-provisioner:v6.2.0",
    "csi-attacher": "registry.k8s.io/sig-storage/csi-attacher:v4.12.0",
    "csi-resizer": "registry.k8s.io/sig-storage/csi-resizer:v2.1.0",
    "csi-snapshotter": "registry.k8s.io/sig-storage/csi-snapshotter:v8.5.0",
    "driver-registrar": "registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0",
}
# On each pod: a digest of its template, which tells an outdated pod from a current one.
_TEMPLATE = "daytwo.io/template"
_SOCKET = "unix:///csi/csi.sock"
_PRIORITY = {CONTROLLER: "system-cluster-critical", NODE_PLUGIN: "system-node-critical"}
# To clone a large image takes Ceph longer than the sidecars' own limit.
_CONTROLLER_FLAGS = ("--leader-election", "--timeout=150s")
_SIDECAR_FLAGS = {
    "csi-provisioner": (
        "--default-fstype=ext4",
        "--extra-create-metadata",
        "--immediate-topology=false",
        "--retry-interval-start=500ms",
    ),
    "csi-attacher": ("--default-fstype=ext4",),
    # Ceph grows volumes that are in use, so the resizer need not watch every pod.
    "csi-resizer": ("--handle-volume-inuse-error=false",),
    "csi-snapshotter": ("--extra-create-metadata",),
}


class Folder(NamedTuple):
    """A volume of the pod, and where the plugin has it."""

    name: str
    path: str
    source: Json
    options: Json | None = None

    @property
    def volume(self) -> Json:
        return {"name": self.name, **self.source}

    @property
    def mount(self) -> Json:
        return {"name": self.name, "mountPath": self.path, **(self.options or {})}


def template_of(body: Json) -> str:
    """The digest of a workload's template, or of the one that a pod was made from."""
    return annotation(body if body["kind"] == "Pod" else body["spec"]["template"], _TEMPLATE)


def plugin_container_name(driver: Driver) -> str:
    return f"csi-{driver.type}plugin"


def controller(cluster: DriverState, driver: Driver) -> Json:
    socket = Folder("socket-dir", "/csi", {"emptyDir": {"medium": "Memory"}})
    folders = [socket, *_common_folders(driver)]
    sidecars = [name for name in _SIDECAR_FLAGS if name != "csi-snapshotter" or cluster.has_snapshots]
    containers = [
        _plugin(cluster, driver, CONTROLLER, ["--controllerserver=true"], folders),
        *(_sidecar(cluster, name, [*_CONTROLLER_FLAGS, *_SIDECAR_FLAGS[name]], [socket]) for name in sidecars),
    ]
    for container in containers:
        container["securityContext"] = {"allowPrivilegeEscalation": False}

    selector = _selector(driver.controller)
    one_per_node = {"labelSelector": selector, "topologyKey": HOSTNAME}
    apart: Json = {
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": one_per_node}]
    }
    defaults: Json = {}
    spec: Json = {"replicas": 2 if len(cluster.nodes) > 1 else 1, "selector": selector}
    if cluster.spec.network.on_host:  # pods may have no route to Ceph's public network
        defaults = {"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}
        # The sidecars elect their leader by host name, so two on one node would both lead.
        apart = {"requiredDuringSchedulingIgnoredDuringExecution": [one_per_node]}
        spec["strategy"] = {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": "100%"}}
    defaults["affinity"] = {"podAntiAffinity": apart}
    spec["template"] = _template(cluster, driver, CONTROLLER, containers, folders, defaults)
    return DEPLOYMENT.build(cluster.ref.namespace, driver.controller, _labels(cluster, driver), spec=spec)


def node_plugin(cluster: DriverState, driver: Driver) -> Json:
    kubelet = kubelet_folder(cluster)
    own_folder = f"{kubelet}/plugins/{driver.name}"
    socket = _on_node("plugin-dir", own_folder, "DirectoryOrCreate", at="/csi")
    # It must exist already. If it does not, the kubelet's folder is another, and the pod says so.
    registry = _on_node("registration-dir", f"{kubelet}/plugins_registry", "Directory", at="/registration")
    folders = [socket, *_common_folders(driver), *_folders_for_mounting(kubelet)]
    flags = ["--nodeserver=true", "--pidlimit=-1"]
    if driver.type == RBD:
        flags.append(f"--stagingpath={kubelet}/plugins/kubernetes.io/csi/")
    if driver.type == CEPHFS:
        flags.append("--forcecephkernelclient=true")
        folders.append(_on_node("mountinfo", f"{own_folder}/mountinfo", "DirectoryOrCreate", at="/csi/mountinfo"))

    registration = [f"--kubelet-registration-path={own_folder}/csi.sock"]
    containers = [
        _plugin(cluster, driver, NODE_PLUGIN, flags, folders),
        _sidecar(cluster, "driver-registrar", registration, [socket, registry]),
    ]
    for container in containers:  # under SELinux, the registrar could not otherwise open the plugin's socket
        container["securityContext"] = {"privileged": True}

    # A mount keeps the network of the process that made it, so that must be one that outlives the pod.
    defaults = {"hostNetwork": True, "hostPID": driver.type == RBD, "dnsPolicy": "ClusterFirstWithHostNet"}
    template = _template(cluster, driver, NODE_PLUGIN, containers, [*folders, registry], present(defaults))
    # The step restarts the pods itself, since it must spare some nodes.
    spec = {"selector": _selector(driver.node_plugin), "updateStrategy": {"type": "OnDelete"}, "template": template}
    return DAEMON_SET.build(cluster.ref.namespace, driver.node_plugin, _labels(cluster, driver), spec=spec)


def kubelet_folder(cluster: DriverState) -> str:
    """The spec's, or else the one that the nodes' distribution uses."""
    if given := cluster.spec.csi.kubelet_dir_path:
        return given.rstrip("/")
    usual = {_usual_kubelet_folder(node) for node in cluster.nodes.values()}
    return usual.pop() if len(usual) == 1 else "/var/lib/kubelet"


def _usual_kubelet_folder(node: Node) -> str:
    if "microk8s.io/cluster" in node.labels:
        return "/var/snap/microk8s/common/var/lib/kubelet"
    if "+k0s" in node.kubelet_version:
        return "/var/lib/k0s/kubelet"
    return "/var/lib/kubelet"


def _common_folders(driver: Driver) -> list[Folder]:
    return [
        Folder("keys-tmp-dir", "/tmp/csi/keys", {"emptyDir": {"medium": "Memory"}}),
        Folder("ceph-csi-config", "/etc/ceph-csi-config", {"configMap": {"name": driver.config_map}}),
    ]


def _folders_for_mounting(kubelet: str) -> list[Folder]:
    seen_by_the_node = {"mountPropagation": "Bidirectional"}
    return [
        _on_node("host-dev", "/dev"),
        _on_node("host-sys", "/sys"),
        _on_node("host-run-mount", "/run/mount"),
        _on_node("lib-modules", "/lib/modules")._replace(options={"readOnly": True}),
        _on_node("plugin-mount-dir", f"{kubelet}/plugins", "Directory")._replace(options=seen_by_the_node),
        _on_node("pods-mount-dir", f"{kubelet}/pods", "Directory")._replace(options=seen_by_the_node),
    ]


def _on_node(name: str, path: str, path_type: str = "", at: str = "") -> Folder:
    return Folder(name, at or path, {"hostPath": present({"path": path, "type": path_type})})


def _plugin(cluster: DriverState, driver: Driver, component: str, flags: list[str], folders: Sequence[Folder]) -> Json:
    common = [f"--type={driver.type}", f"--drivername={driver.name}", f"--endpoint={_SOCKET}", "--nodeid=$(NODE_ID)"]
    container = _container(cluster, plugin_container_name(driver), PLUGIN_IMAGE, [*common, *flags], folders, component)
    about_the_pod = {"NODE_ID": "spec.nodeName", "POD_NAMESPACE": "metadata.namespace", "POD_IP": "status.podIP"}
    container["env"] = [
        {"name": name, "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": path}}}
        for name, path in about_the_pod.items()
    ]
    return container


def _sidecar(cluster: DriverState, name: str, flags: list[str], folders: Sequence[Folder]) -> Json:
    return _container(cluster, name, SIDECAR_IMAGES[name], [f"--csi-address={_SOCKET}", *flags], folders, SIDECARS)


def _container(
    cluster: DriverState, name: str, image: str, arguments: list[str], folders: Sequence[Folder], component: str
) -> Json:
    container = {
        "name": name,
        "image": cluster.driver_images.resolve(image),
        "args": arguments,
        "volumeMounts": [folder.mount for folder in folders],
        "resources": cluster.spec.resources.get(component, Resources()).as_json(),
    }
    return present(container)


def _template(
    cluster: DriverState, driver: Driver, component: str, containers: list[Json], folders: list[Folder], defaults: Json
) -> Json:
    """The spec's settings for `all` are for Ceph's own pods. Volumes are needed on other nodes too."""
    spec = cluster.spec
    name = driver.controller if component == CONTROLLER else driver.node_plugin
    pod = {
        "serviceAccountName": name,
        "priorityClassName": spec.priority_class_names.get(component, _PRIORITY[component]),
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "containers": containers,
        "volumes": [folder.volume for folder in folders],
        **cluster.driver_images.pod_fields(),
    }
    placement = pod_fields(spec.placement.get(component, Placement()))
    labels = {**spec.labels.get(component, {}), **_labels(cluster, driver), **_selector(name)["matchLabels"]}
    template = {
        "metadata": {"labels": labels, "annotations": spec.annotations.get(component, {})},
        "spec": present(merged(defaults | pod, placement)),
    }
    return merged(template, {"metadata": {"annotations": {_TEMPLATE: digest(template)}}})


def _labels(cluster: DriverState, driver: Driver) -> dict[str, str]:
    return drivers.labels(cluster.ref.namespace, driver.name)


def _selector(workload_name: str) -> Json:
    """The same as ceph-csi-operator's, so that either can take over from the other."""
    return {"matchLabels": {"app": name_label(workload_name)}}
