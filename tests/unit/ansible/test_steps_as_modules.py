"""What a step knows when the action plugin sends it to an ordinary module."""

import json
import os
from types import SimpleNamespace

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._ansible import module
from plugins.module_utils._engine.context import Context, Operation
from plugins.module_utils._engine.memory import Memory, open_journal
from plugins.module_utils._engine.options import MANIFEST_OPTIONS
from plugins.module_utils._kinds import KINDS
from plugins.plugin_utils._remote import OrdinaryModule
from tests.unit.ceph.world import SPEC
from tests.unit.support.small_cluster import manifest

CLUSTER = manifest("ceph.rook.io/v1", "CephCluster", "c", spec=SPEC)


class WhatItWasGiven(Operation):
    options = MANIFEST_OPTIONS

    def run(self, context):
        return {"are_accepted": context.manifests.are_accepted, "refs": list(map(str, context.manifests.refs()))}


def as_module(operation, context, monkeypatch, async_seconds):
    """Both ends are real. In Ansible's place, the arguments and the result go through JSON."""

    def execute_module(_name, module_args, _task_vars):
        result = {}
        validated = ArgumentSpecValidator(operation.options).validate(json.loads(json.dumps(module_args)))
        ansible = SimpleNamespace(
            params=validated.validated_parameters, check_mode=False, _diff=False, warn=print, exit_json=result.update
        )
        monkeypatch.setattr(module, "_DiscreetModule", lambda **_options: ansible)
        module.run_module(operation)
        return json.loads(json.dumps(result))

    task = SimpleNamespace(async_val=async_seconds, become=True)
    controller = SimpleNamespace(task=task, is_connection_local=True, execute_module=execute_module)
    ordinary = OrdinaryModule(controller, "a_step", operation, playbook_pid=os.getpid())
    return ordinary.run({"manifests": "a reference"}, context, {})


@pytest.mark.parametrize("async_seconds", [0, 60])
@pytest.mark.parametrize("is_a_heal", [True, False])
def test_a_module_knows_whether_it_heals_or_applies(monkeypatch, is_a_heal, async_seconds):
    manifests = {"resources": [CLUSTER], "objects": [], "default_namespace": "ns", "warnings": []}
    with open_journal() as journal:
        memory = Memory(journal, "run")
        memory.put("manifests", {**manifests, "are_accepted": is_a_heal})
        result = as_module(WhatItWasGiven(), Context({}, KINDS, memory=memory), monkeypatch, async_seconds)
    assert (result["are_accepted"], result["refs"]) == (is_a_heal, ["CephCluster ns/c"])
