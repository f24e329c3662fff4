"""Making a serving certificate. Each function returns a new key and its certificate, as PEM."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LIFETIME = timedelta(days=7)
# The API server's clock may be behind ours.
_BACKDATED_BY = timedelta(hours=1)
# Callers go by the alternative names. A host's name can be too long for this field.
_SUBJECT = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "daytwo operator's pod")])


def self_signed(hosts: Sequence[str], now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    certificate = _unsigned(key, hosts, now).issuer_name(_SUBJECT).sign(key, hashes.SHA256())
    return _as_pem(key, certificate)


def signed_by(authority_pem: bytes, authority_key_pem: bytes, hosts: Sequence[str], now: datetime) -> bytes:
    """The first certificate in `authority_pem` must be that of the key."""
    authority = x509.load_pem_x509_certificate(authority_pem)
    authority_key = serialization.load_pem_private_key(authority_key_pem, password=None)
    if not isinstance(authority_key, ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey):
        raise ValueError("the key is neither ECDSA nor RSA")
    if authority_key.public_key() != authority.public_key():
        raise ValueError("the first certificate does not fit the key")

    key = ec.generate_private_key(ec.SECP256R1())
    builder = _unsigned(key, hosts, now).issuer_name(authority.subject)
    # While the authority is replaced, callers trust two of one name, and tell them apart by this.
    for extension in authority.extensions:
        if isinstance(extension.value, x509.SubjectKeyIdentifier):
            identifier = x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(extension.value)
            builder = builder.add_extension(identifier, critical=False)
    return _as_pem(key, builder.sign(authority_key, hashes.SHA256()))


def _unsigned(key: ec.EllipticCurvePrivateKey, hosts: Sequence[str], now: datetime) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(_SUBJECT)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _BACKDATED_BY)
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host) for host in hosts]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )


def _as_pem(key: ec.EllipticCurvePrivateKey, certificate: x509.Certificate) -> bytes:
    pem = serialization.Encoding.PEM
    key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return key_pem + certificate.public_bytes(pem)
