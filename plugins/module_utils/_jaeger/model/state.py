"""All that the steps know about an instance when they decide."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..._core.objects import Json, Ref, dig, digest
from ..._engine.image_settings import ImageSettings
from ..._engine.safety.consent import CHANGE, Consent
from ..desired import DesiredObjects
from ..instance import Instance
from ..objects import agent
from ..record.jaeger import JaegerRecord
from ..record.revision import Revision
from ..record.server_notes import is_outdated, newest_revision, note_of
from ..roles import Role
from ..storage.location import Location
from ..versions import Choice
from .servers import has_never_served, servers_among


@dataclass(frozen=True, kw_only=True)
class JaegerState:
    # What is wanted

    desired: DesiredObjects
    # The version that is to run.
    choice: Choice
    # The spec as the user wrote it, with no defaults.
    given_spec: Json = field(default_factory=dict)
    images: ImageSettings = field(default_factory=ImageSettings)
    # The user's consent to a change that hides stored traces.
    consent: Consent = field(default_factory=lambda: Consent(CHANGE, ""))
    # Whether the user has asked to take this instance over.
    adopts: bool = False
    # In check mode the first step has stored nothing.
    check_mode: bool = False

    # What runs

    record: JaegerRecord
    # The version that runs now.
    running: Choice | None = None
    # Where each server that exists looks for its traces. None if that cannot be told.
    locations: Mapping[Role, Location | None] = field(default_factory=dict)
    # For each server with no note, the Secrets that may have told its pods another location than they tell now.
    changed_secrets: Mapping[Role, list[str]] = field(default_factory=dict)
    # For each Secret and ConfigMap of someone else's that the pods read, a digest. It is empty for a missing one.
    fingerprints: Mapping[Ref, str] = field(default_factory=dict)
    # The Deployments that an autoscaler of the user's own has scaled.
    scaled_by_others: frozenset[Ref] = frozenset()

    # Other operators

    # What the Go operator made, and we have not adopted yet.
    inherited: tuple[Json, ...] = ()
    # The metadata of the Jaeger resource of this name, if the cluster has one.
    custom_resource: Json | None = None
    # The identity of the installation of our operator that runs the step. Empty in a playbook.
    operator: str = ""
    may_list_custom_resources: bool = True
    # Those kinds of Kafka and Elasticsearch that the instance needs and the cluster serves.
    served_kinds: frozenset[str] = frozenset()
    # The Elasticsearch that someone else provides, with doNotProvision.
    external_elasticsearch: Json | None = None

    @property
    def instance(self) -> Instance:
        return self.desired.instance

    @property
    def existing(self) -> Mapping[Ref, Json]:
        return self.instance.existing

    def wanted(self, part: str) -> list[Json]:
        return self.desired.ready_to_apply(part, self.fingerprints)

    @cached_property
    def sidecar(self) -> Json:
        return agent.sidecar(self.instance)

    @cached_property
    def servers(self) -> dict[Role, Json]:
        """Returns the Deployment of each server that exists, whatever the strategy is now."""
        return servers_among(self.existing, self.instance.ref)

    @cached_property
    def is_record_trusted(self) -> bool:
        """Whether the record has an accepted spec, and is no older than the servers."""
        return self.record.is_accepted and not is_outdated(self.record, self.servers.values())

    @cached_property
    def wanted_revision(self) -> Revision:
        """Returns the revision that the first step stores."""
        images = self.instance.images
        settings = digest([self.sidecar, images.overrides, images.pull_secrets, self.desired.summary])
        return newest_revision(self.record, self.servers.values()).followed_by(self.choice, settings)

    @property
    def stored_revision(self) -> Revision:
        """Returns the revision for a server's note. It is never ahead of the record, even in a step called alone."""
        return self.wanted_revision if self.check_mode else self.record.as_revision()

    def has_traces_in_its_pod(self, role: Role) -> bool:
        """Whether this server exists, and keeps its traces only as long as its pod."""
        return self.locations.get(role) == {}

    def served_location(self, role: Role) -> Location | None:
        """Returns where this server's pods had their traces when they last served, or None if it cannot be told."""
        deployment = self.servers[role]
        if not has_never_served(deployment):
            return self.locations[role]
        note = note_of(deployment)
        if note:
            return note.earlier
        is_first_rollout = dig(deployment, "metadata", "annotations", "deployment.kubernetes.io/revision") == "1"
        return {} if is_first_rollout else self.locations[role]
