"""Commands that the user can copy into a shell, and that reach the cluster which the run has looked at."""

from __future__ import annotations

import json
import os
import re
import shlex
from dataclasses import dataclass, replace

from ..._core.objects import Json
from ..._input.helm.expansion import has_values
from ..._kube.connection import value_of
from .findings import Remedy

# Stands for the manifests where the run was not given them as one file or folder.
YOUR_MANIFESTS = "YOUR_MANIFESTS"
# Stands for a cluster that no kubeconfig file names. Without it, a command would go to the shell's current one.
YOUR_CONTEXT = "YOUR_CONTEXT"
PLACEHOLDERS = {YOUR_MANIFESTS: "the file or folder of your manifests", YOUR_CONTEXT: "your context for this cluster"}
# Ansible splits `-e key=value` at spaces and takes quotes out, so any other value is given as JSON.
_PLAIN_VALUE = re.compile(r"[\w@%+:,./~-]+", re.ASCII)


@dataclass(frozen=True)
class Commands:
    kubeconfig: str = ""
    context: str = ""
    manifests: str = YOUR_MANIFESTS
    target_namespace: str = ""

    @classmethod
    def of(cls, params: Json) -> Commands:
        """A kubeconfig or manifests that were given as content are never repeated, since they hold secrets."""
        has_manifests = _is_a_path(params.get("manifests")) and not has_values(params)
        kubeconfig = value_of(params, "kubeconfig") or ""
        context = value_of(params, "context") or ""
        if value_of(params, "host") or (kubeconfig and not _is_a_path(kubeconfig)):
            kubeconfig, context = "", YOUR_CONTEXT
        return cls(
            kubeconfig=kubeconfig,
            context=context,
            manifests=params["manifests"] if has_manifests else YOUR_MANIFESTS,
            target_namespace=params.get("target_namespace") or "",
        )

    def in_cluster(self, context: str) -> Commands:
        """The same for a member cluster. With no name, it is the run's own cluster."""
        return replace(self, context=context) if context else self

    def kubectl(self, namespace: str, *words: str) -> str:
        program = ["kubectl"]
        flags = []
        if os.pathsep in self.kubeconfig:  # its flag takes only one file
            files = os.pathsep.join(map(os.path.expanduser, self.kubeconfig.split(os.pathsep)))
            program = ["env", f"KUBECONFIG={files}", *program]
        elif self.kubeconfig:
            flags += ["--kubeconfig", os.path.expanduser(self.kubeconfig)]
        if self.context:
            flags += ["--context", self.context]
        if namespace:
            flags += ["-n", namespace]
        return shlex.join([*program, *flags, *words])

    def playbook(self, name: str, **variables: str) -> str:
        words = ["ansible-playbook", f"daytwo.operators.{name}"]
        for key, value in {**variables, "kubeconfig": self.kubeconfig, "context": self.context}.items():
            if value:
                words += ["-e", f"{key}={value}" if _PLAIN_VALUE.fullmatch(value) else json.dumps({key: value})]
        return shlex.join(words)

    def with_manifests(self, name: str, **variables: str) -> str:
        """A playbook that takes the manifests."""
        return self.playbook(name, manifests=self.manifests, target_namespace=self.target_namespace, **variables)

    def plan_of(self, name: str, **variables: str) -> str:
        """The same in check mode, for a playbook that would destroy something with no further question."""
        return f"{self.with_manifests(name, **variables)} --check"

    def apply(self, advice: str) -> Remedy:
        return Remedy(advice, self.with_manifests("apply"))


def _is_a_path(value: object) -> bool:
    """Whether it names something that exists. A kubeconfig may name several files, as KUBECONFIG does."""
    if not isinstance(value, str) or not value:
        return False
    return any(os.path.exists(os.path.expanduser(path)) for path in (value, value.split(os.pathsep)[0]))
