from types import SimpleNamespace

import pytest

from plugins.module_utils._engine import probes
from plugins.module_utils._engine.probes import Phase, observe_probe
from plugins.module_utils._kube.client import ApiError


def ended(code, reason=""):
    return {"terminated": {"exitCode": code, "reason": reason}}


@pytest.mark.parametrize(
    ("state", "log", "phase"),
    [
        ({}, "", Phase.PENDING),
        ({"running": {"startedAt": "now"}}, "", Phase.RUNNING),
        (ended(0), "answer", Phase.SUCCEEDED),
        (ended(1), "trouble", Phase.FAILED),
        (ended(137, "OOMKilled"), "", Phase.FAILED),
        (ended(137), "half an answer", Phase.LOST),
        (ended(0), "", Phase.LOST),
        (ended(0), "unable to retrieve container logs for x", Phase.LOST),
        (ended(0), None, Phase.LOST),
    ],
)
def test_a_probe_has_succeeded_only_if_its_answer_can_be_read(state, log, phase, monkeypatch):
    def read_log(*_where):
        if log is None:
            raise ApiError(404, "not found")
        return log

    monkeypatch.setattr(probes, "read_log", read_log)
    monkeypatch.setattr(probes, "selects", lambda _job, _pod: True)
    pod = {"kind": "Pod", "metadata": {"name": "p"}, "status": {"containerStatuses": [{"name": "c", "state": state}]}}
    live = SimpleNamespace(client=None, of_kind=lambda *_which: [pod])
    assert observe_probe({"metadata": {"namespace": "ns"}}, live).phase is phase
