"""Reaching the API through a tunnel to a ready pod, and the actions that write to it."""

from __future__ import annotations

import itertools
import socket
from contextlib import AbstractContextManager
from dataclasses import dataclass

from ..._core.errors import NotNow
from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.pod_exec import connect_to_pod
from ..._kube.workloads import pod_is_ready
from ..clusters.access import context_of
from ..model.state import OpsManagerState
from ..security import certificates, keys
from .api import Api, Rejected

# Parts of the error codes of conflicts that waiting does not end.
_LASTING_CONFLICTS = ("CANNOT_REMOVE", "_FAILED")


def open_api(state: OpsManagerState, context: Context, with_key: bool = True) -> AbstractContextManager[Api]:
    """Opens a client of the API. Each new connection goes to the next ready pod of the application."""
    ready_pods = []
    for workload in state.application_workloads:
        ready_pods += [(workload.cluster_name, Ref.of(pod)) for pod in workload.pods if pod_is_ready(pod)]
    if not ready_pods:
        raise NotNow("a pod of the application to be ready")
    in_rotation = itertools.cycle(ready_pods)

    def connect() -> socket.socket:
        cluster_name, pod = next(in_rotation)
        return connect_to_pod(context_of(context, pod.namespace, cluster_name).client, pod, state.spec.port)

    key = keys.api_key(state) if with_key else None
    api = Api(connect, state.service_url(state.spec.port), key, f"Secret {state.names.api_key}")
    return api.trusting(certificates.application_authority(state))


@dataclass(frozen=True)
class ApiCall(Action):
    state: OpsManagerState
    method: str
    path: str
    body: Json | None = None
    # Before and after, for the diff.
    shown: tuple[Json, Json] | None = None

    def perform(self, context: Context) -> None:
        self.send(context)

    def send(self, context: Context) -> Json:
        context.client.before_write()
        with open_api(self.state, context) as api:
            try:
                return api.request(self.method, self.path, self.body)
            except Rejected as error:
                if error.status == 404 and self.method == "DELETE":  # an earlier attempt arrived
                    return {}
                if _may_pass(error):
                    raise NotNow(f"Ops Manager to let us {self.verb} {self.target}: {error}") from None
                raise Rejected(error.status, error.code, f"cannot {self.verb} {self.target}: {error}") from None

    def before_and_after(self) -> tuple[Json, Json] | None:
        return self.shown


def _may_pass(error: Rejected) -> bool:
    """Whether the same write may succeed after a wait."""
    if error.status == 409:
        return not any(part in error.code for part in _LASTING_CONFLICTS)
    return error.status == 404
