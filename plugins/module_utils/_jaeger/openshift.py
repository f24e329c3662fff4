"""What an instance has on OpenShift: certificates from the platform, and the OAuth proxy in front of the UI."""

from __future__ import annotations

import json

from .._core.objects import Json, Ref, merged, present
from .._kube.api_types import CLUSTER_ROLE_BINDING, CONFIG_MAP, SECRET, SERVICE_ACCOUNT
from . import names, pods
from .instance import Instance
from .options import Settings, flattened, single
from .wiring import Wiring, config_volume, from_secret, secret_volume

PROXY = "oauth-proxy"
PROXY_PORT = 8443
COOKIE_KEY = "cookie-secret"
SERVING_CERTIFICATE = "service.beta.openshift.io/serving-cert-secret-name"
# OpenShift keeps this in every namespace.
EVERY_NAMESPACES_CA = "openshift-service-ca.crt"
_PROXY_IMAGE = "quay.io/openshift/origin-oauth-proxy:4.14"
_TRUSTED_FOLDER, _SERVICE_CA_FOLDER = "/etc/pki/ca-trust/extracted/pem", "/etc/pki/ca-trust/source/service-ca"


def collector_certificate(ref: Ref) -> str:
    return f"{names.headless_service(ref)}-tls"


def proxy_certificate(ref: Ref) -> str:
    return names.dns_name(ref.name, "-ui-oauth-proxy-tls")


def route_name(ref: Ref) -> str:
    """OpenShift makes a host name of <route>-<namespace>."""
    return names.dns_name(ref.name, length=max(names.LABEL_LENGTH - 1 - len(ref.namespace), 1))


def service_ca(ref: Ref) -> str:
    return f"{ref.name}-service-ca"


def _trusted_ca(ref: Ref) -> str:
    return f"{ref.name}-trusted-ca"


def filled_by_the_platform(ref: Ref) -> set[str]:
    return {collector_certificate(ref), proxy_certificate(ref), service_ca(ref), _trusted_ca(ref)}


def ca_bundles(ref: Ref) -> list[Json]:
    trusted = names.labelled(CONFIG_MAP, ref, names.INSTANCE, _trusted_ca(ref), "ca-configmap")
    service = names.labelled(CONFIG_MAP, ref, names.INSTANCE, service_ca(ref), "service-ca-configmap")
    return [
        merged(trusted, {"metadata": {"labels": {"config.openshift.io/inject-trusted-cabundle": "true"}}}),
        merged(service, {"metadata": {"annotations": {"service.beta.openshift.io/inject-cabundle": "true"}}}),
    ]


def trust(instance: Instance) -> Wiring:
    if not instance.openshift or any(
        each.mount_path.startswith(_TRUSTED_FOLDER) for each in instance.spec.volume_mounts
    ):
        return Wiring()
    volume = config_volume("trusted-ca", _trusted_ca(instance.ref), "ca-bundle.crt", "tls-ca-bundle.pem")
    return Wiring(folders={_TRUSTED_FOLDER: volume})


def serves_tls(instance: Instance) -> bool:
    """Whether the collector's gRPC port gets the platform's certificate."""
    (collector,) = (given for role, given in instance.given.items() if role.collects)
    is_users_choice = "collector.grpc.tls.cert" in collector or not collector.is_on("collector.grpc.tls.enabled", True)
    return instance.openshift and not is_users_choice


def collector_tls(instance: Instance) -> Wiring:
    folder = "/etc/tls-config"
    options = {"collector.grpc.tls.cert": f"{folder}/tls.crt", "collector.grpc.tls.key": f"{folder}/tls.key"}
    volume = secret_volume("collector-tls", collector_certificate(instance.ref))
    return Wiring(single(options), folders={folder: volume}) if serves_tls(instance) else Wiring()


def agent_tls(config_map: str) -> Wiring:
    volume = config_volume("jaeger-service-ca", config_map, "service-ca.crt", "service-ca.crt")
    options = single({"reporter.grpc.tls.ca": f"{_SERVICE_CA_FOLDER}/service-ca.crt"})
    return Wiring(options, folders={_SERVICE_CA_FOLDER: volume})


