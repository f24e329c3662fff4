"""The operator's image in the running lab: the last stage of the Containerfile, on the lab's own base image.

No container builder runs here, so its WORKDIR, COPY, ENV, USER and ENTRYPOINT are carried out by hand.
"""

from __future__ import annotations

import hashlib
import json
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from . import images, nodes
from .layout import CHECKOUT, IMAGE_STORE, NODES
from .processes import run

NAME = "localhost/lab/daytwo-operator:1"
_OCI = "application/vnd.oci.image"


def _last_stage(source: Path, root: Path) -> dict[str, Any]:
    """Fills `root`, and returns the image's settings."""
    lines = (source / "Containerfile").read_text().rpartition("\nFROM ")[2].splitlines()
    config: dict[str, Any] = {"Env": ["PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/opt/ansible"]}
    for word, _space, rest in (line.partition(" ") for line in lines):
        if word == "WORKDIR":
            config["WorkingDir"] = rest
            (work := root / rest.lstrip("/")).mkdir(parents=True)
        elif word == "COPY" and not rest.startswith("--from"):  # the base image has the libraries
            *sources, target = rest.split()
            run("cp", "--recursive", *(source / each for each in sources), work / target)
        elif word == "ENV":
            config["Env"] += rest.split()
        elif word in ("USER", "ENTRYPOINT"):
            config[word.capitalize()] = json.loads(rest) if word == "ENTRYPOINT" else rest
    for stale in list(root.rglob("__pycache__")):
        shutil.rmtree(stale)
    return config


def _add_blob(layout: Path, content: bytes, media_type: str) -> dict[str, Any]:
    digest = hashlib.sha256(content).hexdigest()
    (layout / "blobs/sha256" / digest).write_bytes(content)
    return {"mediaType": f"{_OCI}.{media_type}", "digest": f"sha256:{digest}", "size": len(content)}


def _write_layout(layout: Path, layer: Path, settings: dict[str, Any], name: str) -> None:
    """The nodes have the base's layer already, so only its name goes in."""
    (layout / "blobs/sha256").mkdir(parents=True)
    with tarfile.open(images.OPERATOR_BASE.archive) as archive:
        base = json.load(archive.extractfile("config.json"))  # type: ignore[arg-type]
        size = archive.getmember("layer.tar").size
    below = {"mediaType": f"{_OCI}.layer.v1.tar", "digest": base["rootfs"]["diff_ids"][0], "size": size}
    layers = [below, _add_blob(layout, layer.read_bytes(), "layer.v1.tar")]
    config = {**base, "config": settings, "rootfs": {"type": "layers", "diff_ids": [each["digest"] for each in layers]}}
    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{_OCI}.manifest.v1+json",
        "config": _add_blob(layout, json.dumps(config).encode(), "config.v1+json"),
        "layers": layers,
    }
    entry = _add_blob(layout, json.dumps(manifest).encode(), "manifest.v1+json")
    index = {"schemaVersion": 2, "manifests": [{**entry, "annotations": {"io.containerd.image.name": name}}]}
    (layout / "index.json").write_text(json.dumps(index))
    (layout / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))


def load(source: Path = CHECKOUT, name: str = NAME) -> str:
    """Gives every node the image of a source tree as it is now, and returns its name."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        settings = _last_stage(source, work / "root")
        # By the base's own Python, since bytecode is for one release.
        base = next(IMAGE_STORE.glob(f"{images.SNAPSHOTTER}/snapshots/*/fs/tini")).parent
        compile_all = 'mount --bind "$1/opt" "$2/opt" && chroot "$2" python3 -B -m compileall -q /opt'
        run("unshare", "--mount", "sh", "-c", compile_all, "sh", work / "root", base)
        run("tar", "--numeric-owner", "--mode=a+rX", "-C", work / "root", "-cf", work / "layer.tar", "opt")
        _write_layout(work / "layout", work / "layer.tar", settings, name)
        run("tar", "-C", work / "layout", "-cf", work / "image.tar", "oci-layout", "index.json", "blobs")
        for node in NODES.values():
            socket = nodes.root_of(node) / "run/containerd/containerd.sock"
            run("ctr", f"-a={socket}", "-n=k8s.io", "images", "import", work / "image.tar")
    return name
