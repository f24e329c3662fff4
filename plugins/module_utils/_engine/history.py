"""The specs that a resource has had before its present one. They are in a Secret beside its record.

The record owns that Secret, so Kubernetes deletes the two together. It has none of the labels by which steps find
their objects.
"""

from __future__ import annotations

import functools
import json
import time
from collections.abc import Collection
from typing import NamedTuple

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, decoded, dig, encoded, uid_of
from .._core.secrets import hidden_fields
from .._kube.api_types import SECRET
from .._kube.client import Client
from .._kube.live import Live, unless_forbidden

FORMAT = 1
TYPE = "daytwo.io/history"
# On the record: when its spec was accepted.
_ACCEPTED_AT = "daytwo.io/accepted-at"
# With the present spec, that makes ten.
MOST_KEPT = 9
# A Secret can hold 1 MiB.
_MOST_BYTES = 900_000


class Revision(NamedTuple):
    number: int
    # As in 2026-01-31T08:00:00Z. Empty for a spec that an earlier release has accepted.
    accepted_at: str
    spec: Json
    hidden_fields: list[str]

    def hidden_values(self) -> list[str]:
        return hidden_fields.texts_at(self.hidden_fields, self.spec)


def notes_on(spec: Json | None, hidden_values: Collection[str], now: float) -> Json:
    """Returns the annotations that a record gets with a new spec, as a merge patch."""
    return {
        _ACCEPTED_AT: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now)),
        hidden_fields.ANNOTATION: hidden_fields.note_on(spec, hidden_values),
    }


def history_ref(record: Json) -> Ref:
    ref = Ref.of(record)
    return ref._replace(name=ref.name.replace("daytwo-", "daytwo-history-", 1))


def revisions_of(record: Json, client: Client) -> list[Revision]:
    """Returns every spec that is kept of a record's resource. The last is the one that the record holds."""
    ref = history_ref(record)
    return _with_the_present_spec(_read(client.get(SECRET, ref.namespace, ref.name), record), record)


def hidden_values_of(record_refs: Collection[Ref], live: Live) -> list[str]:
    """Returns the secrets in these records' specs, past and present, that no name gives away.

    A plan would show one as an old value, once the manifests no longer say where it came from.
    """
    values = []
    for ref in record_refs:
        marked = live.once(("hidden fields", ref.namespace), functools.partial(_marked_secrets, ref.namespace, live))
        in_history = history_ref(SECRET.build(ref.namespace, ref.name))
        if (ref in marked or in_history in marked) and (record := live.get(SECRET, ref.namespace, ref.name)):
            values += [value for revision in revisions_of(record, live.client) for value in revision.hidden_values()]
    return values


def _marked_secrets(namespace: str, live: Live) -> set[Ref]:
    secrets = unless_forbidden(lambda: live.items(SECRET, namespace, metadata_only=True)) or []
    return {Ref.of(secret) for secret in secrets if annotation(secret, hidden_fields.ANNOTATION)}


def keep_the_present_spec(record: Json, client: Client) -> None:
    """Adds the record's spec to its history, before another takes its place. To repeat that changes nothing."""
    ref = history_ref(record)
    existing = client.get(SECRET, ref.namespace, ref.name)
    if existing and existing.get("type") != TYPE:
        raise Refusal(f"{ref} already exists and was not made by this collection; it is left alone")
    earlier = _read(existing, record)
    revisions = _with_the_present_spec(earlier, record)
    if revisions != earlier:
        client.apply(_secret(record, _as_many_as_fit(revisions)))


def _read(history: Json | None, record: Json) -> list[Revision]:
    if not history or history.get("type") != TYPE or _is_of_an_earlier_record(history, record):
        return []
    try:
        values = {key: json.loads(text) for key, text in decoded(history).items()}
        if values["format"] != FORMAT:
            raise Refusal(
                f"{Ref.of(history)} has format {values['format']}, from a newer release; upgrade this collection"
            )
        return [Revision(**stored) for stored in values["revisions"]]
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{Ref.of(history)} is damaged; delete it, which loses only the earlier specs") from None


def _is_of_an_earlier_record(history: Json, record: Json) -> bool:
    """Whether the garbage collector is about to take it. A restore from a backup leaves it with no owner."""
    owners = [owner["uid"] for owner in dig(history, "metadata", "ownerReferences", default=())]
    return bool(owners) and uid_of(record) not in owners


def _with_the_present_spec(earlier: list[Revision], record: Json) -> list[Revision]:
    stored = decoded(record).get("spec")
    if stored is None:
        return earlier
    spec = json.loads(stored)
    if earlier and earlier[-1].spec == spec:  # a run was killed between its two writes
        return earlier
    number = earlier[-1].number + 1 if earlier else 1
    return [*earlier, Revision(number, annotation(record, _ACCEPTED_AT), spec, hidden_fields.noted_in(record))]


def _as_many_as_fit(revisions: list[Revision]) -> list[Revision]:
    kept = revisions[-MOST_KEPT:]
    while len(kept) > 1 and len(json.dumps(kept)) > _MOST_BYTES:
        kept = kept[1:]
    return kept


def _secret(record: Json, revisions: list[Revision]) -> Json:
    ref = history_ref(record)
    texts = {"format": json.dumps(FORMAT), "revisions": json.dumps([each._asdict() for each in revisions])}
    owner = {"apiVersion": "v1", "kind": "Secret", "name": Ref.of(record).name, "uid": uid_of(record)}
    metadata: Json = {"name": ref.name, "namespace": ref.namespace, "ownerReferences": [owner]}
    if paths := sorted({path for revision in revisions for path in revision.hidden_fields}):
        metadata["annotations"] = {hidden_fields.ANNOTATION: json.dumps(paths)}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": TYPE, "data": encoded(texts)}
