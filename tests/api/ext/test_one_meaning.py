"""A rule means the same on every route, and no fallback drops it."""

import pytest

from placement.store import tables
from tests.support import databases
from tests.support.claims import claim, hosts_of, mover
from tests.support.cloud import SHARING, new_uuid

A, B = new_uuid(), new_uuid()


@pytest.mark.parametrize(
    "member_of",
    [[A], [B], [A, B], [f"in:{A},{B}"], [f"!{A}"], [f"!{B}"], [A, f"!{B}"], [B, f"!{A}"]],
    ids=range(8),
)
def test_capacity_reads_member_of_as_a_search_does(sqlite_cloud, member_of):
    cloud, amount = sqlite_cloud, 1
    for of_root in ([], [A], [B], [A, B]):
        root = cloud.add_host(aggregates=of_root)
        for of_child in ([], [A], [B], [A, B]):
            cloud.add_host(parent=root, VCPU=(amount := amount * 2), aggregates=of_child)
    query = "&".join(f"member_of={value}" for value in member_of)

    free = cloud.get(f"/ext/capacity?{query}").json["resources"]["VCPU"]["free"]

    assert free == cloud.get(f"/ext/fit?resources=VCPU:1&{query}").json["count"]


@pytest.mark.parametrize("strategy", ["spread", "pack"])
@pytest.mark.parametrize("affinity", ["any", "same_host"])
@pytest.mark.parametrize("pools_are_roots", [True, False])
def test_a_move_keeps_its_very_pool(sqlite_cloud, strategy, affinity, pools_are_roots):
    cloud, parent = sqlite_cloud, None if pools_are_roots else sqlite_cloud.add_host()
    _, pool = (
        cloud.add_host(parent=parent, DISK_GB=100, traits=[SHARING], aggregates=[link])
        for link in (A, B)
    )
    old, new = (cloud.add_host(VCPU=8, aggregates=[A, B]) for _ in range(2))
    for size in (
        2,
        64,
    ):  # Each strategy would prefer one of these, which reach only the other pool.
        cloud.allocate(cloud.add_host(VCPU=size + 2, aggregates=[A]), VCPU=2)
    cloud.allocate(new, VCPU=1)
    consumers = [cloud.allocate({old: {"VCPU": 1}, pool: {"DISK_GB": 9}}) for _ in range(2)]

    claim(cloud, *map(mover, consumers), strategy=strategy, affinity=affinity)

    kept = {new: {"VCPU": 1}, pool: {"DISK_GB": 9}}
    assert [cloud.allocations(consumer) for consumer in consumers] == [kept] * 2


def test_a_claim_learns_of_an_edit_in_sql_and_gives_the_true_reason(cloud):
    edited = cloud.add_host(VCPU=8)
    assert cloud.candidates("resources=VCPU:1")
    with databases.connect(cloud.database_url) as connection:
        connection.execute(tables.inventories.update().values(reserved=8))

    refused = claim(cloud, {"query": "resources=VCPU:1"}, status=409)

    assert refused.error_code == "placement.claim.no_fit"
    other = cloud.add_host(VCPU=1)
    assert hosts_of(claim(cloud, {"query": "resources=VCPU:1"})) == [other] != [edited]
