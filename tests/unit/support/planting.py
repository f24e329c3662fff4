"""One resource of each kind, with a known value wherever its spec has room for a secret."""

import random
import string

from tests.unit.support.small_cluster import manifest

# Every planted value ends in this.
MARK = "4Zq9xW"


def value_from(chance):
    return "".join(chance.choices(string.ascii_lowercase, k=6)) + MARK


def resources_with_secrets(seed, namespace="ns"):
    chance = random.Random(seed)

    def value():
        return value_from(chance)

    def url(scheme="https"):
        return f"{scheme}://user:{value()}@db.example"

    def notes():
        return {"example.com/token": value(), "example.com/config": f"password: |\n  {value()}\n"}

    def pool():
        return {"replicated": {"size": 3}}

    def resource(api_version, kind, spec):
        return manifest(api_version, kind, kind.lower()[-12:], namespace, spec=spec)

    def ceph(kind, **spec):
        return resource("ceph.rook.io/v1", kind, spec)

    cluster = ceph(
        "CephCluster",
        cephVersion={"image": "quay.io/ceph/ceph:v19"},
        annotations={"all": notes()},
        dashboard={"enabled": True, "prometheusEndpoint": url()},
        cephConfig={"global": {"rgw_keystone_admin_password": value(), "rgw_ldap_uri": url("ldaps")}},
    )
    gateway = {"port": 80, "annotations": notes(), "rgwConfig": {"rgw_crypt_default_encryption_key": value()}}
    store = ceph("CephObjectStore", metadataPool=pool(), dataPool=pool(), gateway=gateway)
    server = {"activeCount": 1, "annotations": notes()}
    filesystem = ceph("CephFilesystem", metadataPool=pool(), dataPools=[pool()], metadataServer=server)
    options = {"es": {"server-urls": url(), "username": "jaeger", "password": value()}}
    jaeger = {
        "strategy": "production",
        "annotations": notes(),
        "storage": {"type": "elasticsearch", "options": options},
        "ui": {"options": {"menu": [{"label": "a", "url": f"https://a.example/?token={value()}"}]}},
    }
    container = {"name": "mongodb-ops-manager", "env": [{"name": "SMTP_PASSWORD", "value": value()}]}
    ops_manager = {
        "version": "8.0.0",
        "adminCredentials": "admin",
        "configuration": {"mms.mail.password": value(), "mms.ldap.bindPassword": value(), "http.proxy": url()},
        "jvmParameters": [f"-Djavax.net.ssl.trustStorePassword={value()}"],
        "statefulSet": {"spec": {"template": {"spec": {"containers": [container]}}}},
        "backup": {"enabled": False},
        "applicationDatabase": {
            "version": "8.0.0-ent",
            "members": 3,
            "additionalMongodConfig": {"security": {"ldap": {"bind": {"queryPassword": value()}}}},
        },
    }
    web = {"image": "web:1", "port": 30001, "singlePodQPS": 1, "totalQPS": 1}
    return [
        *(cluster, store, filesystem, ceph("CephBlockPool", **pool())),
        ceph("CephObjectStoreUser", store=store["metadata"]["name"], displayName=f"password={value()}"),
        ceph("CephFilesystemSubVolumeGroup", filesystemName=filesystem["metadata"]["name"]),
        ceph("CephClient", caps={"mon": "allow r"}),
        resource("objectbucket.io/v1alpha1", "ObjectBucketClaim", {"storageClassName": "a", "bucketName": "abc"}),
        resource("jaegertracing.io/v1", "Jaeger", jaeger),
        resource("mongodb.com/v1", "MongoDBOpsManager", ops_manager),
        resource("elasticweb.daytwo.io/v1", "ElasticWeb", web),
    ]
