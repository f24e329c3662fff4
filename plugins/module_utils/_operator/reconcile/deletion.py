"""What the deletion of a resource does: tear down, let go and take nothing, or stay blocked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..._ceph.record.cluster import ClusterRecord
from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, condition
from ..._engine.record import Record, record_ref
from ..._engine.safety import holds
from ..._kube.api_types import NAMESPACE, version_path
from ..._kube.client import Client
from ..._kube.workloads import is_terminating
from ..catalog import SERVED, Served
from .acceptance import Acceptance
from .annotations import CONFIRM_DELETE, RELEASE, Requests

_HOW_TO_RELEASE = f"annotate the resource with {RELEASE}=true"


@dataclass(frozen=True, kw_only=True)
class Deletion:
    """All that is known about a resource that is being deleted."""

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
        """Whether an earlier run has got past the guards."""
        last_verdict = condition(self.body, "Ready").get("reason")
        return self.record.deleting or last_verdict in ("Deleting", "Deleted")

    @property
    def was_deleted(self) -> bool:
        """Whether the record is one that an earlier deletion has left."""
        return self.record.exists and (self.record.deleting or not self.record.is_accepted)


def namespace_is_going(name: str, client: Client) -> bool:
    namespace = client.get(NAMESPACE, "", name)
    return not namespace or is_terminating(namespace)


def definition_is_going(served: Served, client: Client) -> bool:
    """Whether the kind's CRD is being deleted.

    The API server stops offering `create` for such a kind, and reading that takes no right.
    """
    offered = client.json("GET", version_path(served.api.api_version))["resources"]
    return not any(resource["name"] == served.api.plural and "create" in resource["verbs"] for resource in offered)


def why_nothing_is_taken(deletion: Deletion) -> str:
    """Says why the resource goes with no teardown. Empty if the teardown is to run.

    It raises a Refusal if the resource must stay.
    """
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
    """Answers for a resource whose namespace is being deleted.

    No teardown runs: Kubernetes is at work already, and gives out no Lease and starts no Job there.
    """
    served = deletion.served
    going = f"the namespace {deletion.ref.namespace} is being deleted"
    held = [body for body in deletion.existing.values() if holds.is_held(body)]

    if served.is_in_ceph:
        answer = f"{going}; what it has in Ceph stays there"
        return f"{answer}. The namespace {_stays_for(held)}" if held else answer

    has_no_data_to_lose = deletion.was_deleted or deletion.acceptance is Acceptance.BEGUN
    if not served.outlives_namespace or has_no_data_to_lose:
        consequence = _stays_for(held) if held else "Kubernetes removes what is in it"
        return f"{going}, and {consequence}"

    problem = f"not deleted: {going}, which stops its pods there, but {served.outlives_namespace}"
    if not held:
        raise Refusal(
            f"{problem}. No finalizer holds its keys, so they go with the namespace, and only a backup brings them "
            f"back. To let the namespace go, {_HOW_TO_RELEASE}"
        )
    raise Refusal(
        f"{problem}. A finalizer holds its keys. To go on, {served.how_to_save}; then {_HOW_TO_RELEASE}, "
        f"and let the keys go with: {holds.how_to_let_go(held)}"
    )


def _stays_for(held: list[Json]) -> str:
    """Says that the namespace stays for the sake of these objects, as the end of a sentence."""
    listed = ", ".join(Ref.of(body).name for body in held)
    return f"stays while a finalizer holds {listed}. Save those, and let them go with: {holds.how_to_let_go(held)}"


def _of_unknown_origin(deletion: Deletion) -> str:
    if deletion.was_deleted or not deletion.existing:
        return "nothing runs under its name, so nothing is deleted with it"
    raise Refusal(
        "not deleted: an earlier release of the operator noted no uid, and what runs under this name may never have "
        f"been this resource's. To keep that, {_HOW_TO_RELEASE}. To delete it, run the playbook delete"
    )


def _refuse_without_evidence(deletion: Deletion) -> None:
    """Refuses to tear down a resource of Ceph's whose record or daemons are gone.

    Ceph's guards go by those. Without them it would seem that there is nothing to lose.
    """
    served = deletion.served
    record = deletion.record
    if served.component != "ceph" or deletion.has_begun or Requests(deletion.body).confirms_deletion:
        return
    if not record.exists and deletion.acceptance is Acceptance.ACCEPTED:
        raise Refusal(
            f"not deleted: its record is gone, so what it holds in Ceph cannot be told. Restore the "
            f"{record_ref(deletion.ref)}, or, to let the resource go and leave its data, {_HOW_TO_RELEASE}"
        )
    has_daemons = any(ref.kind == "Deployment" for ref in deletion.existing)
    if served.is_ceph_cluster and ClusterRecord.of(record).has_had_quorum and not has_daemons:
        raise Refusal(
            "not deleted: its daemons are gone, but its disks may hold data that is in use. To delete it anyway, "
            f"annotate the resource with {CONFIRM_DELETE}={deletion.body['metadata']['uid']}"
        )
