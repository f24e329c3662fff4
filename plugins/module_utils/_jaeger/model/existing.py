"""Reading the objects that an instance has in the cluster."""

from __future__ import annotations

from collections.abc import Iterable

from ..._core.objects import Json, Ref
from ..._kube.api_types import (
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
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import has_same_owner, owner_labels
from .. import names
from ..instance import ECK, OLDER_STRIMZI, OPENSHIFT_ELASTICSEARCH, STRIMZI
from ..openshift.oauth_proxy import delegator_binding_name
from ..openshift.route import console_link_name
from ..storage import elasticsearch, kafka
from .adoption import has_other_controller

# In the order in which they are deleted.
_BUILT_IN = (INGRESS, CRON_JOB, AUTOSCALER, DAEMON_SET, DEPLOYMENT, JOB, SERVICE, CONFIG_MAP, SERVICE_ACCOUNT, SECRET)


def is_openshift(live: Live) -> bool:
    return live.serves(names.ROUTE)


def usual_apis(live: Live) -> list[ApiType]:
    """Returns the kinds that any instance may have in its namespace."""
    if is_openshift(live):
        return [names.ROUTE, *_BUILT_IN]
    return list(_BUILT_IN)


def kafka_apis(live: Live) -> list[ApiType]:
    """Returns Strimzi's kinds, in the newest version that the cluster serves."""
    for version in (STRIMZI, OLDER_STRIMZI):
        served = [api for api in kafka.apis(version) if live.serves(api)]
        if served:
            return served
    return []


def elasticsearch_apis(live: Live) -> list[ApiType]:
    """Returns the kinds of Elasticsearch that the cluster serves. The platform's own comes first."""
    apis = [elasticsearch.api(ECK), elasticsearch.api(OPENSHIFT_ELASTICSEARCH)]
    if is_openshift(live):
        apis.reverse()
    return [api for api in apis if live.serves(api)]


def storage_apis(live: Live) -> list[ApiType]:
    return [*kafka_apis(live), *elasticsearch_apis(live)]


def owned_objects(instance: Ref, live: Live, apis: list[ApiType]) -> dict[Ref, Json]:
    """Returns the instance's objects of these kinds, without those that only copy its labels."""
    return {ref: body for ref, body in live.owned(instance, *apis).items() if not has_other_controller(body)}


def cluster_wide_objects(instance: Ref, live: Live) -> dict[ApiType, Json | None]:
    """Reads the objects outside any namespace that an instance may have on OpenShift, whoever owns them.

    Each is empty if it does not exist, and None if this user may not read it.
    """
    if not is_openshift(live):
        return {}

    def read(api: ApiType) -> Json | None:
        return unless_forbidden(lambda: live.get(api, "", cluster_wide_ref(api, instance).name) or {})

    apis = [CLUSTER_ROLE_BINDING]
    if live.serves(names.CONSOLE_LINK):
        apis.append(names.CONSOLE_LINK)
    return {api: read(api) for api in apis}


def cluster_wide_ref(api: ApiType, instance: Ref) -> Ref:
    name = delegator_binding_name(instance) if api == CLUSTER_ROLE_BINDING else console_link_name(instance)
    return Ref(api.kind, "", name)


def owned_among(bodies: Iterable[Json | None], instance: Ref) -> dict[Ref, Json]:
    """Returns those of the objects that have this instance's labels."""
    one_of_its_own = {"metadata": {"labels": owner_labels(instance)}}
    return {Ref.of(body): body for body in bodies if body and has_same_owner(body, one_of_its_own)}
