"""Pools, for block storage, file systems and object stores alike. An edit that Ceph cannot make is refused."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._core.errors import Refusal
from .._core.objects import Json, Ref, present
from .._engine.plan import Action, Plan, in_turn
from .._engine.record import record_ref
from .._kube.pod_specs import quantity
from . import crush, pool_copies
from .admin import Tell, mon
from .health import unsettled_groups
from .service_step import Service
from .spec_pools import Pool

_ERASURE = 3
_FLAGS = ("bulk", "nodelete", "nopgchange", "nosizechange", "noscrub", "nodeep-scrub", "allow_ec_overwrites")
# The autoscaler changes these, so they are set when the spec changes and never as drift.
_SET_ONCE = ("pg_num", "pgp_num")
BUILT_IN = {".mgr": "mgr", ".nfs": "nfs", ".rgw.root": "rgw", ".nvmeof": "nvmeof"}
_SIZE_ONE = {"who": "mon", "name": "mon_allow_pool_size_one"}
SMALL_POOL_GROUPS = 8


@dataclass(frozen=True)
class WantedPool:
    name: str
    spec: Pool
    application: str
    is_small: bool = False

    @property
    def copies(self) -> int:
        return self.spec.replicated.size or self.spec.erasure_coded.data_chunks + self.spec.erasure_coded.coding_chunks

    @property
    def fewest_to_serve(self) -> int:
        """Ceph's default for min_size."""
        coding = self.spec.erasure_coded
        return (
            coding.data_chunks + min(coding.coding_chunks - 1, 1)
            if self.spec.is_erasure_coded
            else self.copies - self.copies // 2
        )

    @property
    def placement(self) -> tuple[str, str, str]:
        return self.spec.crush_root, self.spec.failure_domain, self.spec.device_class or ""

    @property
    def parameters(self) -> dict[str, str]:
        spec = self.spec
        implied = {
            "compression_mode": spec.compression_mode,
            "target_size_ratio": str(spec.replicated.target_size_ratio or ""),
            "allow_ec_overwrites": "true" if spec.is_erasure_coded and self.application != "rgw" else "",
        }
        # A size among them only repeats replicated.size.
        return present(implied) | present({**spec.parameters, "size": ""})


def questions(service: Service[Any], wanted: list[WantedPool]) -> dict[str, Json]:
    shrinking = [pool.name for pool in wanted if _loses_copies(service, pool)]
    return {key: question for name in shrinking for key, question in pool_copies.questions(service, name).items()}


def _loses_copies(service: Service[Any], pool: WantedPool) -> bool:
    return pool_copies.are_dropped(service, pool.name, pool.spec.replicated.size)


def other_claimant(service: Service[Any], pool: str) -> Ref | None:
    """The other resource whose record has this pool."""
    for ref, record in service.cluster.dependants.items():
        if ref != service.ref and pool in record.get("pools", {}) and str(record_ref(ref)) not in service.gone_by_now:
            return ref
    return None


def _refuse_anothers(service: Service[Any], name: str) -> None:
    if name in service.record.get("pools", {}) or name in BUILT_IN:
        return
    owner = other_claimant(service, name)
    if owner and not service.cluster.dependants[owner].get("deleting"):
        raise Refusal(f"the pool {name} belongs to the {owner.kind} {owner.name}; give this one another name")
    if name in service.report.pools and not service.adopted:
        raise Refusal(
            f"the pool {name} already exists and is not ours. To take it over, add -e adopt={service.ref.handle}"
        )


def plan_pools(service: Service[Any], wanted: list[WantedPool]) -> Plan:
    """Accepts the service's spec too, once nothing in it is refused."""
    report, claimed = service.report, service.record.get("pools", {})
    for pool in wanted:
        _refuse_anothers(service, pool.name)
    # A pool that the spec has dropped stays in Ceph, and is no longer this resource's.
    ours = {pool.name: claimed.get(pool.name, {}) for pool in wanted}
    actions = [action for pool in wanted for action in _converge(service, pool, ours[pool.name])]
    applied = {pool.name: pool.parameters for pool in wanted}
    claiming = service.accept(pools=ours)
    obstacles = (pool_copies.obstacle(service, pool.name) for pool in wanted if _loses_copies(service, pool))
    whole_copies = Plan(waiting_for=next(filter(None, obstacles), ""))
    noting = service.record.remember("the pools' parameters", pools=applied)
    # Once: later, other pools' troubles must not hold up this service's daemons.
    served = service.record.remember("that its pools have been active", has_served=True)
    waiting_for = unsettled_groups(report) if served and not actions else ""
    warnings = [text for pool in wanted if (text := _room_warning(service, pool))]
    active = Plan(waiting_for=waiting_for, warnings=warnings)
    return in_turn(claiming, whole_copies, [*actions, *noting], active, served)


