"""Specs as Rook's users write them: what runs quietly, what gives a warning, and what is refused with which reason."""

import os
from pathlib import Path

import pytest
import yaml

from plugins.module_utils._ceph.kinds import SERVICES
from plugins.module_utils._ceph.spec.cluster import CephClusterSpec
from plugins.module_utils._ceph.spec.device_filters import matching
from plugins.module_utils._core.objects import dotted, merged
from plugins.module_utils._core.validation import reopen, validate
from plugins.module_utils._operator.crds import schema_of

COPIES = {"replicated": {"size": 3}}
CHUNKS = {"erasureCoded": {"dataChunks": 2, "codingChunks": 1}}
DECLARATIONS = {service.name: service.declaration for service in SERVICES}
KINDS = {"CephCluster": CephClusterSpec, **DECLARATIONS}
CLUSTER, POOL, FILES, STORE = "CephCluster", "CephBlockPool", "CephFilesystem", "CephObjectStore"
GROUP, USER, CLIENT, CLAIM = "CephFilesystemSubVolumeGroup", "CephObjectStoreUser", "CephClient", "ObjectBucketClaim"
PLAIN = {
    CLUSTER: {"cephVersion": {"image": "ceph"}, "storage": {"useAllNodes": True, "devices": [{"name": "sdb"}]}},
    POOL: COPIES,
    FILES: {"metadataPool": COPIES, "dataPools": [COPIES], "metadataServer": {"activeCount": 1}},
    GROUP: {"filesystemName": "f"},
    STORE: {"metadataPool": COPIES, "dataPool": CHUNKS, "gateway": {"port": 80}},
    USER: {"store": "s"},
    CLIENT: {"caps": {"mon": "allow r"}},
    CLAIM: {"storageClassName": "c", "generateBucketName": "b"},
}
VOLUME = "spec: {volumeMode: Block, resources: {requests: {storage: 9Gi}}}"
ONE_VOLUME = "spec: {volumeMode: Block, volumeName: v, resources: {requests: {storage: 9Gi}}}"
SET = "storage.storageClassDeviceSets[0]"


def device_set(templates, name="s", count=3):
    return f"storage: {{storageClassDeviceSets: [{{name: {name}, count: {count}, volumeClaimTemplates: {templates}}}]}}"


def checked(kind, text):
    return validate(KINDS[kind], merged(PLAIN[kind], yaml.safe_load(text)))


def paths(findings):
    return [dotted(each.path) for each in findings]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (CLUSTER, "{dataDirHostPath: '', monitoring: {interval: ''}, mon: {count: ''}, resources: []}"),
        (CLUSTER, "storage: {config: {deviceClass: '', osdsPerDevice: 1, encryptedDevice: false}, nodes: {}}"),
        (CLUSTER, "{placement: {all: {tolerations: [{operator: ''}]}, cleanup: {}}, labels: {exporter: {}}}"),
        (CLUSTER, "resources: {mon: {limits: {cpu: ''}}}"),
        (CLUSTER, "network: {multiClusterService: {enabled: false, clusterID: a}, ipFamily: IPv4}"),
        (CLUSTER, "healthCheck: {daemonHealth: {mon: {timeout: 1.5h}}}"),
        (CLUSTER, "mgr: {modules: [{name: balancer, enabled: false}, {name: pg_autoscaler, enabled: true}]}"),
        (CLUSTER, "storage: {devices: [{name: /dev/md/fast}, {name: /dev/zvol/pool/disk}]}"),
        (CLUSTER, "storage: {devices: [], deviceFilter: '^nvme[[:digit:]]n1$'}"),
        (CLUSTER, device_set(f"[{{metadata: {{name: disk}}, kind: PersistentVolumeClaim, {VOLUME}}}]", "ssd.a")),
        (CLUSTER, device_set(f"[{{{ONE_VOLUME}}}]", count=1)),
        (POOL, "{failureDomain: '', crushRoot: '', deviceClass: '', erasureCoded: {dataChunks: 0, codingChunks: 0}}"),
        (POOL, "{quotas: {maxSize: '', maxObjects: 1.0e+6}, parameters: {size: '3'}}"),
        (POOL, "mirroring: {enabled: false, mode: pool, snapshotSchedules: [{interval: 1h}]}"),
        (FILES, "{metadataPool: {name: ''}, statusCheck: {mirror: {disabled: false, interval: 60s}}}"),
        (GROUP, "{name: '', quota: '', clusterID: '', csiMetadataRadosNamespace: csi}"),
        (STORE, "{gateway: {type: s3, sslCertificateRef: ''}, zone: {name: ''}, security: {kms: {}}}"),
        (USER, "{opMask: [delete, read, write], capabilities: {user: ''}, clusterNamespace: ''}"),
        (CLIENT, "security: {cephx: {keyRotationPolicy: KeyGeneration, keyGeneration: 1}}"),
        (CLAIM, f"{{generateBucketName: {'b' * 60}, additionalConfig: {{maxObjects: 2k, maxSize: ''}}}}"),
    ],
)
def test_passes_quietly(kind, text):
    spec, findings = checked(kind, text)
    assert findings == []
    assert spec


