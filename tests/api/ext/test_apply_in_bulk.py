"""Applies that name aggregates, declare ranges of hosts, and select hosts."""

import pytest

from placement import engine
from placement.model.selection import Selection
from placement.services.apply import applying
from tests.support.applying import apply, uuid_of
from tests.support.cloud import new_uuid

RACKS = [{"names": "rack[1-2]", "kind": "rack"}]


def named(cloud) -> dict:
    listed = cloud.get("/ext/aggregates").json["aggregates"]
    return {each["name"]: (each["kind"], each["hosts"]) for each in listed}


def hosts(cloud, query: str = "") -> list[str]:
    return [host["name"] for host in cloud.get(f"/ext/hosts?{query}").json["hosts"]]


def selected(cloud, **selection) -> list[str]:
    reply = apply(cloud, {"select": selection, "traits": ["CUSTOM_SEEN"]}, dry_run=True).json
    assert [change["provider"] for change in reply["changes"]] == reply["selected"]
    return sorted(host["name"] for host in reply["selected"])


def warnings(reply) -> list[tuple[str, str]]:
    return [(warning["code"], warning["message"]) for warning in reply.json["warnings"]]


@pytest.fixture
def racked(sqlite_cloud):
    gpu = {"name": "gpu", "inventories": {"PGPU": 1}, "traits": ["CUSTOM_GPU"]}
    host = {"inventories": {"VCPU": 8}}
    pool = {"inventories": {"DISK_GB": 9}, "traits": ["MISC_SHARES_VIA_AGGREGATE"]}
    apply(
        sqlite_cloud,
        {**host, "names": "r1-cn[01-02]", "aggregates": ["rack1"]},
        {**host, "names": "r2-cn[01-02]", "aggregates": ["rack2"], "children": [gpu]},
        {**pool, "name": "r1-nas", "aggregates": ["rack1"]},
        aggregates=RACKS,
    )
    return sqlite_cloud


def test_one_apply_names_aggregates_declares_hosts_and_selects_among_them(cloud) -> None:
    cloud.add_host("old", VCPU=2)
    entries = [
        {"select": {"member_of": ["rack2"]}, "inventories": {"VCPU": {"reserved": 2}}},
        {"names": "cn[1-2]", "inventories": {"VCPU": 8}, "aggregates": ["rack2"]},
        {"name": "old", "aggregates": ["rack1"]},
    ]

    rehearsed = apply(cloud, *entries, aggregates=RACKS, dry_run=True).json
    assert (rehearsed["changed"], named(cloud)) == (True, {})
    first = apply(cloud, *entries, aggregates=RACKS).json

    assert named(cloud) == {"rack1": ("rack", 1), "rack2": ("rack", 2)}
    assert sorted(first["aggregate_names"].values()) == ["rack1", "rack2"]
    vcpu = cloud.inventories(uuid_of(cloud, "cn2"))["VCPU"]
    assert (vcpu["total"], vcpu["reserved"]) == (8, 2)
    assert apply(cloud, *entries, aggregates=RACKS).json["changed"] is False
    assert selected(cloud, member_of=["rack1"]) == ["old"]


def test_aggregates_are_renamed_swapped_and_forgotten_and_keep_their_members(racked) -> None:
    one, two = (each["uuid"] for each in racked.get("/ext/aggregates").json["aggregates"])
    swap = [{"uuid": one, "name": "rack2"}, {"uuid": two, "name": "rack1", "kind": None}]

    racked.post("/ext/apply", {"aggregates": swap})
    assert [named(racked)[name][0] for name in ("rack1", "rack2")] == [None, "rack"]
    assert selected(racked, member_of=["rack1"]) == ["r2-cn01", "r2-cn02"]

    forget = {"aggregates": [{"name": "rack1", "absent": True}]}
    assert [racked.post("/ext/apply", forget).json["changed"] for _ in range(2)] == [True, False]
    assert racked.aggregates(uuid_of(racked, "r2-cn01")) == {two}


def test_a_name_that_a_rival_creates_meanwhile_is_joined_and_not_doubled(
    sqlite_cloud, monkeypatch
) -> None:
    rival, real = new_uuid(), applying._Write.__init__

    def after_the_survey(*arguments) -> None:
        sqlite_cloud.put(f"/ext/aggregates/{rival}", {"name": "rack1"})
        real(*arguments)

    monkeypatch.setattr(applying._Write, "__init__", after_the_survey)
    apply(sqlite_cloud, {"name": "cn1", "aggregates": ["rack1"]}, aggregates=[{"name": "rack1"}])

    assert sqlite_cloud.aggregates(uuid_of(sqlite_cloud, "cn1")) == {rival}


