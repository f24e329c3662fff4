"""A MongoDBOpsManager with everything that was seen of it, in all of its clusters."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Generic, TypeVar

from .._core.errors import Refusal
from .._core.images import Images
from .._core.objects import Json, Ref, encoded
from .._core.resources import Resource
from .._engine import holds
from .._engine.consent import CHANGE, Consent
from .._engine.context import Context
from .._engine.image_settings import ImageSettings
from .._engine.plan import Action
from .._engine.record import Record, record_ref
from .._kube.api_types import SECRET, ApiType
from .._kube.diagnosis import Trouble
from .._kube.live import Live
from .._kube.ownership import NAME_LABEL, owner_labels
from . import claim_notes
from .clusters import Cluster, names_in, observe_cluster, observe_members
from .inputs import Inputs, observe_inputs, values_of
from .names import APPDB, APPLICATION, BACKUP, REGISTRY, Names
from .rebuilding import Evidence, Rebuilt, rebuilt
from .shape import Member, Shape
from .spec import ApplicationCluster, OpsManagerSpec
from .spec_appdb import AppDbCluster
from .survival import Survival

Richer = TypeVar("Richer", bound="Holdings")
Entry = TypeVar("Entry", AppDbCluster, ApplicationCluster)


@dataclass(frozen=True)
class Site(Generic[Entry]):
    """One part's StatefulSet in one cluster."""

    part: str
    entry: Entry
    index: int | None
    cluster: Cluster
    stateful_set: str

    @property
    def name(self) -> str:
        return self.entry.cluster_name

    @property
    def own_part(self) -> str:
        """The label of what is this site's alone, in a cluster that may go by several names."""
        return f"{self.part}-{'single' if self.index is None else self.index}"

    @property
    def live(self) -> Json | None:
        return self.cluster.live("StatefulSet", self.stateful_set)

    @property
    def pods(self) -> list[Json]:
        return self.cluster.pods_of(self.stateful_set)

    @property
    def troubles(self) -> Sequence[Trouble]:
        return self.cluster.troubles.get(self.stateful_set, ())


@dataclass(frozen=True)
class Together(Action):
    """Several writes that are one change to the user."""

    actions: Sequence[Action]
    shown: tuple[Json, Json] | None = None

    def vet(self, context: Context, live: Live) -> None:
        for action in self.actions:
            action.vet(context, live)

    def perform(self, context: Context) -> None:
        for action in self.actions:
            action.perform(context)

    def sides(self) -> tuple[Json, Json] | None:
        return self.shown


