"""ElasticWeb's row in the table of kinds.

This folder is the smallest whole kind, and the model for a new one. Read it in this order:

    spec.py       what the user writes
    objects.py    the Kubernetes objects that follow from it
    record.py     what is remembered between runs
    state.py      what is observed in the cluster
    steps.py      the plans that apply and delete it
    component.py  its part in the playbooks `render`, `status` and `doctor`
    kinds.py      this file, which names all of that
"""

from __future__ import annotations

from .._core.kinds import NAMES_A_SERVICE
from .._core.lazy import Lazy
from .._engine.kind_rows import WRITE, Row, UnderTheOperator, rule
from .._kube import api_types as api

ELASTICWEB = Row(
    name="ElasticWeb",
    api_version="elasticweb.daytwo.io/v1",
    any_group=True,
    component_name="elasticweb",
    names=NAMES_A_SERVICE,
    spec=Lazy(__package__, "spec.ElasticWebSpec"),
    needs=Lazy(__package__, "component.needs"),
    render=Lazy(__package__, "component.render"),
    status=Lazy(__package__, "component.status"),
    examine=Lazy(__package__, "component.examine"),
    operator=UnderTheOperator(
        columns={"RealQPS": ".status.realQPS", "TotalQPS": ".spec.totalQPS"},
        children=(api.DEPLOYMENT, api.SERVICE),
        rights_in_namespace=[
            rule("apps", "deployments", WRITE),
            rule("autoscaling", "horizontalpodautoscalers", "list"),
        ],
        is_for_tenants=True,
    ),
)
