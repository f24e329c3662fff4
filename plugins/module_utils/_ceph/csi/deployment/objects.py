"""All that a driver needs besides its pods: its registration, its configuration and its rights."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...._core.objects import Json, Ref
from ...._engine.kind_rows import RBAC, rule
from ...._kube import api_types as api
from ... import csi_rights
from ...pods import openshift
from .. import config_files, drivers, users
from ..classes import VolumeClass
from ..client_settings import ClientSettings
from ..drivers import RBD, Driver
from .state import DriverState

# The label daytwo.io/part of what lets a driver read a cluster's Secrets.
SECRET_ACCESS = "csi-secrets"
# The kubelet reads the Secrets for all other uses, and hands them to the node plugin.
_USES_ON_NODES = ("node-publish", "node-expand")


def registration(cluster: DriverState, driver: Driver) -> Json:
    spec = {"attachRequired": True, "podInfoOnMount": False, "fsGroupPolicy": "File", "seLinuxMount": True}
    return api.CSI_DRIVER.build("", driver.name, drivers.labels(cluster.ref.namespace, driver.name), spec=spec)


def first_config_map(cluster: DriverState, driver: Driver) -> Json:
    """It is only created here. Each cluster that the driver serves then keeps its own entries up to date."""
    namespace = cluster.ref.namespace
    entries = config_files.entries_for(ClientSettings.of(cluster), cluster.groups)
    data = {config_files.KEY: json.dumps(entries)}
    return api.CONFIG_MAP.build(namespace, driver.config_map, drivers.labels(namespace, driver.name), data=data)


def accounts_and_rights(cluster: DriverState, driver: Driver) -> list[Json]:
    namespace = cluster.ref.namespace
    labels = drivers.labels(namespace, driver.name)
    controller = _account(namespace, driver.controller)
    node_plugin = _account(namespace, driver.node_plugin)
    node_rights = csi_rights.RBD_NODE_PLUGIN if driver.type == RBD else csi_rights.CEPHFS_NODE_PLUGIN
    objects = [
        api.SERVICE_ACCOUNT.build(namespace, driver.controller, labels),
        api.SERVICE_ACCOUNT.build(namespace, driver.node_plugin, labels),
        *_grant("", driver.controller, labels, csi_rights.CONTROLLER, [controller]),
        *_grant("", driver.node_plugin, labels, node_rights, [node_plugin]),
        *_grant(namespace, driver.controller, labels, csi_rights.LEADER_ELECTION, [controller]),
    ]
    if cluster.is_openshift:
        binding = {"roleRef": openshift.PRIVILEGED, "subjects": [controller, node_plugin]}
        objects.append(api.ROLE_BINDING.build(namespace, f"{driver.name}-privileged", labels, **binding))
    return objects


def secret_access(cluster: DriverState, driver: Driver) -> list[Json]:
    """Lets a driver read those Secrets in the cluster's namespace that its classes and volumes name, and no other."""
    namespace = cluster.ref.namespace
    home = cluster.home_of(driver)
    names = {users.secret_name(driver.type, role) for role in ("node", "provisioner")}
    for user in cluster.users:
        if user.driver == driver:
            secrets = secrets_for_the_driver(user) if isinstance(user, VolumeClass) else user.secrets
            names.update(secret.name for secret in secrets if secret.namespace == namespace and is_fixed(secret))

    accounts = [_account(home, driver.controller)]
    if driver.type == RBD:  # to map the volumes of rbd-nbd again after a restart
        accounts.append(_account(home, driver.node_plugin))
    reading = {**rule("", "secrets", csi_rights.FOLLOW), "resourceNames": sorted(names)}
    return _grant(namespace, driver.secret_access, drivers.labels(namespace, SECRET_ACCESS), [reading], accounts)


def secrets_for_the_driver(volume_class: VolumeClass) -> list[Ref]:
    return [secret for use, secret in volume_class.secrets.items() if use not in _USES_ON_NODES]


def is_fixed(secret: Ref) -> bool:
    """Whether a class names one Secret, and not another for each claim, as with ${pvc.namespace}."""
    return "${" not in secret.handle


def _account(namespace: str, name: str) -> Json:
    return {"kind": "ServiceAccount", "name": name, "namespace": namespace}


def _grant(namespace: str, name: str, labels: Json, rules: Sequence[Json], accounts: list[Json]) -> list[Json]:
    """A role and its binding: in one namespace, or else in the whole cluster."""
    role, binding = (api.ROLE, api.ROLE_BINDING) if namespace else (api.CLUSTER_ROLE, api.CLUSTER_ROLE_BINDING)
    reference = {"apiGroup": RBAC, "kind": role.kind, "name": name}
    return [
        role.build(namespace, name, labels, rules=list(rules)),
        binding.build(namespace, name, labels, roleRef=reference, subjects=accounts),
    ]
