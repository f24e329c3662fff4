"""Taking over what the Go operator made, without recreating any of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial, reduce

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig, labels_of, merged, without_nulls
from .._engine.adoption_marks import refuse_unmarked
from .._engine.context import Context
from .._engine.plan import Action
from .._kube.api_types import ApiType
from .._kube.client import FIELD_MANAGER, ApiError
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import KIND_LABEL, owner_labels
from . import names

DATA_KINDS = ("Kafka", "KafkaNodePool", "KafkaUser", "Elasticsearch")


def _owners(body: Json) -> list[Json]:
    return list(dig(body, "metadata", "ownerReferences", default=()))


def _is_old_owner(owner: Json) -> bool:
    return bool(owner["kind"] == names.KIND and owner["apiVersion"].startswith("jaegertracing.io/"))


def has_other_controller(body: Json) -> bool:
    """A CronJob's Jobs and Strimzi's Secrets copy their labels from ours."""
    return any(not _is_old_owner(owner) for owner in _owners(body))


def is_the_old_operators(body: Json, ref: Ref) -> bool:
    labels, expected = labels_of(body), names.selector(ref, "", "")
    if KIND_LABEL in labels or has_other_controller(body):
        return False
    if owners := _owners(body):
        return any(owner["name"] == ref.name for owner in owners)
    return all(labels.get(key) == expected[key] for key in (names.INSTANCE_LABEL, "app.kubernetes.io/managed-by"))


def find(ref: Ref, apis: Iterable[ApiType], live: Live, thorough: bool) -> list[Json]:
    """`thorough` fails on a kind that this user may not list, since what is missed goes with the old CRD."""

    def candidates(api: ApiType) -> list[Json]:
        def by_instance() -> dict[str, list[Json]]:
            grouped: dict[str, list[Json]] = {}
            read = partial(live.items, api, ref.namespace, metadata_only=True)
            for body in read() if thorough else unless_forbidden(read) or ():
                grouped.setdefault(labels_of(body).get(names.INSTANCE_LABEL, ""), []).append(body)
            return grouped

        return live.once(("by instance", api, ref.namespace, thorough), by_instance).get(names.fitted(ref.name), [])

    found = [(api, Ref.of(body)) for api in apis for body in candidates(api) if is_the_old_operators(body, ref)]
    return [body for api, each in found if (body := live.get(api, each.namespace, each.name))]


def _changes(body: Json, ref: Ref) -> Json:
    """The operator's fields become ours, so that the next apply removes those that we do not want."""
    entries = dig(body, "metadata", "managedFields", default=())
    theirs = [each for each in entries if dig(each, "fieldsV1", "f:metadata", "f:labels", "f:app") is not None]
    manager = {each["manager"] for each in theirs}
    theirs = [each for each in entries if each["manager"] in manager and not each.get("subresource")]
    fields: Json = reduce(merged, (each["fieldsV1"] for each in theirs), {})
    ours = {"manager": FIELD_MANAGER, "operation": "Apply", "apiVersion": body["apiVersion"], "fieldsType": "FieldsV1"}
    holds_data = body["kind"] in (*DATA_KINDS, "Secret", "Job")
    return {
        "ownerReferences": None,
        "labels": owner_labels(ref, names.STORAGE if holds_data else names.INHERITED_PART),
        "annotations": {names.INHERITED: "true"},
        "managedFields": [*(each for each in entries if each not in theirs), {**ours, "fieldsV1": fields}],
    }


def as_adopted(body: Json, ref: Ref) -> Json:
    return dict(without_nulls(merged(body, {"metadata": _changes(body, ref)})))


@dataclass(frozen=True)
class Patch(Action):
    live: Json
    metadata: Json

    def vet(self, context: Context, live: Live) -> None:
        if self.verb == "adopt":
            refuse_unmarked(self.live, context.params)

    def perform(self, context: Context) -> None:
        unchanged = {"resourceVersion": self.live["metadata"]["resourceVersion"]}
        try:
            context.client.patch(self.live, {"metadata": self.metadata | unchanged})
        except ApiError as error:
            if "failed calling webhook" not in str(error):
                raise
            raise Refusal(f"{error}. If the Go operator is stopped, delete its webhook configurations") from None

    def sides(self) -> tuple[Json, Json]:
        shown = {key: self.live["metadata"].get(key) for key in ("labels", "ownerReferences")}
        after = merged(shown, {key: value for key, value in self.metadata.items() if key in shown})
        return without_nulls({"metadata": shown}), without_nulls({"metadata": after})


def adopt(body: Json, ref: Ref) -> Action:
    return Patch("adopt", str(Ref.of(body)), "from the Go operator", body, _changes(body, ref))


def release(existing: Iterable[Json]) -> list[Action]:
    """For owner references that the Go operator has written back since the adoption."""
    return [
        Patch("remove", f"the owner reference of {Ref.of(body)}", "", body, {"ownerReferences": None})
        for body in existing
        if _owners(body)
    ]


def operator_of(labels: dict[str, str]) -> str:
    """Empty if nobody else claims the instance."""
    operator = labels.get(names.OPERATED_BY, "")
    return "" if operator == names.OUR_IDENTITY else operator


def claim(custom_resource: Json | None) -> list[Action]:
    """The Go operator leaves a resource alone that has someone else's name in this label."""
    if not custom_resource or labels_of(custom_resource).get(names.OPERATED_BY) == names.OUR_IDENTITY:
        return []
    labels = {"labels": {names.OPERATED_BY: names.OUR_IDENTITY}}
    target = f"the label {names.OPERATED_BY} of {Ref.of(custom_resource)}"
    return [Patch("set", target, "so that no other operator acts on it", custom_resource, labels)]
