"""Starts the pod's two servers: one for the admission webhooks, and one for the metrics."""

from __future__ import annotations

from collections.abc import Callable
from http import HTTPStatus

from plugins.module_utils._core.objects import Json
from plugins.module_utils._kube.client import Client
from plugins.module_utils._operator.admission.triage import INJECT, VALIDATE

from . import certificates, metrics_access
from .server import Reply, Request, Server
from .webhooks import Review, Webhooks

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


def start(settings: Json, client: Client, review: Review, render_metrics: Callable[[], bytes]) -> None:
    """Returns once both ports are open. Daemon threads serve them from then on."""
    webhook_server(settings, client, review).start()
    metrics_server(settings, client, render_metrics).start()


def webhook_server(settings: Json, client: Client, review: Review) -> Server:
    webhooks = Webhooks(settings, client, review)
    routes = {("POST", VALIDATE): webhooks.reply, ("POST", INJECT): webhooks.reply}
    return Server(settings["webhook-port"], routes, _certificates(settings))


def metrics_server(settings: Json, client: Client, render_metrics: Callable[[], bytes]) -> Server:
    is_secure = settings["metrics-secure"]
    access = metrics_access.MetricsAccess(client)

    def reply(request: Request) -> Reply:
        verdict = access.verdict(request.authorization) if is_secure else HTTPStatus.OK
        if verdict != HTTPStatus.OK:
            return Reply(verdict)
        return Reply(verdict, render_metrics(), _PROMETHEUS_TEXT)

    routes = {("GET", metrics_access.PATH): reply}
    return Server(settings["metrics-port"], routes, _certificates(settings) if is_secure else None)


def _certificates(settings: Json) -> certificates.Certificates:
    services = [f"{settings['operator-name']}-{purpose}" for purpose in ("webhook", "metrics")]
    hosts = [f"{service}.{settings['own-namespace']}.svc" for service in services]
    return certificates.Certificates(certificates.FOLDER, hosts)
