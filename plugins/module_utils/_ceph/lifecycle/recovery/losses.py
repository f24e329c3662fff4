"""What a recovery cannot bring back: as the plan foresees it, and as the run has found it."""

from __future__ import annotations

from ... import names
from . import evidence
from .evidence import Remains
from .state import RecoveryState

_ONLY_IN_KUBERNETES = (
    "whatever was only in Kubernetes: your own Secrets, the dashboard's password, the applications' claims and "
    "snapshots, and the keys of encrypted OSDs on claims and of encrypted volumes"
)
_ONLY_IN_A_STORE = (
    "options and manager modules that the manifests do not set, the dashboard's users, everything in config-key, "
    "the file systems' settings, and each key that no Secret holds, be it a client's or an encrypted OSD's"
)


def foreseen(cluster: RecoveryState) -> list[str]:
    notes = [] if cluster.identity else [f"cannot come back: {_ONLY_IN_KUBERNETES}"]
    return [
        *notes,
        f"cannot come back if no monitor's store is whole and current: {_ONLY_IN_A_STORE}",
        "cannot come back by itself if no monitor's store is whole and current: a file system with several ranks",
        "all monitors are new ones, and may have other addresses; every client has to mount or connect again",
    ]


def found(cluster: RecoveryState, remains: Remains) -> list[str]:
    losses = []
    if store := remains.current_store:
        unseen = sorted(set(store.members) - {each.name for each in remains.stores})
        if 2 * len(unseen) >= len(store.members):
            losses.append(f"whatever only {names.list_daemons('mon', unseen)} had committed is lost")
    else:
        losses.append(f"the monitors' store was rebuilt from the OSDs. Lost are {_ONLY_IN_A_STORE}")
        if remains.stores:
            losses.append(
                f"the store of {remains.stores[0]} was behind the OSDs, and gave only its keys. "
                "Check 'ceph auth ls' for clients that you had removed since"
            )
    if missing := remains.missing_osds:
        losses.append(f"{names.list_daemons('osd', missing)} is marked out; wipe its disk before it is attached again")
    if moves := evidence.osds_that_will_move(cluster, remains):
        losses.append(f"hosts have other names than in CRUSH, so OSDs move, and data with them: {', '.join(moves)}")
    return losses
