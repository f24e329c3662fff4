"""What the monitoring agents beside the database read: their key, and where Ops Manager is."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..._core.objects import Json, decoded, dig
from ..._engine.plan import Action
from .. import names
from ..model.combined_action import CombinedAction
from ..model.state import OpsManagerState
from ..record.replica_set import Member, ReplicaSet
from ..security import certificates, keys
from ..security.certificates import Pem
from ..security.signatures import is_signed_by_another
from . import automation, publishing
from .containers import MONITORING_FLAGS

_MODULE_VERSION = "6.4.0.433-1"


def publish(state: OpsManagerState, replica_set: ReplicaSet) -> list[Action]:
    """Returns the action that hands the monitoring agents their configuration, or none if they have it."""
    authority = certificates.application_authority(state)
    old_config = _delivered_configuration(state)
    config = _configuration(state, replica_set, old_config.get("version", 0))
    if config != old_config:
        config["version"] += 1
    files = {
        names.CONFIG_FILE: json.dumps(config, sort_keys=True),
        MONITORING_FLAGS: _flags(state, authority),
    }
    if authority:
        files[authority.file] = str(authority)
    secret = state.secret(state.names.monitoring_config, names.MONITORING, files)
    deliveries = publishing.deliver(state, replica_set, secret)
    if not deliveries:
        return []
    verb = "update" if old_config else "create"
    sides = (publishing.for_diff(old_config), publishing.for_diff(config))
    return [CombinedAction(verb, "the monitoring configuration", "", deliveries, sides)]


def _configuration(state: OpsManagerState, replica_set: ReplicaSet, version: int) -> Json:
    automation_config = automation.configuration(state, replica_set)
    return {
        "options": automation_config["options"],
        "auth": automation_config["auth"],
        "backupVersions": [],
        "processes": [],
        "replicaSets": [],
        "mongoDbVersions": [],
        "monitoringVersions": [_agent(state, replica_set, member) for member in replica_set.members],
        "version": version,
    }


def _agent(state: OpsManagerState, replica_set: ReplicaSet, member: Member) -> Json:
    agent: Json = {"hostname": member.host, "name": _MODULE_VERSION, "baseUrl": state.url()}
    if state.appdb_spec.security.uses_tls:
        agent["additionalParams"] = {
            "useSslForAllConnections": "true",
            "sslTrustedServerCertificates": automation.authority_path(replica_set),
        }
    return agent


def _flags(state: OpsManagerState, authority: Pem) -> str:
    flags = {
        "mmsGroupId": keys.value(state, state.names.monitoring_key, "projectId"),
        "mmsApiKey": keys.value(state, state.names.monitoring_key, "agentApiKey"),
    }
    if authority:
        flags["httpsCAFile"] = f"{names.CONFIG_FOLDER}/{authority.file}"
    return "".join(f"-{name}={value}\n" for name, value in flags.items())


def _delivered_configuration(state: OpsManagerState) -> Json:
    """Returns the newest configuration that any cluster has."""
    copies = [cluster.agent_configuration(state.names.monitoring_config) for cluster in state.reachable]
    return max(copies, key=lambda config: dig(config, "version", default=0))


def _delivered_authority(state: OpsManagerState) -> Pem:
    for cluster in state.reachable:
        for name, text in decoded(cluster.live("Secret", state.names.monitoring_config)).items():
            if name.endswith(".pem"):
                return Pem(text)
    return Pem()


def monitored_hosts(state: OpsManagerState) -> list[str]:
    """Returns the hosts in the configuration that the agents have."""
    return [agent["hostname"] for agent in _delivered_configuration(state).get("monitoringVersions", ())]


def warnings(state: OpsManagerState) -> Iterator[str]:
    """Warns of a pause in monitoring: the agents get Ops Manager's new authority only after it has restarted."""
    trusted = _delivered_authority(state)
    wanted = certificates.application_authority(state)
    if not trusted or trusted.includes(wanted):
        return
    if not wanted.includes(trusted) or is_signed_by_another(certificates.application_certificate(state), trusted):
        yield (
            "spec.security.tls.ca: monitoring pauses from the application's restart until its agents have the new "
            "authority. To avoid that, first apply both authorities with the old certificate"
        )