def _room(service: Service[Any], pool: WantedPool) -> int:
    root, domain, device_class = pool.placement
    return crush.count_domains(service.report, domain, root, device_class)


def _room_warning(service: Service[Any], pool: WantedPool) -> str:
    if service.report.osds and (room := _room(service, pool)) < pool.copies:
        needed = f"{pool.copies} {pool.spec.failure_domain}s"
        return f"the pool {pool.name} stays degraded: it has {room} of the {needed} it needs"
    return ""


def _converge(service: Service[Any], pool: WantedPool, applied: Mapping[str, str]) -> list[Action]:
    live, admin = service.report.pools.get(pool.name), service.cluster.admin
    before: Json = {}
    after: Json = {}
    reasons: list[str] = []
    commands = [] if live else _creation(service, pool)

    def change(name: str, old: object, new: object, *steps: Json) -> None:
        before.update({name: old} if live else {})
        after[name] = new
        commands.extend(steps)

    def setting(name: str, value: object, **more: Any) -> Json:
        return mon("osd pool set", pool=pool.name, var=name, val=str(value), **more)

    if live:
        _refuse_impossible(service, pool, live)
        if (placement := _placement(service, live)) != pool.placement:
            _refuse_no_room(service, pool)
            reasons.append("moves all its data")
            change(
                "placement",
                " ".join(placement),
                " ".join(pool.placement),
                _rule(pool),
                setting("crush_rule", _rule_name(pool)),
            )
    if _loses_copies(service, pool):
        pool_copies.require_consent(service, pool.name, pool.copies)
        reasons.append(pool_copies.loss(service, pool.name, pool.copies))
    if pool.spec.replicated.size and (live["size"] != pool.copies if live else pool.copies == 1):
        _refuse_no_room(service, pool)
        resize = [setting("size", pool.copies, yes_i_really_mean_it=True)]
        if pool.copies == 1 and service.report.config.get(f"mon {_SIZE_ONE['name']}") != "true":
            resize = [mon("config set", value="true", **_SIZE_ONE), *resize, mon("config rm", **_SIZE_ONE)]
        change("size", (live or {}).get("size"), pool.copies, *resize)
    application = pool.spec.application or BUILT_IN.get(pool.name, pool.application)
    if application not in (live or {}).get("application_metadata", {}):
        change("application", None, application, mon("osd pool application enable", pool=pool.name, app=application))
    for name, value in pool.parameters.items():
        current = _parameter(live or {}, name)
        is_observable = current is not None and name not in _SET_ONCE
        if not live or (not _same(current, value) if is_observable else applied.get(name) != value):
            change(name, current, value, setting(name, value))
    for name in applied.keys() - pool.parameters.keys():
        usual = {
            "min_size": str(pool.fewest_to_serve),
            "pg_autoscale_mode": service.report.config.get("global osd_pool_default_pg_autoscale_mode", "on"),
        }
        if live and (reset := usual.get(name) or _default_of(live, name)):
            change(name, applied[name], None, setting(name, reset))
    quotas = pool.spec.quotas
    for name, limit in (
        ("max_bytes", int(quantity(quotas.max_size) or quotas.max_bytes)),
        ("max_objects", quotas.max_objects),
    ):
        if (current := (live or {}).get(f"quota_{name}", 0)) != limit:
            change(name, current, limit, mon("osd pool set-quota", pool=pool.name, field=name, val=str(limit)))
    if not commands:
        return []
    verb = "update" if live else "create"
    return [Tell(verb, f"the pool {pool.name}", ", and ".join(reasons), admin, commands, (before, after))]


def _parameter(live: Json, name: str) -> object:
    if name in _FLAGS:
        return name.removeprefix("allow_") in live.get("flags_names", "").split(",")
    return live.get("options", {}).get(name, live.get(name))


