"""Holds a run to its plan. What happened is read from the API server's audit log, the pods and Ceph's audit log."""

import os
import re
from collections import Counter
from typing import NamedTuple

import pytest

from tests.integration import witnesses
from tests.lab import lifecycle, playbooks
from tests.lab.layout import RUN

# Verbs of the plan that restart, stop, rotate or delete something.
DISRUPTIVE = (
    *("restart", "stop", "rotate", "delete", "remove", "replace"),
    *("purge", "destroy", "retire", "wipe", "forget"),
)
READ_ONLY = ("plan", "history", "status", "doctor", "render", "node_report", "ceph_export")
# The same interpreter by another path, which makes each step an ordinary module.
AS_MODULE = {"ansible_python_interpreter": f"{lifecycle.TOOLS}/bin/./python"}
# The operator's playbook fails so after every deletion that it has not finished, as one that it only plans.
_KEEPS_THE_FINALIZER = "the deletion is not finished"
_OF_PODS = re.compile(r"\bpods? (restart|stop)")
_BEFORE_A_RESULT = r"^(?:ok|changed|fatal): \[[^]]+\](?:: FAILED!)? => "
_DAEMON = re.compile(r"^Deployment \S+/rook-ceph-(mgr|osd|mds)-(\S+)$")
_IN_A_MEMBER = re.compile(r" in (east|west|north)$")
_OF_AN_AGENT = re.compile(r"^the agent (to|in|from) ")


class Entry(NamedTuple):
    verb: str
    target: str
    reason: str
    conditional: bool

    @property
    def subject(self):
        return _OF_AN_AGENT.sub("", _IN_A_MEMBER.sub("", self.target))

    @property
    def is_certain(self):
        """An image that is yet to be probed may be refused. If the run ends well, it has restarted the daemons."""
        return not self.conditional or (self.verb == "restart" and not re.search(r"\bif ", self.reason))

    @property
    def is_disruptive(self):
        """Jobs are probes, which come and go."""
        is_named = self.verb.split()[0] in DISRUPTIVE or _OF_PODS.search(self.reason)
        return bool(is_named) and not self.target.startswith("Job ")


def entries_of(run):
    """Of a run with -v, which prints each task's result."""
    plans = [each for result in run.results_after(_BEFORE_A_RESULT) for each in result.get("plan", ())]
    return [Entry(each["action"], each["target"], each["reason"], each["conditional"]) for each in plans]


def play(playbook, *arguments, **variables):
    """Like the lab's, but whatever can change something is first run with --check, and has to keep to that plan."""
    if "--check" in arguments or playbook in READ_ONLY:
        return playbooks.play(playbook, *arguments, **variables)
    return check_and_play(playbook, *arguments, **variables)[1]


def check_and_play(playbook, *arguments, **variables):
    check = playbooks.play(playbook, "--check", "--diff", "-v", *arguments, **variables)
    assert all("dryRun=All" in write.uri for write in check.writes), check.writes
    saved = _saved_plan(arguments, variables) if playbook == "apply" and not check.failed else {}
    watch = witnesses.Watch(check.seconds)
    real = playbooks.play(playbook, *arguments, **variables, **saved)
    if saved and real.failed and "Make a new plan" in real.message:
        pytest.fail(f"the saved plan did not cover its run:\n{saved['plan_file'].read_text()}\n{real.output}")
    real.plan = check
    if not (check.failed and "no plan can be made" in check.message):
        found = lies(entries_of(check), real.actions, watch.finish(real), is_complete=_has_finished(real))
        if check.failed and not real.failed and _KEEPS_THE_FINALIZER not in check.message:
            found.append(f"the plan was refused, and the run was not: {check.message}")
        printed = "\n".join(line for line in check.output.splitlines() if re.search(r"would |unverified|depend", line))
        if found:  # not an assertion, which `eventually` would try again
            pytest.fail("\n".join([*found, "THE PLAN:", printed, "THE RUN:", real.output]))
    return check, real


