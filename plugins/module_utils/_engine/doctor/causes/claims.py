"""Claims that stay Pending."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...._core.objects import Ref, annotation, dig
from ...._core.secrets.redaction import masked_message
from ..commands import Commands
from ..findings import Depth, Finding, Remedy, Severity
from ..parts import Parts, PendingClaim, claims_of, refs_of
from ..words import duration, seconds_since

_SELECTED_NODE = "volume.kubernetes.io/selected-node"
# A claim that is younger than this, and of which nothing bad is known, is only being provisioned.
_PROVISIONING_SECONDS = 60


def findings(all_parts: Sequence[Parts], commands: Commands) -> Iterator[Finding]:
    """The claims that our own pods wait for."""
    for parts in all_parts:
        for claim in parts.pending_claims:
            finding = pending_claim(claim, parts.owner, parts.now, commands.in_cluster(parts.cluster))
            if finding:
                pods = [pod for pod in parts.pods if claim.ref in claims_of(pod)]
                yield replace(finding, explains=refs_of(pods) | parts.affected_by(pods))


def pending_claim(
    claim: PendingClaim, owner: Ref, now: float, commands: Commands, reason: str = "", remedies: Sequence[Remedy] = ()
) -> Finding | None:
    """None if the claim is rightly Pending. A kind that knows its class can give the reason and the remedies."""
    if waits_for_its_first_consumer(claim):
        return None
    age = seconds_since(claim.body["metadata"]["creationTimestamp"], now)
    if not reason:
        reason, remedies = _missing_class(claim, commands) or _no_class(claim, commands) or ("", ())
    event = masked_message(claim.event.get("message", ""))
    if not reason and claim.event.get("type") != "Warning" and age < _PROVISIONING_SECONDS:
        return None
    describe = commands.kubectl(claim.ref.namespace, "describe", "pvc", claim.ref.name)
    state = f"the claim {claim.ref.namespace}/{claim.ref.name} has been Pending for {duration(age)}"
    return Finding(
        code="pending-claim",
        severity=Severity.ERROR,
        depth=Depth.CLAIM,
        resources=[owner],
        cause=f"{state}: {reason or _what_its_provisioner_says(claim, event)}",
        evidence=[f"Its last event: {event}"] if reason and event else [],
        remedies=remedies or [Remedy("See all of its events:", describe)],
        about=frozenset([claim.ref]),
        as_symptom=state,
    )


def waits_for_its_first_consumer(claim: PendingClaim) -> bool:
    """If it has a pod, the scheduler says why that has no node."""
    if annotation(claim.body, _SELECTED_NODE) or claim.event.get("reason") == "ProvisioningFailed":
        return False
    if claim.storage_class is None:
        return claim.event.get("reason") in ("WaitForFirstConsumer", "WaitForPodScheduled")
    return bool(claim.storage_class.get("volumeBindingMode") == "WaitForFirstConsumer")


def _missing_class(claim: PendingClaim, commands: Commands) -> tuple[str, list[Remedy]] | None:
    if not claim.class_name or claim.storage_class != {}:
        return None
    advice = "Create that class, or make the claim again with one of these:"
    remedy = Remedy(advice, commands.kubectl("", "get", "storageclasses"))
    return f"its StorageClass {claim.class_name} does not exist", [remedy]


def _no_class(claim: PendingClaim, commands: Commands) -> tuple[str, list[Remedy]] | None:
    if dig(claim.body, "spec", "storageClassName") is not None or dig(claim.body, "spec", "volumeName"):
        return None
    advice = "Make one of these the default, or make the claim again with a storageClassName:"
    remedy = Remedy(advice, commands.kubectl("", "get", "storageclasses"))
    return "it names no StorageClass, and the cluster has no default one", [remedy]


def _what_its_provisioner_says(claim: PendingClaim, event: str) -> str:
    provisioner = dig(claim.storage_class, "provisioner")
    if provisioner and claim.event.get("type") != "Warning":
        return f"its provisioner {provisioner} has not answered, so it may not be running"
    return event or "no event says why"
