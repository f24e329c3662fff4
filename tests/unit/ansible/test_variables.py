"""`from_variables` gives a module what a role would pass with `{{ name | default(omit) }}`."""

import json
from types import SimpleNamespace

import pytest
from ansible.errors import AnsibleActionFail, AnsibleUndefinedVariable
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from plugins.module_utils._ansible.internals import Controller
from plugins.modules import ceph_block_pool, objects, opsmanager_appdb
from plugins.plugin_utils._arguments import given_arguments

SWITCHED_ON = {"from_variables": True}
VAULT = vault.VaultLib([("default", vault.VaultSecret(b"password"))])


@pytest.fixture
def given(tmp_path):
    def arguments(module, own, variables_as_yaml):
        file = tmp_path / "variables.yml"
        file.write_text(variables_as_yaml)
        loader = DataLoader()
        loader.set_vault_secrets(VAULT.secrets)
        if hasattr(Templar, "evaluate_expression"):
            variables = dict(loader.load_from_file(str(file), trusted_as_template=True))
        else:  # ansible-core 2.18
            variables = {**loader.load_from_file(str(file)), "omit": "__omit_place_holder__0"}
        action = SimpleNamespace(_task=SimpleNamespace(args=own), _templar=Templar(loader, variables))
        name = module.__name__.rpartition(".")[2]
        return given_arguments(Controller(action), name, module.OPERATION.options, variables)

    return arguments


@pytest.mark.parametrize("own", [{}, {"from_variables": False}, {"from_variables": "no"}])
def test_a_module_that_is_called_directly_takes_no_consent_from_a_variable(given, own):
    assert given(ceph_block_pool, own, "{confirm_delete: [CephBlockPool/a/b], ceph_state: absent}") == {}


def test_a_switch_that_is_no_boolean_is_refused(given):
    with pytest.raises(AnsibleActionFail, match="from_variables"):
        given(ceph_block_pool, {"from_variables": "perhaps"}, "{}")


def test_each_option_takes_its_variable_which_wins_over_module_defaults(given):
    own = {**SWITCHED_ON, "wait_timeout": 1, "context": "staging"}
    variables = "{manifests: a.yaml, ceph_state: absent, wait_timeout: '{{ 5 * 2 }}', remove_osds: [osd.1]}"
    found = given(ceph_block_pool, own, variables)
    assert int(found.pop("wait_timeout")) == 10
    assert found == {"manifests": "a.yaml", "state": "absent", "context": "staging"}


@pytest.mark.parametrize("module", [ceph_block_pool, objects])
def test_variables_with_everyday_names_are_never_read(given, module):
    variables = "{state: absent, host: web1, username: me, password: x, context: other, proxy: p}"
    assert given(module, SWITCHED_ON, variables) == {}


@pytest.mark.parametrize(("value", "expected"), [("null", None), ("''", "")])
def test_null_stays_null_since_it_keeps_a_stored_setting_and_empty_clears_it(given, value, expected):
    assert given(opsmanager_appdb, SWITCHED_ON, f"opsmanager_agent_image: {value}") == {"agent_image": expected}


@pytest.mark.parametrize("template", ["{{ nothing }}", "{{ nothing.at_all }}", "{{ nothing | default(omit) }}"])
def test_a_variable_that_comes_to_nothing_is_not_given(given, template):
    assert given(ceph_block_pool, SWITCHED_ON, f"{{wait_timeout: '{template}', wait_ready: false}}") == {
        "wait_ready": False
    }


def test_what_is_omitted_inside_an_object_is_left_out(given):
    variables = "manifests: [{kind: A, spec: {size: '{{ size | default(omit) }}', name: !unsafe '{{ text }}'}}]"
    assert given(ceph_block_pool, SWITCHED_ON, variables) == {
        "manifests": [{"kind": "A", "spec": {"name": "{{ text }}"}}]
    }


@pytest.mark.parametrize(("run", "expected"), [("{reference: the-run}", "the-run"), ("{}", "a.yaml")])
def test_the_reference_of_a_run_that_has_begun_wins_over_the_manifests(given, run, expected):
    variables = f"{{manifests: a.yaml, daytwo_run: {run}, daytwo_reference: '{{{{ daytwo_run.reference }}}}'}}"
    assert given(ceph_block_pool, SWITCHED_ON, variables) == {"manifests": expected}


def test_a_variable_that_ansible_vault_has_encrypted_arrives_as_text(given, monkeypatch):
    if secrets_context := getattr(vault, "VaultSecretsContext", None):  # from ansible-core 2.19 on
        monkeypatch.setattr(secrets_context, "_current", secrets_context(VAULT.secrets))
    secret = f"!vault {json.dumps(VAULT.encrypt('hunter2').decode())}"
    found = given(ceph_block_pool, SWITCHED_ON, f"{{manifests: [{{password: {secret}}}], target_namespace: {secret}}}")
    assert json.loads(json.dumps(found)) == {"manifests": [{"password": "hunter2"}], "target_namespace": "hunter2"}


def test_module_defaults_give_a_role_no_state_and_no_consent(given):
    defaults = {"state": "absent", "confirm_delete": ["CephBlockPool/a/b"], "adopt": ["Secret/a/b"]}
    assert given(ceph_block_pool, SWITCHED_ON | defaults, "{}") == {}


@pytest.mark.skipif(not hasattr(Templar, "evaluate_expression"), reason="ansible-core 2.18 omits the whole variable")
def test_an_undefined_name_inside_a_variable_is_an_error(given):
    with pytest.raises(AnsibleUndefinedVariable, match="typo"):
        given(ceph_block_pool, SWITCHED_ON, "image_overrides: {quay.io/: '{{ typo }}/quay/'}")


@pytest.mark.parametrize(
    ("option", "variables", "expected"),
    [
        ("image_pull_secrets", "image_pull_secrets: null", None),
        ("agent_image", "opsmanager_agent_image: null", None),
        ("agent_image", "opsmanager_agent_image: ''", ""),
        ("agent_image", "my_agent_image: null", ""),
    ],
)
def test_an_empty_argument_of_a_users_own_task_is_null_only_if_its_variable_is(given, option, variables, expected):
    assert given(opsmanager_appdb, {option: ""}, variables) == {option: expected}
