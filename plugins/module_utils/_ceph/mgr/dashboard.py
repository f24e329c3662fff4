"""The dashboard: its settings, certificate, first user and Service."""

from __future__ import annotations

import secrets
from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, decoded, digest
from ..._engine.actions import Create
from ..._engine.context import Context
from ..._engine.converge import converge
from ..._engine.plan import Action, Plan
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from .. import names
from ..cluster_wide.wanted_options import option_key
from ..model.admin import Admin, CephCommands, mgr, mon
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..model.report import Report
from ..pods.keyrings import key_secret
from ..spec.cluster import CephClusterSpec
from ..spec.managers import Dashboard
from ..step import ClusterStep, held_back
from . import objects as mgr_objects
from .certificates import self_signed
from .modules import refuse_unusable, switch_module

PART = "dashboard"
MODULE = "dashboard"
USER = "admin"
SERVICE_NAME = "rook-ceph-mgr-dashboard"
_DEFAULT_HTTPS_PORT = 8443
_DEFAULT_HTTP_PORT = 7000
_FIRST_UNPRIVILEGED_PORT = 1024
_OPTION_PREFIX = "mgr mgr/dashboard/"


@dataclass(frozen=True, kw_only=True)
class DashboardState(Cluster):
    # A Secret that the user made beforehand serves as well as ours.
    password_secret: Json | None = None


@dataclass(frozen=True)
class InstallCertificate(Action):
    admin: Admin
    hostnames: tuple[str, ...]

    def perform(self, context: Context) -> None:
        pem = self_signed(self.hostnames)
        commands = [
            mon("config-key set", pem.key, key="mgr/dashboard/key"),
            # The certificate goes last: it is the one whose presence is observed.
            mon("config-key set", pem.certificate, key="mgr/dashboard/crt"),
        ]
        self.admin.change(context.client, commands)


