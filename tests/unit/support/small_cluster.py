"""An API server in a dict, for operations that read and write whole objects. The integration tests use a real one."""

import json
import re
import uuid

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._ansible.module import execute
from plugins.module_utils._core.objects import labels_of, merged, without_nulls
from plugins.module_utils._engine.context import Context
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.api_types import KNOWN, ApiType, version_path
from plugins.module_utils._kube.client import ApiError, Client
from plugins.module_utils._kube.connection import Connection

_PATH = re.compile(r"(/api/v1|/apis/[^/]+/[^/]+)(?:/namespaces/([^/]+)(?=/))?(?:/([^/]+))?(?:/([^/]+))?")


class SmallCluster(Client):
    def __init__(self, *bodies, forbidden=(), lacks=()):
        """`forbidden` are plurals that cannot be read, and `lacks` pairs of a verb and a subresource."""
        super().__init__(None)
        self.apis = dict(KNOWN)
        # By their path in the API.
        self.objects = {}
        self.writes = []
        self.said = []
        self.forbidden = forbidden
        self.lacks = lacks
        self.on_read = lambda _path: None
        for body in bodies:
            self.add(body)

    def serve(self, body):
        version, kind = body["apiVersion"], body["kind"]
        plural = kind.lower() + ("es" if kind.endswith("s") else "s")
        return self.apis.setdefault((version, kind), ApiType(version, kind, plural))

    def add(self, body):
        metadata = body["metadata"]
        path = self.serve(body).path(metadata.get("namespace", ""), metadata["name"])
        self.objects[path] = merged({"metadata": {"uid": str(uuid.uuid4()), "resourceVersion": "1"}}, body)
        return self.objects[path]

    def find(self, kind, name):
        for body in self.objects.values():
            if body["kind"] == kind and body["metadata"]["name"] == name:
                return body
        return None

    def run(self, operation, manifests, check=False, **params):
        given = {"manifests": manifests, "host": "http://127.0.0.1:9", "api_key": "unused", **params}
        params = ArgumentSpecValidator(operation.options).validate(given).validated_parameters
        context = Context(params, KINDS, check_mode=check, say=self.said.append)
        context.check_specs = operation.needs_valid_specs(params)
        context.client = self
        context.connection = Connection(params)
        return {**execute(operation, context), "warnings": context.warnings}

    def request(self, method, path, body=None, *, headers=None, **query):
        if path.endswith("selfsubjectaccessreviews"):
            return json.dumps({"status": {"allowed": self._allows(body["spec"]["resourceAttributes"])}})
        if method == "GET":
            return json.dumps(self._read(path, query.get("labelSelector", "")))
        if not query.get("dryRun"):
            self.writes.append((method, path))
            body = self.objects.pop(path) if method == "DELETE" else self._write(method, path, body)
        return json.dumps(body)

    def _allows(self, asked):
        if not self.lacks:
            return True
        return asked["verb"] != "*" and (asked["verb"], asked["subresource"]) not in self.lacks

    def _write(self, method, path, body):
        old = self.objects.get(path)
        if method == "PATCH" and old:
            # An apply sends the whole object, and a merge patch only the changes.
            is_apply = "kind" in body
            body = merged({"metadata": old["metadata"]} if is_apply else old, body)
        return self.add(without_nulls(body))

    def _read(self, path, selector):
        self.on_read(path)
        if re.fullmatch("/apis/[^/]+", path):
            versions = {api.api_version for api in self.apis.values() if f"/apis/{api.api_version}".startswith(path)}
            return {"versions": [{"groupVersion": version} for version in sorted(versions)]}
        version, namespace, plural, name = _PATH.fullmatch(path).groups()
        apis = [api for api in self.apis.values() if version_path(api.api_version) == version]
        if plural in self.forbidden:
            raise ApiError(403, "forbidden")
        if not plural:
            return {"resources": [{"kind": api.kind, "name": api.plural, "namespaced": api.namespaced} for api in apis]}
        if not name:
            kinds = [api.kind for api in apis if api.plural == plural]
            return {"items": self._list(kinds, namespace, selector)}
        if path not in self.objects:
            raise ApiError(404, "not found")
        return self.objects[path]

    def _list(self, kinds, namespace, selector):
        bodies = [body for body in self.objects.values() if body["kind"] in kinds]
        if namespace is not None:
            bodies = [body for body in bodies if body["metadata"].get("namespace") == namespace]
        for label, value in re.findall(r"([^,=]+)=([^,]+)", selector):
            bodies = [body for body in bodies if labels_of(body).get(label) == value]
        return bodies


def manifest(api_version, kind, name, namespace="ns", **content):
    return merged(
        {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}}, content
    )
