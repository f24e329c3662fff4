"""An Elasticsearch cluster of the instance's own, through ECK or OpenShift's operator."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._core.objects import Json, annotation, dig, merged, present
from ..._kube.api_types import ApiType
from .. import names
from ..instance import ECK, Instance
from ..pods.extras import Extras, as_env, env_from_secret_key, secret_volume
from ..spec.options import as_options
from ..spec.storage import DEFAULT_VOLUME_SIZE

KIND = "Elasticsearch"
_DEFAULT_VERSION = "8.19.0"
_DEFAULT_RESOURCES = {"requests": {"cpu": "1", "memory": "16Gi"}, "limits": {"memory": "16Gi"}}
# The start of the annotations that ask OpenShift's operator for certificates.
_CERTIFICATES = "logging.openshift.io/elasticsearch-cert"
_MASTERS = 3


def api(api_version: str) -> ApiType:
    return ApiType(api_version, KIND, "elasticsearches")


# The cluster that exists


def _existing_cluster(instance: Instance) -> Json | None:
    return instance.existing_object(KIND, instance.spec.storage.elasticsearch.name)


def is_inherited(instance: Instance) -> bool:
    """Whether the Go operator made the cluster."""
    return bool(annotation(_existing_cluster(instance), names.INHERITED))


def has_old_certificates(instance: Instance) -> bool:
    """Whether the Go operator signed the cluster's certificates itself."""
    return is_inherited(instance) and not annotation(_existing_cluster(instance), f"{_CERTIFICATES}-management")


def waiting_for(instance: Instance, external_cluster: Json | None) -> str:
    """Says what to wait for until the cluster is ready, and is empty once it is."""
    status = dig(external_cluster or _existing_cluster(instance), "status", default={})
    if instance.elasticsearch_api == ECK:
        health = status.get("health")
        is_settled = status.get("phase") == "Ready"
    else:
        health = dig(status, "cluster", "status")
        is_settled = True
    if is_settled and health in ("green", "yellow"):
        return ""
    reported = [word for word in (status.get("phase"), health) if word]
    state = ", ".join(reported) or "no status yet"
    return f"Elasticsearch {instance.spec.storage.elasticsearch.name} to be ready ({state})"


# The nodes' volumes


def node_volume(instance: Instance) -> Json:
    """Returns the size and class of each node's claim, or nothing for an emptyDir.

    If the spec gives no size, a cluster that runs keeps what it has.
    """
    wanted = instance.spec.storage.elasticsearch.storage
    existing = _existing_node_volume(instance)
    if wanted.ephemeral:
        return {}
    default_size = DEFAULT_VOLUME_SIZE if existing is None else existing.get("size")
    return present({"size": wanted.size or default_size, "storageClassName": wanted.storage_class_name})


def _existing_node_volume(instance: Instance) -> Json | None:
    """Returns the same for the cluster that exists, or None if there is none yet."""
    spec = dig(_existing_cluster(instance), "spec")
    if not spec:
        return None
    if instance.elasticsearch_api != ECK:
        return present(spec["nodes"][0].get("storage", {}))
    templates = spec["nodeSets"][0].get("volumeClaimTemplates")
    if not templates:
        return {}
    claim = templates[0]["spec"]
    size = dig(claim, "resources", "requests", "storage")
    return present({"size": size, "storageClassName": claim.get("storageClassName")})


def _refuse_other_volumes(instance: Instance) -> None:
    existing = _existing_node_volume(instance)
    if existing is None:
        return
    wanted = node_volume(instance)
    gains_or_loses_claims = bool(existing) != bool(wanted)
    changes_class = existing.get("storageClassName") != wanted.get("storageClassName")
    if gains_or_loses_claims or changes_class:
        raise Refusal(
            "spec.storage.elasticsearch.storage would put the cluster on other volumes, without its data; "
            "keep it, or give a new spec.storage.elasticsearch.name to start a second cluster"
        )


# The cluster that is wanted


def objects(instance: Instance) -> list[Json]:
    """Returns the Elasticsearch object, or nothing for a cluster that someone else or the Go operator made."""
    settings = instance.spec.storage.elasticsearch
    if settings.do_not_provision or is_inherited(instance):
        return []
    _refuse_other_volumes(instance)

    cluster_api = api(instance.elasticsearch_api)
    body = names.new_object(cluster_api, instance.ref, names.STORAGE_PART, settings.name, "elasticsearch")
    tolerations = [toleration.as_json() for toleration in settings.tolerations]
    placement = present({"nodeSelector": settings.node_selector, "tolerations": tolerations})
    resources = settings.resources.as_json() if settings.resources else _DEFAULT_RESOURCES
    if instance.elasticsearch_api == ECK:
        return [merged(body, _fields_for_eck(instance, placement, resources))]
    return [merged(body, _fields_for_openshift(instance, placement, resources))]


