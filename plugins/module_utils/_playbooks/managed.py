"""Finding the resources that we manage by their records, for a run that is given no manifests."""

from __future__ import annotations

from .._core.errors import DaytwoError, Refusal
from .._core.objects import Json, Ref
from .._core.resources import Manifests
from .._engine.context import Context
from .._engine.record import PART, Record, record_ref
from .._input.helm.expansion import has_values
from .._kube.api_types import SECRET
from .._kube.client import ApiError
from .._kube.live import Live
from .._kube.ownership import PART_LABEL, owner_of


def managed_resources(context: Context, namespace: str | None) -> list[Ref]:
    """The resources that have a record in this namespace, or with None in any. They are sorted by namespace.

    Among them are deleted ones whose record is kept, and those whose first run did not finish. No record is opened, so
    that a damaged one hides no other.
    """
    order_of_kinds = [kind.name for kind in context.kinds]
    refs = []
    for secret in _list_records(context, namespace):
        owner = _owner_of_record(secret)
        if owner and owner.kind in order_of_kinds:
            refs.append(owner)
        elif owner:
            context.warnings.append(f"{owner} is left out, because this release of the collection lacks its kind")
    return sorted(refs, key=lambda ref: (ref.namespace, order_of_kinds.index(ref.kind), ref.name))


def _list_records(context: Context, namespace: str | None) -> list[Json]:
    try:
        return context.client.items(SECRET, namespace or "", metadata_only=True, labelSelector=f"{PART_LABEL}={PART}")
    except ApiError as error:
        if error.status != 403:
            raise
        if namespace:
            raise Refusal(f"this user may not list the Secrets in {namespace}, which hold the records") from None
        raise Refusal(
            "this user may not list Secrets in all namespaces, and they hold the records. "
            "Name one namespace with -e target_namespace=NAME"
        ) from None


def _owner_of_record(secret: Json) -> Ref | None:
    """None for a Secret that only has a record's labels, such as somebody's copy of one."""
    ref = Ref.of(secret)
    kind = owner_of(secret).kind or ""
    # The label may hold a shortened name. The Secret's own name has it whole.
    owner = Ref(kind, ref.namespace, ref.name.removeprefix(f"daytwo-{kind.lower()}-"))
    return owner if kind and record_ref(owner) == ref else None


def has_no_manifests(params: Json) -> bool:
    return params["manifests"] in (None, "") and not has_values(params)


def given_or_managed(context: Context) -> list[Ref]:
    """The resources in the manifests, or without manifests all that we manage. It is only for runs that read."""
    if not has_no_manifests(context.params):
        return context.manifests.refs()
    context.manifests = Manifests([], [], "", [])  # the kinds look into them, which must not read the empty option
    namespace = context.default_namespace() if context.params["target_namespace"] else None
    return managed_resources(context, namespace)


def nothing_is_managed(params: Json) -> str:
    namespace = params["target_namespace"]
    place = f"the namespace {namespace}" if namespace else "this cluster"
    return f"This collection manages nothing in {place}."


def read_records(refs: list[Ref], live: Live, context: Context) -> dict[Ref, Record]:
    """The records that can be read. The secrets in their specs are learnt, as those in manifests would be."""
    records = {}
    for ref in refs:
        try:
            records[ref] = Record.among(live.owned(ref, SECRET), ref)
        except DaytwoError:
            continue  # its status gives the reason
    context.look_for_secrets({"spec": record.spec} for record in records.values())
    return records
