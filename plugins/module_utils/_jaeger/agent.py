"""The agent, as a DaemonSet and as the sidecar that Deployments get."""

from __future__ import annotations

import re

from .._core.errors import Refusal
from .._core.objects import Json, Ref, merged, present
from .._kube.api_types import DAEMON_SET
from .._kube.ownership import owner_labels
from . import configuration, names, openshift, passwords, pods, renames, roles, versions
from .instance import Instance
from .options import Options, Settings, flattened, single
from .servers import container_ports
from .wiring import Wiring

SIDECAR = "jaeger-agent"
TARGET = "reporter.grpc.host-port"
# The agent fills these in from its own variables.
_REFERENCE = re.compile(r"\$\{\w+:?\}")
_ADMIN = roles.admin_port(14271)


def given_options(instance: Instance) -> tuple[Options, list[str]]:
    agent = instance.spec.agent
    version = versions.of_image(agent.image) or min(instance.version, versions.LAST_AGENT)
    return renames.migrated(flattened(agent.options), "agent", version)


def secret_options(instance: Instance) -> list[str]:
    """No sidecar gets them: an application's Deployment is widely readable, and its namespace has no Secret of ours."""
    options = given_options(instance)[0]
    return [name for name in options if any(passwords.is_secret(name, _REFERENCE.sub("", v)) for v in options[name])]


def refuse_passwords_in_sidecars(instance: Instance) -> None:
    if (found := secret_options(instance)) and not instance.spec.agent.is_daemon_set:
        raise Refusal(
            f"spec.agent.options: {', '.join(found)} holds a password or token, which every Deployment with the agent "
            "would show. Move it to the collector's option collector.tags, or set spec.agent.strategy: DaemonSet; "
            "both keep it in a Secret"
        )


def image(instance: Instance) -> str:
    default = versions.image_name("jaeger-agent", min(instance.version, versions.LAST_AGENT))
    return instance.images.resolve(instance.spec.agent.image or default)


def _container(instance: Instance, service_ca: str) -> tuple[Json, Wiring, int]:
    given, agent = Settings(given_options(instance)[0]), instance.spec.agent
    wiring = Wiring(
        single({TARGET: f"dns:///{names.headless_service(instance.ref)}.{instance.ref.namespace}.svc:14250"})
    )
    if openshift.serves_tls(instance) and "reporter.grpc.tls.enabled" not in given and TARGET not in given:
        wiring += openshift.agent_tls(service_ca)
    settings = configuration.settings_of(given, wiring)
    container = {
        "image": image(instance),
        "args": settings.flags(),
        "ports": container_ports([*roles.AGENT_PORTS, _ADMIN], settings),
        **pods.probes((agent, instance.spec), settings.port(_ADMIN)),
    }
    return container, wiring, settings.port(_ADMIN)


def daemon_sets(instance: Instance) -> list[Json]:
    ref, agent = instance.ref, instance.spec.agent
    if not agent.is_daemon_set:
        return []
    name, labels = f"{ref.name}-agent-daemonset", names.selector(ref, f"{ref.name}-agent", "agent")
    selector = pods.kept_selector(instance, "DaemonSet", name, labels)
    container, wiring, admin_port = _container(instance, openshift.service_ca(ref))
    ports = [{**port, "hostPort": port["containerPort"]} for port in container["ports"]]
    template = pods.template(
        instance,
        agent,
        {**container, "name": "jaeger-agent-daemonset", "ports": ports},
        wiring,
        labels=labels | selector | owner_labels(ref, names.AGENT),
        metrics_port=admin_port,
        hostNetwork=agent.host_network,
        dnsPolicy=agent.dns_policy or (agent.host_network and "ClusterFirstWithHostNet"),
        priorityClassName=agent.priority_class_name,
    )
    body = DAEMON_SET.build(ref.namespace, name, spec={"selector": {"matchLabels": selector}, "template": template})
    return [merged(body, pods.workload_metadata(instance, agent, names.AGENT, labels | selector))]


def sidecar(instance: Instance) -> Json:
    """What goes into a Deployment. It takes no volume from the top of the spec, as it may be in any namespace."""
    agent, layers = instance.spec.agent, (instance.spec.agent, instance.spec)
    container, wiring, _admin_port = _container(instance, openshift.EVERY_NAMESPACES_CA)
    volumes, mounts = pods.files(layers[:1], wiring)
    fields = {"POD_NAME": "metadata.name", "HOST_IP": "status.hostIP"}
    left_out = tuple(f"--{name}=" for name in secret_options(instance))
    container |= {
        "name": SIDECAR,
        "args": [each for each in container["args"] if not each.startswith(left_out)],
        "env": [{"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}} for name, path in fields.items()],
        "volumeMounts": mounts,
        "resources": pods.resources(layers),
        "imagePullPolicy": pods.nearest(layers, "image_pull_policy"),
        "securityContext": pods.as_json(agent.sidecar_security_context),
    }
    return {
        "container": present(container),
        "volumes": volumes,
        "imagePullSecrets": [each.as_json() for each in agent.image_pull_secrets],
    }


def reports_to(instance: Ref, namespace: str, container: Json) -> bool:
    words = " ".join([*container.get("command", ()), *container.get("args", ())])
    words += "".join(f" {each['name']}={each.get('value', '')}" for each in container.get("env", ()))
    option = re.sub("[.-]", "[._-]", TARGET)
    services = (names.collector_service(instance), names.headless_service(instance))
    for targets in re.findall(rf"{option}[= ](\S+)", words, re.IGNORECASE):
        for target in targets.split(","):
            service, *domain = target.rpartition("/")[2].rpartition(":")[0].split(".")
            # A variable in place of the namespace is the pod's own.
            in_namespace = domain[0] if domain and not domain[0].startswith("$") else namespace
            if service in services and in_namespace == instance.namespace:
                return True
    return False
