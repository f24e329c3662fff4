"""Telling member clusters apart, and holding the keys in each, against API servers in a dict."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import dig
from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._opsmanager.clusters import access
from plugins.module_utils._opsmanager.guards.dry_runs import DryRun
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    teardown,
)
from tests.unit.opsmanager.world import ADMIN, RECORD, REF, asking, claim, holding, layout, running, spec
from tests.unit.support.small_cluster import SmallCluster, manifest

SPREAD = layout(a=2, b=2, c=1)
RESOURCE = manifest("mongodb.com/v1", "MongoDBOpsManager", "om", spec=spec(SPREAD))
FINALIZER = "daytwo.io/disaster-protection"


def server(*bodies, **options):
    own = [manifest("v1", "Namespace", "ns", ""), manifest("v1", "ServiceAccount", "default")]
    return SmallCluster(*own, *bodies, **options)


@pytest.fixture
def central(monkeypatch):
    """Its `members` are all reached at its own address, as through an access proxy."""
    made = server(ADMIN)
    made.members = {name: server() for name in "abc"}

    def context_of(context, _namespace, name):
        member = replace(context)
        member.client, member.connection = made.members[name], context.connection
        return member

    monkeypatch.setattr(access, "context_of", context_of)
    return made


def accepted(central, check=False):
    return central.run(acceptance.InstanceStep(), [RESOURCE], check=check)


def held_in(cluster):
    bodies = cluster.objects.values()
    return sorted(each["metadata"]["name"] for each in bodies if dig(each, "metadata", "finalizers") == [FINALIZER])


HELD = [RECORD, "om-db-agent-password", "om-db-keyfile", "om-db-om-password", "om-gen-key"]


def test_clusters_behind_one_address_each_get_their_own_keys_and_record_held(central):
    central.members["c"].forbidden = ("namespaces",)
    assert not accepted(central).get("failed")
    everyone = [central, *central.members.values()]
    assert [held_in(each) for each in everyone] == [HELD] * 4
    for body in (body for each in everyone for body in each.objects.values()):
        body["metadata"].pop("finalizers", None)
    assert len([each for each in accepted(central)["plan"] if each["action"] == "protect"]) == 20
    central.run(teardown.Teardown(), [RESOURCE])
    assert [held_in(each) for each in everyone] == [HELD] * 4
    central.run(teardown.Teardown(), [RESOURCE], confirm_delete=[REF.handle])
    assert [each.find("Secret", name) for each in everyone for name in HELD] == [None] * 20


def test_two_names_of_one_cluster_count_as_one_loss(central):
    central.members["b"] = central.members["a"]
    result = accepted(central, check=True)
    assert result["resources"][0]["survival"]["survives"] == [["c"]]
    assert [each for each in result["warnings"] if "a and b are one cluster" in each]


def test_a_cluster_that_shows_nothing_of_its_own_is_refused(central):
    central.members["c"] = SmallCluster(forbidden=("namespaces",))
    assert "in c: it cannot be told from other clusters" in accepted(central)["msg"]


def delete_the_namespace(cluster):
    for body in cluster.objects.values():
        body["metadata"]["deletionTimestamp"] = "2026-01-02T00:00:00Z"


def test_a_deleted_central_namespace_never_reads_as_a_deleted_deployment(central):
    accepted(central)
    delete_the_namespace(central)
    central.members["a"].writes.clear()
    deletions = [central.run(teardown.Teardown(), [RESOURCE], confirm_delete=each) for each in ([], [REF.handle])]
    for result in (*deletions, accepted(central)):
        assert "is being deleted" in result["msg"]
        assert "-e context=a" in result["msg"]
    assert central.members["a"].writes == []


def test_a_member_whose_namespace_is_being_deleted_is_left_as_it_is(central):
    accepted(central)
    delete_the_namespace(central.members["c"])
    assert accepted(central)["resources"][0]["unreachable"] == ["c"]


def test_a_confirmed_deletion_reaches_a_cluster_that_has_left_the_list(central):
    accepted(central)
    smaller = {**RESOURCE, "spec": spec(layout(a=2, b=2))}
    assert not central.run(acceptance.InstanceStep(), [smaller]).get("failed")
    central.run(teardown.Teardown(), [smaller], confirm_delete=[REF.handle])
    assert held_in(central.members["c"]) == []


@pytest.mark.parametrize("status", [401, 403])
def test_a_former_cluster_that_turns_us_away_is_out_of_reach_and_a_listed_one_stops_the_deletion(central, status):
    def turn_away(*_request, **_options):
        raise ApiError(status, "not for you")

    accepted(central)
    smaller = {**RESOURCE, "spec": spec(layout(a=2, b=2))}
    central.run(acceptance.InstanceStep(), [smaller])
    central.members["c"].request = central.members["c"].json = central.members["c"].get = turn_away
    assert "in c: not for you" in central.run(teardown.Teardown(), [RESOURCE], confirm_delete=[REF.handle])["msg"]
    result = central.run(teardown.Teardown(), [smaller], confirm_delete=[REF.handle])
    assert (result.get("msg"), held_in(central), held_in(central.members["c"])) == (None, [], HELD)
    assert [each for each in result["warnings"] if "c has left the list" in each and "not for you" in each]


def test_members_are_not_made_again_where_their_data_is_not():
    state = running(spec(SPREAD))
    emptied = {name: replace(state.clusters[name], existing={}, pods={}) for name in "bc"}
    state = holding(replace(state, clusters={**state.clusters, **emptied}), "a", claims=[claim("data-om-db-0-0")])
    with pytest.raises(Refusal, match="om-db-1-0, om-db-2-0, om-db-1-1 would start with no data"):
        acceptance.plan_acceptance(state)
    misplaced = holding(asking(state, spec(SPREAD)), claims=[claim("data-om-db-2-0")])
    with pytest.raises(Refusal, match="om-db-2 belongs in c, and is in the central cluster"):
        acceptance.plan_acceptance(misplaced)


def test_a_forbidden_dry_run_stops_a_real_run_and_not_a_reader_s_plan():
    def forbid(*_body, **_query):
        raise ApiError(403, "denied by a policy")

    service = manifest("v1", "Service", "om-svc")
    dry_run = DryRun("try", "", "", service, service)
    dry_run.vet(SimpleNamespace(client=SimpleNamespace(apply=forbid), check_mode=True), None)
    with pytest.raises(Refusal, match="denied by a policy"):
        dry_run.vet(SimpleNamespace(client=SimpleNamespace(apply=forbid), check_mode=False), None)
