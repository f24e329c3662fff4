"""Giving a Deployment Jaeger's agent as it is written, so that its pods start only once."""

from __future__ import annotations

import secrets

from ..._core.objects import Json, Ref, dig, merged
from ..._core.resources import Manifests
from ..._engine.context import Context
from ..._jaeger.sidecars import asking, injection
from ..._jaeger.sidecars.cluster_view import ClusterView, confine_views, instance_named_by
from ..._jaeger.sidecars.rewrite import RewritePod
from ..._jaeger.sidecars.sweep import plan_for
from ..settings import shared_namespaces
from . import responses

# How the API server makes a name from generateName.
_NAME_CHARACTERS = "bcdfghjklmnpqrstvwxz2456789"
_SUFFIX_LENGTH = 5
_LONGEST_PREFIX = 58


def answer(request: Json, settings: Json, context: Context) -> Json:
    """It gives no warnings: they would tell any caller of instances and Secrets. The sweep reports them."""
    given = request["object"]
    name = _name_of(given)
    is_whole = name and dig(given, "spec", "template", "spec", "containers")
    if not is_whole:  # the API server checks a Deployment only after us
        return responses.admitted(request["uid"])

    deployment = merged(given, {"metadata": {"name": name, "namespace": request["namespace"]}})
    rewrite = _injection(deployment, settings, context)
    if not rewrite:
        return responses.admitted(request["uid"])

    metadata = merged(deployment["metadata"], rewrite.marks)
    changes = {f"/metadata/{key}": metadata[key] for key in ("name", "labels", "annotations")}
    changes |= {f"/spec/template/spec/{key}": value for key, value in rewrite.pod.items()}
    operations = [{"op": "add", "path": path, "value": value} for path, value in changes.items()]
    return responses.patched(request["uid"], operations)


def _name_of(deployment: Json) -> str:
    """The agent tags its spans with the Deployment's name, which the API server would make up only after us."""
    name = dig(deployment, "metadata", "name", default="")
    prefix = dig(deployment, "metadata", "generateName", default="")
    if name or not prefix:
        return str(name)
    suffix = "".join(secrets.choice(_NAME_CHARACTERS) for _index in range(_SUFFIX_LENGTH))
    return f"{prefix[:_LONGEST_PREFIX]}{suffix}"


def _injection(deployment: Json, settings: Json, context: Context) -> RewritePod | None:
    """Returns the write with which the sweep would add or update the agent. Removing one is left to the sweep."""
    view = _view_around(deployment, settings, context)
    asked = asking.asked_for(deployment, view.namespace(Ref.of(deployment).namespace))
    for action in plan_for(deployment, asked, view).actions:
        if isinstance(action, RewritePod) and action.instance:
            return action
    return None


def _view_around(deployment: Json, settings: Json, context: Context) -> ClusterView:
    """Returns a view of only those namespaces whose instances bear on this Deployment."""
    own = Ref.of(deployment).namespace
    shared = shared_namespaces(settings)
    of_its_agent = instance_named_by(str(injection.note_of(deployment).get("instance", ""))).namespace
    namespaces = {own, *shared, of_its_agent} - {""}
    if settings["watch-namespace"]:
        namespaces &= set(settings["watch-namespace"])

    context.manifests = Manifests([], [], own, [])
    confine_views(sorted(namespaces), shared, context)
    return ClusterView(context, context.look([]))
