"""Checking who has signed a certificate."""

from __future__ import annotations

import contextlib

from .certificates import Pem


def is_signed_by_another(certificate: Pem, authorities: Pem) -> bool:
    """Whether the certificate's chain leads to none of these authorities.

    The answer is no for files that cannot be read: mongod then says why, and stops at the first member.
    """
    # Needed only when a certificate changes, so not worth loading in every run.
    from cryptography import exceptions, x509

    def has_issued(issuer: x509.Certificate, issued: x509.Certificate) -> bool:
        with contextlib.suppress(ValueError, TypeError, exceptions.InvalidSignature):
            issued.verify_directly_issued_by(issuer)
            return True
        return False

    def chain_of(own: x509.Certificate, intermediates: list[x509.Certificate]) -> list[x509.Certificate]:
        chain = [own]
        while True:
            issuers = [other for other in intermediates if other not in chain and has_issued(other, chain[-1])]
            if not issuers:
                return chain
            chain.append(issuers[0])

    without_key = "".join(block for block in certificate.blocks if block.startswith("-----BEGIN CERTIFICATE"))
    try:
        own, *intermediates = x509.load_pem_x509_certificates(without_key.encode())
        chain = chain_of(own, intermediates)
        for root in x509.load_pem_x509_certificates(authorities.encode()):
            if any(root == link or has_issued(root, link) for link in chain):
                return False
    except (ValueError, exceptions.UnsupportedAlgorithm):
        return False
    return True
