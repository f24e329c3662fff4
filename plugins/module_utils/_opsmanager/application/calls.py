"""Reaching the API through a tunnel to a ready pod, and the actions that write to it."""

from __future__ import annotations

import itertools
import socket
from contextlib import AbstractContextManager
from dataclasses import dataclass

from .._core.errors import NotNow
from .._core.objects import Json, Ref
from .._engine.context import Context
from .._engine.plan import Action
from .._kube.pod_exec import connect_to_pod
from .._kube.workloads import pod_is_ready
from . import certificates, keys
from .api import Api, Rejected
from .clusters import context_of
from .state import State

# A conflict that waiting does not end.
_LASTING = ("CANNOT_REMOVE", "_FAILED")


def open_api(state: State, context: Context, with_key: bool = True) -> AbstractContextManager[Api]:
    ready = [(site.name, Ref.of(pod)) for site in state.application_sites for pod in site.pods if pod_is_ready(pod)]
    if not ready:
        raise NotNow("a pod of the application to be ready")
    pods = itertools.cycle(ready)

    def connect() -> socket.socket:
        cluster, pod = next(pods)
        return connect_to_pod(context_of(context, pod.namespace, cluster).client, pod, state.spec.port)

    url = f"{'https' if state.spec.security.uses_tls else 'http'}://{state.address(state.names.service)}:{state.spec.port}"
    api = Api(connect, url, keys.api_key(state) if with_key else None, f"Secret {state.names.api_key}")
    return api.trusting(certificates.authority(state, of_appdb=False))


@dataclass(frozen=True)
class Call(Action):
    state: State
    method: str
    path: str
    body: Json | None = None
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
                if error.status == 404 or (error.status == 409 and not any(each in error.code for each in _LASTING)):
                    raise NotNow(f"Ops Manager to let us {self.verb} {self.target}: {error}") from None
                raise Rejected(error.status, error.code, f"cannot {self.verb} {self.target}: {error}") from None

    def sides(self) -> tuple[Json, Json] | None:
        return self.shown
