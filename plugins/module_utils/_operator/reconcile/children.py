"""Having the operator watch a resource's objects.

It follows a pair of annotations as it would an owner reference, and garbage collection does not.
"""

from __future__ import annotations

import time
from contextlib import closing, suppress

from ..._core.errors import DaytwoError
from ..._core.objects import Json, Ref, annotation
from ..._kube.client import ApiError, Client
from ..._kube.connection import Connection
from ..._kube.ownership import owner_labels
from ..catalog import NAME, Served

_OWNER = "operator-sdk/primary-resource"
_OWNER_TYPE = "operator-sdk/primary-resource-type"
_CACHE_LOOKS = 20
_CACHE_LOOK_SECONDS = 0.05


def watch_children(served: Served, ref: Ref, client: Client, proxy_kubeconfig: str) -> None:
    """Marks the resource's objects as its children, and has the operator's proxy watch each of their kinds."""
    marks = {_OWNER: f"{ref.namespace}/{ref.name}", _OWNER_TYPE: f"{served.name}.{served.group}"}
    selector = ",".join(f"{key}={value}" for key, value in owner_labels(ref).items())
    one_of_each_kind = []
    for api in served.children:
        labelled = client.items(api, ref.namespace, metadata_only=True, labelSelector=selector)
        # Strimzi's own objects copy our labels.
        children = [body for body in labelled if not body["metadata"].get("ownerReferences")]
        for child in children:
            _mark(child, marks, client)
        if children:
            one_of_each_kind.append(children[0])
    if proxy_kubeconfig:
        with closing(Connection({"kubeconfig": proxy_kubeconfig})) as proxy:
            for child in one_of_each_kind:
                with suppress(DaytwoError):  # the next reconcile tries again
                    _start_watch(Client(proxy), child)


def _mark(child: Json, marks: dict[str, str], client: Client) -> None:
    if all(annotation(child, key) == value for key, value in marks.items()):
        return
    try:
        # Under another manager than the steps', whose next apply would remove them.
        client.patch(child, {"metadata": {"annotations": marks}}, NAME)
    except ApiError as error:
        if error.status != 404:
            raise


def _start_watch(proxy: Client, child: Json) -> None:
    """Reads a child through the proxy until its mark shows.

    The proxy starts to watch a kind when it serves a marked object from its cache, which lags.
    """
    for _look in range(_CACHE_LOOKS):
        if annotation(proxy.json("GET", proxy.path_of(child)), _OWNER):
            return
        time.sleep(_CACHE_LOOK_SECONDS)
