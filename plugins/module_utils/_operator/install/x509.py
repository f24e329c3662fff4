"""Making and reading the certificate of an authority."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

LIFETIME = timedelta(days=3650)
# For clocks that are behind.
_BACKDATED_BY = timedelta(days=1)
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
_ALL_ADDRESSES = (ipaddress.IPv4Network("0.0.0.0/0"), ipaddress.IPv6Network("::/0"))


class Authority(NamedTuple):
    """Both are PEM."""

    certificate: str
    key: str


def new_authority(hostnames: Sequence[str], now: float) -> Authority:
    """Makes an authority that can vouch for these hostnames and for nothing else."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    identifier = x509.SubjectKeyIdentifier.from_public_key(key.public_key())
    # Two are trusted side by side, and some clients try only the first of a name.
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"daytwo-operator {identifier.digest.hex()[:8]}")])
    moment = datetime.fromtimestamp(now, UTC)
    builder = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=moment - _BACKDATED_BY,
        not_valid_after=moment + LIFETIME,
    )
    signs_certificates = x509.KeyUsage(
        key_cert_sign=True,
        crl_sign=False,
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    only_these_names = x509.NameConstraints(
        permitted_subtrees=[x509.DNSName(hostname) for hostname in hostnames],
        excluded_subtrees=[x509.IPAddress(network) for network in _ALL_ADDRESSES],
    )
    builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
    builder = builder.add_extension(signs_certificates, critical=True)
    builder = builder.add_extension(only_these_names, critical=True)
    builder = builder.add_extension(identifier, critical=False)
    pem = serialization.Encoding.PEM
    return Authority(
        certificate=builder.sign(key, hashes.SHA256()).public_bytes(pem).decode(),
        key=key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    )


def certificates_in(text: str) -> list[str]:
    return [f"{block}\n" for block in _CERTIFICATE.findall(text)]


def end_of(authority: Authority) -> datetime | None:
    """Returns when an authority expires. None if it cannot be read, or if the key is not the certificate's."""
    from cryptography import exceptions, x509
    from cryptography.hazmat.primitives import serialization

    try:
        certificate = x509.load_pem_x509_certificate(authority.certificate.encode())
        key = serialization.load_pem_private_key(authority.key.encode(), password=None)
    except (ValueError, TypeError, exceptions.UnsupportedAlgorithm):
        return None
    return certificate.not_valid_after_utc if key.public_key() == certificate.public_key() else None
