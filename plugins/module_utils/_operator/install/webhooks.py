"""What the API server sends to the operator's admission webhooks."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.objects import Json
from ..._kube.api_types import MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS, ApiType
from ..._kube.ownership import KIND_LABEL
from ..catalog import SERVED, SWEEP
from ..crds import PART_OF
from .deployment import WEBHOOK_SERVICE_PORT, Installation

_HAS_CHANGED = (
    "request.operation == 'CREATE'",
    "object.?spec != oldObject.?spec",
    "object.metadata.?annotations != oldObject.metadata.?annotations",
    "object.metadata.?labels != oldObject.metadata.?labels",
)
# They spare the operator such updates as that of a finalizer. OLM cannot pass them on.
_MATCH_CONDITIONS = [
    {"name": "not-being-deleted", "expression": "!has(object.metadata.deletionTimestamp)"},
    {"name": "changed", "expression": " || ".join(_HAS_CHANGED)},
]


@dataclass(frozen=True, kw_only=True)
class Webhook:
    # The kind of the object that registers it.
    api: ApiType
    name: str
    path: str
    # The fields that the API server's object and OLM's description have in common.
    fields: Json


def webhooks_of(installation: Installation) -> list[Webhook]:
    webhooks = [_validation(installation)]
    if SERVED["Jaeger"] in installation.kinds:
        webhooks.append(_injection())
    return webhooks


def configurations(installation: Installation, trust: Json) -> list[Json]:
    """Returns the objects that register the webhooks. `trust` holds the caBundle, unless cert-manager adds that."""
    service = {"namespace": installation.namespace, "name": installation.webhook_service_name}
    objects = []
    for webhook in webhooks_of(installation):
        entry = {
            "name": webhook.name,
            "clientConfig": {"service": {**service, "port": WEBHOOK_SERVICE_PORT, "path": webhook.path}, **trust},
            "matchConditions": _MATCH_CONDITIONS,
            **webhook.fields,
        }
        if installation.watched:
            entry["namespaceSelector"] = _only_in(installation.watched)
        objects.append(webhook.api.build("", f"{installation.namespace}-admission", dict(PART_OF), webhooks=[entry]))
    return objects


def _validation(installation: Installation) -> Webhook:
    rules = [_writes_to(each.group, each.version, each.api.plural) for each in installation.kinds if each is not SWEEP]
    fields = _fields(rules, timeout_seconds=10)
    return Webhook(api=VALIDATING_WEBHOOKS, name="validate.daytwo.io", path="/validate", fields=fields)


def _injection() -> Webhook:
    fields = _fields([_writes_to("apps", "v1", "deployments")], timeout_seconds=5)
    fields["objectSelector"] = _all_but_our_servers()
    return Webhook(api=MUTATING_WEBHOOKS, name="inject.daytwo.io", path="/inject", fields=fields)


def _fields(rules: list[Json], timeout_seconds: int) -> Json:
    return {
        "rules": rules,
        "admissionReviewVersions": ["v1"],
        # An operator that is down must not hold up a Deployment, or the removal of a finalizer.
        "failurePolicy": "Ignore",
        "sideEffects": "None",
        "timeoutSeconds": timeout_seconds,
    }


def _writes_to(group: str, version: str, plural: str) -> Json:
    return {"apiGroups": [group], "apiVersions": [version], "resources": [plural], "operations": ["CREATE", "UPDATE"]}


def _all_but_our_servers() -> Json:
    """Selects every Deployment except those of Jaeger, of Ceph and of the operator itself."""
    kinds = [each.name for each in SERVED.values() if each.component in ("jaeger", "ceph") and each is not SWEEP]
    expressions = [{"key": KIND_LABEL, "operator": "NotIn", "values": kinds}]
    expressions += [{"key": key, "operator": "NotIn", "values": [value]} for key, value in PART_OF.items()]
    return {"matchExpressions": expressions}


def _only_in(namespaces: tuple[str, ...]) -> Json:
    return {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": list(namespaces)}]}