@dataclass(frozen=True, kw_only=True)
class Holdings:
    ref: Ref
    clusters: Mapping[str, Cluster]
    given_spec: Json = field(default_factory=dict)

    def extended(self, richer: type[Richer], **more: Any) -> Richer:
        return richer(**{each.name: getattr(self, each.name) for each in fields(self)}, **more)

    @property
    def names(self) -> Names:
        return Names(self.ref)

    @property
    def central(self) -> Cluster:
        return self.clusters[""]

    @property
    def reachable(self) -> list[Cluster]:
        """Each once, the central one first."""
        return [cluster for cluster in dict.fromkeys(self.clusters.values()) if not cluster.unreachable]

    @property
    def away(self) -> list[str]:
        return [name for name, cluster in self.clusters.items() if cluster.unreachable]

    @property
    def why_away(self) -> str:
        return "; ".join(f"{name}: {self.clusters[name].unreachable}" for name in self.away)

    def names_of(self, cluster: Cluster) -> list[str]:
        return [name for name, each in self.clusters.items() if name and each is cluster]

    def by_real_cluster(self, survival: Survival) -> Survival:
        """Names that lead to one cluster are lost together."""
        votes: dict[str, int] = {}
        for name, count in survival.votes.items():
            namesakes = self.names_of(self.clusters[name]) if name in self.clusters else []
            together = "/".join(each for each in namesakes if each in survival.votes) or name
            votes[together] = votes.get(together, 0) + count
        return Survival(votes)

    @cached_property
    def stored_record(self) -> Record:
        """Each cluster has a copy, so that any can become the central one. The newest counts."""
        origins = {origin: cluster for cluster in self.reachable if (origin := cluster.record.get("origin"))}
        if len(origins) > 1:
            places = " and ".join(cluster.name or "the central cluster" for cluster in origins.values())
            letting_go = "".join(
                f". To take the finalizer off those in {cluster.name or 'the central cluster'}: "
                + holds.how_to_let_go(held)
                for cluster in self.reachable
                if (held := [body for body in cluster.keys_and_record if holds.is_held(body)])
            )
            raise Refusal(
                f"{places} hold different deployments of this name. Where it is a leftover, and only there, "
                f"delete the Secrets and claims labelled {NAME_LABEL}={self.ref.name}{letting_go}"
            )
        return max((cluster.record for cluster in self.reachable), key=lambda record: record.get("revision", 0))

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.names, self.clusters, self.given_spec)

    @cached_property
    def rebuilt(self) -> Rebuilt:
        return rebuilt(self.stored_record.values, self.evidence)

    @cached_property
    def record(self) -> Record:
        """As it was stored, unless the clusters show that it is lost or out of date."""
        return Record(self.ref, self.rebuilt.values)

    def remember(self, what: str, /, leap: int = 1, **changes: Any) -> list[Action]:
        values = {**self.record.values, **changes}
        if any(self.stored_record.get(key) != value for key, value in values.items()):
            values["revision"] = self.record.get("revision", 0) + leap
        writes = []
        for cluster in self.reachable:
            storing = cluster.record.remember(what, **dict.fromkeys(cluster.record.values) | values)
            is_new = storing and not cluster.record.values
            holding = holds.hold([SECRET.build(*record_ref(self.ref)[1:])]) if is_new else []
            writes += cluster.there([*storing, *holding])
        writes += [note for cluster in self.reachable for note in claim_notes.writes(cluster, values)]
        return [Together("store", what, "", writes, writes[0].sides())] if writes else []


@dataclass(frozen=True, kw_only=True)
class State(Holdings):
    spec: OpsManagerSpec
    images: Images
    agent_image: str = ""
    image_settings: ImageSettings = field(default_factory=ImageSettings)
    inputs: Inputs
    # The key material on the central cluster, by the name of its Secret. Users may provide it themselves.
    keys: Mapping[str, Json] = field(default_factory=dict)
    is_change_confirmed: bool = False
    # Nothing here was read before this.
    read_at: float = field(default_factory=time.monotonic, compare=False)

    @property
    def consent(self) -> Consent:
        return Consent(CHANGE, self.ref.handle, self.is_change_confirmed)

    def require_consent(self, doubts: Sequence[str]) -> list[str]:
        """Refuses with all of them, or returns them as warnings."""
        if doubts:
            self.consent.require(". Also, ".join(doubts))
        return [f"confirmed: {doubt}" for doubt in doubts]

    @cached_property
    def shape(self) -> Shape | None:
        return Shape.from_json(stored) if (stored := self.record.get("appdb")) else None

    @cached_property
    def indexes(self) -> dict[str, dict[str, int]]:
        """A cluster's index names its claims, so it is never given to another."""
        indexes = {part: dict(self.record.get("indexes", {}).get(part, {})) for part in (APPDB, APPLICATION)}
        for part, taken in indexes.items():
            for entry in (self.spec.application_database if part == APPDB else self.spec).cluster_spec_list:
                taken.setdefault(entry.cluster_name, max(taken.values(), default=-1) + 1)
        return indexes

    def _sites(self, part: str, entries: Iterable[Entry]) -> list[Site[Entry]]:
        indexes = self.indexes[APPDB if part == APPDB else APPLICATION]
        placed = [(entry, indexes.get(entry.cluster_name), self.clusters[entry.cluster_name]) for entry in entries]
        return [Site(part, entry, index, at, self.names.stateful_set(part, index)) for entry, index, at in placed]

    @cached_property
    def appdb_sites(self) -> list[Site[AppDbCluster]]:
        return self._sites(APPDB, self.spec.application_database.clusters)

    @cached_property
    def application_sites(self) -> list[Site[ApplicationCluster]]:
        return self._sites(APPLICATION, self.spec.clusters)

    @cached_property
    def daemon_sites(self) -> list[Site[ApplicationCluster]]:
        return self._sites(BACKUP, self.spec.clusters)

    def pod_of(self, member: Member) -> Json | None:
        return self.clusters[member.cluster].pods.get(member.pod) if member.cluster in self.clusters else None

    def address(self, service: str, domain: str = "") -> str:
        return f"{service}.{self.ref.namespace}.svc.{domain or self.spec.domain}"

    def url(self, domain: str = "") -> str:
        scheme = "https" if self.spec.security.uses_tls else "http"
        port = (self.spec.internal_connectivity and self.spec.internal_connectivity.port) or self.spec.port
        if self.spec.internal_connectivity and self.spec.internal_connectivity.type == "NodePort":
            port = self.spec.port
        own = f"{scheme}://{self.address(self.names.service, domain)}:{port}"
        return (self.spec.ops_manager_url or own).rstrip("/")

    def image(self, name: str, tag: str) -> str:
        return self.images.resolve(f"{REGISTRY}/{name}:{tag}")

    def build(self, api: ApiType, name: str, part: str, **content: object) -> Json:
        return api.build(self.ref.namespace, name, owner_labels(self.ref, part), **content)

    def secret(self, name: str, part: str, values: Mapping[str, str]) -> Json:
        return self.build(SECRET, name, part, data=encoded(values))