class DashboardStep(ClusterStep[DashboardState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> DashboardState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        secret = cluster.get("Secret", names.DASHBOARD_PASSWORD)
        if not secret:
            secret = live.given(SECRET, resource.namespace, names.DASHBOARD_PASSWORD)
        context.secrets.add(decoded(secret).values())
        return DashboardState(**cluster.as_fields(), password_secret=secret)

    def plan(self, cluster: DashboardState) -> Plan:
        report = cluster.report or Report()
        if cluster.spec.dashboard.enabled:
            return _plan_switched_on(cluster, report)
        return _plan_switched_off(cluster, report)


def _plan_switched_off(cluster: DashboardState, report: Report) -> Plan:
    actions = converge([], cluster.existing, PART)
    if MODULE in report.managers.enabled:
        actions.append(switch_module(cluster, MODULE, on=False))
    return held_back(cluster, actions) or Plan(actions=actions)


def _plan_switched_on(cluster: DashboardState, report: Report) -> Plan:
    objects = converge(services(cluster), cluster.existing, PART)
    if not cluster.password_secret:
        objects.append(Create.of(key_secret(cluster, names.DASHBOARD_PASSWORD), "a new password", _new_password))
    module_setup = setup(cluster)
    set_password = _set_password(cluster, report)

    foreseen = [*objects, *module_setup, *set_password] if cluster.knows_cephs_state else objects
    if waiting := held_back(cluster, foreseen, "manager"):
        return waiting
    refuse_unusable(MODULE, report.managers)
    if objects or module_setup:
        return Plan(actions=[*objects, *module_setup], later=set_password)
    url = report.managers.services.get(MODULE)
    if not url:
        managers = list(cluster.daemons("mgr").values())
        return Plan(later=set_password, waiting_for="the dashboard to listen", watch=managers)
    return Plan(actions=set_password, details={"dashboard": url})


def services(cluster: Cluster) -> list[Json]:
    """Returns the dashboard's Service, or nothing if it is switched off."""
    dashboard = cluster.spec.dashboard
    if not dashboard.enabled:
        return []
    port = {
        "name": "https-dashboard" if dashboard.ssl else "http-dashboard",
        "port": dashboard.port or _default_port(dashboard),
        "targetPort": _manager_port(dashboard),
    }
    return [mgr_objects.manager_service(cluster, SERVICE_NAME, PART, port)]


def _default_port(dashboard: Dashboard) -> int:
    return _DEFAULT_HTTPS_PORT if dashboard.ssl else _DEFAULT_HTTP_PORT


def _manager_port(dashboard: Dashboard) -> int:
    """Returns the port on which the manager listens. It is not root, so it cannot have a low one."""
    return dashboard.port if dashboard.port >= _FIRST_UNPRIVILEGED_PORT else _default_port(dashboard)


def setup(cluster: Cluster) -> list[Action]:
    """Returns the actions that give the module its settings and its certificate, and switch it on.

    The module reads its settings when it starts. It is off while they change, so a crash leaves a visible sign.
    """
    if not cluster.spec.dashboard.enabled:
        return []
    report = cluster.report or Report()
    changes = [*_change_settings(cluster, report), *_install_certificate(cluster, report)]
    if MODULE not in report.managers.enabled:
        return [*changes, switch_module(cluster, MODULE, on=True)]
    if not changes:
        return []
    return [switch_module(cluster, MODULE, on=False), *changes, switch_module(cluster, MODULE, on=True)]


def _wanted_settings(cluster: Cluster) -> dict[str, str]:
    """Returns the module's settings from spec.dashboard, without those that the user sets as Ceph options."""
    dashboard = cluster.spec.dashboard
    port_setting = "ssl_server_port" if dashboard.ssl else "server_port"
    settings = {
        "ssl": str(dashboard.ssl).lower(),
        port_setting: str(_manager_port(dashboard)),
        "url_prefix": dashboard.url_prefix,
    }
    users_options: set[str] = set()
    for sections in (cluster.spec.ceph_config, cluster.spec.ceph_config_from_secret):
        for section, options in sections.items():
            users_options.update(option_key(section, name) for name in options)
    return {name: value for name, value in settings.items() if _OPTION_PREFIX + name not in users_options}


def _change_settings(cluster: Cluster, report: Report) -> list[Action]:
    before = {}
    after = {}
    commands = []
    for name, value in _wanted_settings(cluster).items():
        current = report.config.get(_OPTION_PREFIX + name, "")
        if current == value:
            continue
        if current:
            before[name] = current
        after[name] = value
        commands.append(mon("config set", who="mgr", name=f"mgr/dashboard/{name}", value=value, force=True))
    if not commands:
        return []
    return [CephCommands("set", f"the dashboard's {', '.join(after)}", "", cluster.admin, commands, (before, after))]


def _install_certificate(cluster: Cluster, report: Report) -> list[Action]:
    if not cluster.spec.dashboard.ssl or report.has_dashboard_certificate:
        return []
    namespace = cluster.ref.namespace
    hostnames = (SERVICE_NAME, f"{SERVICE_NAME}.{namespace}", f"{SERVICE_NAME}.{namespace}.svc")
    return [InstallCertificate("create", "the dashboard's certificate", "self-signed", cluster.admin, hostnames)]


def _new_password() -> dict[str, str]:
    return {"password": secrets.token_urlsafe(18)}


def fingerprint_of(cluster: Cluster, password: str) -> str:
    """How the record notes a password that has been set."""
    return digest([cluster.admin.identity.fsid, password])


def _set_password(cluster: DashboardState, report: Report) -> list[Action]:
    """Creates the first user, or sets its password if the Secret has changed. One changed in the dashboard stays."""
    password = decoded(cluster.password_secret).get("password", "")
    if cluster.password_secret and not password:
        raise Refusal(f"the Secret {names.DASHBOARD_PASSWORD} needs the key 'password'")
    fingerprint = fingerprint_of(cluster, password)
    if USER not in report.dashboard_users:
        command = mgr(
            "dashboard ac-user-create", password, username=USER, rolename="administrator", force_password=True
        )
    elif cluster.record.dashboard_password != fingerprint:
        command = mgr("dashboard ac-user-set-password", password, username=USER, force_password=True)
    else:
        return []
    return [
        CephCommands("set", f"the password of the dashboard's {USER}", "", cluster.admin, [command]),
        *cluster.record.remember("that the dashboard has its password", dashboard_password=fingerprint),
    ]
