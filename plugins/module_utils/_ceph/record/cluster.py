"""The record of a CephCluster: what cannot be observed, in the names under which it is stored."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._core.objects import Json
from ..._engine.record import Record
from ..._engine.record_keys import Key, by_name, list_of, one
from ..releases import Version
from .monitor import Monitor


@dataclass(frozen=True)
class ProbedImage:
    """What a probe found in an image."""

    version: Version
    # The image for pods: with its digest where that is known, so that a tag that moves brings no other version.
    pinned: str
    # Whether every node that runs a daemon has pulled it. For a new cluster that holds from the start.
    pulled: bool = True

    @classmethod
    def read(cls, stored: Json) -> ProbedImage:
        """Reads the stored form, in which the version is a list."""
        return one(cls)({**stored, "version": Version(*stored["version"])})


@dataclass(frozen=True)
class PullSettings:
    """The image after overrides, and its pull secrets, for runs that have no variables."""

    image: str
    secrets: Sequence[str]


@dataclass(frozen=True)
class SoleSurvivor:
    """The monitor from which the quorum is being restored."""

    name: str
    # The uid of its pod when the restore began. A later pod has rewritten the monitors' map.
    old_pod: str | None


@dataclass(frozen=True)
class Approval:
    """The user's approval of an upgrade, which holds for every run that goes on with it."""

    # The plan_digest that the user gave.
    digest: str
    # A digest of what the plan leads to: the spec, the image and the text of rook-config-override.
    goal: str


@dataclass(frozen=True)
class Pause:
    """Where an upgrade stops until the user resumes it."""

    # The type of daemon after which it stops.
    after: str
    # If not 0, it stops once this many OSDs run the new image.
    osds: int


@dataclass(frozen=True)
class DaemonKeyRotation:
    """A rotation of the daemons' keys that is under way."""

    # The generation that the spec asked for when it began.
    generation: int
    # A digest of each key that is being replaced, by its entity.
    old: Mapping[str, str]


@dataclass(frozen=True)
class OsdRemoval:
    """An OSD that is being drained and removed."""

    # Whether Ceph has said that the OSD is safe to destroy, so that its pod may stop.
    stopped: bool
    # Its CRUSH weight before the drain, in case the removal is called off.
    weight: float


@dataclass(frozen=True)
class OsdReplacement:
    """An OSD whose disk is being replaced, or was. The new disk gets its id."""

    # Of the old OSD.
    uuid: str
    # Its node, or "claim NAME".
    place: str
    # The old disk, in words for whoever has to pull it.
    disk: str
    # The size of the old OSD, and whether its disk rotated. They are 0 and None if no survey had seen it.
    bytes: int = 0
    rotational: bool | None = None
    # The epoch in which the old OSD last came up. While Ceph's map has no later one, no successor has ever run.
    up_from: int = 0
    # Its data is moved away before it is destroyed. That is decided once, so that no later look settles for less.
    is_drained: bool = False
    # The uuids of the successors whose preparation failed or was cut short.
    attempts: Sequence[str] = ()
    # The new OSD has come up. The note stays, so that the same command does not replace the new disk as well.
    is_done: bool = False


class ClusterRecord(Record):
    # Images and versions

    # The spec's image and those that daemons still ran when it was probed, by name after overrides.
    images = Key[Mapping[str, ProbedImage]]({}, by_name(ProbedImage.read))
    pulling = Key[PullSettings | None](None, one(PullSettings))
    # The monitors' last labels ceph-version, such as 19.2.3-0, for when their Deployments are gone.
    versions = Key[Sequence[str]](())
    approval = Key[Approval | None](None, one(Approval))
    pause = Key[Pause | None](None, one(Pause))

    # Monitors and managers

    monitors = Key[Sequence[Monitor]]((), list_of(lambda stored: Monitor(**stored)))
    # How many names have been given. None is used twice.
    monitors_named = Key(0)
    # Once this is set, a monitor with no store starts only if a quorum can fill it.
    has_had_quorum = Key(False)
    # The failover timers: when a heal first found each monitor out of quorum, in seconds since 1970.
    out_of_quorum_since = Key[Mapping[str, int]]({})
    sole_survivor = Key[SoleSurvivor | None](None, one(SoleSurvivor))
    # The process id of the manager that was last restarted, which Ceph's map lists for a while more.
    stopped_manager = Key[int | None](None)

    # Options

    # The options that we have set, each with a digest of the given and the stored value, or "" while it is being set.
    config = Key[Mapping[str, str]]({})
    # A digest of the change of options that was last undone. A heal does not try it again.
    rejected_config = Key("")
    # The text of rook-config-override, for when that ConfigMap is gone.
    override = Key("")
    # A digest of the password that was last set.
    dashboard_password = Key("")

    # OSDs and their nodes

    # The name of every node that has had a monitor or an OSD, for the wipe.
    hosts = Key[Sequence[str]](())
    # Disks are being formatted, which holds a key rotation back.
    preparing = Key(False)
    # The uuids of the OSDs that a heal took out.
    taken_out = Key[Sequence[str]](())
    # By the OSD's uuid.
    removing = Key[Mapping[str, OsdRemoval]]({}, by_name(one(OsdRemoval)))
    # By the OSD's id.
    replacing = Key[Mapping[str, OsdReplacement]]({}, by_name(one(OsdReplacement)))
    # The flags that are ours to clear: the cluster's, and those of single hosts.
    noout = Key(False)
    noout_hosts = Key[Sequence[str]](())
    # The hostname of the node that is in maintenance.
    maintenance = Key("")
    # When other nodes were found drained, by hostname, in seconds since 1970.
    drained_since = Key[Mapping[str, int]]({})

    # Keys

    # 1 once there are keys of the type aes256k, which older releases cannot read.
    key_generation = Key(0)
    # The last security.cephx.daemon.keyGeneration that the daemons' keys have reached.
    daemon_key_generation = Key(0)
    rotation = Key[DaemonKeyRotation | None](None, one(DaemonKeyRotation))
    # How often each type of daemon has had new keys.
    key_rounds = Key[Mapping[str, int]]({})

    # Deletion

    # The nodes and claims on which wiping has begun, and that it has ended. Neither spares a node.
    wiped = Key[Sequence[str]](())
    is_wiped = Key(False)