def _fields_for_eck(instance: Instance, placement: Json, resources: Json) -> Json:
    settings = instance.spec.storage.elasticsearch
    node_set: Json = {"name": "default", "count": settings.node_count, "config": {"node.store.allow_mmap": False}}
    pod = dict(placement)

    volume = node_volume(instance)
    if volume:
        claim: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": volume["size"]}}}
        if "storageClassName" in volume:
            claim["storageClassName"] = volume["storageClassName"]
        node_set["volumeClaimTemplates"] = [{"metadata": {"name": "elasticsearch-data"}, "spec": claim}]
    else:
        pod["volumes"] = [{"name": "elasticsearch-data", "emptyDir": {}}]

    pod |= instance.images.pod_fields()
    pod["containers"] = [{"name": "elasticsearch", "resources": resources}]
    node_set["podTemplate"] = {"spec": pod}

    spec = {
        "version": _version_for_eck(instance),
        "volumeClaimDeletePolicy": "DeleteOnScaledownOnly",
        "nodeSets": [node_set],
    }
    if settings.image:
        spec["image"] = instance.images.resolve(settings.image)
    return {"spec": spec}


def _version_for_eck(instance: Instance) -> str:
    tag = re.search(r":(\d+\.\d+\.\d+)", instance.spec.storage.elasticsearch.image)
    if tag:
        return tag[1]
    # Elasticsearch cannot go back, so a new default never moves a cluster that runs.
    return str(dig(_existing_cluster(instance), "spec", "version", default=_DEFAULT_VERSION))


def _fields_for_openshift(instance: Instance, placement: Json, resources: Json) -> Json:
    settings = instance.spec.storage.elasticsearch
    node_spec: Json = {}
    if settings.image:
        node_spec["image"] = instance.images.resolve(settings.image)
    node_spec["resources"] = resources
    if settings.proxy_resources:
        node_spec["proxyResources"] = settings.proxy_resources.as_json()

    annotations = {
        f"{_CERTIFICATES}-management": "true",
        f"{_CERTIFICATES}.jaeger-{settings.name}": "user.jaeger",
        f"{_CERTIFICATES}.curator-{settings.name}": "system.logging.curator",
    }
    spec = {
        "managementState": "Managed",
        "redundancyPolicy": settings.policy,
        "nodes": _node_groups_for_openshift(instance),
        "nodeSpec": placement | present(node_spec),
    }
    return {"metadata": {"annotations": annotations}, "spec": spec}


def _node_groups_for_openshift(instance: Instance) -> list[Json]:
    # The claims are named after the group, so a new instance of the same name finds its data again.
    group = names.dns_name(instance.ref.namespace + instance.ref.name, length=42).replace("-", "")
    storage = present({"storage": node_volume(instance)})
    node_count = instance.spec.storage.elasticsearch.node_count
    masters = min(node_count, _MASTERS)
    data_nodes = node_count - masters

    groups = [{"genUUID": group, "nodeCount": masters, "roles": ["master", "client", "data"], **storage}]
    if data_nodes:
        groups.append({"genUUID": f"{group}data", "nodeCount": data_nodes, "roles": ["client", "data"], **storage})
    return groups


# How the servers and jobs reach it


class _Access(NamedTuple):
    service: str
    # The Secret with the certificates, and its key for each TLS option.
    secret: str
    keys: dict[str, str]


def _access(instance: Instance, for_jobs: bool) -> _Access:
    cluster = instance.spec.storage.elasticsearch.name
    if instance.elasticsearch_api == ECK:
        return _Access(f"{cluster}-es-http", f"{cluster}-es-http-certs-public", {"ca": "ca.crt"})
    if has_old_certificates(instance):
        client = "curator" if for_jobs else "jaeger-elasticsearch"
        return _Access(cluster, f"{instance.ref.name}-{client}", {"ca": "ca", "cert": "cert", "key": "key"})
    client = "curator" if for_jobs else "jaeger"
    return _Access(cluster, f"{client}-{cluster}", {"ca": "ca-bundle.crt", "cert": "tls.crt", "key": "tls.key"})


def client_extras(instance: Instance, prefix: str = "es", for_jobs: bool = False) -> Extras:
    """Returns the address, certificates and login that a client needs. `prefix` is es or es-archive."""
    settings = instance.spec.storage.elasticsearch
    access = _access(instance, for_jobs)
    options = {
        f"{prefix}.num-shards": settings.node_count,
        f"{prefix}.num-replicas": settings.index_replicas,
        f"{prefix}.timeout": "15s",
        f"{prefix}.server-urls": f"https://{access.service}.{instance.ref.namespace}.svc:9200",
    }
    for option, key in access.keys.items():
        options[f"{prefix}.tls.{option}"] = f"/certs/{key}"

    login: tuple[Json, ...] = ()
    if instance.elasticsearch_api == ECK:
        variable_prefix = prefix.upper().replace("-", "_")
        username = as_env({f"{variable_prefix}_USERNAME": "elastic"})
        password = env_from_secret_key(f"{variable_prefix}_PASSWORD", f"{settings.name}-es-elastic-user", "elastic")
        login = (*username, password)
    return Extras(as_options(options), login, {"/certs": secret_volume("certs", access.secret)})
