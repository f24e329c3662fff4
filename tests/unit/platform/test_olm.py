"""Ranges of versions, and the approval of OLM's InstallPlans."""

import json
import subprocess
import sys

import pytest

from plugins.module_utils._core.errors import DaytwoError, InvalidInput, Refusal
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.spec import Section
from plugins.module_utils._platform import install_plans, olm, version_ranges
from tests.lab.layout import CHECKOUT


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (">1.0.0 <2.0.0", ["1.0.1", "1.10.0", "2.0.0-rc.1"], ["1.0.0", "2.0.0", "1.0.0+5"]),
        (">= 4.16.0, < 4.17.0", ["4.16.9-202409"], ["4.16.0-202409", "4.17.0"]),
        ("1.4.x || >=v3.0.0 !3.1.0", ["1.4.12", "3.2.0"], ["1.5.0", "3.1.0"]),
        ("<=1.x", ["1.99.0"], ["2.0.0"]),
        (">1.0.0-rc.2", ["1.0.0-rc.10", "1.0.0-rc.2.a", "1.0.0"], ["1.0.0-rc.1", "1.0.0-beta"]),
    ],
)
def test_a_range_orders_versions_as_semver_does(text, inside, outside):
    assert [each for each in (*inside, *outside) if version_ranges.allows(text, each)] == inside


@pytest.mark.parametrize("text", ["1.0", "~1.2.3", ">1.0.0 ||", "latest"])
def test_a_range_that_olm_would_not_read_is_refused(text):
    with pytest.raises(InvalidInput, match="is not a range"):
        version_ranges.check(text)


def test_a_bundle_s_own_version_counts_before_its_name():
    properties = json.dumps({"properties": [{"type": "olm.package", "value": {"version": "2.0.0"}}]})
    step = {
        "resource": {
            "kind": "ClusterServiceVersion",
            "name": "a.v1.0.0",
            "manifest": json.dumps({"properties": properties}),
        }
    }
    for status in ({"bundleLookups": [{"identifier": "a.v1.0.0", "properties": properties}]}, {"plan": [step]}):
        assert install_plans.version_in({"status": status}, "a.v1.0.0") == "2.0.0"
    assert [install_plans.version_in({}, name) for name in ("a-operator.v1.2.3-4", "a")] == ["1.2.3-4", ""]


def test_a_plan_that_would_take_a_neighbour_out_of_its_range_is_not_approved():
    plan = {
        "kind": "InstallPlan",
        "metadata": {"name": "p"},
        "spec": {"approved": False, "clusterServiceVersionNames": ["a.v1.1.0", "b.v2.0.0"]},
    }
    ours = {"status": {"currentCSV": "a.v1.1.0"}}
    neighbour = {"metadata": {"annotations": {install_plans.RANGE: "1.x"}}, "status": {"currentCSV": "b.v2.0.0"}}
    approval = install_plans.approval_of(plan, ours, "1.x", [neighbour])
    assert not approval.actions
    assert approval.objection == "InstallPlan p is not approved, because b.v2.0.0 is outside '1.x'"


@pytest.mark.parametrize("version", ["01.0.0", "1.0.0-a..b", "1.0.0-rc.01", "1.0.0-" + "a" * 255, "1.0.0+" + "b" * 600])
def test_a_version_that_strict_semver_would_refuse_is_still_compared(version):
    assert version_ranges.allows(version, version)
    assert version_ranges.allows(">0.9.0 <1.0.1", version)


def test_without_semver_the_module_names_the_missing_library():
    program = (
        "import sys; sys.modules['semver'] = None\n"
        "from plugins.module_utils._ansible.module import execute\n"
        "from plugins.module_utils._engine.context import Context\n"
        "from plugins.modules.olm_operator import OPERATION\n"
        "print(execute(OPERATION, Context({}, ()))['msg'])"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Failed to import the required Python library (semver)")


def after_approval(current="a.v1", phase="Succeeded", allowed="", objection=""):
    subscription = {"status": {"currentCSV": current, "installedCSV": "a.v1"}}
    csv = {"kind": "CSV", "metadata": {"name": "a.v1"}, "spec": {"version": "1.0.0"}, "status": {"phase": phase}}
    return olm._wait_for_csv(subscription, csv, allowed, objection)


def test_it_waits_for_the_newest_version_that_is_approved():
    assert after_approval(current="a.v2").waiting_for == "OLM to install a.v2"
    assert after_approval(phase="Installing").waiting_for == "a.v1, which is Installing"
    assert after_approval(current="a.v2", objection="a.v2 is held").notes == ["a.v1 runs", "a.v2 is held"]
    with pytest.raises(DaytwoError, match="has failed"):
        after_approval(phase="Failed")
    with pytest.raises(Refusal, match="OLM never goes back"):
        after_approval(allowed="0.x")


def while_unresolved(csv_status, monkeypatch):
    """Decides at one minute past midnight, for a Subscription that needs no write."""
    monkeypatch.setattr(olm, "submission", lambda *_arguments: [])
    failure = {
        "type": "ResolutionFailed",
        "status": "True",
        "reason": "ConstraintsNotSatisfiable",
        "message": "a clash",
    }
    subscription = olm.SUBSCRIPTION.build("ns", "a", status={"conditions": [failure]})
    given = dict.fromkeys(olm.OperatorStep.options) | {"package": "a", "version_range": ""}
    state = olm.OlmState(
        groups=[],
        subscription=subscription,
        neighbours=[],
        install_plan=None,
        installed_csv=None,
        all_csvs=[{"status": csv_status}],
        now=60,
    )
    return olm.OperatorStep().decide(Resource(Ref.of(subscription), Section(), given), state)


@pytest.mark.parametrize(
    "csv_status", [{}, {"phase": "Replacing"}, {"phase": "Succeeded", "lastTransitionTime": "1970-01-01T00:00:50Z"}]
)
def test_a_failed_resolution_is_waited_out_while_olm_installs_something(csv_status, monkeypatch):
    assert while_unresolved(csv_status, monkeypatch).waiting_for == "OLM to finish an installation (a clash)"


def test_a_failed_resolution_that_outlasts_the_installation_ends_the_run(monkeypatch):
    with pytest.raises(DaytwoError, match="a clash"):
        while_unresolved({"phase": "Succeeded", "lastTransitionTime": "1970-01-01T00:00:30Z"}, monkeypatch)
