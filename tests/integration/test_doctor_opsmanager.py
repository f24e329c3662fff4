"""The doctor on real mongod, which takes only TLS here."""

import contextlib
import itertools
import re

import pytest

from tests.integration.doctor_support import assert_no_finding, findings, follow, only_finding, unpacked
from tests.integration.opsmanager_support import NAME, OLD, Database, deployment, new_authority, secret_text
from tests.integration.plan_check import play
from tests.integration.support import ok, repeating

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", autouse=True)
def deployed(lab, tmp_path_factory):
    authority, certificate, _of_the_application = new_authority(tmp_path_factory.mktemp("authority"))()
    wanted = deployment(appdb={"version": OLD, "security": {"certsSecretPrefix": "lab", "tls": {"ca": "ca"}}})
    ok(play("apply", manifests=[authority, certificate, *wanted]))


def test_a_healthy_deployment_gives_no_finding_and_a_bundle_with_no_key(tmp_path):
    assert_no_finding()
    assert findings(dest=tmp_path / "bundle.tar.gz") == []
    files = unpacked(tmp_path / "bundle.tar.gz")
    (members,) = [text for name, text in files.items() if name.endswith("reports/members.yaml")]
    assert (members.count("is_primary: true"), members.count("is_secondary: true")) == (1, 2)
    everything = "\n".join(files.values())
    for name, key in (("db-keyfile", "keyfile"), ("db-om-password", "password"), ("db-agent-password", "password")):
        assert secret_text(f"{NAME}-{name}", key) not in everything
    assert "PRIVATE KEY" not in everything


def test_a_member_that_is_behind():
    numbers = itertools.count()
    with contextlib.closing(Database(tls=True, tlsInsecure=True)) as database:
        pod = next(name for name, state in database.members().items() if state == "SECONDARY")
        with database.connect(database.addresses()[pod]) as secondary:
            secondary.admin.command("fsync", lock=True)  # as a backup does: it applies nothing until it is unlocked
            try:
                with repeating(lambda: database.write(next(numbers)), pause=1):
                    finding = only_finding("member-behind")
            finally:
                secondary.admin.command("fsyncUnlock")
    assert re.fullmatch(rf"the MongoDB member {pod} is \d+ (seconds|minutes) behind the primary", finding["cause"])
    assert finding["remedies"][-1]["command"] == f"kubectl -n mongodb delete pod {pod}"
    ok(follow(finding, " logs "))
    assert_no_finding()
