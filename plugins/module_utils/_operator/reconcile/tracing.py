"""A reconcile and its steps as OpenTelemetry spans."""

from __future__ import annotations

from collections.abc import Sequence

from ..._core.objects import Json, Ref
from ..catalog import NAME

_EXPORT_SECONDS = 2


def _nanoseconds(seconds: float) -> int:
    return int(seconds * 1e9)


def export(endpoint: str, ref: Ref, started: float, outcome: str, steps: Sequence[Json]) -> None:
    """Sends one span for the reconcile, with one inside it for each step."""
    # Only the operator's image has these, and only a traced reconcile pays for loading them.
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": NAME}))
    exporter = OTLPSpanExporter(f"{endpoint.rstrip('/')}/v1/traces", timeout=_EXPORT_SECONDS)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    tracer = provider.get_tracer(NAME)
    about = {"k8s.namespace.name": ref.namespace, "daytwo.name": ref.name, "daytwo.outcome": outcome}
    with tracer.start_as_current_span(f"reconcile {ref.kind}", attributes=about, start_time=_nanoseconds(started)):
        for step in steps:
            counts = {"daytwo.actions": len(step["plan"])}
            span = tracer.start_span(step["name"], attributes=counts, start_time=_nanoseconds(step["started"]))
            span.set_status(trace.StatusCode.ERROR if step["failed"] else trace.StatusCode.UNSET)
            span.end(_nanoseconds(step["ended"]))
    provider.shutdown()
