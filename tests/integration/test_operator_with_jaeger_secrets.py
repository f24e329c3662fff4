"""Known values go wherever a Jaeger can hold a secret, and the operator may show none, however loud it is."""

import json

import pytest

from tests.integration.operator_support import events, reaches, status, submit, submit_past_admission
from tests.integration.support import eventually, ok
from tests.lab import operating, operator_image
from tests.lab.processes import LabError, kubectl
from tests.unit.support.planting import MARK, resources_with_secrets

pytestmark = pytest.mark.long


def test_the_status_the_events_a_denial_and_the_log_show_no_secret(namespace):
    operator_image.load()
    ok(operating.install(settings={"log-level": "debug"}, operator_components=["jaeger"]))
    (jaeger,) = [body for body in resources_with_secrets(1, namespace) if body["kind"] == "Jaeger"]
    submit_past_admission(jaeger)
    shown = [eventually(lambda: status(jaeger)["message"] and status(jaeger))]

    jaeger["spec"]["storage"]["options"][f"password:x{MARK}"] = {"a": ["b", {}]}
    with pytest.raises(LabError, match="denied the request") as denied:
        submit(jaeger)
    # kubectl itself repeats the patch that it has sent.
    shown.append(str(denied.value).rpartition("denied the request")[2])

    submit_past_admission(jaeger)
    shown += [reaches(jaeger, "Stalled"), eventually(lambda: events(jaeger))]
    log = kubectl("-n", operating.NAMESPACE, "logs", f"deploy/{operating.NAME}")
    assert "TASK [" in log
    assert MARK not in json.dumps(shown)
    assert [line[:300] for line in log.splitlines() if MARK in line] == []
