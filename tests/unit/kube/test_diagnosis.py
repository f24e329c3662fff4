from types import SimpleNamespace

import pytest

from plugins.module_utils._kube.api_types import JOB, POD
from plugins.module_utils._kube.diagnosis import find_troubles
from plugins.module_utils._kube.ownership import KIND_LABEL

LABELS = {KIND_LABEL: "Kind"}
UNSCHEDULABLE = {"conditions": [{"type": "PodScheduled", "reason": "Unschedulable", "message": "no room"}]}
NO_SANDBOX = {"phase": "Pending", "conditions": [{"type": "PodReadyToStartContainers", "status": "False"}]}
BACKING_OFF = {"waiting": {"reason": "CrashLoopBackOff"}}


def container(state, restarts=2, **last_ending):
    status = {"name": "c", "image": "i", "state": state, "restartCount": restarts}
    return {"containerStatuses": [{**status, "lastState": {"terminated": last_ending}}]}


def troubles(pod_status, event_reason):
    job = JOB.build("n", "j", LABELS, spec={"selector": {"matchLabels": LABELS}})
    pod = POD.build("n", "p", LABELS, status=pod_status)
    job["metadata"]["uid"] = pod["metadata"]["uid"] = "1"
    client = SimpleNamespace(items=lambda *_scope, **_selector: [{"reason": event_reason, "message": "the event"}])
    live = SimpleNamespace(client=client, of_kind=lambda *_scope: [pod] if pod_status else [])
    return [trouble.text for trouble in find_troubles(live, [job])]


@pytest.mark.parametrize(
    ("pod_status", "event_reason", "expected"),
    [
        (None, "FailedCreate", ["cannot create its pods: the event"]),
        (UNSCHEDULABLE, "", ["cannot be scheduled: no room"]),
        (UNSCHEDULABLE, "TriggeredScaleUp", []),
        (NO_SANDBOX, "FailedMount", ["cannot start: the event"]),
        (NO_SANDBOX, "Pulling", []),
        (container({"waiting": {"reason": "ErrImagePull"}}), "", ["cannot pull the image i: ErrImagePull"]),
        (container(BACKING_OFF, exitCode=1, reason="Error"), "", ["keeps crashing: container c, exit code 1, Error"]),
        (container(BACKING_OFF, exitCode=0), "", ["keeps crashing: container c, exit code 0"]),
        (container(BACKING_OFF, restarts=1, exitCode=1), "", []),
        (container(BACKING_OFF, exitCode=255, reason="Unknown"), "", []),
        (container({"running": {}}, exitCode=1), "", []),
        (container({"terminated": {"exitCode": 0}}), "", []),
    ],
)
def test_only_what_waiting_will_not_mend_is_a_trouble(pod_status, event_reason, expected):
    assert troubles(pod_status, event_reason) == expected
