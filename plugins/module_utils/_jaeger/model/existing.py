"""What an instance has in the cluster."""

from __future__ import annotations

from .._core.objects import Json, Ref
from .._kube.api_types import (
    AUTOSCALER,
    CLUSTER_ROLE_BINDING,
    CONFIG_MAP,
    CRON_JOB,
    DAEMON_SET,
    DEPLOYMENT,
    INGRESS,
    JOB,
    SECRET,
    SERVICE,
    SERVICE_ACCOUNT,
    ApiType,
)
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import has_same_owner, owner_labels
from . import adoption, elasticsearch, ingress, kafka, names, openshift
from .instance import ECK, OLDER_STRIMZI, OPENSHIFT, STRIMZI

# In the order in which they are deleted.
_BUILT_IN = (INGRESS, CRON_JOB, AUTOSCALER, DAEMON_SET, DEPLOYMENT, JOB, SERVICE, CONFIG_MAP, SERVICE_ACCOUNT, SECRET)


def is_openshift(live: Live) -> bool:
    return live.serves(names.ROUTE)


def usual_apis(live: Live) -> list[ApiType]:
    return [names.ROUTE, *_BUILT_IN] if is_openshift(live) else list(_BUILT_IN)


def kafka_apis(live: Live) -> list[ApiType]:
    """Those of the newest version that the cluster serves."""
    served = ([api for api in kafka.apis(version) if live.serves(api)] for version in (STRIMZI, OLDER_STRIMZI))
    return next(filter(None, served), [])


def elasticsearch_apis(live: Live) -> list[ApiType]:
    """The platform's own comes first."""
    versions = (OPENSHIFT, ECK) if is_openshift(live) else (ECK, OPENSHIFT)
    return [api for api in map(elasticsearch.api, versions) if live.serves(api)]


def data_apis(live: Live) -> list[ApiType]:
    return [*kafka_apis(live), *elasticsearch_apis(live)]


def owned(ref: Ref, live: Live, apis: list[ApiType]) -> dict[Ref, Json]:
    return {key: body for key, body in live.owned(ref, *apis).items() if not adoption.has_other_controller(body)}


def outside_the_namespace(ref: Ref, live: Live) -> dict[ApiType, Json | None]:
    """Empty where there is none, and None where this user may not know."""
    if not is_openshift(live):
        return {}

    def read(api: ApiType) -> Json | None:
        return unless_forbidden(lambda: live.get(api, "", outside_ref(api, ref).name) or {})

    apis = [CLUSTER_ROLE_BINDING, *filter(live.serves, [names.CONSOLE_LINK])]
    return {api: read(api) for api in apis}


def outside_ref(api: ApiType, owner: Ref) -> Ref:
    name = openshift.delegator_name(owner) if api == CLUSTER_ROLE_BINDING else ingress.console_link_name(owner)
    return Ref(api.kind, "", name)


def ours_among(bodies: list[Json | None], ref: Ref) -> dict[Ref, Json]:
    ours = {"metadata": {"labels": owner_labels(ref)}}
    return {Ref.of(body): body for body in bodies if body and has_same_owner(body, ours)}
