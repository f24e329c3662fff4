"""Jaeger's own operator, written in Go, as a process beside the API server."""

from __future__ import annotations

from pathlib import Path

from . import go_programs, images, processes
from .layout import HUB, RUN, SYSTEM_KUBECONFIG

_RECIPE = "jaeger-operator"


def definition() -> Path:
    """The file with its CRD."""
    source = go_programs.source(_RECIPE, "github.com/jaegertracing/jaeger-operator")
    return source / "config/crd/bases/jaegertracing.io_jaegers.yaml"


def start() -> None:
    programs = {"collector": "jaeger-collector", "query": "jaeger-query", "all-in-one": "all-in-one"}
    programs |= {name: f"jaeger-{name}" for name in ("agent", "es-index-cleaner", "es-rollover")}
    flags = [
        f"--jaeger-{name}-image={images.overrides()[f'jaegertracing/{image}']}" for name, image in programs.items()
    ]
    # It insists on serving its webhooks, although nothing calls them here.
    (certs := RUN / "k8s-webhook-server/serving-certs").mkdir(parents=True)
    files = ("-keyout", certs / "tls.key", "-out", certs / "tls.crt")
    processes.run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=webhook", *files)
    environment = {"KUBECONFIG": str(SYSTEM_KUBECONFIG), "POD_NAMESPACE": "observability", "TMPDIR": str(RUN)}
    environment |= {"OPERATOR_NAME": "jaeger-operator", "WATCH_NAMESPACE": ""}
    operator = go_programs.built(_RECIPE) / "jaeger-operator"
    processes.start("jaeger-operator", HUB, operator, "start", *flags, environment=environment)
