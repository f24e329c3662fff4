"""Launching what awx/templates.yml describes through ansible-runner, by the rules of AWX 24."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tests.lab.layout import CHECKOUT

Json = dict[str, Any]

FOLDER = CHECKOUT / "awx"
TOOLS = CHECKOUT / ".venv"
DATA: Json = yaml.safe_load((FOLDER / "templates.yml").read_text())
TEMPLATES: dict[str, Json] = {each["name"]: each for each in DATA["job_templates"]}
WORKFLOWS: dict[str, Json] = {each["name"]: each for each in DATA["workflows"]}
ANSWER_TYPES = {"text": str, "textarea": str, "integer": int}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class _UnsafeDumper(yaml.SafeDumper):
    """Tags every string, keys too, so that Ansible takes none for a template."""


_UnsafeDumper.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


def accepts(question: Json, answer: Any) -> bool:
    if question["type"] == "multiplechoice":
        return answer in question["choices"]
    if isinstance(answer, bool) or not isinstance(answer, ANSWER_TYPES[question["type"]]):
        return False
    return bool(question["min"] <= (len(answer) if isinstance(answer, str) else answer) <= question["max"])


def surveyed(template: Json, answers: Json) -> Json:
    """The answers over the defaults. No template prompts for variables, so nothing else gets through."""
    questions = {each["variable"]: each for each in template.get("survey", ())}
    refused = [name for name in answers if name not in questions or not accepts(questions[name], answers[name])]
    values = {name: each["default"] for name, each in questions.items() if "default" in each} | answers
    if problems := refused + [name for name, each in questions.items() if each["required"] and name not in values]:
        raise ValueError(f"the survey of {template['name']} does not pass: {', '.join(problems)}")
    return values


@dataclass(frozen=True)
class Job:
    variables: Json
    failed: bool
    # AWX knows of a job only what its events say.
    events: list[Json]
    stderr: str

    @property
    def output(self) -> str:
        lines = [*(event["stdout"] for event in self.events if event.get("stdout")), self.stderr]
        return _COLOUR.sub("", "\n".join(lines)).replace("\r", "")

    def _last(self, kind: str) -> Json:
        found: list[Json] = [event["event_data"] for event in self.events if event["event"] == kind]
        if not found:
            raise AssertionError(f"the job has no event {kind}:\n{self.output}")
        return found[-1]

    @property
    def artifacts(self) -> Json:
        return dict(self._last("playbook_on_stats")["artifact_data"])

    @property
    def changed(self) -> int:
        return int(sum(self._last("playbook_on_stats")["changed"].values()))

    @property
    def message(self) -> str:
        """Why it failed."""
        return str(self._last("runner_on_failed")["res"]["msg"])


@dataclass(frozen=True)
class Credential:
    host: str
    token: str
    ca: str = ""

    def environment(self, folder: Path) -> dict[str, str]:
        variables = {"HOST": self.host, "API_KEY": self.token, "VERIFY_SSL": str(bool(self.ca))}
        if self.ca:
            (folder / "ca").write_text(self.ca)
            variables["SSL_CA_CERT"] = str(folder / "ca")
        return {f"K8S_AUTH_{name}": value for name, value in variables.items()}


@dataclass
class Awx:
    folder: Path
    credential: Credential
    # As in configure.yml.
    job_vars: Mapping[str, Any] = field(default_factory=dict)
    collections: Path = TOOLS / "collections"

    def __post_init__(self) -> None:
        self.project = shutil.copytree(FOLDER / "project", self.folder / "project")

    def launch(self, name: str, **answers: Any) -> Job:
        return self.run(TEMPLATES[name], surveyed(TEMPLATES[name], answers))

    def run_schedule(self, schedule: Json) -> Job:
        return self.launch(schedule["job_template"], **schedule["extra_data"])

    def launch_upgrade(self, **answers: Any) -> Iterator[tuple[str, Job | None]]:
        return self.launch_workflow("daytwo Ceph upgrade", **answers)

    def plan_and_apply(self, **answers: Any) -> Job:
        """Approves the plan, and returns the last job that has run."""
        jobs = [job for _node, job in self.launch_workflow("daytwo plan and apply", **answers) if job]
        return jobs[-1]

    def launch_workflow(self, workflow_name: str, **answers: Any) -> Iterator[tuple[str, Job | None]]:
        """Yields each node when it has run. An approval has no job, and going on grants it."""
        workflow = WORKFLOWS[workflow_name]
        variables, inherited = surveyed(workflow, answers), dict[str, Any]()
        nodes = {each["identifier"]: each for each in workflow["nodes"]}
        following = nodes.keys() - {name for each in nodes.values() for name in each["success_nodes"]}
        while following:
            (name,) = following
            node = nodes[name]
            job = None if "approval" in node else self.run(TEMPLATES[node["job_template"]], inherited | variables)
            yield name, job
            if job and job.failed:
                return
            inherited |= job.artifacts if job else {}
            following = set(node["success_nodes"])

    def run(self, template: Json, given: Json) -> Job:
        variables = {**self.job_vars, **template.get("extra_vars", {}), **given}
        flags = {"--check": template["job_type"] == "check", "--diff": template.get("diff_mode")}
        private = Path(tempfile.mkdtemp(prefix="job-", dir=self.folder))
        shutil.copytree(self.project, private / "project")
        (settings := private / "env").mkdir()
        (settings / "cmdline").write_text(" ".join(["-u root", *(flag for flag, is_set in flags.items() if is_set)]))
        (settings / "extravars").write_text(yaml.dump(variables, Dumper=_UnsafeDumper))
        (settings / "envvars").write_text(json.dumps(self.credential.environment(settings)))
        (private / "inventory").mkdir()
        (private / "inventory/hosts.json").write_text('{"all": {"hosts": {}}}')
        # Nothing is inherited, so no kubeconfig can stand in for the credential.
        image = {
            "PATH": f"{TOOLS}/bin:/usr/bin:/bin",
            "HOME": str(private),
            "LANG": "C.UTF-8",
            "ANSIBLE_COLLECTIONS_PATH": str(self.collections),
        }
        done = subprocess.run(
            [f"{TOOLS}/bin/ansible-runner", "run", private, "--playbook", template["playbook"], "--json"],
            env=image,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        return Job(variables, done.returncode != 0, events, done.stderr)
