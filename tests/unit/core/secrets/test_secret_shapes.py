import base64
import json

import pytest

from plugins.module_utils._core.secrets.known import KnownSecrets, secrets_among
from plugins.module_utils._core.secrets.redaction import masked_complaint, masked_log, masked_pair, masked_text
from tests.unit.core.secrets.shapes import OBJECTS, TEXTS, planted

SHAPES = [*({"plain": text} for text in TEXTS), *OBJECTS]


def test_a_secret_is_hidden_in_every_shape_and_shows_as_changed():
    faults = []
    for shape in SHAPES:
        old, new = planted(shape, "Old4Zq9xW"), planted(shape, "New4Zq9xW")
        before, after = masked_pair(old, new, False)
        if "4Zq9xW" in str((before, after)) or "(hidden, changed)" not in str(after):
            faults.append((shape, before, after))
        elif ("SHOWN" in str(shape)) != ("SHOWN" in str(after)) or len(set(map(str, masked_pair(new, new, False)))) > 1:
            faults.append((shape, after))
    assert faults == []


def test_what_only_names_a_secret_stays_readable():
    selector = {"name": "login", "key": "password"}
    body = {
        "imagePullSecrets": [{"name": "pull"}],
        "secrets": [{"name": "token"}],
        "volumes": [
            {"name": "keys", "secret": {"secretName": "tls", "items": [{"key": "tls.key", "path": "key.pem"}]}},
            {"projected": {"sources": [{"secret": {"name": "a"}}, {"serviceAccountToken": {"path": "token"}}]}},
        ],
        "env": [
            {"name": "PASSWORD", "valueFrom": {"secretKeyRef": selector}},
            {"name": "PASSWORD_FILE", "value": "/run/secrets/password"},
            {"name": "SECRET_NAME", "value": "login"},
        ],
        "password": {"valueFrom": {"secretKeyRef": selector}},
        "passwordSecret": selector,
        "adminCredentials": "admin-login",
        "cephConfigFromSecret": {"global": {"rgw_keystone_admin_password": selector}},
        "parameters": {"csi.storage.k8s.io/provisioner-secret-name": "csi", "auth_client_required": "cephx"},
        "tolerations": [{"key": "storage"}, {"key": "gpu", "operator": "Exists"}],
        "rules": [{"resources": ["secrets", "configmaps"]}],
        "args": ["--password=$(PASSWORD)", "--no-token", "--port", "80", "--tls.key=/etc/tls/tls.key"],
        "image": "registry:5000/ceph:v19@sha256:0123456789abcdef",
        "text": 'secret "login" not found; the password is wrong; ssh://git@host/a; password: ${env:PASSWORD}',
        "ca": "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n",
    }
    assert masked_pair({}, body, False)[1] == body
    assert secrets_among([body]) == ([], [])


def test_only_the_secret_that_changed_is_marked():
    old = {"file": "token: a\nport: 1\npassword: b", "env": [{"name": "TOKEN", "value": "a"}]}
    new = {"file": "token: a\nport: 2\npassword: c", "env": [{"name": "PASS", "value": "b"}, *old["env"]]}
    assert masked_pair(old, new, False)[1] == {
        "file": "token: (hidden)\nport: 2\npassword: (hidden, changed)",
        "env": [{"name": "PASS", "value": "(hidden)"}, {"name": "TOKEN", "value": "(hidden)"}],
    }


def test_the_old_value_is_hidden_where_a_known_secret_takes_its_place():
    known = KnownSecrets()
    known.add(["new-value"])
    old, new = ({"a": f"{age}-value", "b": f"port 1\nlogin {age}-value"} for age in ("old", "new"))
    assert masked_pair(old, new, False, known.spans) == (
        {"a": "(hidden)", "b": "port 1\nlogin (hidden)"},
        {"a": "(hidden, changed)", "b": "port 1\nlogin (hidden, changed)"},
    )


def test_a_known_secret_is_struck_however_it_is_quoted():
    value, known = 'a<b "c"/4Zq9', KnownSecrets()
    known.add([value, "first-line-4Zq9\nsecond-line-4Zq9", "elastic"])
    encoded = base64.b64encode(value.encode()).decode()
    forms = [value, json.dumps(value)[1:-1], r"a\u003cb \"c\"/4Zq9", "a%3Cb%20%22c%22%2F4Zq9", encoded]
    assert {known.strike(form) for form in [*forms, "second-line-4Zq9", "elastic"]} == {"(hidden)"}
    assert known.strike("elasticsearch, Secret ns/elastic") == "elasticsearch, Secret ns/elastic"


@pytest.mark.parametrize(
    "log",
    [
        "password: |\n" + "  4Zq9\n" * 20,
        "-----BEGIN PRIVATE KEY-----\n" + "4Zq9\n" * 20,
        ("4Zq9" * 16 + "\n") * 3,
        "a " * 147 + "4Zq9-cut-before-it-can-be-recognised",
    ],
)
def test_a_log_is_cut_only_after_its_secrets_are_hidden(log):
    assert "4Zq9" not in masked_log(log, 12)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('a: Invalid value: core.Pod{Value:"x"}: field is immutable', "a: Invalid value: field is immutable"),
        ('a: Invalid value: {"value":"x"}: field is immutable', "a: Invalid value: field is immutable"),
        ('patch: Invalid value: "{\\"a\\":\\"x\\"}": unknown field', "patch: Invalid value: unknown field"),
        (".value: expected string, got &value.valueUnstructured{Value:1234}", ".value: expected string"),
        ('spec: Forbidden: no updates\n  core.PodSpec{\n-  Value: "x",\n  }\n', "spec: Forbidden: no updates"),
        ('spec: Forbidden: no updates\n@@ -1,2 +1,2 @@\n- "Value": "x"\n', "spec: Forbidden: no updates"),
        ('a: Invalid value: "http://u:x@h": too long', 'a: Invalid value: "http://u:(hidden)@h": too long'),
        ('secrets "login" is forbidden; password: Required', 'secrets "login" is forbidden; password: Required'),
    ],
)
def test_the_api_servers_reason_stays_and_the_values_go(message, expected):
    assert masked_complaint(message) == expected


def test_a_value_that_never_ends_hides_the_rest():
    for opening in ('password: "', "tokens: [", "<password>", "password = <<END\n"):
        assert "4Zq9" not in masked_text(f"{opening}a\nb\n4Zq9")
