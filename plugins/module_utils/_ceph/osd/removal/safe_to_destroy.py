"""Ceph's safe-to-destroy, which says yes too early about an OSD that is up and out.

Ceph blanks the statistics of an OSD that is out, so the OSD seems to store nothing while others still copy from it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ...._core.objects import Json
from ...._kube.client import Client
from ...model.admin import EBUSY, Reply, mgr
from ..disks.state import ClusterWithDisks


def ask(cluster: ClusterWithDisks, client: Client, questions: Mapping[str, Json]) -> dict[str, Reply]:
    """The answers to these questions, which are by the OSDs' uuids."""
    answers = cluster.admin.ask_by_key(client, questions)
    up = [uuid for uuid, answer in answers.items() if cluster.osds_by_uuid[uuid].up and not answer.code]
    if not up:
        return answers
    (groups,) = cluster.admin.ask(client, [question_about_groups()])
    return answers | {uuid: about_osd_that_is_up(answers[uuid], groups) for uuid in up}


def question_about_groups() -> Json:
    """It is asked after safe-to-destroy, or its answer could be from before the data began to move."""
    return mgr("pg ls")


def about_osd_that_is_up(answer: Reply, placement_groups: Reply) -> Reply:
    """Turns Ceph's yes into a no, unless every placement group is clean."""
    if answer.code:
        return answer
    groups = placement_groups.json()
    if not groups or groups["outdated"]:
        return replace(answer, code=EBUSY, message="placement groups have yet to report")
    if groups["unclean"]:
        return replace(answer, code=EBUSY, message=f"{groups['unclean']} placement groups are not clean")
    return answer
