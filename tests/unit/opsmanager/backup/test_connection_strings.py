"""Where a store's database is."""

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._opsmanager.appdb.changes import final_replica_set
from plugins.module_utils._opsmanager.backup.stores import wanted_stores
from tests.unit.opsmanager.world import fresh, secret, spec


def resource(kind, name, **fields):
    return {"kind": kind, "metadata": {"name": name, "namespace": "ns"}, "spec": fields}


def oplog_uri(*inputs, **store):
    state = fresh(
        spec(backup={"opLogStores": [{"name": "oplog", "mongodbResourceRef": {"name": "db"}, **store}]}), inputs
    )
    return wanted_stores(state, final_replica_set(state))[0].secret_fields["uri"]


def test_a_store_s_database_is_a_mongodb_resource_or_else_a_secret():
    stored = secret("db", connectionString="\ufeffmongodb://elsewhere\r\n")
    assert oplog_uri(stored) == "mongodb://elsewhere"
    database = resource(
        "MongoDB",
        "db",
        type="ReplicaSet",
        members=2,
        security={"authentication": {"enabled": True, "modes": ["SCRAM"]}},
    )
    user = resource("MongoDBUser", "u", username="back up", db="admin", passwordSecretKeyRef={"name": "p"})
    assert oplog_uri(stored, database, user, secret("p", password="a@b/c"), mongodbUserRef={"name": "u"}) == (
        "mongodb://back%20up:a%40b%2Fc@db-0.db-svc.ns.svc.cluster.local:27017,db-1.db-svc.ns.svc.cluster.local:27017/"
        "?authMechanism=SCRAM-SHA-256&authSource=admin&connectTimeoutMS=20000&replicaSet=db&serverSelectionTimeoutMS=20000"
    )
    with pytest.raises(Refusal, match="asks for a login, and mongodbUserRef is required"):
        oplog_uri(database)
    with pytest.raises(Refusal, match="there is no MongoDB ns/db, and no Secret of that name"):
        oplog_uri()
