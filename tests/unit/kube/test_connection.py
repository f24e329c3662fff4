import pytest

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._kube.connection import Connection


def test_options_come_from_the_variables_that_awx_sets(monkeypatch):
    monkeypatch.setenv("K8S_AUTH_VERIFY_SSL", "False")
    monkeypatch.setenv("K8S_AUTH_API_KEY", "token")
    monkeypatch.setenv("K8S_AUTH_HOST", "127.0.0.1:9/")
    connection = Connection({})
    assert (connection.configuration.host, connection.configuration.verify_ssl) == ("https://127.0.0.1:9", False)
    assert connection.default_namespace() == "default"
    connection.close()


@pytest.mark.parametrize("content", ["", "just text", "a: [", "apiVersion: v1\nkind: Config\n"])
def test_a_broken_kubeconfig_gives_a_message(tmp_path, content):
    (tmp_path / "config").write_text(content)
    connection = Connection({"kubeconfig": str(tmp_path / "config")})
    with pytest.raises(InvalidInput, match="kubeconfig"):
        connection.headers()
    connection.close()


def test_refreshing_a_token_keeps_the_host_that_was_asked_for():
    kubeconfig = {
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1"}}],
        "users": [{"name": "a", "user": {"token": "token"}}],
    }
    connection = Connection({"kubeconfig": kubeconfig, "host": "https://127.0.0.1:2"})
    assert connection.configuration.host == "https://127.0.0.1:2"
    assert ("Authorization", "Bearer token") in connection.headers()
    assert connection.configuration.host == "https://127.0.0.1:2"
    connection.close()


def test_another_context_keeps_the_proxy_and_no_credentials(monkeypatch):
    monkeypatch.setenv("K8S_AUTH_API_KEY", "token")
    first = Connection({"host": "https://127.0.0.1:1", "proxy": "http://127.0.0.1:2"})
    other = first.to_context("b", {"contexts": []})
    given = {name: value for name, value in other.options.items() if value and name != "proxy_headers"}
    assert given == {"context": "b", "kubeconfig": {"contexts": []}, "proxy": "http://127.0.0.1:2"}
    first.close()
    other.close()
