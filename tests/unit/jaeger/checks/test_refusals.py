"""A spec that cannot work is refused, and what has no effect is named."""

import pytest

from plugins.module_utils._core.errors import Refusal
from tests.unit.jaeger.world import World, production, streaming


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"ingress": {"security": "oauth-proxy"}}, "needs OpenShift"),
        ({"storage": {"type": "elasticsearch"}}, "no es.server-urls"),
        ({"strategy": "production", "storage": {"type": "opensearch"}}, "no es.server-urls"),
        ({"storage": {"type": "grpc"}}, "no grpc-storage.server"),
        ({"allInOne": {"image": "jaegertracing/jaeger:2.12.0"}}, "needs spec.version"),
        ({"allInOne": {"options": {"admin.http.host-port": "web"}}}, "must end in a port"),
        ({"volumeMounts": [{"name": "a", "mountPath": "/a"}]}, "not among the volumes"),
    ],
)
def test_what_cannot_work_is_refused(spec, message):
    with pytest.raises(Refusal, match=message):
        World(spec)


@pytest.mark.parametrize(
    ("spec", "warning"),
    [
        ({"allInOne": {"options": {"processor.jaeger-compact.workers": 1}}}, "no agent since 1.63"),
        (production(storage={"esRollover": {"readTTL": "1h"}}), "without es.use-aliases"),
        (production(storage={"elasticsearch": {"nodeCount": 5}}), "no cluster is provisioned"),
        (production(storage={"options": {"es.token-file": "/t"}}), "do not know the option es.token-file"),
        ({"agent": {"hostNetwork": True}}, "no effect on sidecars"),
        ({"ingress": {"openshift": {"sar": "{}"}}}, "the UI is open"),
        ({"version": 2, "storage": {"options": {"memory.max-traces": 0}}}, "needs a limit"),
        ({"version": 2, "allInOne": {"image": "mirror/all-in-one:latest"}}, "it is one of v1"),
    ],
)
def test_what_has_no_effect_is_named(spec, warning):
    (only,) = World(spec).warnings
    assert warning in only


def test_streaming_needs_brokers_on_both_sides():
    with pytest.raises(Refusal, match=r"ingester.options has no kafka.consumer.brokers"):
        World(streaming() | {"ingester": {}})
