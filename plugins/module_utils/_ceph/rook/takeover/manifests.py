"""The manifests of a cluster that is taken over, as files that `apply` accepts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...._core.errors import InvalidInput, Refusal
from ...._core.objects import Json
from ...._core.private_files import write_private
from ...._core.yaml.writer import as_yaml
from ...._engine.context import Context
from ...._engine.plan import Action
from ...._kube.api_types import CONFIG_MAP
from ... import kinds, names
from .. import api
from .state import RooksCluster

CLUSTER_FILE = "cluster.yaml"


def files(cluster: RooksCluster) -> dict[str, str]:
    """The text of each file, by its name. The cluster's comes last, and so shows that all are there."""
    by_file = {"classes.yaml": [_class(body) for body in cluster.classes]}
    for row in kinds.SERVICES:
        of_kind = [taken for ref, taken in sorted(cluster.services.taken.items()) if ref.kind == row.name]
        by_file[f"{row.module.removeprefix('ceph_').replace('_', '-')}s.yaml"] = [
            api.as_manifest(taken.ref, taken.spec) for taken in of_kind
        ]
    by_file[CLUSTER_FILE] = [api.as_manifest(cluster.ref, cluster.given_spec)]
    if cluster.override:
        override = CONFIG_MAP.build(cluster.ref.namespace, names.OVERRIDE, data={"config": cluster.override})
        by_file[CLUSTER_FILE].append(override)
    return {name: "".join(map(_document, bodies)) for name, bodies in by_file.items() if bodies}


def _class(body: Json) -> Json:
    """Of its metadata it keeps the name, and whether it is the default. The rest is Helm's or Flux's."""
    annotations = body["metadata"].get("annotations", {})
    is_default = {key: value for key, value in annotations.items() if key.endswith("/is-default-class")}
    metadata = {"name": body["metadata"]["name"]} | ({"annotations": is_default} if is_default else {})
    return {**body, "metadata": metadata}


def _document(body: Json) -> str:
    text = as_yaml(body)
    # In these, `apply` would take it for one of Flux's variables. In a class it is ceph-csi's, and is left alone.
    is_substituted = "namespace" in body["metadata"]
    return "---\n" + (text.replace("${", "$${") if is_substituted else text)


@dataclass(frozen=True)
class WriteFile(Action):
    path: Path
    text: str = field(repr=False)

    def perform(self, context: Context) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_private(self.path, self.text.encode())
        except OSError as error:
            raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None


def read_folder(dest: Path) -> dict[str, bytes]:
    """The manifests that the folder has, by name."""
    if dest.exists() and not dest.is_dir():
        raise InvalidInput(f"dest: {dest} is a file; name a folder")
    return {path.name: path.read_bytes() for path in dest.glob("*.yaml")}


def writing(cluster: RooksCluster, dest: Path, present: Mapping[str, bytes]) -> list[Action]:
    """The writes of the files that `dest` lacks. Once the cluster is ours, the files are the user's to edit."""
    if cluster.record.is_accepted and CLUSTER_FILE in present:
        return []
    actions: list[Action] = []
    for name, text in files(cluster).items():
        if name not in present:
            actions.append(WriteFile("write", str(dest / name), "", dest / name, text))
        elif present[name] != text.encode():
            raise Refusal(f"dest: {dest / name} exists, and has other content. It is left alone; name another folder")
    return actions
