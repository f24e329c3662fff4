"""The backup daemons' entries in Ops Manager."""

from plugins.module_utils._opsmanager.backup import daemons
from tests.unit.opsmanager.world import claim, fresh, holding, running, spec, steps

MACHINE = "om-backup-daemon-0.om-backup-daemon-svc.ns.svc.cluster.local"


def test_a_daemon_is_enabled_only_once_it_has_started():
    waiting = daemons.configure(fresh(spec()), {MACHINE: None})
    assert (waiting.actions, waiting.waiting_for) == ((), "om-backup-daemon-0 to start")
    (enabling,) = daemons.configure(running(spec()), {MACHINE: None}).actions
    assert (enabling.method, enabling.path) == ("PUT", f"/admin/backup/daemon/configs/{MACHINE}")


def test_labels_are_set_only_if_the_spec_has_some_and_the_rest_of_the_entry_stays():
    entries = {MACHINE: {"labels": ["ui"], "numWorkers": 3, "links": []}}
    assert daemons.configure(running(spec()), entries).is_done
    (update,) = daemons.configure(running(spec(backup={"assignmentLabels": ["east"]})), entries).actions
    assert update.body == {"labels": ["east"], "numWorkers": 3}


def test_without_the_api_a_daemon_with_a_head_database_counts_as_enabled():
    assert steps(daemons.configure(fresh(spec()), None)) == ["enable the backup daemon om-backup-daemon-0"]
    assert daemons.configure(holding(fresh(spec()), claims=[claim("head-om-backup-daemon-0")]), None).is_done