def test_naming_through_apply_needs_the_rule_for_naming(start_cloud) -> None:
    cloud = start_cloud(policy={"placement:ext:aggregates:update": "!"})

    assert "aggregates:update" in apply(cloud, aggregates=RACKS, status=403).detail


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("cn[08-10]", ["cn08", "cn09", "cn10"]),
        ("cn[9-10,3]", ["cn10", "cn3", "cn9"]),
        ("r[1-2][a-b].dc", ["r1a.dc", "r1b.dc", "r2a.dc", "r2b.dc"]),
        (["a[1]", "b"], ["a1", "b"]),
    ],
)
def test_a_range_declares_each_of_its_names(sqlite_cloud, names, expected) -> None:
    apply(sqlite_cloud, {"names": names})

    assert hosts(sqlite_cloud) == expected


def test_the_children_of_like_hosts_are_named_after_their_parents(sqlite_cloud) -> None:
    numa = {"names": "n[0-1]", "children": [{"name": "gpu.{parent}"}]}

    apply(sqlite_cloud, {"names": "cn[1-2]", "children": [numa]})

    tree = sqlite_cloud.get("/ext/hosts/cn2").json["providers"]
    assert {p["name"] for p in tree} == {"cn2", "cn2_n0", "gpu.cn2_n0", "cn2_n1", "gpu.cn2_n1"}


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"hosts": ["r1-*"]}, ["r1-cn01", "r1-cn02"]),
        ({"hosts": ["r1-nas", "r2-cn01"]}, ["r1-nas", "r2-cn01"]),
        ({"member_of": ["rack1"]}, ["r1-cn01", "r1-cn02"]),
        ({"member_of": ["!rack1"], "hosts": ["*01"]}, ["r2-cn01"]),
        ({"traits": ["CUSTOM_GPU"]}, ["r2-cn01", "r2-cn02"]),
        ({"traits": ["!CUSTOM_GPU"], "member_of": ["in:rack1,rack2"]}, ["r1-cn01", "r1-cn02"]),
    ],
)
def test_a_selection_means_the_hosts_for_which_all_its_parts_hold(
    racked, selection, expected
) -> None:
    with racked.application.service.mirror.current() as index:
        for_plans = engine.select_hosts(index, Selection(**selection))

    assert selected(racked, **selection) == sorted(host.name for host in for_plans) == expected


def test_a_selection_overrides_earlier_entries_and_can_add_children_or_retire(racked) -> None:
    apply(
        racked,
        {"select": {"member_of": ["rack2"]}, "absent": True},
        {"select": {"hosts": ["*"]}, "traits": ["CUSTOM_NEW"]},
        {"select": {"hosts": ["r1-cn01"]}, "traits": ["!CUSTOM_NEW"], "children": [{"name": "x"}]},
    )

    assert hosts(racked, "trait=CUSTOM_NEW") == ["r1-cn02"]
    assert racked.get("/ext/hosts/r1-cn01_x").json["name"] == "r1-cn01"


@pytest.mark.parametrize(
    ("entry", "place", "cause"),
    [
        ({"select": {"hosts": ["r1-cn01", "r1-cn2"]}}, "select.hosts[1]", "mean r1-cn02?"),
        ({"select": {"hosts": ["r1-*", "r9-*"]}}, "select.hosts[1]", "matches the pattern"),
        ({"select": {"hosts": ["r2-cn01_gpu"]}}, "select.hosts[0]", "only a part of the host"),
        ({"select": {"hosts": ["r1-*"], "member_of": ["rack2"]}}, "select", "No host matches"),
        ({"select": {"member_of": ["rakc1"]}}, "select", "mean rack"),
        ({"select": {"traits": ["!CUSTOM_GUP"]}}, "select.traits", "mean CUSTOM_GPU?"),
        ({"select": {}}, "select", "needs hosts"),
        ({"select": {"hosts": ["*"]}, "name": "x"}, "name", "not both"),
        ({"name": "x", "children": [{"select": {"hosts": ["*"]}}]}, "children[0].select", "among"),
        ({"names": "x[1-9]", "aggregates": ["rak1"]}, "aggregates[0]", "mean rack1?"),
        ({"names": "x[1-9]", "parent": "nobody"}, "parent", "No provider"),
        ({"names": "x[1-2]", "generation": 0}, "generation", "stands for many"),
        ({"names": "x[9-1]"}, "names", "backwards"),
        ({"names": "x[1-2"}, "names", "bracket"),
        ({"names": "x{01..20}"}, "names", "braces"),
        ({"names": "x[1-2] y[1-2]"}, "names", "a space between ranges"),
        ({"names": "x[1..2]"}, "names", "not a range"),
    ],
)
def test_a_mistake_in_an_entry_for_many_is_told_once_at_its_place(
    racked, entry, place, cause
) -> None:
    detail = apply(racked, entry, status=400).detail

    assert detail.startswith(f"Nothing was applied: 1 mistake. providers[0].{place}: ")
    assert cause in detail


