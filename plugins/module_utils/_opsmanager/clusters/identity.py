"""Telling clusters apart by what they hold. Behind an access proxy, all have one address."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._core.objects import Ref
from ..._engine.context import Context
from ..._kube.api_types import NAMESPACE, SERVICE_ACCOUNT
from ..._kube.live import Live, unless_forbidden


def identifying_uids(name: str, namespace: str, live: Live, context: Context) -> set[str]:
    """Returns uids that only this cluster has.

    Two users may see different ones, so any uid that two names have in common makes them one cluster.
    """
    key = f"uids {namespace} {name}"
    if known := context.scratch.get(key):
        return set(known)
    # Empty if it does not exist, and None if it may not be read.
    namespace_object = unless_forbidden(lambda: live.get(NAMESPACE, "", namespace) or {})
    if namespace_object == {}:
        # This serves a plan. A real run makes the namespace first, and looks again.
        return _uid_of_kube_system(live)
    accounts = live.items(SERVICE_ACCOUNT, namespace, metadata_only=True)
    default_accounts = [account for account in accounts if Ref.of(account).name == "default"]
    uids = {body["metadata"]["uid"] for body in (namespace_object, *default_accounts) if body}
    if not uids:
        raise Refusal(
            f"it cannot be told from other clusters: the Namespace {namespace} may not be read, "
            "and has no ServiceAccount default. Allow get on that Namespace"
        )
    if default_accounts:
        context.scratch[key] = uids
    return uids


def _uid_of_kube_system(live: Live) -> set[str]:
    kube_system = unless_forbidden(lambda: live.get(NAMESPACE, "", "kube-system"))
    return {kube_system["metadata"]["uid"]} if kube_system else set()
