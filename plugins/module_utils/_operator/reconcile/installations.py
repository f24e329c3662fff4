"""Telling this operator's Jaegers from those of another installation of ours that watches the same namespace."""

from __future__ import annotations

from ..._core.objects import Json, Ref, labels_of
from ..._jaeger import names
from ..._jaeger.model.adoption import identity_of, installation_named_by
from ..._kube.api_types import DEPLOYMENT
from ..._kube.live import Live, unless_forbidden
from ..install.scope import scope_of


def own_identity(settings: Json) -> str:
    return identity_of(settings["own-namespace"], settings["operator-name"])


def is_run_by_another(body: Json, settings: Json, live: Live) -> bool:
    """Whether its label names another installation that still serves it. One left behind does not count."""
    label = labels_of(body).get(names.OPERATED_BY, "")
    other = installation_named_by(label)
    if body["kind"] != names.KIND or not other or label == own_identity(settings):
        return False

    def serves_it() -> bool:
        deployment = live.get(DEPLOYMENT, other.namespace, other.name)
        return deployment is not None and scope_of(deployment, live).covers(Ref.of(body))

    return bool(unless_forbidden(serves_it))
