"""Time and peak memory of a whole `render` on large and hostile input. It needs no cluster."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MIB = 2**20
_HEAD = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w%d, namespace: a}\n"
_DEPLOYMENT = """---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%d
  namespace: shop
  labels:
    app.kubernetes.io/name: storefront
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: storefront
  template:
    metadata:
      labels:
        app.kubernetes.io/name: storefront
    spec:
      containers:
        - name: storefront
          image: registry.example/shop/storefront:1.2.3
          args: ["--port=8080", "--log-level=info"]
          env:
            - name: DATABASE_URL
              value: postgres://shop@db.shop.svc:5432/shop
            - name: DATABASE_PASSWORD
              value: not-a-real-one-%d
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
"""
_SETTINGS = "    [server]\n    listen = 0.0.0.0:8080\n    # the key of the cache is the path\n    token = abc123def\n"


def _widget(spec: str, number: int = 0) -> str:
    return f"---\n{_HEAD % number}spec: {spec}\n"


def _deployments(size: int) -> str:
    return "".join(_DEPLOYMENT % (n, n) for n in range(size // (len(_DEPLOYMENT) + 6)))


def _config_maps() -> str:
    head = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d, namespace: a}\ndata:\n  file: |\n"
    return "".join(head % n + _SETTINGS * (MIB // 2 // len(_SETTINGS)) for n in range(127))


def _zeros(count: int, depth: int = 1) -> str:
    return "[" * depth + "0," * count + "]" * depth


def _deep_mappings(count: int) -> str:
    return "[" + ("{a: " * 95 + "0" + "}" * 95 + ",") * count + "]"


def _aliases() -> str:
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    return _widget("{l0: &l0 [a], " + ", ".join(levels) + "}")


def _as_json(count: int) -> str:
    metadata = ({"name": f"w{n}", "namespace": "a"} for n in range(count))
    items = [{"apiVersion": "a.b/v1", "kind": "W", "metadata": each, "spec": [{"a": 1}] * 100} for each in metadata]
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def _unknown_fields() -> str:
    fields = ", ".join(f"a{n}: 1" for n in range(120_000))
    return f"apiVersion: ceph.rook.io/v1\nkind: CephCluster\nmetadata: {{name: a, namespace: a}}\nspec: {{{fields}}}\n"


SHAPES: dict[str, Callable[[], str]] = {
    "one small object": lambda: _widget("{}"),
    "4 MB nested": lambda: _widget(_zeros(2_000_000, 95)),
    "nested, just within the limits": lambda: _widget(_zeros(240_000, 95)),
    "4 MB flat list": lambda: _widget(_zeros(2_000_000)),
    "64 MiB flat list": lambda: _widget(_zeros(32 * MIB - 100)),
    "flat lists, just within the limits": lambda: "".join(_widget(_zeros(240_000), n) for n in range(8)),
    "4 MB deep mappings": lambda: _widget(_deep_mappings(8400)),
    "mappings, just within the limits": lambda: "".join(_widget("[" + "{a: 0}," * 80_000 + "]", n) for n in range(8)),
    "4 MB deep mappings, in small objects": lambda: "".join(_widget(_deep_mappings(100), n) for n in range(84)),
    "60 MiB of long keys": lambda: _widget("{" + ", ".join(f"? {'k' * MIB}{n} : 0" for n in range(60)) + "}"),
    "4 MB of lines, nested": lambda: _widget("[" * 95 + '"' + "a\\n" * 1_300_000 + '"' + "]" * 95),
    "aliases": _aliases,
    "4 MB of braces": lambda: "a: b\nc: " + "{" * 4_000_000,
    "64 MiB of empty documents": lambda: "---\n" * (16 * MIB),
    "64 MiB of tiny documents": lambda: "".join(f"---\n{_HEAD % n}" for n in range(780_000)),
    "tiny documents, just within the limits": lambda: "".join(f"---\n{_HEAD % n}" for n in range(50_000)),
    "120,000 unknown fields": _unknown_fields,
    "60 MiB of JSON": lambda: _as_json(57_000),
    "64 MiB of Deployments": lambda: _deployments(64 * MIB),
    "20 MiB of Deployments": lambda: _deployments(20 * MIB),
    "64 MiB of ConfigMaps": _config_maps,
    "inline text: 4 MB nested": lambda: _widget(_zeros(2_000_000, 95)),
    "inline objects: 1 MiB": lambda: _as_json(950),
}


def measure(name: str, folder: Path) -> str:
    file, text = folder / "input.yaml", SHAPES[name]()
    if name.startswith("inline"):
        text = json.dumps({"manifests": text if "text" in name else json.loads(text)})
    file.write_text(text)
    given = f"@{file}" if name.startswith("inline") else f"manifests={file}"
    playbook = ["ansible-playbook", "daytwo.operators.render", "-e", given, "-e", f"dest={folder}/out"]
    started, cpu_before = time.monotonic(), sum(os.times()[2:4])
    command = [sys.executable, str(Path(__file__).with_name("peak_memory.py")), *playbook]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    seconds, cpu = time.monotonic() - started, sum(os.times()[2:4]) - cpu_before
    refusal = re.search(r'"msg": "(?:\S*: )?(.{0,70})', run.stdout)
    outcome = "read" if not run.returncode else f"refused: {refusal[1]}" if refusal else "CRASHED"
    return f"  {name:<40}{seconds:7.1f}{cpu:7.1f}{int(run.stdout.split()[-1]) * 1024 / 1e6:7.0f}  {outcome}"


def report(*parts_of_names: str) -> None:
    print(f"\nLarge input, through render:\n  {'':<40}seconds    CPU     MB")
    for name in SHAPES:
        if not parts_of_names or any(part in name for part in parts_of_names):
            with tempfile.TemporaryDirectory() as folder:
                print(measure(name, Path(folder)), flush=True)


if __name__ == "__main__":
    report(*sys.argv[1:])
