"""The Ops Manager application, one cluster after another, and its first user."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, dig, encoded
from .._core.resources import Resource
from .._engine import holds
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.converge import applies
from .._engine.plan import Action, Plan, in_turn
from .._kube import drift
from .._kube.api_types import SECRET
from .._kube.live import Live
from .._kube.ownership import KEYS
from .._kube.workloads import is_terminating
from . import appdb, keys, moves, names, server_objects, status, versions, workloads
from .api import Rejected
from .calls import open_api
from .rollouts import rollout
from .shape import Shape
from .spec import ApplicationCluster, OpsManagerSpec
from .state import Holdings, Site, State
from .step import OpsManagerStep, after

# The key must work from wherever the next run comes; requests through the tunnel come from the pod itself.
_EVERYWHERE = ["0.0.0.0/1", "128.0.0.0/1"]
_USER_FIELDS = {"username": "Username", "password": "Password", "firstName": "FirstName", "lastName": "LastName"}


def newest_started(holdings: Holdings) -> str:
    """A release migrates the database as soon as it starts. One whose image was never pulled has not."""
    started = [
        annotation(pod, names.VERSION_ANNOTATION)
        for cluster in holdings.reachable
        for pod in cluster.pods.values()
        if (container := workloads.container_state(pod, names.SERVER))
        and (container.get("containerID") or container.get("restartCount"))
    ]
    return str(max(filter(None, [holdings.record.get("version"), *started]), key=versions.numbers, default=""))


def first_user(state: State) -> Json:
    if not state.spec.admin_credentials:
        raise Refusal(f"spec.adminCredentials is required, unless the Secret {state.names.api_key} exists")
    secret, needed_by = state.spec.admin_credentials, "spec.adminCredentials"
    return {field: state.inputs.text("Secret", secret, key, needed_by) for field, key in _USER_FIELDS.items()}


@dataclass(frozen=True)
class Bootstrap(Action):
    """Ops Manager shows the key once, so nothing may come between its answer and the Secret."""

    state: State

    def perform(self, context: Context) -> None:
        secret = self.state.build(SECRET, self.state.names.api_key, KEYS)
        context.client.create(secret, dryRun="All")
        with open_api(self.state, context, with_key=False) as api:
            try:
                reply = api.request("POST", "/unauth/users", first_user(self.state), whitelist=_EVERYWHERE)
            except Rejected as error:
                if error.code != "USER_ALREADY_EXISTS":
                    raise Refusal(f"spec.adminCredentials: {error}") from None
                reply = {}
        if not (key := reply.get("programmaticApiKey")):
            raise Refusal(
                f"Ops Manager has its first user already, and the {Ref.of(secret)} with that user's API key "
                "is missing. Restore it, or make a Global Owner key under Admin > General > API Keys "
                "and store it there as publicKey and privateKey"
            )
        context.secrets.add([key["privateKey"]])
        data = encoded({name: key[name] for name in ("publicKey", "privateKey")})
        # Unguarded: a run that was stopped meanwhile must still store it.
        client = context.client
        guard, client.before_write = client.before_write, lambda: None
        try:
            client.create(holds.held({**secret, "data": data}))
        finally:
            client.before_write = guard

    def sides(self) -> tuple[Json, Json]:
        return {}, self.state.build(SECRET, self.state.names.api_key, KEYS)


def _surroundings(state: State, site: Site[ApplicationCluster], shape: Shape) -> list[Action]:
    cluster, services = site.cluster, server_objects.services(state, site)
    actions = applies(server_objects.shared(state, shape, cluster), cluster.existing)
    for wanted in services:
        live, address = cluster.existing.get(Ref.of(wanted)), wanted["spec"].get("clusterIP")
        had = dig(live, "spec", "clusterIP")
        if live and not drift.is_current(live, wanted) and address != had and (address or had == "None"):
            actions += [Delete.of(live, "its address cannot change"), *applies([wanted], {})]
        else:
            actions += applies([wanted], cluster.existing)
    if len(services) == 1 and (unwanted := cluster.existing.get(server_objects.external_service(state))):
        actions += [] if is_terminating(unwanted) else [Delete.of(unwanted, "no longer wanted")]
    return cluster.there(actions)


def _plan(state: State) -> Plan:
    shape, started = moves.final(state), newest_started(state)
    # Clusters that are being emptied come last.
    sites = sorted(
        (each for each in state.application_sites if not each.cluster.unreachable),
        key=lambda each: not each.entry.members,
    )
    homes = {site.cluster: site for site in reversed(sites)}.values()
    has_key = state.names.api_key in state.keys
    secret = str(Ref("Secret", state.ref.namespace, state.names.api_key))
    return in_turn(
        state.remember(f"that Ops Manager {started} has started", version=started) if started else [],
        [action for site in homes for action in _surroundings(state, site, shape)],
        *(rollout(site, server_objects.application(state, site, shape), names.SERVER) for site in sites),
        [] if has_key else [Bootstrap("create", secret, "with the first user", state)],
        keys.copies(state, [state.names.api_key]),
        Plan(details={"opsManager": status.of_application(state)}),
    )


def obstacle(state: State) -> Plan | None:
    """What those who need the API must wait for."""
    if waiting := appdb.obstacle(state):
        return waiting
    plan = _plan(state)
    if plan.actions:
        return Plan(waiting_for="opsmanager_application to bring Ops Manager to Running", blocked=True)
    return None if plan.is_done else Plan(waiting_for=plan.waiting_for, troubles=plan.troubles)


class ApplicationStep(OpsManagerStep[State]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> State:
        return self.observe_state(resource, live, context)

    def plan(self, state: State) -> Plan:
        return after(appdb.obstacle(state), _plan(state))
