"""An API server in a dict, for operations that read and write whole objects. The integration tests use a real one."""

import json
import re
import uuid

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._core.objects import labels_of, merged, without_nulls
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.module import execute
from plugins.module_utils._kube.api_types import KNOWN, ApiType, version_path
from plugins.module_utils._kube.client import ApiError, Client
from plugins.module_utils._kube.connection import Connection

_PATH = re.compile(r"(/api/v1|/apis/[^/]+/[^/]+)(?:/namespaces/([^/]+)(?=/))?(?:/([^/]+))?(?:/([^/]+))?")


class SmallCluster(Client):
    def __init__(self, *bodies, forbidden=(), lacks=()):
        """`forbidden` are plurals that cannot be read, and `lacks` pairs of a verb and a subresource."""
        super().__init__(None)
        self.apis, self.objects, self.writes, self.said = dict(KNOWN), {}, [], []
        self.forbidden, self.lacks = forbidden, lacks
        self.on_read = lambda _path: None
        for body in bodies:
            self.add(body)

    def serve(self, body):
        version, kind = body["apiVersion"], body["kind"]
        return self.apis.setdefault((version, kind), ApiType(version, kind, f"{kind.lower()}s"))

    def add(self, body):
        metadata = body["metadata"]
        path = self.serve(body).path(metadata.get("namespace", ""), metadata["name"])
        self.objects[path] = merged({"metadata": {"uid": str(uuid.uuid4()), "resourceVersion": "1"}}, body)
        return self.objects[path]

    def find(self, kind, name):
        return next((b for b in self.objects.values() if (b["kind"], b["metadata"]["name"]) == (kind, name)), None)

    def run(self, operation, manifests, check=False, **params):
        given = {"manifests": manifests, "host": "http://127.0.0.1:9", "api_key": "unused", **params}
        params = ArgumentSpecValidator(operation.options).validate(given).validated_parameters
        context = Context(params, check_mode=check, say=self.said.append)
        context.check_specs = operation.needs_valid_specs(params)
        context.client, context.connection = self, Connection(params)
        return {**execute(operation, context), "warnings": context.warnings}

    def request(self, method, path, body=None, *, headers=None, **query):
        if path.endswith("selfsubjectaccessreviews"):
            asked = body["spec"]["resourceAttributes"]
            is_lacking = self.lacks and (asked["verb"] == "*" or (asked["verb"], asked["subresource"]) in self.lacks)
            return json.dumps({"status": {"allowed": not is_lacking}})
        if method == "GET":
            return json.dumps(self._read(path, query.get("labelSelector", "")))
        if not query.get("dryRun"):
            self.writes.append((method, path))
            body = self.objects.pop(path) if method == "DELETE" else self._write(method, path, body)
        return json.dumps(body)

    def _write(self, method, path, body):
        old = self.objects.get(path)
        if method == "PATCH" and old:
            body = merged(old, body) if "kind" not in body else merged({"metadata": old["metadata"]}, body)
        return self.add(without_nulls(body))

    def _read(self, path, selector):
        self.on_read(path)
        version, namespace, plural, name = _PATH.fullmatch(path).groups()
        apis = [api for api in self.apis.values() if version_path(api.api_version) == version]
        if plural in self.forbidden:
            raise ApiError(403, "forbidden")
        if not plural:
            return {"resources": [{"kind": a.kind, "name": a.plural, "namespaced": a.namespaced} for a in apis]}
        if name:
            if path not in self.objects:
                raise ApiError(404, "not found")
            return self.objects[path]
        kinds, (key, _equals, value) = [a.kind for a in apis if a.plural == plural], selector.partition("=")
        found = [b for b in self.objects.values() if b["kind"] in kinds]
        found = [b for b in found if namespace in (None, b["metadata"].get("namespace"))]
        return {"items": [b for b in found if not value or labels_of(b).get(key) == value]}


def manifest(api_version, kind, name, namespace="ns", **content):
    return merged(
        {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}}, content
    )
