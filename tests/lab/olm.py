"""The real Operator Lifecycle Manager in the lab, from images that were brought, and a catalog for it."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from . import brought_images, nodes, programs
from .layout import NODES, Node
from .processes import kubectl, run, wait_until

CHART_VARIABLE = "DAYTWO_OLM_CHART"
NAMESPACE = "olm"
CATALOG = "daytwo"
_OLM = "quay.io/operator-framework/olm"
_OPM = "quay.io/operator-framework/opm"


def what_is_missing() -> str:
    """Says why OLM cannot run here. Empty if it can."""
    for repository in (_OLM, _OPM):
        if not brought_images.of_repository(repository):
            return f"{brought_images.VARIABLE} has no image of {repository}, so OLM cannot run"
    if not os.environ.get(CHART_VARIABLE):
        return f"{CHART_VARIABLE} is not set, so OLM cannot be installed"
    return ""


def install() -> None:
    chart = Path(os.environ[CHART_VARIABLE])
    image = {"image": {"ref": brought_images.of_repository(_OLM), "pullPolicy": "IfNotPresent"}}
    opm = _by_digest(str(brought_images.of_repository(_OPM)))
    values = {
        "namespace": NAMESPACE,
        "catalog_namespace": NAMESPACE,
        # Leaves out the catalog of operatorhub.io, which is out of reach and would stop every resolution.
        "installType": "lab",
        "olm": image,
        "catalog": {**image, "opmImageArgs": f"--opmImage={opm}"},
        "package": {**image, "replicaCount": 1},
    }
    kubectl("create", "--filename", str(chart / "crds"))
    wait_until(lambda: kubectl("wait", "--for=condition=Established", "crd", "--all", check=False), "OLM's CRDs")
    kubectl(
        "create", "--filename=-", stdin=run(programs.helm(), "template", chart, "--values=-", stdin=json.dumps(values))
    )
    _wait_for("csv/packageserver", "{.status.phase}=Succeeded")


def serve_catalog(folder: Path, bundles: dict[str, Path]) -> None:
    """Points the CatalogSource at a catalog. `bundles` has the folder for each bundle image that it can install."""
    with tempfile.TemporaryDirectory() as work:
        configs = shutil.copytree(folder, Path(work, "configs"))
        for name, bundle in bundles.items():
            loaded = _load_files(name, bundle, "manifests", "metadata")
            for file in configs.rglob("*.yaml"):
                file.write_text(file.read_text().replace(name, loaded))
        image = _load_files("localhost/lab/catalog:1", Path(work), "configs")
    pod = {"securityContextConfig": "restricted", "extractContent": {"catalogDir": "/configs"}}
    source = {
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "CatalogSource",
        "metadata": {"name": CATALOG, "namespace": NAMESPACE},
        "spec": {"sourceType": "grpc", "image": image, "grpcPodConfig": pod},
    }
    kubectl("apply", "--filename=-", stdin=json.dumps(source))


def listed_packages() -> dict[str, Any]:
    """Returns the status of each PackageManifest, by its name."""
    listing = json.loads(kubectl("-n", NAMESPACE, "get", "packagemanifests", "--output=json"))
    return {each["metadata"]["name"]: each["status"] for each in listing["items"]}


def _wait_for(target: str, condition: str) -> None:
    kubectl("-n", NAMESPACE, "wait", target, f"--for=jsonpath={condition}", "--timeout=180s")


def _images(node: Node, *arguments: str | Path) -> str:
    socket = nodes.root_of(node) / "run/containerd/containerd.sock"
    return run("ctr", f"-a={socket}", "-n=k8s.io", "images", *arguments)


def _by_digest(name: str) -> str:
    """OLM always pulls an image that is named by a tag, and the lab has no registry."""
    _heading, row = _images(NODES["node-1"], "list", f"name=={name}").splitlines()
    _name, _media_type, digest, *_rest = row.split()
    return f"{name.rpartition(':')[0]}@{digest}"


def _load_files(name: str, root: Path, *folders: str) -> str:
    """Gives every node an image that holds nothing but these folders, and returns its name by digest."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        run("tar", "--numeric-owner", "--mode=a+rX", "-C", root, "-cf", work / "layer.tar", *folders)
        layer = f"sha256:{hashlib.sha256((work / 'layer.tar').read_bytes()).hexdigest()}"
        config = {"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": [layer]}}
        index = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
        (work / "config.json").write_text(json.dumps(config))
        (work / "manifest.json").write_text(json.dumps(index))
        run("tar", "-C", work, "-cf", work / "image.tar", "manifest.json", "config.json", "layer.tar")
        for node in NODES.values():
            _images(node, "import", "--digests", f"--base-name={name.rpartition(':')[0]}", work / "image.tar")
    return _by_digest(name)
