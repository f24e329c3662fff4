"""An Elasticsearch cluster of the instance's own, through ECK or OpenShift's operator."""

from __future__ import annotations

import re

from .._core.errors import Refusal
from .._core.objects import Json, annotation, dig, merged, present
from .._kube.api_types import ApiType
from . import names
from .instance import ECK, Instance
from .options import single
from .spec_storage import DEFAULT_VOLUME_SIZE
from .wiring import Wiring, from_secret, secret_volume, variables

DEFAULT_VERSION = "8.19.0"
_DEFAULT_RESOURCES = {"requests": {"cpu": "1", "memory": "16Gi"}, "limits": {"memory": "16Gi"}}
_CERTIFICATES = "logging.openshift.io/elasticsearch-cert"
_MASTERS = 3


def api(api_version: str) -> ApiType:
    return ApiType(api_version, "Elasticsearch", "elasticsearches")


def _live(instance: Instance) -> Json | None:
    return instance.live("Elasticsearch", instance.spec.storage.elasticsearch.name)


def is_inherited(instance: Instance) -> bool:
    return bool(annotation(_live(instance), names.INHERITED))


def objects(instance: Instance) -> list[Json]:
    settings = instance.spec.storage.elasticsearch
    if settings.do_not_provision or is_inherited(instance):
        return []
    _refuse_other_volumes(instance)
    body = names.labelled(api(instance.elasticsearch_api), instance.ref, names.STORAGE, settings.name, "elasticsearch")
    pod = present(
        {"nodeSelector": settings.node_selector, "tolerations": [each.as_json() for each in settings.tolerations]}
    )
    resources = settings.resources.as_json() if settings.resources else _DEFAULT_RESOURCES
    fill = _for_eck if instance.elasticsearch_api == ECK else _for_openshift
    return [merged(body, fill(instance, pod, resources))]


def _live_volume(instance: Instance) -> Json | None:
    """None if there is no cluster yet."""
    if not (spec := dig(_live(instance), "spec")):
        return None
    if instance.elasticsearch_api != ECK:
        return present(spec["nodes"][0].get("storage", {}))
    claim: Json = next((each["spec"] for each in spec["nodeSets"][0].get("volumeClaimTemplates", ())), {})
    size = dig(claim, "resources", "requests", "storage")
    return present({"size": size, "storageClassName": claim.get("storageClassName")})


def volume(instance: Instance) -> Json:
    """Each node's size and class, or nothing for an emptyDir. With no size, a cluster that runs keeps what it has."""
    given, live = instance.spec.storage.elasticsearch.storage, _live_volume(instance)
    if given.ephemeral:
        return {}
    size = given.size or (DEFAULT_VOLUME_SIZE if live is None else live.get("size"))
    return present({"size": size, "storageClassName": given.storage_class_name})


def _refuse_other_volumes(instance: Instance) -> None:
    live, wanted = _live_volume(instance), volume(instance)
    if live is not None and (bool(live), live.get("storageClassName")) != (
        bool(wanted),
        wanted.get("storageClassName"),
    ):
        raise Refusal(
            "spec.storage.elasticsearch.storage would put the cluster on other volumes, without its data; "
            "keep it, or give a new spec.storage.elasticsearch.name to start a second cluster"
        )


def _for_eck(instance: Instance, pod: Json, resources: Json) -> Json:
    settings = instance.spec.storage.elasticsearch
    nodes: Json = {"name": "default", "count": settings.node_count, "config": {"node.store.allow_mmap": False}}
    if disk := volume(instance):
        claim: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": disk["size"]}}}
        claim |= present({"storageClassName": disk.get("storageClassName")})
        nodes["volumeClaimTemplates"] = [{"metadata": {"name": "elasticsearch-data"}, "spec": claim}]
    else:
        pod = {**pod, "volumes": [{"name": "elasticsearch-data", "emptyDir": {}}]}
    containers = [{"name": "elasticsearch", "resources": resources}]
    nodes["podTemplate"] = {"spec": {**pod, **instance.images.pod_fields(), "containers": containers}}
    tagged = re.search(r":(\d+\.\d+\.\d+)", settings.image)
    # Elasticsearch cannot go back, so a new default never moves a cluster that runs.
    version = tagged[1] if tagged else dig(_live(instance), "spec", "version", default=DEFAULT_VERSION)
    spec = {"version": version, "volumeClaimDeletePolicy": "DeleteOnScaledownOnly", "nodeSets": [nodes]}
    return {"spec": spec | present({"image": settings.image and instance.images.resolve(settings.image)})}


