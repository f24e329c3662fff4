"""What the deletion of a resource does: tear down, let go and take nothing, or stay blocked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, Ref, condition
from .._engine import holds
from .._engine.record import Record, record_ref
from .._kube.api_types import NAMESPACE, version_path
from .._kube.client import Client
from .._kube.workloads import is_terminating
from .acceptance import Acceptance
from .annotations import CONFIRM_DELETE, RELEASE, Requests
from .catalog import SERVED, Served

_RELEASING = f"annotate the resource with {RELEASE}=true"


@dataclass(frozen=True, kw_only=True)
class Deletion:
    body: Json
    acceptance: Acceptance
    # What bears its name in its namespace.
    existing: Mapping[Ref, Json]
    record: Record
    is_orphaning: bool = False
    namespace_is_going: bool = False
    definition_is_going: bool = False

    @property
    def ref(self) -> Ref:
        return Ref.of(self.body)

    @property
    def served(self) -> Served:
        return SERVED[self.ref.kind]

    @property
    def has_begun(self) -> bool:
        """An earlier run has got past the guards."""
        last_verdict = condition(self.body, "Ready").get("reason")
        return bool(self.record.get("deleting")) or last_verdict in ("Deleting", "Deleted")

    @property
    def was_deleted(self) -> bool:
        """The record is one that a deletion has left."""
        return bool(self.record.values) and (bool(self.record.get("deleting")) or not self.record.is_accepted)


def namespace_is_going(namespace: str, client: Client) -> bool:
    found = client.get(NAMESPACE, "", namespace)
    return not found or is_terminating(found)


def definition_is_going(served: Served, client: Client) -> bool:
    """The API server stops offering `create` for a CRD that is being deleted. Reading that takes no right."""
    listed = client.json("GET", version_path(served.api.api_version))["resources"]
    return not any("create" in each["verbs"] for each in listed if each["name"] == served.api.plural)


def why_nothing_is_taken(deletion: Deletion) -> str:
    """Empty if the teardown is to run. Raises a Refusal if the resource must stay."""
    if deletion.is_orphaning:
        return "the deletion asks for orphans, so everything stays as it is"
    if deletion.definition_is_going:
        return "its CRD is being deleted, so everything stays as it is"
    if deletion.acceptance is Acceptance.NEVER:
        return "this resource was never accepted, so nothing is deleted with it"
    if deletion.namespace_is_going:
        return _with_its_namespace(deletion)
    if deletion.acceptance is Acceptance.UNKNOWN:
        return _of_unknown_origin(deletion)
    _refuse_without_evidence(deletion)
    return ""


def _with_its_namespace(deletion: Deletion) -> str:
    """No teardown runs: Kubernetes is at work already, and gives out no Lease and starts no Job there."""
    served, going = deletion.served, f"the namespace {deletion.ref.namespace} is being deleted"
    held = [body for body in deletion.existing.values() if holds.is_held(body)]
    if served.is_in_ceph:
        return f"{going}; what it has in Ceph stays there" + (f". The namespace {_waiting(held)}" if held else "")
    if not served.outlives_namespace or deletion.was_deleted or deletion.acceptance is Acceptance.BEGUN:
        return f"{going}, and {_waiting(held) if held else 'Kubernetes removes what is in it'}"
    problem = f"not deleted: {going}, which stops its pods there, but {served.outlives_namespace}"
    if not held:
        raise Refusal(
            f"{problem}. No finalizer holds its keys, so they go with the namespace, and only a backup brings them "
            f"back. To let the namespace go, {_RELEASING}"
        )
    raise Refusal(
        f"{problem}. A finalizer holds its keys. To go on, {served.how_to_save}; then {_RELEASING}, "
        f"and let the keys go with: {holds.how_to_let_go(held)}"
    )


def _waiting(held: list[Json]) -> str:
    listed = ", ".join(Ref.of(body).name for body in held)
    return f"stays while a finalizer holds {listed}. Save those, and let them go with: {holds.how_to_let_go(held)}"


def _of_unknown_origin(deletion: Deletion) -> str:
    if deletion.was_deleted or not deletion.existing:
        return "nothing runs under its name, so nothing is deleted with it"
    raise Refusal(
        "not deleted: an earlier release of the operator noted no uid, and what runs under this name may never have "
        f"been this resource's. To keep that, {_RELEASING}. To delete it, run the playbook delete"
    )


def _refuse_without_evidence(deletion: Deletion) -> None:
    """Ceph's guards go by its record and its daemons. Without them it would seem that there is nothing to lose."""
    served, record = deletion.served, deletion.record
    if served.component != "ceph" or deletion.has_begun or Requests(deletion.body).confirms_deletion:
        return
    if not record.values and deletion.acceptance is Acceptance.ACCEPTED:
        raise Refusal(
            f"not deleted: its record is gone, so what it holds in Ceph cannot be told. Restore the "
            f"{record_ref(deletion.ref)}, or, to let the resource go and leave its data, {_RELEASING}"
        )
    has_daemons = any(ref.kind == "Deployment" for ref in deletion.existing)
    if served.is_ceph_cluster and record.get("has_had_quorum") and not has_daemons:
        raise Refusal(
            "not deleted: its daemons are gone, but its disks may hold data that is in use. To delete it anyway, "
            f"annotate the resource with {CONFIRM_DELETE}={deletion.body['metadata']['uid']}"
        )
