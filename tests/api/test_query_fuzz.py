from collections import Counter

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.support import fuzzing
from tests.support.cloud import SHARING
from tests.support.queries import HOST, RACK, queries

VERSIONS = st.just(39) | st.integers(10, 39)


# The thread that records refusals may use it while a query is being drawn.
@pytest.mark.filterwarnings("ignore:Do not use the `random` module")
@pytest.mark.parametrize(
    ("path", "examples"), [("/allocation_candidates", 200), ("/ext/explain", 60), ("/ext/fit", 60)]
)
def test_no_query_is_a_server_error(sqlite_cloud, path, examples):
    cloud, statuses = sqlite_cloud, Counter()
    cloud.add_host(uuid=HOST, aggregates=[RACK], traits=["HW_CPU_X86_AVX2"], VCPU=8)
    cloud.add_host(parent=HOST, traits=["HW_NUMA_ROOT"], VCPU=4, VGPU=2)
    cloud.add_host(parent=HOST, VGPU={"total": 2**31 - 1, "allocation_ratio": 1e30})
    cloud.add_host(aggregates=[RACK], traits=[SHARING], DISK_GB=100)

    @seed(fuzzing.SEED)
    @settings(max_examples=examples * fuzzing.SCALE, deadline=None, database=None)
    @given(queries(), VERSIONS)
    def ask(query, minor):
        reply = cloud.get(f"{path}?{query}", version=f"1.{minor}", status=(200, 400, 422))
        statuses[reply.status] += 1

    ask()

    assert min(statuses[200], statuses[400]) >= examples / 20, (
        "The queries should fall on both sides."
    )
