"""The listings that the tasks of one run share."""

import json

import pytest

from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._engine.operated import listings
from plugins.module_utils._kube.api_types import DEPLOYMENT, LEASE, SECRET
from plugins.module_utils._kube.client import Client


@pytest.fixture
def reads(monkeypatch):
    paths = []

    def request(_client, method, path, *_arguments, **_options):
        if method == "GET":
            paths.append(path.rpartition("/")[2])
        return json.dumps({"items": [], "resources": [{"kind": "Route", "name": "routes", "namespaced": True}]})

    monkeypatch.setattr(Client, "request", request)
    return paths


def look(memory):
    """As a new task would."""
    client = listings.ClientThatReadsOnce(None, memory)
    for api in (DEPLOYMENT, SECRET, LEASE):
        client.items(api, "ns")
    assert client.served("route.openshift.io/v1", fresh=True)["Route"].plural == "routes"
    return client


def test_a_second_look_asks_only_for_leases_and_what_was_written(reads):
    memory = Memory()
    client = look(memory)
    reads.clear()
    client.patch(SECRET.build("ns", "record"), {})
    look(memory)
    assert reads == ["secrets", "leases"]


def test_all_is_read_again_under_a_new_lease_and_after_a_while(reads, monkeypatch):
    memory = Memory()
    look(memory)
    listings.forget_listings(memory)
    look(memory)
    later = listings.time.monotonic() + 3
    monkeypatch.setattr(listings.time, "monotonic", lambda: later)
    look(memory)
    assert reads == ["deployments", "secrets", "leases", "v1"] * 3
