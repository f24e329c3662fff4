"""How far a recovery has come. It is kept in a ConfigMap from the first write to the last, and holds no key."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ...._core.errors import Refusal
from ...._core.objects import Json, Ref, uid_of
from ...._engine.actions import Apply
from ...._engine.plan import Action
from ...._engine.record_keys import as_json
from ...._kube.api_types import CONFIG_MAP
from ...._kube.ownership import owner_labels
from ... import names
from ...model.cluster import ExistingCluster
from ...record.monitor import Monitor

FORMAT = "1"
PART = "recovery"


class Stage(StrEnum):
    # The daemons stop, and the nodes are read. Nothing has been decided.
    LOOKING = "looking"
    # The first monitor has its name and place, and its store is being made.
    BUILDING = "building"
    # The store is in place.
    INSTALLED = "installed"
    # The usual steps start the daemons, and what Ceph holds is adopted.
    STARTING = "starting"


@dataclass(frozen=True)
class Progress:
    """The fields are stored under these names."""

    stage: Stage = Stage.LOOKING
    fsid: str = ""
    monitor: Monitor | None = None
    # The file systems' ids by name, as an old store had them.
    fscids: Mapping[str, int] = field(default_factory=dict)
    # What did not come back, as the run says it at its end.
    losses: Sequence[str] = ()


def stored(cluster: ExistingCluster) -> Json | None:
    return cluster.get("ConfigMap", names.RECOVERY)


def identifier(cluster: ExistingCluster) -> str:
    """What tells this recovery from any other."""
    return uid_of(stored(cluster) or {})


def read(cluster: ExistingCluster) -> Progress | None:
    """None unless a recovery is under way."""
    body = stored(cluster)
    if not body:
        return None
    data = body.get("data", {})
    if data.get("format", FORMAT) != FORMAT:
        raise Refusal(f"{Ref.of(body)} has format {data['format']}, from a newer release; upgrade this collection")
    try:
        fields = json.loads(data["progress"])
        monitor = Monitor(**fields["monitor"]) if fields["monitor"] else None
        return Progress(**{**fields, "stage": Stage(fields["stage"]), "monitor": monitor})
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{Ref.of(body)} is damaged; delete it, and the recovery begins anew") from None


def config_map(cluster: ExistingCluster, progress: Progress) -> Json:
    data = {
        "format": FORMAT,
        "progress": json.dumps(as_json(progress), sort_keys=True),
        # guards.py reads this. Any other run would start the old monitors, or OSDs whose disks are being read.
        "holds_other_runs": "" if progress.stage is Stage.STARTING else "yes",
    }
    return CONFIG_MAP.build(cluster.ref.namespace, names.RECOVERY, owner_labels(cluster.ref, PART), data=data)


def store(cluster: ExistingCluster, what: str, progress: Progress) -> Action:
    return Apply("store", what, "", config_map(cluster, progress), stored(cluster), shows_diff=False)
