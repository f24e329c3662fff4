"""One command rolls a change over three clusters."""

import json

import pytest

from tests.integration.support import ok, refusal, web
from tests.lab import mesh
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
HOSTS = """
[staging]
east
[production]
west
north qps=600
[misspelt]
south context=north target_namspace=shop
[all:vars]
qps=1
"""


@pytest.fixture(scope="module")
def roll(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inventory")
    (folder / "hosts").write_text(HOSTS)
    (folder / "group_vars").mkdir()
    shop = web("shop", 31000, image="{{ image }}", singlePodQPS=500, totalQPS="{{ qps | int }}")
    for group in ("staging", "production"):
        variables = {"context": "{{ inventory_hostname }}", "manifests": [shop], "image": "tomcat:10"}
        (folder / f"group_vars/{group}.json").write_text(json.dumps(variables))

    def run(playbook, *arguments, **variables):
        return start(command(playbook, "-i", str(folder / "hosts"), *arguments, **variables)).finish()

    return run


def in_each_cluster(field):
    path = f"--output=jsonpath={{.spec.{field}}}"
    arguments = ("-n", "shop", "get", "deployment/shop", "--ignore-not-found", path)
    return [kubectl(*arguments, cluster=cluster) for cluster in mesh.CLUSTERS.values()]


def test_the_inventory_is_never_passed_over(roll):
    assert "add -e clusters=PATTERN" in refusal(roll("apply", manifests="examples/elasticweb"))
    assert roll("apply", "--limit", "east").failed
    assert roll("apply", clusters="prodution").failed
    assert "did you mean target_namespace" in refusal(roll("apply", clusters="east:south"))
    assert in_each_cluster("replicas") == ["", "", ""]


def test_one_command_rolls_over_all_clusters_each_under_its_own_plan(roll, tmp_path):
    file = f"{tmp_path}/{{{{ inventory_hostname }}}}.json"
    ok(roll("plan", clusters="staging:production", dest=file))
    assert "made for another cluster" in refusal(roll("apply", clusters="west", plan_file=tmp_path / "east.json"))
    run = ok(roll("apply", clusters="staging:production", plan_file=file))
    announced = [line.split()[1] for line in run.output.splitlines() if line.startswith("Cluster ")]
    assert (announced, in_each_cluster("replicas")) == (["east:", "west:", "north:"], ["1", "1", "2"])


def test_the_roll_stops_at_the_first_failure(roll):
    run = roll("apply", "--limit", "production", clusters="staging:production", image="localhost/lab/missing:1")
    assert "lab/missing" in refusal(run, writes_nothing=False)
    assert ["lab/missing" in each for each in in_each_cluster("template")] == [False, True, False]


def test_one_confirmation_never_covers_several(roll):
    assert "holds for one cluster" in refusal(
        roll("delete", clusters="production", confirm_delete=["ElasticWeb/shop/shop"])
    )
    assert "" not in in_each_cluster("replicas")
