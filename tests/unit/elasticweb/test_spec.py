from hypothesis import example, given
from hypothesis import strategies as st

from plugins.module_utils._elasticweb.spec import ElasticWebSpec


@given(st.integers(1, 2**31 - 1), st.integers(0, 2**31 - 1))
@example(500, 800)
@example(500, 1000)
@example(500, 0)
def test_replicas_are_the_fewest_that_carry_the_load(single, total):
    replicas = ElasticWebSpec(image="a", port=30000, single_pod_qps=single, total_qps=total).replicas
    assert replicas * single >= total > (replicas - 1) * single
