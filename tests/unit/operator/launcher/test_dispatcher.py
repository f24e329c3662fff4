"""The dispatcher, with no run ever starting."""

import threading
import time

from launcher.events import Event
from launcher.runtime import EVENTS_AT_ONCE
from launcher.scheduling import dispatcher
from plugins.module_utils._core.objects import Ref
from tests.unit.operator.operated_cluster import settings_with


def test_deletions_cannot_keep_all_of_a_kinds_workers_waiting(monkeypatch):
    monkeypatch.setattr(dispatcher.Watches, "start_those_of", lambda _watches, _kind: None)
    stuck, answers = dispatcher.Dispatcher(settings_with(), ["Jaeger"], None, None), []

    def delete(name):
        answers.append(stuck.handle(Event(Ref("Jaeger", "ns", name), True, False)))

    for number in range(EVENTS_AT_ONCE):
        threading.Thread(target=delete, args=[f"j{number}"], daemon=True).start()
    deadline = time.monotonic() + 20
    while len(answers) < EVENTS_AT_ONCE / 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert [answer.outcome for answer in answers] == ["waiting"] * (EVENTS_AT_ONCE // 2)
    assert b'workqueue_depth{controller="jaeger-controller",name="jaeger-controller"} 8.0' in stuck.render_metrics()
