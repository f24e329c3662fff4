"""CephFilesystemSubVolumeGroup."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.csi.feeding import Readers
from plugins.module_utils._ceph.services.subvolume_group import SubVolumeGroup
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.services.support import commands, said, service, with_filesystem
from tests.unit.ceph.world import reporting, running, targets


def test_the_plan_that_starts_a_file_system_again_names_the_managers_restart():
    cluster = reporting(running(), mds_map={"filesystems": [{"mdsmap": {"fs_name": "fs", "max_mds": 0}}]})
    plan = SubVolumeGroup().plan(service(SubVolumeGroup, {"filesystemName": "fs"}, cluster, extras={"csi": Readers()}))
    assert (targets(plan.later)[0], bool(plan.unverified)) == ("restart the active manager", True)


def existing_group(given):
    record = {"spec": given, "group": {"vol_name": "fs", "group_name": "a"}, "pinning": {"distributed": 1}}
    answers = {"info": said({"data_pool": "fs-data0", "bytes_quota": "infinite"})}
    cluster = with_filesystem(running())
    return service(SubVolumeGroup, given, cluster, record=record, answers=answers, extras={"csi": Readers()})


def test_a_group_that_is_as_its_record_says_gets_no_command_and_no_new_record():
    plan = SubVolumeGroup().plan(existing_group({"filesystemName": "fs"}))
    assert [str(action) for action in plan.all_actions] == ["create ConfigMap ns/rook-ceph-csi-config"]


def test_another_type_of_pin_turns_the_earlier_one_off():
    plan = SubVolumeGroup().plan(existing_group({"filesystemName": "fs", "pinning": {"export": 0}}))
    pins = [(command["arguments"]["pin_type"], command["arguments"]["pin_setting"]) for command in commands(plan)]
    assert pins == [("distributed", "0"), ("export", "0")]


@pytest.mark.parametrize("change", [{"name": "b"}, {"dataPoolName": "other"}])
def test_a_group_cannot_move(change):
    with pytest.raises(Refusal, match="cannot change"):
        SubVolumeGroup().plan(existing_group({"filesystemName": "fs", **change}))


def default_group(given, record=None, **answers):
    answers = {"info": said({"data_pool": "fs-data0", "bytes_quota": "infinite"}), **answers}
    cluster = with_filesystem(running())
    return service(SubVolumeGroup, given, cluster, "csi", record=record, answers=answers, extras={"csi": Readers()})


def test_the_group_that_came_with_the_file_system_is_given_its_settings_and_needs_no_adoption():
    plan = SubVolumeGroup().plan(default_group({"filesystemName": "fs", "dataPoolName": "fast", "quota": "1Gi"}))
    assert targets(plan.all_actions)[:3] == [
        f"set the {setting} of the subvolume group csi" for setting in ("quota", "data pool", "pinning")
    ]


@pytest.mark.parametrize(("subvolumes", "prefixes"), [([], []), ([{"name": "v"}], ["fs subvolume rm"])])
def test_deleting_its_resource_empties_that_group_and_leaves_it(subvolumes, prefixes):
    group = replace(default_group({"filesystemName": "fs"}, subvolumes=said(subvolumes)), confirmed=True)
    actions = [getattr(action, "means", action) for action in SubVolumeGroup().removal(group).all_actions]
    assert [
        command["arguments"]["prefix"] for action in actions for command in getattr(action, "commands", ())
    ] == prefixes


def test_a_group_cannot_take_the_cluster_id_of_the_default_group():
    given = {"filesystemName": "fs", "clusterID": "ns"}
    new = service(SubVolumeGroup, given, with_filesystem(running()), extras={"csi": Readers()})
    with pytest.raises(Refusal, match="leads to the subvolume group csi"):
        SubVolumeGroup().plan(new)
