"""What the reading of a run's input may use, such as the cluster, and where its warnings go."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .._core.documents import Document, FileReader
from .._core.files.gaps import Gaps
from .._core.objects import Ref
from .._kube.client import ApiError, Client

FLUX_SOURCES = "source.toolkit.fluxcd.io"
FLUX_RELEASES = "helm.toolkit.fluxcd.io"
FLUX_KUSTOMIZATIONS = "kustomize.toolkit.fluxcd.io"
ARGO = "argoproj.io"
# The versions in which a cluster may serve each group, the newest first.
_VERSIONS = {
    "": ("v1",),
    FLUX_SOURCES: ("v1", "v1beta2"),
    FLUX_RELEASES: ("v2", "v2beta2", "v2beta1"),
    ARGO: ("v1alpha1",),
}


@dataclass
class InputContext:
    default_namespace: Callable[[], str]
    warn: Callable[[str], None]
    # Takes values that no output may show.
    hide: Callable[[Iterable[str]], None] = lambda _values: None
    read_file: FileReader = Path.read_bytes
    gaps: Gaps = field(default_factory=Gaps)
    # None where there is no cluster to ask, as in `render`.
    client: Callable[[], Client] | None = None
    # False where a run goes by names alone, as in `status` and `delete`.
    applies: bool = True
    # There is a cluster, but only the module can reach it.
    is_elsewhere: bool = False
    has_target_namespace: bool = False

    def in_cluster(self, group: str, ref: Ref) -> Document | None:
        """Gets an object from the cluster. It gives None if there is no such object or kind, or no cluster to ask."""
        if not self.client:
            return None
        client = self.client()
        for version in _VERSIONS[group]:
            api_version = f"{group}/{version}" if group else version
            if api := client.served(api_version).get(ref.kind):
                body = client.get(api, ref.namespace, ref.name)
                return Document(body, f"{ref} in the cluster") if body else None
        return None

    def release_in_cluster(self, group: str, ref: Ref) -> Document | None:
        """Gets a HelmRelease or an Application from the cluster, and warns if it cannot tell whether one is there.

        A user with rights in one namespace may not be allowed to see it.
        """
        unverified = f"it is unverified that no controller still installs {ref}"
        if self.is_elsewhere:
            self.warn(f"{unverified}, since this task's cluster is not asked while the manifests are read")
        try:
            return self.in_cluster(group, ref)
        except ApiError as error:
            if error.status != 403:
                raise
            self.warn(f"{unverified}, since you may not read it")
            return None

    def why_missing(self, what: str) -> str:
        """Says where an object was looked for in vain."""
        if self.client:
            return f"{what} is neither among the manifests nor in the cluster"
        return f"{what} is not among the manifests, and the cluster is not asked here"
