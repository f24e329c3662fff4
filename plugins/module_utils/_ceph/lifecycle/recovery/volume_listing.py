"""Lists the CSI volumes that Ceph holds, and writes PersistentVolumes for those that Kubernetes has lost."""

from __future__ import annotations

from pathlib import Path

from ...._core.errors import InvalidInput, NotNow, Refusal
from ...._core.objects import Json, Ref
from ...._core.private_files import write_private
from ...._core.yaml.writer import as_yaml
from ...._engine.context import Context, Operation
from ...._engine.options import MANIFEST_OPTIONS
from ...._kube.live import Live
from ... import names
from ...csi import classes, volumes
from ...model.cluster import ExistingCluster
from ...model.observe import observe_existing
from ...model.report import Report
from ...programs.recovery import csi_volumes
from . import calls, persistent_volumes
from .persistent_volumes import HeldVolume

_SECONDS_TO_LIST = 1800


class VolumeListing(Operation):
    options = {**MANIFEST_OPTIONS, "dest": {"type": "path"}}
    controller_only = True
    is_step = True

    def run(self, context: Context) -> Json:
        refs = context.manifests.refs(names.KIND)
        live = context.look(refs)
        listed: list[Json] = []
        lost: list[Json] = []
        for ref in refs:
            cluster = observe_existing(ref, live, context, ask_ceph=True)
            if not (cluster.report and cluster.report.managers.available):
                context.say(f"{ref}: its volumes can be listed once Ceph answers")
                continue
            context.warnings += [
                f"{ref}: the volumes in {name} are not listed, because it has no active metadata server"
                for name in cluster.report.filesystems
                if not cluster.report.is_served(name)
            ]
            for volume in _read(cluster, cluster.report, live):
                body = _describe(volume, cluster, live, context)
                listed.append({"name": volume.name, "in_ceph": str(volume), "is_written": body is not None})
                lost += [body] if body else []
        return {"changed": bool(lost) and write(lost, context), "volumes": listed}


def _read(cluster: ExistingCluster, report: Report, live: Live) -> list[HeldVolume]:
    pools_by_id = {pool["pool"]: name for name, pool in report.pools.items()}
    # An erasure-coded pool holds only the data of images that another pool lists.
    replicated = {name: pool for name, pool in report.pools.items() if not pool.get("erasure_code_profile")}
    filesystems = [
        {"name": mds_map["fs_name"], "id": entry["id"], "metadata_pool": pools_by_id[mds_map["metadata_pool"]]}
        for entry in report.mds_map.get("filesystems", ())
        if report.is_served((mds_map := entry["mdsmap"])["fs_name"])
    ]
    arguments = {
        "monitors": cluster.admin.monitors,
        "user": cluster.admin.identity.user,
        "key": cluster.admin.identity.admin_key,
        "pools": [name for name, pool in replicated.items() if "rbd" in pool.get("application_metadata", {})],
        "filesystems": filesystems,
    }
    try:
        found = calls.call(live.client, cluster.admin.pods[0], csi_volumes.list_all, arguments, _SECONDS_TO_LIST)
    except NotNow as obstacle:
        raise Refusal(f"the volumes cannot be listed: it takes {obstacle}") from None
    return [HeldVolume(**fields) for fields in found]


def _describe(volume: HeldVolume, cluster: ExistingCluster, live: Live, context: Context) -> Json | None:
    """Prints a line about the volume, and returns its PersistentVolume if it needs one and can have one."""
    heading = f"{cluster.ref}: {volume.name} is {volume}"
    if volume.name in {each.name for each in volumes.read(live) or ()}:
        context.say(f"{heading}, and has its PersistentVolume")
        return None
    if obstacle := persistent_volumes.obstacle(volume, cluster):
        context.warnings.append(f"{heading}, and gets no PersistentVolume: {obstacle}")
        return None
    body = persistent_volumes.persistent_volume(volume, cluster, classes.read(live) or ())
    claim = "{namespace}/{name}".format(**volume.claim)
    owner = f"of the claim {claim}" if volume.knows_its_claim else f"of an unknown claim, and is kept for {claim}"
    context.say(f"{heading}, with {body['spec']['capacity']['storage']}, {owner}")
    if body["spec"]["volumeMode"] == "Block":
        context.warnings.append(f"{Ref.of(body)} has volumeMode Block: no ext4 or XFS can be seen in {volume}")
    return body


def write(bodies: list[Json], context: Context) -> bool:
    """Writes the file, and says whether that changes anything. One that exists may have been edited, and stays."""
    if not context.params["dest"]:
        context.say(f"to get PersistentVolumes for {len(bodies)} of them, run this again with -e dest=volumes.yaml")
        return False
    dest = Path(context.params["dest"])
    content = "".join(f"---\n{as_yaml(body)}" for body in bodies).encode()
    try:
        if dest.exists():
            if dest.read_bytes() != content:
                raise Refusal(f"dest: {dest} exists with other content, and is left alone; name another file")
            return False
        if not context.check_mode:
            write_private(dest, content)
    except OSError as error:
        raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None
    context.say(f"{'would write' if context.check_mode else 'wrote'} {len(bodies)} PersistentVolumes to {dest}")
    return True
