"""What a run really did, by accounts other than its own."""

import base64
import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from tests.lab import audit
from tests.lab.layout import KUBECONFIG
from tests.lab.processes import kubectl

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
# Locks and probes.
_FLEETING = ("leases", "jobs")
_URI = re.compile(r"(/api/v1|/apis/[^/]+/[^/]+)(?:/namespaces/([^/]+)(?=/))?/([^/]+)/([^/?]+)(?:\?.*)?")
_LOG_LINES = 10_000
# Ceph's commands that stop, rotate or delete, each with what a plan calls its subject.
_SUBJECTS = {
    "osd pool rm": "the pool {pool}",
    "osd pool delete": "the pool {pool}",
    "fs rm": "the file system {fs_name}",
    "fs fail": "the file system {fs_name}",
    "fs subvolumegroup rm": "the subvolume group {group_name}",
    "auth rm": "{entity}",
    "auth del": "{entity}",
    "auth rotate": "{entity}",
    "auth get-or-create-pending": "{entity}",
    "osd purge-actual": "osd.{id}",
    "osd purge-new": "osd.{id}",
    "osd destroy-actual": "osd.{id}",
    "mon remove": "mon.{name}",
    "mgr fail": "the active manager",
}


@dataclass
class Seen:
    """Objects are named as plans name them."""

    deleted: set = field(default_factory=set)
    # Of the workloads that the run wrote to.
    lost_pods: set = field(default_factory=set)
    scaled_down: set = field(default_factory=set)
    rollouts: dict = field(default_factory=dict)
    # Made since the plan, whoever had the old one replaced. MongoDB's agents do that themselves.
    new_pods: set = field(default_factory=set)
    # None where Ceph's log cannot be read afterwards, or no longer reaches back to the start of the run.
    in_ceph: set | None = None


def is_record(name):
    return re.match(r"Secret \S+/daytwo-", name) is not None


def mentions(target, subject):
    return re.search(rf"(^| ){re.escape(subject)}( |,|$)", target) is not None


def is_in_cephs_log(verb, target):
    subjects = r"the (pool|file system|subvolume group) |client\.|osd\.\d|mon\.|the key of (mon|mgr|osd|mds|client)\."
    is_csi = "csi-" in target and verb == "rotate"  # which makes a new user
    return (
        verb in ("delete", "remove", "rotate", "purge", "destroy") and bool(re.match(subjects, target)) and not is_csi
    )


class Watch:
    def __init__(self, plan_seconds=0):
        self._planned = (datetime.now(UTC) - timedelta(seconds=plan_seconds)).replace(microsecond=0)
        self._started = datetime.now(UTC)
        self._before = _everything()

    def finish(self, run):
        writes = [each for each in run.writes if "dryRun=" not in each.uri]
        has_exec = any("/exec?" in each.uri for each in run.requests)
        after = _everything() if writes or has_exec else self._before
        seen = Seen(deleted={name for each in writes if each.verb == "delete" and (name := _name_in(each))})
        written = {_name_in(each) for each in writes if _is_of_workload(each)}
        for key, workload in self._before.items():
            if workload["kind"] in _WORKLOADS and (name := _name_of(workload)) in written:
                self._compare(name, key[0], workload, after.get(key), after, seen)
        for key, workload in after.items():
            if key not in self._before and workload["kind"] == "Deployment" and _revision(workload) > 1:
                seen.rollouts[_name_of(workload)] = _revision(workload) - 1
        seen.new_pods = {_name_of(body) for body in after.values() if _is_pod_made_since(self._planned, body)}
        if has_exec:
            seen.in_ceph = _commands_since(self._started, self._without_joined_monitors(after))
        return seen

    def _without_joined_monitors(self, after):
        """The log of one that has joined may lack what came before."""
        earlier = {_monitor_of(body) for body in self._before.values()} - {None}
        return [body for body in after.values() if not earlier or _monitor_of(body) in earlier]

    def _compare(self, name, context, old, new, after, seen):
        for key, pod in self._before.items():
            is_its_own = pod["kind"] == "Pod" and key[0] == context and _is_pod_of(pod, old)
            is_lost = is_its_own and _is_running(pod) and not _is_running(after.get(key))
            if is_lost and _name_of(pod) not in seen.deleted:
                seen.lost_pods.add(name)
        if not new:
            return
        if new["spec"].get("replicas", 1) < old["spec"].get("replicas", 1):
            seen.scaled_down.add(name)
        if new["spec"]["template"] != old["spec"]["template"]:
            seen.rollouts[name] = max(_revision(new) - _revision(old), 1)


def _contexts():
    return [each["name"] for each in json.loads(KUBECONFIG.read_text())["contexts"]]


def _everything():
    """By cluster and uid. A cluster that a test has cut off has nothing."""
    found = {}
    for context in _contexts():
        listing = _kubectl(context, "get", "pods,deployments,statefulsets,daemonsets", "-A", "-o", "json")
        found |= {(context, body["metadata"]["uid"]): body for body in json.loads(listing or "{}").get("items", ())}
    return found


