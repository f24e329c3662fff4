"""An older record, a missing server or a changed Secret lets no change that loses traces pass unasked."""

import pytest

from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._engine.context import Operation
from plugins.module_utils._jaeger.all_steps import STEPS
from plugins.module_utils._jaeger.reports.status import status
from tests.unit.jaeger.cluster import HANDLE, RECORD, JaegerCluster, jaeger
from tests.unit.jaeger.world import ES, production
from tests.unit.support.small_cluster import manifest

CONSENT = f"add -e confirm_change={HANDLE}"
ONE_SERVER = {"storage": ES}


def cleaner(**settings):
    return merged(ONE_SERVER, {"storage": {"esIndexCleaner": settings}})


class Status(Operation):
    options = STEPS[0].options

    def run(self, context):
        ref = Ref("Jaeger", "ns", "j")
        return status(ref, context.look([ref]), context)


@pytest.mark.parametrize("is_of_the_first_release", [False, True])
def test_an_older_record_does_not_bring_the_index_cleaner_back(is_of_the_first_release):
    def leave(spec):
        cluster.running(spec)
        return (cluster.as_the_first_release_left_it() if is_of_the_first_release else cluster).find("Secret", RECORD)

    cluster = JaegerCluster()
    older = leave(ONE_SERVER)
    leave(cleaner(enabled=False))
    cluster.add(older)
    assert "deleted after 7 d" in cluster.refusal(ONE_SERVER)
    assert cluster.running(cleaner(enabled=False)).names("CronJob") == ["j-spark-dependencies"]


def test_a_shorter_life_needs_consent_while_the_servers_are_gone():
    cluster = JaegerCluster().running(ONE_SERVER)
    cluster.remove("Deployment", "j")
    assert CONSENT in cluster.refusal(cleaner(numberOfDays=1))


def test_status_does_not_miss_the_servers_of_an_older_record():
    cluster = JaegerCluster().running(production())
    older = cluster.find("Secret", RECORD)
    cluster.running(ONE_SERVER).add(older)
    assert cluster.step(Status(), [jaeger({})])["summary"].startswith("all-in-one 1/1; its record is lost or out of")


@pytest.mark.parametrize(("server", "has_record"), [("query", True), ("query", False), ("collector", True)])
def test_a_server_that_was_deleted_comes_back_elsewhere_only_with_consent(server, has_record):
    cluster = JaegerCluster().running(production())
    cluster.remove("Deployment", f"j-{server}")
    if not has_record:
        cluster.remove("Secret", RECORD)
    moved = production(**{server: {"options": {"es.index-prefix": "z"}}})
    assert "es.index-prefix from none to z" in cluster.refusal(moved)
    assert cluster.converge(production(), check=True)["msg"] == ""


def test_a_server_that_a_failed_first_run_never_made_has_no_traces():
    cluster = JaegerCluster()
    cluster.pods_start = False
    cluster.running(production(storage={"options": {"es.server-urls": "http://slip"}})).remove("Deployment", "j-query")
    assert cluster.converge(production(), check=True)["msg"] == ""


@pytest.mark.parametrize(("version", "edited"), [("1.x", {"ES_INDEX_PREFIX": "two"}), ("2.x", {"OTHER": "x"})])
def test_a_secret_that_changed_since_the_first_release_started_the_pods_needs_consent(version, edited):
    spec = merged(ONE_SERVER, {"version": version, "storage": {"secretName": "s"}})
    cluster = JaegerCluster(manifest("v1", "Secret", "s", data=encoded({"ES_INDEX_PREFIX": "one"})))
    cluster.running(spec).as_the_first_release_left_it()
    assert cluster.converge(spec, check=True)["msg"] == ""
    cluster.find("Secret", "s")["data"] = encoded(edited)
    message = cluster.refusal(spec)
    assert "the Secret s" in message
    assert CONSENT in message
    assert cluster.running(spec, confirm_change=[HANDLE]).plan(spec) == []


def test_a_new_file_of_our_own_is_not_taken_for_a_changed_secret():
    spec = merged(ONE_SERVER, {"storage": {"secretName": "s"}})
    cluster = JaegerCluster(manifest("v1", "Secret", "s", data=encoded({"ES_INDEX_PREFIX": "one"})))
    cluster.running(spec).as_the_first_release_left_it()
    assert cluster.converge(spec | {"ui": {"options": {"archiveEnabled": False}}})["msg"] == ""


@pytest.mark.parametrize("has_record", [True, False])
def test_a_server_whose_configuration_is_gone_relies_on_the_record_or_on_consent(has_record):
    spec = production(version="2.x")
    cluster = JaegerCluster().running(spec).as_the_first_release_left_it()
    cluster.remove("ConfigMap", "j-collector-configuration")
    if has_record:
        assert cluster.plan(spec)
    else:
        cluster.remove("Secret", RECORD)
        assert "it cannot be told where the stored traces are" in cluster.refusal(spec)