def _saved_plan(arguments, variables):
    """The variable that binds a run to its plan. That takes one more playbook, so CI does without."""
    if not os.environ.get("DAYTWO_BIND_EVERY_RUN") or "plan_file" in variables or "clusters" in variables:
        return {}
    file = RUN / "plan.json"
    plan = playbooks.play("plan", *arguments, **variables, dest=[file])
    assert not plan.failed, plan.output
    return {"plan_file": file}


def in_both_modes(playbook, *arguments, **variables):
    """Plans in the controller's process and as ordinary modules, and carries that plan out as ordinary modules."""
    inside = playbooks.play(playbook, "--check", "--diff", "-v", *arguments, **variables)
    check, real = check_and_play(playbook, *arguments, **variables, **AS_MODULE)
    assert (check.failed, entries_of(check)) == (inside.failed, entries_of(inside)), check.output
    assert check.actions == inside.actions, check.output
    return real


def _has_finished(run):
    """Not if it failed, or was told not to wait."""
    return not run.failed and '"wait_ready": false' not in " ".join(run.process.args)


def lies(plan, reported, seen, is_complete):
    """`reported` is the run's own account, for what no log shows, such as a disk that is wiped."""
    planned = [entry for entry in plan if entry.is_disruptive]
    unnamed = _unnamed([*planned, *_beyond_any_plan(planned, reported)], reported, seen)
    return [*unnamed, *(_undone(planned, reported, seen) if is_complete else ())]


def _beyond_any_plan(planned, reported):
    """As entries: what befalls something that the run has made itself, and a mongod that fails after its restart."""
    made = set()
    restarts_mongod = any(entry.target == "each mongod" for entry in planned)
    for action in reported:
        verb, _space, target = action.split(" (")[0].partition(" ")
        if verb == "create":
            made |= {target, _DAEMON.sub(r"the key of \1.\2", target)}
        is_revival = restarts_mongod and action.endswith("(it does not run as it is)")
        if verb in DISRUPTIVE and (target in made or is_revival):
            yield Entry(verb, target, "", conditional=True)


def _unnamed(planned, reported, seen):
    named = Counter(entry.subject for entry in planned)
    for deleted in seen.deleted:
        if deleted not in named and not (witnesses.is_record(deleted) and "its record" in named):
            yield f"{deleted} was deleted, and the plan did not say so"
    for workload in seen.lost_pods:
        if workload not in named:
            yield f"{workload} lost pods, and the plan did not say so"
    for workload, count in seen.rollouts.items():
        if count > max(named[workload], 1):
            yield f"{workload} was restarted {count} times, and the plan named {named[workload]}"
    for subject in seen.in_ceph or ():
        if not any(witnesses.mentions(entry.target, subject) for entry in planned):
            yield f"Ceph was told to stop, rotate or delete {subject}, and the plan did not say so"
    for action in reported:
        is_disruptive = action.split()[0] in DISRUPTIVE and not action.startswith("delete Job ")
        if is_disruptive and not any(_is_the_same(entry, action) for entry in planned):
            yield f"the run went on to {action}, and the plan did not say so"


def _undone(planned, reported, seen):
    for entry in planned:
        if entry.is_certain and not _has_happened(entry, reported, seen):
            yield f"the plan was to {entry.verb} {entry.target} ({entry.reason}), and that did not happen"


def _has_happened(entry, reported, seen):
    if re.fullmatch(r"[A-Z]\w+ \S+", entry.subject):
        return entry.subject in {*seen.deleted, *seen.lost_pods, *seen.rollouts, *seen.scaled_down, *seen.new_pods}
    if seen.in_ceph is not None and witnesses.is_in_cephs_log(entry.verb, entry.target):
        return any(witnesses.mentions(entry.target, subject) for subject in seen.in_ceph)
    return any(_is_the_same(entry, action) for action in reported)


def _is_the_same(entry, action):
    return action == f"{entry.verb} {entry.target}" or action.startswith(f"{entry.verb} {entry.target} (")
