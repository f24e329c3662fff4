"""Rook's resources as they have to be: with the specs that we last accepted, and a status that starts no rotation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...._core.errors import Refusal
from ...._core.objects import Json, Ref, annotation, dig, digest, merged, present, uid_of
from ...._engine.actions import rights_on
from ...._engine.context import Context
from ...._engine.plan import Action
from ...._kube.client import FIELD_MANAGER, ApiError, Client
from ...._kube.drift import holds_values
from ...._kube.live import Live
from ...._kube.rights import Right
from ... import guards, names
from ...record.service import ServiceRecord
from ...record.takeover import TakeoverNote
from ...services.bucket_claim import user_of
from .. import api, specs
from ..actions import DeleteAlone, is_on_its_way_out
from .state import HandbackState

# A digest of the spec that was written. The API server drops the fields that Rook lacks, so the spec cannot tell.
_WRITTEN = "daytwo.io/handed-back"
_DAEMON_KEYS = ("admin", "mon", "mgr", "osd", "crashCollector", "cephExporter")
_MERGE_PATCH = {"Content-Type": "application/merge-patch+json"}


@dataclass(frozen=True)
class WriteResource(Action):
    """Creates one of Rook's resources, or gives it another spec. Fields that Rook's CRD lacks are dropped."""

    wanted: Json
    live: Json | None

    def vet(self, context: Context, live: Live) -> None:
        try:
            self._write(context.client, dryRun="All")
        except ApiError as error:
            if error.status in (400, 422):
                raise Refusal(f"Rook would not accept {self.target}: {error}. Apply a manifest that it does") from None

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.wanted, "patch" if self.live else "create", client)

    def perform(self, context: Context) -> None:
        self._write(context.client)

    def _write(self, client: Client, **query: str) -> None:
        if self.live:
            changes = {"metadata": self.wanted["metadata"], "spec": _replacing(self.live["spec"], self.wanted["spec"])}
            client.json("PATCH", client.path_of(self.live), changes, headers=_MERGE_PATCH, **query)
        else:
            path = client.type_of(self.wanted).path(Ref.of(self.wanted).namespace)
            client.json("POST", path, self.wanted, fieldManager=FIELD_MANAGER, **query)

    def before_and_after(self) -> tuple[Json, Json]:
        return ({"spec": self.live["spec"]} if self.live else {}), {"spec": self.wanted["spec"]}


def _replacing(old: Any, new: Any) -> Any:
    """The merge patch that turns one value into the other."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return dict.fromkeys(old) | {key: _replacing(old.get(key), value) for key, value in new.items()}


@dataclass(frozen=True)
class WriteStatus(Action):
    resource: Json
    status: Json

    def perform(self, context: Context) -> None:
        path = f"{context.client.path_of(self.resource)}/status"
        context.client.json("PATCH", path, {"status": self.status}, headers=_MERGE_PATCH)


def changes(state: HandbackState, note: TakeoverNote) -> list[Action]:
    saved = {Ref.of(body): body for body in note.resources if body["apiVersion"] in api.VERSIONS}
    ours = _as_we_have_them(state)
    dropped = _deleted_since(state, note, ours)
    # What was not taken over comes back as it was when Rook was retired.
    wanted = {ref: body for ref, body in saved.items() if ref not in state.resources and ref not in dropped} | ours

    actions: list[Action] = [
        DeleteAlone.of(body, "it has been deleted here since")
        for ref, body in state.resources.items()
        if ref in dropped and not is_on_its_way_out(body)
    ]
    for ref in sorted(wanted, key=lambda ref: (ref.kind == api.OBJECT_BUCKET.kind, ref)):
        actions += _writing(state, note, merged(_without_spec(saved.get(ref, {})), wanted[ref]))
    for ref in sorted({*wanted, *saved} - dropped):
        actions += _writing_status(state, wanted.get(ref) or saved[ref], dig(saved.get(ref), "status", default={}))
    return actions


def _without_spec(body: Json) -> Json:
    return {key: value for key, value in body.items() if key != "spec"}


def _as_we_have_them(state: HandbackState) -> dict[Ref, Json]:
    cluster = state.cluster
    # Rook has no image_overrides, and with no dataDirHostPath it would give the monitors empty folders.
    explicit = {"cephVersion": {"image": cluster.named_image}, "dataDirHostPath": cluster.spec.data_dir_host_path}
    bodies = [api.as_manifest(state.ref, merged(cluster.given_spec, explicit))]
    for ref, record in state.records.items():
        if record.is_accepted and not record.deleting:
            bodies += _claim_and_its_bucket(state, record) if record.binding else [api.as_manifest(ref, record.spec)]
    return {Ref.of(body): body for body in bodies}


