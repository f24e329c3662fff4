"""Killing a run right after one of its writes, and comparing where the next one ends."""

import itertools
import json
import re
from collections import Counter

from tests.integration import fault_proxy
from tests.integration.plan_check import play
from tests.integration.support import get, ok
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

_KINDS = "deploy,sts,ds,svc,cm,secret,sa,ingress,hpa,cronjob,job,pdb,role,rolebinding,pvc"
# Its reply is the only copy of the API key, so a run that loses it cannot go on by itself.
_FIRST_USER = "/unauth/users"
# Each run surveys the blank disks anew. Its writes differ from the last's in the task, the digest and the Jobs' uids.
_OF_ONE_RUN = re.compile(rb'\\"task\\": \\"[^"]*"|"(daytwo.io/applied|uid)": "[^"]*"')


def crashes_after(number, playbook, manifests, **variables):
    """False if the run ended well before that write."""
    writes = itertools.count(1)
    return _crashes(lambda _write: next(writes) == number, playbook, manifests, variables)


def crash_at_every_write(playbook, manifests, **variables):
    """Each run is killed after the first write that no run before it has made, until one ends. Returns those writes."""
    made = []

    def is_new(write):
        if is_fatal := write not in made and _FIRST_USER not in repr(write):
            made.append(write)
            print(f"  killed after {write[0]} {str(write[1]).partition('?')[0][-100:]}", flush=True)
        return is_fatal

    while _crashes(is_new, playbook, manifests, variables):
        is_stuck = len(made) > 300 or (len(made) > 10 and len({write[:2] for write in made[-10:]}) == 1)
        assert not is_stuck, f"the runs get no further than {made[-3:]}"
    return made


def _crashes(is_fatal, playbook, manifests, variables):
    """The fatal write arrives, and its reply does not."""
    killed = []

    def kills(write):
        if not killed and is_fatal(write):
            killed.append(write)
            run.kill(whole_tree=True)
        return bool(killed)

    def fault(exchange):
        if killed:
            return exchange.reset()
        reply = exchange.upstream()
        write = (*exchange.call, _OF_ONE_RUN.sub(b"", exchange.body))
        if exchange.call.is_write and not exchange.call.is_lease and kills(write):
            return exchange.reset()
        return exchange.reply(*reply)

    with fault_proxy.running() as proxy:
        proxy.fault, proxy.drops_answer = fault, kills
        run = start(command(playbook, manifests=manifests, **variables), env=proxy.environment)
        run.finish()
    if not killed:
        ok(run)
    # In place of waiting until they expire, which another test does.
    kubectl(
        "delete",
        "leases",
        "-A",
        "--field-selector=" + ",".join(f"metadata.namespace!=kube-{n}" for n in ("system", "node-lease")),
    )
    return bool(killed)


def end_state(namespace, exact=True):
    """Our objects by what we applied. Not `exact` leaves that out, for objects that hold new keys or addresses."""
    state = {}
    for body in (get(namespace, _KINDS, "-l", "daytwo.io/kind") or {}).get("items", ()):
        metadata = body["metadata"]
        content = [metadata["labels"], metadata.get("annotations", {}).get("daytwo.io/applied"), body.get("data")]
        state[f"{body['kind']}/{metadata['name']}"] = json.dumps(content, sort_keys=True) if exact else ""
    return state


def is_converged(playbook, manifests, **variables):
    again = ok(play(playbook, manifests=manifests, **variables))
    return not [each for each in again.writes if "/portforward" not in each.uri]


def crash_chain(name, playbook, manifests, **variables):
    writes = crash_at_every_write(playbook, manifests, **variables)
    print(f"{name}: {len(writes)} crash points, {dict(Counter(write[0] for write in writes))}", flush=True)
    assert writes
    assert is_converged(playbook, manifests, **variables)
