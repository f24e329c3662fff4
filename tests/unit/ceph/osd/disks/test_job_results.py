"""What becomes of the Jobs that survey and prepare disks."""

import pytest

from plugins.module_utils._ceph.osd.disks import raw_osds
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._engine.probes import Phase, Probe
from tests.unit.ceph.world import (
    decide,
    edited,
    running,
    targets,
)


@pytest.mark.parametrize(("selected", "expected"), [("sdb", []), ("sdc", ["delete Job ns/rook-ceph-osd-prepare-n3"])])
def test_a_job_that_has_not_started_follows_the_spec(selected, expected):
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "devices": [{"name": selected}]}]})
    job = raw_osds.prepare_job(cluster, "n3", [{"name": "/dev/sdb"}], ["/dev/sdb"])
    assert targets(decide(OsdStep(), OsdState, cluster, jobs={"n3": Probe(job, Phase.PENDING)}).actions) == expected


def test_a_survey_whose_log_is_gone_is_taken_again():
    job = raw_osds.survey_job(running(), "n3", [])
    plan = decide(OsdStep(), OsdState, running(), jobs={"n3": Probe(job, Phase.SUCCEEDED, "half a li")})
    assert [str(action) for action in plan.actions] == ["delete Job ns/rook-ceph-osd-prepare-n3 (cut short)"]
