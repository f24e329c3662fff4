"""A crash after every write of a create, an update and a delete, in one chain of runs for each."""

import contextlib

import pytest

from tests.integration.crashes import crash_chain, end_state
from tests.integration.opsmanager_support import NAME, NAMESPACE, OLD, Database, bucket_keys, deployment, with_stores
from tests.integration.plan_check import play
from tests.integration.support import get, ok

pytestmark = pytest.mark.long


def manifests(**spec):
    return [bucket_keys(), *deployment(appdb={"version": OLD}, version="7.0.23", **spec)]


def keys():
    return [get(NAMESPACE, f"secret/{NAME}-{each}")["data"] for each in ("db-connection-string", "gen-key")]


def test_ops_manager():
    crash_chain("MongoDBOpsManager, create", "apply", manifests())
    crash_chain("MongoDBOpsManager, stores", "apply", manifests(**with_stores("a", "b")))
    first_keys = keys()
    with contextlib.closing(Database()) as database:
        database.write("proof")
    edited = manifests(**with_stores("a", "c"), jvmParameters=["-Xss512k"])
    crash_chain("MongoDBOpsManager, update", "apply", edited)
    after_crashes = end_state(NAMESPACE, exact=False)
    crash_chain("MongoDBOpsManager, delete", "delete", edited)
    # The oplog store names the database's connection string, which the deletion took.
    ok(play("apply", manifests=manifests()))
    ok(play("apply", manifests=edited))
    assert (end_state(NAMESPACE, exact=False), keys()) == (after_crashes, first_keys)
    with contextlib.closing(Database()) as database:
        assert database.stored() == {"proof"}
