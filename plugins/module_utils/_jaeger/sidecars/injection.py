"""Which instance's agent a Deployment asks for, and the Deployment's pod with or without that agent."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import NamedTuple

from ..._core.objects import Json, Ref, annotation, dig, digest, present
from .. import names
from ..objects.agent import SIDECAR_NAME
from .asking import NOTE

# The variables that an application's containers get for Jaeger's client.
_SERVICE_NAME = "JAEGER_SERVICE_NAME"
_PROPAGATION = "JAEGER_PROPAGATION"
CLIENT_VARIABLES = (_SERVICE_NAME, _PROPAGATION)
# The first of these labels that a pod has names its application.
_NAMING_LABELS = (names.INSTANCE_LABEL, names.NAME_LABEL, "app")


class Injection(NamedTuple):
    # The pod's `containers`, `volumes` and `imagePullSecrets`. The agent is the last container.
    pod: Json
    # The `instance`, a `digest` of the agent, and the `env`, `volumes` and `imagePullSecrets` that were added.
    note: Json


# What a Deployment asks for


def candidates(asked: str, namespace: str, instances: Collection[Ref]) -> list[Ref]:
    """Returns the instances that could be meant. Those in the Deployment's own namespace beat all others."""
    matching = sorted(instance for instance in instances if asked in ("true", instance.name))
    in_the_namespace = [instance for instance in matching if instance.namespace == namespace]
    return in_the_namespace or matching


# What it has


def note_of(deployment: Json) -> Json:
    """Reads our note on a Deployment. Anyone can write it, so its fields may be of any type."""
    try:
        return dict(json.loads(annotation(deployment, NOTE) or "{}"))
    except (ValueError, TypeError):
        return {}


def pod_of(deployment: Json) -> Json:
    return dict(deployment["spec"]["template"]["spec"])


def agent_in(deployment: Json) -> Json | None:
    containers: list[Json] = pod_of(deployment)["containers"]
    return next((container for container in containers if container["name"] == SIDECAR_NAME), None)


# Taking the agent out


def without_sidecar(deployment: Json) -> Json:
    """Returns the pod's containers, volumes and pull secrets as the Deployment's owner wrote them."""
    note = note_of(deployment)
    pod = pod_of(deployment)
    applications = [container for container in pod["containers"] if container["name"] != SIDECAR_NAME]

    # A volume of ours stays if the application has come to use it.
    mounted = _mounted_volumes([*pod.get("initContainers", ()), *applications])
    volumes = []
    for volume in pod.get("volumes", ()):
        if not _is_only_ours(deployment, note, "volumes", volume["name"]) or volume["name"] in mounted:
            volumes.append(volume)

    pull_secrets = []
    for secret in pod.get("imagePullSecrets", ()):
        if not _is_only_ours(deployment, note, "imagePullSecrets", secret["name"]):
            pull_secrets.append(secret)

    containers = [_without_our_variables(container, note) for container in applications]
    return {"containers": containers, "volumes": volumes, "imagePullSecrets": pull_secrets}


def _mounted_volumes(containers: list[Json]) -> set[str]:
    return {mount["name"] for container in containers for mount in container.get("volumeMounts", ())}


def _is_only_ours(deployment: Json, note: Json, field: str, name: str) -> bool:
    """Whether we added this item to this list of the pod, and nobody has applied it since."""
    if name not in note.get(field, ()):
        return False
    path = ("fieldsV1", "f:spec", "f:template", "f:spec", f"f:{field}", f'k:{{"name":"{name}"}}')
    for entry in dig(deployment, "metadata", "managedFields", default=()):
        if entry["operation"] == "Apply" and dig(entry, *path) is not None:
            return False
    return True


def _without_our_variables(container: Json, note: Json) -> Json:
    added = dig(note, "env", container["name"], default=())
    return {**container, "env": [variable for variable in container.get("env", ()) if variable not in added]}


# Putting it in


def with_sidecar(deployment: Json, instance: Ref, sidecar: Json, provided: Collection[str] = ()) -> Injection:
    """Adds the instance's agent to the pod. `provided` are the variables that the containers get through envFrom."""
    pod = without_sidecar(deployment)

    added_env = {}
    containers = []
    for container in pod["containers"]:
        variables = _missing_client_variables(deployment, container, provided)
        added_env[container["name"]] = variables
        containers.append({**container, "env": container["env"] + variables})

    added_volumes = _not_yet_among(pod["volumes"], sidecar["volumes"])
    added_pull_secrets = _not_yet_among(pod["imagePullSecrets"], sidecar["imagePullSecrets"])
    agent = _with_tags(sidecar["container"], Ref.of(deployment), pod["containers"])

    new_pod = {
        "containers": [*containers, agent],
        "volumes": pod["volumes"] + added_volumes,
        "imagePullSecrets": pod["imagePullSecrets"] + added_pull_secrets,
    }
    note = {
        "instance": instance.handle,
        "digest": digest([agent, {"volumes": added_volumes, "imagePullSecrets": added_pull_secrets}]),
        "env": present(added_env),
        "volumes": [volume["name"] for volume in added_volumes],
        "imagePullSecrets": [secret["name"] for secret in added_pull_secrets],
    }
    return Injection(new_pod, present(note))


def _not_yet_among(own_items: list[Json], wanted_items: list[Json]) -> list[Json]:
    own_names = {item["name"] for item in own_items}
    return [item for item in wanted_items if item["name"] not in own_names]


def _missing_client_variables(deployment: Json, container: Json, provided: Collection[str]) -> list[Json]:
    application = _application_name(deployment)
    if not application:
        return []
    wanted = {_SERVICE_NAME: f"{application}.{Ref.of(deployment).namespace}", _PROPAGATION: "jaeger,b3,w3c"}
    already_set = {variable["name"] for variable in container["env"]}.union(provided)
    return [{"name": name, "value": value} for name, value in wanted.items() if name not in already_set]


def _application_name(deployment: Json) -> str:
    labels = dig(deployment, "spec", "template", "metadata", "labels", default={})
    for label in _NAMING_LABELS:
        if labels.get(label):
            return str(labels[label])
    return ""


def _with_tags(agent: Json, deployment: Ref, applications: list[Json]) -> Json:
    """Has the agent tag each span with where it comes from, unless the user has set the tags."""
    tags = {
        "deployment.name": deployment.name,
        "host.ip": "${HOST_IP:}",
        "pod.name": "${POD_NAME:}",
        "pod.namespace": deployment.namespace,
    }
    if len(applications) <= 1:
        tags["container.name"] = applications[0]["name"]
    if any(argument.startswith("--agent.tags=") for argument in agent["args"]):
        return dict(agent)
    listed = ",".join(f"{key}={tags[key]}" for key in sorted(tags))
    return {**agent, "args": [f"--agent.tags={listed}", *agent["args"]]}
