"""Lists the volumes that ceph-csi has made, from the journal that it keeps in each pool. Nothing here writes."""

import json
import os
from typing import Any, Dict, Iterator, List, Tuple

from ..admin import OWN_SETTINGS, connect
from ..block_devices import Json
from ..disk_tools import Failed

DIRECTORY = "csi.volumes.default"
PREFIX = "csi.volume."
CEPHFS_NAMESPACE = "csi"
PAGE = 500
# The file systems that ceph-csi makes, each with the place and the bytes by which it is known.
SIGNATURES = {"xfs": (0, b"XFSB"), "ext4": (1080, b"\x53\xef")}


def read_omap(pool: Any, name: str) -> Dict[str, bytes]:
    import rados

    values: Dict[str, bytes] = {}
    while True:
        with rados.ReadOpCtx() as reading:
            entries, _status = pool.get_omap_vals(reading, max(values, default=""), "", PAGE)
            try:
                pool.operate_read_op(reading, name)
            except rados.ObjectNotFound:
                return values
            page = dict(entries)
        if not page:
            return values
        values.update(page)


def journal(cluster: Any, pool_name: str, namespace: str) -> Iterator[Tuple[Any, Json]]:
    """Each volume, with the pool that has its entry. With topology, that is another pool than the directory's."""
    directory = cluster.open_ioctx(pool_name)
    directory.set_namespace(namespace)
    for key, value in sorted(read_omap(directory, DIRECTORY).items()):
        pool_id, _slash, uuid = value.decode().rpartition("/")
        pool = cluster.open_ioctx2(int(pool_id, 16)) if pool_id else directory
        entry = {name: text.decode(errors="replace") for name, text in read_omap(pool, PREFIX + uuid).items()}
        volume = {
            "name": key[len(PREFIX) :],
            "uuid": uuid,
            "image": entry.get("csi.imagename", "csi-vol-" + uuid),
            "owner": entry.get("csi.volume.owner", ""),
            "kms": entry.get("csi.volume.encryptKMS", ""),
        }
        yield pool, volume


def describe_image(pool: Any, name: str) -> Json:
    import rbd

    try:
        with rbd.Image(pool, name, read_only=True) as image:
            start = image.read(0, min(4096, image.size()))
            found = [kind for kind, (at, magic) in SIGNATURES.items() if start[at : at + len(magic)] == magic]
            return {"bytes": image.size(), "metadata": dict(image.metadata_list()), "format": "".join(found[:1])}
    except rbd.ImageNotFound:
        return {"problem": "its image is gone"}


def images(cluster: Any, pool_name: str) -> Iterator[Json]:
    for pool, volume in journal(cluster, pool_name, ""):
        place = {"location": pool.get_pool_id(), "pool": pool.get_pool_name(), "journal_pool": pool_name}
        yield {**volume, **place, **describe_image(pool, volume["image"])}


def ask_manager(cluster: Any, prefix: str, **arguments: str) -> Any:
    code, output, message = cluster.mgr_command(json.dumps({"prefix": prefix, "format": "json", **arguments}), b"")
    if code:
        raise Failed("Ceph rejected '{}': {}".format(prefix, message or code))
    return json.loads(output.decode())


def groups_by_subvolume(cluster: Any, filesystem: str) -> Dict[str, str]:
    groups = {}
    for group in ask_manager(cluster, "fs subvolumegroup ls", vol_name=filesystem):
        for subvolume in ask_manager(cluster, "fs subvolume ls", vol_name=filesystem, group_name=group["name"]):
            groups[subvolume["name"]] = group["name"]
    return groups


def describe_subvolume(cluster: Any, filesystem: str, group: str, name: str) -> Json:
    address = {"vol_name": filesystem, "group_name": group, "sub_name": name}
    info = ask_manager(cluster, "fs subvolume info", **address)
    if info.get("state", "complete") != "complete":
        return {"problem": "its subvolume is in the state " + info["state"]}
    quota = info["bytes_quota"]
    return {
        "group": group,
        "path": info["path"],
        "pool": info["data_pool"],
        "bytes": quota if isinstance(quota, int) else info["bytes_used"],
        "metadata": ask_manager(cluster, "fs subvolume metadata ls", **address),
    }


def subvolumes(cluster: Any, filesystem: Json) -> Iterator[Json]:
    name = filesystem["name"]
    volumes = [volume for _pool, volume in journal(cluster, filesystem["metadata_pool"], CEPHFS_NAMESPACE)]
    groups = groups_by_subvolume(cluster, name) if volumes else {}
    for volume in volumes:
        found = {"problem": "it has no subvolume, as when it only shows a snapshot"}
        if volume["image"] in groups:
            found = describe_subvolume(cluster, name, groups[volume["image"]], volume["image"])
        yield {**volume, "location": filesystem["id"], "filesystem": name, **found}


def list_all(monitors: str, user: str, key: str, pools: List[str], filesystems: List[Json]) -> List[Json]:
    import rados

    cluster = rados.Rados(name=user, conf={"mon_host": monitors, "key": key, "keyring": os.devnull, **OWN_SETTINGS})
    connect(cluster)
    volumes = [volume for pool in pools for volume in images(cluster, pool)]
    return volumes + [volume for filesystem in filesystems for volume in subvolumes(cluster, filesystem)]
