"""Monitoring the application database from Ops Manager: its project, the agents' key and the hosts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import quote

from ..._core.kinds import Resource
from ..._core.objects import Json, decoded
from ..._engine.context import Context
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.live import Live
from ..._kube.ownership import KEYS
from .. import names, status
from ..appdb import monitoring_agents
from ..appdb.changes import final_replica_set
from ..application.api import Api, Rejected
from ..application.calls import ApiCall, open_api
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from ..security import finalizers, key_copies, keys
from ..spec.ops_manager import OpsManagerSpec
from .application import wait_for_api
from .base import OpsManagerStep, after


@dataclass(frozen=True, kw_only=True)
class AppDbMonitoringState(OpsManagerState):
    # False in a plan that is made while Ops Manager cannot be asked.
    was_asked: bool = False
    # The id of the database's project. Empty if there is none.
    project: str = ""
    hosts: list[Json] = field(default_factory=list)


class MonitoringStep(OpsManagerStep[AppDbMonitoringState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> AppDbMonitoringState:
        state = self.observe_state(resource, live, context)
        if wait_for_api(state):
            return state.extended(AppDbMonitoringState)
        with open_api(state, context) as api:
            project = find_project(api, state.names.appdb, _stored_project(state))
            hosts = api.items(_hosts_path(project)) if project else []
        return state.extended(AppDbMonitoringState, was_asked=True, project=project, hosts=hosts)

    def plan(self, state: AppDbMonitoringState) -> Plan:
        replica_set = final_replica_set(state)
        plan = in_turn(
            _create_project_and_key(state),
            key_copies.update_copies(state, expected=[state.names.monitoring_key]),
            monitoring_agents.publish(state, replica_set),
            _update_hosts(state, replica_set),
            Plan(details={"monitoring": status.of_monitoring(state)}),
        )
        return after(wait_for_api(state), plan)


# The project and its key


@dataclass(frozen=True, kw_only=True)
class CreateAgentKey(ApiCall):
    """Has Ops Manager make a key for the agents, and stores it with the project's id."""

    project: str

    def perform(self, context: Context) -> None:
        key = self.send(context)["key"]
        context.secrets.add([key])
        values = {"projectId": self.project, "agentApiKey": key}
        secret = self.state.secret(self.state.names.monitoring_key, KEYS, values)
        context.client.apply(secret)
        finalizers.add_now(secret, context)


def find_project(api: Api, name: str, stored_id: str) -> str:
    """Returns the id of the database's project. It is empty if there is none.

    A search leaves out a project that was renamed, or that the key may not see, so the stored id comes first.
    """
    if stored_id and api.get(f"/groups/{quote(stored_id, safe='')}"):
        return stored_id
    for organisation in _ids_named(api, "/orgs", name):
        if projects := _ids_named(api, f"/orgs/{quote(organisation)}/groups", name):
            return projects[0]
    return ""


def _ids_named(api: Api, path: str, name: str) -> list[str]:
    """Returns the ids of the items with exactly this name.

    The API filters names by prefix, and on some releases it is an error if none matches.
    """
    try:
        return [str(item["id"]) for item in api.items(path, name=name) if item["name"] == name]
    except Rejected as error:
        if not error.means_absent:
            raise
        return []


def _stored_project(state: OpsManagerState) -> str:
    return decoded(state.keys.get(state.names.monitoring_key)).get("projectId", "").strip()


def _create_project_and_key(state: AppDbMonitoringState) -> Plan:
    stored = _stored_project(state)
    if stored and (stored == state.project or not state.was_asked):
        return Plan()
    name = state.names.appdb
    project = quote(state.project)
    create_key = CreateAgentKey(
        verb="create",
        target=str(state.secret_ref(state.names.monitoring_key)),
        reason="with the agents' key",
        state=state,
        method="POST",
        path=f"/groups/{project}/agentapikeys",
        body={"desc": f"monitoring of {name}"},
        project=project,
    )
    if state.project:
        return Plan(actions=[create_key])
    create_project = ApiCall("create", f"the project {name}", "", state, "POST", "/groups", {"name": name})
    return Plan(actions=[create_project], later=[create_key])


# The hosts


def _hosts_path(project: str) -> str:
    return f"/groups/{quote(project)}/hosts"


def _update_hosts(state: AppDbMonitoringState, replica_set: ReplicaSet) -> list[Action]:
    monitored = _monitored_hosts(state)
    return [*_add_or_update_hosts(state, replica_set, monitored), *_remove_hosts(state, replica_set, monitored)]


def _monitored_hosts(state: AppDbMonitoringState) -> dict[str, Json]:
    """Returns the project's hosts by name. If Ops Manager was not asked, they are taken to be those of the agents."""
    stored = state.stored_replica_set
    if state.was_asked or not stored or state.names.monitoring_key not in state.keys:
        return {host["hostname"]: host for host in state.hosts}
    hostnames = monitoring_agents.monitored_hosts(state) or [member.host for member in stored.members]
    return {hostname: {"id": "", "sslEnabled": stored.tls_mode != "disabled"} for hostname in hostnames}


def _add_or_update_hosts(
    state: AppDbMonitoringState, replica_set: ReplicaSet, monitored: dict[str, Json]
) -> list[Action]:
    path = _hosts_path(state.project)
    uses_tls = state.appdb_spec.security.uses_tls
    login = {
        "username": names.AGENT_USER,
        "password": keys.agent_password(state),
        "authMechanismName": "MONGODB_CR",
        "sslEnabled": uses_tls,
    }
    actions: list[Action] = []
    for member in replica_set.members:
        target = f"the monitoring of {member.pod}"
        host = monitored.get(member.host)
        if not host:
            body = {"hostname": member.host, "port": replica_set.port, **login}
            actions.append(ApiCall("add", target, "", state, "POST", path, body))
        elif bool(host.get("sslEnabled")) != uses_tls:
            actions.append(ApiCall("update", target, "TLS", state, "PATCH", f"{path}/{quote(host['id'])}", login))
    return actions


def _remove_hosts(state: AppDbMonitoringState, replica_set: ReplicaSet, monitored: dict[str, Json]) -> list[Action]:
    """Removes the hosts of former members. The agents find hosts by themselves too, and those stay."""
    member_hosts = {member.host for member in replica_set.members}
    name_of_a_member = rf"{re.escape(state.names.appdb)}(-\d+){{1,2}}(-svc)?\."
    actions: list[Action] = []
    for hostname, host in monitored.items():
        if hostname not in member_hosts and re.match(name_of_a_member, hostname):
            pod = hostname.partition(".")[0].removesuffix("-svc")
            path = f"{_hosts_path(state.project)}/{quote(host['id'])}"
            actions.append(ApiCall("remove", f"the monitoring of {pod}", "", state, "DELETE", path))
    return actions
