"""The AWX folder, as far as it can be tried with no cluster. The jobs go through the real ansible-runner."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from dateutil.rrule import rrulestr

from tests.lab.layout import CHECKOUT
from tests.tools.awx_jobs import DATA, FOLDER, TEMPLATES, TOOLS, WORKFLOWS, Awx, Credential, accepts, surveyed

TEXT = "{{ 6 * 7 }} {% raw %} $(id) 'é\""
PASTED = json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"text": TEXT}})
# In place of ceph_upgrade, which needs a Ceph. It publishes what it was given, and takes `manifests` for its result.
RECORDER = """
- hosts: localhost
  gather_facts: false
  tasks:
    - ansible.builtin.set_fact:
        daytwo_result: {resources: "{{ manifests | from_yaml }}"}
    - ansible.builtin.set_stats:
        aggregate: false
        data:
          given: "{{ [ansible_check_mode, plan_digest | default(''), pause_after | default(''),
                      pause_after_osds | default(0) | int] }}"
"""


def tool(*command, cwd):
    environment = {"PATH": f"{TOOLS}/bin:{os.defpath}", "HOME": str(cwd), "LANG": "C.UTF-8"}
    done = subprocess.run(
        command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The manual's steps up to the container engine, and then the image's own step that installs the collection."""
    folder = shutil.copytree(FOLDER, tmp_path_factory.mktemp("built") / "awx")
    tool("ansible-galaxy", "collection", "build", "-f", "--output-path", "project/collections", CHECKOUT, cwd=folder)
    tool("ansible-builder", "create", "--output-filename", "Containerfile", cwd=folder)
    install = ("collection", "install", "--offline", "-r", "requirements.yml", "-p", folder / "installed")
    tool("ansible-galaxy", *install, cwd=folder / "context/_build")
    return folder


