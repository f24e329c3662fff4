"""Jaeger's row in the table of kinds."""

from __future__ import annotations

from .._core.kinds import NameRule
from .._core.lazy import Lazy
from .._engine.kind_rows import DAEMON_OBJECTS, LIST_SECRET_MAKERS, READ, WRITE, Phases, Row, UnderTheOperator, rule
from .._kube import api_types as api

_RIGHTS = (
    rule("", "configmaps serviceaccounts", WRITE),
    rule("", "namespaces", READ),
    # To see whether two pods can share a claim, and to ask a query server whether its storage answers.
    rule("", "persistentvolumeclaims pods/proxy", "get"),
    rule("apps", "deployments daemonsets", WRITE),
    rule("batch", "jobs cronjobs", WRITE),
    rule("autoscaling", "horizontalpodautoscalers", WRITE),
    rule("networking.k8s.io", "ingresses", WRITE),
    rule("route.openshift.io", "routes", WRITE),
    rule("route.openshift.io", "routes/custom-host", "create update"),
    rule("kafka.strimzi.io", "kafkas kafkanodepools kafkausers", WRITE),
    rule("elasticsearch.k8s.elastic.co", "elasticsearches", WRITE),
    rule("logging.openshift.io", "elasticsearches", WRITE),
    *LIST_SECRET_MAKERS,
)

JAEGER = Row(
    name="Jaeger",
    api_version="jaegertracing.io/v1",
    component_name="jaeger",
    names=NameRule(200, "the names of its Services and other objects begin with it", dots=True, letter_first=True),
    spec=Lazy(__package__, "spec.jaeger.JaegerSpec"),
    needs=Lazy(__package__, "component.needs"),
    render=Lazy(__package__, "component.render"),
    status=Lazy(__package__, "reports.status.status"),
    examine=Lazy(__package__, "reports.examination.examine"),
    admit=Lazy(__package__, "admission.admit"),
    operator=UnderTheOperator(
        phases=Phases(ready="Running"),
        columns={"Version": ".status.version", "Strategy": ".status.strategy", "Storage": ".status.storage"},
        children=(*DAEMON_OBJECTS, api.DAEMON_SET, api.CRON_JOB, api.INGRESS, api.AUTOSCALER, api.SERVICE_ACCOUNT),
        rights_in_namespace=_RIGHTS,
        is_for_tenants=True,
    ),
)
