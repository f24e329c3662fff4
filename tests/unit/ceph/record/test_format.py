"""The format of the record."""

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, encoded
from plugins.module_utils._engine.record import Record
from tests.unit.ceph.world import (
    REF,
)


def test_a_record_from_a_newer_release_is_refused():
    secret = {"data": encoded({"format": "2"})}
    with pytest.raises(Refusal, match="upgrade this collection"):
        Record.among({Ref("Secret", "ns", "daytwo-cephcluster-c"): secret}, REF)