@pytest.mark.parametrize(
    "body",
    [
        {"providers": [{"names": "a[0-999999999][0-999999999]"}]},
        {"providers": [{"names": "a[1-9999]", "traits": [f"CUSTOM_{n}" for n in range(200)]}]},
        {"providers": [{"select": {"hosts": [f"{n}*" for n in range(1001)]}}]},
        {"aggregates": [{"names": "a[0-999999999]"}]},
    ],
)
def test_a_short_body_cannot_stand_for_endless_work(sqlite_cloud, body) -> None:
    refused = sqlite_cloud.post("/ext/apply", body, status=400)

    assert refused.error_code == "placement.limit.exceeded"


@pytest.mark.parametrize("name", ["r1-cn2", "R1-CN02", "r1_cn02", "r1-cn02.example.org"])
def test_a_new_host_that_is_named_nearly_as_an_old_one_gets_a_warning(racked, name) -> None:
    ((code, message),) = warnings(apply(racked, {"name": name, "inventories": {"VCPU": 9}}))

    assert (code, "r1-cn02 exists" in message) == ("similar_name", True)


def test_a_new_host_with_nothing_to_give_gets_a_warning_and_an_ordinary_one_none(racked) -> None:
    mistyped = {"name": "r1-cm02", "traits": ["COMPUTE_STATUS_DISABLED"]}
    ordinary = {"name": "r1-cn20", "inventories": {"VCPU": 8}, "children": [{"name": "numa"}]}

    ((code, message),) = warnings(apply(racked, mistyped, ordinary))

    assert (code, message.endswith("Did you mean r1-cn02?")) == ("empty_host", True)


@pytest.fixture
def model(cloud):
    gpu = {"name": "gpu0", "inventories": {"VGPU": 4}, "traits": ["CUSTOM_A100"]}
    numa = {"name": "cn7_numa0", "inventories": {"PCPU": 8}, "children": [gpu]}
    host = {
        "name": "cn7.example",
        "inventories": {"VCPU": {"total": 16, "allocation_ratio": 2.0}},
        "traits": ["CUSTOM_FAST", "COMPUTE_STATUS_DISABLED"],
        "aggregates": ["rack1"],
        "children": [numa],
    }
    apply(cloud, host, aggregates=RACKS)
    cloud.allocate(uuid_of(cloud, "cn7.example"), VCPU=3)


def test_like_copies_a_tree_enabled_and_empty_under_the_entrys_own_keys(cloud, model):
    entry = {
        "names": "new[1-2].example",
        "like": "cn7.example",
        "inventories": {"VCPU": {"total": 32}},
        "aggregates": ["!rack1", "rack2"],
    }
    card = {"name": "new2.example_gpu0", "inventories": {"VGPU": {"total": 8}}}

    apply(cloud, entry, card)

    root, numa, gpu = (uuid_of(cloud, f"new2{n}") for n in (".example", "_numa0", ".example_gpu0"))
    assert cloud.providers(f"in_tree={root}") == [root, numa, gpu]
    assert cloud.provider(gpu)["parent_provider_uuid"] == numa
    assert (cloud.traits(root), cloud.traits(gpu)) == ({"CUSTOM_FAST"}, {"CUSTOM_A100"})
    assert cloud.inventories(root)["VCPU"].items() >= {"total": 32, "allocation_ratio": 2}.items()
    assert (cloud.inventories(gpu)["VGPU"]["total"], cloud.usages(root)) == (8, {"VCPU": 0})
    assert named(cloud) == {"rack1": ("rack", 1), "rack2": ("rack", 2)}
    assert not apply(cloud, entry, card).json["changed"]


def test_a_copy_may_replace_its_model_and_be_selected_and_the_same_again_changes_nothing(cloud):
    cloud.add_host("old", VCPU=8)
    entries = [
        {"name": "old", "absent": True},
        {"name": "new", "like": "old"},
        {"select": {"hosts": ["n*"]}, "inventories": {"VCPU": {"reserved": 1}}},
    ]

    apply(cloud, *entries)

    assert (hosts(cloud), cloud.inventories(uuid_of(cloud, "new"))["VCPU"]["total"]) == (["new"], 8)
    assert not apply(cloud, *entries).json["changed"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"name": "new", "like": "cn7.exampel"}, "Did you mean cn7.example?"),
        ({"name": "new", "like": "cn7_numa0"}, "only a part"),
        ({"name": "cn7.other", "like": "cn7.example"}, "'cn7_numa0', which exists"),
        ({"select": {"hosts": ["cn*"]}, "like": "cn7.example"}, "cannot be in"),
    ],
)
def test_a_bad_like_is_a_mistake(cloud, model, entry, cause):
    (mistake,) = apply(cloud, entry, status=400).json["errors"][0]["mistakes"]

    assert mistake["path"] == ["providers", 0, "like"]
    assert cause in mistake["message"]


def test_copies_count_towards_the_size_of_an_apply(cloud, model):
    entry = {"names": "new[1-60000]", "like": "cn7.example"}

    assert apply(cloud, entry, status=400).error_code == "placement.limit.exceeded"
