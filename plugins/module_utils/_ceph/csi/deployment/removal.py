"""Deleting the drivers that nothing needs any more."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ...._core.objects import Json, Ref
from ...._engine.actions import Delete
from ...._engine.plan import Action
from ...._kube import api_types as api
from ...._kube.live import Live, unless_forbidden
from ...._kube.ownership import owner_of, part_of
from ...._kube.workloads import is_terminating
from .. import drivers, volumes
from ..client_profiles import CONNECTION, PROFILE
from ..drivers import Driver, RunBy, Runner
from ..volumes import Volume

_IN_NAMESPACE = (api.DEPLOYMENT, api.DAEMON_SET, api.CONFIG_MAP, api.ROLE_BINDING, api.ROLE, api.SERVICE_ACCOUNT)
# The CSIDriver is last, since it is what says that the driver is ours.
_IN_CLUSTER = (api.CLUSTER_ROLE_BINDING, api.CLUSTER_ROLE, api.CSI_DRIVER)


def read_objects(namespace: str, runners: Mapping[Driver, Runner], live: Live) -> dict[Ref, Json]:
    """What a cluster has made for CSI drivers, in the order in which it is deleted."""
    owner = drivers.owner(namespace)
    has_any = live.owned(owner, api.ROLE) or Runner(RunBy.THIS_COLLECTION, namespace) in runners.values()
    if not has_any:
        return {}
    outside = unless_forbidden(lambda: live.owned(owner._replace(namespace=""), *_IN_CLUSTER))
    return live.owned(owner, *_IN_NAMESPACE) | (outside or {})


def deletions(bodies: Iterable[Json], reason: str = "") -> list[Action]:
    return [Delete.of(body, reason) for body in bodies if not is_terminating(body)]


@dataclass(frozen=True)
class Leftovers:
    """What a cluster that is being deleted has made for CSI drivers."""

    objects: Mapping[Ref, Json] = field(default_factory=dict)
    runners: Mapping[Driver, Runner] = field(default_factory=dict)
    # None if they may not be listed.
    volumes: Sequence[Volume] | None = ()
    namespace: str = ""

    @classmethod
    def read(cls, namespace: str, live: Live) -> Leftovers:
        runners = drivers.read_runners(namespace, live)
        objects = read_objects(namespace, runners, live)
        for kind in (PROFILE, CONNECTION) if live.serves(CONNECTION) and live.serves(PROFILE) else ():
            everywhere = unless_forbidden(lambda: live.of_kind(kind, "", drivers.OWNER_KIND))  # noqa: B023
            objects |= {Ref.of(body): body for body in everywhere or () if owner_of(body).name == namespace}
        return cls(objects, runners, volumes.read(live) if objects else (), namespace)

    def deletions(self) -> list[Action]:
        """A driver stays while it has volumes: their pods could not even be stopped without it."""
        staying = [driver for driver in self._drivers() if self._has_volumes(driver) or self._is_handed_on(driver)]
        return deletions(body for body in self.objects.values() if not any(_is_of(each, body) for each in staying))

    def warnings(self) -> list[str]:
        staying = [driver for driver in self._drivers() if self._has_volumes(driver) and not self._is_handed_on(driver)]
        return [f"the CSI driver {driver.name} stays, because {self._who_needs(driver)}" for driver in staying]

    def _who_needs(self, driver: Driver) -> str:
        secrets = [secret for volume in self.volumes or () if volume.driver == driver for secret in volume.secrets]
        if others := sorted({secret.namespace for secret in secrets} - {self.namespace}):
            return f"it serves the volumes of the cluster in {', '.join(others)}. Keep this namespace"
        return "PersistentVolumes name it. Once those are gone, run this again"

    def _drivers(self) -> list[Driver]:
        return drivers_among(self.objects.values())

    def _has_volumes(self, driver: Driver) -> bool:
        return self.volumes is None or any(volume.driver == driver for volume in self.volumes)

    def _is_handed_on(self, driver: Driver) -> bool:
        return driver in self.runners and self.runners[driver].by is not RunBy.THIS_COLLECTION


def _is_of(driver: Driver, body: Json) -> bool:
    return part_of(body) == driver.name or Ref.of(body).name == driver.secret_access


def drivers_among(bodies: Iterable[Json]) -> list[Driver]:
    """The drivers to which these objects belong."""
    return sorted({driver for body in bodies if (driver := Driver.named(part_of(body)))})
