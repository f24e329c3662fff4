"""What one Kubernetes cluster holds of one MongoDBOpsManager."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ..._core.objects import Json, Ref, decoded, labels_of
from ..._engine.plan import Action
from ..._engine.record import record_ref
from ..._kube.diagnosis import Trouble
from ..._kube.ownership import KEYS, part_of
from ..names import APPDB, CONFIG_FILE, STATEFUL_SET_LABEL, Names
from ..record.ops_manager import OpsManagerRecord
from .access import InMemberCluster


@dataclass(frozen=True, kw_only=True, eq=False)
class KubernetesCluster:
    # The name of its context. The central cluster has none.
    name: str
    owner: Ref
    # Why it could not be asked, in which case it seems empty.
    unreachable: str = ""
    has_namespace: bool = True
    is_namespace_terminating: bool = False
    is_openshift: bool = False
    # Our objects, apart from pods and claims.
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    pods: Mapping[str, Json] = field(default_factory=dict)
    # All claims in the namespace: the data of an earlier deployment counts, whoever made it.
    claims: Mapping[str, Json] = field(default_factory=dict)
    # By the name of the StatefulSet.
    troubles: Mapping[str, Sequence[Trouble]] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.name or "the central cluster"

    @property
    def record(self) -> OpsManagerRecord:
        """This cluster's copy of the record, which may be out of date."""
        return OpsManagerRecord.among(self.existing, self.owner)

    @property
    def keys_and_record(self) -> list[Json]:
        return [body for ref, body in self.existing.items() if part_of(body) == KEYS or ref == record_ref(self.owner)]

    @property
    def data_claims(self) -> list[Json]:
        """The claims that hold the data of the application database."""
        return self.claims_matching(rf"data-{re.escape(Names(self.owner).appdb)}(-\d+){{1,2}}")

    @property
    def database_pods(self) -> dict[str, Json]:
        return {name: pod for name, pod in self.pods.items() if part_of(pod).startswith(APPDB)}

    def agent_configuration(self, secret: str) -> Json:
        """Returns the configuration that the agents read from this Secret. It is empty if missing or damaged."""
        try:
            text = decoded(self.live("Secret", secret))[CONFIG_FILE]
            return dict(json.loads(text))
        except (KeyError, TypeError, ValueError):
            return {}

    def live(self, kind: str, name: str) -> Json | None:
        return self.existing.get(Ref(kind, self.owner.namespace, name))

    def pods_of(self, stateful_set: str) -> list[Json]:
        return [pod for pod in self.pods.values() if labels_of(pod).get(STATEFUL_SET_LABEL) == stateful_set]

    def claims_of(self, stateful_set: str, *templates: str) -> list[Json]:
        """Returns the claims that a StatefulSet has made from these claim templates."""
        any_template = "|".join(templates)
        return self.claims_matching(rf"({any_template})-{re.escape(stateful_set)}-\d+")

    def claims_matching(self, pattern: str) -> list[Json]:
        return [claim for name, claim in sorted(self.claims.items()) if re.fullmatch(pattern, name)]

    def route(self, actions: Iterable[Action]) -> list[Action]:
        """Returns the actions so that they are carried out in this cluster, or none if it is unreachable."""
        if self.unreachable:
            return []
        if not self.name:
            return list(actions)
        return [InMemberCluster.of(action, self.owner.namespace, self.name) for action in actions]


def created_at(body: Json) -> float:
    return datetime.fromisoformat(body["metadata"]["creationTimestamp"]).timestamp()
