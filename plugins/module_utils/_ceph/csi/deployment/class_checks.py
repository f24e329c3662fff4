"""Why a class cannot work. Its claims would stay Pending, or its volumes would not mount, with no word on the cause."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ...._core.errors import did_you_mean
from ...._core.objects import decoded
from ...model import ciphers
from ...model.keys import AES256K, type_of
from .. import classes
from ..classes import VolumeClass
from ..drivers import CEPHFS, RBD
from . import objects
from .state import DriverState

# ceph-csi needs more for these than we give it.
_UNSUPPORTED = {
    "encryptionKMSID": "has no connection to a key management system",
    "topologyConstrainedPools": "does not publish the nodes' topology",
}


def warnings(cluster: DriverState) -> list[str]:
    found = []
    for volume_class in cluster.classes:
        if not is_meant_for(cluster.ref.namespace, cluster.groups, volume_class):
            continue
        if reasons := why_it_cannot_work(cluster, volume_class):
            found.append(f"{volume_class.ref} cannot work: {'; '.join(reasons)}")
        elif volume_class.allows_expansion and "controller-expand" not in volume_class.secrets:
            parameter = classes.secret_parameter("controller-expand")
            found.append(f"the volumes of {volume_class.ref} cannot grow: it lacks the parameter {parameter}")
    return found


def why_it_cannot_work(cluster: DriverState, volume_class: VolumeClass) -> list[str]:
    return [reason for check in CHECKS for reason in check(cluster, volume_class)]


def why_it_makes_no_volume(cluster: DriverState, volume_class: VolumeClass) -> list[str]:
    checks = [check for check in CHECKS if check is not kernels_must_know_the_key]  # that only stops a mount
    return [reason for check in checks for reason in check(cluster, volume_class)]


def is_meant_for(namespace: str, cluster_ids: Collection[str], volume_class: VolumeClass) -> bool:
    """Its clusterID says so. Where that is wrong, its Secrets do, and without any its driver's name."""
    if volume_class.cluster_id in cluster_ids:
        return True
    namespaces = {secret.namespace for secret in volume_class.secrets.values()} - {""}
    return namespace in (namespaces or {volume_class.driver.prefix})


def cluster_id_must_be_known(cluster: DriverState, volume_class: VolumeClass) -> Iterator[str]:
    given = volume_class.cluster_id
    known_to_the_driver = {entry.get("clusterID") for file in cluster.readers.files for entry in file.entries}
    for place in cluster.readers.operator_namespaces:
        known_to_the_driver.update(ref.name for ref in place.existing if ref.kind == "ClientProfile")
    if given not in cluster.groups and given not in known_to_the_driver:
        wrong = f"its clusterID {given} is unknown" if given else "it has no clusterID"
        yield f"{wrong}, and this cluster's is {cluster.ref.namespace}"


def driver_must_run(cluster: DriverState, volume_class: VolumeClass) -> Iterator[str]:
    driver = volume_class.driver
    if driver in cluster.runners or driver in cluster.to_run:
        return
    home = cluster.left_to_others.get(driver)
    if home and home not in cluster.clusters_in_run:
        yield f"its driver comes with the CephCluster in the namespace {home}, so apply that and then this one"
    elif not home and cluster.spec.csi.skip_drivers:
        yield f"nobody runs its driver {driver.name}, and csi.skipDrivers is set"


def pools_must_exist(cluster: DriverState, volume_class: VolumeClass) -> Iterator[str]:
    if volume_class.is_for_snapshots or not cluster.knows_cephs_state:
        return
    if volume_class.driver.type == RBD and not volume_class.parameters.keys() & {"pool", "topologyConstrainedPools"}:
        yield "it names no pool"
    live_pools = cluster.report.pools if cluster.report else {}
    known = sorted({*live_pools, *cluster.in_manifests.pools})
    for parameter in ("pool", "dataPool"):
        pool = volume_class.parameters.get(parameter)
        if pool and pool not in known:
            yield f"Ceph has no pool {pool}{did_you_mean(pool, known)}"
    is_erasure_coded = live_pools.get(volume_class.parameters.get("pool", ""), {}).get("erasure_code_profile")
    if volume_class.driver.type == RBD and is_erasure_coded:
        yield "its pool is erasure-coded; give that as dataPool, and a replicated one as pool"


def filesystem_must_exist(cluster: DriverState, volume_class: VolumeClass) -> Iterator[str]:
    if volume_class.driver.type != CEPHFS or volume_class.is_for_snapshots or not cluster.knows_cephs_state:
        return
    name = volume_class.parameters.get("fsName")
    known = sorted({*(cluster.report.filesystems if cluster.report else ()), *cluster.in_manifests.filesystems})
    if not name:
        yield "it has no fsName"
    elif name not in known:
        yield f"Ceph has no file system {name}{did_you_mean(name, known)}"


def secrets_must_exist(cluster: DriverState, volume_class: VolumeClass) -> Iterator[str]:
    secrets = volume_class.secrets
    for use in ("snapshotter",) if volume_class.is_for_snapshots else ("provisioner", "node-stage"):
        if use not in secrets:
            yield f"it lacks the parameter {classes.secret_parameter(use)}"
    for secret in sorted(set(secrets.values())):
        if not secret.namespace:
            yield f"it gives no namespace for the Secret {secret.name}"
        elif secret in cluster.missing_secrets:
            yield f"{secret} does not exist"


def our_driver_must_support_it(cluster: DriverState, volume_class: VolumeClass) -> Iterator[str]:
    if not cluster.home_of(volume_class.driver):
        return
    for parameter, lack in _UNSUPPORTED.items():
        if parameter in volume_class.parameters:
            yield f"it has {parameter}, and the driver that this collection runs {lack}; run it with ceph-csi-operator"
    for use, secret in volume_class.secrets.items():
        is_for_the_controller = use != "node-stage" and secret in objects.secrets_for_the_driver(volume_class)
        is_elsewhere = secret.namespace not in ("", cluster.ref.namespace)
        if is_for_the_controller and (is_elsewhere or not objects.is_fixed(secret)):
            yield f"its driver is given only Secrets with fixed names in {cluster.ref.namespace}, and not {secret}"
            return


def kernels_must_know_the_key(cluster: DriverState, volume_class: VolumeClass) -> Iterator[str]:
    secret = volume_class.secrets.get("node-stage")
    key = decoded(cluster.existing.get(secret)).get("userKey") if secret else None
    if not key or type_of(key) != AES256K or volume_class.parameters.get("mounter") in ("fuse", "rbd-nbd"):
        return
    if kernel := ciphers.kernel_without_aes256k(cluster):
        yield f"its key is of the type {AES256K}, which {kernel} cannot use; set security.cephx.csi.keyType to aes"


CHECKS = (
    cluster_id_must_be_known,
    driver_must_run,
    pools_must_exist,
    filesystem_must_exist,
    secrets_must_exist,
    our_driver_must_support_it,
    kernels_must_know_the_key,
)
