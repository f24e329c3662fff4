"""The names of Ceph's CSI drivers, and who runs each."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from ..._core.objects import Ref
from ..._kube.api_types import CSI_DRIVER, ApiType
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import owner_labels, owner_of

RBD = "rbd"
CEPHFS = "cephfs"
# What a user gives ceph-csi-operator to have it run a driver.
OPERATORS_DRIVER = ApiType("csi.ceph.io/v1", "Driver", "drivers")
# For the label daytwo.io/kind. The cluster's own labels would not do: outside its namespace its name is not unique.
OWNER_KIND = "CephCSI"
_NAME = re.compile(r"(?P<prefix>[a-z0-9][a-z0-9.-]*)\.(?P<type>rbd|cephfs)\.csi\.ceph\.com")


@dataclass(frozen=True, order=True)
class Driver:
    # By Rook's custom the namespace of its operator, which is usually the cluster's too.
    prefix: str
    # RBD or CEPHFS.
    type: str

    @classmethod
    def named(cls, name: str) -> Driver | None:
        """None if the name is that of some other driver."""
        match = _NAME.fullmatch(name)
        return cls(match["prefix"], match["type"]) if match else None

    @property
    def name(self) -> str:
        return f"{self.prefix}.{self.type}.csi.ceph.com"

    @property
    def controller(self) -> str:
        return f"{self.name}-ctrlplugin"

    @property
    def node_plugin(self) -> str:
        return f"{self.name}-nodeplugin"

    @property
    def secret_access(self) -> str:
        """The Role that lets it read a cluster's Secrets."""
        return f"{self.name}-secrets"

    @property
    def config_map(self) -> str:
        """The configuration that its pods read, if we run it."""
        return f"{self.name}-config"


class RunBy(Enum):
    THIS_COLLECTION = auto()
    CEPH_CSI_OPERATOR = auto()
    # As a rule a Rook from before ceph-csi-operator.
    SOMEONE_ELSE = auto()


@dataclass(frozen=True)
class Runner:
    by: RunBy
    # Where the driver's pods and their configuration are.
    namespace: str


def owner(cluster_namespace: str) -> Ref:
    return Ref(OWNER_KIND, cluster_namespace, cluster_namespace)


def labels(cluster_namespace: str, part: str) -> dict[str, str]:
    return owner_labels(owner(cluster_namespace), part)


def read_runners(cluster_namespace: str, live: Live) -> Mapping[Driver, Runner]:
    """Who runs each of Ceph's drivers that Kubernetes has, as far as this user may see."""
    runners = {}
    for body in unless_forbidden(lambda: live.items_with_given(CSI_DRIVER)) or ():
        if driver := Driver.named(Ref.of(body).name):
            kind, namespace = owner_of(body)
            is_ours = kind == OWNER_KIND and namespace
            runners[driver] = (
                Runner(RunBy.THIS_COLLECTION, str(namespace)) if is_ours else Runner(RunBy.SOMEONE_ELSE, driver.prefix)
            )

    # A Driver wins over our labels, because ceph-csi-operator takes over the objects of that name.
    requests = unless_forbidden(lambda: live.items_with_given(OPERATORS_DRIVER))
    if requests is None:
        requests = unless_forbidden(lambda: live.items_with_given(OPERATORS_DRIVER, cluster_namespace))
    for ref in map(Ref.of, requests or ()):
        if driver := Driver.named(ref.name):
            runners[driver] = Runner(RunBy.CEPH_CSI_OPERATOR, ref.namespace)
    return runners
