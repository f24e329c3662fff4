"""Known values go wherever a user can put a secret, and no output may show one."""

import copy
import json
import random

import pytest

from plugins.module_utils._core.secrets.redaction import HIDDEN
from plugins.module_utils._engine.context import Context, Operation
from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._engine.options import MANIFEST_OPTIONS
from plugins.module_utils._engine.plan import Outcome, module_result
from plugins.module_utils._engine.record import Record
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._playbooks.apply_objects import ApplyObjects
from plugins.module_utils._playbooks.delete_objects import DeleteObjects
from plugins.module_utils._playbooks.render import Render
from plugins.module_utils._playbooks.runs import StartRun
from plugins.module_utils._playbooks.status import StatusInfo
from tests.unit.core.secrets.shapes import OBJECTS, TEXTS, planted
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.planting import MARK, resources_with_secrets, value_from
from tests.unit.support.small_cluster import manifest


def assert_discreet(cluster, *results):
    output = json.dumps([cluster.said, *results])
    assert MARK not in output, output[max(output.find(MARK) - 300, 0) :][:400]
    return output


def ordinary(seed):
    chance = random.Random(seed)
    texts = {f"file-{index}": planted(text, value_from(chance)) for index, text in enumerate(TEXTS)}
    return [
        manifest("v1", "ConfigMap", "files", data=texts),
        manifest("v1", "Service", "any", spec={"any": [planted(each, value_from(chance)) for each in OBJECTS]}),
        manifest("v1", "Secret", "login", stringData={"plain": value_from(chance), "password": value_from(chance)}),
    ]


def test_ordinary_objects_show_no_secret_when_they_come_change_and_go():
    cluster = ApplyingCluster()
    results = [cluster.run_with_diff(ApplyObjects(), ordinary(seed)) for seed in (1, 2)]
    results.append(cluster.run_with_diff(DeleteObjects(), ordinary(2)))
    assert all(len(result["diff"]) >= 3 for result in results)
    assert "(hidden, changed)" in assert_discreet(cluster, *results)


def test_render_shows_no_secret_of_any_kind(tmp_path):
    cluster = ApplyingCluster()
    results = [cluster.run_with_diff(Render(), resources_with_secrets(seed), dest=str(tmp_path)) for seed in (1, 2)]
    assert all(result["changed"] for result in results), results
    assert any(MARK in path.read_text() for path in tmp_path.iterdir())
    assert "(hidden, changed)" in assert_discreet(cluster, *results)


class Accept(Operation):
    """Every kind stores its spec, and shows the difference."""

    options = MANIFEST_OPTIONS

    def run(self, context):
        outcomes = []
        for ref, body in zip(context.manifests.refs(), context.manifests.resources, strict=True):
            record = Record.all_in(ref.namespace, context.look([ref])).get(ref, Record(ref))
            outcomes.append(Outcome(ref, record.remember("the accepted spec", spec=body["spec"])))
            for action in outcomes[-1].actions:
                action.perform(context)
        return module_result(outcomes, context)


def test_no_kinds_accepted_spec_or_status_shows_a_secret():
    cluster = ApplyingCluster()
    assert {body["kind"] for body in resources_with_secrets(1)} >= {kind.name for kind in KINDS}
    results = [cluster.run_with_diff(Accept(), resources_with_secrets(seed)) for seed in (1, 2)]
    assert len(results[0]["diff"]) >= len(KINDS), results[0]
    assert_discreet(cluster, *results, cluster.run(StatusInfo(), resources_with_secrets(2)))


def places_in(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places_in(item, (*path, key))
    if path:
        yield path


def with_value_at(body, path, value):
    changed = parent = copy.deepcopy(body)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return changed


def test_a_secret_in_the_wrong_field_is_not_quoted_by_the_refusal():
    chance, cluster = random.Random(3), ApplyingCluster()
    places = [(body, path) for body in resources_with_secrets(1) for path in places_in(body.get("spec"), ("spec",))]
    slips = [f"https://user:x{MARK}@host", {"password": f"x{MARK}"}, {f"password:x{MARK}": None}, f"token=x{MARK}"]
    results = [
        cluster.run(Accept(), [with_value_at(body, path, chance.choice(slips))])
        for body, path in chance.sample(places, 60)
    ]
    assert sum("failed" in result for result in results) > 20
    assert_discreet(cluster, *results)


@pytest.mark.parametrize(
    "text",
    [
        "password: PLANT: a\nb: c",
        "a: b\npassword: *PLANT",
        "a: b\npassword: !PLANT",
        'a: b\npassword: "PLANT',
        "a: b\npassword: !!int PLANT",
        "{password:PLANT , password:PLANT }",
        "password=PLANT",
        "password=PLANT" + "a" * 300,
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: PLANT!}",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a, password:PLANT }",
    ],
)
def test_a_manifest_that_cannot_be_read_is_not_quoted(text):
    cluster = ApplyingCluster()
    result = cluster.run(ApplyObjects(), planted(text, f"x{MARK}"), target_namespace="ns")
    assert result["failed"]
    assert_discreet(cluster, result)


class Quoting(ApplyingCluster):
    """As an admission webhook may, it quotes a value with no name beside it."""

    def request(self, method, path, body=None, **options):
        if method == "PATCH":
            raise ApiError(400, f"denied: {self.quote}")
        return super().request(method, path, body, **options)


@pytest.mark.parametrize(
    "shape", [{"args": ["--token", "PLANT"]}, {"url": "db://u:PLANT@h"}, {"file": "password: |\n  PLANT\nport: 1"}]
)
def test_a_secret_that_a_server_quotes_without_its_name_is_struck(shape):
    cluster = Quoting()
    cluster.quote = value = f"x{MARK}"
    result = cluster.run(ApplyObjects(), [manifest("v1", "Service", "a", spec=planted(shape, value))])
    assert result["msg"].endswith(f"denied: {HIDDEN}")


def test_a_variable_with_a_sensitive_name_is_hidden_wherever_it_is_put():
    cluster, body = ApplyingCluster(), manifest("v1", "Service", "a", spec={"plain": "is ${DB_PASSWORD}"})
    results = [
        cluster.run_with_diff(ApplyObjects(), [body], flux_variables={"DB_PASSWORD": f"{age}{MARK}"})
        for age in ("old", "new")
    ]
    assert "is (hidden, changed)" in assert_discreet(cluster, *results)


def test_a_step_that_runs_as_a_module_knows_the_secrets_of_its_run():
    body = manifest("v1", "Service", "a", spec={"password": f"x{MARK}"})
    start = Context({**dict.fromkeys(MANIFEST_OPTIONS), "manifests": [body]}, KINDS, reads_cluster=False)
    StartRun().begin(start.manifests, start)
    # A module gets the run's memory only after its context is made.
    in_module = Context({}, KINDS)
    in_module.memory = Memory.holding(start.memory.entries, spans_tasks=True)
    assert in_module.manifests.objects == [body]
    assert in_module.safe_text(f"denied: x{MARK}") == f"denied: {HIDDEN}"
