"""The application database. Its members answer over real sockets, in BSON that MongoDB's own driver writes."""

import copy
import functools
import socket
import struct
from datetime import UTC, datetime

import bson
import pytest

from plugins.module_utils._core.objects import merged
from plugins.module_utils._engine.record import record_secret
from plugins.module_utils._kube.ownership import owner_labels
from plugins.module_utils._opsmanager.doctor import examination, hello
from tests.unit.doctor.clinic import NOW, Clinic, codes, commands
from tests.unit.opsmanager import world

PRIMARY = {"isWritablePrimary": True, "secondary": False}
SECONDARY = {"isWritablePrimary": False, "secondary": True}
RECOVERING = {"isWritablePrimary": False, "secondary": False}


def reply(role, seconds_behind=0):
    stamp = bson.Timestamp(NOW - seconds_behind, 1)
    last_write = {"opTime": {"ts": stamp, "t": bson.Int64(1)}, "lastWriteDate": datetime.fromtimestamp(stamp.time, UTC)}
    body = {
        "topologyVersion": {"processId": bson.ObjectId(), "counter": bson.Int64(6)},
        "hosts": ["om-db-0:27017", "om-db-1:27017"],
        "$clusterTime": {"clusterTime": stamp, "signature": {"hash": bson.Binary(bytes(20)), "keyId": bson.Int64(0)}},
        **role,
        "lastWrite": last_write,
        "maxBsonObjectSize": 16777216,
        "ok": 1.0,
    }
    return message(bson.encode(body))


def message(document):
    return struct.pack("<iiiiIB", 21 + len(document), 7, 1, 2013, 0, 0) + document


@pytest.fixture
def mongod():
    """Returns a connection at whose other end these bytes have been sent, and that end."""
    ends = []

    def connect(answer):
        ours, theirs = socket.socketpair()
        ends.extend((ours, theirs))
        theirs.sendall(answer)
        theirs.shutdown(socket.SHUT_WR)
        return ours, theirs

    yield connect
    for end in ends:
        end.close()


def test_the_question_is_one_that_mongodbs_driver_can_read(mongod):
    ours, theirs = mongod(reply(SECONDARY, 5))
    assert hello.ask(ours) == hello.Hello(is_primary=False, is_secondary=True, last_write=NOW - 5)
    asked = theirs.recv(1000)
    assert struct.unpack_from("<iiiiIB", asked) == (len(asked), 1, 0, 2013, 0, 0)
    assert asked[21:] == bson.encode({"hello": 1, "$db": "admin"})


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"HTTP/1.1 400 Bad Request\r\n\r\n",
        reply(PRIMARY)[:60],
        message(b"\x20\0\0\0\x02a\0"),
        message(bson.encode({"ok": 0})),
    ],
)
def test_any_other_reply_is_an_error_that_the_caller_expects(mongod, answer):
    with pytest.raises((OSError, ValueError)):
        hello.ask(mongod(answer)[0])


@functools.cache
def objects():
    central = world.running(world.spec()).central
    ours = {"apiVersion": "v1", "metadata": {"labels": owner_labels(world.REF)}}
    bodies = [merged(ours, body) for body in central.existing.values()]
    for name, pod in central.pods.items():
        bodies.append(merged(ours, {**pod, "spec": {"nodeName": f"n{name[-1]}"}}))
    bodies.append(merged(central.live("Secret", world.RECORD), record_secret(world.REF)))
    return [*bodies, *world.KEYS, world.ADMIN, merged(ours, world.secret("om-db-monitoring-config"))]


@pytest.fixture
def examined(mongod, monkeypatch):
    def examine(*answers, dead=()):
        """Each member gives its answer. With none, it must not be asked."""
        by_pod = {f"om-db-{number}": answer for number, answer in enumerate(answers) if answer is not None}
        monkeypatch.setattr(examination, "connect_to_pod", lambda _client, pod, _port: mongod(by_pod[pod.name])[0])
        clinic = Clinic(*copy.deepcopy(objects()))
        for name in dead:
            clinic.cut_power(name)
        findings = clinic.findings()
        assert clinic.result["report"].endswith("in 1 resource.")
        return findings

    return examine


def test_members_that_keep_up_give_no_finding(examined):
    assert examined(reply(PRIMARY), reply(SECONDARY, 10), reply(SECONDARY)) == []


def test_a_member_that_is_behind_is_named_with_its_lag(examined):
    (finding,) = examined(reply(SECONDARY, 300), reply(PRIMARY), reply(SECONDARY))
    assert finding["cause"] == "the MongoDB member om-db-0 is 5 minutes behind the primary"
    assert commands(finding)[-1] == "kubectl -n ns delete pod om-db-0"


def test_no_restart_is_advised_that_would_cost_the_majority(examined):
    findings = examined(reply(PRIMARY), reply(SECONDARY, 300), reply(RECOVERING, 9000))
    assert codes(findings) == ["member-behind", "member-behind"]
    assert "delete" not in str(findings)


def test_members_on_dead_nodes_are_not_asked_and_leave_no_primary(examined):
    assert codes(examined(reply(SECONDARY), None, None, dead=["n1", "n2"])) == ["dead-node", "dead-node", "no-primary"]


def test_a_primary_that_only_a_member_can_reach_is_a_primary(examined):
    findings = examined(reply({**SECONDARY, "primary": "om-db-1:27017"}), None, None, dead=["n1", "n2"])
    assert codes(findings) == ["dead-node", "dead-node"]


def test_members_with_enough_votes_are_not_said_to_lack_them(examined):
    (finding,) = examined(*[reply(SECONDARY)] * 3)
    assert finding["cause"].endswith("have enough votes, so they are electing one or do not reach each other")


def test_a_member_that_does_not_answer_may_be_the_primary(examined):
    (finding,) = examined(b"", reply(SECONDARY), reply(SECONDARY))
    assert finding["cause"] == "the replication of om-db-0 could not be examined: the connection was closed"
