"""What was observed of one pool, file system, store or user. A kind plans from this alone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref
from ..._core.resources import as_stored
from ..._core.spec import Section
from ..._engine.plan import Action
from ..._engine.safety.consent import CHANGE, DELETE, Consent
from ..._engine.safety.destruction import Target, require_consent
from ..model.admin import CephCommands, Reply
from ..model.cluster import Cluster
from ..model.report import Report
from ..record.service import ServiceRecord

S = TypeVar("S", bound=Section)


@dataclass(frozen=True, kw_only=True)
class Service(Generic[S]):
    """One resource, in its cluster."""

    ref: Ref
    spec: S
    # The spec as the user wrote it, which is how the record stores it.
    given_spec: Json
    cluster: Cluster
    record: ServiceRecord
    # Its own Secrets and ConfigMaps.
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    # What the kind's `read` found in Kubernetes.
    extras: Json = field(default_factory=dict)
    # Ceph's replies to the kind's `questions`, under the same names.
    answers: Mapping[str, Reply] = field(default_factory=dict)
    # Whether this run names the resource in `adopt`, in `confirm_delete` and in `confirm_change`.
    adopted: bool = False
    confirmed: bool = False
    change_is_confirmed: bool = False
    # In check mode, the names of what earlier steps would have destroyed.
    gone_by_now: frozenset[str] = frozenset()

    def as_accepted(self) -> Service[S]:
        """The same resource with the spec from its record, which must have one."""
        accepted = as_stored(self.ref, self.record.spec, type(self.spec))
        return replace(self, spec=accepted.spec, given_spec=accepted.given_spec)

    # What Ceph says

    @property
    def report(self) -> Report:
        """Ceph's report on the whole cluster. It is empty if Ceph did not answer."""
        return self.cluster.report or Report()

    @property
    def can_ask_ceph(self) -> bool:
        """Whether there is an active manager. Without one, no question is asked."""
        return self.report.managers.available

    def answer(self, question: str) -> Any:
        """The JSON in Ceph's reply. It is None if the question was not asked, or if Ceph replied with an error."""
        if question not in self.answers:
            return None
        return self.answers[question].json()

    # Actions for a plan

    def accept(self, **other_keys: Any) -> list[Action]:
        """The write that stores the spec in the record, with any other keys. It goes before all that acts on them."""
        return self.record.remember("the accepted spec", spec=self.given_spec, deleting=None, **other_keys)

    def ceph_action(
        self, verb: str, target: str, commands: list[Json], *, reason: str = "", diff: tuple[Json, Json] | None = None
    ) -> Action:
        """The action that runs these commands in Ceph. The plan shows it as "verb target (reason)"."""
        return CephCommands(verb, target, reason, self.cluster.admin, commands, diff)

    # Guards

    def refuse_foreign(self, what: str, exists: bool) -> None:
        """Refuses if Ceph has the thing while the resource has no record, since someone else then made it."""
        if exists and not self.record.exists:
            self.require_adoption(what)

    def require_adoption(self, what: str) -> None:
        """Refuses to take over something that is not ours, unless this run adopts the resource."""
        if not self.adopted:
            raise Refusal(f"{what} already exists and is not ours. To take it over, add -e adopt={self.ref.handle}")

    @property
    def consent(self) -> Consent:
        """The user's consent to a deletion. Only this run's variables give it, because a record can be an old copy."""
        return Consent(DELETE, self.ref.handle, self.confirmed)

    @property
    def consent_to_change(self) -> Consent:
        return Consent(CHANGE, self.ref.handle, self.change_is_confirmed)

    def require_consent(self, targets: Iterable[Target]) -> None:
        """Refuses a deletion, unless every target was seen empty or the user has confirmed it."""
        require_consent(targets, self.consent)

    def refuse_while_in_use(self, uses: Iterable[Target]) -> None:
        """Refuses an unconfirmed deletion that may keep the data, but takes the service away from its users."""
        reasons = [use.loss for use in uses if not use.is_empty]
        if reasons and not self.confirmed:
            raise Refusal(f"not deleted: {'; '.join(reasons)}. To go on anyway, {self.consent.how_to_give}")
