"""The small cluster, with the ownership of fields that a server-side apply leaves."""

import json

from plugins.module_utils._core.objects import decoded, encoded, merged
from tests.unit.support.small_cluster import SmallCluster


def fields_of(value):
    if isinstance(value, dict):
        return {f"f:{key}": fields_of(item) for key, item in value.items()}
    if isinstance(value, list) and all(isinstance(item, dict) and "name" in item for item in value):
        return {"k:" + json.dumps({"name": item["name"]}): fields_of(item) for item in value}
    return {}


class _WithDiff:
    def __init__(self, operation):
        self._operation = operation

    def __getattr__(self, name):
        return getattr(self._operation, name)

    def run(self, context):
        context.diff_mode = True
        return self._operation.run(context)


class ApplyingCluster(SmallCluster):
    def _write(self, method, path, body):
        if method == "PATCH" and "kind" in body:
            entry = {"manager": "daytwo", "operation": "Apply", "fieldsV1": fields_of(body)}
            body = merged(body, {"metadata": {"generation": 1, "managedFields": [entry]}})
        return super()._write(method, path, body)

    def run_with_diff(self, operation, manifests, **params):
        return self.run(_WithDiff(operation), manifests, **params)

    def record(self, name):
        return {key: json.loads(text) for key, text in decoded(self.find("Secret", name)).items()}

    def store_record(self, name, values):
        self.find("Secret", name)["data"] = encoded({key: json.dumps(value) for key, value in values.items()})

    def remove(self, kind, name):
        gone = self.find(kind, name)
        self.objects = {path: body for path, body in self.objects.items() if body is not gone}
