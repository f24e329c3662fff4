"""Using the operator as its users do: with kubectl."""

import json
import time

from tests.integration.support import eventually, get
from tests.lab import audit, operating
from tests.lab.processes import LabError, kubectl


def where(manifest):
    resource = manifest["kind"].removeprefix("MongoDB")
    return manifest["metadata"]["namespace"], f"{resource}/{manifest['metadata']['name']}"


def submit(*manifests, flags=()):
    for namespace in {each["metadata"].get("namespace") for each in manifests} - {None}:
        kubectl("create", "namespace", namespace, check=False)
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests})
    return kubectl("apply", "-f", "-", *flags, stdin=listed)


def submit_past_admission(*manifests):
    """As happens while the operator is down."""
    configurations = get("", "validatingwebhookconfigurations")
    kubectl("delete", "validatingwebhookconfigurations", "--all")
    eventually(lambda: submit(*manifests), 20)
    for each in configurations["items"]:
        del each["metadata"]["resourceVersion"]
    kubectl("create", "-f", "-", stdin=json.dumps(configurations))


def about(manifest, verb, *arguments, **options):
    namespace, target = where(manifest)
    return kubectl("-n", namespace, verb, target, *arguments, **options)


def status(manifest):
    return get(*where(manifest)).get("status", {})


def uid_of(manifest):
    return get(*where(manifest))["metadata"]["uid"]


def reaches(manifest, condition="Ready", seconds=90):
    try:
        about(manifest, "wait", f"--for=condition={condition}", f"--timeout={seconds}s")
    except LabError:
        log = kubectl("-n", operating.NAMESPACE, "logs", f"deploy/{operating.NAME}", "--tail=6")
        raise AssertionError(f"{status(manifest)}\n{log}") from None
    return status(manifest)


def events(manifest):
    namespace, _target = where(manifest)
    found = get(namespace, "events", f"--field-selector=involvedObject.kind={manifest['kind']}")["items"]
    return [(each["reason"], each["message"]) for each in found]


def is_gone(manifest):
    return get(*where(manifest)) is None


def settle():
    def stays_idle():
        before = operating.total("controller_runtime_reconcile_total")
        time.sleep(2)
        return operating.is_idle() and operating.total("controller_runtime_reconcile_total") == before

    eventually(stays_idle, 120)


def writes_since(mark):
    """But for the renewals of the leader's Lease, and for tunnels to pods."""
    writes = [each for each in audit.requests_since(mark) if each.is_write and "/portforward" not in each.uri]
    return [each for each in writes if f"/leases/{operating.NAME}" not in each.uri]


def look_again_writes_nothing(*manifests):
    settle()
    before, mark = operating.total("controller_runtime_reconcile_total"), audit.mark()
    playbooks = operating.total("daytwo_playbooks_total")
    for manifest in manifests:
        about(manifest, "annotate", "--overwrite", f"example.com/nudge={time.time()}")
    eventually(lambda: operating.total("controller_runtime_reconcile_total") >= before + len(manifests), 90)
    assert any("/secrets" in each.uri for each in audit.requests_since(mark)), "the audit log misses the operator"
    assert (writes_since(mark), operating.total("daytwo_playbooks_total")) == ([], playbooks)


def pod_uids(namespace):
    return {each["metadata"]["uid"] for each in get(namespace, "pods")["items"]}


def kinds_of_owners(namespace):
    """Of the workloads, keys and records there. Only a history has an owner, which is its record."""
    found = get(namespace, "deploy,svc,secrets")["items"]
    return {owner["kind"] for each in found for owner in each["metadata"].get("ownerReferences", ())}
