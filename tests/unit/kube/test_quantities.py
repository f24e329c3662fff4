from decimal import Decimal

import pytest

from plugins.module_utils._kube.quantities import quantity


@pytest.mark.parametrize(
    ("text", "value"),
    [("500m", "0.5"), ("1.5Gi", 3 * 2**29), ("1e3", 1000), ("1E", 10**18), ("+.5k", 500), ("2.", 2), (0.25, "0.25")],
)
def test_quantities(text, value):
    assert quantity(text) == Decimal(value)


@pytest.mark.parametrize("text", [None, "", "-1", "NaN", "Infinity", "1_000", " 1", "1K", "1mi", "1e999", "1e3Gi"])
def test_what_kubernetes_refuses_and_what_is_negative_is_no_quantity(text):
    assert quantity(text) is None
