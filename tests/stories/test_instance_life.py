"""Nova's operations on an instance with nested allocations leave nothing behind, however they end.

Each story runs for an instance that holds from its host's root and children, and for one that
holds from children alone.
"""

from collections import Counter
from dataclasses import dataclass

import pytest

from tests.support.cloud import Cloud
from tests.support.nova import Nova

INSTANCE, MIGRATION, NEIGHBOUR = (f"c0000000-0000-4000-8000-00000000000{n}" for n in range(3))


@dataclass
class Site:
    """Two hosts, each with room for three units."""

    cloud: Cloud
    nova: Nova
    source: str
    destination: str
    classes: tuple[str, ...]

    def flavor(self, size: int) -> str:
        *plain, device = (f"{name}:{size}" for name in self.classes)
        return f"resources={','.join(plain)}&resources1={device}"

    def schedule(self, size: int, host: str, consumer: str = INSTANCE) -> bool:
        return self.nova.schedule(consumer, self.flavor(size), [host]) is not None

    def expect(self, **on_hosts: dict[str, int]) -> None:
        """Check every view of who holds how many units on `source` and on `destination`."""
        for name in ("source", "destination"):
            host, sizes = getattr(self, name), on_hosts.get(name, {})
            held, used = Counter(), Counter()
            for provider in self.cloud.providers(f"in_tree={host}"):
                used.update(self.cloud.usages(provider))
                listing = self.cloud.get(f"/resource_providers/{provider}/allocations").json
                for consumer, item in listing["allocations"].items():
                    held.update({(consumer, key): n for key, n in item["resources"].items()})
            total = sum(sizes.values())
            assert held == {(c, key): n for c, n in sizes.items() for key in self.classes}
            assert used == Counter(dict.fromkeys(self.classes, total))
            assert host not in self.nova.offers(self.flavor(4 - total))
            assert total == 3 or host in self.nova.offers(self.flavor(3 - total))
        holders = {consumer for sizes in on_hosts.values() for consumer in sizes}
        for consumer in {INSTANCE, MIGRATION} - holders:
            assert self.nova.read(consumer) == {"allocations": {}}


@pytest.fixture(params=["nested", "children only"])
def site(request: pytest.FixtureRequest, cloud: Cloud) -> Site:
    """The instance runs on the source, with size 1."""
    hosts = [cloud.add_host(MEMORY_MB=3) for _ in range(2)]
    for host in hosts:
        cloud.add_host(parent=cloud.add_host(parent=host, VCPU=3), VGPU=3)
    classes = ("MEMORY_MB", "VCPU", "VGPU") if request.param == "nested" else ("VCPU", "VGPU")
    site = Site(cloud, Nova(cloud), *hosts, classes)
    assert site.schedule(1, site.source)
    return site


def test_a_failed_build_falls_back_on_alternates_that_may_have_filled_up(site: Site) -> None:
    site.nova.delete(INSTANCE)
    offers = site.nova.offers(site.flavor(2))
    assert site.schedule(2, site.source, NEIGHBOUR)

    assert site.nova.claim(INSTANCE, offers[site.source]).error_code == "placement.undefined_code"
    assert site.nova.claim(INSTANCE, offers[site.destination]).status == 204
    site.expect(source={NEIGHBOUR: 2}, destination={INSTANCE: 2})

    site.nova.delete(INSTANCE)
    site.expect(source={NEIGHBOUR: 2})


@pytest.mark.parametrize("size", [1, 3], ids=["migrate", "resize"])
def test_a_move_can_be_reverted_and_then_made_again_and_confirmed(site: Site, size: int) -> None:
    def start() -> None:
        site.nova.move(INSTANCE, MIGRATION)
        assert site.schedule(size, site.destination)
        site.expect(source={MIGRATION: 1}, destination={INSTANCE: size})

    start()
    site.nova.move(MIGRATION, INSTANCE)
    site.expect(source={INSTANCE: 1})

    start()
    site.nova.release(MIGRATION)
    site.expect(destination={INSTANCE: size})


def test_a_move_that_finds_no_host_goes_back_even_to_a_full_one(site: Site) -> None:
    assert site.schedule(2, site.source, NEIGHBOUR)

    site.nova.move(INSTANCE, MIGRATION)
    assert not site.schedule(4, site.destination)
    site.nova.move(MIGRATION, INSTANCE)

    site.expect(source={INSTANCE: 1, NEIGHBOUR: 2})


def test_a_resize_on_the_same_host_needs_room_for_both_sizes(site: Site) -> None:
    site.nova.move(INSTANCE, MIGRATION)
    assert not site.schedule(3, site.source)
    assert site.schedule(2, site.source)
    site.expect(source={MIGRATION: 1, INSTANCE: 2})

    site.nova.move(MIGRATION, INSTANCE)
    site.expect(source={INSTANCE: 1})

    site.nova.move(INSTANCE, MIGRATION)
    assert site.schedule(2, site.source)
    site.nova.release(MIGRATION)
    site.expect(source={INSTANCE: 2})


def test_a_live_migration_can_be_turned_away_aborted_and_completed(site: Site) -> None:
    site.nova.move(INSTANCE, MIGRATION)
    assert site.schedule(1, site.destination)
    site.nova.trim(INSTANCE, site.destination)
    site.expect(source={MIGRATION: 1})

    assert site.schedule(1, site.destination)
    site.nova.move(MIGRATION, INSTANCE)
    site.expect(source={INSTANCE: 1})

    site.nova.move(INSTANCE, MIGRATION)
    assert site.schedule(1, site.destination)
    site.nova.release(MIGRATION)
    site.expect(destination={INSTANCE: 1})


def test_an_evacuation_holds_both_hosts_until_one_is_trimmed(site: Site) -> None:
    assert site.schedule(1, site.destination)
    site.expect(source={INSTANCE: 1}, destination={INSTANCE: 1})

    site.nova.trim(INSTANCE, site.destination)
    site.expect(source={INSTANCE: 1})

    assert site.schedule(1, site.destination)
    site.nova.trim(INSTANCE, site.source)
    site.expect(destination={INSTANCE: 1})

    site.nova.delete_host(site.source)
    assert site.cloud.providers() == site.cloud.providers(f"in_tree={site.destination}")


def test_a_shelved_instance_comes_back_as_a_new_consumer(site: Site) -> None:
    site.nova.delete(INSTANCE)
    site.expect()

    assert site.schedule(1, site.source)
    site.nova.delete(INSTANCE)  # It failed to start there.
    assert site.schedule(1, site.destination)

    site.expect(destination={INSTANCE: 1})
    assert site.nova.read(INSTANCE)["consumer_generation"] == 1
