"""What the monitoring agents beside the database read: their key, and where Ops Manager is."""

from __future__ import annotations

import json
from collections.abc import Iterator

from .._core.objects import Json, decoded, dig
from .._engine.plan import Action
from . import authorities, automation, certificates, keys, names, publishing
from .appdb_objects import MONITORING_FLAGS
from .shape import Shape
from .state import State, Together

_MODULE_VERSION = "6.4.0.433-1"


def warnings(state: State) -> Iterator[str]:
    """The agents get Ops Manager's new authority only after the application has restarted."""
    files = (decoded(cluster.live("Secret", state.names.monitoring_config)) for cluster in state.reachable)
    pems = (text for each in files for name, text in each.items() if name.endswith(".pem"))
    trusted, wanted = certificates.Pem(next(pems, "")), certificates.authority(state, of_appdb=False)
    if not trusted or set(wanted.blocks) <= set(trusted.blocks):
        return
    only_adds = set(trusted.blocks) <= set(wanted.blocks)
    if not only_adds or authorities.is_signed_by_another(certificates.certificate(state, of_appdb=False), trusted):
        yield (
            "spec.security.tls.ca: monitoring pauses from the application's restart until its agents have the new "
            "authority. To avoid that, first apply both authorities with the old certificate"
        )


def _stored(state: State) -> Json:
    copies = (cluster.configuration(state.names.monitoring_config) for cluster in state.reachable)
    return max(copies, key=lambda each: dig(each, "version", default=0))


def monitored_hosts(state: State) -> list[str]:
    """By the configuration that the agents have."""
    return [each["hostname"] for each in _stored(state).get("monitoringVersions", ())]


def configuration(state: State, shape: Shape) -> list[Action]:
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
    old = _stored(state)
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
