"""A refusal gives the true reason, in the user's terms."""

import pytest

from tests.support.claims import claim, mover
from tests.support.cloud import SHARING, new_uuid


def explain(cloud, query):
    answer = cloud.post("/ext/explain", {"query": query}).json
    for suggestion in answer["suggestions"]:
        assert cloud.candidates(suggestion["query"]), suggestion
    return answer


def suggested(answer):
    return [suggestion["message"] for suggestion in answer["suggestions"]]


def gpu_host(cloud, cards=8, busy=0):
    host = cloud.add_host("gpu1", VCPU=8)
    cards = [cloud.add_host(parent=host, PGPU=1) for _ in range(cards)]
    for card in cards[:busy]:
        cloud.allocate(card, PGPU=1)


@pytest.mark.parametrize(
    ("query", "said"),
    [
        (
            "resources=VCPU:1,DISK_GB:1&member_of=rack",
            "draws on a pool that is not in aggregate rack",
        ),
        ("resources=VCPU:1,DISK_GB:1&member_of=!slow", "draws on a pool that is in aggregate slow"),
        ("resources=VCPU:1,DISK_GB:1&required=!CUSTOM_HDD", "draws on a pool that has CUSTOM_HDD"),
        (
            "resources1=PGPU:1&member_of1=rack",
            "has the resources on a provider that is not in aggregate rack",
        ),
        ("resources=VCPU:1&member_of=slow", "is not in aggregate slow"),
    ],
)
def test_the_provider_that_is_at_fault_is_blamed(sqlite_cloud, query, said):
    cloud = sqlite_cloud
    rack, slow, shared = cloud.add_aggregate("rack"), cloud.add_aggregate("slow"), new_uuid()
    host = cloud.add_host("cn1", VCPU=8, aggregates=[rack, shared])
    cloud.add_host(parent=host, PGPU=1)
    cloud.add_host(DISK_GB=9, traits=[SHARING, "CUSTOM_HDD"], aggregates=[shared, slow])

    assert explain(cloud, query)["summary"] == f"0 of 1 hosts fit: 1 {said}"


def test_an_amount_that_only_several_providers_have_is_to_be_asked_in_groups(sqlite_cloud):
    gpu_host(sqlite_cloud)

    answer = explain(sqlite_cloud, "resources=VCPU:2,PGPU:8")

    assert suggested(answer) == ["ask for PGPU in 8 groups of 1"]
    (hint,) = answer["hints"]
    assert (hint["code"], hint["provider"]["name"]) == ("split_amount", "gpu1")
    assert "PGPU:8x1" in hint["message"]


def test_repeats_are_a_short_way_to_write_groups(sqlite_cloud):
    gpu_host(sqlite_cloud)

    made = claim(sqlite_cloud, {"query": "resources=VCPU:2,PGPU:8x1"}).json

    assert len(made["members"][0]["allocations"]) == 9
    assert explain(sqlite_cloud, "resources=PGPU:2x1")["verdict"] == "not_now"


def test_repeats_keep_the_traits_of_their_group(sqlite_cloud):
    host = sqlite_cloud.add_host()
    for traits in (["CUSTOM_BIG"], ["CUSTOM_BIG"], []):
        sqlite_cloud.add_host(parent=host, PGPU=1, traits=traits)

    verdicts = [
        explain(sqlite_cloud, f"resources_G=PGPU:{n}x1&required_G=CUSTOM_BIG")["verdict"]
        for n in (2, 3)
    ]

    assert verdicts == ["fits", "never"]


def test_repeats_never_take_each_others_or_the_users_groups(sqlite_cloud):
    sqlite_cloud.add_host(PGPU=100)

    made = claim(sqlite_cloud, "resources=PGPU:2x1,PGPU:2x2&resources_PGPU_1=PGPU:10")

    (held,) = made.json["members"][0]["allocations"].values()
    assert held == {"resources": {"PGPU": 16}}


@pytest.mark.parametrize(("member_of", "verdict"), [("east", "fits"), ("!east", "never")])
def test_member_of_beside_nothing_but_repeats_is_still_of_the_host(
    sqlite_cloud, member_of, verdict
):
    host = sqlite_cloud.add_host(aggregates=[sqlite_cloud.add_aggregate("east")])
    for _ in range(2):
        sqlite_cloud.add_host(parent=host, PGPU=1)

    assert explain(sqlite_cloud, f"resources=PGPU:2x1&member_of={member_of}")["verdict"] == verdict


@pytest.mark.parametrize("count", [0, 257, 10**17])
def test_too_many_repeats_or_none_are_refused(sqlite_cloud, count):
    refused = sqlite_cloud.post("/ext/fit", {"query": f"resources=PGPU:{count}x1"}, status=400)

    assert f"PGPU:{count}x1" in refused.detail


@pytest.mark.parametrize("policy", ["none", "isolate"])
@pytest.mark.parametrize("cards", [8, 16])
def test_fewer_like_groups_are_one_suggestion(sqlite_cloud, policy, cards):
    gpu_host(sqlite_cloud, cards, busy=cards - 2)

    answer = explain(sqlite_cloud, f"resources=VCPU:1,PGPU:{cards}x1&group_policy={policy}")

    assert suggested(answer) == [f"ask for 2 PGPU, not {cards}"]
    assert "make-room" in answer["next_step"]


def test_no_suggestion_leaves_a_server_without_a_processor(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=8, MEMORY_MB=1024, DISK_GB=10)

    answer = explain(sqlite_cloud, "resources=PCPU:2,MEMORY_MB:512,DISK_GB:1")

    assert (answer["verdict"], suggested(answer)) == ("never", [])
    assert "next_step" not in answer


def test_a_move_that_lacks_memory_says_only_that(sqlite_cloud):
    cloud, shared = sqlite_cloud, [new_uuid()]
    old, _ = (cloud.add_host(VCPU=4, MEMORY_MB=size, aggregates=shared) for size in (1024, 100))
    pool = cloud.add_host(DISK_GB=9, traits=[SHARING], aggregates=shared)
    consumer = cloud.allocate({old: {"VCPU": 1, "MEMORY_MB": 512}, pool: {"DISK_GB": 1}})

    detail = claim(cloud, mover(consumer), status=409).detail

    assert "1 has too little free MEMORY_MB." in detail
    assert "group" not in detail
    assert "allow_same_host" not in detail
