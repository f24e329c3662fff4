"""The StatefulSets and Services of all parts, in all clusters."""

from __future__ import annotations

from collections.abc import Iterator

from .appdb import objects as appdb_objects
from .appdb.changes import final_replica_set
from .application import objects as server_objects
from .application import services
from .model.state import OpsManagerState
from .model.workload import WorkloadObjects


def final_objects(state: OpsManagerState) -> Iterator[WorkloadObjects]:
    """Yields each workload's objects as they will be once the spec has been carried out."""
    replica_set = final_replica_set(state)
    version = state.appdb_spec.version
    for database in state.appdb_workloads:
        yield WorkloadObjects(database, appdb_objects.of_workload(state, database, database.entry.members, version))
    for application in state.application_workloads:
        its_services = services.of_application(state, application)
        stateful_set = server_objects.of_application(state, application, replica_set)
        yield WorkloadObjects(application, its_services + stateful_set)
    for daemons in state.daemon_workloads:
        yield WorkloadObjects(daemons, server_objects.of_daemons(state, daemons, replica_set))
