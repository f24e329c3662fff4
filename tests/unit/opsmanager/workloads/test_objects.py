"""From a spec to its objects."""

from dataclasses import replace

import pytest

from plugins.module_utils._opsmanager.appdb.changes import final_replica_set
from tests.unit.opsmanager.world import CERTIFICATE, config_map, fresh, layout, objects_of, secret, spec


def pod(state, name):
    return objects_of(state)["StatefulSet", name]["spec"]["template"]["spec"]


def variables(state, name="om"):
    return {each["name"]: each["value"] for each in pod(state, name)["containers"][0]["env"]}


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
    assert [each.host for each in final_replica_set(state).members] == [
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
