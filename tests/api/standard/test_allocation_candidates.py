"""`GET /allocation_candidates`. The search itself is tried at volume in `tests/search`."""

from collections import Counter
from collections.abc import Callable
from random import Random

import pytest

from tests.support import oracle
from tests.support.cloud import SHARING, Cloud
from tests.support.routes import NOBODY
from tests.support.worlds import AGGREGATES, CANDIDATE_VERSIONS, random_ask, random_world

PATH = "/allocation_candidates"
AVX = "HW_CPU_X86_AVX"
X, Y, _ = AGGREGATES
H1, N1, G1, N2, H2, S = (f"00000000-0000-4000-8000-00000000000{n}" for n in range(1, 7))
NAMES = {H1: "H1", N1: "N1", G1: "G1", N2: "N2", H2: "H2", S: "S"}
TWO_GROUPS = "resources1=VCPU:1&resources2=VCPU:1"

# Worked out from the rules one by one, so that they check the oracle's reading too.
EXAMPLES = {
    "resources=VCPU:1,DISK_GB:1": "H1+N1 H1+N2 H2+S N1+S N2+S",
    "resources=DISK_GB:1": "H1 S",
    f"resources=VCPU:1&required={AVX}": "",
    f"resources=VCPU:1,MEMORY_MB:1&required={AVX}": "H1+N1 H1+N2",
    f"resources=VCPU:1&root_required={AVX}": "N1 N2",
    f"resources=VCPU:1&required=!{AVX}": "H2 N1 N2",
    f"resources=VCPU:1&root_required=!{AVX}": "H2",
    f"resources=DISK_GB:500&root_required={AVX}": "S",
    f"resources=VCPU:1&member_of={X}": "H2 N1 N2",
    f"resources1=VCPU:1&member_of1={X}": "H2",
    f"resources=VCPU:1&member_of={X}&member_of={Y}": "",
    f"resources=VCPU:1&member_of=!{X}": "",
    f"resources1=VCPU:1&member_of1=!{X}": "N1 N2",
    f"resources=VCPU:1,DISK_GB:1&in_tree={N2}": "H1+N1 H1+N2",
    f"resources=VCPU:1&in_tree={H2}&resources1=DISK_GB:1": "H2+S",
    f"resources=DISK_GB:1&in_tree={S}&resources1=VCPU:1": "",
    f"resources=VCPU:1&in_tree={NOBODY}": "",
    f"{TWO_GROUPS}&group_policy=isolate": "N1+N2 N1+N2",
    f"{TWO_GROUPS}&group_policy=none&group_policy=isolate": "H2 N1 N1+N2 N1+N2 N2",
    "resources1=VCPU:3&resources2=VCPU:3&group_policy=none": "N1+N2 N1+N2",
    "resources_C=VCPU:1&resources_G=VGPU:1&group_policy=none&same_subtree=_C,_G": "G1+N1",
    "resources=DISK_GB:500&resources1=VCPU:1": "H2+S N1+S N2+S",
    "resources=VCPU:1&resources1=VCPU:1": "H2 N1 N1+N2 N1+N2 N2",
    f"resources_G=VGPU:1&required_R=!{AVX}&same_subtree=_G,_R&group_policy=isolate": "G1",
    f"resources_G=VGPU:1&required_R={AVX}&in_tree_R={H2}&same_subtree=_G,_R&group_policy=none": "",
    f"resources=VCPU:{2**63}": "",
    "resources=VGPU:1&resources=VCPU:9,VCPU:+%2B004+": "H2 N1 N2",
}


def add_example_cloud(cloud: Cloud) -> None:
    cloud.add_host(uuid=H1, traits=[AVX], aggregates=[X], MEMORY_MB=1024, DISK_GB=100)
    cloud.add_host(uuid=N1, parent=H1, aggregates=[Y], VCPU=4)
    cloud.add_host(uuid=G1, parent=N1, VGPU=2)
    cloud.add_host(uuid=N2, parent=H1, VCPU=4)
    cloud.add_host(uuid=H2, aggregates=[X], VCPU=4, MEMORY_MB=1024)
    cloud.add_host(uuid=S, traits=[SHARING], aggregates=[X], DISK_GB=1000)


def suppliers(cloud: Cloud, query: str, **options: object) -> str:
    found = cloud.candidates(query, **options)
    return " ".join(sorted("+".join(sorted(NAMES[uuid] for uuid in held)) for held in found))


def add_device_hosts(cloud: Cloud, hosts: int, devices: int) -> dict[str, str]:
    """Returns the host of each device."""
    roots = [cloud.add_host() for _ in range(hosts)]
    return {cloud.add_host(parent=root, PGPU=1): root for root in roots for _ in range(devices)}


