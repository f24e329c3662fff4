"""Variables that are misspelt, or that the playbook does not read. Neither kind passes in silence."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Mapping
from typing import Any

from .._core.errors import InvalidInput
from .._playbooks.contents import VARIABLES_OF_PLAYBOOKS

OF_EVERY_PLAYBOOK = ("clusters", "kubeconfig", "context")
# For roles only. The playbooks set them themselves, and `-e` would overrule that.
_STATES = ("ceph_state", "elasticweb_state")
NOT_FOR_COMPONENT_ROLES = ("plan_file", "manifest_set", "prune", "ceph_state")
OURS = frozenset(OF_EVERY_PLAYBOOK).union(_STATES, *VARIABLES_OF_PLAYBOOKS.values())
# Whoever gives one of these counts on being held back, so a playbook that would not heed it does not run.
_SAFEGUARDS = ("plan_file", "plan_digest", "pause_after", "pause_after_osds", "fail_on_changes")
_CHANGE_NOTHING = ("plan", "status", "doctor", "history", "render", "node_report", "ceph_export")
_OF_OTHERS = ("ansible_", "daytwo_", "awx_", "tower_")
# Close to a name of ours, but words in their own right, which users may well have for something else.
_EVERYDAY_WORDS = ("content", "contexts", "cluster")
_OFTEN_MEANT = {
    "cluster": "clusters",
    "namespace": "target_namespace",
    "kube_context": "context",
    "k8s_context": "context",
    "kubeconfig_path": "kubeconfig",
    "plan": "plan_file",
}
_ALIKE = 0.85


def read_by(playbook: str) -> frozenset[str]:
    return frozenset([*OF_EVERY_PLAYBOOK, *VARIABLES_OF_PLAYBOOKS[playbook]])


def remarks_on(playbook: str, defined: Collection[str], on_the_command_line: Collection[str]) -> list[str]:
    """Refuses a variable that would leave the run on the wrong cluster or without a safeguard, and names the others."""
    read = read_by(playbook)
    unread = sorted(OURS.intersection(defined) - read)
    for name in unread:
        if name in on_the_command_line:
            _refuse_if_counted_on(name, playbook)

    remarks = [f"The playbook {playbook} does not read {', '.join(unread)}."] if unread else []
    return [*remarks, *remarks_on_misspellings(playbook, defined, on_the_command_line)]


def remarks_on_misspellings(playbook: str, defined: Collection[str], on_the_command_line: Collection[str]) -> list[str]:
    """Refuses a misspelt variable, unless the one that it resembles is set too."""
    read = read_by(playbook)
    remarks = []
    for name in sorted(set(defined) - OURS):
        if meant := _misspelling_of(name, read):
            if meant not in defined:
                raise _no_such_variable(name, meant)
            remarks.append(f"The variable {name} has no effect; {meant} has.")
        elif name in on_the_command_line and _OFTEN_MEANT.get(name) in read - set(defined):
            if playbook not in _CHANGE_NOTHING:
                raise _no_such_variable(name, _OFTEN_MEANT[name])
            remarks.append(f"The variable {name} has no effect; did you mean {_OFTEN_MEANT[name]}?")
    return remarks


def _no_such_variable(name: str, meant: str) -> InvalidInput:
    return InvalidInput(
        f"there is no variable {name}; did you mean {meant}? If {name} is your own, set {meant} as well"
    )


def refuse_what_a_role_would_not_heed(role: str, values: Mapping[str, Any]) -> None:
    """`values` are those of the variables in NOT_FOR_COMPONENT_ROLES that are set."""
    for name, value in values.items():
        if name in _STATES and value != "present":
            raise InvalidInput(f"the role {role} only applies, and {name} is {value}. Import the playbook delete")
        if name not in _STATES and value is not False:
            raise InvalidInput(f"the role {role} would not heed {name}. Import the playbook apply in its place")


def _refuse_if_counted_on(name: str, playbook: str) -> None:
    if name in _STATES:
        raise InvalidInput(f"{name} is for roles. Leave it out; to delete, run the playbook delete")
    if name in _SAFEGUARDS and playbook not in _CHANGE_NOTHING:
        readers = [other for other, names in VARIABLES_OF_PLAYBOOKS.items() if name in names]
        raise InvalidInput(f"the playbook {playbook} would not heed {name}, which is for {' and '.join(readers)}")


def _misspelling_of(name: str, read: Collection[str]) -> str:
    """Returns the variable that was meant. Empty if the name is like none."""
    if name.startswith(_OF_OTHERS) or name in _EVERYDAY_WORDS:
        return ""
    letters = _letters_of(name)
    by_letters = {_letters_of(ours): ours for ours in sorted(read)}
    for nearest in difflib.get_close_matches(letters, by_letters, n=1, cutoff=0.75):
        is_alike = (
            difflib.SequenceMatcher(a=letters, b=nearest).ratio() >= _ALIKE and abs(len(letters) - len(nearest)) < 3
        )
        has_letters_swapped = len(letters) > 4 and sorted(letters) == sorted(nearest)
        if is_alike or has_letters_swapped:
            return by_letters[nearest]
    return ""


def _letters_of(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
