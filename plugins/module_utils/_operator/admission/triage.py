"""The reviews that can be answered at a glance. This runs in the pod's main process, so it imports little."""

from __future__ import annotations

from ..._core.objects import Json, annotation, dig, labels_of, without_nulls
from ..._jaeger.sidecars import asking
from ..._kube.api_types import DEPLOYMENT, NAMESPACE
from ..._kube.client import Client
from ..._kube.live import unless_forbidden
from ..._kube.workloads import is_terminating
from ..catalog import SERVED
from ..reconcile.annotations import Requests
from . import responses

VALIDATE = "/validate"
INJECT = "/inject"
# A write waits for the answer, so a failing request is soon given up.
PATIENCE_SECONDS = 0.5


def answer_without_work(path: str, request: Json, settings: Json, client: Client) -> Json | None:
    """Admits a request that leaves nothing to check and nothing to inject. It returns None for any other."""
    if not _is_a_watched_write(request, settings):
        return responses.admitted(request["uid"])
    if path == INJECT:
        return None if _may_need_an_agent(request, settings, client) else responses.admitted(request["uid"])

    body = request["object"]
    if not _is_served(body, settings) or Requests(body).is_released:
        return responses.admitted(request["uid"])
    # So finalizers, consent and labels can always be changed, even on a resource that is invalid.
    if request.get("oldObject") and _spec(request["oldObject"]) == _spec(body):
        return responses.admitted(request["uid"], warnings_about_annotations(body))
    return None


def warnings_about_annotations(body: Json) -> list[str]:
    requests = Requests(body)
    unclear = [f"nothing is done: {requests.unclear_release}"] if requests.unclear_release else []
    return [*unclear, *requests.warnings]


def _is_a_watched_write(request: Json, settings: Json) -> bool:
    if request["operation"] not in ("CREATE", "UPDATE") or request.get("subResource"):
        return False
    watched = settings["watch-namespace"]
    if watched and request.get("namespace") not in watched:
        return False
    return not is_terminating(request["object"])


def _serves(kind: str, settings: Json) -> bool:
    return kind in (settings["kinds"] or SERVED)


def _is_served(body: Json, settings: Json) -> bool:
    served = SERVED.get(body["kind"])
    if not served or not served.kind:
        return False
    return _serves(served.name, settings) and body["apiVersion"] == served.api.api_version


def _spec(body: Json) -> Json:
    return dict(without_nulls(body.get("spec") or {}))


def _may_need_an_agent(request: Json, settings: Json, client: Client) -> bool:
    deployment = request["object"]
    if deployment["kind"] != DEPLOYMENT.kind or not _serves("Jaeger", settings):
        return False
    if asking.is_jaegers_own(deployment) or dig(request, "options", "fieldManager") == asking.MANAGER:
        return False
    # Scaling a Deployment must not restart its pods.
    if request.get("oldObject") and _what_decides(request["oldObject"]) == _what_decides(deployment):
        return False
    if annotation(deployment, asking.ASK).strip():
        return bool(asking.asked_for(deployment, None))
    with client.retrying_for(PATIENCE_SECONDS):
        namespace = unless_forbidden(lambda: client.get(NAMESPACE, "", request["namespace"]))
    return bool(asking.asked_for(deployment, namespace))


def _what_decides(deployment: Json) -> list[object]:
    """The parts of a Deployment that say which agent it should have, and which it has."""
    return [
        annotation(deployment, asking.ASK),
        annotation(deployment, asking.NOTE),
        labels_of(deployment).get(asking.INJECTED),
        dig(deployment, "spec", "template"),
    ]
