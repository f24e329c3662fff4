"""The OAuth proxy, which asks for an OpenShift login in front of the UI."""

from __future__ import annotations

import json

from ..._core.objects import Json, Ref, merged, present
from ..._kube.api_types import CLUSTER_ROLE_BINDING, SECRET, SERVICE_ACCOUNT
from .. import names
from ..instance import Instance
from ..pods.effective_settings import EffectiveSettings
from ..pods.extras import Extras, env_from_secret_key, secret_volume
from ..pods.volumes import pod_files, unique_by
from ..spec.options import Settings, as_options, flattened
from . import certificates
from .route import route_name

PORT = 8443
COOKIE_KEY = "cookie-secret"
_CONTAINER_NAME = "oauth-proxy"
_IMAGE = "quay.io/openshift/origin-oauth-proxy:4.14"
_TLS_FOLDER = "/etc/tls/private"


# Its service account and its rights


def _users_account(instance: Instance) -> str:
    return instance.spec.query.service_account or instance.spec.service_account


def _account_name(instance: Instance) -> str:
    return _users_account(instance) or f"{instance.ref.name}-ui-proxy"


def service_accounts(instance: Instance) -> list[Json]:
    """Returns the proxy's service account, or nothing if the spec names one of the user's."""
    if _users_account(instance):
        return []
    route = {"kind": "Route", "name": route_name(instance.ref)}
    redirect = json.dumps({"kind": "OAuthRedirectReference", "apiVersion": "v1", "reference": route})
    name = _account_name(instance)
    account = names.new_object(SERVICE_ACCOUNT, instance.ref, names.INSTANCE_PART, name, "service-account-oauth-proxy")
    annotations = {"serviceaccounts.openshift.io/oauth-redirectreference.primary": redirect}
    return [merged(account, {"metadata": {"annotations": annotations}})]


def wants_to_delegate(instance: Instance) -> bool:
    """Whether the spec asks the proxy to check bearer tokens, for which it needs a cluster role."""
    return instance.has_proxy and bool(instance.spec.ingress.openshift.delegate_urls)


def delegator_binding_name(ref: Ref) -> str:
    return names.dns_name(f"{ref.namespace}-{ref.name}", "-oauth-proxy-auth-delegator", length=253)


def delegator_binding(instance: Instance) -> Json:
    ref = instance.ref
    return names.new_object(
        CLUSTER_ROLE_BINDING,
        ref,
        names.INSTANCE_PART,
        delegator_binding_name(ref),
        "service-account",
        roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "system:auth-delegator"},
        subjects=[{"kind": "ServiceAccount", "name": _account_name(instance), "namespace": ref.namespace}],
    )


# The key of its cookies


def cookie_secret_name(ref: Ref) -> str:
    return f"{ref.name}-ui-oauth-proxy-cookie"


def cookie_secret(ref: Ref) -> Json:
    """Returns the Secret without its data."""
    return names.new_object(SECRET, ref, names.INSTANCE_PART, cookie_secret_name(ref), "oauth-proxy-cookie")


# A proxy that runs


def flags_in(deployment: Json) -> list[str]:
    """Returns the arguments of the proxy in this Deployment, or nothing if it has none."""
    for container in deployment["spec"]["template"]["spec"]["containers"]:
        if container["name"] == _CONTAINER_NAME:
            return list(container.get("args", ()))
    return []


def is_delegating(deployment: Json) -> bool:
    return any(flag.startswith("--openshift-delegate-urls=") for flag in flags_in(deployment))


# Its container


def added_to_pod(instance: Instance, pod: Json, query_port: int) -> Json:
    """Returns the spec of a query server's pod with the proxy in it."""
    ingress = instance.spec.ingress
    settings = EffectiveSettings(ingress, instance.spec)

    certificate = secret_volume("proxy-tls", certificates.proxy_secret_name(instance.ref))
    extras = certificates.trusted_ca_extras(instance) + Extras(folders={_TLS_FOLDER: certificate})
    reads_user_files = ingress.openshift.htpasswd_file or ingress.volume_mounts
    files = pod_files([ingress, instance.spec] if reads_user_files else [], extras)

    container = {
        "name": _CONTAINER_NAME,
        "image": instance.images.resolve(_IMAGE),
        "args": _flags(instance, query_port),
        "env": [env_from_secret_key("COOKIE_SECRET", cookie_secret_name(instance.ref), COOKIE_KEY)],
        "ports": [{"name": "public", "containerPort": PORT}],
        "volumeMounts": files.mounts,
        "resources": settings.resources,
        "securityContext": settings.container_security_context,
    }
    return {
        **pod,
        "serviceAccountName": _account_name(instance),
        "containers": [*pod["containers"], present(container)],
        "volumes": unique_by("name", [*pod.get("volumes", ()), *files.volumes]),
    }


def _flags(instance: Instance, query_port: int) -> list[str]:
    access = instance.spec.ingress.openshift
    options = {
        "cookie-secret": "$(COOKIE_SECRET)",
        "https-address": f":{PORT}",
        "provider": "openshift",
        "openshift-service-account": _account_name(instance),
        "openshift-sar": _access_review(instance),
        "tls-cert": f"{_TLS_FOLDER}/tls.crt",
        "tls-key": f"{_TLS_FOLDER}/tls.key",
        "upstream": f"http://localhost:{query_port}",
        "upstream-timeout": access.timeout,
    }
    if instance.may_delegate:
        options["openshift-delegate-urls"] = access.delegate_urls
    if access.htpasswd_file:
        options["htpasswd-file"] = access.htpasswd_file
        options["display-htpasswd-form"] = "false"
    user_options = flattened(instance.spec.ingress.options)
    return Settings(as_options(present(options)) | user_options).flags()


def _access_review(instance: Instance) -> str:
    """Returns the right that a user needs to see the UI. If it is empty, every user is let in."""
    review = instance.spec.ingress.openshift.sar
    if review is None:
        return json.dumps({"namespace": instance.ref.namespace, "resource": "pods", "verb": "get"})
    return review.strip()
