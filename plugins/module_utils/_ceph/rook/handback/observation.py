"""Reading a cluster that is to go to Rook."""

from __future__ import annotations

from ...._core.kinds import Resource
from ...._core.objects import Json, Ref
from ...._engine.context import Context
from ...._kube.api_types import CONFIG_MAP, CRD, SECRET, STORAGE_CLASS
from ...._kube.live import Live
from ...._kube.ownership import PART_LABEL
from ... import kinds
from ...model.observe import observe_cluster
from ...model.record_repair import with_repaired_record
from ...osd import device_sets
from ...osd.disks import surveys
from ...osd.disks.state import ClusterWithDisks
from ...record import takeover
from ...record.service import ServiceRecord
from ...record.takeover import Stage, TakeoverNote
from ...services import credentials
from ...spec.cluster import CephClusterSpec
from .. import api, looks
from ..rooks_operator import Operator, find_operator
from .state import HandbackState


def observe(resource: Resource[CephClusterSpec], live: Live, context: Context) -> HandbackState:
    namespace = resource.namespace
    cluster = observe_cluster(resource, live, context, ask_ceph=False, as_accepted=True)
    if cluster.record.is_accepted:
        cluster = with_repaired_record(observe_cluster(resource, live, context, ask_ceph=True, as_accepted=True))
    resources = api.of_cluster(namespace, api.read_resources(live), live.items(STORAGE_CLASS))
    operator = find_operator(namespace, live)
    return HandbackState(
        ref=resource.ref,
        cluster=ClusterWithDisks(
            **cluster.as_fields(),
            claims=device_sets.observe_claims(cluster, live),
            stored=surveys.stored_surveys(cluster),
        ),
        operator=operator,
        definition=live.get(CRD, "", f"{api.CLUSTER.plural}.{api.GROUPS[0]}"),
        served_kinds=frozenset(kind for version in api.VERSIONS for kind in live.client.served(version)),
        resources={Ref.of(body): body for body in resources},
        records=_read_records(namespace, live),
        objects={
            **_read_our_credentials(live),
            **api.read_credentials(resources, live),
            **api.read_objects_in(namespace, live),
            **cluster.existing,
        },
        entities=list(looks.read_keys(cluster, live, context)),
        others_taken=_others_taken(namespace, operator, live) if operator else (),
    )


def _read_records(namespace: str, live: Live) -> dict[Ref, ServiceRecord]:
    service_kinds = {row.name for row in kinds.SERVICES}
    records = ServiceRecord.all_in("", live)
    return {
        ref: record
        for ref, record in records.items()
        if ref.kind in service_kinds and _namespace_of_its_cluster(record) == namespace
    }


def _namespace_of_its_cluster(record: ServiceRecord) -> str:
    if record.binding:
        return record.binding.namespace
    return str(record.spec.get("clusterNamespace") or record.owner.namespace)


def _read_our_credentials(live: Live) -> dict[Ref, Json]:
    selector = f"{PART_LABEL}={credentials.PART}"
    return {Ref.of(body): body for kind in (SECRET, CONFIG_MAP) for body in live.items(kind, "", selector)}


def _others_taken(namespace: str, operator: Operator, live: Live) -> list[str]:
    secrets = {Ref.of(body): body for body in live.items(SECRET, "", f"{PART_LABEL}={takeover.PART}")}
    notes = {ref.namespace: TakeoverNote.among(secrets, ref.namespace) for ref in secrets if ref.namespace != namespace}
    return [
        other
        for other, note in sorted(notes.items())
        if note and note.stage not in (Stage.RETIRED, Stage.HANDED_BACK) and operator.serves(other)
    ]
