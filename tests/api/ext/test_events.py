"""Following the history with a cursor."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from placement.client import Refusal, connect
from placement.client.history import EventStream
from placement.services.following import Follower
from placement.store import tables as t
from placement.store.db import journal
from placement.store.db.transaction import Event
from placement.store.history import events, writing
from placement.store.history.history_lists import HistoryFilter
from tests.support import databases
from tests.support.claims import claim, pass_time, path_of
from tests.support.cloud import allocation_body, new_uuid
from tests.support.faults import eventually
from tests.support.following import catch_up, cursor_of, expect_order, replayed_allocations
from tests.support.machine import PATIENCE_SECONDS
from tests.support.reading import placement, serving

MAY_WAIT = {"api": {"max_waiting_requests": 10}}


def actions(found):
    return [event["action"] for event in found]


def test_events_are_the_historys_from_the_cursor_on(cloud):
    host = cloud.add_host("cn1", VCPU=4)
    start = cloud.get("/ext/events").json
    lease = claim(cloud, "resources=VCPU:1", ttl=60)
    cloud.post(f"{path_of(lease)}/renew", {"ttl": 60})
    cloud.set_traits(host, ["HW_CPU_X86_AVX2"])

    found, cursor = catch_up(cloud, start["cursor"])

    assert (start["events"], quote(cursor)) == ([], cursor)
    assert actions(found) == [
        "claims.create",
        "allocations.create",
        "claims.renew",
        "traits.update",
    ]
    assert found == cloud.get("/ext/history?limit=4").json["events"][::-1]
    assert catch_up(cloud, cursor) == ([], cursor)
    assert catch_up(cloud, start["cursor"])[0] == found


@pytest.mark.parametrize("limit", ["EVENTS_PER_BATCH", "_ENTRIES_PER_LANE"])
def test_a_backlog_comes_in_order_and_in_whole_transactions(sqlite_cloud, monkeypatch, limit):
    monkeypatch.setattr(events, limit, 1)
    cloud, consumers = sqlite_cloud, [new_uuid(), new_uuid()]
    host, cursor = cloud.add_host(VCPU=100), cursor_of(cloud)
    for amount in range(1, 41):
        body = {
            **allocation_body({host: {"VCPU": amount}}),
            "consumer_generation": amount - 1 or None,
        }
        cloud.post("/allocations", dict.fromkeys(consumers, body))

    first = cloud.get(f"/ext/events?after={cursor}").json["events"]
    found, _ = catch_up(cloud, cursor)

    assert len(first) in range(2, 80, 2)
    assert len(found) == 80
    expect_order(found)
    assert [held["resources"] for held in replayed_allocations(found).values()] == [
        {"VCPU": 40}
    ] * 2


@pytest.mark.parametrize("engine", ["postgresql", "mariadb"], indirect=True)
def test_an_event_that_commits_after_one_with_a_higher_id_is_not_missed(cloud, monkeypatch):
    def append_after_a_rival(tx):
        monkeypatch.setattr(journal, "append", append)
        tx.flush()
        cloud.put("/traits/CUSTOM_FAST")
        early.extend(catch_up(cloud, cursor))
        append(tx)

    cursor, append, early = cursor_of(cloud), journal.append, []
    monkeypatch.setattr(journal, "append", append_after_a_rival)
    cloud.application.service.database.write(lambda tx: tx.events.append(Event("a.slow", 1, 2)))

    (fast,), cursor = early
    (slow,), _ = catch_up(cloud, cursor)

    assert (slow["action"], fast["action"]) == ("a.slow", "trait.create")
    assert slow["id"] < fast["id"]


def test_events_are_filtered_as_the_history_is(sqlite_cloud):
    cloud, cursor = sqlite_cloud, cursor_of(sqlite_cloud)
    root, other = cloud.add_host("cn1", VCPU=4), cloud.add_host("cn2", VCPU=4)
    cloud.add_host("gpu", parent=root, VGPU=1)
    consumer = cloud.as_user("alice", roles="admin").allocate(other, VCPU=1)
    request = cloud.put("/traits/CUSTOM_A").headers["X-Openstack-Request-Id"]

    for wanted in (
        *("host=cn1", "provider=gpu", f"consumer={consumer}", "user_id=alice"),
        *(f"request_id={request}", "action=provider", "action=trait.create&user_id=admin"),
    ):
        found, end = catch_up(cloud, cursor, f"&{wanted}")
        assert [] != found == cloud.get(f"/ext/history?{wanted}").json["events"][::-1]
        assert end == cursor_of(cloud)


@pytest.mark.parametrize("cursor", ["", "now", "0." * 32, "0." * 31 + "f" * 16, "é", "f" * 3000])
def test_what_is_no_cursor_is_refused(sqlite_cloud, cursor):
    refusal = sqlite_cloud.get(f"/ext/events?after={quote(cursor)}", status=400)

    assert refusal.error_code == "placement.events.bad_cursor"


LOSSES = {
    "journal pruned": (t.journal.delete(), "too old"),
    "history pruned": (
        t.history.delete().where(t.history.c.action == "provider.create"),
        "too old",
    ),
    "restored": (t.lanes.update().values(seq=0), "restore"),
    "restored and written to": (t.journal.update().values(previous_token="f" * 16), "restore"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_follower_is_told_when_events_are_lost(sqlite_cloud, loss):
    statement, cause = LOSSES[loss]
    cursor = cursor_of(sqlite_cloud)
    sqlite_cloud.add_host(VCPU=4)
    with databases.connect(sqlite_cloud.database_url) as connection:
        connection.execute(statement)

    refusal = sqlite_cloud.get(f"/ext/events?after={cursor}", status=410)

    assert refusal.error_code == "placement.events.cursor_lost"
    assert cause in refusal.detail


def test_a_cursor_outlives_the_events_before_it(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=4)
    cursor = cursor_of(sqlite_cloud)
    sqlite_cloud.application.service.database.write(writing.prune, 2.0**40, 100)
    sqlite_cloud.add_host()

    assert actions(catch_up(sqlite_cloud, cursor)[0]) == ["provider.create"]


def test_a_follower_that_waits_hears_of_a_lease_that_nobody_else_notices(
    sqlite_cloud, start_cloud, monkeypatch
):
    def noting(*arguments):
        batch = after(*arguments)
        has_looked.set()
        return batch

    sqlite_cloud.add_host(VCPU=4)
    claim(sqlite_cloud, "resources=VCPU:1", ttl=600)
    other = start_cloud(sqlite_cloud.database_url, conf=MAY_WAIT)
    has_looked, after = threading.Event(), events.after
    monkeypatch.setattr(events, "after", noting)

    with ThreadPoolExecutor() as pool:
        reply = pool.submit(other.get, f"/ext/events?wait={PATIENCE_SECONDS}")
        assert has_looked.wait(PATIENCE_SECONDS)
        pass_time(sqlite_cloud.database_url, 600)

    assert actions(reply.result().json["events"]) == ["allocations.delete", "claims.expire"]


@pytest.mark.parametrize("ending", ["its event", "the server stops"])
def test_a_follower_sleeps_through_the_events_of_others(start_cloud, monkeypatch, ending):
    cloud, reads, polled = start_cloud(conf=MAY_WAIT), [], threading.Event()
    host, mine, service = cloud.add_host(VCPU=8), new_uuid(), cloud.application.service
    service.mirror.news()  # The first tells of the start, and wakes everyone.
    after, is_hopeful = events.after, Follower.is_hopeful

    def noted(follower, news):
        hopeful = is_hopeful(follower, news)
        if news.any_write:
            polled.set()
        return hopeful

    monkeypatch.setattr(events, "after", lambda *given: reads.append(1) or after(*given))
    monkeypatch.setattr(Follower, "is_hopeful", noted)
    path = f"/ext/events?after={cursor_of(cloud)}&consumer={mine}&wait=300"
    reads.clear()

    with ThreadPoolExecutor() as pool:
        reply = pool.submit(cloud.get, path)
        try:
            eventually(lambda: reads)
            for _ in range(3):
                polled.clear()
                cloud.allocate(host, VCPU=1)
                assert polled.wait(PATIENCE_SECONDS)
            assert len(reads) == 1
            if ending == "its event":
                cloud.put(f"/allocations/{mine}", allocation_body({host: {"VCPU": 1}}))
                assert actions(reply.result(PATIENCE_SECONDS).json["events"]) == [
                    "allocations.create"
                ]
        finally:
            service.waiters.stop()

    assert reply.result().json["cursor"] == cursor_of(cloud)


def test_news_that_comes_before_the_first_read_does_not_hide_a_lost_cursor(sqlite_cloud):
    service = sqlite_cloud.application.service
    foreign = events.Cursor.at(service.mirror.news().position)._replace(digest="0" * 16)
    follower = Follower(service.event_feed, foreign, HistoryFilter(consumer_uuid=new_uuid()))
    sqlite_cloud.add_host()

    follower.is_hopeful(service.mirror.news())

    with pytest.raises(events.CursorLost):
        follower.read()


def test_closing_the_history_closes_the_events(start_cloud):
    closed = start_cloud(policy={"placement:ext:history": "!"})

    closed.get("/ext/events", status=403)


def test_the_clients_iterator_starts_when_it_is_made_and_can_be_resumed(sqlite_cloud):
    with serving(sqlite_cloud) as env, connect(env["PLACEMENT_URL"], "admin") as client:
        stream = client.events(seconds=0)
        sqlite_cloud.add_host(VCPU=4)

        assert next(stream)["action"] == "provider.create"
        assert len(list(client.events(stream.cursor, seconds=0))) == 2
        assert actions(stream) == ["inventories.update"]
        assert list(client.events(stream.cursor, seconds=0)) == []
        with pytest.raises(Refusal) as lost:
            client.events("0." * 32 + "f" * 16)
        assert lost.value.status == 410


def test_history_follow_prints_the_past_that_is_asked_for_and_then_what_happens(
    sqlite_cloud, monkeypatch
):
    def write_or_interrupt(stream):
        if not coming:
            raise KeyboardInterrupt
        sqlite_cloud.add_host(coming.pop())
        return following(stream)

    following = EventStream.__next__
    monkeypatch.setattr(EventStream, "__next__", write_or_interrupt)
    for name in ("older", "old"):
        sqlite_cloud.add_host(name)

    coming = ["new"]
    lines = placement(sqlite_cloud, "history", "--follow", "--limit=1", "--json").stdout
    assert [json.loads(line)["provider"]["name"] for line in lines.splitlines()] == ["old", "new"]
    coming = ["newer"]
    (line,) = placement(sqlite_cloud, "history", "-f").stdout.splitlines()
    assert line.split()[1:4] == ["admin", "provider.create", "newer"]
    assert (
        "--older-than"
        in placement(sqlite_cloud, "history", "-f", "--older-than=1h", status=2).stderr
    )


def test_a_transaction_that_is_written_and_read_in_parts_comes_whole(cloud, monkeypatch):
    monkeypatch.setattr(writing, "_EVENTS_AT_ONCE", 2)
    monkeypatch.setattr(events, "EVENTS_PER_PART", 3)
    cursor, host = cursor_of(cloud), cloud.add_host("cn1", VCPU=8)
    consumers = [new_uuid() for _ in range(8)]
    cloud.post("/allocations", dict.fromkeys(consumers, allocation_body({host: {"VCPU": 1}})))

    def followed(filters):
        reply = cloud.get(f"/ext/events?after={cursor}&{filters}").json
        assert reply["cursor"] == cursor_of(cloud)
        return [(event["consumer"], event["provider"]["name"]) for event in reply["events"]]

    assert followed("action=allocations") == [(uuid, "cn1") for uuid in consumers]
    for uuid in (consumers[0], consumers[-1]):
        assert followed(f"consumer={uuid}") == [(uuid, "cn1")]
    assert followed("action=quota") == []
