"""Which Secrets a finalizer protects from deletion, and what runs say once somebody deletes a protected object."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..._core.objects import Json, Ref, dig
from ..._engine.record import PART as RECORD
from ..._engine.safety import holds
from ..._kube.api_types import NAMESPACE
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import owner_of, part_of
from ..._kube.workloads import is_terminating
from .. import names

# After a rotation, the key on the OSD's disk no longer works. The other is the key of an encrypted disk.
_OSD_KEYS = re.compile(r"rook-ceph-osd-([0-9a-f-]{36}-keyring|encryption-key-.+)")


def is_vital(body: Json) -> bool:
    """Whether it is a Secret that the cluster cannot be opened without. Every other can be made again from these."""
    if body["kind"] != "Secret" or owner_of(body).kind != names.KIND:
        return False
    name = body["metadata"]["name"]
    return name == names.IDENTITY or part_of(body) == RECORD or bool(_OSD_KEYS.fullmatch(name))


def held_if_vital(wanted: Json) -> Json:
    """Adds the finalizer to the object if it is vital."""
    return holds.held(wanted) if is_vital(wanted) else wanted


def is_namespace_going(namespace: str, live: Live) -> bool:
    """Whether the namespace is being deleted.

    Without the right to read it the answer is no, and the API server will refuse the first new object itself.
    """
    return bool(unless_forbidden(lambda: is_terminating(live.get(NAMESPACE, "", namespace) or {})))


def listed(bodies: Iterable[Json]) -> str:
    return ", ".join(str(Ref.of(body)) for body in bodies)


def about_deleted_secrets(bodies: Iterable[Json]) -> list[str]:
    """Returns a warning if any of these Secrets is deleted and only its finalizer keeps it."""
    deleted = holds.deleted_but_held(body for body in bodies if body["kind"] == "Secret")
    if not deleted:
        return []
    return [
        f"somebody deleted {listed(deleted)}, or the namespace. The disks cannot be opened without that, so a "
        "finalizer holds it. To keep the cluster, run ceph_export, and then ceph_restore with the new file. "
        f"To give its data up for good: {holds.how_to_let_go(deleted)}"
    ]


def about_deleted_claims(claims: Iterable[Json]) -> list[str]:
    """Returns a warning if any of these claims is deleted and only its finalizer keeps it."""
    deleted = holds.deleted_but_held(claims)
    if not deleted:
        return []
    volumes = " ".join(dig(claim, "spec", "volumeName", default="") for claim in deleted)
    retain = '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'
    return [
        f"somebody deleted {listed(deleted)}, or the namespace. A daemon is on each, so a finalizer holds it. "
        f"To keep the data, save the claims and retain their volumes first: kubectl patch pv {volumes} -p '{retain}'. "
        f"To let go: {holds.how_to_let_go(deleted)}"
    ]


def about_namespace(namespace: str, bodies: Iterable[Json]) -> str:
    """Returns the refusal for a namespace that is being deleted."""
    warnings = about_deleted_secrets(bodies)
    advice = warnings[0] if warnings else "wait until it is gone, and then run ceph_restore with your export"
    return f"the namespace {namespace} is being deleted, so nothing can start in it: {advice}"
