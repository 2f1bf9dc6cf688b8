"""The names of what can be counted."""

from urllib.parse import quote

import os_resource_classes
import pytest

from tests.support.cloud import Cloud

CLASSES = "/resource_classes"


def names(cloud: Cloud) -> list[str]:
    return [item["name"] for item in cloud.get(CLASSES).json["resource_classes"]]


def test_standard_classes_come_first_and_custom_ones_by_age(cloud: Cloud) -> None:
    longest = "CUSTOM_".ljust(255, "A")

    created = cloud.post(CLASSES, {"name": "CUSTOM_Z"}, status=201)
    cloud.put(f"{CLASSES}/{longest}", status=201)

    path = f"{CLASSES}/CUSTOM_Z"
    assert created.headers["Location"].endswith(path)
    assert cloud.get(path).json == {"name": "CUSTOM_Z", "links": [{"rel": "self", "href": path}]}
    assert names(cloud) == [*os_resource_classes.STANDARDS, "CUSTOM_Z", longest]


def test_creating_again_is_fine_by_put_and_a_conflict_by_post(cloud: Cloud) -> None:
    cloud.put(f"{CLASSES}/CUSTOM_A", version="1.7", status=201)

    again = cloud.put(f"{CLASSES}/CUSTOM_A", version="1.7", status=204)
    conflict = cloud.post(CLASSES, {"name": "CUSTOM_A"}, status=409)

    assert again.headers["Location"].endswith("/CUSTOM_A")
    assert "Conflicting resource class already exists" in conflict.detail


@pytest.mark.parametrize(
    "name", ["VCPU", "CUSTOM_", "CUSTOM_a", "CUSTOM_A\n", "CUSTOM_\\u0041", 'CUSTOM_"']
)
def test_a_custom_name_must_match_the_pattern(sqlite_cloud: Cloud, name: str) -> None:
    posted = sqlite_cloud.post(CLASSES, {"name": name}, status=400)
    put = sqlite_cloud.put(f"{CLASSES}/{quote(name)}", status=400)

    assert "Failed validating 'pattern'" in posted.detail
    assert "Failed validating 'pattern'" in put.detail
    assert names(sqlite_cloud) == os_resource_classes.STANDARDS


def test_before_1_7_put_renames_and_everything_follows(cloud: Cloud) -> None:
    host = cloud.add_host(CUSTOM_OLD=4)
    consumer = cloud.allocate(host, CUSTOM_OLD=1)
    assert cloud.candidates("resources=CUSTOM_OLD:3")

    reply = cloud.put(f"{CLASSES}/CUSTOM_OLD", {"name": "CUSTOM_NEW"}, version="1.6", status=200)

    assert reply.json["name"] == "CUSTOM_NEW"
    assert cloud.allocations(consumer) == {host: {"CUSTOM_NEW": 1}}
    assert (cloud.usages(host), cloud.generation(host)) == ({"CUSTOM_NEW": 1}, 2)
    assert cloud.candidates("resources=CUSTOM_NEW:3") == [{host: {"CUSTOM_NEW": 3}}]
    cloud.get("/allocation_candidates?resources=CUSTOM_OLD:1", status=400)


@pytest.mark.parametrize(
    ("old", "status", "text"),
    [
        ("CUSTOM_A", 200, "CUSTOM_A"),
        ("CUSTOM_B", 409, "Resource class already exists"),
        ("CUSTOM_C", 404, "No such resource class"),
        ("VCPU", 400, "Cannot update standard resource class VCPU"),
    ],
)
def test_only_a_custom_class_is_renamed_and_only_to_a_free_name(
    sqlite_cloud: Cloud, old: str, status: int, text: str
) -> None:
    sqlite_cloud.add_host(CUSTOM_A=1, CUSTOM_B=1)

    reply = sqlite_cloud.put(f"{CLASSES}/{old}", {"name": "CUSTOM_A"}, version="1.6", status=status)

    assert text in reply.text


def test_only_an_unused_custom_class_can_be_deleted(cloud: Cloud) -> None:
    host, path = cloud.add_host(CUSTOM_A=1), f"{CLASSES}/CUSTOM_A"

    assert "Cannot delete standard" in cloud.delete(f"{CLASSES}/VCPU", status=400).detail
    assert "Class is in use in inventory" in cloud.delete(path, status=409).detail
    cloud.set_inventories(host)
    cloud.delete(f"{CLASSES}/custom_a", status=404)
    cloud.delete(path, status=204)
    assert "No such resource class" in cloud.get(path, status=404).detail
