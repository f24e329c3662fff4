"""Deleting a Jaeger takes what holds its traces only with consent, and never takes a 403 for an empty list."""

import pytest

from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._jaeger import names
from plugins.module_utils._kube import destruction_guard
from plugins.module_utils._kube.ownership import owner_labels
from tests.unit.jaeger.cluster import HANDLE, JaegerCluster
from tests.unit.support.small_cluster import manifest

OF_THE_STORAGE = {"metadata": {"labels": owner_labels(Ref("Jaeger", "ns", "j"), names.STORAGE_PART)}}
KAFKA = merged(manifest("kafka.strimzi.io/v1", "Kafka", "j"), OF_THE_STORAGE)
CERTIFICATES = merged(manifest("v1", "Secret", "j-master-certs"), OF_THE_STORAGE)


class LockedCluster(JaegerCluster):
    def delete(self, body, *arguments, **options):
        if body["metadata"].get("labels") == OF_THE_STORAGE["metadata"]["labels"]:
            destruction_guard.require_allowed(f"delete {Ref.of(body)}")
        super().delete(body, *arguments, **options)


def test_a_storage_and_its_keys_go_only_as_destruction_with_consent():
    cluster = LockedCluster(KAFKA, CERTIFICATES).running({})
    assert not cluster.tear_down(confirm_delete=["Jaeger/ns/another"]).get("failed")
    assert (cluster.names("Deployment"), cluster.names("Kafka") + cluster.names("Secret")) == (
        [],
        ["j", "j-master-certs"],
    )
    assert not cluster.tear_down(confirm_delete=[HANDLE]).get("failed")
    assert cluster.names("Kafka") + cluster.names("Secret") == []


@pytest.mark.parametrize("check", [False, True])
def test_a_confirmed_deletion_is_refused_where_the_storage_cannot_be_listed(check):
    cluster = JaegerCluster(KAFKA, CERTIFICATES, forbidden=["kafkas"]).running({})
    cluster.writes.clear()
    assert "may not list kafkas" in cluster.tear_down(confirm_delete=[HANDLE], check=check)["msg"]
    assert cluster.writes == []


def test_a_plain_deletion_says_what_it_could_not_look_for():
    cluster = JaegerCluster(KAFKA, manifest("route.openshift.io/v1", "Route", "other"))
    cluster.running({"ingress": {"openshift": {"delegateUrls": "{}"}}})
    cluster.forbidden = ["kafkas", "clusterrolebindings"]
    warnings = "\n".join(cluster.tear_down()["warnings"])
    assert "may not list kafkas" in warnings
    assert "ClusterRoleBinding ns-j-oauth-proxy-auth-delegator" in warnings
    assert cluster.names("Deployment") == []