@pytest.fixture
def api_server():
    """It has every namespace and nothing in them."""
    writes = []

    class Handler(BaseHTTPRequestHandler):
        def reply(self, status, body):
            self.send_response(status if self.headers["Authorization"] == "Bearer the-token" else 401)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def do_GET(self):
            path = self.path.partition("?")[0].split("/")[1:]
            if path == ["api", "v1"]:
                self.reply(200, {"resources": [{"name": "configmaps", "kind": "ConfigMap", "namespaced": True}]})
            elif path[-2] == "namespaces":
                self.reply(200, {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": path[-1]}})
            elif path[-1].endswith("s"):
                self.reply(200, {"items": [], "metadata": {}})
            else:
                self.reply(404, {})

        def do_PATCH(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "dryRun" not in self.path:
                writes.append(body)
            self.reply(200, body)

        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Credential(f"http://127.0.0.1:{server.server_port}", "the-token"), writes
        server.shutdown()


@pytest.fixture
def recording(tmp_path, api_server):
    (playbooks := tmp_path / "collections/ansible_collections/daytwo/operators/playbooks").mkdir(parents=True)
    (playbooks / "ceph_upgrade.yml").write_text(RECORDER)
    return Awx(tmp_path, api_server[0], collections=tmp_path / "collections")


def test_ansible_builder_takes_the_definition_and_finds_the_libraries(built):
    assert "ansible-galaxy collection install" in (built / "context/Containerfile").read_text()
    found = yaml.safe_load(tool("ansible-builder", "introspect", "installed", cwd=built))["python"]
    wanted = set((CHECKOUT / "requirements.txt").read_text().split()) - {"PyYAML>=6.0"}  # ansible-core brings it
    assert {line.split()[0] for line in found} >= wanted


def test_a_pasted_manifest_reaches_the_cluster_unchanged(built, api_server, tmp_path):
    credential, writes = api_server
    awx = Awx(tmp_path, credential, collections=built / "installed")
    nodes = awx.launch_workflow("daytwo plan and apply", manifests=PASTED, target_namespace="web")
    _name, plan = next(nodes)
    assert "create ConfigMap web/c" in plan.output
    assert (plan.failed, writes) == (False, []), plan.output
    _approval, (_name, real) = nodes
    assert [(body["metadata"]["namespace"], body["data"]) for body in writes] == [("web", {"text": TEXT})], real.output
    assert credential.token not in json.dumps(real.events)


def test_apply_does_nothing_without_the_workflows_plan(api_server, tmp_path):
    credential, writes = api_server
    job = Awx(tmp_path, credential).run(TEMPLATES["daytwo apply"], {"manifests": PASTED})
    assert ("This job has no plan" in job.message, writes) == (True, [])


def test_a_project_that_changes_after_the_approval_is_not_applied(api_server, tmp_path):
    credential, writes = api_server
    awx = Awx(tmp_path, credential)
    (awx.project / "notes.json").write_text(PASTED)
    nodes = awx.launch_workflow("daytwo plan and apply", manifests="notes.json")
    assert [next(nodes)[0], next(nodes)[0]] == ["plan", "approve"]
    (awx.project / "notes.json").write_text(PASTED.replace("6 * 7", "7 * 7"))
    assert ("made from other manifests" in next(nodes)[1].message, writes) == (True, [])


def test_status_takes_a_file_of_the_project_and_blank_answers(api_server, tmp_path):
    awx = Awx(tmp_path, api_server[0])
    shutil.copy(CHECKOUT / "examples/elasticweb/web.yaml", awx.project)
    job = awx.launch("daytwo status", manifests="web.yaml")
    assert "ElasticWeb  web        shop  no" in job.output
    assert [each["name"] for each in job.artifacts["daytwo_status"]] == ["shop"]


@pytest.mark.parametrize(("query", "result"), [("length(@)", 0), ("[0]", None), ("'[1]'", "[1]")])
def test_the_result_of_a_query_keeps_its_type(api_server, tmp_path, query, result):
    job = Awx(tmp_path, api_server[0]).launch("daytwo status", manifests=PASTED, query=query)
    assert (job.failed, job.artifacts["daytwo_query"]) == (False, result), job.output


def test_the_schedule_gives_heal_its_namespace(api_server, tmp_path):
    (schedule,) = DATA["schedules"]
    first, second = rrulestr(schedule["rrule"])[:2]
    assert (second - first).seconds == 300
    job = Awx(tmp_path, api_server[0]).run_schedule(schedule)
    assert job.message == "nothing has been applied in the namespace rook-ceph"


def test_every_stage_gets_the_plans_digest_and_its_own_pause(recording):
    digest = "p0123456701234567"
    plan = yaml.safe_dump([{"planDigest": digest, "upgradePlan": ["mon.a"]}])
    nodes = recording.launch_upgrade(manifests=plan, canary_osds=2)
    assert [(name, job and job.artifacts["given"]) for name, job in nodes] == [
        ("plan", [True, "", "", 0]),
        ("approve-plan", None),
        ("monitors-and-managers", [False, digest, "mgr", 0]),
        ("canary", [False, digest, "", 2]),
        ("approve-rest", None),
        ("rest", [False, digest, "", 0]),
    ]


@pytest.mark.parametrize("resources", [[{"ready": False}], [{"planDigest": "a"}, {"planDigest": "b"}]])
def test_no_approval_is_asked_for_without_exactly_one_plan(recording, resources):
    ((_name, job),) = recording.launch_upgrade(manifests=yaml.safe_dump(resources))
    assert "There is no plan to approve" in job.message


@pytest.mark.parametrize(("name", "reason"), [("plan", "needs the job type Check"), ("canary", "has no plan_digest")])
def test_a_node_that_is_run_by_itself_upgrades_nothing(recording, name, reason):
    template = {**TEMPLATES[f"daytwo Ceph upgrade {name}"], "job_type": "run"}
    job = recording.run(template, {"manifests": "[]", "canary_osds": 1})
    assert reason in job.message
    assert job.artifacts == {}


@pytest.mark.parametrize("template", [*TEMPLATES.values(), *WORKFLOWS.values()], ids=lambda each: each["name"])
def test_surveys_are_complete_and_their_defaults_valid(template):
    questions = template.get("survey", [])
    assert len({each["variable"] for each in questions}) == len(questions)
    for question in questions:
        limits = {"choices"} if question["type"] == "multiplechoice" else {"min", "max"}
        fields = {"variable", "question_name", "question_description", "type", "required", *limits}
        assert question.keys() - {"default"} == fields
        assert accepts(question, question["default"]) if "default" in question else question["required"]
    with pytest.raises(ValueError, match="plan_digest"):
        surveyed(template, {"plan_digest": "abc"})
