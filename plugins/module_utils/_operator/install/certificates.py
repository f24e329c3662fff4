"""What an installation needs so that the API server trusts its pod, from either source of certificates."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, encoded
from ..._engine.plan import Action
from ..._kube.api_types import SECRET
from ..._kube.ownership import owned_by, owner_labels
from ..crds import PART_OF
from . import authority, cert_manager, webhooks
from .deployment import Certificates, Installation
from .step import Installed


@dataclass(frozen=True, kw_only=True)
class Trust:
    """Its parts, in the order in which they are written."""

    objects: list[Json] = field(default_factory=list)
    before_the_pod: list[Action] = field(default_factory=list)
    webhooks: list[Json]
    after_the_webhooks: list[Action] = field(default_factory=list)
    # Any other Secret of the installation is left from the other source.
    secret_names: list[str]


def trust_for(installation: Installation, owner: Ref, installed: Installed) -> Trust:
    if installation.certificates is Certificates.CERT_MANAGER:
        return _from_cert_manager(installation, owner, installed)
    return _from_the_installer(installation, owner, installed)


def _from_cert_manager(installation: Installation, owner: Ref, installed: Installed) -> Trust:
    if not installed.has_cert_manager:
        raise Refusal(
            f"the cluster does not serve {cert_manager.CERTIFICATE.api_version}. "
            "Install cert-manager, or leave operator_certificates at 'installer'"
        )
    return Trust(
        objects=cert_manager.objects(installation, owner_labels(owner, owner.namespace)),
        webhooks=cert_manager.webhook_configurations(installation),
        secret_names=cert_manager.secret_names(installation),
    )


def _from_the_installer(installation: Installation, owner: Ref, installed: Installed) -> Trust:
    name = installation.authority_secret_name
    secret = owned_by(SECRET.build(owner.namespace, name, dict(PART_OF)), owner, owner.namespace)
    stages = authority.stages(secret, installed.existing.get(Ref.of(secret)), installation.hostnames, installed.now)
    return Trust(
        before_the_pod=stages.before_trust,
        webhooks=webhooks.configurations(installation, encoded({"caBundle": stages.trusted})),
        after_the_webhooks=stages.after_trust,
        secret_names=[name],
    )
