"""What can be read from the Deployments of the servers that exist."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json, Ref, condition, dig
from ..._kube.workloads import rollout_counts
from .. import versions
from ..record.jaeger import JaegerRecord
from ..record.server_notes import newest_revision
from ..roles import ROLES, Role
from ..spec.jaeger import JaegerSpec
from ..versions import Choice

# The reasons of the condition Progressing while a rollout has never finished.
_UNFINISHED_ROLLOUT = (
    "NewReplicaSetCreated",
    "FoundNewReplicaSet",
    "ReplicaSetUpdated",
    "ReplicaSetCreateError",
    "ProgressDeadlineExceeded",
)


def servers_among(existing: Mapping[Ref, Json], owner: Ref) -> dict[Role, Json]:
    """Returns the Deployment of each server that exists, whatever the strategy is now."""
    servers = {}
    for role in ROLES:
        deployment = existing.get(Ref("Deployment", owner.namespace, role.deployment_name(owner.name)))
        if deployment:
            servers[role] = deployment
    return servers


def container_of(deployment: Json) -> Json:
    return dict(deployment["spec"]["template"]["spec"]["containers"][0])


def secrets_of(deployment: Json) -> list[str]:
    """Returns the names of the Secrets whose keys are the server's variables."""
    sources = container_of(deployment).get("envFrom", ())
    return [source["secretRef"]["name"] for source in sources if "secretRef" in source]


def runs_v2(deployment: Json) -> bool:
    return any(argument.startswith("--config=") for argument in container_of(deployment).get("args", ()))


def has_never_served(deployment: Json) -> bool:
    """Whether the Deployment shows that no pod of its present template has become ready. In doubt, it has served."""
    counts = rollout_counts(deployment)
    old_pods = counts.existing - counts.updated
    is_status_current = dig(deployment, "status", "observedGeneration") == dig(deployment, "metadata", "generation")
    is_unfinished = condition(deployment, "Progressing").get("reason") in _UNFINISHED_ROLLOUT
    return is_status_current and is_unfinished and counts.available <= old_pods


def running_version(record: JaegerRecord, spec: JaegerSpec, existing: Mapping[Ref, Json]) -> Choice | None:
    """Returns the version that the instance runs now, or None if nothing tells."""
    servers = servers_among(existing, record.owner)
    revision = newest_revision(record, servers.values())
    stored_version = versions.parse(revision.version)
    if stored_version and revision.number:
        return Choice(stored_version, revision.migrated)

    # Nothing is numbered, so the record may be older than the servers.
    candidates = []
    if stored_version:
        candidates.append(Choice(stored_version, revision.migrated))
    for role, deployment in servers.items():
        observed = _observed_version(deployment, has_custom_image=bool(spec.server(role).image))
        if observed:
            candidates.append(observed)
    return max(candidates, key=lambda choice: choice.version, default=None)


def _observed_version(deployment: Json, has_custom_image: bool) -> Choice | None:
    tagged = None if has_custom_image else versions.of_image(container_of(deployment)["image"])
    if runs_v2(deployment):
        version = tagged if tagged and tagged.major == 2 else versions.DEFAULTS[2]
        # Nothing says that the spec asked for v2, and a spec with no version must not take it back to v1.
        return Choice(version, migrated=True)
    if tagged and tagged.major == 1:
        return Choice(tagged)
    return None
