"""A change of certificate authority under requireTLS, with real mongod."""

import contextlib
import ssl

import pytest

from tests.integration.opsmanager_support import (
    NAME,
    OLD,
    Database,
    deployment,
    items,
    new_authority,
    secret_text,
    stand_in,
    writing,
)
from tests.integration.plan_check import check_and_play, play
from tests.integration.support import BOOKKEEPING, ok, refusal, repeating

pytestmark = pytest.mark.long
SECURITY = {"certsSecretPrefix": "lab", "tls": {"ca": "ca"}}
ANY_CERTIFICATE = {"tls": True, "tlsInsecure": True}


def test_members_and_the_application_trust_each_other_all_through_a_change_of_authority(tmp_path_factory):
    old, new = (new_authority(tmp_path_factory.mktemp(name))() for name in ("old", "new"))
    wanted = deployment(appdb={"version": OLD, "security": dict(SECURITY)})
    ok(play("apply", manifests=[*old[:2], *wanted]))
    unsigned = play("apply", "--check", manifests=[new[0], old[1], *wanted])
    assert "is not signed by any authority" in refusal(unsigned, writes_nothing=False)
    authority_of = {files[1]["stringData"]["tls.crt"]: files[0]["data"]["ca-pem"] for files in (old, new)}

    def served():
        return {ssl.get_server_certificate((address, 27017), timeout=2) for address in database.addresses().values()}

    def trusted_by_the_application():
        variables = items("pods")[f"{NAME}-0"]["spec"]["containers"][0]["env"]
        path = next(each["value"] for each in variables if each["name"] == "OM_PROP_mongodb_ssl_CAFile")
        return secret_text(f"{NAME}-cert-pem", path.rpartition("/")[2])

    def trusted_by_members():
        for address in database.addresses().values():
            with database.connect(address) as member:
                path = member.admin.command("getCmdLineOpts")["parsed"]["net"]["tls"]["CAFile"]
            yield secret_text(f"{NAME}-db-cert-pem", path.rpartition("/")[2])

    def look():
        """Nothing, unless the same certificates were served before and after the authorities were read."""
        before, trusted = served(), [trusted_by_the_application(), *trusted_by_members()]
        return [(authority_of[each], text) for each in before & served() for text in trusted]

    with contextlib.closing(Database(**ANY_CERTIFICATE)) as database:
        with writing(**ANY_CERTIFICATE), repeating(look, pause=2) as (looks, _while_restarting):
            check, real = check_and_play("apply", manifests=[*new[:2], *wanted])
        pairs = [pair for each in looks for pair in each]
        assert {signer for signer, _trusted in pairs} == set(authority_of.values())
        assert all(signer in trusted for signer, trusted in pairs)
        assert {authority_of[each] for each in served()} == {new[0]["data"]["ca-pem"]}
        assert {trusted_by_the_application(), *trusted_by_members()} == {new[0]["data"]["ca-pem"]}
    reasons = [each.partition("(")[2][:-1] for each in real.actions if "automation configuration" in each]
    assert reasons == ["trust both authorities", "the new certificate", "drop the old authority"]
    planned, done = (sorted(each for each in run.actions if not each.startswith(BOOKKEEPING)) for run in (check, real))
    assert planned == done
    assert ok(play("apply", manifests=[*new[:2], *wanted])).changed == 0
    assert stand_in("data")["users"]
