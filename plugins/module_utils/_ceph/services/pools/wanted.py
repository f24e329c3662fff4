"""A pool as a resource's spec wants it."""

from __future__ import annotations

from dataclasses import dataclass

from ...._core.objects import present
from ...._kube.quantities import quantity
from ...spec.services.pools import Pool

# Ceph's own pools, each with its application.
BUILT_IN = {".mgr": "mgr", ".nfs": "nfs", ".rgw.root": "rgw", ".nvmeof": "nvmeof"}


@dataclass(frozen=True)
class CrushPlacement:
    """Where a CRUSH rule puts a pool's copies."""

    root: str
    failure_domain: str
    # Empty for OSDs of any class.
    device_class: str

    def __str__(self) -> str:
        return f"{self.root} {self.failure_domain} {self.device_class}"


@dataclass(frozen=True)
class WantedPool:
    name: str
    spec: Pool
    # `rbd`, `cephfs` or `rgw`, by the kind of its resource.
    usual_application: str
    # It holds little, so it starts with few placement groups.
    is_small: bool = False

    @property
    def application(self) -> str:
        return self.spec.application or BUILT_IN.get(self.name, self.usual_application)

    @property
    def size(self) -> int:
        """The number of copies, or of chunks if it is erasure coded."""
        coding = self.spec.erasure_coded
        return self.spec.replicated.size or coding.data_chunks + coding.coding_chunks

    @property
    def default_min_size(self) -> int:
        """The fewest copies or chunks with which Ceph serves the pool, unless it is told otherwise."""
        if self.spec.is_erasure_coded:
            coding = self.spec.erasure_coded
            return coding.data_chunks + min(coding.coding_chunks - 1, 1)
        return self.size - self.size // 2

    @property
    def placement(self) -> CrushPlacement:
        return CrushPlacement(self.spec.crush_root, self.spec.failure_domain, self.spec.device_class or "")

    @property
    def rule_name(self) -> str:
        """The name of its CRUSH rule, if it is replicated."""
        placement = self.placement
        parts = (self.name, placement.root, placement.failure_domain, placement.device_class)
        return "_".join(part for part in parts if part)

    @property
    def erasure_code_profile(self) -> dict[str, str]:
        """The settings of its profile that the spec gives, apart from the placement."""
        coding = self.spec.erasure_coded
        profile = {"k": str(coding.data_chunks), "m": str(coding.coding_chunks)}
        if coding.algorithm:
            profile["plugin"] = coding.algorithm
        if stripe_unit := int(quantity(coding.stripe_unit) or 0):
            profile["stripe_unit"] = str(stripe_unit)
        return profile

    @property
    def parameters(self) -> dict[str, str]:
        """The values for `ceph osd pool set`: those that other fields imply, and then the spec's `parameters`."""
        spec = self.spec
        implied: dict[str, str] = {}
        if spec.compression_mode:
            implied["compression_mode"] = spec.compression_mode
        if spec.replicated.target_size_ratio:
            implied["target_size_ratio"] = str(spec.replicated.target_size_ratio)
        if spec.is_erasure_coded and self.usual_application != "rgw":
            implied["allow_ec_overwrites"] = "true"
        given = present(spec.parameters)
        given.pop("size", None)  # it only repeats replicated.size
        return implied | given


def profile_name(pool: str) -> str:
    """The name of the erasure-code profile that we make for a pool."""
    return f"{pool}_ecprofile"