def test_an_empty_value_means_the_default():
    pool = checked(POOL, "{failureDomain: '', deviceClass: '', quotas: {maxBytes: 1.0e+10}}")[0]
    assert (pool.failure_domain, pool.device_class, pool.quotas.max_bytes) == ("host", None, 10**10)
    assert checked(CLUSTER, "resources: {mon: {limits: {cpu: ''}}}")[0].resources["mon"].as_json() == {}
    assert (
        checked(CLUSTER, "healthCheck: {daemonHealth: {mon: {timeout: 1.5m500ms}}}")[
            0
        ].health_check.daemon_health.mon.seconds
        == 91
    )


def test_the_crd_takes_the_empty_values_and_free_keys_too():
    assert schema_of(KINDS[POOL])["properties"]["failureDomain"]["pattern"].startswith("^$|")
    storage = schema_of(CephClusterSpec)["properties"]["storage"]
    assert storage["properties"]["config"]["x-kubernetes-preserve-unknown-fields"]


@pytest.mark.parametrize(
    ("kind", "text", "path", "words"),
    [
        (CLUSTER, "monitoring: {rulesNamespace: a}", "monitoring.rulesNamespace", "retired after Rook 1.8"),
        (CLUSTER, "monitoring: {createPrometheusRules: true}", "monitoring.createPrometheusRules", "Helm chart"),
        (POOL, "replicated: {minSize: 2}", "replicated.minSize", "min_size under the pool's parameters"),
        (CLUSTER, "rbdMirroring: {workers: 1}", "rbdMirroring", "retired"),
        (CLUSTER, "storage: {directories: [{path: /a}]}", "storage.directories", "these folders get none"),
        (CLUSTER, "storage: {config: {storeType: filestore}}", "storage.config.storeType", "BlueStore"),
        (CLUSTER, "storage: {config: {walSizeMB: '512'}}", "storage.config.walSizeMB", "metadataDevice"),
        (CLUSTER, "storage: {config: {databaseSizeMB: '512'}}", "storage.config.databaseSizeMB", "below 1024"),
        (CLUSTER, "storage: {config: {databaseSizeMB: 2048}}", "storage.config.databaseSizeMB", "metadataDevice"),
        (CLUSTER, "storage: {config: {memoryTarget: 4G}}", "storage.config.memoryTarget", "no such key"),
        (CLUSTER, "storage: {config: {initialWeight: 0}}", "storage.config.initialWeight", "cephConfig"),
        (CLUSTER, "network: {selectors: {public: a}}", "network.selectors", "only with provider: multus"),
        (CLUSTER, "network: {dualStack: true}", "network.dualStack", "IPv4 alone"),
        (CLUSTER, "mon: {stretchCluster: {subFailureDomain: host}}", "mon.stretchCluster", "without 'zones'"),
        (CLUSTER, "mgr: {modules: [{name: dashboard, enabled: true}]}", "mgr.modules[0].name", "dashboard.enabled"),
        (CLUSTER, "mgr: {modules: [{name: telemetry}]}", "mgr.modules[0].enabled", "keeps the module"),
        (CLUSTER, "priorityClassNames: {crashcollector: a, api: a}", "priorityClassNames", "crashcollector, api"),
        (CLUSTER, "healthCheck: {livenessProbe: {mds: {disabled: true}}}", "healthCheck.livenessProbe.mds", "no pod"),
        (POOL, "replicated: {subFailureDomain: osd}", "replicated.subFailureDomain", "above 1"),
        (POOL, "name: device_health_metrics", "name", ".mgr"),
        (STORE, "healthCheck: {bucket: {disabled: true}}", "healthCheck.bucket", "retired after Rook 1.10"),
        (STORE, "gateway: {securePort: 443}", "gateway.securePort", "only HTTP"),
        (STORE, "gateway: {sslCertificateRef: a}", "gateway.sslCertificateRef", "only HTTP"),
        (CLAIM, "versioned: true", "versioned", "through S3"),
        (CLIENT, "security: {cephx: {keyGeneration: 2}}", "security.cephx.keyGeneration", "keyRotationPolicy"),
    ],
)
def test_runs_with_one_warning(kind, text, path, words):
    spec, findings = checked(kind, text)
    assert spec
    assert paths(findings) == [path]
    assert words in findings[0].text


