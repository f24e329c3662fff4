"""Monitoring the application database from Ops Manager: its project, the agents' key and the hosts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import quote

from .._core.objects import Json, Ref, decoded
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.plan import Action, Plan, in_turn
from .._kube.live import Live
from .._kube.ownership import KEYS
from . import application, keys, monitoring_agents, moves, names, status
from .api import Api, Rejected
from .calls import Call, open_api
from .shape import Shape
from .spec import OpsManagerSpec
from .state import State
from .step import OpsManagerStep, after


@dataclass(frozen=True, kw_only=True)
class MonitoringState(State):
    # False in a plan that is made while Ops Manager cannot be asked.
    was_asked: bool = False
    project: str = ""
    hosts: list[Json] = field(default_factory=list)


@dataclass(frozen=True)
class AgentKey(Call):
    def perform(self, context: Context) -> None:
        key = self.send(context)["key"]
        context.secrets.add([key])
        values = {"projectId": self.path.split("/")[2], "agentApiKey": key}
        secret = self.state.secret(self.state.names.monitoring_key, KEYS, values)
        context.client.apply(secret)
        keys.hold_now(secret, context)


def _ids_named(api: Api, path: str, name: str) -> list[str]:
    """Names are filtered by prefix, and no match is an error on some releases."""
    try:
        return [str(each["id"]) for each in api.items(path, name=name) if each["name"] == name]
    except Rejected as error:
        if not error.means_absent:
            raise
        return []


def find_project(api: Api, name: str, stored: str) -> str:
    """A search leaves out a project that was renamed, or that the key may not see, so the stored id comes first."""
    if stored and api.get(f"/groups/{quote(stored, safe='')}"):
        return stored
    paths = [f"/orgs/{quote(organisation)}/groups" for organisation in _ids_named(api, "/orgs", name)]
    return next((project for path in paths for project in _ids_named(api, path, name)), "")


def _stored_project(state: State) -> str:
    return decoded(state.keys.get(state.names.monitoring_key)).get("projectId", "").strip()


def _registration(state: MonitoringState) -> list[Action]:
    stored = _stored_project(state)
    if stored and (stored == state.project or not state.was_asked):
        return []
    name, secret = state.names.appdb, str(Ref("Secret", state.ref.namespace, state.names.monitoring_key))
    path = f"/groups/{quote(state.project)}/agentapikeys"
    key = AgentKey("create", secret, "with the agents' key", state, "POST", path, {"desc": f"monitoring of {name}"})
    return (
        [key]
        if state.project
        else [Call("create", f"the project {name}", "", state, "POST", "/groups", {"name": name}), key]
    )


def _hosts(state: MonitoringState, shape: Shape) -> list[Action]:
    path = f"/groups/{quote(state.project)}/hosts"
    uses_tls = state.spec.application_database.security.uses_tls
    known = {host["hostname"]: host for host in state.hosts}
    if not state.was_asked and state.shape and state.names.monitoring_key in state.keys:
        hosts = monitoring_agents.monitored_hosts(state) or [member.host for member in state.shape.members]
        known = {host: {"id": "", "sslEnabled": state.shape.tls_mode != "disabled"} for host in hosts}
    login = {
        "username": names.AGENT_USER,
        "password": keys.value(state, state.names.agent_password, "password"),
        "authMechanismName": "MONGODB_CR",
        "sslEnabled": uses_tls,
    }
    actions: list[Action] = []
    for member in shape.members:
        target, host = f"the monitoring of {member.pod}", known.pop(member.host, None)
        if not host:
            actions.append(
                Call("add", target, "", state, "POST", path, {"hostname": member.host, "port": shape.port, **login})
            )
        elif bool(host.get("sslEnabled")) != uses_tls:
            actions.append(Call("update", target, "TLS", state, "PATCH", f"{path}/{quote(host['id'])}", login))
    # The agents find members by themselves, too; only those that were ours are dropped.
    ours = rf"{re.escape(state.names.appdb)}(-\d+){{1,2}}(-svc)?\."
    gone = {name: host for name, host in known.items() if re.match(ours, name)}
    for name, host in gone.items():
        pod = name.partition(".")[0].removesuffix("-svc")
        actions.append(Call("remove", f"the monitoring of {pod}", "", state, "DELETE", f"{path}/{quote(host['id'])}"))
    return actions


class MonitoringStep(OpsManagerStep[MonitoringState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> MonitoringState:
        state = self.observe_state(resource, live, context)
        if application.obstacle(state):
            return state.extended(MonitoringState)
        with open_api(state, context) as api:
            project = find_project(api, state.names.appdb, _stored_project(state))
            hosts = api.items(f"/groups/{quote(project)}/hosts") if project else []
        return state.extended(MonitoringState, was_asked=True, project=project, hosts=hosts)

    def plan(self, state: MonitoringState) -> Plan:
        shape, registration = moves.final(state), _registration(state)
        plan = in_turn(
            Plan(actions=registration[:1], later=registration[1:]),
            keys.copies(state, [state.names.monitoring_key]),
            monitoring_agents.configuration(state, shape),
            _hosts(state, shape),
            Plan(details={"monitoring": status.of_monitoring(state)}),
        )
        return after(application.obstacle(state), plan)
