"""Files as Flux's and Argo CD's users write them, and a way to read them as a run does."""

import copy
import re

import pytest
import yaml

from plugins.module_utils._core.errors import DaytwoError
from plugins.module_utils._core.objects import encoded, merged
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.options import MANIFEST_OPTIONS
from plugins.module_utils._kinds import KINDS

SOURCES = "source.toolkit.fluxcd.io/v1"
NO_KUBECONFIG = "/nonexistent/kubeconfig"
NODES = {"useAllNodes": False, "useAllDevices": False, "nodes": [{"name": "a", "devices": [{"name": "sdb"}]}]}


def manifest(api_version, kind, name, namespace="rook-ceph", **content):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return copy.deepcopy({"apiVersion": api_version, "kind": kind, "metadata": metadata, **content})


def helm_release(name="storage", namespace="rook-ceph", version="v1.2.3", **spec):
    source = {"kind": "HelmRepository", "name": "rook", "namespace": "flux-system"}
    chart = {"chart": {"spec": {"chart": "rook-ceph-cluster", "version": version, "sourceRef": source}}}
    spec = {"interval": "1h", **({} if "chartRef" in spec else chart), **spec}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, namespace, spec=spec)


def helm_repository(url, **spec):
    return manifest(SOURCES, "HelmRepository", "rook", "flux-system", spec={"url": url, **spec})


def application(**spec):
    source = {"repoURL": "https://charts.example", "chart": "rook-ceph-cluster", "targetRevision": "v1.2.3"}
    base = {"project": "default", "destination": {"namespace": "ceph"}}
    base |= {} if "sources" in spec else {"source": source}
    return manifest("argoproj.io/v1alpha1", "Application", "storage", "argocd", spec=merged(base, spec))


def config_map(name, data, namespace="rook-ceph"):
    return manifest("v1", "ConfigMap", name, namespace, data=data)


def secret(name, data, namespace="rook-ceph"):
    return manifest("v1", "Secret", name, namespace, data=encoded(data))


def ceph_cluster(**spec):
    spec = {"cephVersion": {"image": "quay.io/ceph/ceph:v18.2.7"}, "storage": NODES, **spec}
    return manifest("ceph.rook.io/v1", "CephCluster", "c", spec=spec)


def save(path, *contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    texts = [each if isinstance(each, str) else yaml.safe_dump(each, sort_keys=False) for each in contents]
    path.write_text("---\n".join(texts))
    return str(path)


def line_of(path, text):
    with open(path) as file:
        return next(number for number, line in enumerate(file, 1) if text in line)


class Reading:
    def __init__(self, manifests=None, applies=True, **params):
        params = {**dict.fromkeys(MANIFEST_OPTIONS), "kubeconfig": NO_KUBECONFIG, "manifests": manifests, **params}
        self.context = Context(params, KINDS, check_specs=applies, reads_cluster=bool(params["host"]))
        try:
            self.manifests = self.context.manifests
        except DaytwoError as error:
            raise type(error)(self.context.safe_text(error)) from None
        finally:
            self.context.close()
        self.warnings = self.context.without_hidden(self.context.warnings)
        self.kinds = sorted(body["kind"] for body in self.manifests.objects)

    def the(self, kind):
        (found,) = [body for body in (*self.manifests.resources, *self.manifests.objects) if body["kind"] == kind]
        return found

    @property
    def cluster(self):
        return self.the("CephCluster")["spec"]

    def warns(self, pattern):
        return any(re.search(pattern, text) for text in self.warnings)


def refusal(manifests=None, **params):
    with pytest.raises(DaytwoError) as caught:
        Reading(manifests, **params)
    return str(caught.value)
