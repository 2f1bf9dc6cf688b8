"""Leases and reservations: what becomes of a claim after it is made."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from unittest.mock import patch

import pytest

from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from placement.store.history import writing
from placement.store.usage import consumers
from tests.support.claims import claim, consumers_of, hosts_of, mover, pass_time, path_of
from tests.support.cloud import SHARING, Cloud, allocation_body, holdings_of, new_uuid
from tests.support.services import LocalCloud

ONE, TWO = "resources=VCPU:1", "resources=VCPU:2"


def test_a_lease_frees_its_members_when_it_runs_out(cloud: LocalCloud) -> None:
    host = cloud.add_host(VCPU=2)
    made = claim(cloud, ONE, ONE, ttl=600)
    made_at, deadline = (datetime.fromisoformat(made.json[k]) for k in ("created_at", "expires_at"))
    assert made.json["state"] == "held"
    assert (deadline - made_at).total_seconds() == pytest.approx(600, abs=30)

    pass_time(cloud.database_url, 500)
    assert cloud.usages(host) == {"VCPU": 2}
    pass_time(cloud.database_url, 100)

    for step, body in (("confirm", None), ("renew", {"ttl": 5})):
        refused = cloud.post(f"{path_of(made)}/{step}", body, status=409)
        assert refused.error_code == "placement.claim.ended"
    assert cloud.usages(host) == {"VCPU": 0}
    cloud.delete(path_of(made), status=204)
    assert cloud.get(path_of(made)).json["state"] == "expired"


def _body(cloud: Cloud, path: str) -> Any:
    return cloud.get(path).json


# Each is the first request after the deadline, and is true only if the capacity is free.
WITNESSES: dict[str, Callable[[Cloud, str, str], object]] = {
    "candidates": lambda cloud, host, member: cloud.candidates(ONE),
    "provider list": lambda cloud, host, member: cloud.providers(ONE),
    "provider usages": lambda cloud, host, member: cloud.usages(host) == {"VCPU": 0},
    "provider allocations": lambda cloud, host, member: (
        not _body(cloud, f"/resource_providers/{host}/allocations")["allocations"]
    ),
    "consumer": lambda cloud, host, member: not cloud.allocations(member),
    "project usages": lambda cloud, *_: not _body(cloud, "/usages?project_id=project")["usages"],
    "new allocation": lambda cloud, host, member: cloud.allocate(host, VCPU=1),
    "same consumer anew": lambda cloud, host, member: cloud.put(
        f"/allocations/{member}", allocation_body({host: {"VCPU": 1}})
    ),
    "allocation delete": lambda cloud, _, member: cloud.delete(
        f"/allocations/{member}", status=404
    ),
    "inventory delete": lambda c, host, _: c.delete(f"/resource_providers/{host}/inventories"),
    "provider delete": lambda cloud, host, member: cloud.delete(f"/resource_providers/{host}"),
    "claim": lambda cloud, host, member: claim(cloud, {"consumer": member, "query": ONE}),
    "claim list": lambda cloud, *_: _body(cloud, "/ext/claims?state=expired")["claims"],
    "drain": lambda cloud, host, _: not cloud.post("/ext/drain", {"host": host}).json["stranded"],
    "explain": lambda cloud, *_: _body(cloud, f"/ext/explain?{ONE}")["verdict"] == "fits",
    "capacity": lambda cloud, *_: _body(cloud, "/ext/capacity")["resources"]["VCPU"]["free"],
    "consumer list": lambda cloud, *_: not _body(cloud, "/ext/consumers")["consumers"],
    "history": lambda cloud, *_: _body(cloud, "/ext/history?action=claims.expire")["events"],
}


@pytest.mark.parametrize("witness", WITNESSES)
def test_expired_capacity_is_free_to_every_reader_and_writer(
    sqlite_cloud: LocalCloud, witness: str
) -> None:
    host = sqlite_cloud.add_host(VCPU=1)
    (member,) = consumers_of(claim(sqlite_cloud, ONE, ttl=600))
    pass_time(sqlite_cloud.database_url, 600)

    assert WITNESSES[witness](sqlite_cloud, host, member)


def test_more_leases_than_one_reaping_takes_all_expire(sqlite_cloud: LocalCloud) -> None:
    host = sqlite_cloud.add_host(VCPU=101)
    for _ in range(101):
        claim(sqlite_cloud, ONE, ttl=600)
    pass_time(sqlite_cloud.database_url, 600)

    assert sqlite_cloud.usages(host) == {"VCPU": 0}


def test_renewing_and_confirming_keep_the_members(cloud: LocalCloud) -> None:
    host = cloud.add_host(VCPU=1)
    path = path_of(claim(cloud, ONE, ttl=600))

    assert cloud.post(f"{path}/renew", {"ttl": 2000}).json["state"] == "held"
    pass_time(cloud.database_url, 1000)
    confirmed = cloud.post(f"{path}/confirm").json
    pass_time(cloud.database_url, 10_000)

    assert (confirmed["state"], confirmed["expires_at"]) == ("confirmed", None)
    assert cloud.post(f"{path}/confirm").json == confirmed
    assert cloud.usages(host) == {"VCPU": 1}
    refused = cloud.post(f"{path}/renew", {"ttl": 5}, status=409)
    assert refused.error_code == "placement.claim.not_held"


def test_a_release_can_insist_that_the_claim_is_still_held(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=2)
    held, confirmed = path_of(claim(sqlite_cloud, ONE, ttl=600)), path_of(claim(sqlite_cloud, ONE))

    refused = sqlite_cloud.delete(f"{confirmed}?state=held", status=409)
    for _ in range(2):
        sqlite_cloud.delete(f"{held}?state=held", status=204)

    assert refused.error_code == "placement.concurrent_update"
    assert sqlite_cloud.usages(host) == {"VCPU": 1}


def test_claims_that_have_ended_or_own_nothing_go_with_the_history(
    cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("placement.store.claims.records.CLAIMS_PER_SWEEP", 1)
    cloud.add_host(VCPU=8)
    alive, released, abandoned = (claim(cloud, ONE) for _ in range(3))
    cloud.delete(path_of(released))
    cloud.delete(f"/allocations/{consumers_of(abandoned)[0]}")
    latest = claim(cloud, ONE)
    assert cloud.get(path_of(abandoned)).json["ended_at"] is None

    database = Database(DatabaseSettings(cloud.database_url))
    database.write(writing.prune, before=2.0**40, most=100)
    database.disconnect()

    kept = [shown["uuid"] for shown in cloud.get("/ext/claims").json["claims"]]
    assert kept == [latest.json["uuid"], alive.json["uuid"]]


@pytest.mark.parametrize("end", ["expiry", "release"])
def test_a_standard_write_detaches_a_member(cloud: LocalCloud, end: str) -> None:
    host = cloud.add_host(VCPU=8)
    made = claim(cloud, ONE, ONE, ONE, ttl=600)
    rewritten, remade, _ = consumers_of(made)
    cloud.allocate(host, consumer=rewritten, VCPU=1)
    cloud.delete(f"/allocations/{remade}")
    cloud.allocate(host, consumer=remade, VCPU=2)
    members = cloud.get(path_of(made)).json["members"]
    assert [member.get("detached") for member in members] == [True, True, None]

    if end == "expiry":
        pass_time(cloud.database_url, 600)
    else:
        cloud.delete(path_of(made))

    assert cloud.usages(host) == {"VCPU": 3}


def test_members_take_over_a_reservation_and_outlive_it(cloud: LocalCloud) -> None:
    reserved, other = cloud.add_host(VCPU=4), cloud.add_host(VCPU=64)
    reservation = claim(cloud, *[{"query": TWO, "hosts": [reserved]}] * 2, ttl=600)
    inside = {"from_claim": reservation.json["uuid"]}

    made = claim(cloud, "resources=VCPU:3", **inside)

    assert (hosts_of(made), cloud.usages(reserved)) == ([reserved], {"VCPU": 4})
    left = cloud.get(path_of(reservation)).json["members"]
    assert [holdings_of(member) for member in left] == [{}, {reserved: {"VCPU": 1}}]
    refused = claim(cloud, TWO, **inside, status=409)
    assert refused.error["explanation"]["nearest"][0]["reasons"][0]["available"] == 1
    assert cloud.usages(other) == {"VCPU": 0}

    pass_time(cloud.database_url, 600)
    assert cloud.usages(reserved) == {"VCPU": 3}
    assert claim(cloud, ONE, **inside, status=409).error_code == "placement.claim.ended"


def test_what_is_released_does_not_return_to_the_reservation(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=4)
    inside = {"from_claim": claim(sqlite_cloud, ONE, ttl=600).json["uuid"]}

    sqlite_cloud.delete(path_of(claim(sqlite_cloud, ONE, **inside)))

    assert sqlite_cloud.usages(host) == {"VCPU": 0}
    assert claim(sqlite_cloud, ONE, **inside, status=409).error_code == "placement.claim.no_fit"


def test_a_reservation_covers_nested_and_shared_providers(sqlite_cloud: Cloud) -> None:
    cloud, shared = sqlite_cloud, [new_uuid()]
    pool = cloud.add_host(DISK_GB=100, traits=[SHARING], aggregates=shared)
    for _ in range(3):
        root = cloud.add_host(VCPU=4, aggregates=shared)
        for _ in range(2):
            cloud.add_host(parent=root, VGPU=1)
    query = "resources=VCPU:1,VGPU:1,DISK_GB:10"
    reservation = claim(cloud, query, query, ttl=600)
    cloud.set_inventories(pool, DISK_GB=5)

    taken = [claim(cloud, query, from_claim=reservation.json["uuid"]) for _ in range(2)]

    places = [holdings_of(made.json["members"][0]) for made in taken]
    assert all(holdings_of(member) in places for member in reservation.json["members"])
    assert [cloud.allocations(consumer) for consumer in consumers_of(reservation)] == [{}, {}]


def test_only_a_held_claim_of_the_same_project_is_a_reservation(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    host = cloud.add_host(VCPU=8)
    confirmed, held = claim(cloud, ONE), claim(cloud, ONE, ttl=600)

    def refusal(source: Any, **fields: Any) -> str:
        return claim(cloud, ONE, from_claim=source.json["uuid"], status=409, **fields).error_code

    assert refusal(confirmed) == "placement.claim.not_held"
    assert refusal(held, project_id="other") == "placement.claim.other_project"
    cloud.allocate(host, consumer=consumers_of(held)[0], VCPU=1)
    assert refusal(held) == "placement.claim.no_fit"


def test_a_move_can_go_into_a_reservation(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    old, reserved, _ = (cloud.add_host(VCPU=total) for total in (2, 2, 64))
    instance = cloud.allocate(old, VCPU=2)
    reservation = claim(cloud, {"query": TWO, "hosts": [reserved]}, ttl=600)

    inside = {"from_claim": reservation.json["uuid"]}
    claim(cloud, mover(consumers_of(reservation)[0], allow_same_host=True), **inside, status=400)

    claim(cloud, mover(instance), **inside)

    assert cloud.allocations(instance) == {reserved: {"VCPU": 2}}
    assert [cloud.usages(host) for host in (old, reserved)] == [{"VCPU": 2}] * 2


def test_a_move_into_a_reservation_locks_its_consumers_in_one_order(sqlite_cloud: Cloud) -> None:
    first, last = sorted(new_uuid() for _ in range(2))
    sqlite_cloud.allocate(sqlite_cloud.add_host(VCPU=1), consumer=first, VCPU=1)
    sqlite_cloud.add_host(VCPU=1)
    reservation = claim(sqlite_cloud, {"consumer": last, "query": ONE}, ttl=600).json["uuid"]

    with patch.object(consumers, "lock", side_effect=consumers.lock) as locks:
        claim(sqlite_cloud, mover(first), from_claim=reservation)

    locked = [uuid for call in locks.call_args_list for uuid in sorted(call.args[1])]
    assert locked.index(first) < locked.index(last)
