"""An LVMCluster of LVM Storage: guarded, applied and waited for."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._core.errors import InvalidInput
from .._core.kinds import Resource
from .._core.objects import Json, Ref
from .._core.spec import Section
from .._engine.context import Context
from .._engine.options import MANIFEST_OPTIONS
from .._engine.plan import Action, Plan
from .._engine.safety.consent import Consent
from .._engine.safety.destruction import Destroy
from .._kube.api_types import NODE, ApiType
from .._kube.client import ApiError
from .._kube.live import Live
from .._kube.scheduling import Node
from . import lvm_removal_conditions, lvm_status, lvm_wipe_conditions, osd_devices
from .device_classes import WIPES
from .lvm_storage import Storage
from .osd_devices import OsdDevice
from .step import PlatformStep, require_api, submission

LVM_CLUSTER = ApiType("lvm.topolvm.io/v1alpha1", "LVMCluster", "lvmclusters")
_LOGICAL_VOLUME = ApiType("topolvm.io/v1", "LogicalVolume", "logicalvolumes", namespaced=False)


@dataclass(frozen=True, kw_only=True)
class LvmState(Storage):
    # Observed only if there is something to write.
    osds: list[OsdDevice]
    now: float


class LvmStep(PlatformStep[LvmState]):
    kind = LVM_CLUSTER.kind
    options = {**PlatformStep.options, **MANIFEST_OPTIONS}

    def resources(self, context: Context) -> list[Resource[Section]]:
        """Each LVMCluster in the manifests is a resource, with the whole object as its spec."""
        bodies = [body for body in context.manifests.placed_objects() if body["kind"] == self.kind]
        return [Resource(Ref.of(body), Section(), body) for body in bodies]

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> LvmState:
        require_api(LVM_CLUSTER, live, "LVM Storage, which olm_operator can install")
        cluster = live.get(LVM_CLUSTER, resource.namespace, resource.name)
        will_write = bool(submission(resource.given_spec, cluster, resource.ref))
        if will_write:
            _check_against_schema(resource.given_spec, context)
        return LvmState(
            cluster=cluster,
            nodes=[Node.of(body) for body in live.items(NODE)],
            osds=osd_devices.observe(live) if will_write else [],
            volumes=live.items(_LOGICAL_VOLUME) if live.serves(_LOGICAL_VOLUME) else [],
            now=live.client.now(),
            read_at=live.started,
        )

    def decide(self, resource: Resource[Section], state: LvmState) -> Plan:
        writes = submission(resource.given_spec, state.cluster, resource.ref)
        if not writes:
            return lvm_status.wait_until_ready(state, state.now)
        lvm_wipe_conditions.refuse_ceph_devices(resource.given_spec, state.nodes, state.osds)
        return Plan(actions=[_with_its_losses(write, resource, state) for write in writes])


def _check_against_schema(body: Json, context: Context) -> None:
    """Has the API server check the object, since the guards rely on its schema.

    It is sent as a new object, so that no rule for updates speaks before them.
    """
    try:
        context.client.create({**body, "metadata": {"generateName": "check-", "namespace": "default"}}, dryRun="All")
    except ApiError as error:
        if error.status in (400, 422):
            raise InvalidInput(str(error)) from None


def _with_its_losses(write: Action, resource: Resource[Section], state: LvmState) -> Action:
    """Wraps the write in a `Destroy` if it removes or wipes anything.

    A removal rests on the evidence that nothing lives there, and a wipe on the manifest's own word.
    """
    removed = list(lvm_removal_conditions.removals(resource.given_spec, state))
    wiped = list(lvm_wipe_conditions.wipes(resource.given_spec, state))
    if wiped:
        announced = replace(write, reason=f"wipes {', '.join(target.name for target in wiped)}")
        return Destroy.of(announced, [*removed, *wiped], Consent(WIPES, resource.ref.handle, is_given=True))
    if removed:
        return Destroy.of(write, removed)
    return write
