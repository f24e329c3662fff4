"""Deleting a CephObjectStore: either its gateways stop, with its data kept, or it is destroyed."""

from __future__ import annotations

from ...._core.objects import Json
from ...._engine.actions import Delete
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety.destruction import Destroy, Target
from ...model.admin import ENOENT, tool
from ...spec.services.object_store import ObjectStoreSpec
from ..pools import contents as pool_contents
from ..pools import removal as pool_removal
from ..service import Service
from . import rgw_names, rgw_objects

Store = Service[ObjectStoreSpec]

# Ceph's dashboard and Rook make these users for themselves.
_HELPER_USERS = ("dashboard", "dashboard-admin", "rgw-admin-ops-user")
# The gateways keep notices and queues in these pools, however empty the store is.
_NEVER_EMPTY_POOLS = (".rgw.control", ".rgw.log")
_DATA_POOL = ".rgw.buckets.data"


# Stopping it


def questions_before_stopping_gateways(service: Store, pools_in_spec: list[str]) -> dict[str, Json]:
    if service.confirmed or not rgw_objects.existing(service.cluster, service.ref.name):
        return {}
    return _list_buckets_and_users(service, pools_in_spec)


def stopping(service: Store) -> Plan:
    """Deletes the gateways. While the store has buckets or users, that takes consent."""
    if rgw_objects.existing_deployment(service.cluster, service.ref.name):
        service.refuse_while_in_use(_buckets_and_users(service))
    return Plan(actions=_gateway_deletions(service))


# Destroying it


def questions_before_destruction(service: Store, pools_in_spec: list[str]) -> dict[str, Json]:
    if service.confirmed:
        return {}
    questions: dict[str, Json] = {}
    if service.record.has_realm:
        questions |= _list_buckets_and_users(service, pools_in_spec)
    questions |= pool_removal.questions(service, pool_removal.deletable(service, pools_in_spec))
    return questions


def destroy_store(service: Store, pools_in_spec: list[str], running_pods: int) -> Plan:
    """Deletes the gateways, the realm and the pools. Unless the store is seen empty, that takes consent."""
    pools = pool_removal.deletable(service, pools_in_spec)
    evidence = _evidence(service, pools)
    service.require_consent(evidence)

    # Where the store itself says that it is empty, what else is in its pools is left over from what it held.
    pool_evidence = [Target.as_good_as(f"the pool {name}", evidence) for name in pools]
    pool_deletions = pool_removal.actions(service, pools, known_evidence=pool_evidence)
    return in_turn(
        _gateway_deletions(service),
        # A gateway that still runs would create its pools again.
        Plan(waiting_for="its gateways to stop" if running_pods else ""),
        [*_realm_deletion(service, evidence), *pool_deletions],
    )


def _evidence(service: Store, pools: list[str]) -> list[Target]:
    """All that must be empty for the store to count as empty."""
    has_both_lists = service.answer("bucket") is not None and service.answer("user") is not None
    if has_both_lists:
        return _evidence_from_lists(service, pools)
    return _evidence_from_pools(service, pools)


def _evidence_from_lists(service: Store, pools: list[str]) -> list[Target]:
    """Goes by the store's own lists of buckets and users and, if those name nothing, by its data pool too."""
    lists = _buckets_and_users(service)
    if not all(target.is_empty for target in lists):
        return lists
    if service.answer("bucket"):  # in check mode: earlier steps would have deleted them, with their objects
        return lists
    # A realm that was made over adopted pools may not know what is in them.
    data_pools = [name for name in pools if name.endswith(_DATA_POOL)]
    return [*lists, *(pool_contents.evidence(service, name) for name in data_pools)]


def _evidence_from_pools(service: Store, pools: list[str]) -> list[Target]:
    """Goes by what is in the pools, for a store that lists nothing, as when it is half made or half deleted."""
    evidence = [pool_contents.evidence(service, name) for name in pools if not name.endswith(_NEVER_EMPTY_POOLS)]
    data_pool = f"{service.ref.name}{_DATA_POOL}"
    data_pool_stays = data_pool in service.report.pools and data_pool not in pools
    if data_pool_stays and service.record.has_realm:  # without the realm, nobody could reach the objects in it
        evidence.append(_listed(service, "bucket"))
    return evidence or [Target.empty("its pools", service.report.read_at)]


def _realm_deletion(service: Store, evidence: list[Target]) -> list[Action]:
    if not service.record.has_realm:
        return []
    store = service.ref.name
    # Left in the pools, these users would count as data once the realm is gone.
    helpers = [user for user in service.answer("user") or () if user in _HELPER_USERS]
    commands = [rgw_names.radosgw_admin(store, "user", "rm", f"--uid={user}") for user in helpers]
    realm, zone_group, zone = rgw_names.zone_flags(store)
    commands += [
        tool("radosgw-admin", "realm", "rm", realm, harmless=[ENOENT]),
        tool("radosgw-admin", "zonegroup", "delete", zone_group, harmless=[ENOENT]),
        tool("radosgw-admin", "zone", "delete", zone, harmless=[ENOENT]),
    ]
    deletion = service.ceph_action("delete", f"the realm {store}", commands)
    return [
        Destroy.of(deletion, [Target.as_good_as(f"the realm {store}", evidence)], service.consent),
        *service.record.remember("that its realm is gone", has_realm=None),
    ]


# Either way


def _gateway_deletions(service: Store) -> list[Action]:
    return [Delete.of(body) for body in rgw_objects.existing(service.cluster, service.ref.name)]


def _list_buckets_and_users(service: Store, pools_in_spec: list[str]) -> dict[str, Json]:
    """The two questions, unless the store lacks one of its pools: radosgw-admin would create it."""
    if not all(name in service.report.pools for name in pools_in_spec):
        return {}
    return {
        "bucket": rgw_names.radosgw_admin(service.ref.name, "bucket", "list"),
        "user": rgw_names.radosgw_admin(service.ref.name, "user", "list"),
    }


def _buckets_and_users(service: Store) -> list[Target]:
    return [_listed(service, "bucket"), _listed(service, "user")]


def _listed(service: Store, what: str) -> Target:
    """Whether the store was seen to have no `bucket`, or no `user` but the dashboard's and Rook's."""
    title = f"its {what}s"
    reply = service.answers.get(what)
    if not reply or reply.code:
        return Target(title, f"{title} cannot be listed")
    remaining = []
    for name in reply.json():
        is_gone = rgw_names.title(what, name, service.ref.name) in service.gone_by_now
        is_a_helper = what == "user" and name in _HELPER_USERS
        if not (is_gone or is_a_helper):
            remaining.append(name)
    if remaining:
        return Target(title, f"it has {len(remaining)} {what}s")
    return Target.empty(title, reply.read_at)
