"""Reading a record into its typed keys and writing it again changes nothing that is stored."""

import pytest

from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._opsmanager.record.ops_manager import OpsManagerRecord
from plugins.module_utils._opsmanager.record.store_notes import notes_as_stored
from tests.unit.opsmanager.world import REF

MEMBER = {"id": 0, "cluster": "a", "ordinal": 0, "pod": "p", "host": "h", "votes": 1, "priority": 1.0, "tags": {}}
APPDB = {
    "members": [MEMBER],
    "next_id": 1,
    "port": 27017,
    "version": "7.0.34-ent",
    "reached": "",
    "compatibility": "7.0",
    "settings": {"net": {"maxIncomingConnections": 900}},
    "tls_mode": "disabled",
    "previous_tls_mode": "",
    "certificate": "",
    "authority": "",
    "previous_authority": "",
    "forced": False,
    "number": 3,
    "digest": "d",
}


def test_the_replica_set_and_the_indexes_are_stored_as_they_were_read():
    record = OpsManagerRecord(REF, {"appdb": APPDB, "indexes": {"appdb": {"a": 0}, "application": {}}})
    assert {"appdb": as_json(record.appdb), "indexes": as_json(record.indexes)} == record.values


@pytest.mark.parametrize(
    "note",
    [
        {},
        {"secrets": "d", "optional": []},
        {"secrets": "d", "optional": ["labels"], "place": {"database": ["one:27017"]}},
        {"secrets": "d", "optional": [], "place": {"bucket": "b", "endpoint": "e", "database": ["one:27017"]}},
    ],
)
def test_the_note_on_a_store_gains_and_loses_no_field(note):
    record = OpsManagerRecord(REF, {"stores": {"s3Stores/a": note}})
    assert notes_as_stored(record.stores) == {"s3Stores/a": note}


def test_the_note_for_the_claims_gains_no_field_that_the_record_lacks():
    older = {name: value for name, value in APPDB.items() if name != "previous_authority"}
    record = OpsManagerRecord(REF, {"appdb": older, "version": "7.0.23", "lost": {}, "spec": {"version": "7.0.23"}})
    assert record.note_for_claims().values == {"appdb": older | {"settings": {}}, "version": "7.0.23", "revision": 0}
