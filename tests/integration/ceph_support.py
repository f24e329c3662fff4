"""Looking at a Ceph cluster through its toolbox, as an administrator would."""

import json
import random
import warnings

import requests
import urllib3

from tests.integration.plan_check import play
from tests.integration.support import eventually, example, get, ok, peer_data, secret
from tests.lab.processes import kubectl

NAMESPACE = "rook-ceph"
# The machine's own disk, not the cluster's doing.
MACHINE_WARNINGS = {"MON_DISK_LOW"}


def rooks(name):
    return peer_data(f"peer-examples/rook/{name}.yaml")


def small_cluster(image="v18.2.7"):
    manifest = example("ceph/cluster.yaml")
    manifest["spec"] |= {"cephVersion": {"image": f"quay.io/ceph/ceph:{image}"}, "network": {}, "dashboard": {}}
    # Three small OSDs on two cores do better with few placement groups.
    manifest["spec"]["cephConfig"] = {
        "global": {"osd_pool_default_pg_autoscale_mode": "off", "osd_pool_default_pg_num": "8"}
    }
    return manifest


def applied_twice(manifests):
    ok(play("apply", manifests=manifests))
    again = ok(play("apply", manifests=manifests))
    assert (again.changed, again.writes) == (0, []), again.output


def let_go(*objects):
    """Takes our finalizer off, as the runbook does."""
    patch = '{"metadata":{"$deleteFromPrimitiveList/finalizers":["daytwo.io/disaster-protection"]}}'
    kubectl("-n", NAMESPACE, "patch", *objects, "-p", patch)


def delete_for_good(*objects):
    let_go(*objects)
    kubectl("-n", NAMESPACE, "delete", *objects)


def toolbox(*command, stdin=""):
    return kubectl(
        "-n", NAMESPACE, "exec", "-i", "deploy/rook-ceph-tools", "--", "timeout", "120", *command, stdin=stdin
    )


def ceph(*words):
    return json.loads(toolbox("ceph", "--format=json", *words).strip() or "null")


def health_codes():
    return {code for code, check in ceph("health")["checks"].items() if not check["muted"]} - MACHINE_WARNINGS


def assert_healthy(monitors, osds, standbys=0):
    status = ceph("status")
    assert len(status["quorum_names"]) == status["monmap"]["num_mons"] == monitors
    assert status["mgrmap"]["available"]
    assert status["mgrmap"]["num_standbys"] == standbys
    assert [status["osdmap"][key] for key in ("num_osds", "num_up_osds", "num_in_osds")] == [osds] * 3
    assert status["fsid"] == secret(NAMESPACE, "rook-ceph-mon")["fsid"]
    eventually(lambda: health_codes() == set())


def write_object(name="proof"):
    content = random.Random(name).randbytes(100_000).hex()
    ceph("osd", "pool", "create", "data", "8")
    ceph("osd", "pool", "application", "enable", "data", "test")
    toolbox("rados", "-p", "data", "put", name, "-", stdin=content)
    return content


def read_object(name="proof"):
    return toolbox("rados", "-p", "data", "get", name, "-")


def service_address(name):
    spec = get(NAMESPACE, "service", name)["spec"]
    return f"{spec['clusterIP']}:{spec['ports'][0]['port']}"


def dashboard_login(password=None):
    """The HTTP status of a login over TLS, through the Service."""
    password = password or secret(NAMESPACE, "rook-ceph-dashboard-password")["password"]
    with requests.Session() as session, warnings.catch_warnings():
        warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)
        session.trust_env = False
        return session.post(
            f"https://{service_address('rook-ceph-mgr-dashboard')}/api/auth",
            json={"username": "admin", "password": password},
            headers={"Accept": "application/vnd.ceph.api.v1.0+json"},
            verify=False,
            allow_redirects=False,
            timeout=10,
        ).status_code


def pods(selector):
    return (get(NAMESPACE, "pods", "-l", selector) or {}).get("items", [])


def daemon_uids():
    """Not of pods that have been replaced. A gateway's takes its time to end."""
    return {pod["metadata"]["uid"] for pod in pods("ceph_daemon_type") if "deletionTimestamp" not in pod["metadata"]}
