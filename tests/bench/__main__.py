"""`make bench`: converged runs against an empty playbook, a bootstrap by phase, an upgrade, and planning."""

from __future__ import annotations

import re
import statistics
import tempfile
from itertools import pairwise
from pathlib import Path

import yaml

from tests.lab import images, lifecycle, stores
from tests.lab.layout import CHECKOUT
from tests.lab.playbooks import Run, command, play, start

from . import ceph_planning, ceph_upgrade, fleet, hiding, large_input, operator_load, peers, rook

ROUNDS = 9
EMPTY = Path(__file__).with_name("empty.yml")
# Each manifest, with the most that it should take in empty playbooks.
CONVERGED = {
    "ElasticWeb": ("examples/elasticweb", 2),
    "CephCluster": ("examples/ceph/cluster.yaml", 2),
    "Jaeger": ("examples/jaeger-production", 2),
}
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


def report_converged(peer_playbook: Path) -> None:
    def peer() -> Run:
        return succeeded(start(command(peer_playbook), env=peers.ENVIRONMENT).finish())

    peer()
    runs: dict[str, list[Run]] = {name: [] for name in ("empty playbook", *CONVERGED, PEER)}
    for _round in range(ROUNDS):  # in turn, so that all see the same load
        runs["empty playbook"].append(succeeded(play(EMPTY)))
        runs[PEER].append(peer())
        for name, (manifests, _target) in CONVERGED.items():
            runs[name].append(run := succeeded(play("apply", manifests=manifests)))
            if run.changed or run.writes:
                raise SystemExit(f"{name} was not converged:\n{run.output}")
    medians = {name: statistics.median(run.seconds for run in each) for name, each in runs.items()}
    print(f"\nNothing to change, median of {ROUNDS}:\n  {'':<18}seconds   ratio  target  requests")
    for name, seconds in medians.items():
        target = CONVERGED[name][1] if name in CONVERGED else ""
        ratio = seconds / medians["empty playbook"]
        print(f"  {name:<18}{seconds:7.2f}{ratio:8.2f}{target:>8}{len(runs[name][-1].requests):10}")
    print(
        f"  Jaeger against the same objects in {PEER}: {medians['Jaeger'] / medians[PEER]:.2f} (target: {PEER_TARGET})"
    )


def report_upgrade() -> None:
    manifest = yaml.safe_load((CHECKOUT / CONVERGED["CephCluster"][0]).read_text())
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
    report_phases(
        "Ceph bootstrap, images present (aim: 60 s)", succeeded(play("apply", manifests=CONVERGED["CephCluster"][0]))
    )
    stores.serve("opensearch")
    succeeded(play("apply", manifests=[CONVERGED[kind][0] for kind in ("ElasticWeb", "Jaeger")]))
    with tempfile.TemporaryDirectory() as folder:
        report_converged(peers.playbook_for(CONVERGED["Jaeger"][0], Path(folder)))
    report_upgrade()
    operator_load.report()
    rook.report()
    fleet.report()
    lifecycle.down()
    report_planning()
    large_input.report()
    hiding.report()


if __name__ == "__main__":
    main()
