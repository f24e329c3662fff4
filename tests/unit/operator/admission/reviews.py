"""Asking the webhooks as the API server does, about the small cluster."""

import base64
import copy
import json

from plugins.module_utils._core.objects import merged
from plugins.module_utils._engine.context import Context
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._operator.admission.review import answer_in

SETTINGS = {"watch-namespace": [], "kinds": [], "shared-namespaces": [], "own-namespace": "home"}


def request_for(body, old=None, **more):
    operation = "UPDATE" if old else "CREATE"
    namespace = body["metadata"]["namespace"]
    return {"uid": "asked", "operation": operation, "namespace": namespace, "object": body, "oldObject": old, **more}


def response_to(cluster, path, request, **settings):
    context = Context({}, KINDS)
    context.client = cluster
    writes_before = len(cluster.writes)
    settings = SETTINGS | {name.replace("_", "-"): value for name, value in settings.items()}
    response = answer_in(context, path, copy.deepcopy(request), settings)["response"]
    assert len(cluster.writes) == writes_before
    assert response["uid"] == "asked"
    return response


def validated(cluster, body, old=None, **settings):
    """The API server has given a new object its uid by then."""
    return response_to(cluster, "/validate", request_for(merged({"metadata": {"uid": "new"}}, body), old), **settings)


def with_patch(body, response):
    patched = copy.deepcopy(body)
    for operation in json.loads(base64.b64decode(response.get("patch", "")) or "[]"):
        assert operation["op"] == "add"
        *parents, key = operation["path"].strip("/").split("/")
        target = patched
        for parent in parents:
            target = target[parent]
        target[key] = operation["value"]
    return patched
