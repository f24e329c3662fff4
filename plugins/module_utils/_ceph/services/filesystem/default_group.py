"""The subvolume group `csi`. The driver keeps volumes there unless a class names another, and does not create it."""

from __future__ import annotations

from dataclasses import replace

from ...._core.objects import Json
from ...._engine.plan import Action, Plan, in_turn
from ... import names
from ...model.admin import ENOENT, ESHUTDOWN, mgr
from ...spec.services.filesystem import FilesystemSpec
from ..service import Service
from ..subvolume_group import eviction_restart

Filesystem = Service[FilesystemSpec]
_QUESTION = "default group"


def questions(service: Filesystem) -> dict[str, Json]:
    if service.record.has_default_group or not service.report.is_served(service.ref.name):
        return {}
    return {_QUESTION: _command(service, "fs subvolumegroup info")}


def plan(service: Filesystem) -> Plan:
    if service.record.has_default_group:
        return Plan()
    name = service.ref.name
    reply = service.answers.get(_QUESTION)
    noting = service.record.remember("that it has the subvolume group csi", has_default_group=True)
    if reply and reply.code == 0:
        return Plan(actions=noting)
    if reply and reply.code == ENOENT:
        return Plan(actions=[_creation(service), *noting])

    is_new = name not in service.report.filesystems
    creation = _creation(service) if is_new else replace(_creation(service), only_if="it does not exist")
    if reply and reply.code == ESHUTDOWN:
        return in_turn([eviction_restart(service, name)], [creation])
    is_stopped = not is_new and not service.report.filesystems[name]["max_mds"]
    restart = [eviction_restart(service, name, is_foreseen=True)] if is_stopped else []
    return Plan(waiting_for=f"the file system {name} to answer", later=[*restart, creation])


def _creation(service: Filesystem) -> Action:
    command = _command(service, "fs subvolumegroup create")
    return service.ceph_action("create", f"the subvolume group {names.DEFAULT_GROUP}", [command], reason="for CSI")


def _command(service: Filesystem, prefix: str) -> Json:
    return mgr(prefix, vol_name=service.ref.name, group_name=names.DEFAULT_GROUP)