def _users_proxy_account(instance: Instance) -> str:
    return instance.spec.query.service_account or instance.spec.service_account


def proxy_account(instance: Instance) -> str:
    return _users_proxy_account(instance) or f"{instance.ref.name}-ui-proxy"


def cookie_secret(ref: Ref) -> Json:
    return names.labelled(SECRET, ref, names.INSTANCE, f"{ref.name}-ui-oauth-proxy-cookie", "oauth-proxy-cookie")


def delegator_binding(instance: Instance) -> Json:
    ref = instance.ref
    return names.labelled(
        CLUSTER_ROLE_BINDING,
        ref,
        names.INSTANCE,
        delegator_name(ref),
        "service-account",
        roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "system:auth-delegator"},
        subjects=[{"kind": "ServiceAccount", "name": proxy_account(instance), "namespace": ref.namespace}],
    )


def delegates(deployment: Json) -> bool:
    proxies = [each for each in deployment["spec"]["template"]["spec"]["containers"] if each["name"] == PROXY]
    return any(flag.startswith("--openshift-delegate-urls=") for proxy in proxies for flag in proxy.get("args", ()))


def delegator_name(ref: Ref) -> str:
    return names.dns_name(f"{ref.namespace}-{ref.name}", "-oauth-proxy-auth-delegator", 253)


def proxy_accounts(instance: Instance) -> list[Json]:
    if _users_proxy_account(instance):
        return []
    route = {"kind": "Route", "name": route_name(instance.ref)}
    redirect = json.dumps({"kind": "OAuthRedirectReference", "apiVersion": "v1", "reference": route})
    name = proxy_account(instance)
    account = names.labelled(SERVICE_ACCOUNT, instance.ref, names.INSTANCE, name, "service-account-oauth-proxy")
    annotations = {"serviceaccounts.openshift.io/oauth-redirectreference.primary": redirect}
    return [merged(account, {"metadata": {"annotations": annotations}})]


def with_proxy(instance: Instance, pod: Json, query_port: int) -> Json:
    ingress, access, folder = instance.spec.ingress, instance.spec.ingress.openshift, "/etc/tls/private"
    may_get_pods = json.dumps({"namespace": instance.ref.namespace, "resource": "pods", "verb": "get"})
    options = {
        "cookie-secret": "$(COOKIE_SECRET)",
        "https-address": f":{PROXY_PORT}",
        "provider": "openshift",
        "openshift-service-account": proxy_account(instance),
        "openshift-sar": may_get_pods if access.sar is None else access.sar.strip(),
        "openshift-delegate-urls": instance.may_delegate and access.delegate_urls,
        "htpasswd-file": access.htpasswd_file,
        "display-htpasswd-form": access.htpasswd_file and "false",
        "tls-cert": f"{folder}/tls.crt",
        "tls-key": f"{folder}/tls.key",
        "upstream": f"http://localhost:{query_port}",
        "upstream-timeout": access.timeout,
    }
    wiring = trust(instance) + Wiring(folders={folder: secret_volume("proxy-tls", proxy_certificate(instance.ref))})
    layers = (ingress, instance.spec)
    volumes, mounts = pods.files(layers if access.htpasswd_file or ingress.volume_mounts else (), wiring)
    container = {
        "name": PROXY,
        "image": instance.images.resolve(_PROXY_IMAGE),
        "args": Settings(single(present(options)) | flattened(ingress.options)).flags(),
        "env": [from_secret("COOKIE_SECRET", cookie_secret(instance.ref)["metadata"]["name"], COOKIE_KEY)],
        "ports": [{"name": "public", "containerPort": PROXY_PORT}],
        "volumeMounts": mounts,
        "resources": pods.resources(layers),
        "securityContext": pods.as_json(pods.nearest(layers, "container_security_context")),
    }
    return {
        **pod,
        "serviceAccountName": proxy_account(instance),
        "containers": [*pod["containers"], present(container)],
        "volumes": pods.unique([*pod.get("volumes", ()), *volumes], "name"),
    }
