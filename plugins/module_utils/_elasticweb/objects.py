"""The Service and the Deployment that an ElasticWeb should have, built from its spec alone."""

from __future__ import annotations

from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Json
from .._kube.api_types import DEPLOYMENT, SERVICE
from .._kube.ownership import owner_labels
from .spec import ElasticWebSpec

# The value of the label daytwo.io/part. A step prunes only the objects of its own part.
PART = "web"
DEFAULT_RESOURCES = {"requests": {"cpu": "100m", "memory": "128Mi"}}
# A pod that is told to stop keeps serving until every node has taken it out of the Service.
DRAIN_SECONDS = 5


def service(web: Resource[ElasticWebSpec]) -> Json:
    port = {
        "name": "http",
        "port": web.spec.container_port,
        # By name, so that old and new pods both get requests while containerPort changes.
        "targetPort": "http",
        "nodePort": web.spec.port,
    }
    spec = {"type": "NodePort", "selector": _selector(web), "ports": [port]}
    return SERVICE.build(web.namespace, web.name, _labels(web), spec=spec)


def web_deployment(web: Resource[ElasticWebSpec], images: Images, replicas: int) -> Json:
    pod_spec = {"containers": [_container(web, images)], "automountServiceAccountToken": False, **images.pod_fields()}
    spec = {
        "replicas": replicas,
        "minReadySeconds": 1,
        "selector": {"matchLabels": _selector(web)},
        "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": 0, "maxSurge": "25%"}},
        "template": {"metadata": {"labels": _labels(web)}, "spec": pod_spec},
    }
    return DEPLOYMENT.build(web.namespace, web.name, _labels(web), spec=spec)


def _container(web: Resource[ElasticWebSpec], images: Images) -> Json:
    return {
        "name": "web",
        "image": images.resolve(web.spec.image),
        "ports": [{"name": "http", "containerPort": web.spec.container_port}],
        "resources": web.spec.resources.as_json() if web.spec.resources else DEFAULT_RESOURCES,
        "readinessProbe": {"tcpSocket": {"port": "http"}, "periodSeconds": 2},
        "lifecycle": {"preStop": {"sleep": {"seconds": DRAIN_SECONDS}}},
    }


def _selector(web: Resource[ElasticWebSpec]) -> Json:
    return {"app.kubernetes.io/name": "elasticweb", "app.kubernetes.io/instance": web.name}


def _labels(web: Resource[ElasticWebSpec]) -> Json:
    """The selector's labels, and the owner's labels by which `live.owned` finds the object again."""
    return _selector(web) | owner_labels(web.ref, PART)
