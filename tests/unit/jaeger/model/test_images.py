"""No server and no agent falls back to a public image because a run was not given the overrides."""

import pytest

from tests.unit.jaeger.cluster import RECORD, JaegerCluster
from tests.unit.jaeger.sidecars.test_sweep import NOTHING, shop

SERVER, AGENT = "jaegertracing/all-in-one", "jaegertracing/jaeger-agent"
DIGEST, PATCHED = f"{SERVER}@sha256:{'a' * 64}", f"{SERVER}:1.75.0-patched"


def images(cluster):
    return cluster.container("j")["image"], cluster.record()["sidecar"]["container"]["image"]


@pytest.mark.parametrize(
    "overrides",
    [
        {SERVER: "corp/aio:1.75.0", AGENT: "corp/agent:1.62.0"},
        {SERVER: "corp/all-in-one:1.75.0"},
        {SERVER: DIGEST, AGENT: f"{AGENT}:1.60.0"},
        {SERVER: PATCHED},
    ],
)
def test_what_the_first_release_ran_stays(overrides):
    cluster = JaegerCluster().running({}, image_overrides=overrides).as_the_first_release_left_it()
    before = images(cluster)
    assert images(cluster.running({})) == before


@pytest.mark.parametrize("is_lost", [True, False])
@pytest.mark.parametrize("overrides", [{AGENT: "corp/agent:1"}, {SERVER: DIGEST}, {SERVER: f"{SERVER}:1.74.0"}])
def test_the_servers_tell_the_settings_that_the_record_does_not(overrides, is_lost):
    cluster = JaegerCluster().running({})
    older = cluster.find("Secret", RECORD)
    before = cluster.running({}, image_overrides=overrides, image_pull_secrets=["pull"]).record()
    cluster.remove("Secret", RECORD)
    if not is_lost:
        cluster.add(older)
    assert [line.split()[0] for line in cluster.plan({})] == ["store"]
    assert cluster.record() == before


@pytest.mark.parametrize("overrides", [{AGENT: "corp/agent:1"}, {SERVER: DIGEST}, {SERVER: PATCHED}])
def test_with_no_record_and_no_note_the_overrides_must_be_given(overrides):
    cluster = JaegerCluster(shop()).running({}, image_overrides=overrides)
    cluster.sweep(NOTHING)
    application = cluster.remove("Deployment", "shop")
    cluster.as_the_first_release_left_it().remove("Secret", RECORD)
    cluster.add(application)
    assert "Give image_overrides once" in cluster.refusal({})
    assert cluster.running({}, image_overrides=overrides).sweep(NOTHING)["plan"] == []
