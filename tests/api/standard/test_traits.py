"""The names of qualities, and which providers have them."""

from urllib.parse import quote

import os_traits
import pytest

from tests.support.cloud import Cloud

GEN = "resource_provider_generation"


def listed(cloud: Cloud, query: str = "") -> list[str]:
    return sorted(cloud.get(f"/traits?{query}").json["traits"])


def test_a_custom_trait_joins_the_standard_ones(cloud: Cloud) -> None:
    first, second = cloud.put("/traits/CUSTOM_A"), cloud.put("/traits/CUSTOM_A")

    assert (first.status, second.status, cloud.get("/traits/CUSTOM_A").status) == (201, 204, 204)
    assert first.headers["Location"] == second.headers["Location"]
    assert listed(cloud) == sorted([*os_traits.get_traits(), "CUSTOM_A"])


@pytest.mark.parametrize(
    "name", ["HW_NUMA_ROOT", "CUSTOM_", "CUSTOM_a", "CUSTOM_A\n", "CUSTOM_".ljust(256, "A")]
)
def test_only_a_custom_name_can_be_created(sqlite_cloud: Cloud, name: str) -> None:
    assert "The trait is invalid." in sqlite_cloud.put(f"/traits/{quote(name)}", status=400).detail


def test_only_an_unused_custom_trait_can_be_deleted(cloud: Cloud) -> None:
    host = cloud.add_host(traits=["CUSTOM_A"])

    assert "Cannot delete standard" in cloud.delete("/traits/HW_NUMA_ROOT", status=400).detail
    assert "CUSTOM_A is in use" in cloud.delete("/traits/CUSTOM_A", status=409).detail
    cloud.delete(f"/resource_providers/{host}/traits", status=204)
    cloud.delete("/traits/CUSTOM_A", status=204)
    cloud.get("/traits/CUSTOM_A", status=404)
    cloud.delete("/traits/CUSTOM_A", status=404)


def test_filters_are_literal_and_case_sensitive(cloud: Cloud) -> None:
    cloud.add_host(traits=["CUSTOM_A_B", "HW_NUMA_ROOT"])
    cloud.add_host(traits=["CUSTOM_A_B"])
    cloud.put("/traits/CUSTOM_AXB")
    expected = {
        "name=startswith:CUSTOM_A": ["CUSTOM_AXB", "CUSTOM_A_B"],
        "name=startswith:CUSTOM_A_": ["CUSTOM_A_B"],
        "name=startswith:%25": [],
        "name=startswith:custom": [],
        "name=in:CUSTOM_AXB,CUSTOM_UNKNOWN,custom_a_b": ["CUSTOM_AXB"],
        "name=in:": [],
        "associated=TRUE": ["CUSTOM_A_B", "HW_NUMA_ROOT"],
        "associated=false&name=startswith:CUSTOM": ["CUSTOM_AXB"],
        "associated=true&name=other:x": ["CUSTOM_A_B", "HW_NUMA_ROOT"],
    }

    assert {query: listed(cloud, query) for query in expected} == expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("name=CUSTOM_A", "Badly formatted name parameter."),
        ("name=", "Badly formatted name parameter."),
        ("associated=maybe", 'only accepts "true" or "false"'),
    ],
)
def test_a_bad_filter_is_named(sqlite_cloud: Cloud, query: str, cause: str) -> None:
    assert cause in sqlite_cloud.get(f"/traits?{query}", status=400).detail


def test_the_generation_moves_only_when_the_set_changes(cloud: Cloud) -> None:
    host = cloud.add_host(traits=["HW_CPU_X86_AVX"])
    path = f"/resource_providers/{host}/traits"

    changed = cloud.put(path, {"traits": ["HW_NUMA_ROOT", "HW_NUMA_ROOT"], GEN: 1})
    same = cloud.put(path, {"traits": ["HW_NUMA_ROOT"], GEN: 2})
    assert changed.json == same.json == cloud.get(path).json == {"traits": ["HW_NUMA_ROOT"], GEN: 2}

    cloud.delete(path)
    cloud.delete(path)
    assert cloud.get(path).json == {"traits": [], GEN: 3}


def test_a_stale_or_unknown_set_changes_nothing(cloud: Cloud) -> None:
    path = f"/resource_providers/{cloud.add_host(traits=['HW_NUMA_ROOT'])}/traits"

    stale = cloud.put(path, {"traits": ["HW_NUMA_ROOT"], GEN: 0}, status=409)
    unknown = cloud.put(
        path, {"traits": ["COW", "HW_CPU_X86_AVX", "hw_nic_sriov"], GEN: 1}, status=400
    )

    assert stale.error_code == "placement.concurrent_update"
    assert "Please update the generation and try again." in stale.detail
    assert all(word in unknown.detail for word in ("No such trait", "COW", "hw_nic_sriov"))
    assert cloud.get(path).json == {"traits": ["HW_NUMA_ROOT"], GEN: 1}
