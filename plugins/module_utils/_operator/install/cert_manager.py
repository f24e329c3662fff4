"""The objects by which cert-manager gives the operator its certificate."""

from __future__ import annotations

from ..._core.objects import Json, merged
from ..._kube.api_types import ApiType
from ..crds import PART_OF
from . import webhooks
from .deployment import Installation

ISSUER = ApiType("cert-manager.io/v1", "Issuer", "issuers")
CERTIFICATE = ApiType("cert-manager.io/v1", "Certificate", "certificates")
_TEN_YEARS = "87600h"


def secret_names(installation: Installation) -> list[str]:
    """Names the Secrets that cert-manager makes: the authority's, and the one that the pod mounts."""
    return [f"{installation.name}-ca", installation.tls_secret_name]


def objects(installation: Installation, secret_labels: Json) -> list[Json]:
    """Returns an authority and a certificate from it. A self-signed one would be distrusted at each renewal."""
    authority, serving = secret_names(installation)
    self_signed = f"{installation.name}-self-signed"

    def issuer(name: str, spec: Json) -> Json:
        return ISSUER.build(installation.namespace, name, dict(PART_OF), spec=spec)

    def certificate(name: str, issuer_name: str, content: Json) -> Json:
        spec = {
            "secretName": name,
            "secretTemplate": {"labels": PART_OF | secret_labels},
            "issuerRef": {"kind": ISSUER.kind, "name": issuer_name},
            "privateKey": {"algorithm": "ECDSA", "size": 256},
            **content,
        }
        return CERTIFICATE.build(installation.namespace, name, dict(PART_OF), spec=spec)

    return [
        issuer(self_signed, {"selfSigned": {}}),
        certificate(authority, self_signed, {"isCA": True, "commonName": authority, "duration": _TEN_YEARS}),
        issuer(authority, {"ca": {"secretName": authority}}),
        certificate(serving, authority, {"dnsNames": installation.hostnames}),
    ]


def webhook_configurations(installation: Installation) -> list[Json]:
    source = f"{installation.namespace}/{installation.tls_secret_name}"
    injected = {"metadata": {"annotations": {"cert-manager.io/inject-ca-from": source}}}
    return [merged(body, injected) for body in webhooks.configurations(installation, trust={})]
