"""The automation configuration, from which the agents set up mongod."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import quote, urlencode

from ..._core.objects import Json, merged, present
from .. import names, versions
from ..model.state import OpsManagerState
from ..record.replica_set import Member, ReplicaSet
from ..security import keys, scram
from ..spec.appdb import ProcessOverride
from . import members

DOWNLOAD_BASE = "/var/lib/mongodb-mms-automation"
_MECHANISMS = ["SCRAM-SHA-256", "MONGODB-CR"]
_ROLES = ("readWriteAnyDatabase", "dbAdminAnyDatabase", "clusterMonitor", "backup", "restore", "hostManager")
# The agent downloads nothing here, but it wants to find the version among the builds.
_BUILDS = [
    {
        "platform": "linux",
        "architecture": architecture,
        "flavor": flavor,
        "modules": ["enterprise"],
        "url": "",
        "gitVersion": "",
        "minOsVersion": "",
        "maxOsVersion": "",
    }
    for architecture in ("amd64", "aarch64")
    for flavor in ("rhel", "ubuntu")
]


def configuration(state: OpsManagerState, replica_set: ReplicaSet) -> Json:
    tls = {"clientCertificateMode": "OPTIONAL"}
    if replica_set.tls_mode != "disabled":
        tls["CAFilePath"] = authority_path(replica_set)
    return {
        "version": replica_set.number,
        "options": {"downloadBase": DOWNLOAD_BASE},
        "processes": [_process(state, replica_set, member) for member in replica_set.members],
        "replicaSets": [_replica_set(state, replica_set)],
        "mongoDbVersions": [{"name": versions.in_automation(replica_set.version), "builds": _BUILDS}],
        "auth": _auth(state),
        "tls": tls,
        "backupVersions": [],
        "monitoringVersions": [],
    }


def numbered(state: OpsManagerState, replica_set: ReplicaSet) -> ReplicaSet:
    """Gives the replica set the next number, if and only if the agents would see a change."""
    digest = keys.fingerprint(state, configuration(state, replace(replica_set, number=0)))
    # An agent takes no number that it has seen, and the record may be older than it.
    last_number = max(replica_set.number, members.highest_reached_goal(state))
    if digest == replica_set.digest and last_number == replica_set.number:
        return replica_set
    return replace(replica_set, number=last_number + 1, digest=digest)


def authority_path(replica_set: ReplicaSet) -> str:
    return f"{names.APPDB_TLS_FOLDER}/{replica_set.authority}"


def connection_string(state: OpsManagerState, replica_set: ReplicaSet) -> str:
    """Returns the URI with which Ops Manager connects to its database."""
    hosts = ",".join(f"{member.host}:{replica_set.port}" for member in replica_set.members)
    options = {
        "authMechanism": "SCRAM-SHA-256",
        "authSource": "admin",
        "connectTimeoutMS": 20000,
        "replicaSet": state.names.appdb,
        "serverSelectionTimeoutMS": 20000,
    }
    if state.appdb_spec.security.uses_tls:
        options["ssl"] = "true"
    password = quote(keys.application_password(state), safe="")
    return f"mongodb://{names.APPLICATION_USER}:{password}@{hosts}/?{urlencode(options)}"


def mongod_settings(state: OpsManagerState) -> Json:
    """Returns the settings for mongod that the spec asks for."""
    return merged({"systemLog": _system_log(state)}, state.appdb_spec.mongod_config)


def _system_log(state: OpsManagerState) -> Json:
    agent = state.appdb_spec.agent
    default = {"destination": "file", "path": f"{names.AGENT_LOGS}/mongodb.log"}
    given = agent.mongod.system_log or agent.system_log
    if not given:
        return default
    if given.destination == "file":
        return {**default, **present(given.as_json())}
    return present(given.as_json())


def _process(state: OpsManagerState, replica_set: ReplicaSet, member: Member) -> Json:
    override = _override_of(state, member)
    return {
        "name": member.pod,
        "hostname": member.host,
        "processType": "mongod",
        "version": versions.in_automation(replica_set.version),
        "featureCompatibilityVersion": replica_set.compatibility,
        "authSchemaVersion": 5,
        "disabled": override.disabled if override else False,
        "args2_6": merged(_our_mongod_settings(state, replica_set), replica_set.settings),
        **_log_rotation(state, override),
    }


def _override_of(state: OpsManagerState, member: Member) -> ProcessOverride | None:
    for override in state.appdb_spec.automation_config.processes:
        if override.name == member.pod:
            return override
    return None


def _our_mongod_settings(state: OpsManagerState, replica_set: ReplicaSet) -> Json:
    net: Json = {"port": replica_set.port}
    if replica_set.tls_mode != "disabled":
        net["tls"] = {
            "mode": replica_set.tls_mode,
            "certificateKeyFile": f"{names.APPDB_TLS_FOLDER}/{replica_set.certificate}",
            "CAFile": authority_path(replica_set),
            "allowConnectionsWithoutCertificates": True,
        }
    return {"net": net, "replication": {"replSetName": state.names.appdb}, "storage": {"dbPath": "/data"}}


def _log_rotation(state: OpsManagerState, override: ProcessOverride | None) -> Json:
    agent = state.appdb_spec.agent
    rotation = agent.mongod.log_rotate or agent.log_rotate
    if override and override.log_rotate:
        rotation = override.log_rotate
    fields = {}
    if rotation:
        fields["logRotate"] = rotation.for_agent()
    if agent.mongod.auditlog_rotate:
        fields["auditLogRotate"] = agent.mongod.auditlog_rotate.for_agent()
    return fields


def _replica_set(state: OpsManagerState, replica_set: ReplicaSet) -> Json:
    entry: Json = {
        "_id": state.names.appdb,
        "protocolVersion": "1",
        "members": [_member(member) for member in replica_set.members],
    }
    if settings := state.appdb_spec.automation_config.replica_set.settings:
        entry["settings"] = settings
    if replica_set.forced:
        entry["force"] = {"currentVersion": -1}
    return entry


def _member(member: Member) -> Json:
    entry: Json = {
        "_id": member.id,
        "host": member.pod,
        "votes": member.votes,
        "priority": member.priority,
        "arbiterOnly": False,
    }
    if member.tags:
        entry["tags"] = member.tags
    return entry


def _auth(state: OpsManagerState) -> Json:
    keyfile = keys.keyfile(state)
    user = {
        "user": names.APPLICATION_USER,
        "db": "admin",
        "roles": [{"role": role, "db": "admin"} for role in _ROLES],
        "mechanisms": [],
        "authenticationRestrictions": [],
        **scram.credentials(names.APPLICATION_USER, keys.application_password(state), keyfile),
    }
    return {
        "disabled": False,
        "authoritativeSet": False,
        "autoUser": names.AGENT_USER,
        "autoPwd": keys.agent_password(state),
        "autoAuthMechanism": "MONGODB-CR",
        "autoAuthMechanisms": _MECHANISMS,
        "deploymentAuthMechanisms": _MECHANISMS,
        "key": keyfile,
        "keyfile": names.KEYFILE,
        "keyfileWindows": r"%SystemDrive%\MMSAutomation\versions\keyfile",
        "usersWanted": [user],
    }
