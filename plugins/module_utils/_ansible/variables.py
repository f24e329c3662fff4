"""Which playbook variable stands for which option of a module."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.objects import Json
from .._engine.safety.consent import CONFIRM_CHANGE_OPTION
from .._input.reading import READING_OPTIONS, VALUES_OPTION
from .._kube import connection

# A role's task has only this option. The action plugin fills in the others.
FROM_VARIABLES = "from_variables"
FROM_VARIABLES_OPTION: Json = {FROM_VARIABLES: {"type": "bool", "default": False}}
# Our playbooks set it to what run_start has read. It then wins over the variable `manifests`.
RUN_REFERENCE = "daytwo_reference"
# Each of our playbooks sets it to its own name, and each whole-component role the other to its.
PLAYBOOK = "daytwo_playbook"
COMPONENT_ROLE = "daytwo_component"
# Any task that does not give one of these takes the variable of the same name.
FOR_A_WHOLE_PLAY = (*READING_OPTIONS, *CONFIRM_CHANGE_OPTION)

# Names such as `host` and `state` mean something else in most inventories. A chart's values are for run_start.
_NEVER_READ = (*connection.OPTIONS, "state", *VALUES_OPTION, *FOR_A_WHOLE_PLAY)
# A variable has the name of its option, except for these. They go by the first word of the module's name.
_RENAMED = {
    "ceph": {"state": "ceph_state"},
    "elasticweb": {"state": "elasticweb_state"},
    "etcd": {
        "endpoints": "etcd_endpoints",
        "threshold_percent": "etcd_threshold_percent",
        "min_size_mib": "etcd_min_size_mib",
        "pause_seconds": "etcd_pause_seconds",
        "despite_openshift": "etcd_despite_openshift",
    },
    "jaeger": {
        "move": "jaeger_move",
        "kafka_provision": "jaeger_kafka_provision",
        "es_provision": "jaeger_es_provision",
        "shared_namespaces": "jaeger_shared_namespaces",
    },
    "node": {"pool": "tuning_pool", "name": "tuning_name"},
    "olm": {
        "package": "olm_package",
        "namespace": "olm_namespace",
        "channel": "olm_channel",
        "source": "olm_source",
        "source_namespace": "olm_source_namespace",
        "version_range": "olm_version_range",
        "starting_csv": "olm_starting_csv",
        "watch_namespaces": "olm_watch_namespaces",
        "config": "olm_config",
    },
    "operator": {
        "image": "operator_image",
        "namespace": "operator_namespace",
        "watch_namespaces": "operator_watch_namespaces",
        "components": "operator_components",
        "use_foreign_crds": "operator_use_foreign_crds",
        "settings": "operator_settings",
        "host_network": "operator_host_network",
        "certificates": "operator_certificates",
    },
    "opsmanager": {"agent_image": "opsmanager_agent_image"},
}


def variables_of(module: str, options: Iterable[str]) -> dict[str, str]:
    """The variable that `from_variables` reads for each option of a module."""
    renamed = _RENAMED.get(module.partition("_")[0], {})
    variables = {option: renamed.get(option, option) for option in options}
    return {option: variable for option, variable in variables.items() if variable not in _NEVER_READ}
