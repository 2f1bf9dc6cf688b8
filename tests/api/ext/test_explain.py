"""`/ext/explain`. That it agrees with brute force is tested on the index, in `tests/engine`."""

from collections.abc import Callable
from typing import Any

import pytest

from tests.support.cloud import SHARING, Cloud, new_uuid

AVX2, DISABLED = "HW_CPU_X86_AVX2", "COMPUTE_STATUS_DISABLED"
ZONE = "a99e6a7e-0000-4000-8000-000000000001"
MAGIC = "resources=CUSTOM_MAGIC:1,MEMORY_MB:512,VCPU:1"


def explain(cloud: Cloud, query: str) -> dict[str, Any]:
    answer = cloud.get(f"/ext/explain?{query}").json
    counted = sum(reason["hosts"] for reason in answer["reasons"])
    assert answer["matching_hosts"] + counted == answer["hosts"]
    for suggestion in answer["suggestions"]:
        assert cloud.candidates(suggestion["query"]), suggestion
    return answer


def tally(answer: dict[str, Any]) -> dict[tuple[str, str, str], int]:
    return {(r["code"], r["group"], r["subject"]): r["hosts"] for r in answer["reasons"]}


def suggested(answer: dict[str, Any]) -> list[str]:
    return [suggestion["message"] for suggestion in answer["suggestions"]]


