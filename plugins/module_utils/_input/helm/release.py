"""One installation of Rook's cluster chart, whichever tool described it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from ..._core.documents import Document, parse_values
from ..._core.errors import InvalidInput
from ..._core.objects import FieldPath, Json, dig
from .values import Origin, ValuesReader

CHART = "rook-ceph-cluster"
OPERATOR_CHART = "rook-ceph"
# Left out, these make a cluster of the chart's own choosing.
VITAL_KEYS = ("cephClusterSpec", "cephImage", "cephBlockPools", "cephFileSystems", "cephObjectStores")
EXACT_VERSION = re.compile(r"v?\d+\.\d+\.\d+(-[\w.-]+)?([+_][\w.-]+)?")


@dataclass(frozen=True)
class ChartSource:
    """Where a release says that its chart is."""

    # As Helm takes it: a name in `repository`, an oci:// address, or a folder.
    chart: str = ""
    repository: str = ""
    version: str = ""
    is_plain_http: bool = False
    has_credentials: bool = False
    # Why the chart cannot be had from there, with the place in the user's file.
    obstacle: str = ""


@dataclass(frozen=True)
class FileInChart:
    """A values file that comes with the chart, and so can be read only once the chart is here."""

    name: str
    named_in: Document
    at: FieldPath
    is_optional: bool = False


@dataclass
class Release:
    document: Document
    name: str
    namespace: str
    source: ChartSource
    reader: ValuesReader
    # A later one wins.
    values: list[Origin | FileInChart] = field(default_factory=list)
    # Kustomizations to run over what the chart renders, each with its field in the document.
    post_renderers: list[tuple[FieldPath, Json]] = field(default_factory=list)
    # Among the manifests only to feed this release.
    inputs: list[Document] = field(default_factory=list)
    # Its values may be those of a chart that wraps Rook's.
    may_be_wrapped: bool = False


def chart_name(reference: str) -> str:
    """The last part of a name, path or address, without its tag."""
    return re.split("[:@]", reference.rstrip("/").rpartition("/")[2])[0]


def has_cluster_spec(values: Any) -> bool:
    """Only this chart has that key, and a chart that wraps it."""
    return dig(values, "cephClusterSpec") is not None or dig(values, CHART, "cephClusterSpec") is not None


def text_has_cluster_spec(text: str) -> bool:
    if "cephClusterSpec" not in text:
        return False
    try:
        return any(has_cluster_spec(each.value) for each in parse_values(text.encode(), "", last_key_wins=True))
    except InvalidInput:
        return True  # so that the error is shown
