"""Every object that an instance should have, by the step that keeps it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig, digest, merged
from .._kube.api_types import SERVICE_ACCOUNT
from . import (
    agent,
    badger,
    configuration,
    elasticsearch,
    flags,
    ingress,
    kafka,
    names,
    openshift,
    option_values,
    passwords,
    pods,
    retention,
    untyped_storage,
    v2_file,
    versions,
)
from .instance import Instance
from .jobs import Jobs
from .location import Location
from .options import Settings
from .roles import COLLECTOR, INGESTER, Role
from .servers import ServerObjects
from .wiring import Wiring

INPUTS = "daytwo.io/inputs"
WORKLOADS = ("Deployment", "DaemonSet")


class Blueprint:
    def __init__(self, instance: Instance, may_link: bool = True, sees_binding: bool = True) -> None:
        self.instance = instance
        self.servers = [ServerObjects(instance, role) for role in instance.spec.roles]
        self.jobs = Jobs(instance)
        self._may_link = may_link
        self._sees_binding = sees_binding

    def refuse_the_impossible(self) -> None:
        instance, spec = self.instance, self.instance.spec
        untyped_storage.refuse(instance)
        flags.refuse_unknown(instance)
        option_values.refuse_unreadable(instance)
        agent.refuse_passwords_in_sidecars(instance)
        if spec.storage.kind == "badger":
            badger.refuse_unmeant_loss(instance)
        if spec.ingress.security == "oauth-proxy" and not instance.openshift:
            raise Refusal("spec.ingress.security: the OAuth proxy needs OpenShift, and the UI would be open without it")
        if instance.needs_elasticsearch and (spec.storage.kind == "opensearch" or len(spec.roles) == 1):
            raise Refusal(
                "spec.storage.options has no es.server-urls; "
                "a cluster is provisioned only for elasticsearch with the strategy production or streaming"
            )
        if spec.storage.kind == "grpc" and not all("grpc-storage.server" in each for each in self._storage_users()):
            raise Refusal("spec.storage.options has no grpc-storage.server")
        if spec.storage.kind == "kafka" and "kafka.producer.brokers" not in instance.given[instance.writer]:
            raise Refusal("spec.storage.options has no kafka.producer.brokers")
        if spec.effective_strategy == "streaming" and not instance.needs_kafka:
            for role, option in ((COLLECTOR, "kafka.producer.brokers"), (INGESTER, "kafka.consumer.brokers")):
                if option not in instance.given[role] and getattr(spec.server(role), "replicas", None) != 0:
                    raise Refusal(f"spec.{role.field}.options has no {option}")
        for role in spec.roles:
            if versions.major_of_image(image := spec.server(role).image) == 2 and not instance.is_v2:
                raise Refusal(f"spec.{role.field}.image: {image} is Jaeger v2, which needs spec.version: 2.x")
        if instance.is_v2 and (essential := self.without_equivalent(essential=True)):
            raise Refusal(
                f"Jaeger v2 has no equivalent of {', '.join(essential)}, and going without would weaken security or "
                "hide stored traces; remove them to go on, or stay with v1"
            )

    def _storage_users(self) -> list[Settings]:
        return [given for role, given in self.instance.given.items() if self.instance.uses_storage(role)]

    def without_equivalent(self, essential: bool) -> list[str]:
        found = (each.translation.essential if essential else each.translation.dropped for each in self.servers)
        return sorted({name for options in found for name in options if flags.is_real(name)})

    @cached_property
    def locations(self) -> dict[Role, Location]:
        """The server that writes to the storage comes first."""
        return {server.role: server.location for server in self.servers}

    @property
    def outline(self) -> Json:
        """What later runs learn from the accepted spec. Without its passwords, as a digest of it is widely readable."""
        spec = self.instance.spec
        return {
            "servers": {role.name: location for role, location in self.locations.items()},
            "storage": spec.storage.kind,
            "agents": spec.agent.is_daemon_set,
            "retention": retention.of(self.parts[names.JOBS]),
        }

    @cached_property
    def parts(self) -> dict[str, list[Json]]:
        """Without the first Jobs and the OAuth cookie, which are made once."""
        ref, values = self.instance.ref, {}

        def without_passwords(body: Json) -> Json:
            body, found = passwords.taken_out(body, ref)
            values.update(found)
            return body

        parts = {part: [*map(without_passwords, objects)] for part, objects in self._parts_with_passwords().items()}
        for job in self.jobs.first_with_passwords():
            without_passwords(job)
        if values:
            parts[names.INSTANCE].append(passwords.secret(ref, values))
        return parts

    def _parts_with_passwords(self) -> dict[str, list[Json]]:
        instance = self.instance
        return {
            names.INSTANCE: self._shared(),
            names.STORAGE: [
                *(kafka.objects(instance) if instance.needs_kafka else ()),
                *(elasticsearch.objects(instance) if instance.needs_elasticsearch else ()),
            ],
            **{server.role.part: server.all() for server in self.servers},
            names.AGENT: agent.daemon_sets(instance),
            names.INGRESS: ingress.objects(instance, self._may_link),
            names.JOBS: self.jobs.scheduled(),
        }

    def _shared(self) -> list[Json]:
        instance, ref = self.instance, self.instance.ref
        objects = configuration.config_maps(instance)
        if not instance.has_users_account:
            objects.insert(0, names.labelled(SERVICE_ACCOUNT, ref, names.INSTANCE, ref.name, "service-account"))
        if instance.openshift:
            objects += openshift.ca_bundles(ref)
        if instance.has_proxy:
            objects += openshift.proxy_accounts(instance)
        delegates = instance.has_proxy and instance.spec.ingress.openshift.delegate_urls and instance.may_delegate
        if delegates and self._sees_binding:
            objects.append(openshift.delegator_binding(instance))
        return objects

    @cached_property
    def by_ref(self) -> dict[Ref, Json]:
        return {Ref.of(body): body for objects in self.parts.values() for body in objects}

    def inputs_of(self, workload: Json) -> dict[Ref, bool]:
        """What OpenShift fills in arrives after the pods do, and they pick up its changes by themselves."""
        ref = self.instance.ref
        left_out = {*openshift.filled_by_the_platform(ref), openshift.cookie_secret(ref)["metadata"]["name"]}
        found = pods.inputs(ref.namespace, workload["spec"]["template"]["spec"])
        return {source: is_needed for source, is_needed in found.items() if source.name not in left_out}

    def foreign_inputs(self) -> set[Ref]:
        workloads = [body for ref, body in self.by_ref.items() if ref.kind in WORKLOADS]
        return {source for body in workloads for source in self.inputs_of(body)} - self.by_ref.keys()

    def users_inputs(self) -> dict[Ref, set[Ref]]:
        """What each workload cannot start without, apart from the Secrets that a provisioned storage will bring."""
        instance = self.instance
        wiring = kafka.wiring(instance, "producer") if instance.needs_kafka else Wiring()
        wiring += elasticsearch.wiring(instance) if instance.needs_elasticsearch else Wiring()
        pod = {"volumes": wiring.folders.values(), "containers": [{"env": wiring.env}]}
        provided = pods.inputs(instance.ref.namespace, pod)
        return {
            ref: {source for source, is_needed in self.inputs_of(body).items() if is_needed and source not in provided}
            for ref, body in self.by_ref.items()
            if ref.kind in WORKLOADS
        }

    def objects_of(self, part: str, fingerprints: Mapping[Ref, str]) -> list[Json]:
        """Each workload's template has a digest of what its pods read, so that they roll when that changes."""

        def stamped(body: Json) -> Json:
            contents = [self._content(ref, body) or fingerprints.get(ref) for ref in sorted(self.inputs_of(body))]
            return merged(body, {"spec": {"template": {"metadata": {"annotations": {INPUTS: digest(contents)}}}}})

        return [stamped(body) if body["kind"] in WORKLOADS else body for body in self.parts.get(part, ())]

    def _content(self, source: Ref, workload: Json) -> object:
        """What a workload reads of an object of ours."""
        data = dig(self.by_ref.get(source), "data", default={})
        if source.kind != "Secret" or not data:
            return v2_file.without_copies(data)
        containers = tuple(f"{each['name']}." for each in workload["spec"]["template"]["spec"]["containers"])
        # The uid is the salt, against guessing a password from the digest.
        salt = dig(self.instance.existing.get(source), "metadata", "uid")
        return [salt, {key: value for key, value in data.items() if key.startswith(containers)}]
