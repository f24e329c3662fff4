"""Observing an ElasticWeb. Every read that its steps need happens here, so that deciding can be a pure function."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .._core.objects import Json, Ref, dig
from .._engine.context import Context
from .._engine.image_settings import GivenImages
from .._kube.api_types import DEPLOYMENT, POD, SECRET, SERVICE
from .._kube.autoscaling import is_autoscaled
from .._kube.live import Live
from .._kube.workloads import is_rolled_out, pod_is_ready
from .record import WebRecord


@dataclass(frozen=True, kw_only=True)
class WebState:
    """One ElasticWeb as the cluster has it now."""

    # Its Deployment, its Service and the Secret with its record, as far as they exist.
    existing: Mapping[Ref, Json]
    record: WebRecord
    deployment: Json | None
    pods: int
    ready_pods: int
    # This run's `image_overrides` and `image_pull_secrets`.
    given_images: GivenImages
    # Whether an autoscaler has set other replicas than the spec asks for.
    autoscaled: bool

    @property
    def replicas(self) -> int:
        """The replicas that the Deployment has now."""
        return int(dig(self.deployment, "spec", "replicas", default=0))

    @property
    def updated_replicas(self) -> int:
        return int(dig(self.deployment, "status", "updatedReplicas", default=0))

    @property
    def is_ready(self) -> bool:
        return is_rolled_out(self.deployment) and self.ready_pods == self.replicas

    def real_qps(self, single_pod_qps: int) -> int:
        """The load that the ready pods can take."""
        return single_pod_qps * self.ready_pods

    def details(self, single_pod_qps: int) -> Json:
        """The figures that the module returns, and that `status` shows."""
        return {"replicas": self.replicas, "readyReplicas": self.ready_pods, "realQPS": self.real_qps(single_pod_qps)}


def observe_web(ref: Ref, live: Live, context: Context, wanted_replicas: int | None = None) -> WebState:
    """Reads one ElasticWeb. `live` lists each kind of object once, however many resources ask for it."""
    existing = live.owned(ref, DEPLOYMENT, SERVICE, SECRET)
    pods = live.owned(ref, POD).values()
    deployment_ref = Ref("Deployment", ref.namespace, ref.name)
    deployment = existing.get(deployment_ref)

    # Looking for an autoscaler costs a request, so it is done only if the replicas differ.
    autoscaled = False
    if deployment and wanted_replicas is not None and deployment["spec"]["replicas"] != wanted_replicas:
        autoscaled = is_autoscaled(deployment_ref, live)

    return WebState(
        existing=existing,
        record=WebRecord.among(existing, ref),
        deployment=deployment,
        pods=len(pods),
        ready_pods=len([pod for pod in pods if pod_is_ready(pod)]),
        given_images=GivenImages.of(context),
        autoscaled=autoscaled,
    )