def test_each_host_is_counted_under_its_first_reason(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    for _ in range(3):
        cloud.add_host(MEMORY_MB=1024, traits=[DISABLED])
    for name, used in (("gpu-06", 8000), ("gpu-07", 2048)):
        cloud.allocate(cloud.add_host(name, MEMORY_MB=8192, VGPU=2), MEMORY_MB=used)
    cloud.add_host("off", MEMORY_MB=1024, VGPU=2, traits=[DISABLED])
    cloud.add_host("pool", DISK_GB=100, traits=[SHARING])

    answer = explain(cloud, f"resources=MEMORY_MB:8192,VGPU:1&root_required=!{DISABLED}")

    assert answer["verdict"] == "not_now"
    assert answer["summary"] == (
        f"0 of 6 hosts fit: 3 have no VGPU, 2 have too little free MEMORY_MB, 1 has {DISABLED}"
    )
    nearest = {host["name"]: host["reasons"] for host in answer["nearest"]}
    assert list(nearest)[:3] == ["gpu-07", "gpu-06", "off"]
    assert nearest["gpu-07"] == [
        {
            "code": "insufficient_capacity",
            "group": "",
            "subject": "MEMORY_MB",
            "requested": 8192,
            "available": 6144,
            "message": "has too little free MEMORY_MB (8192 asked, 6144 free)",
        }
    ]
    assert [r["code"] for r in nearest["off"]] == ["forbidden_trait", "insufficient_capacity"]
    assert answer["suggestions"][0] == {
        "message": "ask for 6144 MEMORY_MB",
        "query": f"resources=MEMORY_MB:6144,VGPU:1&root_required=!{DISABLED}",
        "matching_hosts": 1,
    }


def add_numa_host(cloud: Cloud) -> None:
    """Only the first node has memory and AVX2, and only the second a GPU and an SSD."""
    disk = {"total": 100, "min_unit": 10, "max_unit": 50, "step_size": 5}
    root = cloud.add_host("cn1", DISK_GB=disk, aggregates=[ZONE])
    cloud.add_host(parent=root, VCPU=4, MEMORY_MB=1024, traits=[AVX2])
    cloud.add_host(parent=cloud.add_host(parent=root, VCPU=4, traits=["STORAGE_DISK_SSD"]), VGPU=1)


THREE_GROUPS = "resources1=VCPU:{0}&resources2=VCPU:{0}&resources3=VCPU:{0}&group_policy={1}"
ELSEWHERE = "00000000-0000-4000-8000-000000000000"
REASONS = {
    f"resources=VCPU:1&in_tree={ELSEWHERE}": ("not_in_tree", "", ELSEWHERE, "drop in_tree"),
    f"resources1=VCPU:1&member_of1={ZONE}": (
        *("not_in_aggregate", "1", ZONE),
        f"drop aggregate {ZONE} from member_of1",
    ),
    f"resources=VCPU:1&member_of=!{ZONE}": (
        *("forbidden_aggregate", "", ZONE),
        f"allow aggregate {ZONE}",
    ),
    "resources=VCPU:1&resources_F=FPGA:1": (
        *("no_inventory", "_F", "FPGA"),
        "ask for no FPGA in group _F",
    ),
    f"resources=VGPU:1&required={AVX2}": ("missing_trait", "", AVX2, f"do without {AVX2}"),
    f"resources=MEMORY_MB:1&required=!{AVX2}": ("forbidden_trait", "", AVX2, f"allow {AVX2}"),
    "resources=DISK_GB:5": ("min_unit", "", "DISK_GB", "ask for 10 DISK_GB"),
    "resources=DISK_GB:60": ("max_unit", "", "DISK_GB", "ask for 50 DISK_GB"),
    "resources=DISK_GB:23": ("step_size", "", "DISK_GB", "ask for 20 DISK_GB"),
    "resources=VCPU:6": ("insufficient_capacity", "", "VCPU", "ask for 4 VCPU"),
    f"resources=VCPU:{10**30}": ("max_unit", "", "VCPU", "ask for 4 VCPU"),
    "resources1=VCPU:1,DISK_GB:10": (
        *("split_across_providers", "1", "VCPU,DISK_GB"),
        "move resources1 to the unsuffixed group",
    ),
    f"resources=VCPU:1&required={AVX2},STORAGE_DISK_SSD": (
        *("split_across_providers", "", "VCPU"),
        "do without STORAGE_DISK_SSD",
    ),
    THREE_GROUPS.format(1, "isolate"): ("isolate", "", "1,2,3", "use group_policy=none"),
    "resources_M=MEMORY_MB:1&resources_G=VGPU:1&group_policy=none&same_subtree=_M,_G": (
        *("same_subtree", "", "_G,_M"),
        "drop same_subtree",
    ),
    THREE_GROUPS.format(3, "none"): (
        "combined_capacity",
        "",
        "VCPU",
        "ask for 2 groups of 3 VCPU, not 3",
    ),
}


@pytest.mark.parametrize("query", REASONS, ids=lambda query: REASONS[query][0])
def test_each_reason_is_told_apart_and_has_its_remedy(sqlite_cloud: Cloud, query: str) -> None:
    add_numa_host(sqlite_cloud)

    answer = explain(sqlite_cloud, query)

    assert answer["verdict"] == "never"
    assert tally(answer) == {REASONS[query][:3]: 1}
    assert suggested(answer) == [REASONS[query][3]]


@pytest.mark.parametrize("suffix", ["", "1"])
def test_a_full_device_with_the_trait_is_a_lack_of_room(sqlite_cloud: Cloud, suffix: str) -> None:
    root = sqlite_cloud.add_host(VCPU=4)
    sqlite_cloud.allocate(sqlite_cloud.add_host(parent=root, VGPU=1, traits=["CUSTOM_A"]), VGPU=1)
    sqlite_cloud.add_host(parent=root, VGPU=1)

    answer = explain(sqlite_cloud, f"resources{suffix}=VGPU:1&required{suffix}=CUSTOM_A")

    assert answer["verdict"] == "not_now"
    assert tally(answer) == {("insufficient_capacity", suffix, "VGPU"): 1}


def test_one_host_can_be_asked_about_by_any_of_its_providers(sqlite_cloud: Cloud) -> None:
    sqlite_cloud.add_host("large", VCPU=64)
    child = sqlite_cloud.add_host("numa0", parent=sqlite_cloud.add_host("small"), VCPU=2)

    by_name = explain(sqlite_cloud, "resources=VCPU:4&provider=small")
    body = {"query": "resources=VCPU:4", "provider": child.upper()}

    assert (by_name["verdict"], by_name["hosts"]) == ("never", 1)
    assert [host["name"] for host in by_name["nearest"]] == ["small"]
    assert sqlite_cloud.post("/ext/explain", body).json == by_name
    assert (
        "'nope'"
        in sqlite_cloud.post("/ext/explain", body | {"provider": "nope"}, status=400).detail
    )


def test_a_pool_that_serves_the_query_alone_fits_though_it_is_no_host(sqlite_cloud: Cloud) -> None:
    sqlite_cloud.add_host(DISK_GB=100, traits=[SHARING])

    answer = explain(sqlite_cloud, "resources=DISK_GB:1")

    assert (answer["verdict"], answer["hosts"]) == ("fits", 0)


def test_an_empty_cloud_fits_nothing(sqlite_cloud: Cloud) -> None:
    answer = explain(sqlite_cloud, f"resources=VCPU:1&required={AVX2}")

    assert (answer["verdict"], answer["summary"]) == ("never", "0 of 0 hosts fit")


@pytest.mark.parametrize(
    ("traits", "aggregates", "lacks"),
    [
        ([], [], ["sharing_trait", "common_aggregate"]),
        ([], [ZONE], ["sharing_trait"]),
        ([SHARING], [ELSEWHERE], ["common_aggregate"]),
    ],
)
def test_a_provider_with_plenty_that_is_not_shared_is_named(
    sqlite_cloud: Cloud, traits: list[str], aggregates: list[str], lacks: list[str]
) -> None:
    cloud = sqlite_cloud
    cloud.add_host("cn1", VCPU=8, MEMORY_MB=4096, aggregates=[ZONE])
    magic = cloud.add_host("magic", CUSTOM_MAGIC=100, traits=traits, aggregates=aggregates)

    answer = explain(cloud, MAGIC)

    (hint,) = answer["hints"]
    assert suggested(answer) == ["ask for no CUSTOM_MAGIC"]
    assert (hint["code"], hint["lacks"]) == ("not_shared", lacks)
    assert hint["provider"] == {"uuid": magic, "name": "magic"}
    assert (SHARING in hint["message"]) == ("sharing_trait" in lacks)
    assert ("an aggregate" in hint["message"]) == ("common_aggregate" in lacks)
    cloud.set_traits(magic, [SHARING])
    cloud.set_aggregates(magic, [ZONE])
    mended = explain(cloud, MAGIC)
    assert (mended["verdict"], mended["hints"]) == ("fits", [])


def test_an_unshared_pool_is_named_also_where_hosts_have_a_little(sqlite_cloud: Cloud) -> None:
    sqlite_cloud.add_host(VCPU=8, DISK_GB=10, aggregates=[ZONE])
    sqlite_cloud.add_host("small", DISK_GB=10, traits=[SHARING], aggregates=[ZONE])
    sqlite_cloud.add_host("nfs", DISK_GB=1000)

    (hint,) = explain(sqlite_cloud, "resources=VCPU:1,DISK_GB:500")["hints"]

    assert hint["provider"]["name"] == "nfs"


def test_a_device_in_another_computer_is_no_mistake(sqlite_cloud: Cloud) -> None:
    sqlite_cloud.add_host(VCPU=8, FPGA=1)
    sqlite_cloud.add_host(parent=sqlite_cloud.add_host(VCPU=8), VGPU=1)

    assert explain(sqlite_cloud, "resources=VCPU:1,FPGA:1,VGPU:1")["hints"] == []


@pytest.mark.parametrize(
    ("parameter", "candidates", "hinted"),
    [
        (f"required={AVX2}", 0, f"root_required={AVX2}"),
        (f"root_required={AVX2}", 1, None),
        (f"required=!{DISABLED}", 1, f"root_required=!{DISABLED}"),
        (f"root_required=!{DISABLED}", 0, None),
    ],
)
def test_a_trait_on_a_root_that_gives_no_resources_points_at_root_required(
    cloud: Cloud, parameter: str, candidates: int, hinted: str | None
) -> None:
    cloud.add_host(parent=cloud.add_host("cn1", traits=[AVX2, DISABLED]), PCPU=4)
    query = f"resources=PCPU:1&{parameter}"

    answer = explain(cloud, query)

    assert len(cloud.candidates(query)) == answer["matching_hosts"] == candidates
    hints = {hint["code"]: hint["message"] for hint in answer["hints"]}
    assert list(hints) == ["only_disabled"] * candidates + ["trait_on_root"] * bool(hinted)
    assert not hinted or hinted in hints["trait_on_root"]
    if hinted and not candidates:
        assert answer["suggestions"][0]["query"] == f"resources=PCPU:1&{hinted}"


@pytest.mark.parametrize(
    ("query", "unknown", "nearest"),
    [
        ("resources=VCPUS:1", "VCPUS", "VCPU"),
        ("resources=vcpu:1", "vcpu", "VCPU"),
        ("resources=VCPU:1&required=AVX2", "AVX2", AVX2),
        ("resources=VCPU:1&root_required=GOLD", "GOLD", "CUSTOM_GOLD"),
        ("resources=VCPU:1&required=!CUSTOM_SILVER", "CUSTOM_SILVER", None),
        (f"resources=VCPU:1&required=in:{AVX2},%3Cb%3E%26", "<b>&", None),
    ],
)
def test_an_unknown_name_is_a_hint_and_fits_nowhere(
    sqlite_cloud: Cloud, query: str, unknown: str, nearest: str | None
) -> None:
    sqlite_cloud.add_host(VCPU=4, traits=[AVX2, "CUSTOM_GOLD"])
    sqlite_cloud.get(f"/allocation_candidates?{query}", status=400)

    answer = explain(sqlite_cloud, query)

    (hint,) = answer["hints"]
    assert (hint["code"], hint["subject"], hint["nearest"]) == ("unknown_name", unknown, nearest)
    assert (answer["verdict"], answer["matching_hosts"]) == ("never", 0)
    assert len(answer["suggestions"]) == 1


def test_a_key_that_constrains_nothing_leads_to_the_trait_that_would(sqlite_cloud: Cloud) -> None:
    def explained(**specs: str) -> dict[str, Any]:
        flavor = {"vcpus": 1, "ram": 512, "extra_specs": specs}
        return sqlite_cloud.post("/ext/explain", {"flavor": flavor}).json

    host = sqlite_cloud.add_host(VCPU=4, MEMORY_MB=4096)

    before = explained(xpu_arch="radeon")

    (hint,) = before["hints"]
    assert (before["verdict"], hint["code"]) == ("fits", "ignored_extra_spec")
    assert "xpu_arch=radeon constrains nothing here" in hint["message"]
    assert hint["use"] == "trait:CUSTOM_XPU_ARCH_RADEON=required"
    mended = dict([hint["use"].split("=")])
    assert explained(**mended)["verdict"] == "never"
    sqlite_cloud.put("/traits/CUSTOM_XPU_ARCH_RADEON")
    assert explained(**mended)["verdict"] == "never"
    sqlite_cloud.set_traits(host, ["CUSTOM_XPU_ARCH_RADEON"])
    assert explained(**mended)["verdict"] == "fits"


@pytest.mark.parametrize("route", ["explain", "fit"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either 'query' or 'flavor'"),
        ({"query": "resources=VCPU:1", "flavor": {"vcpus": 1, "ram": 1}}, "not both"),
        ({"query": 4}, "not of type 'string'"),
        ({"query": "resources=VCPU"}, "Badly formed resources"),
        ({"query": "resources=VCPU:1&colour=red"}, "'colour'"),
        ({"query": "resources=%ff:1"}, "UTF-8"),
        ({"query": "resources=VCPU:1&required=" + "A," * 140_000 + "A"}, "max_query_bytes"),
    ],
    ids=range(7),
)
def test_a_bad_request_names_its_cause(
    sqlite_cloud: Cloud, route: str, body: dict[str, Any], cause: str
) -> None:
    assert cause in sqlite_cloud.post(f"/ext/{route}", body, status=400).detail


def test_at_its_bound_a_search_never_says_that_nothing_fits(
    start_cloud: Callable[..., Cloud],
) -> None:
    cloud = start_cloud(conf={"limits": {"max_search_steps": 20}})
    cloud.add_host(parent=cloud.add_host(VCPU=4), VCPU=4)
    hard = THREE_GROUPS.format(2, "none")
    cloud.get(f"/allocation_candidates?{hard}", status=422)

    for route in ("explain", "fit"):
        refusal = cloud.get(f"/ext/{route}?{hard}", status=422)
        assert refusal.error_code == "placement.search.too_complex"


@pytest.mark.parametrize("route", ["explain", "fit"])
def test_a_query_of_endless_demands_is_refused(
    start_cloud: Callable[..., Cloud], route: str
) -> None:
    cloud = start_cloud(conf={"limits": {"max_search_steps": 5000}})
    cloud.add_host(VCPU=4)
    traits = cloud.get("/traits").json["traits"][:300]

    cloud.get(f"/ext/{route}?resources=VCPU:1&required={traits[0]}", status=200)
    cloud.get(f"/ext/{route}?resources=VCPU:1&required={','.join(traits)}", status=422)


def test_one_rule_of_policy_opens_the_routes_to_a_monitoring_role(
    start_cloud: Callable[..., Cloud],
) -> None:
    cloud = start_cloud(policy={"placement:ext:read": "role:monitor"})

    for path in ("explain?resources=VCPU:1", "fit?resources=VCPU:1", "refusals"):
        cloud.as_user(roles="monitor").get(f"/ext/{path}", status=200)
        cloud.as_user(new_uuid(), roles="member").get(f"/ext/{path}", status=403)


def test_a_suggestion_is_for_hosts_that_take_work(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.set_traits(cloud.add_host(VCPU=8), ["COMPUTE_STATUS_DISABLED"])
    cloud.add_host(VCPU=6)

    found = cloud.post("/ext/explain", {"query": "resources=VCPU:10"}).json["suggestions"]

    assert [(each["query"], each["matching_hosts"]) for each in found] == [("resources=VCPU:6", 1)]
