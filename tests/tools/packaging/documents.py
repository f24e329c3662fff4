"""The form of a generated YAML file."""

from __future__ import annotations

from typing import Any

from plugins.module_utils._core.yaml.writer import as_yaml

HEADER = "# Written by make docs.\n"


def document(*bodies: Any) -> str:
    """Only one, as ansible-test wants. OLM's tools would take a comment above the `---` for another."""
    content = {"apiVersion": "v1", "kind": "List", "items": list(bodies)} if bodies[1:] else bodies[0]
    return f"---\n{HEADER}{as_yaml(content)}"
