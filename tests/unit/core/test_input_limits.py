"""The limits are lowered here, so that small input passes them. tests/bench/large_input.py tries the real ones."""

import json

import pytest

from plugins.module_utils._core import limits, sources
from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.sources import read_documents


@pytest.fixture
def low_limits(monkeypatch):
    for name, value in {
        "MAX_VALUES": 1000,
        "MAX_VALUES_IN_AN_OBJECT": 300,
        "MAX_OBJECTS": 50,
        "MAX_BYTES": 9000,
    }.items():
        monkeypatch.setattr(limits, name, value)
    monkeypatch.setattr(sources, "MAX_VALUES_IN_AN_OBJECT", 300)


def nested(value, depth):
    return nested([value], depth - 1) if depth else value


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize("as_given", [json.dumps, lambda body: body], ids=["text", "variable"])
@pytest.mark.parametrize(
    ("bodies", "limit"),
    [
        ([{"a": [0] * 400}], "keys and values in one object"),
        ([{"items": [{"a": 0}] * 200}], "keys and values in one object"),
        ([{"a": [0] * 200}] * 6, "keys and values in all"),
        ([{"a": 0}] * 51, "objects in all"),
        ([{"a": "b" * 5000}] * 2, "when written out"),
        ([{"a": nested([0] * 100, 60)}], "when written out"),
        ([{"a": nested("b\n" * 200, 30)}], "when written out"),
    ],
)
def test_input_past_a_limit_is_refused_however_it_is_spread(bodies, limit, as_given):
    with pytest.raises(InvalidInput, match=limit):
        read_documents([as_given(body) for body in bodies])


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize("as_given", [json.dumps, lambda body: body], ids=["text", "variable"])
def test_each_item_of_a_list_is_an_object_of_its_own(as_given):
    assert len(read_documents(as_given({"kind": "List", "items": [{"a": [0] * 200}] * 4}))) == 4


@pytest.mark.usefixtures("low_limits")
def test_an_alias_counts_at_the_depth_where_it_is_used():
    with pytest.raises(InvalidInput, match=r"aliases expand to .* when written out"):
        read_documents(f"a: &a {[0] * 100}\nb: {'[' * 60}*a{']' * 60}")


def test_a_field_deep_in_a_list_keeps_its_line():
    (_first, second) = read_documents("kind: List\nitems:\n- a: 1\n- a:\n    b:\n    - 1\n    - 2\n")
    assert [second.where(path) for path in [(), ("a", "b", 1), ("a", "b", 7)]] == [f"manifests:{n}" for n in (4, 7, 5)]
