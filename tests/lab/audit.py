"""The collection's requests, as the API server's audit log has them."""

from __future__ import annotations

import json
import sys
from typing import Any, NamedTuple

from .layout import AUDIT_LOG, RUN


class Request(NamedTuple):
    verb: str
    uri: str
    is_the_operators: bool = False

    @property
    def is_write(self) -> bool:
        """Dry runs count. Asking about someone's rights does not."""
        is_question = "/exec?" in self.uri or self.uri.partition("?")[0].endswith("reviews")
        return self.verb not in ("get", "list", "watch") and not is_question


def mark() -> int:
    return AUDIT_LOG.stat().st_size if AUDIT_LOG.exists() else 0


def requests_since(position: int) -> list[Request]:
    if not AUDIT_LOG.exists():
        return []
    with AUDIT_LOG.open() as log:
        log.seek(position)
        events = [json.loads(line) for line in log if line.endswith("\n")]
    return [
        Request(event["verb"], event["requestURI"], _is_the_operators(event))
        for event in events
        if _is_the_collections(event)
    ]


def _is_the_operators(event: dict[str, Any]) -> bool:
    return bool(event["user"]["username"].endswith(":daytwo-operator"))


def _is_the_collections(event: dict[str, Any]) -> bool:
    """Tests use kubectl, and the only pod that runs the collection is the operator's."""
    if event.get("userAgent", "").startswith("kubectl"):
        return False
    is_from_a_pod = "authentication.kubernetes.io/pod-name" in event["user"].get("extra", {})
    return _is_the_operators(event) or not is_from_a_pod


if __name__ == "__main__":
    # For molecule's playbooks: prints the writes since the last call.
    bookmark = RUN / "audit.bookmark"
    since = int(bookmark.read_text()) if bookmark.exists() else 0
    bookmark.write_text(str(mark()))
    sys.stdout.writelines(f"{request.verb} {request.uri}\n" for request in requests_since(since) if request.is_write)
