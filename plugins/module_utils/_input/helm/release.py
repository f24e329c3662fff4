"""One installation of Rook's cluster chart, whichever tool described it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..._core.documents import Document, parse_values
from ..._core.errors import InvalidInput
from ..._core.objects import FieldPath, Json, dig
from .values import Origin
from .values_reader import ValuesReader

CHART = "rook-ceph-cluster"
OPERATOR_CHART = "rook-ceph"
# Left out, these make a cluster of the chart's own choosing.
VITAL_KEYS = ("cephClusterSpec", "cephImage", "cephBlockPools", "cephFileSystems", "cephObjectStores")
# As in v1.18.2, 1.19.0-beta.1 and 1.18.2+build, but not 1.18 or 1.18.x.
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


class PostRenderer(NamedTuple):
    """A kustomization to run over what the chart renders."""

    # The field of the release's document that asks for it.
    at: FieldPath
    kustomization: Json


@dataclass
class Release:
    document: Document
    name: str
    namespace: str
    source: ChartSource
    reader: ValuesReader
    # A later one wins.
    values: list[Origin | FileInChart] = field(default_factory=list)
    post_renderers: list[PostRenderer] = field(default_factory=list)
    # The documents that are among the manifests only to feed this release.
    inputs: list[Document] = field(default_factory=list)
    # Its values may be those of a chart that wraps Rook's.
    may_be_wrapped: bool = False


def chart_name(reference: str) -> str:
    """The last part of a name, path or address, without its tag."""
    last_part = reference.rstrip("/").rpartition("/")[2]
    return re.split("[:@]", last_part)[0]


def has_cluster_spec(values: Any) -> bool:
    """Whether the values have the key cephClusterSpec, which only this chart has, and a chart that wraps it."""
    return dig(values, "cephClusterSpec") is not None or dig(values, CHART, "cephClusterSpec") is not None


def text_has_cluster_spec(text: str) -> bool:
    if "cephClusterSpec" not in text:
        return False
    try:
        documents = parse_values(text.encode(), "", last_key_wins=True)
    except InvalidInput:
        return True  # so that the error is shown
    return any(has_cluster_spec(document.value) for document in documents)
