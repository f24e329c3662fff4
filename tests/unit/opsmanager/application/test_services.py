"""Changing the application's Services."""

from plugins.module_utils._opsmanager.application import services
from tests.unit.opsmanager.world import asking, running, spec


def writes(before, after):
    state = asking(running(spec(**before)), spec(**after))
    return [str(action) for action in services.writes(state, state.application_workloads[0])]


def test_a_headless_service_is_made_again_to_get_an_address():
    assert writes({}, {"internalConnectivity": {"type": "ClusterIP"}}) == [
        "delete Service ns/om-svc (its address cannot change)",
        "create Service ns/om-svc",
    ]


def test_the_external_service_goes_when_the_spec_drops_it():
    before = {"externalConnectivity": {"type": "LoadBalancer"}}
    assert "delete Service ns/om-svc-ext (no longer wanted)" in writes(before, {})
    assert not [write for write in writes(before, before) if write.startswith("delete")]
