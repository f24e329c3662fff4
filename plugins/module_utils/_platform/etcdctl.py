"""Running etcdctl: in one of the cluster's etcd pods, or where the module runs."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .._core.errors import DaytwoError, Refusal
from .._core.objects import Json, Ref
from .._kube.api_types import POD
from .._kube.client import Client
from .._kube.pod_exec import ExecFailed, run_in_pod
from .._kube.workloads import pod_is_ready

# From a namespace to the label of etcd's pods there: kubeadm's, and OpenShift's.
_ETCD_PODS = {"kube-system": "component=etcd", "openshift-etcd": "app=etcd"}
# From each of etcdctl's flags for a certificate to etcd's own flag for the same file.
_CERTIFICATE_FLAGS = {"cacert": "trusted-ca-file", "cert": "cert-file", "key": "key-file"}
_MARGIN_SECONDS = 15


class NoAnswer(DaytwoError):
    pass


@dataclass(frozen=True)
class Etcdctl:
    endpoints: str
    # Takes the endpoints, the arguments and a time limit.
    run: Callable[[str, Sequence[str], float], str]

    def __call__(self, *arguments: str, at: str = "", seconds: int = 5) -> str:
        options = [f"--command-timeout={seconds}s", "--write-out=json"]
        return self.run(at or self.endpoints, [*arguments, *options], seconds + _MARGIN_SECONDS)


def here(endpoints: Sequence[str], files: Json) -> Etcdctl:
    """Returns an etcdctl that runs where the module does. `files` has the paths of its certificates, by flag."""

    def run(at: str, arguments: Sequence[str], seconds: float) -> str:
        # etcdctl refuses a flag beside its variable, and users have these set.
        settings = {**files, "endpoints": at, "api": "3"}
        variables = {f"ETCDCTL_{name.upper()}": value for name, value in settings.items() if value}
        try:
            done = subprocess.run(
                ["etcdctl", *arguments],
                env=os.environ | variables,
                capture_output=True,
                text=True,
                timeout=seconds,
                check=False,
            )
        except FileNotFoundError:
            raise Refusal("with endpoints, etcdctl must be on the PATH where the module runs") from None
        except subprocess.TimeoutExpired:
            raise NoAnswer(f"no answer in {seconds:.0f} s") from None
        if done.returncode:
            last_line = done.stderr.strip().rpartition("\n")[2]
            raise NoAnswer(last_line)
        return done.stdout

    return Etcdctl(",".join(endpoint.strip() for endpoint in endpoints), run)


def in_cluster(client: Client) -> Etcdctl:
    """Returns an etcdctl that runs in one of the cluster's own etcd pods."""
    pod = _ready_etcd_pod(client)
    containers = {container["name"]: container for container in pod["spec"]["containers"]}
    container = containers.get("etcdctl") or pod["spec"]["containers"][0]
    flags = _flags_of(container)
    variables = {variable["name"]: variable.get("value", "") for variable in container.get("env", ())}
    endpoints = variables.get("ETCDCTL_ENDPOINTS") or flags.get("advertise-client-urls")
    if not endpoints:
        raise Refusal(f"the command of {Ref.of(pod)} does not say where etcd listens; give its endpoints")

    def run(at: str, arguments: Sequence[str], seconds: float) -> str:
        # OpenShift's container has its certificates in variables, and kubeadm's image has no `env`.
        if "ETCDCTL_ENDPOINTS" in variables:
            command = ["env", f"ETCDCTL_ENDPOINTS={at}", "etcdctl"]
        else:
            command = ["etcdctl", f"--endpoints={at}", *_certificate_flags(flags)]
        try:
            return run_in_pod(client, pod, container["name"], [*command, *arguments], "", seconds)
        except ExecFailed as error:
            raise NoAnswer(str(error).partition("failed: ")[2] or str(error)) from None

    return Etcdctl(endpoints, run)


def _ready_etcd_pod(client: Client) -> Json:
    pods = []
    for namespace, selector in _ETCD_PODS.items():
        pods += client.items(POD, namespace, labelSelector=selector)
    for pod in pods:
        if pod_is_ready(pod):
            return pod
    raise Refusal(f"no etcd pod is ready in {' or '.join(_ETCD_PODS)}; for an etcd elsewhere, give its endpoints")


def _flags_of(container: Json) -> dict[str, str]:
    flags = {}
    for word in (*container.get("command", ()), *container.get("args", ())):
        name, _equals, value = word.removeprefix("--").partition("=")
        flags[name] = value
    return flags


def _certificate_flags(etcd_flags: dict[str, str]) -> list[str]:
    """Returns the flags with which etcdctl uses the certificates of etcd itself."""
    return [f"--{flag}={etcd_flags[source]}" for flag, source in _CERTIFICATE_FLAGS.items() if source in etcd_flags]
