"""Each worker's index follows the journal, and so is never stale."""

from collections.abc import Callable
from random import Random

import pytest
import sqlalchemy as sa

from placement.engine.index.index import Index
from placement.store import tables
from placement.store.db import journal
from placement.store.db.transaction import Transaction
from placement.store.resources import provider_loading
from tests.support import databases
from tests.support.cloud import SHARING, Cloud, allocation_body, new_uuid
from tests.support.racing import race
from tests.support.services import LocalCloud
from tests.support.worlds import random_ask, random_world

ANY_VCPU = "resources=VCPU:1"


def index_of(cloud: LocalCloud) -> Index:
    with cloud.application.service.mirror.current() as index:
        return index


def summaries(cloud: Cloud, query: str = ANY_VCPU) -> dict:
    return cloud.get(f"/allocation_candidates?{query}").json["provider_summaries"]


def vcpus_used(cloud: Cloud) -> dict[str, int]:
    return {uuid: shown["resources"]["VCPU"]["used"] for uuid, shown in summaries(cloud).items()}


def test_another_worker_sees_each_kind_of_write_at_once_without_rebuilding(
    cloud: Cloud, second_worker: LocalCloud
) -> None:
    other, zone, index = second_worker, new_uuid(), index_of(second_worker)

    host = cloud.add_host(VCPU=2)
    assert vcpus_used(other) == {host: 0}
    consumer = cloud.allocate(host, VCPU=1)
    assert vcpus_used(other) == {host: 1}
    cloud.delete(f"/allocations/{consumer}")
    assert vcpus_used(other) == {host: 0}
    assert other.get("/resource_providers").json["resource_providers"] == [cloud.provider(host)]

    pool = cloud.add_host(traits=[SHARING, "CUSTOM_FAST"], aggregates=[zone], CUSTOM_DISK=5)
    query = "resources=VCPU:1,CUSTOM_DISK:1&required=CUSTOM_FAST"
    assert other.candidates(query) == []
    cloud.put(f"/resource_providers/{host}/aggregates", [zone], version="1.1")
    assert summaries(other, query).keys() == {host, pool}

    cloud.put(f"/resource_providers/{host}", {"name": "moved", "parent_provider_uuid": pool})
    assert summaries(other)[host]["root_provider_uuid"] == pool
    assert other.providers("name=moved") == [host]
    cloud.delete(f"/resource_providers/{host}")
    assert other.providers() == [pool]
    cloud.set_traits(pool, [])
    cloud.delete("/traits/CUSTOM_FAST")
    assert "No such trait" in other.get(f"/allocation_candidates?{query}", status=400).detail
    assert index_of(other) is index


def test_a_summary_follows_every_change_to_a_tree_whichever_search_first_meets_it(
    sqlite_cloud: Cloud,
) -> None:
    cloud = sqlite_cloud
    host, other = cloud.add_host(VCPU=8), cloud.add_host(VCPU=8, DISK_GB=1)
    child = cloud.add_host(parent=host, VCPU=8)
    assert vcpus_used(cloud) == {host: 0, child: 0, other: 0}

    cloud.allocate(other, VCPU=1)
    consumer = cloud.allocate(child, VCPU=2)
    assert summaries(cloud, "resources=DISK_GB:1").keys() == {other}
    cloud.get(f"/allocation_candidates?{ANY_VCPU}", version="1.28")
    assert vcpus_used(cloud) == {host: 0, child: 2, other: 1}

    cloud.put(f"/resource_providers/{child}", {"name": "moved", "parent_provider_uuid": other})
    assert summaries(cloud, f"{ANY_VCPU}&in_tree={host}").keys() == {host}
    assert summaries(cloud, "resources=DISK_GB:1").keys() == {other, child}
    cloud.delete(f"/allocations/{consumer}")
    cloud.delete(f"/resource_providers/{child}")
    assert vcpus_used(cloud) == {host: 0, other: 1}


