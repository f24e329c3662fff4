"""Taking over what the Go operator made, without recreating any of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, dig, labels_of, merged, without_nulls
from ..._engine.adoption_marks import refuse_unmarked
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.api_types import ApiType
from ..._kube.client import ApiError
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import KIND_LABEL, LABEL_LENGTH, fields_as_ours, owner_labels
from .. import names

# The kinds of a provisioned storage.
DATA_KINDS = ("Kafka", "KafkaNodePool", "KafkaUser", "Elasticsearch")


# Whose an object is


def _owner_references(body: Json) -> list[Json]:
    return list(dig(body, "metadata", "ownerReferences", default=()))


def _is_a_jaeger(owner: Json) -> bool:
    return bool(owner["kind"] == names.KIND and owner["apiVersion"].startswith("jaegertracing.io/"))


def has_other_controller(body: Json) -> bool:
    """Whether something other than a Jaeger owns it. A CronJob's Jobs and Strimzi's Secrets copy our labels."""
    return any(not _is_a_jaeger(owner) for owner in _owner_references(body))


def is_made_by_the_go_operator(body: Json, instance: Ref) -> bool:
    """Whether the Go operator made this object for this instance, and we have not adopted it yet."""
    labels = labels_of(body)
    if KIND_LABEL in labels or has_other_controller(body):
        return False
    owners = _owner_references(body)
    if owners:
        return any(owner["name"] == instance.name for owner in owners)
    expected = names.standard_labels(instance, "", "")
    return all(labels.get(key) == expected[key] for key in (names.INSTANCE_LABEL, names.MANAGED_BY_LABEL))


def other_operator(labels: dict[str, str]) -> str:
    """Returns the operator that these labels of a Jaeger name. It is empty if they name none, or us."""
    operator = labels.get(names.OPERATED_BY, "")
    return "" if _is_one_of_ours(operator) else operator


def _is_one_of_ours(operator: str) -> bool:
    return operator == names.OUR_IDENTITY or bool(installation_named_by(operator))


def identity_of(namespace: str, deployment: str) -> str:
    """What an installation of our operator writes into the label: its namespace and name, as the Go operator does."""
    room_for_the_namespace = LABEL_LENGTH - len(deployment) - 1
    return f"{namespace[:room_for_the_namespace]}.{deployment}"


def installation_named_by(operator: str) -> Ref | None:
    """The Deployment of our operator that a label's value names, if it names one."""
    namespace, _dot, name = operator.partition(".")
    return Ref("Deployment", namespace, name) if name.startswith(names.OUR_OPERATORS_PREFIX) else None


def find_inherited(instance: Ref, apis: Iterable[ApiType], live: Live, must_see_all: bool) -> list[Json]:
    """Reads the objects that the Go operator made for this instance.

    With `must_see_all`, a kind that this user may not list is an error, since what is missed goes with the old CRD.
    """
    label = names.truncated(instance.name)
    matches = []
    for api in apis:
        for metadata in _by_instance_label(api, instance.namespace, live, must_see_all).get(label, []):
            if is_made_by_the_go_operator(metadata, instance):
                matches.append((api, Ref.of(metadata)))
    bodies = [live.get(api, ref.namespace, ref.name) for api, ref in matches]
    return [body for body in bodies if body]


def _by_instance_label(api: ApiType, namespace: str, live: Live, must_see_all: bool) -> dict[str, list[Json]]:
    """Returns the metadata of all objects of a kind, grouped once for all the instances in the namespace."""

    def list_metadata() -> list[Json]:
        return live.items(api, namespace, metadata_only=True)

    def group() -> dict[str, list[Json]]:
        bodies = list_metadata() if must_see_all else unless_forbidden(list_metadata)
        groups: dict[str, list[Json]] = {}
        for body in bodies or ():
            groups.setdefault(labels_of(body).get(names.INSTANCE_LABEL, ""), []).append(body)
        return groups

    return live.once(("by instance", api, namespace, must_see_all), group)


# Making it ours


@dataclass(frozen=True)
class PatchMetadata(Action):
    live: Json
    metadata: Json

    def vet(self, context: Context, live: Live) -> None:
        if self.verb == "adopt":
            refuse_unmarked(self.live, context.params)

    def perform(self, context: Context) -> None:
        only_if_unchanged = {"resourceVersion": self.live["metadata"]["resourceVersion"]}
        try:
            context.client.patch(self.live, {"metadata": self.metadata | only_if_unchanged})
        except ApiError as error:
            if "failed calling webhook" not in str(error):
                raise
            raise Refusal(f"{error}. If the Go operator is stopped, delete its webhook configurations") from None

    def before_and_after(self) -> tuple[Json, Json]:
        before = {key: self.live["metadata"].get(key) for key in ("labels", "ownerReferences")}
        after = merged(before, {key: value for key, value in self.metadata.items() if key in before})
        return without_nulls({"metadata": before}), without_nulls({"metadata": after})


def adopt(body: Json, instance: Ref) -> Action:
    return PatchMetadata("adopt", str(Ref.of(body)), "from the Go operator", body, _adopted_metadata(body, instance))


def as_adopted(body: Json, instance: Ref) -> Json:
    """Returns the object as it will be after its adoption."""
    return dict(without_nulls(merged(body, {"metadata": _adopted_metadata(body, instance)})))


def _adopted_metadata(body: Json, instance: Ref) -> Json:
    belongs_to_the_storage = body["kind"] in (*DATA_KINDS, "Secret", "Job")
    part = names.STORAGE_PART if belongs_to_the_storage else names.INHERITED_PART
    return {
        "ownerReferences": None,
        "labels": owner_labels(instance, part),
        "annotations": {names.INHERITED: "true"},
        "managedFields": _managed_fields_as_ours(body),
    }


def _managed_fields_as_ours(body: Json) -> list[Json]:
    """Makes the Go operator's fields ours, so that the next apply removes those that we do not want."""
    entries = dig(body, "metadata", "managedFields", default=())
    # The Go operator is whichever manager has set the label `app`.
    go_operator = {entry["manager"] for entry in entries if _manages_the_app_label(entry)}
    return fields_as_ours(body, lambda entry: entry["manager"] in go_operator)


def _manages_the_app_label(entry: Json) -> bool:
    return dig(entry, "fieldsV1", "f:metadata", "f:labels", "f:app") is not None


def remove_owner_references(existing: Iterable[Json]) -> list[Action]:
    """Removes the owner references that the Go operator has written back since the adoption."""
    return [
        PatchMetadata("remove", f"the owner reference of {Ref.of(body)}", "", body, {"ownerReferences": None})
        for body in existing
        if _owner_references(body)
    ]


def label_as_ours(custom_resource: Json | None, operator: str) -> list[Action]:
    """Puts our name on the Jaeger resource. The Go operator leaves one alone that has someone else's name.

    `operator` is the identity of the installation that runs this step. A playbook has none, and keeps an operator's.
    """
    if not custom_resource:
        return []
    label = labels_of(custom_resource).get(names.OPERATED_BY, "")
    is_right = label == operator if operator else _is_one_of_ours(label)
    if is_right:
        return []
    metadata = {"labels": {names.OPERATED_BY: operator or names.OUR_IDENTITY}}
    target = f"the label {names.OPERATED_BY} of {Ref.of(custom_resource)}"
    return [PatchMetadata("set", target, "so that no other operator acts on it", custom_resource, metadata)]
