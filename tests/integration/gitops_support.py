"""The real helm, kubectl and sops in place of the lab."""

import contextlib
import os
import subprocess

import pytest

from tests.charts.folders import OUR_CHART
from tests.lab import programs
from tests.unit.gitops import (
    NODES,
)

CHART = {"ceph_chart": str(OUR_CHART)}
CHOSEN = {"cephImage": {"tag": "v19.2.3"}, "cephClusterSpec": {"storage": NODES}}
NO_SERVICES = {"cephBlockPools": [], "cephFileSystems": [], "cephObjectStores": []}


@contextlib.contextmanager
def programs_alone(tmp_path_factory):
    """With settings and keys of their own."""
    home = tmp_path_factory.mktemp("home")
    folders = [program().parent for program in (programs.helm, programs.kubectl, programs.sops)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
        for name in ("HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME"):
            patch.setenv(name, str(home))
        patch.setenv("no_proxy", "*")
        patch.setenv("SOPS_AGE_KEY_FILE", str(home / "key"))
        run("age-keygen", "-o", home / "key")
        patch.setenv("SOPS_AGE_RECIPIENTS", run("age-keygen", "-y", home / "key").strip())
        yield


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def release_of(reading):
    return reading.cluster["cephVersion"]["image"].rpartition(":")[2]
