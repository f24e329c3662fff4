"""Having the operator watch a resource's objects.

It follows a pair of annotations as it would an owner reference, and garbage collection does not.
"""

from __future__ import annotations

import time
from contextlib import closing, suppress

from .._core.errors import DaytwoError
from .._core.objects import Json, Ref, annotation
from .._kube.client import ApiError, Client
from .._kube.connection import Connection
from .._kube.ownership import owner_labels
from .catalog import NAME, Served

_OWNER = "operator-sdk/primary-resource"
_OWNER_TYPE = "operator-sdk/primary-resource-type"
_CACHE_LOOKS = 20


def watch_children(served: Served, ref: Ref, client: Client, proxy_kubeconfig: str) -> None:
    marks = {_OWNER: f"{ref.namespace}/{ref.name}", _OWNER_TYPE: f"{served.name}.{served.group}"}
    selector = ",".join(f"{key}={value}" for key, value in owner_labels(ref).items())
    one_of_each = []
    for api in served.children:
        labelled = client.items(api, ref.namespace, metadata_only=True, labelSelector=selector)
        # Strimzi's own objects copy our labels.
        children = [each for each in labelled if not each["metadata"].get("ownerReferences")]
        one_of_each += children[:1]
        for child in (each for each in children if any(annotation(each, key) != marks[key] for key in marks)):
            try:
                # Under another manager than the steps', whose next apply would remove them.
                client.patch(child, {"metadata": {"annotations": marks}}, NAME)
            except ApiError as error:
                if error.status != 404:
                    raise
    if proxy_kubeconfig:
        with closing(Connection({"kubeconfig": proxy_kubeconfig})) as proxy:
            for child in one_of_each:
                with suppress(DaytwoError):  # the next reconcile tries again
                    _start_watch(Client(proxy), child)


def _start_watch(proxy: Client, child: Json) -> None:
    """The proxy starts to watch a kind when it serves a marked object from its cache, which lags."""
    for _look in range(_CACHE_LOOKS):
        if annotation(proxy.json("GET", proxy.path_of(child)), _OWNER):
            return
        time.sleep(0.05)