def _claim_and_its_bucket(state: HandbackState, record: ServiceRecord) -> list[Json]:
    """With its ObjectBucket, Rook keeps the claim's user and bucket. Without, it would make new ones."""
    ref = record.owner
    binding = record.binding
    if not binding:
        return []
    name = _bucket_of(ref).name
    claim = api.as_manifest(ref, {**record.spec, "bucketName": binding.bucket, "objectBucketName": name})
    if _bucket_of(ref) in state.resources:
        return [claim]
    told = dig(state.objects.get(Ref("ConfigMap", ref.namespace, ref.name)), "data", default={})
    whose = {"apiVersion": claim["apiVersion"], "kind": ref.kind, "namespace": ref.namespace, "name": ref.name}
    spec = {
        "storageClassName": record.spec["storageClassName"],
        "reclaimPolicy": "Retain" if binding.retain else "Delete",
        "claimRef": present({**whose, "uid": uid_of(state.resources.get(ref, {}))}),
        "endpoint": {
            "bucketName": binding.bucket,
            "bucketHost": told.get("BUCKET_HOST", ""),
            "bucketPort": int(told.get("BUCKET_PORT", 0)),
            "additionalConfig": record.spec.get("additionalConfig", {}),
        },
        "additionalState": {
            "cephUser": user_of(ref, binding),
            "objectStoreName": binding.store,
            "objectStoreNamespace": binding.namespace,
        },
    }
    return [claim, api.OBJECT_BUCKET.build("", name, spec=spec)]


def _bucket_of(claim: Ref) -> Ref:
    return Ref(api.OBJECT_BUCKET.kind, "", f"obc-{claim.namespace}-{claim.name}")


def _deleted_since(state: HandbackState, note: TakeoverNote, ours: dict[Ref, Json]) -> set[Ref]:
    """What was taken over and is no longer here. Rook would make it anew, and empty."""
    gone = {Ref(*handle.split("/")) for handle in note.taken} - ours.keys()
    return gone | {_bucket_of(ref) for ref in gone if ref.kind == names.BUCKET_CLAIM}


def _writing(state: HandbackState, note: TakeoverNote, wanted: Json) -> list[Action]:
    ref = Ref.of(wanted)
    live = state.resources.get(ref)
    written = digest([wanted["spec"], note.packed])
    if live and (annotation(live, _WRITTEN) == written or _has_this_spec(live, wanted)):
        return []
    body = merged({key: value for key, value in wanted.items() if key != "status"}, _marked(written))
    if live:
        body["metadata"] = {**present({"name": ref.name, "namespace": ref.namespace}), **_marked(written)["metadata"]}
    return [WriteResource("update" if live else "create", str(ref), "for Rook", body, live)]


def _marked(written: str) -> Json:
    return {"metadata": {"annotations": {_WRITTEN: written}}}


def _has_this_spec(live: Json, wanted: Json) -> bool:
    return specs.is_supported(live["kind"]) and specs.spec_of(live) == specs.spec_of(wanted)


def _writing_status(state: HandbackState, resource: Json, saved_status: Json) -> list[Action]:
    ref = Ref.of(resource)
    live_status = dig(state.resources.get(ref), "status", default={})
    base = live_status or saved_status
    wanted = merged(base, _status_that_rook_goes_by(state, ref, base))
    if holds_values(live_status, _status_that_rook_goes_by(state, ref, base)) and (live_status or not wanted):
        return []
    return [WriteStatus("set", f"the status of {ref}", "", resource, wanted)]


def _status_that_rook_goes_by(state: HandbackState, ref: Ref, status: Json) -> Json:
    """The generations that the keys have reached. With lower ones, or none, Rook would replace keys that are in use."""
    cluster = state.cluster
    generation = {"keyGeneration": cluster.record.daemon_key_generation or 1}
    if ref.kind in (names.BUCKET_CLAIM, api.OBJECT_BUCKET.kind):
        return {} if status else {"phase": "Bound"}
    if ref.kind in names.OWNER_LABELS.values():
        return {"cephx": {"daemon": generation}}
    if ref.kind != names.KIND:
        return {}
    cephx: Json = dict.fromkeys(_DAEMON_KEYS, generation)
    # Rook reads the generation of the CSI keys from Ceph, but not their type.
    version = str(min(guards.deployed_versions(cluster), default=""))
    csi_version = dig(status, "cephx", "csi", "keyCephVersion") or f"{version}-0"
    cephx["csi"] = present({"keyCephVersion": csi_version, "keyType": cluster.spec.security.cephx.csi.key_type})
    return {"cephx": cephx}
