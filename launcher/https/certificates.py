"""The certificate that the pod serves: one that it is given, or else one that it issues itself."""

from __future__ import annotations

import logging
import ssl
import tempfile
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm

from . import issuing

FOLDER = Path("/tmp/k8s-webhook-server/serving-certs")
# From OLM or cert-manager, which also renew them.
_GIVEN = ("tls.crt", "tls.key")
# From the installer.
_AUTHORITY = ("authority.crt", "authority.key")
_RENEW_AFTER = issuing.LIFETIME / 3
_RETRY_AFTER = timedelta(minutes=1)

_log = logging.getLogger(__name__)


class Certificates:
    def __init__(
        self, folder: Path, hosts: Sequence[str], now: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._folder = folder
        self._hosts = hosts
        self._now = now
        self._files: dict[str, bytes] | None = None
        self._renew_at = now()
        # It serves until the folder holds something that can be used.
        self._context = _context_for(issuing.self_signed(hosts, now()))

    def context(self) -> ssl.SSLContext:
        """Returns the TLS settings for a new connection. It looks at the folder each time, so no timer is needed."""
        files = self._read_folder()
        if files != self._files or self._now() >= self._renew_at:
            self._renew(files)
        return self._context

    def _read_folder(self) -> dict[str, bytes]:
        for pair in (_GIVEN, _AUTHORITY):
            try:
                files = {name: (self._folder / name).read_bytes() for name in pair}
            except OSError:
                continue
            if all(files.values()):
                return files
        return {}

    def _renew(self, files: dict[str, bytes]) -> None:
        try:
            self._context = _context_for(self._key_and_chain(files))
            self._renew_at = self._now() + _RENEW_AFTER
        except (OSError, ValueError, TypeError, UnsupportedAlgorithm) as error:
            # The two files may have been read on either side of the kubelet's update.
            _log.error("the certificate stays as it is, since %s cannot be used: %s", " and ".join(files), error)
            self._renew_at = self._now() + _RETRY_AFTER
        self._files = files

    def _key_and_chain(self, files: dict[str, bytes]) -> bytes:
        if "tls.crt" in files:
            return files["tls.key"] + b"\n" + files["tls.crt"]
        if "authority.crt" in files:
            return issuing.signed_by(files["authority.crt"], files["authority.key"], self._hosts, self._now())
        return issuing.self_signed(self._hosts, self._now())


def _context_for(key_and_chain: bytes) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    # The library reads keys only from files.
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(key_and_chain)
        context.load_cert_chain(file.name, password="")
    return context
