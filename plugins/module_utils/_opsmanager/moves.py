"""The next safe change to the replica set. Each waits until the agents have carried out the one before."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._core.objects import Json, annotation
from . import authorities, certificates, names, status, versions
from .automation import mongod_settings, numbered
from .clusters import created_at
from .shape import TLS_MODES, Member, Shape
from .spec_appdb import ALWAYS_MATCH, MAX_VOTERS, AppDbCluster, Seat
from .state import Site, State


@dataclass(frozen=True)
class Move:
    shape: Shape
    reason: str
    joining: Member | None = None
    leaving: Member | None = None
    # The database's clients must trust its authorities first.
    needs_trust: bool = False


def host_of(state: State, site: Site[AppDbCluster], pod: str) -> str:
    access = state.spec.application_database.access(site.entry)
    if access and access.external_domain:
        return f"{pod}.{access.external_domain}"
    return state.address(f"{pod}-svc") if site.name else f"{pod}.{state.address(f'{site.stateful_set}-svc')}"


def _member(state: State, seat: Seat, member_id: int) -> Member:
    site = next(site for site in state.appdb_sites if site.name == seat.cluster)
    pod = f"{site.stateful_set}-{seat.ordinal}"
    return Member(id=member_id, pod=pod, host=host_of(state, site, pod), **seat._asdict())


def _open_seats(state: State) -> list[Seat]:
    closed = {*state.away, *(site.name for site in state.appdb_sites if abandoned_claims(state, site))}
    return [seat for seat in state.spec.application_database.seats if seat.cluster not in closed]


def abandoned_claims(state: State, site: Site[AppDbCluster]) -> list[Json]:
    """From before a recovery. They may hold writes that the replica set has gone on without."""
    given_up = state.record.get("lost", {}).get(site.name, 0)
    claims = site.cluster.claims_matching(rf"(data|journal)-{re.escape(site.stateful_set)}-\d+") if given_up else []
    return [each for each in claims if created_at(each) < given_up]


def _first_compatibility(state: State) -> str:
    appdb = state.spec.application_database
    given = appdb.feature_compatibility_version
    return given if given not in ("", ALWAYS_MATCH) else str(versions.series(appdb.version))


def reached(state: State) -> str:
    """The version that the data belongs to. A run may have ended before it could store that."""
    shape = state.shape
    has_run = shape and any(status.goal_of(state, member) for member in shape.members)
    return (shape.reached or (shape.version if has_run else "")) if shape else ""


def has_members_away(state: State, shape: Shape) -> bool:
    return any(member.cluster in state.away for member in shape.members)


def with_wanted_settings(state: State, shape: Shape) -> Shape:
    """The agents restart every mongod for these."""
    return replace(authorities.with_wanted_files(state, shape), settings=mongod_settings(state))


def current(state: State) -> Shape:
    """The stored shape with what needs no waiting: settings, certificates, and the way back from a failing step."""
    appdb = state.spec.application_database
    members = tuple(_member(state, seat, index) for index, seat in enumerate(_open_seats(state)))
    shape = state.shape or Shape(
        members=members,
        next_id=len(members),
        port=appdb.port,
        version=appdb.version,
        compatibility="",
        settings={},
        tls_mode=last_tls_mode(state),
    )
    opens_the_data = shape.compatibility and versions.series(shape.compatibility).leads_to(
        versions.series(appdb.version)
    )
    if not (shape := replace(shape, reached=reached(state))).reached:
        shape = replace(shape, version=appdb.version, compatibility=_first_compatibility(state))
    elif shape.reached != shape.version and opens_the_data:
        shape = replace(shape, version=appdb.version)
    if not has_members_away(state, shape):
        shape = with_wanted_settings(state, _with_tls_shortcut(state, shape))
    return numbered(state, shape)


def _with_tls_shortcut(state: State, shape: Shape) -> Shape:
    if not any(site.live or site.pods for site in state.appdb_sites):
        return replace(shape, tls_mode=last_tls_mode(state), previous_tls_mode="")
    if _towards(tls_goal(state), shape) == shape.previous_tls_mode and status.behind(state, shape):
        return replace(shape, tls_mode=shape.previous_tls_mode, previous_tls_mode="")
    return shape


def _towards(goal: str, shape: Shape) -> str:
    now, then = TLS_MODES.index(shape.tls_mode), TLS_MODES.index(goal)
    return TLS_MODES[now + (then > now) - (then < now)]


def last_tls_mode(state: State) -> str:
    return TLS_MODES[-1 if state.spec.application_database.security.uses_tls else 0]


def tls_goal(state: State) -> str:
    """Both kinds of connection stay open until the application and the daemons have changed over."""
    wanted = state.spec.application_database.security.uses_tls
    pods = [pod for site in (*state.application_sites, *state.daemon_sites) for pod in site.pods]
    return (
        "preferTLS"
        if any(bool(annotation(pod, names.USES_TLS_ANNOTATION)) != wanted for pod in pods)
        else last_tls_mode(state)
    )


def is_seated(state: State, member: Member) -> bool:
    return any(site.name == member.cluster and member.ordinal < site.entry.members for site in state.appdb_sites)


def _is_absent(state: State, member: Member) -> bool:
    """Nothing waits for it: its cluster does not answer, or it is down and no longer wanted."""
    is_down = state.pod_of(member) is not None and not status.is_up(state, member)
    return member.cluster in state.away or (is_down and not is_seated(state, member))


def next_move(state: State, shape: Shape, tls_mode: str) -> Move | None:
    move = next((move for move in _moves(state, shape, tls_mode) if _leaves_a_primary(state, move.shape)), None)
    return move and replace(move, shape=numbered(state, move.shape))


def final(state: State) -> Shape:
    shape, goal = current(state), tls_goal(state)
    while move := next_move(state, shape, goal):
        shape = move.shape
    return shape


def _leaves_a_primary(state: State, shape: Shape) -> bool:
    present = [member for member in shape.members if not _is_absent(state, member)]
    return any(each.priority for each in present) and sum(each.votes for each in present) >= shape.survival.majority


def _moves(state: State, shape: Shape, tls_mode: str) -> Iterator[Move]:
    if shape.forced:
        yield Move(replace(shape, forced=False), "no longer forced")
    if shape.reached != shape.version:
        yield Move(replace(shape, reached=shape.version), f"every member runs MongoDB {shape.version}")
    yield from (move for move in _removals(state, shape) if move.leaving and _is_absent(state, move.leaving))
    yield from _member_moves(state, shape)
    # These restart every member, or leave one that missed them unable to return.
    if not has_members_away(state, shape):
        yield from _version_moves(state, shape)
        if (mode := _towards(tls_mode, shape)) != shape.tls_mode:
            yield Move(replace(shape, tls_mode=mode, previous_tls_mode=shape.tls_mode), f"TLS mode {mode}")
        yield from _authority_moves(state, shape)


def _authority_moves(state: State, shape: Shape) -> Iterator[Move]:
    wanted = certificates.authority(state, of_appdb=True).file
    if not wanted or authorities.has_clients_away(state):
        return
    if shape.previous_authority:
        certificate = certificates.certificate(state, of_appdb=True).file
        renewed, differs = (
            replace(shape, certificate=certificate, previous_authority=""),
            certificate != shape.certificate,
        )
        yield Move(
            renewed, "the new certificate" if differs else "every member trusts the new authority", needs_trust=differs
        )
    elif shape.authority != wanted:
        yield Move(replace(shape, authority=wanted), "drop the old authority")


def _removals(state: State, shape: Shape) -> Iterator[Move]:
    """A StatefulSet can only lose its last pod."""
    for member in reversed(shape.members):
        if not is_seated(state, member) and member.ordinal + 1 == len(shape.members_in(member.cluster)):
            rest = tuple(other for other in shape.members if other is not member)
            yield Move(replace(shape, members=rest), f"remove {member.pod}", leaving=member)


def _member_moves(state: State, shape: Shape) -> Iterator[Move]:
    """What adds strength comes before what takes it away."""
    seats = {(seat.cluster, seat.ordinal): seat for seat in state.spec.application_database.seats}
    seated = [(each, seats[place]) for each in shape.members if (place := (each.cluster, each.ordinal)) in seats]
    has_spare_vote = sum(member.votes for member in shape.members) < MAX_VOTERS

    def reseated(changes: list[tuple[Member, Seat]]) -> Shape:
        changed = {old.id: replace(old, votes=to.votes, priority=to.priority, tags=to.tags) for old, to in changes}
        return replace(shape, members=tuple(changed.get(member.id, member) for member in shape.members))

    for seat in _open_seats(state):
        if seat.ordinal == len(shape.members_in(seat.cluster)):
            new = _member(state, seat if has_spare_vote else seat._replace(votes=0, priority=0.0), shape.next_id)
            grown = replace(shape, members=(*shape.members, new), next_id=shape.next_id + 1)
            yield Move(grown, f"add {new.pod}", joining=new)
    for member, seat in seated:
        if seat.votes > member.votes and has_spare_vote and member.cluster not in state.away:
            yield Move(reseated([(member, seat)]), f"give {member.pod} a vote")
    if (retuned := reseated([(member, seat) for member, seat in seated if member.votes == seat.votes])) != shape:
        yield Move(retuned, "priorities and tags")
    yield from _removals(state, shape)
    for member, seat in seated:
        if seat.votes < member.votes:
            yield Move(reseated([(member, seat)]), f"take the vote of {member.pod}")


def _version_moves(state: State, shape: Shape) -> Iterator[Move]:
    appdb = state.spec.application_database
    running, wanted = versions.series(shape.version), versions.series(appdb.version)
    compatibility = shape.compatibility
    if running != wanted:
        compatibility = str(running)  # a new release opens only the data of the one before
    elif shape.version == appdb.version and appdb.feature_compatibility_version:
        compatibility = _first_compatibility(state)
    if compatibility != shape.compatibility:
        yield Move(replace(shape, compatibility=compatibility), f"feature compatibility version {compatibility}")
    elif shape.version != appdb.version:
        yield Move(replace(shape, version=appdb.version), f"MongoDB {shape.version} to {appdb.version}")
