"""The claims of device sets. Rook finds them by their labels, and we by their names."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..._core.objects import Json, Ref, labels_of
from ..spec.device_sets import TEMPLATE_NAMES
from . import device_sets
from .device_sets import SET_LABEL, ClusterWithClaims

ID_LABEL = "ceph.rook.io/DeviceSetPVCId"
INDEX_LABEL = "ceph.rook.io/setIndex"


def our_annotations(claims: Iterable[Json]) -> dict[str, dict[str, str]]:
    """For each of Rook's claims for data, by name, the annotations that give it a place in its set.

    Rook counts a set's claims, whatever their indexes. So they take the lowest indexes, or a gap would be filled with a
    new disk.
    """
    by_set: dict[str, dict[int, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        labels = labels_of(claim)
        by_set[labels[SET_LABEL].replace(".", "-")][int(labels[INDEX_LABEL])].append(claim)

    annotations = {}
    for stem, by_index in by_set.items():
        osds = [_by_role(by_index[index]) for index in sorted(by_index)]
        named_by_us = {osd["block"] for osd in osds if _has_our_name(stem, osd["block"])}
        usual_names = (f"{stem}-data-{index}" for index in itertools.count())
        free_names = (name for name in usual_names if name not in named_by_us)
        for osd in osds:
            if osd["block"] not in named_by_us:
                others = {key: osd[role] for role, key in device_sets.CLAIM_FOR_ROLE.items() if role in osd}
                annotations[osd["block"]] = {device_sets.USUAL_NAME: next(free_names), **others}
    return annotations


def _has_our_name(stem: str, claim: str) -> bool:
    """Rook's names end in an index and five random characters, which may all be digits."""
    index = claim.removeprefix(f"{stem}-data-")
    return index.isdecimal() and len(index) <= len("10000")


def _by_role(claims_of_one_osd: list[Json]) -> dict[str, str]:
    """The names of one OSD's claims. A lone claim holds its data, whatever its template is called."""
    roles = {template: role for role, template in TEMPLATE_NAMES.items()}
    by_role = {}
    for claim in claims_of_one_osd:
        template = labels_of(claim)[ID_LABEL].rpartition("-")[0].rpartition("-")[2]
        role = roles.get(template, "block") if len(claims_of_one_osd) > 1 else "block"
        by_role[role] = Ref.of(claim).name
    return {"block": Ref.of(claims_of_one_osd[0]).name} | by_role


def rooks_labels(cluster: ClusterWithClaims) -> dict[str, Mapping[str, str]]:
    """For each claim that lacks them, by name, the labels without which Rook would make and format another."""
    labels: dict[str, Mapping[str, str]] = {}
    for device_set in cluster.spec.storage.storage_class_device_sets:
        data_claims = [
            name
            for name in sorted(cluster.claims, key=lambda name: (len(name), name))
            if device_sets.is_for_data(cluster.claims, name) and device_sets.set_of(cluster, name) == device_set
        ]
        osds = [device_sets.claims_of_osd(cluster.claims, name) for name in data_claims]
        used = {_index_of(osd) for osd in osds}
        free_indexes = (str(index) for index in itertools.count() if str(index) not in used)
        for osd in osds:
            index = _index_of(osd) or next(free_indexes)
            for role, claim in osd.items():
                template = device_set.templates.get(role)
                template_name = (template.metadata.name if template else "") or TEMPLATE_NAMES[role]
                if ID_LABEL not in labels_of(claim):
                    claim_id = f"{device_set.stem}-{template_name.replace(' ', '-')}-{index}"
                    labels[Ref.of(claim).name] = {ID_LABEL: claim_id, INDEX_LABEL: index}
    return labels


def _index_of(claims_of_one_osd: Mapping[str, Json]) -> str:
    indexes = [labels_of(claim).get(INDEX_LABEL) for claim in claims_of_one_osd.values()]
    return next(filter(None, indexes), "")