def _for_openshift(instance: Instance, pod: Json, resources: Json) -> Json:
    settings = instance.spec.storage.elasticsearch
    # The claims are named after this, so a namesake finds its data again.
    group = names.dns_name(instance.ref.namespace + instance.ref.name, length=42).replace("-", "")
    disk = present({"storage": volume(instance)})
    masters = min(settings.node_count, _MASTERS)
    nodes = [{"genUUID": group, "nodeCount": masters, "roles": ["master", "client", "data"], **disk}]
    if others := settings.node_count - masters:
        nodes.append({"genUUID": f"{group}data", "nodeCount": others, "roles": ["client", "data"], **disk})
    shared = {
        "image": settings.image and instance.images.resolve(settings.image),
        "resources": resources,
        "proxyResources": settings.proxy_resources and settings.proxy_resources.as_json(),
    }
    annotations = {
        f"{_CERTIFICATES}-management": "true",
        f"{_CERTIFICATES}.jaeger-{settings.name}": "user.jaeger",
        f"{_CERTIFICATES}.curator-{settings.name}": "system.logging.curator",
    }
    spec = {"managementState": "Managed", "redundancyPolicy": settings.policy, "nodes": nodes}
    return {"metadata": {"annotations": annotations}, "spec": {**spec, "nodeSpec": pod | present(shared)}}


def has_old_certificates(instance: Instance) -> bool:
    """The Go operator signed these itself."""
    return is_inherited(instance) and not annotation(_live(instance), f"{_CERTIFICATES}-management")


def wiring(instance: Instance, prefix: str = "es", for_jobs: bool = False) -> Wiring:
    settings, namespace = instance.spec.storage.elasticsearch, instance.ref.namespace
    options: Json = {"num-shards": settings.node_count, "num-replicas": settings.index_replicas, "timeout": "15s"}
    env: tuple[Json, ...] = ()
    if instance.elasticsearch_api == ECK:
        host, secret, files = f"{settings.name}-es-http", f"{settings.name}-es-http-certs-public", ["ca.crt"]
        variable = prefix.upper().replace("-", "_")
        password = from_secret(f"{variable}_PASSWORD", f"{settings.name}-es-elastic-user", "elastic")
        env = (*variables({f"{variable}_USERNAME": "elastic"}), password)
    elif has_old_certificates(instance):
        secret = f"{instance.ref.name}-{'curator' if for_jobs else 'jaeger-elasticsearch'}"
        host, files = settings.name, ["ca", "cert", "key"]
    else:
        secret = f"{'curator' if for_jobs else 'jaeger'}-{settings.name}"
        host, files = settings.name, ["ca-bundle.crt", "tls.crt", "tls.key"]
    options["server-urls"] = f"https://{host}.{namespace}.svc:9200"
    options |= {f"tls.{what}": f"/certs/{file}" for what, file in zip(("ca", "cert", "key"), files, strict=False)}
    named = single({f"{prefix}.{name}": value for name, value in options.items()})
    return Wiring(named, env, {"/certs": secret_volume("certs", secret)})


def waiting_for(instance: Instance, borrowed: Json | None) -> str:
    status = dig(borrowed or _live(instance), "status", default={})
    if instance.elasticsearch_api == ECK:
        health, is_settled = status.get("health"), status.get("phase") == "Ready"
    else:
        health, is_settled = dig(status, "cluster", "status"), True
    if is_settled and health in ("green", "yellow"):
        return ""
    state = ", ".join(filter(None, (status.get("phase"), health))) or "no status yet"
    return f"Elasticsearch {instance.spec.storage.elasticsearch.name} to be ready ({state})"
