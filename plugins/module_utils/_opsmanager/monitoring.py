"""Monitoring the application database from Ops Manager: its project, the agents' key and the hosts."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from urllib.parse import quote

from .._core.objects import Json, Ref, decoded, dig
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.plan import Action, Plan, in_turn
from .._kube.live import Live
from .._kube.ownership import KEYS
from . import application, automation, certificates, keys, moves, names, publishing, status
from .api import Api, Rejected
from .appdb_objects import MONITORING_FLAGS
from .calls import Call, open_api
from .shape import Shape
from .spec import OpsManagerSpec
from .state import State, Together, observe_state
from .step import OpsManagerStep, after

_MODULE_VERSION = "6.4.0.433-1"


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


def _find_project(api: Api, name: str) -> str:
    """Names are filtered by prefix, and no match is an error on some releases."""
    try:
        organisations = [each["id"] for each in api.items("/orgs", name=name) if each["name"] == name]
        projects = [each for org in organisations for each in api.items(f"/orgs/{quote(org)}/groups", name=name)]
    except Rejected as error:
        if error.status != 404:
            raise
        return ""
    return next((str(each["id"]) for each in projects if each["name"] == name), "")


def _registration(state: MonitoringState) -> list[Action]:
    stored = decoded(state.keys.get(state.names.monitoring_key)).get("projectId")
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
        known = {
            member.host: {"id": "", "sslEnabled": state.shape.tls_mode != "disabled"} for member in state.shape.members
        }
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
    gone = {name: host for name, host in known.items() if name.startswith(f"{state.names.appdb}-")}
    for name, host in gone.items():
        pod = name.partition(".")[0].removesuffix("-svc")
        actions.append(Call("remove", f"the monitoring of {pod}", "", state, "DELETE", f"{path}/{quote(host['id'])}"))
    return actions


def _agents(state: State, shape: Shape) -> list[Action]:
    secret_name, authority = state.names.monitoring_config, certificates.authority(state, of_appdb=False)
    tls = {
        "useSslForAllConnections": "true",
        "sslTrustedServerCertificates": f"{names.APPDB_TLS_FOLDER}/{shape.authority}",
    }
    extra = {"additionalParams": tls} if state.spec.application_database.security.uses_tls else {}
    agents = [
        {"hostname": each.host, "name": _MODULE_VERSION, "baseUrl": state.url(), **extra} for each in shape.members
    ]
    parts = automation.configuration(state, shape)
    config = {
        **{key: parts[key] for key in ("options", "auth", "backupVersions")},
        **{key: [] for key in ("processes", "replicaSets", "mongoDbVersions")},
        "monitoringVersions": agents,
    }
    stored = (cluster.configuration(secret_name) for cluster in state.reachable)
    old = max(stored, key=lambda each: dig(each, "version", default=0))
    config["version"] = old.get("version", 0)
    config["version"] += config != old
    flags = {
        "mmsGroupId": keys.value(state, state.names.monitoring_key, "projectId"),
        "mmsApiKey": keys.value(state, state.names.monitoring_key, "agentApiKey"),
        **({"httpsCAFile": f"{names.CONFIG_FOLDER}/{authority.file}"} if authority else {}),
    }
    files = {
        names.CONFIG_FILE: json.dumps(config, sort_keys=True),
        MONITORING_FLAGS: "".join(f"-{name}={value}\n" for name, value in flags.items()),
        **({authority.file: str(authority)} if authority else {}),
    }
    writes = publishing.deliveries(state, shape, state.secret(secret_name, names.MONITORING, files))
    sides = (publishing.shown(old), publishing.shown(config))
    return (
        [Together("update" if old else "create", "the monitoring configuration", "", writes, sides)] if writes else []
    )


class MonitoringStep(OpsManagerStep[MonitoringState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> MonitoringState:
        state = observe_state(resource, live, context)
        if application.obstacle(state):
            return state.extended(MonitoringState)
        with open_api(state, context) as api:
            project = _find_project(api, state.names.appdb)
            hosts = api.items(f"/groups/{quote(project)}/hosts") if project else []
        return state.extended(MonitoringState, was_asked=True, project=project, hosts=hosts)

    def plan(self, state: MonitoringState) -> Plan:
        shape, registration = moves.final(state), _registration(state)
        plan = in_turn(
            Plan(actions=registration[:1], later=registration[1:]),
            keys.copies(state, [state.names.monitoring_key]),
            _agents(state, shape),
            _hosts(state, shape),
            Plan(details={"monitoring": status.of_monitoring(state)}),
        )
        return after(application.obstacle(state), plan)
