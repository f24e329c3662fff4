"""What only looks like a secret stays readable, and a secret that looks harmless does not."""

import pytest

from plugins.module_utils._core.secrets.known import secrets_among
from plugins.module_utils._core.secrets.redaction import masked_log, masked_pair, masked_text


def env(name, value):
    return {"env": [{"name": name, "value": value}]}


def shown(body):
    return masked_pair({}, body, False)[1]


def test_a_secret_that_could_be_a_name_or_a_word_is_hidden():
    bodies = [
        env("TLS_SECRET", "sesame"),
        env("adminCredentials", "sesame"),
        {"data": {"TLS_SECRET": "sesame"}},
        {"tlsSecret": "9f3sesame0c1"},
        env("SECRET_REF", "9f3sesame0c1"),
        {"encryption": {"key": "sesame", "path": "/a"}},
        {"basicAuth": {"admin": "sesame"}},
        {"file": "TLS_SECRET=sesame"},
        {"file": "  user admin insecure-password sesame"},
        {"file": "machine a password sesame login b"},
        {"file": "password sesame # prod"},
        {"file": "stats auth admin:sesame"},
        {"file": "log in with password: sesame please"},
    ]
    assert [body for body in bodies if "sesame" in str(shown(body))] == []


def test_ordinary_commands_and_settings_stay_readable():
    texts = [
        "mkdir -p /var/lib/mysql",
        "cp /var/lib/mysql -a /backup",
        "docker login a\nmkdir -p data\ncp -a here there",
        "mysql -e 'select 1' && mkdir -p data",
        "- mysql shop\n- mkdir -p data",
        "redis-cli -h cache -p 6379 ping",
        'psql -U shop -p 5432; psql -U shop -p "$PORT"',
        "docker run -u 1000:1000 --name mysql -p 3306:3306 a",
        "kubectl get secret shop-tls-2024 -o yaml",
        "location / {\n  proxy_pass http://backend:8080;\n  fastcgi_pass php:9000;\n}\nserver_tokens off;",
        "bypass: always\nvalkey: cache",
        "postgres://shop_user@db/shop",
        "auth:\n  enabled: true\n  username: shop\n",
        "ES_PASSWORD is not set",
        '{"required": ["password", "s3_bucket"], "user_name": "shop"}',
        "userlist admins",
        "echo waiting for the token > /dev/stderr",
        "vault login -method=oidc",
    ]
    assert [masked_text(text) for text in texts] == texts


def test_ordinary_fields_stay_readable():
    body = {
        "command": ["mkdir"],
        "args": ["-p", "/var/lib/mysql"],
        "required": ["DB_PASSWORD", "S3_BUCKET"],
        "tls": {"existingSecret": "shop-tls"},
        "tags": [{"key": "k8s-app", "value": "shop"}],
        "auth": {"type": "oidc", "username": "shop", "secretRef": {"name": "login", "key": "password"}},
        "webhooks": [{"name": "a.example.com", "clientConfig": {"service": {"path": "/validate"}}}],
    }
    assert shown(body) == body


def test_an_address_or_a_name_is_not_hidden_in_the_other_objects():
    bodies = [
        env("COOKIE_DOMAIN", "shop.example.com"),
        env("TOKEN_URL", "https://sso.example.com/token"),
        env("SECRET_BACKEND", "vault-prod"),
        env("TLS_SECRET", "shop-tls"),
        {"args": ["--token-url", "https://sso.example.com/token", "--cookie-domain=shop.example.com"]},
        {"file": "cookie_domain: shop.example.com\ncookie_path = '/the-shop'\nexistingSecret: shop-tls"},
        {"file": "- name: COOKIE_DOMAIN\n  value: shop.example.com"},
        {"metadata": {"annotations": {"nginx.ingress.kubernetes.io/auth-secret": "basic-auth"}}},
        {"auth": {"audiences": ["shop-web"]}},
    ]
    assert secrets_among(bodies).passwords == []
    assert secrets_among(bodies[:2]).suspects == []


def test_a_password_is_hidden_in_the_other_objects_also_from_within_an_address():
    bodies = [
        env("TOKEN_URL", "https://a:first-word@sso.example.com/token"),
        env("CLIENT_SECRET", "second-word"),
        {"basicAuth": {"admin": "third4Zq9"}},
        {"file": "url: a\npasswords:\n- fourth-word"},
        {"file": "redis-cli -h host -a fifth-word"},
    ]
    expected = ["- fourth-word", "fifth-word", "first-word", "second-word", "third4Zq9"]
    assert secrets_among(bodies).passwords == expected


@pytest.mark.parametrize(
    "line",
    [
        "Error: failed to load TLS cert and key: open /tls/tls.key: permission denied",
        "cannot unmarshal the configuration: has invalid keys: foo, max_traces",
        'failed to get secret: secrets "foo-1" not found',
        '{"error":"failed to load password from file: open /etc/es/pw: no such file or directory"}',
        "invalid value for --es.password-file: no such file",
        "tls: failed to parse private key: x509: malformed",
        "Access denied for user 'a' (using password: YES)",
        "failed to refresh token error=timeout",
        "cannot get token: 401 Unauthorized",
    ],
)
def test_the_cause_of_a_crash_stays_in_its_log(line):
    assert masked_log(line, 1) == f"  {line}"


def test_a_secret_in_a_sentence_of_a_log_is_struck():
    lines = [
        "GENERATED ROOT PASSWORD: 4Zq9sesame",
        "12:00 INFO using token: sesame4Zq9 for a",
        "12:00 INFO password: sesame",
        'starting with password: "open sesame" now',
        "sent header Authorization: Splunk sesame",
        "failed to load key: cannot reach db://a:sesame@b",
        "bad token: expired, password=sesame",
        "  password: open sesame",
        "12:00 INFO password: |\n  sesame",
    ]
    assert [line for line in lines if "sesame" in masked_log(line, 5)] == []
