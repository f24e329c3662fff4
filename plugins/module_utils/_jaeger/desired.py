"""Every object that an instance should have, by the part that it belongs to."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from .._core.objects import Json, Ref, dig, digest, merged
from .._kube.api_types import SERVICE_ACCOUNT
from . import names
from .instance import Instance
from .jobs import retention
from .jobs.retention import Retention
from .jobs.storage_jobs import StorageJobs
from .objects import agent, ingress, json_files
from .objects.deployment import autoscalers, deployment
from .objects.server import DesiredServer
from .objects.services import services
from .openshift import certificates, oauth_proxy
from .pods import inputs, passwords
from .pods.extras import Extras
from .roles import Role
from .storage import elasticsearch, kafka
from .storage.location import Location
from .v2 import config_file

# The annotation of a pod's template that has a digest of the Secrets and ConfigMaps that the pod reads.
INPUTS_DIGEST = "daytwo.io/inputs"
WORKLOAD_KINDS = ("Deployment", "DaemonSet")


class DesiredObjects:
    def __init__(self, instance: Instance, may_link: bool = True, may_read_binding: bool = True) -> None:
        """The flags say whether this user may write a ConsoleLink, and read the proxy's ClusterRoleBinding."""
        self.instance = instance
        self.servers = [DesiredServer(instance, role) for role in instance.spec.roles]
        self.jobs = StorageJobs(instance)
        self._may_link = may_link
        self._may_read_binding = may_read_binding

    # The objects

    @cached_property
    def by_part(self) -> dict[str, list[Json]]:
        """Returns the objects that are applied. The setup Job and the OAuth cookie, which are made once, are not."""
        owner = self.instance.ref
        all_passwords: dict[str, str] = {}

        by_part: dict[str, list[Json]] = {}
        for part, bodies in self._by_part_with_passwords().items():
            by_part[part] = []
            for body in bodies:
                extracted = passwords.extract(body, owner)
                by_part[part].append(extracted.body)
                all_passwords |= extracted.passwords

        setup_job = self.jobs.setup_job_with_passwords()
        if setup_job:
            all_passwords |= passwords.extract(setup_job, owner).passwords
        if all_passwords:
            by_part[names.INSTANCE_PART].append(passwords.secret(owner, all_passwords))
        return by_part

    @cached_property
    def by_ref(self) -> dict[Ref, Json]:
        return {Ref.of(body): body for bodies in self.by_part.values() for body in bodies}

    def ready_to_apply(self, part: str, fingerprints: Mapping[Ref, str]) -> list[Json]:
        """Returns a part's objects. Each workload has a digest of its inputs, so that it rolls when one changes.

        `fingerprints` stand for the content of the inputs that are not ours.
        """
        bodies = []
        for body in self.by_part.get(part, ()):
            is_workload = body["kind"] in WORKLOAD_KINDS
            bodies.append(self._with_inputs_digest(body, fingerprints) if is_workload else body)
        return bodies

    def _by_part_with_passwords(self) -> dict[str, list[Json]]:
        by_part = {
            names.INSTANCE_PART: self._shared_objects(),
            names.STORAGE_PART: self._provisioned_storage(),
        }
        for server in self.servers:
            by_part[server.role.part] = [
                *server.config_maps(),
                deployment(server),
                *services(server),
                *autoscalers(server),
            ]
        by_part[names.AGENT_PART] = agent.daemon_sets(self.instance)
        by_part[names.INGRESS_PART] = ingress.objects(self.instance, self._may_link)
        by_part[names.JOBS_PART] = self.jobs.cron_jobs_with_passwords()
        return by_part

    def _shared_objects(self) -> list[Json]:
        instance = self.instance
        ref = instance.ref
        bodies = []
        if not instance.has_users_account:
            bodies.append(names.new_object(SERVICE_ACCOUNT, ref, names.INSTANCE_PART, ref.name, "service-account"))
        bodies += json_files.config_maps(instance)
        if instance.on_openshift:
            bodies += certificates.ca_bundles(ref)
        if instance.has_proxy:
            bodies += oauth_proxy.service_accounts(instance)
        if oauth_proxy.wants_to_delegate(instance) and instance.may_delegate and self._may_read_binding:
            bodies.append(oauth_proxy.delegator_binding(instance))
        return bodies

    def _provisioned_storage(self) -> list[Json]:
        bodies = []
        if self.instance.needs_kafka:
            bodies += kafka.objects(self.instance)
        if self.instance.needs_elasticsearch:
            bodies += elasticsearch.objects(self.instance)
        return bodies

    # Where the traces are kept, and for how long

    @cached_property
    def locations(self) -> dict[Role, Location]:
        """Returns where each server will look for its traces. The one that writes to the storage comes first."""
        return {server.role: server.location for server in self.servers}

    @property
    def retention(self) -> Retention:
        return retention.set_by(self.by_part[names.JOBS_PART])

    @property
    def summary(self) -> Json:
        """Returns what later runs learn from the accepted spec. It has no password: its digest is widely readable."""
        spec = self.instance.spec
        return {
            "servers": {role.name: location for role, location in self.locations.items()},
            "storage": spec.storage.kind,
            "agents": spec.agent.is_daemon_set,
            "retention": self.retention,
        }

    # The Secrets and ConfigMaps that the pods read

    @property
    def _workloads(self) -> dict[Ref, Json]:
        return {ref: body for ref, body in self.by_ref.items() if ref.kind in WORKLOAD_KINDS}

    def inputs_of(self, workload: Json) -> dict[Ref, bool]:
        """Returns each input of a workload, and whether its pods need that to start."""
        ref = self.instance.ref
        # What OpenShift fills in arrives after the pods do, and they pick up its changes by themselves.
        left_out = {*certificates.filled_by_openshift(ref), oauth_proxy.cookie_secret_name(ref)}
        all_inputs = inputs.of_pod(ref.namespace, workload["spec"]["template"]["spec"])
        return {source: is_needed for source, is_needed in all_inputs.items() if source.name not in left_out}

    def foreign_inputs(self) -> set[Ref]:
        """Returns the inputs that are not among our own objects."""
        sources: set[Ref] = set()
        for workload in self._workloads.values():
            sources.update(self.inputs_of(workload))
        return sources - self.by_ref.keys()

    def needed_inputs(self) -> dict[Ref, set[Ref]]:
        """Returns what each workload cannot start without, apart from the Secrets that a provisioned storage brings."""
        from_the_storage = self._secrets_of_provisioned_storage()
        needed = {}
        for ref, workload in self._workloads.items():
            sources = {source for source, is_needed in self.inputs_of(workload).items() if is_needed}
            needed[ref] = sources - from_the_storage
        return needed

    def _secrets_of_provisioned_storage(self) -> set[Ref]:
        extras = Extras()
        if self.instance.needs_kafka:
            extras += kafka.client_extras(self.instance, "producer")
        if self.instance.needs_elasticsearch:
            extras += elasticsearch.client_extras(self.instance)
        client_pod = {"volumes": list(extras.folders.values()), "containers": [{"env": extras.env}]}
        return set(inputs.of_pod(self.instance.ref.namespace, client_pod))

    def _with_inputs_digest(self, workload: Json, fingerprints: Mapping[Ref, str]) -> Json:
        contents = []
        for source in sorted(self.inputs_of(workload)):
            contents.append(self._content_read_by(workload, source) or fingerprints.get(source))
        template = {"metadata": {"annotations": {INPUTS_DIGEST: digest(contents)}}}
        return merged(workload, {"spec": {"template": template}})

    def _content_read_by(self, workload: Json, source: Ref) -> object:
        """Returns what a workload reads of a Secret or ConfigMap of ours, and nothing for one of someone else's."""
        data = dig(self.by_ref.get(source), "data", default={})
        if source.kind != "Secret" or not data:
            return config_file.without_copies(data)

        # The key of each password begins with the name of its container.
        containers = workload["spec"]["template"]["spec"]["containers"]
        prefixes = tuple(f"{container['name']}." for container in containers)
        its_passwords = {key: value for key, value in data.items() if key.startswith(prefixes)}
        # The uid is the salt, against guessing a password from the digest.
        salt = dig(self.instance.existing.get(source), "metadata", "uid")
        return [salt, its_passwords]