def _kubectl(context, *arguments):
    return kubectl(
        f"--kubeconfig={KUBECONFIG}", f"--context={context}", "--request-timeout=3s", *arguments, check=False
    )


def _name_of(body):
    return f"{body['kind']} {body['metadata']['namespace']}/{body['metadata']['name']}"


def _is_of_workload(request: audit.Request):
    return re.match(r"/apis/apps/v1/namespaces/[^/]+/(deployments|statefulsets|daemonsets)/", request.uri)


def _name_in(request: audit.Request):
    if not (found := _URI.fullmatch(request.uri)) or found[3] in _FLEETING:
        return ""
    group, namespace, plural, name = found.groups()
    return f"{_kind_of(group, plural)} {f'{namespace}/' if namespace else ''}{unquote(name)}"


_kinds = {}


def learn_kinds(group):
    """A test calls this before a run that deletes the group's CRDs, since nobody knows their kinds afterwards."""
    for context in _contexts():
        listing = json.loads(_kubectl(context, "get", f"--raw={group}") or "{}")
        _kinds.update({(group, each["name"]): each["kind"] for each in listing.get("resources", ())})


def _kind_of(group, plural):
    if (group, plural) not in _kinds:
        learn_kinds(group)
    return _kinds[group, plural]


def _is_pod_of(pod, workload):
    selector = workload["spec"]["selector"].get("matchLabels", {})
    owners = [each["name"] for each in pod["metadata"].get("ownerReferences", ())]
    is_selected = selector.items() <= pod["metadata"].get("labels", {}).items()
    is_near = pod["metadata"]["namespace"] == workload["metadata"]["namespace"]
    return is_near and is_selected and any(owner.startswith(workload["metadata"]["name"]) for owner in owners)


def _is_pod_made_since(moment, body):
    return body["kind"] == "Pod" and datetime.fromisoformat(body["metadata"]["creationTimestamp"]) >= moment


def _monitor_of(body):
    labels = body["metadata"].get("labels", {})
    return labels.get("ceph_daemon_id") if labels.get("app") == "rook-ceph-mon" else None


def _is_running(pod):
    return bool(pod) and pod["status"].get("phase") == "Running" and "deletionTimestamp" not in pod["metadata"]


def _revision(workload):
    return int(workload["metadata"].get("annotations", {}).get("deployment.kubernetes.io/revision", 0))


def _commands_since(started, bodies):
    monitors = {}
    printed = []
    for body in bodies:
        is_monitor = body["kind"] == "Pod" and body["metadata"].get("labels", {}).get("app") == "rook-ceph-mon"
        conditions = body["status"].get("conditions", ())
        if is_monitor and any(each["type"] == "Ready" and each["status"] == "True" for each in conditions):
            monitors[body["metadata"]["namespace"]] = body["metadata"]["name"]
            printed += _audit_lines_printed_since(started, body)
    logs = [_audit_log(namespace, pod) for namespace, pod in monitors.items()]
    if not logs or None in logs:
        return None
    if any(len(log) >= _LOG_LINES and datetime.fromisoformat(log[0]["stamp"]) > started for log in logs):
        return None
    recent = [line["message"] for log in logs for line in log if datetime.fromisoformat(line["stamp"]) > started]
    return {subject for message in [*recent, *printed] if (subject := subject_of(message))}


def _audit_lines_printed_since(started, pod):
    """A line can be lost on its way to Ceph's log when the command itself calls an election."""
    where = ("-n", pod["metadata"]["namespace"], pod["metadata"]["name"], "-c", "mon")
    output = kubectl("logs", *where, f"--since-time={started.isoformat()}", "--request-timeout=3s", check=False)
    return [line for line in output.splitlines() if "log_channel(audit)" in line]


def subject_of(message):
    if not (found := re.search(r"entity='(client\.admin|mgr\.\w+)' cmd='?\[?(\{.*\})", message)):
        return ""
    try:
        command = json.loads(found[2])
    except ValueError:  # Ceph blanks the values of options
        return ""
    if command.get("prefix") == "fs set" and (command["var"], command["val"]) == ("down", "true"):
        return f"the file system {command['fs_name']}"
    return _SUBJECTS.get(command.get("prefix"), "").format_map(command)


def _audit_log(namespace, pod):
    secrets = kubectl("-n", namespace, "get", "secrets", "rook-ceph-mon", "rook-ceph-config", "-o", "json", check=False)
    data = {key: value for each in json.loads(secrets or "{}").get("items", ()) for key, value in each["data"].items()}
    if not {"ceph-secret", "mon_host"} <= data.keys():
        return None
    key, hosts = (base64.b64decode(data[name]).decode() for name in ("ceph-secret", "mon_host"))
    login = ("-c", "/dev/null", "--keyring", "/dev/null", "-m", hosts, "--key", key, "--connect-timeout=8")
    question = ("--format=json", "log", "last", str(_LOG_LINES), "debug", "audit")
    reply = kubectl(
        "-n", namespace, "exec", pod, "-c", "mon", "--", "timeout", "20", "ceph", *login, *question, check=False
    )
    return json.loads(reply) if reply.strip().startswith("[") else None
