"""Through a change of certificate authority, everyone trusts every certificate that is served."""

import functools
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import decoded, dig
from plugins.module_utils._opsmanager.appdb import waits
from plugins.module_utils._opsmanager.appdb.changes import final_replica_set
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    application,
)
from tests.unit.opsmanager.world import (
    KEY,
    appdb_plan,
    asking,
    config_map,
    holding,
    layout,
    pods_of,
    running,
    secret,
    spec,
    steps,
    stored_by,
)

TLS = {"security": {"certsSecretPrefix": "x", "tls": {"ca": "ca"}}}
GIVEN = spec(TLS)


@functools.cache
def key_of(_name):
    return ed25519.Ed25519PrivateKey.generate()


@functools.cache
def pem(name, issuer):
    """All have one subject, as the authorities of a tool that rotates them do."""
    subject, now = x509.Name.from_rfc4514_string("CN=lab"), datetime.now(UTC)
    builder = x509.CertificateBuilder(subject, subject, key_of(name).public_key(), 1, now, now)
    return builder.sign(key_of(issuer), None).public_bytes(serialization.Encoding.PEM).decode()


def files(*trusted, signer):
    authorities = config_map("ca", **{"ca-pem": "".join(pem(name, name) for name in trusted)})
    return [authorities, secret("x-om-db-cert", **{"tls.crt": pem("member", signer), "tls.key": KEY})]


@functools.cache
def before():
    state = running(GIVEN, files("old", signer="old"))
    return stored_by(application.ApplicationStep().plan(state), state)


def carried_out(state):
    """The pods once Kubernetes and the agents have done what is written."""
    sets = [body for body in state.central.existing.values() if body["kind"] == "StatefulSet"]
    return holding(state, pods=[pod for body in sets for pod in pods_of(body, state.stored_replica_set.number)])


def trust(state):
    """Who signed the members' certificate, and whom the members, the application and the daemon trust."""
    stored = {name: text for body in state.central.existing.values() for name, text in decoded(body).items()}

    def trusted_in(path):
        return "+".join(name for name in ("old", "new") if pem(name, name) in stored[path.rpartition("/")[2]])

    def of_client(name):
        (container,) = dig(state.central.live("StatefulSet", name), "spec", "template", "spec", "containers")
        return next(trusted_in(each["value"]) for each in container["env"] if each["name"].endswith("ssl_CAFile"))

    signer = next(
        name for name in ("old", "new") if pem("member", name) in stored[state.stored_replica_set.certificate]
    )
    return signer, trusted_in(state.stored_replica_set.authority), of_client("om"), of_client("om-backup-daemon")


def history(state, rounds=20):
    seen, done = [trust(state)], []
    while (plan := appdb_plan(state)).actions and (rounds := rounds - 1) >= 0:
        state = carried_out(stored_by(plan, state))
        done += map(str, plan.actions)
        seen.append(trust(state))
    return state, list(dict.fromkeys(seen)), done


def test_both_authorities_are_trusted_everywhere_before_the_certificates_change():
    state = asking(before(), GIVEN, files("new", signer="new"))
    after, seen, done = history(state)
    assert seen == [
        ("old", "old", "old", "old"),
        ("old", "old+new", "old", "old"),
        ("old", "old+new", "old+new", "old"),
        ("old", "old+new", "old+new", "old+new"),
        ("new", "old+new", "old+new", "old+new"),
        ("new", "new", "old+new", "old+new"),
    ]
    assert sorted(steps(appdb_plan(state))) == sorted(done)
    assert trust(stored_by(application.ApplicationStep().plan(after), after))[2] != "old"
    assert waits.for_running_database(after) is None


@pytest.mark.parametrize("rounds", [1, 6])
def test_a_change_of_authority_is_taken_back_safely_from_any_point(rounds):
    halfway = history(asking(before(), GIVEN, files("new", signer="new")), rounds)[0]
    _after, seen, _done = history(asking(halfway, GIVEN, files("old", signer="old")))
    assert all(signer in each for signer, *trusted in seen for each in trusted)
    assert seen[-1][:2] == ("old", "old")


def test_the_user_s_own_bundle_comes_before_the_certificates_too():
    seen = history(asking(before(), GIVEN, files("old", "new", signer="new")))[1]
    assert seen[-2:] == [("old", *["old+new"] * 3), ("new", *["old+new"] * 3)]


def test_the_application_does_not_go_ahead_of_the_database():
    halfway = history(asking(before(), GIVEN, files("new", signer="new")), 1)[0]
    assert application.ApplicationStep().plan(halfway).blocked


def test_everyone_keeps_the_old_authority_while_a_member_is_away():
    given = spec({**TLS, **layout(a=2, b=2, c=1)})
    state = asking(running(given, files("old", signer="old")), given, files("new", signer="new"), away={"c"})
    assert not [each for each in steps(application.ApplicationStep().plan(state)) if "StatefulSet" in each]
    assert final_replica_set(state).authority == state.stored_replica_set.authority


@pytest.mark.parametrize(("trusted", "signer"), [("new", "old"), ("old", "new")])
def test_a_certificate_that_the_authority_did_not_sign_is_refused(trusted, signer):
    with pytest.raises(Refusal, match="is not signed by any authority in the ConfigMap ca"):
        acceptance.plan_acceptance(asking(before(), GIVEN, files(trusted, signer=signer)))


def test_a_new_authority_needs_the_old_one_and_no_upgrade_beside_it():
    new = files("new", signer="new")
    with pytest.raises(Refusal, match="in separate runs"):
        acceptance.plan_acceptance(asking(before(), spec(TLS, version="8.0.12"), new))
    existing = {ref: body for ref, body in before().central.existing.items() if not ref.name.endswith("cert-pem")}
    state = replace(before(), clusters={"": replace(before().central, existing=existing)})
    with pytest.raises(Refusal, match="no longer holds the files that the members use"):
        acceptance.plan_acceptance(asking(state, GIVEN, new))
