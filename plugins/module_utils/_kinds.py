"""The table of the kinds that this collection reconciles."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._ceph import kinds as ceph
from ._elasticweb.kinds import ELASTICWEB
from ._engine.kind_rows import Row
from ._jaeger.kinds import JAEGER
from ._opsmanager.kinds import OPS_MANAGER

if TYPE_CHECKING:
    from . import _kinds_code  # noqa: F401 - so that Ansible sends it along with an ordinary module

KINDS: tuple[Row, ...] = (ELASTICWEB, ceph.CLUSTER, *ceph.SERVICES, JAEGER, OPS_MANAGER)
