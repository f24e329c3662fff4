"""Changing the database's certificate authority: trust both everywhere, change the certificates, drop the old one."""

from __future__ import annotations

from dataclasses import replace

from ..._core.errors import Refusal
from ..._core.objects import annotation, decoded
from .. import names
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from . import certificates
from .certificates import APPDB_FIELD, Pem
from .signatures import is_signed_by_another


def _stored_file(state: OpsManagerState, file: str) -> Pem:
    """Returns the file of this name from the Secrets that the pods mount. It is empty if none has it."""
    for cluster in state.reachable:
        for secret in (state.names.appdb_tls, state.names.application_tls):
            if text := decoded(cluster.live("Secret", secret)).get(file):
                return Pem(text)
    return Pem()


def _bundle(new: Pem, old: Pem) -> Pem:
    only_in_old = [block for block in old.blocks if block not in new.blocks]
    return Pem(new + "".join(only_in_old))


def trusted(state: OpsManagerState, replica_set: ReplicaSet) -> Pem:
    """Returns the authorities that the members trust, and that their clients must trust. It is empty without TLS."""
    wanted = certificates.appdb_authority(state)
    if not wanted or replica_set.authority == wanted.file:
        return wanted
    if stored := _stored_file(state, replica_set.authority):
        return stored
    return _bundle(wanted, _stored_file(state, replica_set.previous_authority))


def has_unreachable_clients(state: OpsManagerState) -> bool:
    """Whether the application or a backup daemon runs in a cluster that does not answer."""
    for workload in state.application_workloads:
        has_clients = workload.entry.members or state.spec.daemons_in(workload.entry)
        if has_clients and workload.cluster.unreachable:
            return True
    return False


def _runs_with_tls(state: OpsManagerState, replica_set: ReplicaSet) -> bool:
    is_running = bool(replica_set.reached and state.appdb_pods)
    return is_running and replica_set.prefers_tls


def _some_client_lacks(state: OpsManagerState, file: str) -> bool:
    """Whether a pod that connects with TLS does not mount this file."""
    for pod in state.server_pods:
        if annotation(pod, names.USES_TLS_ANNOTATION) and file not in annotation(pod, names.FILES_ANNOTATION).split():
            return True
    return False


def with_wanted_files(state: OpsManagerState, replica_set: ReplicaSet) -> ReplicaSet:
    """Takes the spec's certificate and authority as far as is safe at once. Later changes do the rest."""
    certificate = certificates.appdb_certificate(state)
    wanted = certificates.appdb_authority(state)
    if not wanted:
        return replica_set
    if not _runs_with_tls(state, replica_set):
        return replace(replica_set, certificate=certificate.file, authority=wanted.file, previous_authority="")

    # The file that every member is known to have.
    known_file = replica_set.previous_authority or replica_set.authority
    known = wanted if known_file == wanted.file else _stored_file(state, known_file)
    if not known.includes(wanted):
        # The members trust both authorities before the certificate changes.
        return replace(replica_set, authority=_bundle(wanted, known).file, previous_authority=known_file)
    if certificate.file != replica_set.certificate and _some_client_lacks(state, known_file):
        # The members trust the authority already, and the certificate waits for their clients.
        return replace(replica_set, authority=known_file, previous_authority=known_file)
    return replace(replica_set, certificate=certificate.file, authority=known_file, previous_authority="")


def refuse_unsafe(state: OpsManagerState, replica_set: ReplicaSet) -> None:
    """Refuses a new certificate or authority that cannot be brought in while the members run."""
    certificate = certificates.appdb_certificate(state)
    wanted = certificates.appdb_authority(state)
    stored = state.stored_replica_set
    is_unchanged = stored and stored.certificate == certificate.file and stored.authority == wanted.file
    if not wanted or is_unchanged:
        return
    if is_signed_by_another(certificate, wanted):
        raise Refusal(
            f"{APPDB_FIELD}: the certificate is not signed by any authority in the ConfigMap "
            f"{state.appdb_spec.security.tls.ca}, so the members would not trust each other"
        )
    if not replica_set.previous_authority:
        return
    if not _stored_file(state, replica_set.previous_authority) or not _stored_file(state, replica_set.certificate):
        raise Refusal(
            f"{APPDB_FIELD}: the Secret {state.names.appdb_tls} no longer holds the files that the members use. "
            "Apply the old authority and certificate once more, and change them then"
        )
    if any(release != state.spec.version for release in state.evidence.application_releases):
        raise Refusal(f"{APPDB_FIELD}: upgrade Ops Manager and change the authority in separate runs")
