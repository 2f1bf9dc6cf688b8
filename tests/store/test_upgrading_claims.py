"""What the releases' claims, moves, reservations and groups become.

The rows are written as the releases wrote them: `test_released_database.py` has real ones.
"""

import json
import time

import pytest
import sqlalchemy as sa
from alembic import command

from placement.store.db import schema
from placement.store.db.connections import DatabaseSettings, create_engine
from placement.store.history import writing
from tests.support import databases
from tests.support.claims import claim, pass_time
from tests.support.cloud import holdings_of, new_uuid
from tests.support.invariants import expect_sound
from tests.support.rules import rules_of

LONG_QUERY = "resources=VCPU:1&member_of=!in:" + ",".join(new_uuid() for _ in range(100))


class OldDatabase:
    """Two hosts of one class."""

    def __init__(self, url, revision):
        self.url, self.has_details, self.now = url, revision != "0001", time.time()
        engine = create_engine(DatabaseSettings(url))
        with engine.connect() as connection, schema.migrating(connection) as config:
            command.upgrade(config, revision)
        self.a, self.b, self.rows = new_uuid(), new_uuid(), {}
        self.ids = {self.a: 1, self.b: 2}

    def add(self, table, **row):
        self.rows.setdefault(table, []).append(row)

    def consumer(self, host, claim, project="p", generation=1, uuid=None):
        uuid = uuid or new_uuid()
        owner = {"project_id": project, "user_id": "u", "claim_uuid": claim}
        times = {"created_at": self.now, "updated_at": self.now}
        self.add("consumers", uuid=uuid, generation=generation, version=0, **owner, **times)
        self.add(
            "allocations", consumer_uuid=uuid, provider_id=self.ids[host], class_id=9000, amount=1
        )
        return uuid

    def member(self, consumer, host, migration=None, source=None):
        return [consumer, host, "", place(host), {"": [host]}, migration, source and place(source)]

    def claim(self, uuid, state, members, **details):
        row = {"uuid": uuid, "version": 0, "state": state, "project_id": "p", "user_id": "u"}
        row |= {"request_digest": "", "member_count": len(members), "members": json.dumps(members)}
        row |= {"created_at": self.now, "expires_at": self.now + 600 if state == "held" else None}
        self.add("claims", **row, **({"details": json.dumps(details)} if self.has_details else {}))

    def rules(self, consumer, group=None, query=None):
        row = {"consumer_uuid": consumer, "kept_by": consumer, "query": query, "source": "given"}
        self.add("consumer_rules", **row, group_name=group, pinned=0, priority=0, labels="{}")

    def write(self, total=10):
        times = {"created_at": self.now, "updated_at": self.now}
        self.add("resource_classes", id=9000, name="CUSTOM_X", **times)
        for uuid, key in self.ids.items():
            used = sum(row["provider_id"] == key for row in self.rows["allocations"])
            own = {"uuid": uuid, "name": uuid, "root_uuid": uuid, "generation": 1, "version": 1}
            self.add("providers", id=key, **own, **times)
            units = {"min_unit": 1, "max_unit": total, "step_size": 1, "allocation_ratio": 1}
            stock = {"total": total, "reserved": 0, "used": used}
            self.add("inventories", provider_id=key, class_id=9000, **stock, **units, **times)
        with databases.connect(self.url) as connection:
            then = sa.MetaData()
            then.reflect(connection)
            for table in then.sorted_tables:
                if table.name in self.rows:
                    connection.execute(table.insert(), self.rows[table.name])


def place(host, amount=1):
    return {host: {"CUSTOM_X": amount}}


@pytest.mark.parametrize("revision", ["0001", "0006"])
def test_members_that_were_moved_return_to_their_lease(database_url, start_cloud, revision):
    old = OldDatabase(database_url, revision)
    lease, done, wave = new_uuid(), new_uuid(), new_uuid()
    moved, moving = (old.consumer(old.b, move, generation=2) for move in (done, wave))
    foreign = old.consumer(old.b, wave, "other", generation=2)
    # A standard write took this one from the lease before it was moved.
    detached = old.consumer(old.b, done, generation=3)
    old.claim(lease, "held", [old.member(each, old.a) for each in (moved, moving, detached)])
    members = [old.member(each, old.b, new_uuid(), old.a) for each in (moved, detached)]
    old.claim(done, "confirmed", members, earlier_claims={moved: lease})
    owners = {moving: "p", foreign: "other"}
    members = [old.member(c, old.b, old.consumer(old.a, wave, p), old.a) for c, p in owners.items()]
    old.claim(wave, "moving", members, earlier_claims={moving: lease})
    old.write()

    cloud = start_cloud(database_url)

    expect_sound(database_url)
    assert cloud.get(f"/ext/claims/{wave}").json["project_id"] == ""
    shown = cloud.get(f"/ext/claims/{lease}").json["members"]
    assert [holdings_of(each) for each in shown if "detached" not in each] == [place(old.b)] * 2
    pass_time(database_url, 600)
    cloud.delete(f"/ext/claims/{wave}")
    left = {c["uuid"]: holdings_of(c) for c in cloud.get("/ext/consumers").json["consumers"]}
    assert left == {foreign: place(old.a), detached: place(old.b)}


def test_a_claim_that_gets_its_member_back_is_not_pruned(start_cloud, tmp_path):
    old, home, move = OldDatabase(f"sqlite:///{tmp_path}/old.db", "0006"), new_uuid(), new_uuid()
    moved = old.consumer(old.b, move, generation=2)
    old.claim(home, "confirmed", [old.member(moved, old.a)])
    old.claim(move, "confirmed", [old.member(moved, old.b, new_uuid(), old.a)])
    for row in old.rows["claims"]:
        row["ended_at"] = 1
    old.write()
    cloud = start_cloud(old.url)

    cloud.application.service.database.write(writing.prune, before=2, most=10)

    assert [each["uuid"] for each in cloud.get("/ext/claims").json["claims"]] == [home]


def test_a_reservation_groups_and_long_queries_are_whole(database_url, start_cloud):
    old, room = OldDatabase(database_url, "0006"), new_uuid()
    gathered, empty = old.consumer(old.a, room), new_uuid()
    members = [old.member(gathered, old.a), [empty, old.b, "", {}, {}, None, None]]
    old.claim(room, "held", members, reserved={gathered: place(old.a, 3), empty: place(old.b, 3)})
    pair = [old.consumer(old.a, None, project) for project in ("p", "other")]
    old.add("consumer_groups", name="db", affinity='["different_hosts",[],null]')
    for each in pair:
        old.rules(each, "db", LONG_QUERY)
    old.write(total=3)

    cloud = start_cloud(database_url)

    shown = cloud.get(f"/ext/claims/{room}").json["members"]
    assert [holdings_of({"allocations": each["lacking"]}) for each in shown] == [
        place(old.a, 2),
        {},
    ]
    assert cloud.candidates("resources=CUSTOM_X:1") == []
    assert [rules_of(cloud, each)["query"] for each in pair] == [LONG_QUERY] * 2
    findings = cloud.get("/ext/audit").json["findings"]
    assert "against_group" in {finding["code"] for finding in findings}
    for each in pair:
        cloud.delete(f"/allocations/{each}")
    claim(cloud, *["resources=CUSTOM_X:3"] * 2, from_claim=room, project_id="p")
    expect_sound(database_url)
