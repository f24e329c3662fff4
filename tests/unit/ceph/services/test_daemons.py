"""What metadata servers and gateways share: labels, budgets and upgrades."""

import pytest

from plugins.module_utils._ceph.services.filesystem import mds, mds_objects
from plugins.module_utils._ceph.services.filesystem.mds_step import MetadataServerState, MetadataServerStep
from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from plugins.module_utils._ceph.services.object_store import rgw, rgw_objects
from plugins.module_utils._ceph.services.object_store.step import ObjectStore
from plugins.module_utils._ceph.spec.services.filesystem import MetadataServer
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import labels_of
from tests.unit.ceph.services.support import BUDGETS, FILES, SERVER, STORE, service, store, written
from tests.unit.ceph.world import decide, edited, running, targets, upgraded, with_objects


def test_pods_are_labelled_with_their_own_resource_and_have_rooks_selectors():
    servers = MetadataServer(active_count=1, annotations={"reload": "true"})
    daemon, gateway = (
        mds_objects.deployment(running(), "fs", servers, "fs-a"),
        rgw_objects.deployment(running(), "s3", store(), {}),
    )
    names = [f"app.kubernetes.io/{name}" for name in ("name", "instance", "part-of", "component")]
    of_daemon, of_gateway = (labels_of(body["spec"]["template"]) for body in (daemon, gateway))
    assert [of_daemon[name] for name in names] == ["ceph-mds", "fs-a", "fs", "cephfilesystems.ceph.rook.io"]
    for labels in (of_gateway, labels_of(rgw_objects.service(running(), "s3", store()))):
        assert [labels[name] for name in names] == ["ceph-rgw", "s3", "s3", "cephobjectstores.ceph.rook.io"]
    selector = {"app": "rook-ceph-rgw", "rook_cluster": "ns", "ceph_daemon_id": "s3", "rgw": "s3"}
    selector["rook_object_store"] = "s3"
    assert gateway["spec"]["selector"]["matchLabels"] == selector
    assert selector.items() <= of_gateway.items()
    assert daemon["metadata"]["annotations"]["reload"] == "true"


def test_budgets_select_their_pods_and_go_with_the_switch_or_the_resource():
    cluster, spec = edited(running(), **BUDGETS), store(gateway={"instances": 3})
    servers = MetadataServer(active_count=1, active_standby=True)
    plans = {"rgw-s3": rgw.plan(cluster, "s3", spec, {}), "mds-fs": mds.plan(cluster, "fs", servers, {})}
    for plan in plans.values():
        (budget,), pod = written(plan, "PodDisruptionBudget"), written(plan, "Deployment")[0]["spec"]["template"]
        assert budget["spec"]["selector"]["matchLabels"].items() <= labels_of(pod).items()
        cluster = with_objects(cluster, [budget])
    assert not written(rgw.plan(cluster, "s3", spec, {}), "PodDisruptionBudget")

    gateways, daemons = (f"delete PodDisruptionBudget ns/rook-ceph-{name}" for name in plans)
    off = edited(cluster, disruptionManagement={"managePodBudgets": False})
    assert gateways in targets(rgw.plan(off, "s3", spec, {}).actions)
    assert gateways in targets(rgw.plan(cluster, "s3", store(), {}).actions)
    assert daemons in targets(mds.plan(off, "fs", servers, {}).actions)
    doomed = service(ObjectStore, STORE, cluster, "s3", extras={"pods": 0})
    assert targets(ObjectStore().removal(doomed).actions) == [gateways]
    assert targets(Filesystem().removal(service(Filesystem, FILES, cluster, "fs")).actions) == [daemons]


def test_an_upgrade_does_not_leave_behind_daemons_whose_record_is_gone():
    cluster = with_objects(upgraded(), [SERVER])
    with pytest.raises(Refusal, match="adopt=CephFilesystem/ns/fs"):
        decide(MetadataServerStep(), MetadataServerState, cluster)
