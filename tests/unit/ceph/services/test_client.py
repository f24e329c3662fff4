"""CephClient."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.services.client import Client
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.services.support import (
    answered,
    removal,
    said,
    service,
)
from tests.unit.ceph.world import (
    NODES,
    edited,
    reporting,
    running,
    sessions,
    targets,
)


@pytest.mark.parametrize(("name", "skips"), [("csi-other-site", False), ("csi-rbd-node", True)])
def test_a_client_may_have_any_name_that_the_cluster_does_not_use(name, skips):
    cluster = edited(running(), csi={"skipUserCreation": skips})
    plan = Client().plan(service(Client, {"caps": {"mon": "allow r"}}, cluster, name))
    assert f"create client.{name}" in targets(plan.later)


@pytest.mark.parametrize(("clients", "reason"), [({"client.c": 2}, "2 clients use"), (None, "not every monitor")])
def test_a_clients_key_goes_only_when_nobody_is_seen_to_use_it(clients, reason):
    def deletion(connected):
        return removal(
            Client, {"caps": {"mon": "allow r"}}, running(), "c", {}, {"auth": said([{"key": "k"}]), **connected}
        )

    assert deletion(sessions({"client.other": 1})) == ["delete client.c"]
    with pytest.raises(Refusal, match=reason):
        deletion(sessions(clients))


def test_a_client_that_may_be_cut_off_keeps_its_key():
    def deletion(cluster):
        subject = service(Client, {"caps": {"mon": "allow r"}}, cluster)
        return Client().removal(answered(Client(), subject, {"auth": said([{"key": "k"}]), **sessions({})}))

    assert "reconnect" in deletion(reporting(running(), quorum_seconds=1)).waiting_for
    with pytest.raises(Refusal, match="n5 is not ready"):
        deletion(replace(running(), nodes={**NODES, "n5": replace(NODES["n5"], ready=False)}))
