"""A self-signed certificate."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

LIFETIME = timedelta(days=3650)


class CertificateAndKey(NamedTuple):
    """Both are PEM."""

    certificate: str
    key: str


def self_signed(hostnames: Sequence[str]) -> CertificateAndKey:
    """Makes a certificate for these hostnames, the first of which is also its common name."""
    # Needed once in a cluster's life, so not worth loading in every run.
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, hostnames[0])])
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(days=1),
        not_valid_after=now + LIFETIME,
    )
    alternative_names = x509.SubjectAlternativeName([x509.DNSName(hostname) for hostname in hostnames])
    certificate = builder.add_extension(alternative_names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    return CertificateAndKey(
        certificate=certificate.public_bytes(pem).decode(),
        key=key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    )
