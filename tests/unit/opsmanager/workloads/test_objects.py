"""From a spec to its objects and stores."""

from dataclasses import replace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import dotted
from plugins.module_utils._core.validation import validate
from plugins.module_utils._opsmanager import moves, stores
from plugins.module_utils._opsmanager.spec import OpsManagerSpec
from tests.unit.opsmanager_world import CERTIFICATE, config_map, fresh, layout, objects_of, secret, spec

BUCKET = {"name": "s3", "s3BucketName": "b", "s3BucketEndpoint": "s3.example.com"}


def pod(state, name):
    return objects_of(state)["StatefulSet", name]["spec"]["template"]["spec"]


def variables(state, name="om"):
    return {each["name"]: each["value"] for each in pod(state, name)["containers"][0]["env"]}


@pytest.mark.parametrize(
    ("wrong", "finding"),
    [
        (spec(version="8.0"), "version: must match"),
        (spec(version="4.4.0"), "version: must be 5.0.0 or later"),
        (spec({"members": 2}), "applicationDatabase.members: the members must number from 3 to 50, not 2"),
        (spec({"members": 8, "memberConfig": [{"votes": 1}] * 8}), "at most 7 members can vote"),
        (spec({"memberConfig": [{"votes": 0, "priority": "2"}]}), "priority: must be 0 for a member without a vote"),
        (spec({"memberConfig": [{"priority": "high"}]}), "priority: must be a number"),
        (spec({"memberConfig": [{"priority": "0"}] * 3}), "no member could become primary"),
        (spec({"credentials": "x"}), "applicationDatabase.credentials: is not supported"),
        (spec({"featureCompatibilityVersion": "8.0"}), "must be 7.0 or the release before it"),
        (spec({"featureCompatibilityVersion": 7.0}), "must be text (put it in quotes)"),
        (spec({"topology": "MultiCluster"}), "clusterSpecList: is required"),
        (spec({"clusterSpecList": layout(a=3)["clusterSpecList"]}), "needs topology MultiCluster"),
        (spec({**layout(), "clusterSpecList": [{"clusterName": "a", "members": 2}] * 2}), "'a' is given twice"),
        (spec({"additionalMongodConfig": {"storage.dbPath": "/x"}}), "storage.dbPath: follows from the rest"),
        (spec({"additionalMongodConfig": {"net": 1}}), "additionalMongodConfig.net: must be a mapping"),
        (spec({"security": {"certsSecretPrefix": "x"}}), "security.tls.ca: is required with TLS"),
        (spec(**layout(a=1)), "backup: is enabled but has no daemon"),
        (spec(backup={"s3Stores": [BUCKET]}), "s3SecretRef: is required unless irsaEnabled"),
        (
            spec(backup={"s3Stores": [{**BUCKET, "irsaEnabled": True, "objectLockEnabled": True}]}),
            "needs Ops Manager 8.0.19",
        ),
        (spec(backup={"encryption": {"kmip": {"server": {"url": "kmip", "ca": "ca"}}}}), "kmip.server.url: must match"),
        (spec(configuration={"a.b": "one\ntwo"}), "must be one line"),
        (spec(statefulSet={"spec": {"replicas": 2}}), "statefulSet.spec.replicas: cannot be overridden"),
        (spec(statefulSet={"spec": {"volumeClaimTemplates": 1}}), "volumeClaimTemplates: must be a list"),
        (spec(statefulSet={"spec": {"template": {"spec": {"containers": [{}]}}}}), "containers[0].name: is required"),
        (
            spec(statefulSet={"spec": {"template": {"spec": {"containers": [{"name": "a", "env": {"A": "b"}}]}}}}),
            "env: must be a list",
        ),
    ],
)
def test_a_wrong_spec_is_named_by_its_field(wrong, finding):
    typed, findings = validate(OpsManagerSpec, wrong)
    assert typed is None
    assert finding in "\n".join(f"{dotted(each.path)}: {each.text}" for each in findings)


def test_properties_reach_the_server_as_they_were_typed():
    given = {"mms.mail.password": "$(HOME)$$", "mms.ignoreInitialUiSetup": True, "mms.mail.port": 465}
    seen = variables(fresh(spec(configuration=given)))
    assert [seen[f"OM_PROP_{name.replace('.', '_')}"] for name in given] == ["$$(HOME)$$$$", "true", "465"]