def device_query(groups: int) -> str:
    return "".join(f"resources{n + 1}=PGPU:1&" for n in range(groups)) + "group_policy=none"


def test_the_worked_examples(cloud: Cloud) -> None:
    add_example_cloud(cloud)

    assert {query: suppliers(cloud, query) for query in EXAMPLES} == EXAMPLES
    assert suppliers(cloud, "resources=VCPU:1,DISK_GB:1", version="1.28") == "H2+S N1+S N2+S"


def test_every_version_agrees_with_the_oracle(cloud: Cloud) -> None:
    rng, total = Random(2), 0
    world = random_world(rng)
    world.load_into(cloud)

    for minor in CANDIDATE_VERSIONS * 5:
        ask = random_ask(rng, world, minor, most_groups=2)
        limit = rng.choice([None, 2]) if minor >= 16 else None
        reply = cloud.get(ask.path + (f"&limit={limit}" if limit else ""), version=ask.version)
        total += bool(oracle.check_reply(world, ask, reply.json, limit))
        assert "Placement-Truncated" not in reply.headers

    assert total > 25


def test_every_candidate_can_be_claimed_as_it_is(sqlite_cloud: Cloud) -> None:
    rng, claimed = Random(3), 0
    world = random_world(rng)
    world.load_into(sqlite_cloud)
    owner = {"project_id": "p", "user_id": "u", "consumer_generation": None, "consumer_type": "A"}

    for _ in range(40):
        reply = sqlite_cloud.get(f"{random_ask(rng, world).path}&limit=3")
        for candidate in reply.json["allocation_requests"]:
            sqlite_cloud.put(f"/allocations/{NOBODY}", candidate | owner, status=204)
            sqlite_cloud.delete(f"/allocations/{NOBODY}")
            claimed += 1

    assert claimed > 10


def test_a_sharing_child_brings_its_whole_tree_into_the_summaries(cloud: Cloud) -> None:
    host, owner = cloud.add_host(aggregates=[X], VCPU=1), cloud.add_host()
    traits = ["CUSTOM_A", SHARING]
    pool = cloud.add_host(parent=owner, traits=traits, aggregates=[X], IPV4_ADDRESS=1)

    summaries = cloud.get(f"{PATH}?resources=VCPU:1,IPV4_ADDRESS:1").json["provider_summaries"]

    assert summaries.keys() == {host, owner, pool}
    assert summaries[pool]["traits"] == [SHARING, "CUSTOM_A"], "standard traits come first"


@pytest.mark.parametrize(
    ("addition", "since"),
    [
        ("limit=1", 16),
        (f"required={AVX}", 17),
        (f"member_of={X}", 21),
        (f"required=!{AVX}", 22),
        (f"member_of={X}&member_of={Y}", 24),
        ("resources1=VCPU:1", 25),
        ("group_policy=none", 25),
        (f"in_tree={H1}", 31),
        (f"member_of=!in:{X},{Y}", 32),
        ("resources_a-B=VCPU:1", 33),
        (f"root_required={AVX}", 35),
        (f"required1={AVX}&same_subtree=1", 36),
        (f"required=in:{AVX},HW_NUMA_ROOT", 39),
    ],
)
def test_grammar_is_refused_before_its_version(
    sqlite_cloud: Cloud, addition: str, since: int
) -> None:
    path = f"{PATH}?resources=VCPU:1&{addition}"

    sqlite_cloud.get(path, version=f"1.{since - 1}", status=400)
    reply = sqlite_cloud.get(path, version=f"1.{since}")

    assert reply.json == {"allocation_requests": [], "provider_summaries": {}}


