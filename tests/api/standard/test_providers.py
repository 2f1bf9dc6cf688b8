"""Creating, changing and deleting providers, and the trees that they form."""

from collections.abc import Callable

import pytest

from tests.support.cloud import Cloud, Reply, new_uuid
from tests.support.routes import NOBODY, ROUTES

PROVIDERS = "/resource_providers"


def move(cloud: Cloud, provider: str, parent: str | None, **options: object) -> Reply:
    body = {"name": provider, "parent_provider_uuid": parent}
    return cloud.put(f"{PROVIDERS}/{provider}", body, **options)


def position(cloud: Cloud, provider: str) -> tuple[str | None, str]:
    shown = cloud.provider(provider)
    return shown["parent_provider_uuid"], shown["root_provider_uuid"]


def test_creating_answers_with_the_provider_from_1_20(cloud: Cloud) -> None:
    old = cloud.post(PROVIDERS, {"name": "old", "uuid": NOBODY}, version="1.19", status=201)
    new = cloud.post(PROVIDERS, {"name": "new"}, version="1.20", status=200)

    assert (old.body, old.headers["Content-Type"]) == (b"", None)
    assert old.headers["Location"] == f"http://localhost:80{PROVIDERS}/{NOBODY}"
    assert new.headers["Location"].endswith(new.json["uuid"])
    assert new.json == cloud.provider(new.json["uuid"])
    assert (new.json["name"], new.json["generation"]) == ("new", 0)


@pytest.mark.parametrize(
    ("minor", "links"), [(0, 2), (1, 3), (5, 3), (6, 4), (10, 4), (11, 5), (13, 5), (14, 5)]
)
def test_a_provider_shows_what_its_version_knows(
    sqlite_cloud: Cloud, minor: int, links: int
) -> None:
    host = sqlite_cloud.add_host("cn1")
    path = f"{PROVIDERS}/{host}"
    parts = ["inventories", "usages", "aggregates", "traits", "allocations"][:links]
    expected = {
        "uuid": host,
        "name": "cn1",
        "generation": 0,
        "links": [
            {"rel": "self", "href": path},
            *({"rel": p, "href": f"{path}/{p}"} for p in parts),
        ],
    }
    if minor >= 14:
        expected |= {"parent_provider_uuid": None, "root_provider_uuid": host}

    assert sqlite_cloud.get(path, version=f"1.{minor}").json == expected
    assert sqlite_cloud.get(PROVIDERS, version=f"1.{minor}").json["resource_providers"] == [
        expected
    ]


def test_names_are_kept_and_compared_exactly(cloud: Cloud) -> None:
    names = ["host", "Host", "host ", "hôst", "😀" * 200, "😁" * 200]

    hosts = [cloud.add_host(name) for name in names]

    assert [cloud.provider(host)["name"] for host in hosts] == names
    assert cloud.providers("name=host") == hosts[:1]


def test_a_taken_name_is_refused_and_its_holder_named(cloud: Cloud) -> None:
    holder, other = cloud.add_host("node7"), cloud.add_host("node8")

    created = cloud.post(PROVIDERS, {"name": "node7"}, status=409)
    renamed = cloud.put(f"{PROVIDERS}/{other}", {"name": "node7"}, status=409)

    assert created.error_code == renamed.error_code == "placement.duplicate_name"
    assert "Conflicting resource provider name: node7 already exists" in created.detail
    assert holder in created.detail
    assert holder in renamed.detail


def test_when_name_and_uuid_are_both_taken_only_the_uuid_is_reported(cloud: Cloud) -> None:
    host = cloud.add_host("cn1")

    reply = cloud.post(PROVIDERS, {"name": "cn1", "uuid": host}, status=409)

    assert reply.error_code == "placement.duplicate_name"
    assert f"Conflicting resource provider uuid: {host} already exists" in reply.detail
    assert "Conflicting resource provider name:" not in reply.detail


def test_renaming_frees_the_old_name_and_keeps_the_generation(cloud: Cloud) -> None:
    host = cloud.add_host("old")

    cloud.put(f"{PROVIDERS}/{host}", {"name": "old"})
    reply = cloud.put(f"{PROVIDERS}/{host}", {"name": "new"})
    heir = cloud.add_host("old")

    assert (reply.json["name"], reply.json["generation"]) == ("new", 0)
    assert (
        reply.headers["Last-Modified"] == cloud.get(f"{PROVIDERS}/{host}").headers["Last-Modified"]
    )
    assert (cloud.providers("name=new"), cloud.providers("name=old")) == ([host], [heir])


def test_a_name_may_not_be_empty(sqlite_cloud: Cloud) -> None:
    path = f"{PROVIDERS}/{sqlite_cloud.add_host()}"

    assert "minLength" in sqlite_cloud.post(PROVIDERS, {"name": ""}, status=400).detail
    assert "minLength" in sqlite_cloud.put(path, {"name": ""}, status=400).detail


