"""`/ext/aggregates`, and `placement aggregate`."""

import json
from functools import partial

import pytest

from tests.support.cloud import SHARING, new_uuid
from tests.support.racing import race
from tests.support.reading import placement

RACK, ZONE, BARE = sorted(new_uuid() for _ in range(3))


def name(cloud, aggregate, text, kind=None, **options):
    return cloud.put(f"/ext/aggregates/{aggregate}", {"name": text, "kind": kind}, **options)


def listed(cloud, query=""):
    return [tuple(a.values()) for a in cloud.get(f"/ext/aggregates?{query}").json["aggregates"]]


def test_the_list_has_named_and_unnamed_aggregates_with_their_hosts(cloud):
    host = cloud.add_host(VCPU=1, aggregates=[RACK, BARE])
    cloud.add_host(parent=host, VGPU=1, aggregates=[RACK])
    cloud.add_host(VCPU=1, aggregates=[RACK])
    cloud.add_host(DISK_GB=1, traits=[SHARING], aggregates=[RACK])

    reply = name(cloud, RACK.upper(), "räck 3", "rack", status=200)
    name(cloud, ZONE, "east", "zone")

    assert reply.json == {"uuid": RACK, "name": "räck 3", "kind": "rack"}
    assert listed(cloud) == [
        (ZONE, "east", "zone", 0),
        (RACK, "räck 3", "rack", 2),
        (BARE, None, None, 1),
    ]
    assert listed(cloud, "kind=rack") == [(RACK, "räck 3", "rack", 2)]


def test_pages_go_on_from_named_aggregates_to_the_others(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=1, aggregates=[RACK, ZONE, BARE])
    name(sqlite_cloud, BARE, "z:1")
    seen, path = [], "/ext/aggregates?limit=1"

    while path:
        page = sqlite_cloud.get(path).json
        seen, path = seen + [a["uuid"] for a in page["aggregates"]], page["next"]

    assert seen == [BARE, RACK, ZONE]


def test_forgetting_a_name_leaves_the_members(sqlite_cloud):
    host = sqlite_cloud.add_host(VCPU=1, aggregates=[RACK])
    name(sqlite_cloud, RACK, "rack3", "rack")

    sqlite_cloud.delete("/ext/aggregates/rack3", status=204)

    assert sqlite_cloud.aggregates(host) == {RACK}
    assert listed(sqlite_cloud) == [(RACK, None, None, 1)]
    refused = sqlite_cloud.delete(f"/ext/aggregates/{RACK}", status=404)
    assert refused.error_code == "placement.aggregate.not_found"


def test_of_rivals_for_a_name_one_gets_it(cloud):
    rivals = [partial(name, cloud, new_uuid(), "rack3", status=(200, 409)) for _ in range(4)]

    replies = race(*rivals)

    assert sorted(reply.status for reply in replies) == [200, 409, 409, 409]
    assert {r.error_code for r in replies if r.status == 409} == {"placement.duplicate_name"}
    assert len(listed(cloud)) == 1


@pytest.mark.parametrize(
    "text", ["", "a,b", "!a", "in:a", " a", "a\n", "a\0", BARE, "x" * 256], ids=range(9)
)
def test_a_name_that_a_query_could_not_hold_is_refused(sqlite_cloud, text):
    assert "name" in name(sqlite_cloud, RACK, text, status=400).detail
    assert listed(sqlite_cloud) == []


def test_an_unknown_name_is_met_with_the_nearest(sqlite_cloud):
    name(sqlite_cloud, RACK, "rack3")

    unknown = name(sqlite_cloud, "rakc3", "new", status=404)
    assert "Did you mean rack3?" in unknown.detail
    in_a_query = sqlite_cloud.get("/ext/hosts?member_of=rakc3", status=400)
    assert unknown.error_code == in_a_query.error_code == "placement.aggregate.not_found"


def test_each_change_of_a_name_is_in_the_history(sqlite_cloud):
    for text in ("a", "a", "b"):
        name(sqlite_cloud, RACK, text)
    sqlite_cloud.delete("/ext/aggregates/b")

    events = sqlite_cloud.get("/ext/history?action=aggregate_name").json["events"]

    a, b = ({"uuid": RACK, "name": text, "kind": None} for text in "ab")
    assert [(e["action"], e["before"], e["after"]) for e in reversed(events)] == [
        ("aggregate_name.create", None, a),
        ("aggregate_name.update", a, b),
        ("aggregate_name.delete", b, None),
    ]


def test_the_command_keeps_the_kind_when_it_renames(sqlite_cloud):
    placement(sqlite_cloud, "aggregate", "name", ZONE, "eu/east", "--kind", "zone")
    placement(sqlite_cloud, "aggregate", "name", "eu/east", "west")

    table = placement(sqlite_cloud, "aggregate", "list").stdout
    placement(sqlite_cloud, "aggregate", "forget", "west")

    assert table.split()[4:] == ["west", "zone", "0", ZONE]
    after = placement(sqlite_cloud, "aggregate", "list", "--json").stdout
    assert json.loads(after) == {"aggregates": []}


def test_every_command_shows_an_aggregate_by_its_name(sqlite_cloud):
    cloud, query = sqlite_cloud, "resources=VCPU:1&member_of=rack3"
    name(cloud, RACK, "rack3")
    host = cloud.add_host(VCPU=4, aggregates=[RACK])
    consumer = cloud.allocate(host, VCPU=1)
    placement(cloud, "rules", consumer, "--query", query)
    cloud.set_aggregates(host, [])

    for command in (
        f"flavor save small {query}",
        "flavor show small",
        "flavor list",
        "history --action aggregates",
        "history --action rules",
        f"consumers {consumer}",
        "audit",
    ):
        printed = placement(cloud, *command.split()).stdout

        assert ("rack3" in printed, RACK in printed) == (True, False), command
    assert RACK in placement(cloud, "flavor", "show", "small", "--json").stdout
