"""The automation configuration, from which the agents set up mongod."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import quote, urlencode

from .._core.objects import Json, merged, present
from . import keys, names, scram, status, versions
from .shape import Member, Shape
from .state import State

DOWNLOAD_BASE = "/var/lib/mongodb-mms-automation"
_MECHANISMS = ["SCRAM-SHA-256", "MONGODB-CR"]
_ROLES = ("readWriteAnyDatabase", "dbAdminAnyDatabase", "clusterMonitor", "backup", "restore", "hostManager")
# The agent downloads nothing here, but it wants to find the version among the builds.
_BUILDS = [
    {"platform": "linux", "architecture": architecture, "flavor": flavor, "modules": ["enterprise"]}
    | dict.fromkeys(("url", "gitVersion", "minOsVersion", "maxOsVersion"), "")
    for architecture in ("amd64", "aarch64")
    for flavor in ("rhel", "ubuntu")
]


def configuration(state: State, shape: Shape) -> Json:
    return {
        "version": shape.number,
        "options": {"downloadBase": DOWNLOAD_BASE},
        "processes": [_process(state, shape, member) for member in shape.members],
        "replicaSets": [_replica_set(state, shape)],
        "mongoDbVersions": [{"name": versions.in_automation(shape.version), "builds": _BUILDS}],
        "auth": _auth(state),
        "tls": {"clientCertificateMode": "OPTIONAL", **present({"CAFilePath": authority_path(shape)})},
        "backupVersions": [],
        "monitoringVersions": [],
    }


def numbered(state: State, shape: Shape) -> Shape:
    """With the next number, if and only if the agents would see a change."""
    digest = keys.fingerprint(state, configuration(state, replace(shape, number=0)))
    # An agent takes no number that it has seen, and the record may be older than it.
    last = max(shape.number, status.highest_goal(state))
    return shape if (digest, last) == (shape.digest, shape.number) else replace(shape, number=last + 1, digest=digest)


def authority_path(shape: Shape) -> str:
    return "" if shape.tls_mode == "disabled" else f"{names.APPDB_TLS_FOLDER}/{shape.authority}"


def connection_string(state: State, shape: Shape) -> str:
    hosts = ",".join(f"{member.host}:{shape.port}" for member in shape.members)
    options = {
        "authMechanism": "SCRAM-SHA-256",
        "authSource": "admin",
        "connectTimeoutMS": 20000,
        "replicaSet": state.names.appdb,
        "serverSelectionTimeoutMS": 20000,
        **({"ssl": "true"} if state.spec.application_database.security.uses_tls else {}),
    }
    password = quote(keys.application_password(state), safe="")
    return f"mongodb://{names.APPLICATION_USER}:{password}@{hosts}/?{urlencode(options)}"


def mongod_settings(state: State) -> Json:
    appdb = state.spec.application_database
    system_log = {"destination": "file", "path": f"{names.AGENT_LOGS}/mongodb.log"}
    if given := appdb.agent.mongod.system_log or appdb.agent.system_log:
        system_log = {**(system_log if given.destination == "file" else {}), **present(given.as_json())}
    return merged({"systemLog": system_log}, appdb.mongod_config)


def _process(state: State, shape: Shape, member: Member) -> Json:
    appdb = state.spec.application_database
    logs = appdb.agent.mongod
    override = next((each for each in appdb.automation_config.processes if each.name == member.pod), None)
    rotation = (override and override.log_rotate) or logs.log_rotate or appdb.agent.log_rotate
    tls = {
        "mode": shape.tls_mode,
        "certificateKeyFile": f"{names.APPDB_TLS_FOLDER}/{shape.certificate}",
        "CAFile": authority_path(shape),
        "allowConnectionsWithoutCertificates": True,
    }
    ours = {
        "net": {"port": shape.port, **({} if shape.tls_mode == "disabled" else {"tls": tls})},
        "replication": {"replSetName": state.names.appdb},
        "storage": {"dbPath": "/data"},
    }
    rotations = {"logRotate": rotation, "auditLogRotate": logs.auditlog_rotate}
    return {
        "name": member.pod,
        "hostname": member.host,
        "processType": "mongod",
        "version": versions.in_automation(shape.version),
        "featureCompatibilityVersion": shape.compatibility,
        "authSchemaVersion": 5,
        "disabled": bool(override and override.disabled),
        "args2_6": merged(ours, shape.settings),
        **{name: each.for_agent() for name, each in rotations.items() if each},
    }


def _replica_set(state: State, shape: Shape) -> Json:
    members = [
        {"_id": each.id, "host": each.pod, "votes": each.votes, "priority": each.priority, "arbiterOnly": False}
        | present({"tags": each.tags})
        for each in shape.members
    ]
    extras = {
        "settings": state.spec.application_database.automation_config.replica_set.settings,
        "force": shape.forced and {"currentVersion": -1},
    }
    return {"_id": state.names.appdb, "protocolVersion": "1", "members": members, **present(extras)}


def _auth(state: State) -> Json:
    keyfile = keys.value(state, state.names.keyfile, "keyfile")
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
        "autoPwd": keys.value(state, state.names.agent_password, "password"),
        "autoAuthMechanism": "MONGODB-CR",
        "autoAuthMechanisms": _MECHANISMS,
        "deploymentAuthMechanisms": _MECHANISMS,
        "key": keyfile,
        "keyfile": names.KEYFILE,
        "keyfileWindows": r"%SystemDrive%\MMSAutomation\versions\keyfile",
        "usersWanted": [user],
    }
