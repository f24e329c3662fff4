"""Certificates, etcd, the API server, its controllers and DNS."""

from __future__ import annotations

import base64
import json
import os
import signal
from collections.abc import Sequence
from pathlib import Path

from . import layout
from .layout import HUB, HUB_ADDRESS, RUN, SYSTEM_KUBECONFIG, Cluster
from .processes import kubectl, processes_in, run, start, start_module, wait_until

AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["ResponseStarted", "ResponseComplete"],
    "rules": [
        {"level": "Metadata", "users": [layout.USER]},
        {"level": "Metadata", "userGroups": ["system:serviceaccounts"]},
    ],
}
# For APIs that pods serve, such as OLM's list of packages.
_AGGREGATION = (
    *("--proxy-client-cert-file=aggregator.crt", "--proxy-client-key-file=aggregator.key"),
    *("--requestheader-client-ca-file=ca.crt", "--requestheader-allowed-names=aggregator"),
    *("--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group"),
    "--requestheader-extra-headers-prefix=X-Remote-Extra-",
    # No kube-proxy runs beside the API server, so it calls those pods, and webhooks, at their own addresses.
    "--enable-aggregator-routing",
)
COREFILE = f"""cluster.local:53 {{
  bind {HUB_ADDRESS}
  kubernetes cluster.local {{
    kubeconfig {SYSTEM_KUBECONFIG} lab
  }}
}}
"""


def _certificate(name: str, subject: str, *extensions: str) -> None:
    issuer: tuple[str | Path, ...] = () if name == "ca" else ("-CA", RUN / "ca.crt", "-CAkey", RUN / "ca.key")
    if issuer:
        extensions += ("basicConstraints=critical,CA:FALSE",)
    run(
        *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "365"),
        *("-subj", subject, "-keyout", RUN / f"{name}.key", "-out", RUN / f"{name}.crt", *issuer),
        *(argument for extension in extensions for argument in ("-addext", extension)),
    )


def _write_kubeconfig(path: Path, user: str, clusters: Sequence[Cluster]) -> None:
    def embedded(name: str) -> str:
        return base64.b64encode((RUN / name).read_bytes()).decode()

    trust = {"certificate-authority-data": embedded("ca.crt")}
    credentials = {"client-certificate-data": embedded(f"{user}.crt"), "client-key-data": embedded(f"{user}.key")}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": clusters[0].name,
        "clusters": [{"name": each.name, "cluster": {"server": each.api_server, **trust}} for each in clusters],
        "users": [{"name": user, "user": credentials}],
        "contexts": [{"name": each.name, "context": {"cluster": each.name, "user": user}} for each in clusters],
    }
    path.touch(mode=0o600)
    path.write_text(json.dumps(config, indent=1))


def write_credentials(clusters: Sequence[Cluster]) -> None:
    _certificate("ca", "/CN=lab", "keyUsage=critical,keyCertSign")
    addresses = ",".join(f"IP:{each.address},IP:{each.api_service_address}" for each in clusters)
    _certificate("api", "/CN=api", f"subjectAltName={addresses}")
    _certificate("tokens", "/CN=tokens")
    _certificate("aggregator", "/CN=aggregator", "extendedKeyUsage=clientAuth")
    for user in ("system", layout.USER):
        _certificate(user, f"/O=system:masters/CN={user}", "extendedKeyUsage=clientAuth")
    for cluster in clusters:
        cluster.folder.mkdir(exist_ok=True)
        _write_kubeconfig(cluster.system_kubeconfig, "system", [cluster])
    _write_kubeconfig(layout.KUBECONFIG, layout.USER, clusters)
    (RUN / "audit-policy.json").write_text(json.dumps(AUDIT_POLICY))
    layout.AUDIT_LOG.touch()  # so that several API servers append to it


def start_dns(corefile: str = COREFILE) -> None:
    (RUN / "Corefile").write_text(corefile)
    start("dns", HUB, "coredns", "-conf", "Corefile")


def _launch(cluster: Cluster, name: str, *command: str) -> None:
    start(str((cluster.folder / name).relative_to(RUN)), cluster.netns, *command)


def start_api(cluster: Cluster) -> None:
    _launch(cluster, "etcd", "etcd", f"--data-dir={cluster.folder}/etcd")
    _start_api_server(cluster)


def restart_api_server() -> None:
    (pid,) = [each for each in processes_in(HUB) if Path(f"/proc/{each}/comm").read_text() == "kube-apiserver\n"]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: pid not in processes_in(HUB), "the API server to end")
    _start_api_server(layout.MAIN)


def _start_api_server(cluster: Cluster) -> None:
    _launch(
        cluster,
        *("api-server", "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--allow-privileged"),
        *(f"--advertise-address={cluster.address}", f"--bind-address={cluster.address}", "--authorization-mode=RBAC"),
        *("--tls-cert-file=api.crt", "--tls-private-key-file=api.key", "--client-ca-file=ca.crt"),
        *("--kubelet-client-certificate=system.crt", "--kubelet-client-key=system.key"),
        "--kubelet-preferred-address-types=InternalIP",
        *("--service-account-key-file=tokens.crt", "--service-account-signing-key-file=tokens.key"),
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-cluster-ip-range={cluster.service_network}",
        *_AGGREGATION,
        *("--audit-policy-file=audit-policy.json", f"--audit-log-path={layout.AUDIT_LOG}", "--audit-log-maxsize=4096"),
    )
    wait_until(lambda: kubectl("get", "--raw=/readyz", check=False, cluster=cluster) == "ok", "the API server")


def boot(cluster: Cluster) -> None:
    start_api(cluster)
    alone = (f"--kubeconfig={cluster.system_kubeconfig}", "--leader-elect=false", "--secure-port=0")
    _launch(
        cluster,
        *("controllers", "kube-controller-manager", *alone, "--kube-api-qps=200", "--kube-api-burst=400"),
        *("--service-account-private-key-file=tokens.key", "--root-ca-file=ca.crt"),
    )
    _launch(cluster, "scheduler", "kube-scheduler", *alone)
    start_module("volumes", cluster, cluster.netns)