@pytest.mark.parametrize(
    ("kind", "text", "path", "words"),
    [
        (CLUSTER, "{external: {enable: true}, cephVersion: null}", "external", "external clusters"),
        (CLUSTER, "cephVersion: {image: ''}", "cephVersion.image", "is required"),
        (CLUSTER, "storage: {nodes: [{name: a}]}", "storage.nodes", "write useAllNodes: false"),
        (CLUSTER, "storage: {config: {encryption: 'true'}}", "storage.config.encryption", "'encryptedDevice'"),
        (CLUSTER, "storage: {config: {metadataDevice: /mnt/a}}", "storage.config.metadataDevice", "under /dev"),
        (CLUSTER, "storage: {config: {databaseSizeMB: 60G}}", "storage.config.databaseSizeMB", "megabytes"),
        (CLUSTER, "storage: {devices: [{fullPath: /dev/sdc}]}", "storage.devices[0].fullPath", "write fullpath"),
        (CLUSTER, "storage: {devices: [], deviceFilter: '[[:digits:]]'}", "storage.deviceFilter", "not known"),
        (CLUSTER, "resources: {OSD: {}}", "resources.OSD", "did you mean 'osd'"),
        (CLUSTER, "placement: {default: {}}", "placement.default", "unknown component"),
        (
            CLUSTER,
            "network: {provider: host, addressRanges: {public: ['fd00::/64']}}",
            "network.addressRanges.public[0]",
            "only IPv4",
        ),
        (CLUSTER, device_set(f"[{{{VOLUME}}}, {{{VOLUME}}}]"), f"{SET}.volumeClaimTemplates", "metadata or wal"),
        (CLUSTER, device_set(f"[{{{ONE_VOLUME}}}]"), f"{SET}.volumeClaimTemplates[0].spec.volumeName", "only one"),
        (POOL, "mirroring: {enabled: true}", "mirroring", "not implemented"),
        (POOL, "parameters: {size: '2'}", "parameters.size", "contradicts"),
        (POOL, "replicated: {size: 2.5}", "replicated.size", "whole number"),
        (FILES, "dataPools: [{replicated: {size: 3}, failureDomian: osd}]", "dataPools[0].failureDomian", "did you"),
        (STORE, "{sharedPools: {dataPoolName: a}, metadataPool: null, dataPool: null}", "sharedPools", "shared pools"),
        (STORE, "{zone: {name: a}, metadataPool: {replicated: {size: 0}}}", "zone", "multisite"),
        (
            STORE,
            "{gateway: {externalRgwEndpoints: [{ip: a}]}, dataPool: null}",
            "gateway.externalRgwEndpoints",
            "external",
        ),
        (STORE, "gateway: {port: 0, securePort: 443}", "gateway.securePort", "sslCertificateRef"),
        (USER, "opMask: [read]", "opMask", "--op-mask"),
    ],
)
def test_is_refused_for_one_true_reason(kind, text, path, words):
    spec, findings = checked(kind, text)
    assert spec is None
    assert paths(findings) == [path]
    assert words in findings[0].text