def observe_holdings(
    ref: Ref, given_spec: Json | None, live: Live, context: Context, former: Collection[str] = ()
) -> Holdings:
    central = observe_cluster(ref, "", live)
    names = names_in(given_spec) | names_in(central.record.get("spec")) | set(central.record.get("kept_in", ()))
    clusters = observe_members(central, {*names, *former}, live, context, dispensable=set(former) - names)
    return Holdings(ref=ref, clusters=clusters, given_spec=given_spec or {})


def _unless_being_deleted(clusters: Mapping[str, Cluster]) -> dict[str, Cluster]:
    """Nothing can be made in such a member, and its pods are on their way out."""
    return {
        name: Cluster(name=name, owner=cluster.owner, unreachable="its namespace is being deleted")
        if cluster.name and cluster.is_being_deleted
        else cluster
        for name, cluster in clusters.items()
    }


def _has_api_key(holdings: Holdings, keys: Mapping[str, Json]) -> bool:
    name = holdings.names.api_key
    return name in keys or any(cluster.live("Secret", name) for cluster in holdings.reachable)


def observe_state(resource: Resource[OpsManagerSpec], live: Live, context: Context) -> State:
    ref, names = resource.ref, Names(resource.ref)
    holdings = observe_holdings(ref, resource.given_spec, live, context)
    wanted = (names.encryption_key, names.keyfile, names.agent_password, names.password, names.api_key)
    found = {
        name: holdings.central.live("Secret", name) or live.given(SECRET, ref.namespace, name)
        for name in (*wanted, names.monitoring_key)
    }
    keys = {name: body for name, body in found.items() if body}
    inputs = observe_inputs(ref, resource.spec, live, has_first_user=_has_api_key(holdings, keys))
    for body in (*keys.values(), *inputs.found.values()):
        if body["kind"] == "Secret":
            context.secrets.add(value.strip() for value in values_of(body).values())
    return State(
        ref=ref,
        clusters=_unless_being_deleted(holdings.clusters),
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=context.images,
        inputs=inputs,
        keys=keys,
        is_change_confirmed=ref.handle in context.params.get(CHANGE, ()),
        read_at=live.started,
    )
