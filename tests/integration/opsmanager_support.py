"""What the Ops Manager tests share: manifests, and clients that reach mongod and the stand-in server directly."""

import contextlib
import itertools
import json
import subprocess
import urllib.request
from urllib.parse import unquote, urlsplit

import pymongo
from pymongo.errors import PyMongoError

from tests.integration.support import DIRECT, example, repeating
from tests.lab.layout import CHECKOUT, MAIN
from tests.lab.processes import kubectl

NAMESPACE, NAME = "mongodb", "ops-manager"
HANDLE = f"MongoDBOpsManager/{NAMESPACE}/{NAME}"
RECORD = f"daytwo-mongodbopsmanager-{NAME}"
OLD, NEW = "7.0.34-ent", "8.0.23-ent"
ACCESS_KEY, SECRET_KEY = "AKIAEXAMPLEACCESS", "a/secret+key=for-the-bucket"
# Only shorter waits, and requests that fit two cores.
QUICK = {
    "podSpec": {
        "podTemplate": {
            "spec": {"containers": [{"name": "mongod", "env": [{"name": "MONGOD_START_DELAY", "value": "0"}]}]}
        }
    },
    "additionalMongodConfig": {
        "setParameter": {"shutdownTimeoutMillisForSignaledShutdown": 0, "diagnosticDataCollectionEnabled": False},
        "storage.wiredTiger.engineConfig.cacheSizeGB": 0.25,
    },
    "automationConfig": {"replicaSet": {"settings": {"electionTimeoutMillis": 5000, "heartbeatIntervalMillis": 500}}},
}


def deployment(folder="opsmanager", appdb=None, **spec):
    *secrets, resource = map(example, sorted((CHECKOUT / "examples" / folder).iterdir()))
    resource["spec"] |= spec
    resource["spec"]["applicationDatabase"] |= QUICK | (appdb or {})
    return [*secrets, resource]


def given(kind, name, **values):
    data = {"stringData" if kind == "Secret" else "data": values}
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": NAMESPACE}, **data}


def with_stores(*buckets):
    bucket = {"s3BucketEndpoint": "s3.example.com", "s3SecretRef": {"name": "bucket-keys"}}
    backup = {
        "assignmentLabels": ["lab"],
        "opLogStores": [{"name": "oplog", "mongodbResourceRef": {"name": f"{NAME}-db-connection-string"}}],
        "s3Stores": [{"name": name, "s3BucketName": name, **bucket} for name in buckets],
    }
    return {"backup": backup}


def bucket_keys(secret_key=SECRET_KEY):
    return given("Secret", "bucket-keys", accessKey=ACCESS_KEY, secretKey=secret_key)


def new_authority(folder):
    """Returns what makes the manifests of its ConfigMap and of new certificates that it signs."""

    def make(name, *options):
        request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-subj", f"/O=lab/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        subprocess.run([*request, *files, *options], cwd=folder, check=True, capture_output=True)
        return {f"tls.{part}": (folder / f"{name}.{part}").read_text() for part in ("crt", "key")}

    authority = make("ca", "-addext", "keyUsage=critical,keyCertSign")["tls.crt"]

    def certificates():
        hosts = {"db-cert": f"*.{NAME}-db-svc", "cert": f"{NAME}-svc"}
        signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=critical,CA:FALSE", "-addext"]
        secrets = [
            given(
                "Secret",
                f"lab-{NAME}-{name}",
                **make(name, *signed, f"subjectAltName=DNS:{host}.{NAMESPACE}.svc.cluster.local"),
            )
            for name, host in hosts.items()
        ]
        return [given("ConfigMap", "ca", **dict.fromkeys(("ca-pem", "mms-ca.crt"), authority)), *secrets]

    return certificates


def lose(*secrets):
    """Past our finalizer, as in a cluster that is restored without them."""
    for name in secrets:
        kubectl("-n", NAMESPACE, "patch", "secret", name, "--type=merge", "-p", '{"metadata": {"finalizers": null}}')
        kubectl("-n", NAMESPACE, "delete", "secret", name, "--ignore-not-found")


def items(*what, cluster=MAIN):
    found = json.loads(kubectl("-n", NAMESPACE, "get", *what, "-o", "json", cluster=cluster))["items"]
    return {each["metadata"]["name"]: each for each in found}


def secret_text(name, key, cluster=MAIN):
    template = f'go-template={{{{index .data "{key}" | base64decode}}}}'
    return kubectl("-n", NAMESPACE, "get", "secret", name, "-o", template, cluster=cluster)


class Database:
    """Logs in as Ops Manager does. This machine has no cluster DNS, so it finds the primary by the pods' addresses."""

    def __init__(self, *clusters, **options):
        self.clusters, self.client = clusters or [MAIN], None
        uri = urlsplit(secret_text(f"{NAME}-db-connection-string", "connectionString", self.clusters[0]))
        self.options = {"username": uri.username, "password": unquote(uri.password), **options}

    def connect(self, address):
        timeouts = {"serverSelectionTimeoutMS": 1000, "connectTimeoutMS": 1000, "socketTimeoutMS": 15000}
        return pymongo.MongoClient(
            address, directConnection=True, w="majority", retryWrites=False, **timeouts, **self.options
        )

    def addresses(self):
        pods = {name: pod for cluster in self.clusters for name, pod in items("pods", cluster=cluster).items()}
        return {
            name: pod["status"]["podIP"] for name, pod in pods.items() if "-db-" in name and "podIP" in pod["status"]
        }

    def primary(self):
        with contextlib.suppress(PyMongoError):
            if self.client and self.client.admin.command("hello")["isWritablePrimary"]:
                return self.client
        for address in self.addresses().values():
            self.close()
            self.client = self.connect(address)
            with contextlib.suppress(PyMongoError):
                if self.client.admin.command("hello")["isWritablePrimary"]:
                    return self.client
        raise PyMongoError("no primary")

    def close(self):
        if self.client:
            self.client.close()

    def members(self):
        return {
            each["name"].partition(".")[0]: each["stateStr"]
            for each in self.primary().admin.command("replSetGetStatus")["members"]
        }

    def primary_pod(self):
        return self.primary().admin.command("hello")["me"].partition(".")[0]

    def versions(self):
        found = set()
        for address in self.addresses().values():
            with self.connect(address) as client:
                found.add(client.server_info()["version"])
        return found

    def compatibility(self):
        reply = self.primary().admin.command("getParameter", featureCompatibilityVersion=1)
        return reply["featureCompatibilityVersion"]["version"]

    def write(self, value):
        return self.primary().test.writes.insert_one({"_id": value}).inserted_id

    def stored(self):
        return {each["_id"] for each in self.primary().test.writes.find()}


_numbers = itertools.count()


@contextlib.contextmanager
def writing(*clusters, **options):
    """Yields the acknowledged writes, and checks at the end that none is lost."""
    with contextlib.closing(Database(*clusters, **options)) as database:
        with repeating(lambda: database.write(next(_numbers)), pause=0.1) as (acknowledged, _errors):
            yield acknowledged
        assert len(acknowledged) > 20
        assert set(acknowledged) <= database.stored()


def stand_in(what, cluster=MAIN, pod=f"{NAME}-0", **body):
    address = items("pods", cluster=cluster)[pod]["status"]["podIP"]
    request = urllib.request.Request(f"http://{address}:8080/stand-in/{what}", json.dumps(body).encode())
    with DIRECT.open(request, timeout=20) as reply:
        return json.load(reply)


def agent_log(pod, cluster=MAIN):
    return kubectl("-n", NAMESPACE, "logs", pod, "-c", "mongodb-agent", cluster=cluster)
