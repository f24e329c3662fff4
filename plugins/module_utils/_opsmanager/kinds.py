"""MongoDBOpsManager's row in the table of kinds."""

from __future__ import annotations

from .._core.kinds import NAMES_A_SERVICE
from .._core.lazy import Lazy
from .._engine.kind_rows import LIST_SECRET_MAKERS, RBAC, READ, WRITE, Phases, Row, UnderTheOperator, rule
from .._kube import api_types as api

_RIGHTS = (
    rule("", "configmaps serviceaccounts", WRITE),
    rule("", "persistentvolumeclaims", "get list patch delete"),
    rule("", "pods", "patch delete"),
    rule("", "pods/exec pods/portforward", "get create"),
    rule("apps", "statefulsets", WRITE),
    rule(RBAC, "roles rolebindings", WRITE),
    rule("mongodb.com", "mongodb mongodbusers", READ),
    *LIST_SECRET_MAKERS,
)

OPS_MANAGER = Row(
    name="MongoDBOpsManager",
    api_version="mongodb.com/v1",
    component_name="opsmanager",
    names=NAMES_A_SERVICE,
    spec=Lazy(__package__, "spec.ops_manager.OpsManagerSpec"),
    needs=Lazy(__package__, "component.needs"),
    render=Lazy(__package__, "component.render"),
    status=Lazy(__package__, "component.read_status"),
    examine=Lazy(__package__, "doctor.examination.examine"),
    admit=Lazy(__package__, "admission.admit"),
    neighbours=("MongoDB", "MongoDBUser", "MongoDBMultiCluster", "MongoDBSearch", "ClusterMongoDBRole"),
    operator=UnderTheOperator(
        phases=Phases(ready="Running", progressing="Pending"),
        singular="opsmanager",
        plural="opsmanagers",
        short_names=("om",),
        columns={
            "Version": ".status.opsManager.version",
            "AppDB": ".status.applicationDatabase.phase",
            "Application": ".status.opsManager.phase",
            "Backup": ".status.backup.phase",
        },
        children=(api.STATEFUL_SET, api.SERVICE, api.CONFIG_MAP),
        rights_in_namespace=_RIGHTS,
        is_for_tenants=True,
        outlives_namespace="its backups, its retained volumes and any members in other clusters remain",
        how_to_save="save those Secrets, and run apply or delete from one of its other clusters, if it has any",
    ),
)
