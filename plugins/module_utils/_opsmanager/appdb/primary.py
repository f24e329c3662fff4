"""Asking the agents which member is the primary."""

from __future__ import annotations

import json

from ..._core.objects import dig
from ..._engine.context import Context
from ..._kube.pod_exec import ExecFailed, run_in_pod
from .. import names
from ..clusters.access import context_of
from ..model.state import OpsManagerState
from . import members, restarts

# The replica set's member state PRIMARY.
_PRIMARY = 1
_EXEC_SECONDS = 10


def find_if_restarts_are_due(state: OpsManagerState, context: Context) -> str:
    """Returns the name of the primary's pod. It is empty if no restart is due, or if no agent tells."""
    stored = state.stored_replica_set
    if not stored or members.behind(state, stored) or not restarts.outdated_members(state, stored):
        return ""
    for member in stored.members:
        pod = state.clusters[member.cluster].pods.get(member.pod)
        if not pod:
            continue
        client = context_of(context, state.ref.namespace, member.cluster).client
        try:
            health = json.loads(run_in_pod(client, pod, names.AGENT, ["cat", names.HEALTH_FILE], "", _EXEC_SECONDS))
        except (ExecFailed, ValueError):
            continue  # not knowing costs only one more election
        if dig(health, "statuses", member.pod, "ReplicationStatus") == _PRIMARY:
            return member.pod
    return ""
