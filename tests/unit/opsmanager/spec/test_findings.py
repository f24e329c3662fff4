"""What is wrong with a spec is named by its field."""

import pytest

from plugins.module_utils._core.objects import dotted
from plugins.module_utils._core.validation import validate
from plugins.module_utils._opsmanager.spec.ops_manager import OpsManagerSpec
from tests.unit.opsmanager.world import layout, spec

BUCKET = {"name": "s3", "s3BucketName": "b", "s3BucketEndpoint": "s3.example.com"}


@pytest.mark.parametrize(
    ("wrong", "finding"),
    [
        (spec(version="8.0"), "version: must match"),
        (spec(version="4.4.0"), "version: must be 5.0.0 or later"),
        (spec({"members": 2}), "applicationDatabase.members: the members must number from 3 to 50, not 2"),
        (spec({"members": 8, "memberConfig": [{"votes": 1}] * 8}), "at most 7 members can vote"),
        (spec({"memberConfig": [{"votes": 0, "priority": "2"}]}), "priority: must be 0 for a member without a vote"),
        (spec({"memberConfig": [{"priority": "high"}]}), "priority: must be a number"),
        (spec({"memberConfig": [{"priority": "0"}] * 3}), "no member could become primary"),
        (spec({"credentials": "x"}), "applicationDatabase.credentials: is not supported"),
        (spec({"featureCompatibilityVersion": "8.0"}), "must be 7.0 or the release before it"),
        (spec({"featureCompatibilityVersion": 7.0}), "must be text (put it in quotes)"),
        (spec({"topology": "MultiCluster"}), "clusterSpecList: is required"),
        (spec({"clusterSpecList": layout(a=3)["clusterSpecList"]}), "needs topology MultiCluster"),
        (spec({**layout(), "clusterSpecList": [{"clusterName": "a", "members": 2}] * 2}), "'a' is given twice"),
        (spec({"additionalMongodConfig": {"storage.dbPath": "/x"}}), "storage.dbPath: follows from the rest"),
        (spec({"additionalMongodConfig": {"net": 1}}), "additionalMongodConfig.net: must be a mapping"),
        (spec({"security": {"certsSecretPrefix": "x"}}), "security.tls.ca: is required with TLS"),
        (spec(**layout(a=1)), "backup: is enabled but has no daemon"),
        (spec(backup={"s3Stores": [BUCKET]}), "s3SecretRef: is required unless irsaEnabled"),
        (
            spec(backup={"s3Stores": [{**BUCKET, "irsaEnabled": True, "objectLockEnabled": True}]}),
            "needs Ops Manager 8.0.19",
        ),
        (spec(backup={"encryption": {"kmip": {"server": {"url": "kmip", "ca": "ca"}}}}), "kmip.server.url: must match"),
        (spec(configuration={"a.b": "one\ntwo"}), "must be one line"),
        (spec(statefulSet={"spec": {"replicas": 2}}), "statefulSet.spec.replicas: cannot be overridden"),
        (spec(statefulSet={"spec": {"volumeClaimTemplates": 1}}), "volumeClaimTemplates: must be a list"),
        (spec(statefulSet={"spec": {"template": {"spec": {"containers": [{}]}}}}), "containers[0].name: is required"),
        (
            spec(statefulSet={"spec": {"template": {"spec": {"containers": [{"name": "a", "env": {"A": "b"}}]}}}}),
            "env: must be a list",
        ),
    ],
)
def test_a_wrong_spec_is_named_by_its_field(wrong, finding):
    typed, findings = validate(OpsManagerSpec, wrong)
    assert typed is None
    assert finding in "\n".join(f"{dotted(each.path)}: {each.text}" for each in findings)
