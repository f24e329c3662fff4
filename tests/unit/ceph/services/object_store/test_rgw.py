"""A store's gateways."""

from plugins.module_utils._ceph.services.object_store import rgw, rgw_objects
from plugins.module_utils._ceph.spec.services.object_store import SERVING_CERTIFICATE
from tests.unit.ceph.services.support import container, store
from tests.unit.ceph.world import running, targets, with_objects


def test_a_certificate_that_openshift_signs_is_waited_for_after_the_service():
    spec = store(gateway={"port": 0, "securePort": 443, "service": {"annotations": {SERVING_CERTIFICATE: "signed"}}})
    key = {"kind": "Secret", "metadata": {"name": "rook-ceph-rgw-s3-a-keyring", "namespace": "ns"}}
    cluster = with_objects(running(), [key])
    assert targets(rgw.plan(cluster, "s3", spec, {"signed": {}}).actions) == ["create Service ns/rook-ceph-rgw-s3"]
    cluster = with_objects(cluster, [rgw_objects.service(cluster, "s3", spec)])
    waiting = rgw.plan(cluster, "s3", spec, {"signed": {}})
    assert not waiting.actions
    assert "the Secret signed" in waiting.waiting_for
    (start,) = rgw.plan(cluster, "s3", spec, {"signed": {"tls.crt": "a", "tls.key": "b"}}).actions
    assert {"name": "certificate", "secret": {"secretName": "signed"}} in start.wanted["spec"]["template"]["spec"][
        "volumes"
    ]
    assert any("ssl_port=443 " in each for each in container(start.wanted)["args"])


def test_a_secure_port_with_no_certificate_is_not_opened():
    ports = rgw_objects.service(running(), "s3", store(gateway={"securePort": 443}))["spec"]["ports"]
    assert [port["port"] for port in ports] == [80]


def test_hosting_protocols_and_mounts_reach_the_gateway():
    spec = store(
        hosting={"dnsNames": ["b.example"], "advertiseEndpoint": {"dnsName": "a.example", "port": 443, "useTls": True}},
        protocols={"s3": {"enabled": False}, "swift": {"accountInUrl": False}},
        gateway={"additionalVolumeMounts": [{"subPath": "ldap", "volumeSource": {"secret": {"secretName": "l"}}}]},
    )
    gateway = container(rgw_objects.deployment(running(), "s3", spec, {}))
    flags = dict(each.partition("=")[::2] for each in gateway["args"])
    assert flags["--rgw_dns_name"] == "a.example,b.example,rook-ceph-rgw-s3.ns.svc"
    assert "s3" not in flags["--rgw_enable_apis"].split(",")
    assert flags["--rgw_swift_account_in_url"] == "false"
    assert gateway["volumeMounts"][-1]["mountPath"] == "/var/rgw/ldap"
    assert not any(
        each.startswith("--rgw_") for each in container(rgw_objects.deployment(running(), "s3", store(), {}))["args"]
    )