def _same(current: object, given: str) -> bool:
    if isinstance(current, bool):
        return current == (given.lower() in ("true", "1"))
    amount = quantity(f"{given}i" if given[-1:] in tuple("KMGTPE") else given)  # to Ceph, 1G is 2^30
    return (
        abs(float(amount) - current) < 1e-6
        if isinstance(current, int | float) and amount is not None
        else str(current) == given
    )


def _default_of(live: Json, name: str) -> str:
    """For a parameter that the spec has dropped; empty where Ceph has no way back."""
    if name in live["options"]:
        return "unset" if isinstance(live["options"][name], str) else "0"
    return "false" if name in _FLAGS and name != "allow_ec_overwrites" and _parameter(live, name) else ""


def _placement(service: Service[Any], live: Json) -> tuple[str, str, str]:
    rule = crush.rule_of(live, service.report)
    root, _tilde, device_class = next(step["item_name"] for step in rule["steps"] if step["op"] == "take").partition(
        "~"
    )
    return root, crush.domain_type(rule), device_class


def _rule_name(pool: WantedPool) -> str:
    return "_".join(filter(None, (pool.name, *pool.placement)))


def _rule(pool: WantedPool) -> Json:
    root, domain, device_class = pool.placement
    return mon(
        "osd crush rule create-replicated",
        name=_rule_name(pool),
        root=root,
        type=domain,
        **present({"class": device_class}),
    )


def _profile(pool: WantedPool) -> dict[str, str]:
    coding = pool.spec.erasure_coded
    stripe = str(int(quantity(coding.stripe_unit) or 0) or "")
    return present(
        {
            "k": str(coding.data_chunks),
            "m": str(coding.coding_chunks),
            "plugin": coding.algorithm,
            "stripe_unit": stripe,
        }
    )


def _creation(service: Service[Any], pool: WantedPool) -> list[Json]:
    _refuse_no_room(service, pool)
    groups: Json = {"pg_num": SMALL_POOL_GROUPS, "pg_num_min": SMALL_POOL_GROUPS} if pool.is_small else {}
    groups["yes_i_really_mean_it"] = pool.name in BUILT_IN  # their names start with a dot
    if not pool.spec.is_erasure_coded:
        groups |= {"size": pool.copies} if pool.copies > 1 else {}
        return [
            _rule(pool),
            mon("osd pool create", pool=pool.name, pool_type="replicated", rule=_rule_name(pool), **groups),
        ]
    place = present(
        dict(zip(("crush-root", "crush-failure-domain", "crush-device-class"), pool.placement, strict=True))
    )
    settings = [f"{key}={value}" for key, value in (_profile(pool) | place).items()]
    name = f"{pool.name}_ecprofile"
    return [
        mon("osd erasure-code-profile set", name=name, profile=settings),
        mon("osd pool create", pool=pool.name, pool_type="erasure", erasure_code_profile=name),
    ]


def _refuse_no_room(service: Service[Any], pool: WantedPool) -> None:
    needed = pool.fewest_to_serve
    if service.report.osds and (room := _room(service, pool)) < needed:
        root, domain, device_class = pool.placement
        raise Refusal(
            f"the pool {pool.name} could never serve: it needs {device_class or 'any'} OSDs in {needed} of the type "
            f"{domain} under {root}, and there are {room}. Add OSDs, or change its failureDomain or its size"
        )


def _refuse_impossible(service: Service[Any], pool: WantedPool, live: Json) -> None:
    moves = _placement(service, live) != pool.placement
    if (live["type"] == _ERASURE) != pool.spec.is_erasure_coded:
        raise Refusal(f"the pool {pool.name} cannot change between replicated and erasure coded; make a new pool")
    if pool.spec.is_erasure_coded:
        profile = service.report.osd_map["erasure_code_profiles"][live["erasure_code_profile"]]
        if moves or not _profile(pool).items() <= profile.items():
            raise Refusal(
                f"the erasure-coded pool {pool.name} cannot change its chunks, algorithm or placement; make a new pool"
            )
    elif moves and not pool.spec.enable_crush_updates:
        raise Refusal(
            f"a new failure domain, root or device class moves all data of the pool {pool.name}; "
            "it needs enableCrushUpdates"
        )
