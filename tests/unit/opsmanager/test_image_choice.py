"""A run that forgets the variables for images changes no pod."""

import pytest

from plugins.module_utils._opsmanager.steps import (
    acceptance,
    appdb,
)
from tests.unit.opsmanager.world import ADMIN, RECORD, as_stored, spec
from tests.unit.support.small_cluster import SmallCluster, manifest

RESOURCE = manifest("mongodb.com/v1", "MongoDBOpsManager", "om", spec=spec())
GIVEN = {
    "image_overrides": {"quay.io/mongodb/": "mirror.example/"},
    "image_pull_secrets": ["login"],
    "agent_image": "quay.io/mongodb/mongodb-agent:1",
}


def template_after(cluster, **variables):
    for step in (acceptance.InstanceStep(), appdb.AppDbStep()):
        assert not cluster.run(step, [RESOURCE], wait_ready=False, **variables).get("failed")
    return cluster.find("StatefulSet", "om-db")["spec"]["template"]["spec"]


def with_fields(value):
    return {f"f:{key}": with_fields(item) for key, item in value.items()} if isinstance(value, dict) else {}


class Applying(SmallCluster):
    def apply(self, body, **query):
        stored = as_stored(body)
        stored["metadata"]["managedFields"][0]["fieldsV1"] = with_fields(body)
        stored["metadata"]["annotations"] = body["metadata"]["annotations"]
        return body if query else self.add(stored)


@pytest.mark.parametrize("is_stored", [True, False], ids=["stored", "from the last release"])
def test_forgotten_images_and_pull_secrets_stay_until_others_are_given(is_stored):
    cluster = Applying(ADMIN)
    first = template_after(cluster, **GIVEN)
    assert first["containers"][1]["image"] == "mirror.example/mongodb-agent:1"
    for key in () if is_stored else ("image_settings", "agent_image"):
        cluster.find("Secret", RECORD)["data"].pop(key, None)
    assert template_after(cluster) == first
    cleared = template_after(cluster, image_overrides={}, image_pull_secrets=[], agent_image="")
    assert "mirror.example" not in str(cleared)
    assert "imagePullSecrets" not in cleared
