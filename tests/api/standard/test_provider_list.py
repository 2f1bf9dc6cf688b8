"""The filters of `GET /resource_providers`."""

from random import Random

import pytest

from tests.support import oracle
from tests.support.cloud import Cloud
from tests.support.routes import NOBODY
from tests.support.worlds import Ask, random_ask, random_world


def test_filters_look_at_each_provider_by_itself(cloud: Cloud) -> None:
    rng, matched = Random(1), 0
    world = random_world(rng)
    world.load_into(cloud)

    for _ in range(60):
        (group,) = random_ask(rng, world, most_groups=0).groups
        if rng.random() < 0.5:
            group.resources = {}
        expected = [
            node.uuid
            for node in world.nodes.values()
            if all(oracle.fits(node, name, n) for name, n in group.resources.items())
            and all(node.traits & clause for clause in group.required)
            and all(node.aggregates & clause for clause in group.member_of)
            and not (node.traits & group.forbidden or node.aggregates & group.not_member_of)
            and (not group.in_tree or node in world.tree(world.nodes[group.in_tree]))
        ]

        assert sorted(cloud.providers(Ask([group]).query)) == sorted(expected), group
        matched += 0 < len(expected) < len(world.nodes)

    assert matched > 15


def test_providers_are_listed_oldest_first_and_every_filter_must_hold(cloud: Cloud) -> None:
    z, a, m = (cloud.add_host(name) for name in "zam")

    assert cloud.providers() == cloud.providers("name=") == [z, a, m]
    assert cloud.providers(f"name=a&uuid={a}&in_tree={a}") == [a]
    for query in (f"name=a&uuid={z}", f"name=a&in_tree={z}", f"in_tree={NOBODY}", "name=b"):
        assert cloud.providers(query) == [], query


@pytest.mark.parametrize(
    ("query", "since"),
    [
        (f"member_of=in:{NOBODY},{NOBODY}", 3),
        ("resources=VCPU:1", 4),
        (f"in_tree={NOBODY}", 14),
        ("required=HW_NUMA_ROOT", 18),
        ("required=!HW_NUMA_ROOT", 22),
        (f"member_of={NOBODY}&member_of={NOBODY}", 24),
        (f"member_of=!{NOBODY}", 32),
        ("required=in:HW_NUMA_ROOT,HW_CPU_X86_AVX", 39),
    ],
)
def test_a_filter_is_refused_before_its_version(
    sqlite_cloud: Cloud, query: str, since: int
) -> None:
    sqlite_cloud.get(f"/resource_providers?{query}", version=f"1.{since - 1}", status=400)

    assert sqlite_cloud.providers(query, version=f"1.{since}") == []


def test_repeated_required_accumulates_from_1_39(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(traits=["HW_NUMA_ROOT"])
    query = "required=HW_CPU_X86_AVX&required=HW_NUMA_ROOT"

    assert sqlite_cloud.providers(query, version="1.38") == [host]
    assert sqlite_cloud.providers(query, version="1.39") == []


@pytest.mark.parametrize(
    "query", ["required=HW_NUMA_ROOT,!HW_NUMA_ROOT", f"resources=VCPU:{2**64}"]
)
def test_an_impossible_filter_is_no_error(sqlite_cloud: Cloud, query: str) -> None:
    sqlite_cloud.add_host(traits=["HW_NUMA_ROOT"], VCPU=4)

    assert sqlite_cloud.providers(query) == []


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("uuid=cow", "'cow' is not a 'uuid'"),
        ("in_tree=cow", "'cow' is not a 'uuid'"),
        ("member_of=cow", "Expected 'member_of' parameter to contain valid UUID(s)."),
        (f"member_of={NOBODY},{NOBODY}", "must be prefixed with the 'in:' or '!in:' keyword"),
        ("required=", "Expected 'required' parameter value of the form"),
        ("resources=", "Got: empty string."),
        ("resources=VCPU", "Got: VCPU."),
        ("resources=VCPU:x", "Requested resource VCPU expected positive integer amount."),
        ("resources=VCPU:0", "Requested resource VCPU requires amount >= 1."),
        ("name=nobody&resources=COW:1", "Invalid resource class in resources parameter"),
        (f"member_of={NOBODY}&required=!COW", "No such trait(s): COW."),
    ],
)
def test_a_bad_filter_is_named_even_if_another_matches_nothing(
    sqlite_cloud: Cloud, query: str, cause: str
) -> None:
    assert cause in sqlite_cloud.get(f"/resource_providers?{query}", status=400).detail
