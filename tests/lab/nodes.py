"""The four nodes: their disks, their power and their kubelets."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import images, layout, network
from .layout import MAIN, RUN, Cluster, Node
from .processes import LabError, descendants, kubectl, processes_in, run, start, wait_until

KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "authentication": {"x509": {"clientCAFile": str(RUN / "ca.crt")}},
    "cgroupDriver": "cgroupfs",
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "resolvConf": "",
    "clusterDomain": "cluster.local",
    "clusterDNS": [layout.HUB_ADDRESS],
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"nodefs.available": "0%", "imagefs.available": "0%"},
}
CONTAINERD = """version = 2
root = "{folder}/containerd"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
disable_apparmor = true
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "{folder}/cni"
[plugins."io.containerd.internal.v1.opt"]
path = "{folder}/opt"
"""


def assemble(node: Node) -> None:
    for name in ("cni", "lib", "log", "volumes"):
        (node.folder / name).mkdir(parents=True)
    images.give_store_to(node.folder / "containerd")
    (node.folder / "cni/lab.conflist").write_text(json.dumps(pod_network_of(node)))
    (node.folder / "kubelet.json").write_text(json.dumps(KUBELET))
    (node.folder / "containerd.toml").write_text(CONTAINERD.format(folder=node.folder, pause=images.PAUSE))
    for disk in layout.DISKS:
        run("truncate", f"--size={layout.DISK_BYTES}", node.disk_file(disk))
        run("losetup", "--find", "--partscan", node.disk_file(disk))


def pod_network_of(node: Node) -> dict[str, object]:
    addresses = {"type": "host-local", "dataDir": "/run/cni", "subnet": node.pod_network}
    bridge = {"type": "bridge", "isDefaultGateway": True, "hairpinMode": True, "ipam": addresses}
    host_ports = {"type": "portmap", "capabilities": {"portMappings": True}}
    return {"cniVersion": "1.0.0", "name": "lab", "plugins": [bridge, host_ports]}


def loop_device(node: Node, disk: str) -> str:
    return run("losetup", "--noheadings", "--output=NAME", "--associated", node.disk_file(disk)).strip()


def power_on(node: Node, cluster: Cluster = MAIN) -> None:
    network.plug(node)
    start(
        *(node.name, node.netns, "unshare", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"),
        *("bash", layout.SOURCE / "node-init.sh", node.name, node.address, node.folder),
        *(cluster.system_kubeconfig, layout.POD_NETWORK),
        *(f"{disk}={loop_device(node, disk)}" for disk in layout.DISKS),
    )


def power_off(node: Node) -> None:
    network.unplug(node)


def reconfigure(node: Node, **settings: object) -> None:
    """Reboots it with other settings for its kubelet."""
    power_off(node)
    (node.folder / "kubelet.json").write_text(json.dumps(KUBELET | settings))
    (node.folder / "lib/kubelet/cpu_manager_state").unlink(missing_ok=True)
    power_on(node)
    wait_until_ready([node])


def _kubelet_of(node: Node) -> Path | None:
    for pid in processes_in(node.netns):
        with contextlib.suppress(OSError):  # it has just ended
            if Path(f"/proc/{pid}/comm").read_text() == "kubelet\n":
                return Path(f"/proc/{pid}")
    return None


def root_of(node: Node) -> Path:
    """The node's file system, as its own processes see it."""
    wait_until(lambda: _kubelet_of(node), f"the kubelet of {node.name}")
    return Path(f"{_kubelet_of(node)}/root")


def _started(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[19])
    except OSError:
        return sys.maxsize


def processes_with(node: Node, command_part: bytes) -> list[int]:
    """Those on the node whose command line holds this."""
    found = []
    for pid in descendants(min(processes_in(node.netns), key=_started)):
        with contextlib.suppress(OSError):
            if command_part in Path(f"/proc/{pid}/cmdline").read_bytes():
                found.append(pid)
    return found


def kill_processes(node: Node, command_part: bytes) -> None:
    """As running out of memory would."""
    pids = processes_with(node, command_part)
    if not pids:
        raise LabError(f"no process on {node.name} has {command_part!r} in its command line")
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def _cpu_group(pid: int) -> Path:
    """That of a container on one of the nodes."""
    entries = [line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines()]
    version_1 = [f"cpu{path}" for _id, controllers, path in entries if "cpu" in controllers.split(",")]
    group = Path("/sys/fs/cgroup", version_1[0] if version_1 else entries[0][2].lstrip("/"))
    if group.parent.name != "k8s.io":
        raise LabError(f"process {pid} is in {group}, which is no container's")
    return group


def _limit_cpu(group: Path, is_starved: bool) -> None:
    """The least that the kernel allows is a millisecond in each second."""
    if (group / "cpu.max").exists():
        (group / "cpu.max").write_text("1000 1000000" if is_starved else "max 100000")
    else:
        (group / "cpu.cfs_period_us").write_text("1000000" if is_starved else "100000")
        (group / "cpu.cfs_quota_us").write_text("1000" if is_starved else "-1")


@contextlib.contextmanager
def starved(wanted: Iterable[Node], command_part: bytes) -> Iterator[int]:
    """Takes the CPU from the containers that run this, and from nothing else. Yields how many they are."""
    groups = {_cpu_group(pid) for node in wanted for pid in processes_with(node, command_part)}
    try:
        for group in groups:
            _limit_cpu(group, is_starved=True)
        yield len(groups)
    finally:
        for group in groups:
            with contextlib.suppress(FileNotFoundError):  # its container has ended
                _limit_cpu(group, is_starved=False)


def is_ready_since(node: Node, boot_id: str, cluster: Cluster = MAIN) -> bool:
    """Whether Kubernetes calls it ready, and not by a report from before this boot."""
    found = json.loads(kubectl("get", f"--raw=/api/v1/nodes/{node.name}", check=False, cluster=cluster) or "{}")
    if not found or found["status"]["nodeInfo"]["bootID"] != boot_id:
        return False
    tainted = any(taint["key"].endswith(("not-ready", "unreachable")) for taint in found["spec"].get("taints", ()))
    conditions = {each["type"]: each["status"] for each in found["status"]["conditions"]}
    return conditions["Ready"] == "True" and not tainted


def wait_until_ready(wanted: Iterable[Node], cluster: Cluster = MAIN) -> None:
    def is_ready(node: Node) -> bool:
        boot_id = root_of(node) / "run/boot_id"
        return is_ready_since(node, boot_id.read_text().strip(), cluster)

    for node in wanted:
        try:
            wait_until(lambda: is_ready(node), f"{node.name} to be ready")  # noqa: B023 - called at once
        except LabError as error:
            # The next lab removes the logs.
            raise LabError(f"{error}\n{(RUN / f'{node.name}.log').read_text()[-3000:]}") from None


def release_disks() -> None:
    for loop in json.loads(run("losetup", "--json") or "{}").get("loopdevices", ()):
        is_spare = int(loop["name"].removeprefix("/dev/loop")) - layout.FIRST_SPARE_LOOP in range(1000)
        if is_spare or loop["back-file"].startswith(f"{RUN}/"):
            run("losetup", "--detach", loop["name"])


def remove_empty_cgroups() -> None:
    for pattern in ("k8s.io/*/", "*/k8s.io/*/"):
        for group in Path("/sys/fs/cgroup").glob(pattern):
            with contextlib.suppress(OSError):  # still in use, so not one of ours
                group.rmdir()