def test_a_worker_that_missed_many_writes_ends_on_the_last(
    cloud: Cloud, second_worker: Cloud
) -> None:
    host, reborn = cloud.add_host(VCPU=100), cloud.add_host(VCPU=100)
    assert vcpus_used(second_worker) == {host: 0, reborn: 0}

    consumer = new_uuid()
    for amount in range(20, 0, -1):
        cloud.allocate({host: {"VCPU": amount}, reborn: {"VCPU": amount}}, consumer=consumer)
    cloud.allocate(host, consumer=consumer, VCPU=50)
    cloud.delete(f"/resource_providers/{reborn}")
    cloud.allocate(cloud.add_host(uuid=reborn, VCPU=8), VCPU=7)

    assert vcpus_used(second_worker) == {host: 50, reborn: 7}


def test_a_class_renamed_elsewhere_is_followed(cloud: Cloud, second_worker: Cloud) -> None:
    host = cloud.add_host(CUSTOM_OLD=4)
    assert second_worker.candidates("resources=CUSTOM_OLD:4")

    cloud.allocate(host, CUSTOM_OLD=1)
    cloud.put("/resource_classes/CUSTOM_OLD", {"name": "CUSTOM_NEW"}, version="1.6")

    shown = summaries(second_worker, "resources=CUSTOM_NEW:3")[host]
    assert shown["resources"] == {"CUSTOM_NEW": {"capacity": 4, "used": 1}}


def test_a_write_is_seen_whole_or_not_at_all(cloud: Cloud, second_worker: Cloud) -> None:
    hosts, consumer = [cloud.add_host(VCPU=9) for _ in range(2)], new_uuid()
    cloud.allocate(hosts[0], consumer=consumer, VCPU=1)

    def keep_moving() -> None:
        for generation in range(1, 25):
            body = allocation_body({hosts[generation % 2]: {"VCPU": 1}}, generation)
            cloud.put(f"/allocations/{consumer}", body)
            if generation % 4 == 0:
                cloud.set_aggregates(hosts[0], [new_uuid()])

    def keep_looking() -> set[int]:
        return {sum(vcpus_used(second_worker).values()) for _ in range(50)}

    assert race(keep_moving, keep_looking, keep_looking) == [None, {1}, {1}]


def test_writers_that_commit_together_each_find_their_own_write(
    cloud: Cloud, second_worker: Cloud
) -> None:
    def write_and_look() -> list[int]:
        host, seen = cloud.add_host(VCPU=99), []
        for _ in range(10):
            cloud.allocate(host, VCPU=1)
            seen.append(vcpus_used(second_worker)[host])
        return seen

    assert race(*[write_and_look] * 4) == [list(range(1, 11))] * 4


