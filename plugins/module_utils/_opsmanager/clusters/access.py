"""Connecting to a member cluster, and acting in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from ..._core.errors import DaytwoError, NotNow, Unreachable
from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.client import ApiError
from ..._kube.live import Live
from .kubeconfig import kubeconfig_from_secret


def context_of(context: Context, namespace: str, name: str) -> Context:
    """Returns the same run, talking to the cluster of this name. The central Lease guards its writes."""
    if not name:
        return context
    key = f"cluster {namespace} {name}"
    if key not in context.scratch:
        context.scratch[key] = _connect(context, namespace, name)
    member: Context = context.scratch[key]
    return member


def _connect(central: Context, namespace: str, name: str) -> Context:
    def before_write() -> None:
        # It is looked up at each write, because it changes with the plan.
        central.client.before_write()

    is_in_own_kubeconfig = name in central.connection.contexts()
    kubeconfig = None if is_in_own_kubeconfig else kubeconfig_from_secret(central, namespace, name)
    member = replace(central, claims={})
    member.connection = central.cleanups.enter_context(closing(central.connection.to_context(name, kubeconfig)))
    member.client.before_write = before_write
    return member


def live_of(central: Live, context: Context, namespace: str, name: str) -> Live:
    """Returns the reader of a member cluster. What it has read lasts as long as the central reader does."""
    member = context_of(context, namespace, name)
    return central.once(("cluster", namespace, name), lambda: Live(member.client, [namespace]))


def is_outage(error: DaytwoError) -> bool:
    return isinstance(error, Unreachable) or (isinstance(error, ApiError) and error.status >= 500)


def note_outage(context: Context, namespace: str, name: str, error: DaytwoError) -> None:
    """Marks the cluster as unreachable for the rest of the run, so that each step does not wait for it again."""
    context.memory.put(_outage_key(namespace, name), context.safe_text(error))


def noted_outage(context: Context, namespace: str, name: str) -> str:
    """Returns why the cluster was found unreachable earlier in the run, if it was."""
    return context.memory.get(_outage_key(namespace, name)) or ""


def _outage_key(namespace: str, name: str) -> str:
    return f"away {namespace} {name}"


@dataclass(frozen=True)
class InMemberCluster(Action):
    """An action that is carried out in a member cluster."""

    namespace: str
    cluster_name: str
    action: Action

    @classmethod
    def of(cls, action: Action, namespace: str, cluster_name: str) -> InMemberCluster:
        return cls(action.verb, f"{action.target} in {cluster_name}", action.reason, namespace, cluster_name, action)

    @property
    def removes(self) -> list[str]:
        return self.action.removes

    def vet(self, context: Context, live: Live) -> None:
        member = context_of(context, self.namespace, self.cluster_name)
        with self._naming_the_cluster_in_errors(context):
            self.action.vet(member, live_of(live, context, self.namespace, self.cluster_name))

    def perform(self, context: Context) -> None:
        member = context_of(context, self.namespace, self.cluster_name)
        with self._naming_the_cluster_in_errors(context):
            self.action.perform(member)

    def uid_of_target(self, context: Context) -> str:
        return self.action.uid_of_target(context_of(context, self.namespace, self.cluster_name))

    def last_edit_by_others(self) -> str:
        return self.action.last_edit_by_others()

    def before_and_after(self) -> tuple[Json, Json] | None:
        return self.action.before_and_after()

    @contextmanager
    def _naming_the_cluster_in_errors(self, context: Context) -> Iterator[None]:
        try:
            yield
        except DaytwoError as error:
            if is_outage(error):
                note_outage(context, self.namespace, self.cluster_name, error)
                raise NotNow(f"the other clusters, since {self.cluster_name} has stopped answering") from None
            error.args = (f"in {self.cluster_name}: {error}",)
            raise
