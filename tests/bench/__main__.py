"""`make bench`: converged runs against an empty playbook, a bootstrap by phase, an upgrade, and planning."""

from __future__ import annotations

import re
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from tests.lab import images, lifecycle, stores
from tests.lab.layout import CHECKOUT
from tests.lab.playbooks import Run, command, play, start

from . import ceph_planning, ceph_upgrade, fleet, hiding, large_input, operator_load, peers, rook

ROUNDS = 9
EMPTY = Path(__file__).with_name("empty.yml")
CEPH, JAEGER = "examples/ceph/cluster.yaml", "examples/jaeger-production"
# In empty playbooks.
CONVERGED_TARGET = 2
PEER, PEER_TARGET = "kubernetes.core", 0.2


def succeeded(run: Run) -> Run:
    if run.failed:
        raise SystemExit(run.output)
    return run


def report_phases(title: str, run: Run) -> None:
    starts = [(found[1], at) for at, line in run.lines if (found := re.match(r"TASK \[(?:.* : )?(.*)\]", line))]
    print(f"\n{title}: {run.seconds:.1f} s")
    for (task, begin), (_next, end) in pairwise([("Start Ansible", 0.0), *starts, ("", run.seconds)]):
        if end - begin >= 0.3:
            print(f"  {task:<36}{end - begin:6.1f} s")


def report_converged(manifests_by_name: dict[str, Any], peer_playbook: Path | None = None) -> None:
    def peer(playbook: Path) -> Run:
        return succeeded(start(command(playbook), env=peers.ENVIRONMENT).finish())

    def ours(manifests: Any) -> Run:
        run = succeeded(play("apply", manifests=manifests))
        if run.changed or run.writes:
            raise SystemExit(f"{manifests} was not converged:\n{run.output}")
        return run

    players: dict[str, Callable[[], Run]] = {"empty playbook": lambda: succeeded(play(EMPTY))}
    players |= {name: partial(ours, manifests) for name, manifests in manifests_by_name.items()}
    if peer_playbook:
        peer(peer_playbook)
        players[PEER] = partial(peer, peer_playbook)
    # In turn, so that all see the same load.
    rounds = [{name: player() for name, player in players.items()} for _round in range(ROUNDS)]
    medians = {name: statistics.median(runs[name].seconds for runs in rounds) for name in players}
    print(f"\nNothing to change, median of {ROUNDS} (target: {CONVERGED_TARGET}):\n  {'':<18}seconds   ratio  requests")
    for name, seconds in medians.items():
        print(
            f"  {name:<18}{seconds:7.2f}{seconds / medians['empty playbook']:8.2f}{len(rounds[-1][name].requests):10}"
        )
    if peer_playbook:
        share = medians["Jaeger"] / medians[PEER]
        print(f"  Jaeger against the same objects in {PEER}: {share:.2f} (target: {PEER_TARGET})")


def report_other_kinds() -> None:
    """Each on a lab of its own, since two cores cannot carry all kinds at once."""
    ceph = [CEPH, "examples/ceph/pool.yaml", "examples/ceph-services/store.yaml"]
    for name, manifests in {"Ceph, pool and S3": ceph, "MongoDBOpsManager": "examples/opsmanager"}.items():
        lifecycle.up(images.IMAGES)
        succeeded(play("apply", manifests=manifests))
        report_converged({name: manifests})


def report_upgrade() -> None:
    manifest = yaml.safe_load((CHECKOUT / CEPH).read_text())
    manifest["spec"]["cephVersion"]["image"] = "quay.io/ceph/ceph:v20.2.4"
    run, waited = ceph_upgrade.measure(manifest)
    report_phases("Ceph upgrade, 18 to 20", succeeded(run))
    share = 1 - waited / run.seconds
    print(f"  Ours, at most: {run.seconds - waited:.1f} s, or {share:.0%} (target: {ceph_upgrade.TARGET:.0%})")


def report_planning() -> None:
    (few, fast), (many, slow) = ceph_planning.measure().items()
    print(f"\nPlanning a restart: {few} OSDs {fast:.3f} s, {many} OSDs {slow:.3f} s")
    print(f"  ratio {slow / fast:.1f} (target: {ceph_planning.TARGET})")


def main() -> None:
    lifecycle.up(images.IMAGES)
    report_phases("Ceph bootstrap, images present (aim: 60 s)", succeeded(play("apply", manifests=CEPH)))
    stores.serve("opensearch")
    succeeded(play("apply", manifests=["examples/elasticweb", JAEGER]))
    with tempfile.TemporaryDirectory() as folder:
        kinds = {"ElasticWeb": "examples/elasticweb", "CephCluster": CEPH, "Jaeger": JAEGER}
        report_converged(kinds, peers.playbook_for(JAEGER, Path(folder)))
    report_upgrade()
    report_other_kinds()
    operator_load.report()
    rook.report()
    fleet.report()
    lifecycle.down()
    report_planning()
    large_input.report()
    hiding.report()


if __name__ == "__main__":
    main()
