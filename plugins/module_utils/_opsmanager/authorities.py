"""Changing the database's certificate authority: trust both everywhere, change the certificates, drop the old one."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from .._core.errors import Refusal
from .._core.objects import Json, annotation, decoded
from . import certificates, names
from .certificates import Pem
from .shape import Shape
from .state import State

_FIELD = "spec.applicationDatabase.security"


def _stored(state: State, file: str) -> Pem:
    secrets = (state.names.appdb_tls, state.names.application_tls)
    texts = (decoded(cluster.live("Secret", name)).get(file) for cluster in state.reachable for name in secrets)
    return Pem(next(filter(None, texts), ""))


def _both(new: Pem, old: Pem) -> Pem:
    return Pem(new + "".join(block for block in old.blocks if block not in new.blocks))


def trusted(state: State, shape: Shape) -> Pem:
    """The authorities that the members trust in this shape, as their clients must. Empty without TLS."""
    wanted = certificates.authority(state, of_appdb=True)
    if not wanted or shape.authority == wanted.file:
        return wanted
    return _stored(state, shape.authority) or _both(wanted, _stored(state, shape.previous_authority))


def _client_pods(state: State) -> list[Json]:
    pods = (pod for site in (*state.application_sites, *state.daemon_sites) for pod in site.pods)
    return [pod for pod in pods if annotation(pod, names.USES_TLS_ANNOTATION)]


def has_clients_away(state: State) -> bool:
    return any(site.cluster.unreachable and site.entry.members for site in state.application_sites) or any(
        site.cluster.unreachable and state.spec.daemons_in(site.entry) for site in state.daemon_sites
    )


def _relies_on_tls(state: State, shape: Shape) -> bool:
    is_running = shape.reached and any(site.pods for site in state.appdb_sites)
    return bool(is_running and shape.tls_mode in ("preferTLS", "requireTLS"))


def with_wanted_files(state: State, shape: Shape) -> Shape:
    """As far as is safe at once. The moves do the rest."""
    certificate, wanted = certificates.certificate(state, of_appdb=True), certificates.authority(state, of_appdb=True)
    if not wanted:
        return shape
    if not _relies_on_tls(state, shape):
        return replace(shape, certificate=certificate.file, authority=wanted.file, previous_authority="")
    settled = shape.previous_authority or shape.authority
    old = wanted if settled == wanted.file else _stored(state, settled)
    if not set(wanted.blocks) <= set(old.blocks):
        return replace(shape, authority=_both(wanted, old).file, previous_authority=settled)
    lagging = [pod for pod in _client_pods(state) if settled not in annotation(pod, names.FILES_ANNOTATION).split()]
    if lagging and certificate.file != shape.certificate:
        return replace(shape, authority=settled, previous_authority=settled)
    return replace(shape, certificate=certificate.file, authority=settled, previous_authority="")


def refuse_unsafe(state: State, shape: Shape) -> None:
    certificate, wanted = certificates.certificate(state, of_appdb=True), certificates.authority(state, of_appdb=True)
    if not wanted or (
        state.shape and (state.shape.certificate, state.shape.authority) == (certificate.file, wanted.file)
    ):
        return
    if is_signed_by_another(certificate, wanted):
        raise Refusal(
            f"{_FIELD}: the certificate is not signed by any authority in the ConfigMap "
            f"{state.spec.application_database.security.tls.ca}, so the members would not trust each other"
        )
    if not shape.previous_authority:
        return
    if not (_stored(state, shape.previous_authority) and _stored(state, shape.certificate)):
        raise Refusal(
            f"{_FIELD}: the Secret {state.names.appdb_tls} no longer holds the files that the members use. "
            "Apply the old authority and certificate once more, and change them then"
        )
    if set(state.evidence.application_releases) - {state.spec.version}:
        raise Refusal(f"{_FIELD}: upgrade Ops Manager and change the authority in separate runs")


def is_signed_by_another(certificate: Pem, authorities: Pem) -> bool:
    """False for files that cannot be read: mongod then says why, and stops at the first member."""
    # Needed only when a certificate changes, so not worth loading in every run.
    from cryptography import exceptions, x509

    def has_issued(issuer: x509.Certificate, issued: x509.Certificate) -> bool:
        with contextlib.suppress(ValueError, TypeError, exceptions.InvalidSignature):
            issued.verify_directly_issued_by(issuer)
            return True
        return False

    with contextlib.suppress(ValueError, exceptions.UnsupportedAlgorithm):
        public = "".join(block for block in certificate.blocks if block.startswith("-----BEGIN CERTIFICATE"))
        own, *intermediates = x509.load_pem_x509_certificates(public.encode())
        chain = [own]
        while issuers := [each for each in intermediates if each not in chain and has_issued(each, chain[-1])]:
            chain.append(issuers[0])
        roots = x509.load_pem_x509_certificates(authorities.encode())
        return not any(root == link or has_issued(root, link) for root in roots for link in chain)
    return False
