"""The queue's metrics, under the names that an operator written with controller-runtime gives its own."""

from __future__ import annotations

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._operator.reconcile.job import Answer, Outcome

from .batch import Batch

_RESULTS = {
    Outcome.READY: "success",
    Outcome.GONE: "success",
    Outcome.WAITING: "requeue_after",
    Outcome.ALONE: "requeue",
    Outcome.REFUSED: "error",
    Outcome.FAILED: "error",
}
_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


def _controller(kind: str) -> str:
    return f"{kind.lower()}-controller"


class Metrics:
    def __init__(self, kinds: list[str]) -> None:
        self._kinds = kinds
        registry = self._registry = CollectorRegistry()
        of_a_controller, of_a_queue = ["controller"], ["controller", "name"]

        def counter(name: str, text: str, labels: list[str]) -> Counter:
            return Counter(name, text, labels, registry=registry)

        def gauge(name: str, text: str, labels: list[str]) -> Gauge:
            return Gauge(name, text, labels, registry=registry)

        def histogram(name: str, text: str, labels: list[str]) -> Histogram:
            return Histogram(name, text, labels, registry=registry, buckets=_BUCKETS)

        self._reconciles = counter("controller_runtime_reconcile", "Reconciles.", ["controller", "result"])
        self._errors = counter("controller_runtime_reconcile_errors", "Refused or failed ones.", of_a_controller)
        self._time = histogram("controller_runtime_reconcile_time_seconds", "Time of a reconcile.", of_a_controller)
        self._workers = gauge("controller_runtime_active_workers", "Runs under way.", of_a_controller)
        self._retries = counter("workqueue_retries", "Reconciles to be tried again after an error.", of_a_queue)
        self._depth = gauge("workqueue_depth", "Resources that are due and wait for a run.", of_a_queue)
        self._unfinished = gauge("workqueue_unfinished_work_seconds", "Age of the runs under way.", of_a_queue)
        self._work = histogram("workqueue_work_duration_seconds", "Time of a run.", of_a_queue)
        self._playbooks = counter("daytwo_playbooks", "Runs that needed a playbook.", of_a_controller)

        # A series that begins at zero lets a query see the first error as an increase.
        for name in map(_controller, kinds):
            for result in _RESULTS.values():
                self._reconciles.labels(name, result)
            for by_controller in (self._errors, self._time, self._playbooks):
                by_controller.labels(name)
            for by_queue in (self._retries, self._work):
                by_queue.labels(name, name)

    def count(self, kind: str, answers: Sequence[Answer], seconds: float, had_a_playbook: bool) -> None:
        name = _controller(kind)
        self._work.labels(name, name).observe(seconds)
        if had_a_playbook:
            self._playbooks.labels(name).inc()
        for answer in answers:
            result = _RESULTS[Outcome(answer.outcome)]
            self._reconciles.labels(name, result).inc()
            self._time.labels(name).observe(seconds)
            if result == "error":
                self._errors.labels(name).inc()
                self._retries.labels(name, name).inc()

    def render(self, due: Sequence[Ref], running: Sequence[Batch], now: float) -> bytes:
        for kind in self._kinds:
            name = _controller(kind)
            ages = [now - batch.started for batch in running if batch.kind == kind]
            self._workers.labels(name).set(len(ages))
            self._unfinished.labels(name, name).set(sum(ages))
            self._depth.labels(name, name).set(sum(ref.kind == kind for ref in due))
        return generate_latest(self._registry)
