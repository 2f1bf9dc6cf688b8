import pytest

from tests.support.cloud import SHARING, Cloud, allocation_body, new_uuid
from tests.support.reading import DAY, HOUR, every, make_older
from tests.support.services import LocalCloud


def listed(cloud: Cloud, query: str = "") -> list[str]:
    return [consumer["uuid"] for consumer in every(cloud, f"/ext/consumers?{query}", "consumers")]


def add_untyped(cloud: Cloud, provider: str, project_id: str) -> str:
    uuid, body = new_uuid(), allocation_body({provider: {"VCPU": 1}}, project_id=project_id)
    del body["consumer_type"]
    cloud.put(f"/allocations/{uuid}", body, version="1.37")
    return uuid


def test_a_consumer_comes_with_its_owner_age_and_named_providers(cloud: LocalCloud) -> None:
    root = cloud.add_host("cn1", VCPU=8)
    card = cloud.add_host("card", parent=root, VGPU=2)
    uuid = cloud.allocate({root: {"VCPU": 1}}, project_id="p", user_id="u")
    cloud.allocate(
        {root: {"VCPU": 2}, card: {"VGPU": 1}}, consumer=uuid, project_id="p", user_id="u"
    )
    make_older(cloud, DAY, uuid)

    (shown,) = cloud.get("/ext/consumers").json["consumers"]

    assert DAY <= shown.pop("age") < DAY + HOUR
    assert shown.pop("created_at") <= shown.pop("updated_at")
    assert shown.pop("rules")["query"] is None
    host = {"uuid": root, "name": "cn1"}
    assert shown == {
        "uuid": uuid,
        "project_id": "p",
        "user_id": "u",
        "consumer_type": "INSTANCE",
        "generation": cloud.consumer_generation(uuid),
        "claim": None,
        "allocations": {
            root: {"name": "cn1", "root": host, "resources": {"VCPU": 2}},
            card: {"name": "card", "root": host, "resources": {"VGPU": 1}},
        },
    }


def test_each_filter_selects_consumers_and_shows_all_that_they_hold(cloud: LocalCloud) -> None:
    root, other = cloud.add_host("cn1", VCPU=8), cloud.add_host("cn2", VCPU=8)
    card = cloud.add_host("card", parent=root, VGPU=2)
    pool = cloud.add_host("nfs", DISK_GB=10, traits=[SHARING])
    a = cloud.allocate({card: {"VGPU": 1}, pool: {"DISK_GB": 1}}, project_id="P", user_id="u")
    b = cloud.allocate(root, VCPU=1, project_id="p", consumer_type="MIGRATION")
    c = add_untyped(cloud, other, "p")
    make_older(cloud, 2 * HOUR, a)
    expected = {
        "": [a, b, c],
        "sort=newest": [c, b, a],
        f"consumer={b.upper()}": [b],
        "project_id=p": [b, c],
        "user_id=u": [a],
        "consumer_type=MIGRATION": [b],
        "consumer_type=unknown": [c],
        "provider=cn1": [b],
        f"provider={pool}": [a],
        "host=card": [a, b],
        "host=cn1&project_id=p": [b],
        f"older_than={HOUR}": [a],
        f"newer_than={HOUR}": [b, c],
        "project_id=%27%25": [],
    }

    assert {query: listed(cloud, query) for query in expected} == expected
    page = cloud.get("/ext/consumers?host=cn1&limit=1").json
    assert (page["total"], set(page["consumers"][0]["allocations"])) == (2, {card, pool})


@pytest.mark.parametrize("sort", ["oldest", "newest"])
def test_paging_survives_equal_ages_and_deleted_markers(cloud: Cloud, sort: str) -> None:
    # Enough that the first pages come from the index, and the later ones from a sort.
    host, expected = cloud.add_host(VCPU=40), []
    for _ in range(2):
        twins = sorted(new_uuid() for _ in range(19))
        cloud.post("/allocations", dict.fromkeys(twins, allocation_body({host: {"VCPU": 1}})))
        expected += twins

    cloud.allocate(cloud.add_host(VCPU=1), VCPU=1)

    seen, path = [], f"/ext/consumers?sort={sort}&limit=3&provider={host}"
    while path:
        page = cloud.get(path).json
        seen += [consumer["uuid"] for consumer in page["consumers"]]
        cloud.delete(f"/allocations/{seen[-1]}")
        path = page["next"]

    assert seen == (expected if sort == "oldest" else expected[::-1])


def test_the_summary_adds_up_by_project_and_type(cloud: Cloud) -> None:
    first, second = cloud.add_host("a", VCPU=8, DISK_GB=9), cloud.add_host("b", VCPU=8)
    cloud.allocate({first: {"VCPU": 1, "DISK_GB": 5}, second: {"VCPU": 2}}, project_id="p")
    cloud.allocate(second, VCPU=4, project_id="p")
    cloud.allocate(first, VCPU=2, project_id="o")
    add_untyped(cloud, first, "p")

    def summary(query: str) -> list[tuple]:
        usages = cloud.get(f"/ext/consumers/summary?{query}").json["usages"]
        return [tuple(usage.values()) for usage in usages]

    assert summary("") == [
        ("o", "INSTANCE", 1, {"VCPU": 2}),
        ("p", "INSTANCE", 2, {"VCPU": 7, "DISK_GB": 5}),
        ("p", "unknown", 1, {"VCPU": 1}),
    ]
    assert summary("host=b") == [("p", "INSTANCE", 2, {"VCPU": 7, "DISK_GB": 5})]


@pytest.mark.parametrize(
    "stock", [{"VGPU": 4}, {"VGPU": 4, "VCPU": 4}, {"VCPU": 4, "DISK_GB": 4, "CUSTOM_A": 4}]
)
def test_the_summary_adds_up_rare_classes_as_it_does_common_ones(
    cloud: Cloud, stock: dict[str, int]
) -> None:
    host, expected = cloud.add_host(**stock), {}
    for name in stock:
        for amount in (1, 2):
            cloud.allocate({host: {name: amount}}, project_id=name)
        expected[name] = {name: 3}
    cloud.allocate({host: dict.fromkeys(stock, 1)}, project_id="all")

    usages = cloud.get("/ext/consumers/summary").json["usages"]

    found = {usage["project_id"]: usage["resources"] for usage in usages}
    assert found == {**expected, "all": dict.fromkeys(stock, 1)}


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("marker=1:%C3%A9", "marker"),
        ("marker=inf:x", "marker"),
        ("provider=nowhere", "nowhere"),
        ("older_than=1d", "integer"),
        ("project_id=%00", "NUL"),
    ],
)
def test_a_bad_query_is_told_its_cause(sqlite_cloud: Cloud, query: str, cause: str) -> None:
    assert cause in sqlite_cloud.get(f"/ext/consumers?{query}", status=400).detail
