"""The certificates and CA bundles that OpenShift issues to an instance."""

from __future__ import annotations

from ..._core.objects import Json, Ref, merged
from ..._kube.api_types import CONFIG_MAP
from .. import names
from ..instance import Instance
from ..pods.extras import Extras, config_volume, secret_volume
from ..spec.options import as_options

# With this annotation on a Service, OpenShift puts a certificate for it into the Secret that the annotation names.
SERVING_CERTIFICATE = "service.beta.openshift.io/serving-cert-secret-name"
# OpenShift keeps this ConfigMap in every namespace.
CA_IN_EVERY_NAMESPACE = "openshift-service-ca.crt"

_TRUSTED_CA_FOLDER = "/etc/pki/ca-trust/extracted/pem"
_SERVICE_CA_FOLDER = "/etc/pki/ca-trust/source/service-ca"
_COLLECTOR_TLS_FOLDER = "/etc/tls-config"


def collector_secret_name(ref: Ref) -> str:
    return f"{names.headless_service(ref)}-tls"


def proxy_secret_name(ref: Ref) -> str:
    return names.dns_name(ref.name, "-ui-oauth-proxy-tls")


def service_ca_name(ref: Ref) -> str:
    return f"{ref.name}-service-ca"


def _trusted_ca_name(ref: Ref) -> str:
    return f"{ref.name}-trusted-ca"


def filled_by_openshift(ref: Ref) -> set[str]:
    """Returns the names of the Secrets and ConfigMaps whose content OpenShift provides."""
    return {collector_secret_name(ref), proxy_secret_name(ref), service_ca_name(ref), _trusted_ca_name(ref)}


def ca_bundles(ref: Ref) -> list[Json]:
    """Returns two empty ConfigMaps, marked so that OpenShift fills them with its CAs."""
    trusted = names.new_object(CONFIG_MAP, ref, names.INSTANCE_PART, _trusted_ca_name(ref), "ca-configmap")
    service = names.new_object(CONFIG_MAP, ref, names.INSTANCE_PART, service_ca_name(ref), "service-ca-configmap")
    return [
        merged(trusted, {"metadata": {"labels": {"config.openshift.io/inject-trusted-cabundle": "true"}}}),
        merged(service, {"metadata": {"annotations": {"service.beta.openshift.io/inject-cabundle": "true"}}}),
    ]


def trusted_ca_extras(instance: Instance) -> Extras:
    """Mounts the CAs that the cluster trusts, unless the user mounts a bundle there."""
    if not instance.on_openshift:
        return Extras()
    if any(mount.mount_path.startswith(_TRUSTED_CA_FOLDER) for mount in instance.spec.volume_mounts):
        return Extras()
    volume = config_volume("trusted-ca", _trusted_ca_name(instance.ref), "ca-bundle.crt", "tls-ca-bundle.pem")
    return Extras(folders={_TRUSTED_CA_FOLDER: volume})


def secures_the_collector(instance: Instance) -> bool:
    """Whether the collector's gRPC port gets OpenShift's certificate. The user may bring one, or turn TLS off."""
    if not instance.on_openshift:
        return False
    collector = next(settings for role, settings in instance.user_settings.items() if role.collects)
    if "collector.grpc.tls.cert" in collector:
        return False
    return collector.is_on("collector.grpc.tls.enabled", default=True)


def collector_extras(instance: Instance) -> Extras:
    """Gives the collector OpenShift's certificate, where it is to have that."""
    if not secures_the_collector(instance):
        return Extras()
    options = {
        "collector.grpc.tls.cert": f"{_COLLECTOR_TLS_FOLDER}/tls.crt",
        "collector.grpc.tls.key": f"{_COLLECTOR_TLS_FOLDER}/tls.key",
    }
    volume = secret_volume("collector-tls", collector_secret_name(instance.ref))
    return Extras(as_options(options), folders={_COLLECTOR_TLS_FOLDER: volume})


def agent_extras(ca_config_map: str) -> Extras:
    """Makes an agent trust the collector's certificate, with the CA in this ConfigMap."""
    volume = config_volume("jaeger-service-ca", ca_config_map, "service-ca.crt", "service-ca.crt")
    options = as_options({"reporter.grpc.tls.ca": f"{_SERVICE_CA_FOLDER}/service-ca.crt"})
    return Extras(options, folders={_SERVICE_CA_FOLDER: volume})
