"""Flags that later versions renamed or removed. Jaeger does not start with a flag that it does not know."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .options import Options, is_true
from .versions import LAST_AGENT, Version


class Rename(NamedTuple):
    # The minor version of v1 from which it holds.
    since: int
    old: str
    # Empty if the flag is gone.
    new: str = ""
    convert: Callable[[str], str] = str
    # Empty for all of them.
    programs: tuple[str, ...] = ()


def _as_address(port: str) -> str:
    return port if ":" in port else f":{port}"


def _negated(text: str) -> str:
    return str(not is_true(text)).lower()


_CASSANDRA, _ES = ("cassandra", "cassandra-archive"), ("es", "es-archive")
_WITH_TLS = ("collector.grpc", "reporter.grpc", "kafka.consumer", "kafka.producer", *_CASSANDRA, *_ES)
_TCHANNEL = ("host-port", "report-timeout", "discovery.conn-check-timeout", "discovery.min-peers")
_AGENTS_OPTIONS = ("processor.", "reporter.", "http-server.", "agent.")
RENAMES = (
    Rename(15, "collector.grpc.tls.client.ca", "collector.grpc.tls.client-ca"),
    Rename(15, "health-check-http-port", "admin-http-port"),
    *(Rename(15, f"{store}.enable-dependencies-v2") for store in _CASSANDRA),
    *(Rename(17, f"{prefix}.tls", f"{prefix}.tls.enabled") for prefix in _WITH_TLS),
    Rename(18, "admin-http-port", "admin.http.host-port", _as_address),
    Rename(18, "collector.http-port", "collector.http-server.host-port", _as_address),
    Rename(18, "collector.grpc-port", "collector.grpc-server.host-port", _as_address),
    Rename(18, "collector.zipkin.http-port", "collector.zipkin.host-port", _as_address),
    *(Rename(18, old) for old in ("collector.port", "collector.host-port", *_TCHANNEL[2:])),
    *(Rename(18, f"reporter.tchannel.{name}") for name in _TCHANNEL),
    *(Rename(20, f"{store}.max-num-spans", f"{store}.max-doc-count") for store in _ES),
    Rename(22, "jaeger.tags", "agent.tags", programs=("agent",)),
    Rename(22, "jaeger.tags", "collector.tags"),
    *(Rename(22, f"downsampling.{name}", programs=("query",)) for name in ("hashsalt", "ratio")),
    *(Rename(22, f"query.{old}", "query.http-server.host-port", _as_address) for old in ("port", "host-port")),
    *(Rename(22, f"{store}.tls.verify-host", f"{store}.tls.skip-host-verify", _negated) for store in _CASSANDRA),
    *(
        Rename(48, f"collector.zipkin.allowed-{what}", f"collector.zipkin.cors.allowed-{what}")
        for what in ("headers", "origins")
    ),
    Rename(58, "prometheus.query.support-spanmetrics-connector"),
    Rename(68, "sampling.strategies.bugfix-5270"),
)


def migrated(options: Options, program: str, version: Version) -> tuple[Options, list[str]]:
    """The options as this version knows them, and a warning for each that changed."""
    options, warnings = dict(options), []
    if program == "all-in-one" and LAST_AGENT[:2] < version[:2] < (2, 0):
        for name in [name for name in options if name.startswith(_AGENTS_OPTIONS)]:
            del options[name]
            warnings.append(f"the option {name} is dropped: all-in-one has had no agent since 1.63")
    for rename in _in_force(program, version):
        if (values := options.pop(rename.old, None)) is None:
            continue
        if rename.new and rename.new not in options:
            options[rename.new] = tuple(map(rename.convert, values))
            warnings.append(
                f"the option {rename.old} is passed as {rename.new}, its name since Jaeger 1.{rename.since}"
            )
        else:
            why = f"{rename.new} takes its place" if rename.new else f"Jaeger {version} no longer has it"
            warnings.append(f"the option {rename.old} is dropped: {why}")
    return options, warnings


def still_known(program: str, version: Version) -> set[str]:
    """The flags that this program alone was to lose in a later version."""
    return {each.old for each in RENAMES if program in each.programs and version < (1, each.since)}


def _in_force(program: str, version: Version) -> Iterator[Rename]:
    return (each for each in RENAMES if version >= (1, each.since) and program in (each.programs or (program,)))
