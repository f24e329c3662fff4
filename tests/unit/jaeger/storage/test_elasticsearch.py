"""A provisioned Elasticsearch."""

import json

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._jaeger.instance import OPENSHIFT_ELASTICSEARCH
from tests.unit.jaeger.world import World


@pytest.mark.parametrize(("policy", "replicas"), [("Zero", 0), ("Single", 1), ("Multiple", 2), ("Full", 4)])
def test_the_redundancy_policy_sets_the_index_replicas(policy, replicas):
    cluster = {"nodeCount": 5, "redundancyPolicy": f"{policy}Redundancy"}
    world = World({"strategy": "production", "storage": {"type": "elasticsearch", "elasticsearch": cluster}})
    assert {f"--es.num-replicas={replicas}", "--es.num-shards=5"} <= set(world.container("j-collector")["args"])


@pytest.mark.parametrize("surroundings", [{}, {"elasticsearch_api": OPENSHIFT_ELASTICSEARCH}])
def test_elasticsearch_never_moves_to_other_volumes(surroundings):
    def world(volume, existing=()):
        storage = {"type": "elasticsearch", "elasticsearch": {"storage": volume}}
        return World({"strategy": "production", "storage": storage}, existing=existing, **surroundings)

    running = [world({"size": "5Gi", "storageClassName": "a"}).get("Elasticsearch", "elasticsearch")]
    assert "9Gi" in json.dumps(world({"size": "9Gi", "storageClassName": "a"}, running).objects)
    for volume in ({}, {"size": "5Gi", "storageClassName": "b"}):
        with pytest.raises(Refusal, match="without its data"):
            world(volume, running)