def test_a_parent_must_be_another_provider_that_exists(cloud: Cloud) -> None:
    host = cloud.add_host()
    body = {"name": "child", "parent_provider_uuid": NOBODY}

    unknown = cloud.post(PROVIDERS, body, status=400)
    itself = cloud.post(PROVIDERS, body | {"uuid": NOBODY}, status=400)

    assert "parent provider UUID does not exist" in unknown.detail
    assert "parent provider UUID cannot be same as UUID" in itself.detail
    assert "parent provider UUID does not exist" in move(cloud, host, NOBODY, status=400).detail
    assert cloud.providers() == [host]


def test_a_subtree_moves_whole_with_its_allocations(cloud: Cloud) -> None:
    old, new = cloud.add_host(), cloud.add_host()
    cell = cloud.add_host(parent=old)
    device = cloud.add_host(parent=cell, VGPU=2)
    cloud.allocate(device, VGPU=1)
    generations = [cloud.generation(provider) for provider in (old, new, cell, device)]

    assert move(cloud, cell, new).json["root_provider_uuid"] == new
    assert position(cloud, device) == (cell, new)
    assert cloud.providers(f"in_tree={old}") == [old]
    assert cloud.candidates(f"resources=VGPU:1&in_tree={new}") == [{device: {"VGPU": 1}}]

    move(cloud, cell, None)
    assert (position(cloud, cell), position(cloud, device)) == ((None, cell), (cell, cell))
    assert [cloud.generation(provider) for provider in (old, new, cell, device)] == generations


def test_a_parent_can_be_given_from_1_14_and_changed_from_1_37(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    parent, other, child = (cloud.add_host() for _ in range(3))

    assert "was unexpected" in move(cloud, child, parent, version="1.13", status=400).detail
    move(cloud, child, parent, version="1.14")
    move(cloud, child, parent, version="1.36")
    cloud.put(f"{PROVIDERS}/{child}", {"name": "renamed"})
    assert "re-parenting a provider" in move(cloud, child, other, version="1.36", status=400).detail
    assert "un-parenting a provider" in move(cloud, child, None, version="1.36", status=400).detail
    assert position(cloud, child) == (parent, parent)
    move(cloud, child, other, version="1.37")
    assert position(cloud, child) == (other, other)


def test_a_provider_cannot_become_its_own_descendant(cloud: Cloud) -> None:
    root = cloud.add_host()
    grandchild = cloud.add_host(parent=cloud.add_host(parent=root))

    for parent in (root, root.upper(), grandchild):
        reply = move(cloud, root, parent, status=400)
        assert "creating loop in the provider tree is not allowed." in reply.detail

    assert position(cloud, root) == (None, root)


def test_a_tree_cannot_grow_past_the_depth_limit(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud(conf={"limits": {"max_tree_depth": 2}})
    root, other = cloud.add_host(), cloud.add_host()
    body = {"name": "grandchild", "parent_provider_uuid": cloud.add_host(parent=root)}

    assert "max_tree_depth" in cloud.post(PROVIDERS, body, status=400).detail
    assert "max_tree_depth" in move(cloud, root, other, status=400).detail


def test_a_deleted_provider_leaves_nothing_to_one_with_its_uuid(cloud: Cloud) -> None:
    host = cloud.add_host("cn1", traits=["CUSTOM_A"], aggregates=[new_uuid()], VCPU=4)
    assert cloud.candidates("resources=VCPU:1")

    cloud.delete(f"{PROVIDERS}/{host}", status=204)
    cloud.add_host("cn1", uuid=host)

    assert not any([cloud.inventories(host), cloud.traits(host), cloud.aggregates(host)])
    assert cloud.generation(host) == 0
    assert cloud.candidates("resources=VCPU:1") == []


def test_a_refused_delete_names_what_stands_in_the_way(cloud: Cloud) -> None:
    parent = cloud.add_host()
    child = cloud.add_host(parent=parent, VCPU=4)
    consumer = cloud.allocate(child, VCPU=2)

    has_child = cloud.delete(f"{PROVIDERS}/{parent}", status=409)
    in_use = cloud.delete(f"{PROVIDERS}/{child}", status=409)

    assert has_child.error_code == "placement.resource_provider.cannot_delete_parent"
    assert f"provider {parent}: It has child resource providers." in has_child.detail
    assert child in has_child.detail
    assert in_use.error_code == "placement.resource_provider.inuse"
    assert f"provider {child}: Resource provider has allocations." in in_use.detail
    assert consumer in in_use.detail


def test_every_route_of_an_unknown_provider_says_so(cloud: Cloud) -> None:
    traits = {"traits": [], "resource_provider_generation": 0}

    for route in (route for route in ROUTES if route.path.startswith(f"{PROVIDERS}/")):
        body = traits if route.takes_body else None
        for name in (NOBODY, "foo"):
            reply = cloud.request(route.method, route.path.replace(NOBODY, name), body, status=404)
            assert f"No resource provider with uuid {name} found" in reply.detail
