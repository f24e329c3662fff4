"""Keeping secrets out of what the doctor shows.

A log can quote a secret with no name beside it. So the values of all Secrets that our pods can read are learnt first.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..._core.objects import Json, Ref, decoded
from ..._core.secrets.redaction import masked_log, masked_pair
from ..._kube.api_types import SECRET
from ..._kube.client import ApiError
from ..._kube.ownership import part_of
from ..context import Context
from ..pod_needs import references_in
from ..record import PART as RECORD
from .diagnosis import Diagnosis
from .findings import Finding
from .parts import Parts


@dataclass
class Hider:
    context: Context
    # The names of namespaces, objects and nodes. A Secret may hold one, and nothing could be read without them.
    public_names: set[str] = field(default_factory=set)
    # The pods that read a Secret which this user may not, so that their logs cannot be made safe.
    with_unknown_secrets: set[Ref] = field(default_factory=set)

    @classmethod
    def of(cls, diagnosis: Diagnosis, context: Context, for_a_bundle: bool) -> Hider:
        """Without a bundle, only the pods of a resource that has a finding can be quoted."""
        with_findings = {ref for finding in diagnosis.findings for ref in finding.resources}
        hider = cls(context, public_names={part for ref in diagnosis.examinations for part in ref})
        bodies = []
        for parts in diagnosis.parts:
            if for_a_bundle or parts.owner in with_findings:
                bodies += hider._read_secrets(parts)
                # To search a pod takes long, and only the log of one that is stuck is quoted in a finding.
                bodies += parts.pods if for_a_bundle else parts.stuck_pods
            hider.public_names.update(parts.nodes or ())
            hider.public_names.update(Ref.of(body).name for body in (*parts.workloads, *parts.pods))
        context.look_for_secrets(bodies)
        # The message of a failed wait is searched once more as a whole.
        context.redactor.public_names.update(hider.public_names)
        return hider

    def _read_secrets(self, parts: Parts) -> list[Json]:
        """Learns the values of the resource's own Secrets, and of those that its pods name."""
        try:
            secrets = parts.live.owned(parts.labelled, SECRET)
        except ApiError:
            secrets = {}
        for pod in parts.pods:
            for name in [name for kind, name, _is_optional in references_in(pod["spec"]) if kind == SECRET.kind]:
                ref = Ref(SECRET.kind, parts.owner.namespace, name)
                try:
                    if ref not in secrets and (body := parts.live.get_if_name_is_taken(SECRET, ref.namespace, name)):
                        secrets[ref] = body
                except ApiError:
                    self.with_unknown_secrets.add(Ref.of(pod))
        # A record is mostly harmless words. The secrets in its spec have been learnt by their names.
        bodies = [body for body in secrets.values() if part_of(body) != RECORD]
        for body in bodies:
            self.context.secrets.add(value.strip() for value in decoded(body).values())
        return bodies

    def findings(self, findings: Iterable[Finding]) -> list[Json]:
        """The findings as data. What quotes a server or a log has every known secret struck out."""
        shown = [self._without_an_unsafe_log(finding).as_json() for finding in findings]
        handles = [handle for each in shown for handle in each["resources"]]
        public = {*self.public_names, *(part for handle in handles for part in handle.split("/"))}
        for each in shown:
            each["cause"] = self.context.secrets.strike(each["cause"], public)
            for key in ("evidence", "symptoms"):
                each[key] = [self.context.secrets.strike(text, public) for text in each[key]]
        return shown

    def _without_an_unsafe_log(self, finding: Finding) -> Finding:
        if not finding.from_a_log or finding.from_a_log.pod not in self.with_unknown_secrets:
            return finding
        instead = "Its log is not quoted, because it reads a Secret that this user may not."
        return replace(finding, from_a_log=None, evidence=[*finding.evidence, instead])

    def structure(self, value: Json) -> Json:
        """An object or a report, with all hidden that a name gives away, and all that is known."""
        _before, masked = masked_pair({}, value, is_secret=False, known=self._known_in)
        return masked

    def log(self, text: str, lines: int) -> str:
        """The last lines of a log. Known values go first, since a line that is cut may cut one in two."""
        return masked_log(self.context.secrets.strike(text, self.public_names), lines)

    def _known_in(self, text: str) -> list[tuple[int, int]]:
        return self.context.secrets.spans(text, self.public_names)
