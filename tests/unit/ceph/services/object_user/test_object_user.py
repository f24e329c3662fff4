"""CephObjectStoreUser."""

import pytest

from plugins.module_utils._ceph.model.admin import Reply
from plugins.module_utils._ceph.services.object_user.step import ObjectUser
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import decoded
from tests.unit.ceph.services.support import (
    STORES_POOLS,
    answered,
    commands,
    removal,
    said,
    service,
    with_pools,
    with_store,
    written,
)


def test_a_user_of_another_namespace_needs_the_stores_consent():
    given = {"store": "s3", "clusterNamespace": "ns"}

    def user(allowed, **fields):
        return service(ObjectUser, given, with_store(allowUsersInNamespaces=allowed), namespace="app", **fields)

    asking = user([])
    assert ObjectUser().cluster_namespace(Resource(asking.ref, asking.spec, given), asking.record, None) == "ns"
    with pytest.raises(Refusal, match="takes no users from app"):
        ObjectUser().plan(user(["other"]))
    for allowed in (["app"], ["*"]):
        (secret,) = written(ObjectUser().plan(user(allowed)), "Secret")
        assert secret["metadata"]["namespace"] == "app"
        assert decoded(secret)["Endpoint"] == "http://rook-ceph-rgw-s3.ns.svc:80"
    with pytest.raises(Refusal, match="cannot move"):
        ObjectUser().plan(service(ObjectUser, {**given, "clusterNamespace": "elsewhere"}, with_store()))


def test_a_user_is_not_called_deleted_while_its_store_has_no_record():
    with pytest.raises(Refusal, match="no record tells of it"):
        removal(ObjectUser, {"store": "s3"}, with_pools(*STORES_POOLS), "u", {})


@pytest.mark.parametrize("note", [Reply(-2, "", ""), Reply(0, "another-namespace", "")])
def test_a_record_in_a_tenants_namespace_gives_no_one_elses_user(note):
    given, cluster = {"store": "s3", "clusterNamespace": "ns"}, with_store(allowUsersInNamespaces=["*"])
    ceph = {"user": said({"keys": []}), "buckets": said([]), "owner": note}
    forged = service(ObjectUser, given, cluster, "u", namespace="app", record={"spec": given})
    with pytest.raises(Refusal, match="the S3 user u already exists and is not ours"):
        ObjectUser().plan(answered(ObjectUser(), forged, ceph, removing=False))
    assert removal(ObjectUser, given, cluster, "u", {}, ceph, namespace="app", confirmed=True) == []
    ours = {**ceph, "owner": Reply(0, "app", "")}
    assert removal(ObjectUser, given, cluster, "u", {}, ours, namespace="app")[0] == "delete the S3 user u"


@pytest.mark.parametrize(
    ("given", "in_ceph", "expected"),
    [
        ({}, {}, []),
        ({"displayName": "A"}, {}, ["user modify --display-name=A"]),
        ({"quotas": {"maxSize": "1k"}}, {"user_quota": {"enabled": True, "max_size": 1024, "max_objects": -1}}, []),
        ({"quotas": {"maxObjects": 0}}, {}, ["quota set --quota-scope=user", "quota enable --quota-scope=user"]),
        ({}, {"user_quota": {"enabled": True}}, ["quota set --quota-scope=user", "quota disable --quota-scope=user"]),
        (
            {"capabilities": {"user": "read, write"}},
            {"caps": [{"type": "users", "perm": "read"}]},
            ["caps rm --caps=users=read", "caps add --caps=users=*"],
        ),
    ],
)
def test_only_what_differs_is_changed(given, in_ceph, expected):
    given = {"store": "s3", **given}
    answers = {"user": said({"display_name": "a", "max_buckets": 1000, **in_ceph})}
    plan = ObjectUser().plan(service(ObjectUser, given, with_store(), record={"spec": given}, answers=answers))
    assert [" ".join(command["tool"][1:4]) for command in commands(plan)] == expected
