"""No variable of ours is ignored in silence, and no confirmation covers two clusters."""

import re

import pytest

from plugins.module_utils._ansible.inventories import (
    Host,
    refuse_one_cluster_for_all,
    refuse_unsafe_roll,
    remarks_on_unused,
)
from plugins.module_utils._ansible.stray_variables import OURS, read_by, remarks_on
from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._playbooks.contents import VARIABLES_OF_PLAYBOOKS
from tests.lab.layout import CHECKOUT


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("manifest", "manifests"),
        ("contxt", "context"),
        ("kube_config", "kubeconfig"),
        ("KUBECONFIG", "kubeconfig"),
        ("planfile", "plan_file"),
        ("plan_fiel", "plan_file"),
        ("purne", "prune"),
        ("target_namspace", "target_namespace"),
        ("image_override", "image_overrides"),
    ],
)
def test_a_misspelt_variable_is_refused_unless_the_right_one_is_set_too(typed, meant):
    with pytest.raises(InvalidInput, match=f"did you mean {meant}"):
        remarks_on("apply", [typed], [])
    assert remarks_on("apply", [typed, meant], []) == [f"The variable {typed} has no effect; {meant} has."]


@pytest.mark.parametrize("name", ["plan", "cluster", "kube_context", "namespace"])
def test_a_likely_name_on_the_command_line_stops_a_run_that_changes_something(name):
    assert remarks_on("apply", [name], []) == []
    with pytest.raises(InvalidInput, match="did you mean"):
        remarks_on("apply", [name], [name])


def test_a_context_on_the_command_line_does_not_gather_all_hosts_in_one_cluster():
    hosts = [Host(name, {"context": "one", "manifests": name}) for name in ("a", "b")]
    refuse_one_cluster_for_all(hosts, [])
    with pytest.raises(InvalidInput, match="-e context would send"):
        refuse_one_cluster_for_all(hosts, ["context"])


def test_users_own_variables_and_ansibles_pass():
    names = "content cluster env region manifests_dir manifest_dir kubeconfig_dir ceph_version timeout test groups"
    ansibles = "hostvars inventory_dir playbook_dir role_names play_hosts vars omit environment ansible_limit"
    for playbook in VARIABLES_OF_PLAYBOOKS:
        assert remarks_on(playbook, [*names.split(), *ansibles.split()], []) == []


def test_a_variable_of_another_playbook_is_named_and_a_safeguard_is_refused():
    assert remarks_on("status", ["prune", "plan_file"], ["plan_file"]) == [
        "The playbook status does not read plan_file, prune."
    ]
    assert remarks_on("ceph_heal", ["plan_file"], []) == ["The playbook ceph_heal does not read plan_file."]
    for playbook, name in [("delete", "plan_file"), ("apply", "pause_after"), ("apply", "ceph_state")]:
        with pytest.raises(InvalidInput, match=name):
            remarks_on(playbook, [name], [name])


def test_every_variable_in_the_manuals_commands_is_read_by_that_playbook():
    pages = "\n".join(page.read_text() for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md")])
    commands = re.findall(r"ansible-playbook daytwo\.operators\.(\w+)(.*)", pages.replace("\\\n", " "))
    given = {(playbook, name) for playbook, rest in commands for name in re.findall(r"-e (\w+)=", rest)}
    assert len(given) > 30
    assert [(playbook, name) for playbook, name in given if name not in read_by(playbook)] == []
    assert "confirm_takeover" in OURS


def test_an_inventory_that_names_clusters_is_not_passed_over():
    prod = Host("prod", {"context": "prod"})
    with pytest.raises(InvalidInput, match="sets context for prod, which has no effect"):
        remarks_on_unused(Host("localhost", {"kubeconfig": "fleet"}), [prod])
    assert "sets context for prod" in remarks_on_unused(Host("localhost", {"context": "dev"}), [prod])[0]
    assert remarks_on_unused(Host("localhost", {"context": "prod"}), [prod, Host("web", {})]) == []


def test_what_the_group_all_sets_for_each_host_does_not_count_as_set_for_localhost():
    localhost, prod = (Host(name, {"context": "{{ inventory_hostname }}"}) for name in ("localhost", "prod"))
    with pytest.raises(InvalidInput, match="add -e clusters=PATTERN"):
        remarks_on_unused(localhost, [prod])
    assert remarks_on_unused(localhost, [prod], is_in_the_inventory=True) == []


def roll(first, second, own=(), has_address=False):
    hosts = [Host("a", {"context": "a", **first}, own), Host("b", {"context": "b", **second}, own)]
    refuse_unsafe_roll(hosts, read_by("plan"), has_address)


@pytest.mark.parametrize("name", ["confirm_delete", "confirm_change", "confirm_wipe", "adopt", "remove_osds"])
def test_a_confirmation_must_be_the_hosts_own(name):
    roll({name: ["x"]}, {name: ["x"]}, own=[name])
    roll({name: []}, {})
    refuse_unsafe_roll([Host("a", {"context": "a", name: ["x"]})], read_by("plan"), False)
    with pytest.raises(InvalidInput, match="a variable of the host b itself"):
        roll({}, {name: ["x"]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({}, {"context": None}), "b has neither kubeconfig nor context"),
        (({}, {"context": "a"}), "a and b have the same"),
        (({"dest": "plan.json"}, {"dest": "plan.json"}), "overwrite"),
        (({}, {}, (), True), "K8S_AUTH_HOST"),
    ],
)
def test_a_roll_that_would_not_reach_each_cluster_is_refused(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        roll(*arguments)
