"""What becomes of the Jobs that survey and prepare disks."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.osd.disks import program_calls
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._engine.probes import Phase, Probe
from tests.unit.ceph.world import (
    decide,
    edited,
    running,
    targets,
)


def selecting(device):
    return edited(running(), storage={"nodes": [{"name": "n3", "devices": [device]}]})


@pytest.mark.parametrize(
    ("device", "is_called_off"),
    [
        ({"name": "sdb"}, False),
        ({"name": "sdc"}, True),
        ({"name": "sdb", "config": {"encryptedDevice": "true"}}, True),
        ({"name": "sdb", "config": {"osdsPerDevice": "2"}}, True),
    ],
)
def test_a_job_that_has_not_started_follows_the_spec(device, is_called_off):
    survey = Survey((Disk("/dev/sdb", ["/dev/sdb"], 10**11),))
    job = decide(OsdStep(), OsdState, selecting({"name": "sdb"}), fresh={"n3": survey}).actions[-1].means.wanted
    state = {"jobs": {"n3": Probe(job, Phase.PENDING)}, "stored": {"n3": replace(survey, preparing=True)}}
    planned = targets(decide(OsdStep(), OsdState, selecting(device), **state).actions)
    assert planned == (["delete Job ns/rook-ceph-osd-prepare-n3"] if is_called_off else [])


def test_a_job_that_clears_up_after_a_killed_one_is_waited_for():
    without_a_group = {"group": {"bytes": 0, "free_bytes": 0}, "obstacle": "holds an OSD's logical volume"}
    survey = Survey((Disk("/dev/sdb", ["/dev/sdb"], 10**11, **without_a_group),))
    cluster = selecting({"name": "sdb", "config": {"encryptedDevice": "true"}})
    job = decide(OsdStep(), OsdState, cluster, fresh={"n3": survey}).actions[-1].means.wanted
    state = {"jobs": {"n3": Probe(job, Phase.PENDING)}, "stored": {"n3": replace(survey, preparing=True)}}
    assert targets(decide(OsdStep(), OsdState, cluster, **state).actions) == []


def test_a_job_of_the_first_release_that_has_not_started_is_called_off():
    cluster = selecting({"name": "sdb"})
    job = program_calls.prepare_job(cluster, "n3", [{"name": "/dev/sdb"}], ["/dev/sdb"])
    planned = decide(OsdStep(), OsdState, cluster, jobs={"n3": Probe(job, Phase.PENDING)})
    assert targets(planned.actions) == ["delete Job ns/rook-ceph-osd-prepare-n3"]


def test_a_survey_whose_log_is_gone_is_taken_again():
    job = program_calls.survey_job(running(), "n3", [])
    plan = decide(OsdStep(), OsdState, running(), jobs={"n3": Probe(job, Phase.SUCCEEDED, "half a li")})
    assert [str(action) for action in plan.actions] == ["delete Job ns/rook-ceph-osd-prepare-n3 (cut short)"]
