"""A bootstrap and an upgrade beside Rook's, from the same manifest and image, each on a fresh lab.

Rook 1.20 takes no Ceph before 19, and the lab has only 18 and 20. So the upgrade goes to the same image under another
name, which replaces every daemon's pod as a patch release would.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from typing import Any

from tests.integration import rook_support
from tests.lab import brought_images, lifecycle
from tests.lab.playbooks import play
from tests.lab.processes import kubectl

Manifest = dict[str, Any]
BOOTSTRAP_TARGET = 0.5
_DAEMONS = "app in (rook-ceph-mon,rook-ceph-mgr,rook-ceph-osd)"
_PATIENCE_SECONDS = 1200


def _listed(*what: str) -> list[Manifest]:
    return list(json.loads(kubectl("-n", "rook-ceph", "get", *what, "--output=json"))["items"])


def _all_daemons_serve(image: str) -> bool:
    """Three monitors, a manager and three OSDs are ready, and all run this image."""
    pods = _listed("pods", "--selector", _DAEMONS)
    is_ready = [
        all(each["ready"] for each in pod["status"].get("containerStatuses", [{"ready": False}])) for pod in pods
    ]
    # Our pods have the digest after the name.
    has_the_image = [pod["spec"]["containers"][0]["image"].startswith(image) for pod in pods]
    return len(pods) == 7 and all(is_ready) and all(has_the_image)


def _by_rook(manifest: Manifest) -> None:
    kubectl("apply", "--filename=-", stdin=json.dumps(manifest))
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(1)
        (cluster,) = _listed("cephclusters")
        is_ready = cluster.get("status", {}).get("phase") == "Ready"
        if is_ready and _all_daemons_serve(manifest["spec"]["cephVersion"]["image"]):
            return
    raise SystemExit(f"Rook has not finished after {_PATIENCE_SECONDS} s")


def _by_us(manifest: Manifest) -> None:
    run = play("apply", manifests=[manifest], image_overrides={})
    if run.failed or not _all_daemons_serve(manifest["spec"]["cephVersion"]["image"]):
        raise SystemExit(run.output)


def _start_rooks_operator() -> None:
    rook_support.install_operator()
    kubectl("-n", "rook-ceph", "rollout", "status", "deployment/rook-ceph-operator")


def _seconds_of(converge: Callable[[Manifest], None], manifest: Manifest) -> float:
    started = time.monotonic()
    converge(manifest)
    return time.monotonic() - started


def _bootstrap_and_upgrade(converge: Callable[[Manifest], None]) -> tuple[float, float]:
    bootstrap = _seconds_of(converge, rook_support.cluster())
    by_its_digest = _listed("pods", "--selector=app=rook-ceph-mon")[0]["status"]["containerStatuses"][0]["imageID"]
    return bootstrap, _seconds_of(converge, rook_support.cluster(cephVersion={"image": by_its_digest}))


def report() -> None:
    has_images = all(map(brought_images.of_repository, ("docker.io/rook/ceph", "quay.io/ceph/ceph")))
    if not (has_images and os.environ.get("DAYTWO_ROOK_CHART")):
        print("\nRook is not measured, since its images or its source were not given; see docs/lab.md.")
        return
    lifecycle.up()
    _start_rooks_operator()
    rooks = _bootstrap_and_upgrade(_by_rook)
    lifecycle.up()
    ours = _bootstrap_and_upgrade(_by_us)
    print(f"\nBeside Rook, once:\n  {'':<12}Rook, s  ours, s   ratio")
    for name, theirs, own in zip(("bootstrap", "upgrade"), rooks, ours, strict=True):
        print(f"  {name:<12}{theirs:7.1f}{own:9.1f}{own / theirs:8.2f}")
    print(f"  (target for the bootstrap: {BOOTSTRAP_TARGET})")
