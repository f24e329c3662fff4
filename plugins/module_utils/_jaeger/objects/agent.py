"""The agent, as a DaemonSet and as the sidecar that Deployments get."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._core.objects import Json, Ref, merged, present
from ..._kube.api_types import DAEMON_SET
from ..._kube.ownership import owner_labels
from .. import names, ports, versions
from ..flags import renames
from ..flags.renames import RenamedOptions
from ..instance import Instance
from ..openshift import certificates
from ..pods import passwords, templates
from ..pods.effective_settings import EffectiveSettings, as_json
from ..pods.extras import Extras
from ..pods.volumes import pod_files
from ..spec.options import Settings, as_options, flattened

SIDECAR_NAME = "jaeger-agent"
_COLLECTOR_OPTION = "reporter.grpc.host-port"
# It fits the option as a flag and as a variable, and captures the value.
_COLLECTOR_SETTING = re.compile(r"reporter[._-]grpc[._-]host[._-]port[= ](\S+)", re.IGNORECASE)
# The agent fills these in from its own variables.
_VARIABLE_REFERENCE = re.compile(r"\$\{\w+:?\}")
_ADMIN_PORT = ports.admin_port(14271)


def image(instance: Instance) -> str:
    default = versions.image_name("jaeger-agent", versions.of_agent(instance.version))
    return instance.images.resolve(instance.spec.agent.image or default)


def user_options(instance: Instance) -> RenamedOptions:
    """Returns the user's options for the agent, under the names that its version knows."""
    agent = instance.spec.agent
    version = versions.of_image(agent.image) or versions.of_agent(instance.version)
    return renames.for_version(flattened(agent.options), "agent", version)


def options_with_passwords(instance: Instance) -> list[str]:
    """Returns the names of the agent's options that hold a password or token.

    No sidecar gets them: an application's Deployment is widely readable, and its namespace has no Secret of ours.
    """
    option_names = []
    for name, values in user_options(instance).options.items():
        if any(passwords.holds_password(name, _VARIABLE_REFERENCE.sub("", value)) for value in values):
            option_names.append(name)
    return option_names


class _Agent(NamedTuple):
    """What the DaemonSet and the sidecar have in common."""

    container: Json
    extras: Extras
    admin_port: int


def _agent(instance: Instance, ca_config_map: str) -> _Agent:
    user_settings = Settings(user_options(instance).options)
    collector = f"dns:///{names.headless_service(instance.ref)}.{instance.ref.namespace}.svc:14250"
    extras = Extras(as_options({_COLLECTOR_OPTION: collector}))
    user_sets_up_the_connection = "reporter.grpc.tls.enabled" in user_settings or _COLLECTOR_OPTION in user_settings
    if certificates.secures_the_collector(instance) and not user_sets_up_the_connection:
        extras += certificates.agent_extras(ca_config_map)

    settings = extras.added_to(user_settings)
    container = {
        "image": image(instance),
        "args": settings.flags(),
        "ports": templates.container_ports([*ports.AGENT_PORTS, _ADMIN_PORT], settings),
        **templates.probes(instance, instance.spec.agent, settings.port(_ADMIN_PORT)),
    }
    return _Agent(container, extras, settings.port(_ADMIN_PORT))


def daemon_sets(instance: Instance) -> list[Json]:
    """Returns the agents' DaemonSet, or nothing if the spec asks for sidecars alone."""
    ref = instance.ref
    section = instance.spec.agent
    if not section.is_daemon_set:
        return []

    name = names.agent_daemon_set(ref)
    standard_labels = names.standard_labels(ref, f"{ref.name}-agent", "agent")
    selector = templates.existing_selector(instance, "DaemonSet", name, default=standard_labels)
    labels = standard_labels | selector

    agent = _agent(instance, certificates.service_ca_name(ref))
    host_ports = [{**port, "hostPort": port["containerPort"]} for port in agent.container["ports"]]
    default_dns_policy = "ClusterFirstWithHostNet" if section.host_network else ""
    template = templates.jaeger_pod_template(
        instance,
        section,
        {**agent.container, "name": "jaeger-agent-daemonset", "ports": host_ports},
        agent.extras,
        labels=labels | owner_labels(ref, names.AGENT_PART),
        metrics_port=agent.admin_port,
        hostNetwork=section.host_network,
        dnsPolicy=section.dns_policy or default_dns_policy,
        priorityClassName=section.priority_class_name,
    )
    body = DAEMON_SET.build(ref.namespace, name, spec={"selector": {"matchLabels": selector}, "template": template})
    return [merged(body, templates.workload_metadata(instance, section, names.AGENT_PART, labels))]


def sidecar(instance: Instance) -> Json:
    """Returns what goes into an application's pod: a `container`, `volumes` and `imagePullSecrets`."""
    section = instance.spec.agent
    settings = EffectiveSettings(section, instance.spec)
    agent = _agent(instance, certificates.CA_IN_EVERY_NAMESPACE)
    # It takes no volume from the top of the spec, as it may be in any namespace.
    files = pod_files([section], agent.extras)
    secret_flags = tuple(f"--{name}=" for name in options_with_passwords(instance))
    container = {
        **agent.container,
        "name": SIDECAR_NAME,
        "args": [flag for flag in agent.container["args"] if not flag.startswith(secret_flags)],
        "env": [
            {"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "HOST_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.hostIP"}}},
        ],
        "volumeMounts": files.mounts,
        "resources": settings.resources,
        "imagePullPolicy": settings.image_pull_policy,
        "securityContext": as_json(section.sidecar_security_context),
    }
    return {
        "container": present(container),
        "volumes": files.volumes,
        "imagePullSecrets": [secret.as_json() for secret in section.image_pull_secrets],
    }


def reports_to(instance: Ref, namespace: str, container: Json) -> bool:
    """Whether this container, in this namespace, is an agent that sends its spans to this instance's collector."""
    services = (names.collector_service(instance), names.headless_service(instance))
    for address in _collector_addresses(container):
        host_and_port = address.rpartition("/")[2]
        host = host_and_port.rpartition(":")[0]
        service, *domain = host.split(".")
        # A variable in place of the namespace stands for the pod's own.
        names_a_namespace = domain and not domain[0].startswith("$")
        service_namespace = domain[0] if names_a_namespace else namespace
        if service in services and service_namespace == instance.namespace:
            return True
    return False


def _collector_addresses(container: Json) -> list[str]:
    """Returns the collectors that a container's command, arguments or variables name."""
    words = [*container.get("command", ()), *container.get("args", ())]
    words += [f"{variable['name']}={variable.get('value', '')}" for variable in container.get("env", ())]
    addresses = []
    for value in _COLLECTOR_SETTING.findall(" ".join(words)):
        addresses += value.split(",")
    return addresses