@pytest.mark.parametrize(
    ("minor", "query", "code", "cause"),
    [
        (24, "limit=1", None, "'resources' is a required property"),
        (25, "", None, "At least one request group"),
        (36, "", "missing_value", "There must be at least one resources"),
        (39, "resources%0A=VCPU:1", None, "does not match any of the regexes"),
        (39, f"resources{'x' * 65}=VCPU:1", None, "does not match any of the regexes"),
        (39, "resources=VCPU:1,", None, "Badly formed resources parameter"),
        (39, "resources=VCPU:0&resources=VCPU:1", None, "requires amount >= 1"),
        (39, "resources=VCPU:1&limit=0&limit=1", None, "Failed validating 'pattern'"),
        (39, "resources=VCPU:1&limit=1%0A", None, "Failed validating 'pattern'"),
        (39, "resources=VCPU:1&group_policy=x&group_policy=none", None, "'x' is not one of"),
        (39, TWO_GROUPS, None, 'The "group_policy" parameter is required'),
        (39, "resources=VCPU:1&in_tree=cn1", None, "'in_tree' parameter to be a format of uuid"),
        (39, f"resources=VCPU:1&member_of=in:{X},!{Y}", None, "contain valid UUID(s)"),
        (39, f"resources=VCPU:1&required=in:{AVX},!{SHARING}", None, "Expected 'required'"),
        (39, f"resources=VCPU:1&required={AVX},!{AVX}", None, f"found in required: {AVX}"),
        (39, f"resources=VCPU:1&root_required={AVX},!{AVX}", "bad_value", "Conflicting required"),
        (39, f"root_required={AVX}&root_required={AVX}", "duplicate_key", "only once"),
        (39, f"resources=VCPU:1&root_required=in:{AVX}", None, "root_required"),
        (35, f"resources=VCPU:1&required1={AVX}", None, "orphaned traits keys: required1"),
        (35, f"resources=VCPU:1&member_of3={X}", None, "orphaned member_of keys: member_of3"),
        (35, f"resources=VCPU:1&in_tree1={H1}", None, "All request groups must specify resources."),
        (36, f"resources=VCPU:1&required1={AVX}", "bad_value", "Resourceless suffixed group"),
        (
            39,
            "resources1=VCPU:1&same_subtree=1,2",
            "bad_value",
            "Real suffixes should be specified",
        ),
        (39, "resources1=VCPU:1&same_subtree=1,", "bad_value", "Empty string (unsuffixed group)"),
        (39, "resources=VCPU:1&root_required=!COW", None, "No such trait(s): COW"),
        (39, "resources=VGPU:99&resources1=COW:1", None, "Invalid resource class"),
        (39, f"resources=VCPU:1&member_of={X}&required=!COW", None, "No such trait(s): COW"),
    ],
)
def test_a_bad_query_is_named_even_if_nothing_could_match(
    sqlite_cloud: Cloud, minor: int, query: str, code: str | None, cause: str
) -> None:
    reply = sqlite_cloud.get(f"{PATH}?{query}", version=f"1.{minor}", status=400)

    assert cause in reply.detail
    assert reply.error_code == (f"placement.query.{code}" if code else "placement.undefined_code")


def test_many_like_devices_cost_few_steps(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud(conf={"limits": {"max_search_steps": 5000}})
    add_device_hosts(cloud, hosts=1, devices=8)

    found = [len(cloud.candidates(f"{device_query(groups)}&limit=1")) for groups in range(4, 10)]

    assert found == [1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({}, "&limit=20"),
        ({"randomize_allocation_candidates": True}, "&limit=20"),
        ({"max_allocation_candidates": 20}, ""),
        ({"max_allocation_candidates": 20}, "&limit=1000"),
    ],
)
def test_a_limit_is_shared_among_the_hosts(
    start_cloud: Callable[..., Cloud], options: dict, limit: str
) -> None:
    cloud = start_cloud(conf={"placement": options})
    host_of = add_device_hosts(cloud, hosts=5, devices=4)

    found = cloud.candidates(device_query(3) + limit)

    assert Counter(host_of[min(held)] for held in found) == dict.fromkeys(host_of.values(), 4)


def test_randomised_answers_differ_between_calls(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud(conf={"placement": {"randomize_allocation_candidates": True}})
    add_device_hosts(cloud, hosts=2, devices=2)

    drawn = {min(cloud.candidates("resources=PGPU:1&limit=1")[0]) for _ in range(100)}

    assert len(drawn) == 4


@pytest.mark.parametrize("limits", [{"max_answer_picks": 40}, {"max_search_steps": 2000}])
def test_a_search_that_reaches_a_bound_returns_what_it_has_and_says_so(
    start_cloud: Callable[..., Cloud], limits: dict[str, int]
) -> None:
    cloud = start_cloud(conf={"limits": limits})
    add_device_hosts(cloud, hosts=1, devices=8)

    cut = cloud.get(f"{PATH}?{device_query(4)}", status=200)
    whole = cloud.get(f"{PATH}?{device_query(4)}&limit=10")

    assert cut.headers["Placement-Truncated"] == "true"
    assert 10 <= len(cut.json["allocation_requests"]) < 8 * 7 * 6 * 5
    assert "Placement-Truncated" not in whole.headers


def test_a_bound_reached_with_nothing_found_is_not_called_no_fit(
    start_cloud: Callable[..., Cloud],
) -> None:
    cloud = start_cloud(conf={"limits": {"max_search_steps": 1}})
    add_device_hosts(cloud, hosts=1, devices=4)

    reply = cloud.get(f"{PATH}?{device_query(4)}", status=422)

    assert reply.error_code == "placement.search.too_complex"
    assert "max_search_steps" in reply.detail
