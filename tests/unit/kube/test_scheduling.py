import pytest

from plugins.module_utils._kube.pod_specs import Placement, Toleration
from plugins.module_utils._kube.scheduling import Node, in_terms, mismatch

NODE = Node("a", labels={"disks": "4"}, taints=({"key": "storage", "value": "ceph", "effect": "NoSchedule"},))


@pytest.mark.parametrize(
    ("operator", "values", "matches"),
    [
        ("In", ["4"], True),
        ("NotIn", ["4"], False),
        ("Exists", [], True),
        ("DoesNotExist", [], False),
        ("Gt", ["3"], True),
        ("Gt", ["4"], False),
        ("Lt", ["5"], True),
        ("Lt", ["many"], False),
    ],
)
def test_each_operator_means_what_it_means_to_the_scheduler(operator, values, matches):
    term = {"matchExpressions": [{"key": "disks", "operator": operator, "values": values}]}
    assert in_terms(NODE, [term]) == matches


def test_an_empty_term_matches_no_node():
    assert not in_terms(NODE, [{}])


@pytest.mark.parametrize(
    ("toleration", "is_tolerated"),
    [
        (Toleration(operator="Exists"), True),
        (Toleration(key="storage", value="ceph"), True),
        (Toleration(key="storage"), False),
        (Toleration(value="ceph"), False),
        (Toleration(key="other", operator="Exists"), False),
        (Toleration(operator="Exists", effect="NoExecute"), False),
    ],
)
def test_a_taint_rules_a_node_out_unless_it_is_tolerated(toleration, is_tolerated):
    assert mismatch(NODE, Placement(tolerations=(toleration,))) == ("" if is_tolerated else "has the taint storage")
