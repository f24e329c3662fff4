"""`make demo`: real Ceph and a web server in the lab, each shown to work."""

from __future__ import annotations

import sys
import urllib.request

from . import lifecycle, playbooks
from .layout import NODES
from .processes import LabError, kubectl

MANIFESTS = '{"manifests": ["examples/ceph/cluster.yaml", "examples/elasticweb/web.yaml"]}'
NEXT_STEPS = """
The lab is still running. To try more:

  . .lab/env
  kubectl -n rook-ceph exec deploy/rook-ceph-tools -- ceph status
  ansible-playbook daytwo.operators.status
  ansible-playbook daytwo.operators.doctor

  # Edit examples/elasticweb/web.yaml, see the plan, and carry it out:
  ansible-playbook daytwo.operators.plan -e manifests=examples/elasticweb -e @.lab/vars.yml -e dest=plan.json
  ansible-playbook daytwo.operators.apply -e manifests=examples/elasticweb -e @.lab/vars.yml -e plan_file=plan.json

  # The password for 'admin' on the dashboard, {dashboard}
  kubectl -n rook-ceph get secret rook-ceph-dashboard-password -o jsonpath='{{.data.password}}' | base64 -d

  make lab-down
"""


def toolbox(*command: str, stdin: str = "") -> str:
    return kubectl("-n", "rook-ceph", "exec", "-i", "deploy/rook-ceph-tools", "--", *command, stdin=stdin)


def main() -> None:
    lifecycle.up()
    arguments = playbooks.command("apply", "-e", MANIFESTS)
    print(f"\n$ ansible-playbook daytwo.operators.apply -e @.lab/vars.yml -e '{MANIFESTS}'")
    run = playbooks.start(arguments, env={"ANSIBLE_SHOW_CUSTOM_STATS": "false"})
    run.echo = True
    if run.finish().failed:
        raise LabError("the playbook failed; the lab is left running")

    written = "Stored three times by real Ceph."
    toolbox("ceph", "osd", "pool", "create", "demo", "8")
    toolbox("ceph", "osd", "pool", "application", "enable", "demo", "demo")
    toolbox("rados", "--pool=demo", "put", "greeting", "-", stdin=written)
    read = toolbox("rados", "--pool=demo", "get", "greeting", "-")
    print(f"Wrote a Ceph object, and read back: {read}")
    if read != written:
        raise LabError("the object came back changed")

    url = f"http://{NODES['node-1'].address}:30080/"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as page:
        print(f"Fetched {url}: {page.read().decode().strip()}")
    (ceph,) = playbooks.play("status", target_namespace="rook-ceph").stats["daytwo_status"]
    print(NEXT_STEPS.format(dashboard=ceph["dashboard"]))


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"demo: {error}")
