"""Our operator beside Jaeger's own: how soon an edit arrives, when new instances are ready, and what rest costs."""

from __future__ import annotations

import contextlib
import json
import re
import statistics
import time
from pathlib import Path
from typing import Any, NamedTuple

from plugins.module_utils._kube.api_types import DEPLOYMENT, ApiType
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.connection import Connection
from tests.lab import audit, go_operator, images, lifecycle, operating, operator_image
from tests.lab.layout import SYSTEM_KUBECONFIG
from tests.lab.processes import kubectl, wait_until

EDITS, NEW, AT_REST = 15, 50, 200
# One whole resync-period, so that the resync is counted.
SECONDS_AT_REST = 600
JAEGER = ApiType("jaegertracing.io/v1", "Jaeger", "jaegers")
NAMESPACE = "default"


class Times(NamedTuple):
    # Until the API server has answered the edit, which includes any webhook.
    admission: float
    # From then until the Deployment has changed.
    edit: float
    new_instances: float


def _client() -> Client:
    return Client(Connection({"kubeconfig": str(SYSTEM_KUBECONFIG)}))


def _create(numbers: range, client: Client) -> None:
    for number in numbers:
        client.create(JAEGER.build(NAMESPACE, f"j{number}", spec={"ingress": {"enabled": False}}))


def _wait_until_ready(count: int, client: Client) -> None:
    """Both the pods, and each resource's own word."""

    def are_ready() -> bool:
        phases = [body.get("status", {}).get("phase") for body in client.items(JAEGER, NAMESPACE)]
        return phases == ["Running"] * count and all(map(_is_rolled_out, client.items(DEPLOYMENT, NAMESPACE)))

    wait_until(are_ready, f"{count} Jaegers", seconds=1200)


def _is_rolled_out(deployment: dict[str, Any]) -> bool:
    status = deployment["status"]
    counts = [status.get(name) for name in ("replicas", "updatedReplicas", "readyReplicas")]
    return status.get("observedGeneration") == deployment["metadata"]["generation"] and counts == [1, 1, 1]


def time_an_edit(traces: int, client: Client) -> tuple[float, float]:
    """It follows a watch that is open before the edit, so that neither polling nor kubectl's start is counted."""
    connection = client.connection
    url = f"{connection.configuration.host}{DEPLOYMENT.path(NAMESPACE)}"
    query = "watch=true&resourceVersion=0&timeoutSeconds=60&fieldSelector=metadata.name=j0"
    edit = {"spec": {"allInOne": {"options": {"memory.max-traces": str(traces)}}}}
    with connection.pool.request("GET", f"{url}?{query}", preload_content=False) as changes:
        sent = time.monotonic()
        client.patch(JAEGER.build(NAMESPACE, "j0"), edit, "bench")
        accepted = time.monotonic()
        for change in changes:
            if f"--memory.max-traces={traces}" in json.dumps(json.loads(change)["object"]["spec"]):
                return accepted - sent, time.monotonic() - accepted
    raise SystemExit("the edit did not reach the Deployment")


def measure() -> Times:
    client = _client()
    _create(range(1), client)
    edits = []
    for number in range(EDITS):
        _wait_until_ready(1, client)
        time.sleep(3)  # for the old pod to go
        edits.append(time_an_edit(9000 + number, client))
    _wait_until_ready(1, client)
    time.sleep(3)
    started = time.monotonic()
    _create(range(1, 1 + NEW), client)
    _wait_until_ready(1 + NEW, client)
    admission, edit = map(statistics.median, zip(*edits, strict=True))
    return Times(admission, edit, time.monotonic() - started)


def _processor_seconds() -> float:
    """That of the container's cgroup, which counts the forks that have ended too."""
    first = min(operating.processes())
    for line in Path(f"/proc/{first}/cgroup").read_text().splitlines():
        _number, controllers, path = line.split(":", 2)
        if "cpuacct" in controllers.split(","):
            return int(Path(f"/sys/fs/cgroup/cpuacct{path}/cpuacct.usage").read_text()) / 1e9
    usage = Path(f"/sys/fs/cgroup{path}/cpu.stat").read_text()
    return int(usage.split()[1]) / 1e6


def _mebibytes() -> float:
    """With each shared page counted once."""
    total = 0
    for pid in operating.processes():
        with contextlib.suppress(OSError):
            total += sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())))
    return total / 1024


def report_rest(seconds: int = SECONDS_AT_REST) -> None:
    client = _client()
    _create(range(1 + NEW, AT_REST), client)
    _wait_until_ready(AT_REST, client)
    time.sleep(30)
    counted = ("controller_runtime_reconcile_total", "daytwo_playbooks_total")
    counts_before = [operating.total(name) for name in counted]
    mark, used_before = audit.mark(), _processor_seconds()
    memory = []
    for _sample in range(seconds // 10):
        time.sleep(10)
        memory.append(_mebibytes())
    share = (_processor_seconds() - used_before) / seconds
    writes = [each for each in audit.requests_since(mark) if each.is_write and each.is_the_operators]
    others = [each for each in writes if not each.uri.partition("?")[0].endswith(f"/leases/{operating.NAME}")]
    reconciles, playbooks = (operating.total(name) - old for name, old in zip(counted, counts_before, strict=True))
    print(f"\nOur operator with {AT_REST} converged Jaegers, over {seconds} s:")
    print(f"  {reconciles:.0f} reconciles, {playbooks:.0f} playbooks")
    print(f"  {len(others)} writes (target: 0), beside {len(writes) - len(others)} renewals of the leader's Lease")
    print(f"  {share:.1%} of a core (target: 2%)")
    print(f"  {statistics.median(memory):.0f} MiB, and {max(memory):.0f} MiB in the largest sample (target: 300)")


def start_ours() -> None:
    lifecycle.up((*images.BASE, *images.JAEGER, images.OPERATOR_BASE))
    operator_image.load()
    if (run := operating.install()).failed:
        raise SystemExit(run.output)


def start_theirs() -> None:
    lifecycle.up((*images.BASE, *images.JAEGER))
    kubectl("create", f"--filename={go_operator.definition()}")
    wait_until(lambda: kubectl("wait", "--for=condition=Established", "crd", "--all", check=False), "the CRD")
    go_operator.start()


def report() -> None:
    start_theirs()
    theirs = measure()
    start_ours()
    ours = measure()
    rows = {
        f"an edit is accepted, median of {EDITS}": (ours.admission, theirs.admission, "theirs has no webhook here"),
        "from then until the Deployment has it": (ours.edit, theirs.edit, "target: 3"),
        f"{NEW} new Jaegers are ready": (ours.new_instances, theirs.new_instances, "target: 1"),
    }
    print(f"\n{'The operator beside the Go Jaeger operator':<44}   ours      Go   ratio")
    for name, (our_seconds, their_seconds, remark) in rows.items():
        print(f"  {name:<42}{our_seconds:7.3f}{their_seconds:8.3f}{our_seconds / their_seconds:8.2f}  ({remark})")
    report_rest()