def test_a_worker_rebuilds_when_entries_that_it_missed_are_pruned(
    cloud: LocalCloud, second_worker: Cloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    host = cloud.add_host(VCPU=4)
    assert vcpus_used(second_worker) == {host: 0}
    cloud.allocate(host, VCPU=1)

    with monkeypatch.context() as patch:
        patch.setattr(journal, "ENTRIES_KEPT", 0)
        for lane in range(journal.LANES):
            cloud.application.service.database.write(journal.prune, lane)

    with databases.connect(cloud.database_url) as connection:
        assert connection.execute(tables.journal.select()).all() == []
    assert vcpus_used(second_worker) == {host: 1}


def test_pruning_keeps_the_newest_entries_of_its_lane_and_all_of_the_others(
    cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    def positions() -> list[int]:
        with databases.connect(cloud.database_url) as connection:
            return sorted(connection.scalars(sa.select(tables.journal.c.position)))

    for _ in range(2 * journal.LANES + 1):
        cloud.add_host()
    before = positions()
    lanes = [position % journal.LANES for position in before]
    busiest = max(lanes, key=lanes.count)
    oldest = [position for position in before if position % journal.LANES == busiest][:-2]

    monkeypatch.setattr(journal, "ENTRIES_KEPT", 2)
    cloud.application.service.database.write(journal.prune, busiest)

    assert sorted(positions() + oldest) == before


# After enough writes the restored lanes have overtaken those that the worker knew.
@pytest.mark.parametrize("writes_since", [0, 100])
def test_a_worker_forgets_what_a_restore_from_backup_undid(
    cloud: LocalCloud, second_worker: Cloud, writes_since: int
) -> None:
    host, in_order = cloud.add_host(VCPU=4), tables.metadata.sorted_tables
    with databases.connect(cloud.database_url) as connection:
        backup = {table: connection.execute(table.select()).mappings().all() for table in in_order}
    cloud.allocate(host, VCPU=3)
    assert vcpus_used(second_worker) == {host: 3}

    with databases.connect(cloud.database_url) as connection:
        for table in reversed(in_order):
            connection.execute(table.delete())
        for table, rows in backup.items():
            if rows:
                connection.execute(table.insert(), rows)
    for _ in range(writes_since):
        cloud.add_host()

    assert vcpus_used(second_worker) == {host: 0}


def test_a_failure_while_catching_up_leaves_no_half_changed_index(
    sqlite_cloud: Cloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    def fail(*_: object) -> None:
        raise MemoryError

    host = sqlite_cloud.add_host(VCPU=4)
    assert vcpus_used(sqlite_cloud) == {host: 0}
    sqlite_cloud.allocate(host, VCPU=1)

    with monkeypatch.context() as patch:
        patch.setattr(Index, "update_usage", fail)
        sqlite_cloud.get(f"/allocation_candidates?{ANY_VCPU}", status=500)

    assert vcpus_used(sqlite_cloud) == {host: 1}


def test_every_worker_gives_the_same_bytes_however_it_learnt_the_state(
    cloud: LocalCloud, second_worker: Cloud, start_cloud: Callable[..., Cloud]
) -> None:
    rng = Random(4)
    world = random_world(rng, trees=5)
    doomed = [cloud.add_host(DISK_GB=1, PCPU=1) for _ in range(3)]
    assert second_worker.providers() == doomed
    for host in doomed:
        cloud.delete(f"/resource_providers/{host}")
    world.load_into(cloud)
    workers = (cloud, second_worker, start_cloud(cloud.database_url))

    for path in (f"{random_ask(rng, world, most_groups=2).path}&limit=3" for _ in range(30)):
        assert len({worker.get(path).body for worker in workers}) == 1, path


@pytest.mark.parametrize("hosts", [3, 4])
def test_a_worker_that_starts_reads_every_page_of_providers(
    cloud: LocalCloud,
    start_cloud: Callable[..., Cloud],
    monkeypatch: pytest.MonkeyPatch,
    hosts: int,
) -> None:
    monkeypatch.setattr("placement.store.resources.provider_loading.PAGE", 2)
    roots = [cloud.add_host(traits=[f"CUSTOM_{n}"], VCPU=n + 1) for n in range(hosts)]
    child, last = cloud.add_host(VGPU=2), cloud.add_host(VCPU=9)
    cloud.put(f"/resource_providers/{child}", {"name": "early", "parent_provider_uuid": last})
    cloud.allocate(roots[-1], VCPU=1)

    found = summaries(start_cloud(cloud.database_url))

    assert found.keys() == {*roots, child, last}
    assert found == summaries(cloud)


def test_a_rebuild_starts_again_if_a_later_page_loses_its_connection(
    cloud: LocalCloud, start_cloud: Callable[..., Cloud], monkeypatch: pytest.MonkeyPatch
) -> None:
    """Later pages are read on another thread, which must hand its failure back."""
    hosts, read_page, losses = (
        {cloud.add_host(VCPU=1) for _ in range(5)},
        provider_loading._page,
        [1],
    )

    def unreliable(tx: Transaction, after: int) -> object:
        if after > 0 and losses:
            losses.pop()
            tx.connection.invalidate()
            raise sa.exc.OperationalError(None, None, OSError(), connection_invalidated=True)
        return read_page(tx, after)

    monkeypatch.setattr(provider_loading, "PAGE", 2)
    monkeypatch.setattr(provider_loading, "_page", unreliable)

    assert summaries(start_cloud(cloud.database_url)).keys() == hosts
    assert not losses