@pytest.mark.parametrize(
    ("kind", "text", "way_on"),
    [
        (CLUSTER, "connections: {compression: {enabled: true}}", " here; it belongs under network"),
        (CLUSTER, "count: 3", " here; it belongs under mon or mgr"),
        (CLUSTER, "mon: {placement: {tolerations: []}}", " here; it belongs one level up"),
        (CLUSTER, "storage: {nodes: [{name: a, useAllNodes: false}]}", " here; it belongs one level up"),
        (POOL, "size: 3", " here; it belongs under replicated"),
        (CLUSTER, "mon: {cuont: 3}", "; did you mean 'count'?"),
    ],
)
def test_a_wrongly_indented_field_is_shown_its_place(kind, text, way_on):
    assert [each.text for each in checked(kind, text)[1]] == [f"unknown field{way_on}"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (STORE, "allowUsersInNamespaces: '*'"),
        (CLUSTER, "security: {cephx: {csi: {keepPriorKeyCountMax: 11}}}"),
        (CLUSTER, device_set(f"[{{{ONE_VOLUME}}}]")),
    ],
)
def test_a_spec_that_the_first_release_stored_still_opens(kind, text):
    assert checked(kind, text)[0] is None
    assert isinstance(reopen(KINDS[kind], merged(PLAIN[kind], yaml.safe_load(text))), KINDS[kind])


def test_a_stored_spec_loses_no_field_that_ever_counted():
    assert reopen(KINDS[CLUSTER], merged(PLAIN[CLUSTER], {"mon": {"count": "many"}})) is None


def test_a_slip_hides_no_refusal():
    text = "{mon: {cuont: 3, zones: [{name: a}]}, network: {provider: multus}, storage: {config: {crushRoot: a}}}"
    found = paths(checked(CLUSTER, text)[1])
    assert found == ["mon.zones", "storage.config.crushRoot", "network.provider", "mon.cuont"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("^sd[[:alpha:]]$", ("sdb",)),
        ("^sd.[[:digit:]]", ("sdb1",)),
        ("^[^[:digit:]n]+\\z", ("sdb",)),
        ("^[[:lower:][:digit:]]{7}$", ("nvme0n1",)),
    ],
)
def test_filters_are_read_as_go_reads_them(pattern, expected):
    assert matching(pattern, ("sdb", "sdb1", "nvme0n1")) == expected


@pytest.mark.parametrize("kind", [kind for kind in DECLARATIONS if kind != CLAIM])
def test_every_field_of_rooks_other_schemas_is_known_by_name(kind, rooks_schemas):
    def every_field(schema):
        if "properties" in schema:
            return {name: every_field(each) for name, each in schema["properties"].items()}
        return [every_field(schema["items"])] if "items" in schema else [[]]

    schema = rooks_schemas[kind]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    # One at a time, since a refused field silences those that it stands in for.
    findings = [each for name, value in every_field(schema).items() for each in validate(KINDS[kind], {name: value})[1]]
    assert findings, "the made-up values should have been rejected"
    assert paths(each for each in findings if each.text.startswith("unknown field")) == []


@pytest.fixture(scope="module")
def rooks_schemas():
    if not (folder := os.environ.get("DAYTWO_PEER_DATA")):
        pytest.skip("DAYTWO_PEER_DATA is not set, so Rook's schemas cannot be compared")
    definitions = yaml.load_all(Path(folder, "peer-schemas/rook.yaml").read_text(), yaml.CSafeLoader)
    return {each["spec"]["names"]["kind"]: each["spec"] for each in definitions if each}
