"""The central cluster and the member clusters: reaching them, what they hold, and acting in them."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from .._core.errors import DaytwoError, InvalidInput, NotNow, Refusal, Unreachable, did_you_mean
from .._core.objects import Json, Ref, decoded, dig, labels_of
from .._core.yaml_reader import read_yaml
from .._engine import holds
from .._engine.context import Context
from .._engine.plan import Action
from .._engine.record import Record, record_ref
from .._kube.api_types import (
    CLAIM,
    NAMESPACE,
    POD,
    ROLE,
    ROLE_BINDING,
    SECRET,
    SERVICE,
    SERVICE_ACCOUNT,
    STATEFUL_SET,
    ApiType,
)
from .._kube.client import ApiError
from .._kube.diagnosis import Trouble, find_troubles
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import KEYS, part_of
from .._kube.workloads import is_rolled_out, is_terminating
from .identity import marks_of
from .names import APPDB, APPLICATION, CONFIG_FILE, MEMBERS_KUBECONFIG, Names

SET_LABEL = "pod-anti-affinity"
_OWNED = (SECRET, SERVICE_ACCOUNT, ROLE, ROLE_BINDING, SERVICE, STATEFUL_SET)
_CONSTRAINTS = ApiType("security.openshift.io/v1", "SecurityContextConstraints", "securitycontextconstraints", False)
# Whoever can write the Secret must not be able to run programs, or read files, where the playbook runs.
_EMBEDDED = {
    "user": {"token", "client-certificate-data", "client-key-data"},
    "cluster": {"server", "certificate-authority-data", "insecure-skip-tls-verify", "tls-server-name", "extensions"},
}


class UnknownContext(Refusal):
    pass


@dataclass(frozen=True, kw_only=True, eq=False)
class Cluster:
    """What one Kubernetes cluster holds of one resource. The central cluster has no name."""

    name: str
    owner: Ref
    # Why it could not be asked, in which case it seems empty.
    unreachable: str = ""
    has_namespace: bool = True
    # Its namespace, that is.
    is_being_deleted: bool = False
    is_openshift: bool = False
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    pods: Mapping[str, Json] = field(default_factory=dict)
    # Anyone's: the data of an earlier deployment counts, whoever made it.
    claims: Mapping[str, Json] = field(default_factory=dict)
    troubles: Mapping[str, Sequence[Trouble]] = field(default_factory=dict)

    @property
    def record(self) -> Record:
        return Record.among(self.existing, self.owner)

    @property
    def keys_and_record(self) -> list[Json]:
        return [body for ref, body in self.existing.items() if part_of(body) == KEYS or ref == record_ref(self.owner)]

    @property
    def data_claims(self) -> list[Json]:
        return self.claims_matching(rf"data-{re.escape(Names(self.owner).appdb)}(-\d+){{1,2}}")

    @property
    def database_pods(self) -> dict[str, Json]:
        return {name: pod for name, pod in self.pods.items() if part_of(pod).startswith(APPDB)}

    def configuration(self, secret: str) -> Json:
        """What the agents read. Empty where it is missing or damaged."""
        with suppress(KeyError, TypeError, ValueError):
            return dict(json.loads(decoded(self.live("Secret", secret))[CONFIG_FILE]))
        return {}

    def live(self, kind: str, name: str) -> Json | None:
        return self.existing.get(Ref(kind, self.owner.namespace, name))

    def pods_of(self, stateful_set: str) -> list[Json]:
        return [pod for pod in self.pods.values() if labels_of(pod).get(SET_LABEL) == stateful_set]

    def claims_matching(self, pattern: str) -> list[Json]:
        return [claim for name, claim in sorted(self.claims.items()) if re.fullmatch(pattern, name)]

    def there(self, actions: Iterable[Action]) -> list[Action]:
        if self.unreachable:
            return []
        return [Elsewhere.of(self, action) if self.name else action for action in actions]


@dataclass(frozen=True)
class Elsewhere(Action):
    """An action in a member cluster."""

    cluster: Cluster
    action: Action

    @classmethod
    def of(cls, cluster: Cluster, action: Action) -> Elsewhere:
        return cls(action.verb, f"{action.target} in {cluster.name}", action.reason, cluster, action)

    @property
    def removes(self) -> list[str]:
        return self.action.removes

    def vet(self, context: Context, live: Live) -> None:
        self._run(context, live)

    def perform(self, context: Context) -> None:
        self._run(context, None)

    def _run(self, context: Context, live_to_vet_with: Live | None) -> None:
        namespace, name = self.cluster.owner.namespace, self.cluster.name
        member = context_of(context, namespace, name)
        try:
            if live_to_vet_with:
                self.action.vet(member, _look(live_to_vet_with, member, namespace, name))
            else:
                self.action.perform(member)
        except DaytwoError as error:
            if _note_if_away(context, namespace, name, error):
                raise NotNow(f"the other clusters, since {name} has stopped answering") from None
            error.args = (f"in {name}: {error}",)
            raise

    def sides(self) -> tuple[Json, Json] | None:
        return self.action.sides()


def context_of(context: Context, namespace: str, name: str) -> Context:
    """The same run, talking to a member cluster. Its writes are guarded by the central Lease."""
    if not name:
        return context
    if (key := f"cluster {namespace} {name}") not in context.scratch:
        stored = None if name in context.connection.contexts() else _stored_kubeconfig(context, namespace, name)
        member = replace(context, claims={})
        member.connection = context.cleanups.enter_context(closing(context.connection.to_context(name, stored)))
        member.client.before_write = partial(_guard_of, context)
        context.scratch[key] = member
    found: Context = context.scratch[key]
    return found


def _guard_of(central: Context) -> None:
    """Looked up at each write, since it changes with the plan."""
    central.client.before_write()


def _stored_kubeconfig(context: Context, namespace: str, name: str) -> Json:
    where = f"Secret {namespace}/{MEMBERS_KUBECONFIG}"
    secret = context.look([]).given(SECRET, namespace, MEMBERS_KUBECONFIG)
    try:
        text = decoded(secret)["kubeconfig"] if secret else '{"contexts": []}'
        config = json.loads(json.dumps(read_yaml(text.encode(), where)[0].value))
        known = [each["name"] for each in config["contexts"]]
        parts = [(part, each[part]) for part in _EMBEDDED for each in config.get(f"{part}s") or ()]
        outside = sorted(key for part, settings in parts for key in settings.keys() - _EMBEDDED[part])
        servers = [str(settings["server"]) for part, settings in parts if part == "cluster"]
        context.secrets.add(
            value for part, settings in parts if part == "user" for value in map(str, settings.values())
        )
    except (InvalidInput, LookupError, TypeError, AttributeError):
        raise Refusal(f"{where} must hold a kubeconfig under the key kubeconfig") from None
    if name not in known:
        hint = did_you_mean(name, [*context.connection.contexts(), *known])
        raise UnknownContext(f"there is no context {name} in the kubeconfig or in the {where}{hint}")
    if outside:
        raise Refusal(f"{where} must embed its tokens and certificates; it cannot use {', '.join(outside)}")
    # The operator's own proxy speaks plain HTTP, and asks for no login.
    if not all(re.fullmatch(r"https://[^?#]+", server) for server in servers):
        raise Refusal(f"{where} must give each server as an https:// address")
    return dict(config)


def _look(central: Live, member: Context, namespace: str, name: str) -> Live:
    return central.once(("cluster", namespace, name), lambda: Live(member.client, [namespace]))


def _note_if_away(context: Context, namespace: str, name: str, error: DaytwoError) -> bool:
    """For the rest of the run, so that each step does not wait for it again."""
    if is_away := isinstance(error, Unreachable) or (isinstance(error, ApiError) and error.status >= 500):
        context.memory.put(f"away {namespace} {name}", context.safe_text(error))
    return is_away


def observe_cluster(owner: Ref, name: str, live: Live) -> Cluster:
    existing = live.owned(owner, *_OWNED)
    unready = [body for ref, body in existing.items() if ref.kind == "StatefulSet" and not is_rolled_out(body)]
    may_be_gone = not existing or holds.deleted_but_held(existing.values())
    namespace = unless_forbidden(lambda: live.get(NAMESPACE, "", owner.namespace) or {}) if may_be_gone else None
    return Cluster(
        name=name,
        owner=owner,
        has_namespace=namespace != {},
        is_being_deleted=bool(namespace and is_terminating(namespace)),
        is_openshift=_CONSTRAINTS.kind in live.client.served(_CONSTRAINTS.api_version),
        existing=existing,
        pods={ref.name: pod for ref, pod in live.owned(owner, POD).items()},
        claims={claim["metadata"]["name"]: claim for claim in live.items(CLAIM, owner.namespace)},
        troubles={Ref.of(body).name: list(find_troubles(live, [body])) for body in unready},
    )


def observe_members(
    central: Cluster, names: Iterable[str], live: Live, context: Context, dispensable: Collection[str] = ()
) -> dict[str, Cluster]:
    """By name. Names that lead to one cluster share a Cluster. A `dispensable` one that turns us away is away."""
    owner, namespace = central.owner, central.owner.namespace
    clusters = {"": central}
    known = {name for indexes in central.record.get("indexes", {}).values() for name in indexes}
    members = sorted(set(names) - {""})
    if members and set(members) - known - set(context.connection.contexts()):
        live.given(SECRET, namespace, MEMBERS_KUBECONFIG)  # waited for, if it is about to be made
    marks = {central: marks_of("", namespace, live, context)} if members else {}
    for name in members:
        reason = context.memory.get(f"away {namespace} {name}")
        try:
            if not reason:
                there = _look(live, context_of(context, namespace, name), namespace, name)
                own = marks_of(name, namespace, there, context)
                same = next((cluster for cluster, theirs in marks.items() if own & theirs), None)
                clusters[name] = same or observe_cluster(owner, name, there)
                marks.setdefault(clusters[name], own)
                continue
        except UnknownContext as error:
            if name not in known:
                raise
            reason = str(error)  # people remove the contexts of clusters that are gone
        except DaytwoError as error:
            is_closed_to_us = isinstance(error, Refusal) or (isinstance(error, ApiError) and error.status in (401, 403))
            if not (_note_if_away(context, namespace, name, error) or (is_closed_to_us and name in dispensable)):
                raise Refusal(f"in {name}: {error}") from None
            reason = context.safe_text(error)
        clusters[name] = Cluster(name=name, owner=owner, unreachable=reason)
    return clusters


def listed_names(given_spec: Json | None, part: str) -> list[str]:
    """From a spec that may not be valid."""
    entries = dig(dig(given_spec, "applicationDatabase") if part == APPDB else given_spec, "clusterSpecList")
    found = [dig(entry, "clusterName") for entry in entries] if isinstance(entries, list) else []
    return [name for name in found if isinstance(name, str)]


def names_in(given_spec: Json | None) -> set[str]:
    return {*listed_names(given_spec, APPDB), *listed_names(given_spec, APPLICATION)}


def created_at(body: Json) -> float:
    return datetime.fromisoformat(body["metadata"]["creationTimestamp"]).timestamp()
