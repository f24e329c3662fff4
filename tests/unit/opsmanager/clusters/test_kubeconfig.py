"""Whoever can write the Secret with the members' kubeconfig gains nothing where the playbook runs."""

import json
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._opsmanager.clusters.kubeconfig import kubeconfig_from_secret
from tests.unit.opsmanager.world import secret

SAFE = {
    "contexts": [{"name": "east"}],
    "users": [{"user": {"token": "the-token"}}],
    "clusters": [{"cluster": {"server": "https://east.example"}}],
}


def read(config, hidden):
    stored = config and secret("kubeconfig", kubeconfig=json.dumps(config))
    context = SimpleNamespace(
        look=lambda _namespaces: SimpleNamespace(given=lambda *_name: stored),
        secrets=SimpleNamespace(add=hidden.extend),
        connection=SimpleNamespace(contexts=list),
    )
    return kubeconfig_from_secret(context, "ns", "east")


def test_a_kubeconfig_that_embeds_its_token_is_used_and_the_token_is_hidden():
    hidden = []
    assert read(SAFE, hidden) == SAFE
    assert hidden == ["the-token"]


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        (None, "there is no context east"),
        (SAFE | {"contexts": [{"name": "eastt"}]}, "did you mean 'eastt'"),
        (SAFE | {"users": [{}]}, "must hold a kubeconfig"),
        (SAFE | {"users": [{"user": {"tokenFile": "token", "exec": {}}}]}, "it cannot use exec, tokenFile"),
        (SAFE | {"clusters": [{"cluster": {"server": "http://east.example"}}]}, "as an https:// address"),
    ],
)
def test_any_other_is_refused(config, complaint):
    with pytest.raises(Refusal, match=complaint):
        read(config, [])
