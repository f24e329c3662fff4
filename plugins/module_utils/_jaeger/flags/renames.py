"""Flags that later versions renamed or removed. Jaeger does not start with a flag that it does not know."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..spec.options import Options, is_true
from ..versions import Version, is_v1_without_agent


class Rename(NamedTuple):
    # The minor version of v1 from which it holds.
    since: int
    old: str
    # Empty if the flag is gone.
    new: str = ""
    # Turns a value of the old flag into one of the new.
    convert: Callable[[str], str] = str
    # The programs for which it holds. Empty means all of them.
    programs: tuple[str, ...] = ()

    def holds_for(self, program: str, version: Version) -> bool:
        if version < Version(1, self.since):
            return False
        return not self.programs or program in self.programs


class RenamedOptions(NamedTuple):
    options: Options
    # One for each option that was renamed or dropped.
    warnings: list[str]


def _as_address(port: str) -> str:
    return port if ":" in port else f":{port}"


def _negated(text: str) -> str:
    return "false" if is_true(text) else "true"


# In the order in which they apply: a flag may have been renamed twice.
RENAMES = (
    Rename(15, "collector.grpc.tls.client.ca", "collector.grpc.tls.client-ca"),
    Rename(15, "health-check-http-port", "admin-http-port"),
    Rename(15, "cassandra.enable-dependencies-v2"),
    Rename(15, "cassandra-archive.enable-dependencies-v2"),
    Rename(17, "collector.grpc.tls", "collector.grpc.tls.enabled"),
    Rename(17, "reporter.grpc.tls", "reporter.grpc.tls.enabled"),
    Rename(17, "kafka.consumer.tls", "kafka.consumer.tls.enabled"),
    Rename(17, "kafka.producer.tls", "kafka.producer.tls.enabled"),
    Rename(17, "cassandra.tls", "cassandra.tls.enabled"),
    Rename(17, "cassandra-archive.tls", "cassandra-archive.tls.enabled"),
    Rename(17, "es.tls", "es.tls.enabled"),
    Rename(17, "es-archive.tls", "es-archive.tls.enabled"),
    Rename(18, "admin-http-port", "admin.http.host-port", _as_address),
    Rename(18, "collector.http-port", "collector.http-server.host-port", _as_address),
    Rename(18, "collector.grpc-port", "collector.grpc-server.host-port", _as_address),
    Rename(18, "collector.zipkin.http-port", "collector.zipkin.host-port", _as_address),
    Rename(18, "collector.port"),
    Rename(18, "collector.host-port"),
    Rename(18, "discovery.conn-check-timeout"),
    Rename(18, "discovery.min-peers"),
    Rename(18, "reporter.tchannel.host-port"),
    Rename(18, "reporter.tchannel.report-timeout"),
    Rename(18, "reporter.tchannel.discovery.conn-check-timeout"),
    Rename(18, "reporter.tchannel.discovery.min-peers"),
    Rename(20, "es.max-num-spans", "es.max-doc-count"),
    Rename(20, "es-archive.max-num-spans", "es-archive.max-doc-count"),
    Rename(22, "jaeger.tags", "agent.tags", programs=("agent",)),
    Rename(22, "jaeger.tags", "collector.tags"),
    Rename(22, "downsampling.hashsalt", programs=("query",)),
    Rename(22, "downsampling.ratio", programs=("query",)),
    Rename(22, "query.port", "query.http-server.host-port", _as_address),
    Rename(22, "query.host-port", "query.http-server.host-port", _as_address),
    Rename(22, "cassandra.tls.verify-host", "cassandra.tls.skip-host-verify", _negated),
    Rename(22, "cassandra-archive.tls.verify-host", "cassandra-archive.tls.skip-host-verify", _negated),
    Rename(48, "collector.zipkin.allowed-headers", "collector.zipkin.cors.allowed-headers"),
    Rename(48, "collector.zipkin.allowed-origins", "collector.zipkin.cors.allowed-origins"),
    Rename(58, "prometheus.query.support-spanmetrics-connector"),
    Rename(68, "sampling.strategies.bugfix-5270"),
)
_PREFIXES_OF_THE_AGENT = ("processor.", "reporter.", "http-server.", "agent.")


def for_version(user_options: Options, program: str, version: Version) -> RenamedOptions:
    """Returns the options as this version of the program knows them."""
    options = dict(user_options)
    warnings = []

    if program == "all-in-one" and is_v1_without_agent(version):
        for name in user_options:
            if name.startswith(_PREFIXES_OF_THE_AGENT):
                del options[name]
                warnings.append(f"the option {name} is dropped: all-in-one has had no agent since 1.63")

    for rename in RENAMES:
        if rename.old not in options or not rename.holds_for(program, version):
            continue
        values = options.pop(rename.old)
        if not rename.new:
            warnings.append(f"the option {rename.old} is dropped: Jaeger {version} no longer has it")
        elif rename.new in options:
            warnings.append(f"the option {rename.old} is dropped: {rename.new} takes its place")
        else:
            options[rename.new] = tuple(rename.convert(value) for value in values)
            warnings.append(
                f"the option {rename.old} is passed as {rename.new}, its name since Jaeger 1.{rename.since}"
            )
    return RenamedOptions(options, warnings)


def still_known(program: str, version: Version) -> set[str]:
    """Returns the flags that this version still has, and that a later one took from this program alone."""
    return {rename.old for rename in RENAMES if program in rename.programs and version < Version(1, rename.since)}
