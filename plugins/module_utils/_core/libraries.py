"""Third-party imports, guarded in one place so that a missing library gives a message, not a traceback."""

from __future__ import annotations

__all__ = ["MISSING", "durationpy", "jmespath", "kubernetes", "pydantic", "requests", "urllib3", "websocket", "yaml"]

MISSING: str | None = None
try:
    import yaml  # Ansible's own dependency: a controller that delegates every task needs no more
except ImportError:
    MISSING, yaml = "PyYAML", None  # type: ignore[assignment]
try:
    import durationpy
    import jmespath
    import kubernetes.stream.ws_client
    import kubernetes.utils
    import pydantic.type_adapter
    import requests
    import urllib3
    import websocket
except ImportError as error:
    MISSING = error.name
    durationpy = jmespath = kubernetes = pydantic = requests = urllib3 = websocket = None  # type: ignore[assignment]
