"""Which members of etcd are defragmented, and in what order."""

import json

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._engine.context import Context
from plugins.module_utils._platform import etcd, etcdctl


def test_only_members_past_the_threshold_are_due_and_the_leader_is_last():
    mib, limits = 2**20, {"min_size_mib": 100, "threshold_percent": 45}
    sizes = {"leader": (200, 50), "dense": (200, 150), "small": (50, 1), "sparse": (200, 110)}
    members = [etcd.Member(name, "", size * mib, used * mib, name == "leader") for name, (size, used) in sizes.items()]
    assert [each.name for each in etcd.due(members, False, limits)] == ["sparse", "leader"]
    assert [each.name for each in etcd.due(members, True, limits)] == ["small", "sparse", "leader"]


def test_an_alarm_for_corruption_is_never_cleared():
    answers = {"member": {"members": []}, "alarm": {"alarms": [{"alarm": 1}, {"alarm": 2}]}}
    with pytest.raises(Refusal, match="corruption"):
        etcd.observe(etcdctl.Etcdctl("", lambda _at, arguments, _seconds: json.dumps(answers[arguments[0]])))


@pytest.mark.parametrize("check_mode", [False, True])
def test_all_members_are_asked_between_two_defragmentations_and_the_alarm_is_cleared_last(check_mode, monkeypatch):
    commands = []

    def run(at, arguments, _seconds):
        command = " ".join(word for word in arguments if not word.startswith("--"))
        if command in ("member list", "defrag", "alarm disarm"):
            commands.append(f"{command} {at}")
        if command == "endpoint status":
            status = {"header": {"member_id": int(at)}, "dbSize": 100, "dbSizeInUse": 10, "leader": 1}
            return json.dumps([{"Status": status}])
        members = [{"name": f"m{number}", "ID": number, "clientURLs": [str(number)]} for number in (1, 2)]
        return json.dumps({"members": members, "alarms": [{"alarm": 1}]})

    monkeypatch.setattr(etcdctl, "here", lambda _endpoints, _files: etcdctl.Etcdctl("all", run))
    defaults = {name: option.get("default") for name, option in etcd.Defragment.options.items()}
    params = {**defaults, "endpoints": ["all"], "pause_seconds": 0}
    result = etcd.Defragment().run(Context(params, (), check_mode=check_mode))

    assert [entry["target"] for entry in result["plan"]] == ["the member m2", "the member m1", "the space alarm"]
    look = "member list all"
    assert commands == ([look] if check_mode else [look, "defrag 2", look, "defrag 1", look, "alarm disarm all"])
