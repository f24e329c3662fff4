"""The PersistentVolumes that Ceph's drivers serve."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._core.objects import Json, Ref, dig
from ..._kube.api_types import VOLUME
from ..._kube.live import Live, unless_forbidden
from .drivers import Driver

_CEPHS_DRIVERS = ("rbd.csi.ceph.com", "cephfs.csi.ceph.com")
_POOL_ATTRIBUTES = ("pool", "dataPool", "journalPool")
_SECRET_FIELDS = ("controllerExpandSecretRef", "controllerPublishSecretRef", "nodeStageSecretRef")
_DELETION_SECRET = "volume.kubernetes.io/provisioner-deletion-secret"
_CLAIMS_NAMED = 3


@dataclass(frozen=True)
class Volume:
    name: str
    # None for ceph-csi's own names, which have no prefix.
    driver: Driver | None
    # Its class's parameters, as they were when it was made.
    attributes: Mapping[str, str]
    # As namespace/name. Empty unless the volume is bound.
    claim: str = ""
    secrets: tuple[Ref, ...] = ()

    @classmethod
    def of(cls, body: Json) -> Volume:
        source = body["spec"]["csi"]
        is_bound = dig(body, "status", "phase") == "Bound"
        claim = dig(body, "spec", "claimRef", default={})
        return cls(
            name=body["metadata"]["name"],
            driver=Driver.named(source["driver"]),
            attributes=source.get("volumeAttributes", {}),
            claim=f"{claim.get('namespace')}/{claim.get('name')}" if is_bound else "",
            secrets=_secrets_of(body),
        )

    @property
    def cluster_id(self) -> str:
        return self.attributes.get("clusterID", "")

    @property
    def pools(self) -> set[str]:
        return {self.attributes[key] for key in _POOL_ATTRIBUTES if key in self.attributes}

    @property
    def filesystem(self) -> str:
        return self.attributes.get("fsName", "")

    @property
    def is_served_by_the_plugin(self) -> bool:
        """Whether a process in the node plugin's container may serve its mounts, and not the kernel."""
        may_fall_back = self.attributes.get("tryOtherMounters", "").lower() == "true"
        return may_fall_back or self.attributes.get("mounter") in ("fuse", "rbd-nbd")


def _secrets_of(body: Json) -> tuple[Ref, ...]:
    references = [body["spec"]["csi"].get(field) for field in _SECRET_FIELDS]
    notes = dig(body, "metadata", "annotations", default={})
    references.append({key: notes.get(f"{_DELETION_SECRET}-{key}") for key in ("namespace", "name")})
    return tuple(Ref("Secret", each["namespace"], each["name"]) for each in references if each and each["name"])


def read(live: Live) -> list[Volume] | None:
    """All such volumes, or None if this user may not list them."""

    def read_all() -> list[Volume]:
        bodies = live.items(VOLUME)
        return [Volume.of(body) for body in bodies if _is_cephs(body)]

    return live.once("Ceph's volumes", lambda: unless_forbidden(read_all))


def _is_cephs(body: Json) -> bool:
    return str(dig(body, "spec", "csi", "driver", default="")).endswith(_CEPHS_DRIVERS)


def claims_of(volumes: Sequence[Volume]) -> str:
    """Names the first few claims to which these volumes are bound. Empty if none is bound."""
    claims = sorted(volume.claim for volume in volumes if volume.claim)
    if not claims:
        return ""
    named = f"the claim {claims[0]}" if len(claims) == 1 else f"the claims {', '.join(claims[:_CLAIMS_NAMED])}"
    return f"{named} and {len(claims) - _CLAIMS_NAMED} more" if len(claims) > _CLAIMS_NAMED else named