def test_the_heap_follows_the_memory_unless_the_user_sets_it():
    resources = {"requests": {"memory": "10Gi"}, "limits": {"memory": "20Gi"}}
    override = {
        "spec": {"template": {"spec": {"containers": [{"name": "mongodb-ops-manager", "resources": resources}]}}}
    }
    assert variables(fresh(spec(statefulSet=override)))["CUSTOM_JAVA_MMS_UI_OPTS"] == "-Xmx18432m -Xms9216m"
    assert variables(fresh(spec(jvmParameters=["-Xmx1g"])))["CUSTOM_JAVA_MMS_UI_OPTS"] == "-Xmx1g"


def test_an_override_replaces_a_mount_and_a_probe_and_adds_a_claim():
    container = {
        "name": "mongodb-ops-manager",
        "volumeMounts": [{"name": "versions", "mountPath": "/mongodb-ops-manager/mongodb-releases/"}],
        "readinessProbe": {"tcpSocket": {"port": 8080}},
    }
    claim = {"metadata": {"name": "versions"}, "spec": {"resources": {"requests": {"storage": "20Gi"}}}}
    state = fresh(
        spec(statefulSet={"spec": {"volumeClaimTemplates": [claim], "template": {"spec": {"containers": [container]}}}})
    )
    (merged,) = pod(state, "om")["containers"]
    assert [each["name"] for each in merged["volumeMounts"] if "releases" in each["mountPath"]] == ["versions"]
    assert merged["readinessProbe"].keys() & {"httpGet", "tcpSocket"} == {"tcpSocket"}
    assert objects_of(state)["StatefulSet", "om"]["spec"]["volumeClaimTemplates"][0]["metadata"]["name"] == "versions"


def test_the_list_of_clusters_overrides_the_counts_and_each_pod_has_a_service():
    entries = [{"clusterName": "b", "members": 2, "backup": {"members": 3}, "configuration": {"a": "own"}}]
    given = spec(
        {**layout(a=1, b=2), "members": 9},
        replicas=9,
        configuration={"a": "all"},
        topology="MultiCluster",
        clusterSpecList=entries,
    )
    objects = objects_of(state := fresh(given))
    replicas = {name: body["spec"]["replicas"] for (kind, name), body in objects.items() if kind == "StatefulSet"}
    assert replicas == {"om-db-0": 1, "om-db-1": 2, "om-0": 2, "om-0-backup-daemon": 3}
    assert [each.host for each in moves.final(state).members] == [
        f"om-db-{n}-svc.ns.svc.cluster.local" for n in ("0-0", "1-0", "1-1")
    ]
    assert {("Service", f"om-db-{n}-svc") for n in ("0-0", "1-0", "1-1")} <= objects.keys()
    assert variables(state, "om-0")["OM_PROP_a"] == "own"


def test_an_external_domain_names_the_members_and_fills_the_placeholders():
    access = {
        "externalDomain": "db.example.com",
        "externalService": {"annotations": {"dns": "{mongodProcessFQDN} {other}"}},
    }
    service = objects_of(fresh(spec({"externalAccess": access})))["Service", "om-db-1-svc-external"]
    assert service["metadata"]["annotations"] == {"dns": "om-db-1.db.example.com {other}"}


@pytest.mark.parametrize("name", ["om", "om-backup-daemon"])
def test_kmip_reaches_the_application_and_the_daemons(name):
    inputs = [config_map("kmip-ca", **{"ca.pem": CERTIFICATE}), secret("db-kmip-client", **{"tls.crt": "client"})]
    state = fresh(
        spec(backup={"encryption": {"kmip": {"server": {"url": "kmip.example.com:5696", "ca": "kmip-ca"}}}}), inputs
    )
    state = replace(state, inputs=replace(state.inputs, kmip_clients=("db-kmip-client",)))
    seen = [variables(state, name)[f"OM_PROP_backup_kmip_server_{part}"] for part in ("host", "port", "ca_file")]
    assert seen == ["kmip.example.com", "5696", "/mongodb-ops-manager/kmip/server/ca.pem"]
    mounts = {each["mountPath"] for each in pod(state, name)["containers"][0]["volumeMounts"]}
    assert {seen[2], "/mongodb-ops-manager/kmip/client/db-kmip-client/tls.crt"} <= mounts


def resource(kind, name, **fields):
    return {"kind": kind, "metadata": {"name": name, "namespace": "ns"}, "spec": fields}


def oplog_uri(*inputs, **store):
    state = fresh(
        spec(backup={"opLogStores": [{"name": "oplog", "mongodbResourceRef": {"name": "db"}, **store}]}), inputs
    )
    return stores.wanted(state, moves.final(state))[0].secret_fields["uri"]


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
