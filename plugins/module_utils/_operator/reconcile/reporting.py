"""Writing a verdict to the cluster: the resource's status, and events."""

from __future__ import annotations

from contextlib import suppress

from ..._core.objects import Json, Ref
from ..._kube.api_types import DEPLOYMENT, EVENT
from ..._kube.client import ApiError, Client
from ..catalog import NAME, SERVED
from .acceptance import UID_FIELD, Acceptance
from .verdict import Event, Verdict

_EVENT_LENGTH = 1024


def write_status(client: Client, verdict: Verdict) -> None:
    """Writes the status if it differs."""
    status = verdict.status()
    if status != verdict.body.get("status"):
        _replace_status(verdict.body, status, client)


def note_as_begun(body: Json, client: Client) -> Json:
    """Returns the resource with that in its status. A run that then makes nothing takes it back."""
    status = {**body.get("status", {}), UID_FIELD: Acceptance.BEGUN.in_status(body)}
    _replace_status(body, status, client)
    return {**body, "status": status}


def _replace_status(body: Json, status: Json, client: Client) -> None:
    ref = Ref.of(body)
    path = f"{SERVED[ref.kind].api.path(ref.namespace, ref.name)}/status"
    patch = [
        {"op": "test", "path": "/metadata/uid", "value": body["metadata"]["uid"]},
        {"op": "add", "path": "/status", "value": status},
    ]
    client.request("PATCH", path, patch, headers={"Content-Type": "application/json-patch+json"}, fieldManager=NAME)


def post_events(client: Client, verdict: Verdict, operator: Ref | None) -> None:
    """Posts the events on the resource, or on the operator's Deployment if that is given.

    That is for a resource whose namespace is being deleted, since such a namespace takes no event.
    """
    for event in verdict.events():
        if operator:
            subject = {"apiVersion": DEPLOYMENT.api_version, **operator._asdict()}
            message = f"{Ref.of(verdict.body)}: {event.message}"
        else:
            subject = _reference_to(verdict.body)
            message = event.message
        with suppress(ApiError):  # the status says the same
            client.create(_event_object(event, subject, message, verdict.timestamp))


def _reference_to(body: Json) -> Json:
    metadata = body["metadata"]
    return {
        "apiVersion": body["apiVersion"],
        "kind": body["kind"],
        "name": metadata["name"],
        "namespace": metadata["namespace"],
        "uid": metadata["uid"],
    }


def _event_object(event: Event, subject: Json, message: str, timestamp: str) -> Json:
    return {
        "apiVersion": EVENT.api_version,
        "kind": EVENT.kind,
        "metadata": {"generateName": f"{subject['name']}-", "namespace": subject["namespace"]},
        "involvedObject": subject,
        "type": "Warning" if event.is_warning else "Normal",
        "reason": event.reason,
        "message": message[:_EVENT_LENGTH],
        "source": {"component": NAME},
        "firstTimestamp": timestamp,
        "lastTimestamp": timestamp,
        "count": 1,
    }
