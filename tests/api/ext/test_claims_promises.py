"""Reservations, bookings and named room: what is promised is granted to nobody else."""

import json
import time

import pytest

from placement import engine
from placement.text.units import shown_time
from tests.support.applying import apply
from tests.support.claims import (
    claim,
    consumers_of,
    hosts_of,
    mover,
    pass_time,
    path_of,
    reserve,
    seconds_of,
)
from tests.support.cloud import allocation_body, holdings_of, new_uuid
from tests.support.faults import eventually
from tests.support.invariants import expect_sound
from tests.support.managing import manage
from tests.support.plans import carry_out
from tests.support.reading import placement
from tests.support.rules import rules_of

HOUR = 3600
LAB = "required=CUSTOM_RESERVED_LAB"


def gpus(count):
    return f"resources=PGPU:{count}"


def in_hours(hours):
    return shown_time(time.time() + hours * HOUR)


def book(cloud, *members, hours=2, **fields):
    return claim(cloud, *members, **{"start": in_hours(hours), "duration": HOUR, **fields})


def write(cloud, host, count, status=204, consumer=None, **fields):
    generation = consumer and cloud.consumer_generation(consumer)
    body = allocation_body({host: {"PGPU": count}}, generation, **fields)
    return cloud.put(f"/allocations/{consumer or new_uuid()}", body, status=status)


def lacking(cloud, made):
    return holdings_of({"allocations": cloud.get(path_of(made)).json["members"][0]["lacking"]})


def test_what_a_reservations_occupants_free_goes_to_nobody_else(cloud, second_worker):
    host = cloud.add_host(PGPU=8)
    first, second = cloud.allocate(host, PGPU=4), cloud.allocate(host, PGPU=3)
    room = reserve(cloud, {host: {"PGPU": 6}})
    inside = {"from_claim": room.json["uuid"]}
    assert lacking(cloud, room) == {host: {"PGPU": 5}}

    cloud.delete(f"/allocations/{first}")

    assert (lacking(cloud, room), cloud.usages(host)) == ({host: {"PGPU": 1}}, {"PGPU": 3})
    assert second_worker.candidates(gpus(1)) == second_worker.providers(gpus(1)) == []
    assert "promised" in write(cloud, host, 1, status=409).detail
    claim(second_worker, gpus(1), priority=100, status=409)
    claim(cloud, gpus(6), **inside, status=409)
    cloud.post(f"{path_of(room)}/confirm", status=409)
    write(cloud, host, 2, consumer=second)
    claim(cloud, gpus(6), **inside)
    assert (lacking(cloud, room), cloud.usages(host)) == ({}, {"PGPU": 8})
    expect_sound(cloud.database_url)


def test_the_older_reservation_has_what_is_free_and_two_never_share_room(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(PGPU=8)
    cloud.allocate(host, PGPU=4)
    older, newer = (reserve(cloud, {host: {"PGPU": 4}}) for _ in range(2))

    for dry_run in (True, False):
        refused = reserve(cloud, {host: {"PGPU": 1}}, 409, dry_run=dry_run)
        assert refused.error_code == "placement.claim.no_fit"
    claim(cloud, gpus(1), from_claim=newer.json["uuid"], status=409)
    kept = cloud.post(f"{path_of(older)}/confirm")

    assert cloud.allocations(consumers_of(kept)[0]) == {host: {"PGPU": 4}}
    assert lacking(cloud, newer) == {host: {"PGPU": 4}}


def test_a_reservation_passes_the_checks_of_any_claim(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(VCPU={"total": 16, "max_unit": 8, "step_size": 4})
    disabled = cloud.add_host(VCPU=16, traits=["COMPUTE_STATUS_DISABLED"])
    for place in ({host: {"VCPU": 15}}, {host: {"VCPU": 6}}, {disabled: {"VCPU": 4}}):
        assert reserve(cloud, place, 409).error_code == "placement.claim.no_fit"
    assert "No provider" in reserve(cloud, {new_uuid(): {"VCPU": 1}}, 400).detail
    assert "CUSTOM_NOPE" in reserve(cloud, {host: {"CUSTOM_NOPE": 1}}, 400).detail
    assert "ttl" in reserve(cloud, {host: {"VCPU": 4}}, 400, ttl=None).detail
    assert reserve(cloud, {host: {"VCPU": 8}}, 200, dry_run=True).json["dry_run"]
    assert cloud.get("/ext/claims").json["claims"] == []


def test_a_booking_holds_nothing_until_it_starts_and_ends_on_time(cloud):
    host = cloud.add_host(PGPU=8)
    made = book(cloud, gpus(3), gpus(3), affinity="same_host", labels={"job": "17"}, priority=0)
    assert (made.json["state"], made.json["kind"], hosts_of(made)) == (
        "booked",
        "booking",
        [host] * 2,
    )
    assert seconds_of(made.json["end"]) - seconds_of(made.json["start"]) == HOUR
    assert cloud.usages(host) == {"PGPU": 0}
    write(cloud, host, 3, status=409)
    claim(cloud, gpus(3), ttl=60, status=409)
    before = claim(cloud, gpus(8), duration=HOUR)

    pass_time(cloud.database_url, 2 * HOUR + 1)

    assert cloud.usages(host) == {"PGPU": 6}
    assert [cloud.get(path_of(c)).json["state"] for c in (before, made)] == ["expired", "held"]
    rules = rules_of(cloud, consumers_of(made)[0])
    assert (rules["query"], rules["labels"]) == (gpus(3), {"job": "17"})
    assert rules["group"] == {"name": made.json["uuid"], "affinity": "same_host"}
    assert cloud.post(f"{path_of(made)}/confirm", status=409).error_code.endswith("has_end")
    renewed = cloud.post(f"{path_of(made)}/renew", {"ttl": 10 * HOUR}).json
    assert renewed["expires_at"] == renewed["end"]
    expect_sound(cloud.database_url)
    pass_time(cloud.database_url, HOUR)
    write(cloud, host, 8)


def test_bookings_for_different_times_share_a_host_and_leave_the_rest_open(sqlite_cloud):
    for _ in range(8):
        sqlite_cloud.add_host(PGPU=8)

    hosts = {hosts_of(book(sqlite_cloud, gpus(8), hours=2 * n))[0] for n in range(1, 6)}

    assert (len(hosts), len(sqlite_cloud.candidates(gpus(8)))) == (1, 7)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"start": "2001-01-01T00:00:00Z"}, "in the past"),
        ({"start": "2999-01-01T00:00:00Z"}, "366 days"),
        ({"start": "2030-01-01T00:00:00"}, "time zone"),
        ({"start": "tuesday"}, "'earliest'"),
        ({"duration": 0}, "duration"),
        ({"wait": 5}, "wait"),
        ({"name": "a b"}, "name"),
    ],
)
def test_a_bad_booking_is_named(sqlite_cloud, fields, cause):
    sqlite_cloud.add_host(PGPU=8)
    assert cause in book(sqlite_cloud, gpus(1), **fields, status=400).detail


def test_a_project_may_book_only_so_much(sqlite_cloud, monkeypatch):
    monkeypatch.setattr("placement.store.claims.booking.MOST_BOOKED_MEMBERS", 2)
    sqlite_cloud.add_host(PGPU=8)
    book(sqlite_cloud, gpus(1), gpus(1))
    assert book(sqlite_cloud, gpus(1), status=400).error_code == "placement.limit.exceeded"
    book(sqlite_cloud, gpus(1), project_id="other")


def test_a_booking_counts_against_a_quota_for_its_time(cloud):
    cloud.add_host(PGPU=64)
    cloud.put("/ext/quotas/project", {"resources": {"PGPU": 8}})
    first = book(cloud, gpus(8))

    for fields in ({}, {"duration": 3 * HOUR}, {"start": in_hours(2.5), "duration": HOUR}):
        assert claim(cloud, gpus(1), **fields, status=409).error_code.endswith("over_quota")
    claim(cloud, gpus(8), duration=HOUR)
    assert (
        book(cloud, gpus(1), start="earliest", duration=2 * HOUR).json["start"] == first.json["end"]
    )


def test_room_with_an_end_keeps_it(sqlite_cloud):
    cloud = sqlite_cloud
    host, spare = cloud.add_host(PGPU=8), cloud.add_host(PGPU=4)
    job = claim(cloud, *[{"query": gpus(4), "hosts": [host]}] * 2, duration=HOUR)
    book(cloud, gpus(8), gpus(4))
    drawn = claim(cloud, gpus(4), from_claim=job.json["uuid"])
    assert (drawn.json["state"], drawn.json["end"]) == ("held", job.json["end"])

    write(cloud, host, 4, consumer=consumers_of(drawn)[0], status=409)
    move = claim(cloud, mover(consumers_of(drawn)[0]))
    cloud.post(f"{path_of(move)}/confirm")

    assert cloud.usages(spare) == {"PGPU": 4}
    pass_time(cloud.database_url, HOUR + 1)
    assert [cloud.usages(each) for each in (host, spare)] == [{"PGPU": 0}] * 2


def test_promised_inventory_cannot_be_removed_or_reshaped_away(cloud):
    host = cloud.add_host("cn1", PGPU=8)
    made, card = book(cloud, gpus(8)), cloud.add_host(parent=host)

    assert made.json["uuid"] in reshape(cloud, {host: 0, card: 4}, status=409).detail
    assert "promised" in reshape(cloud, {host: 4, card: 4}, status=409).detail
    reshape(cloud, {host: 8, card: 4})
    cloud.delete(f"/resource_providers/{card}")
    cloud.delete(f"/resource_providers/{host}/inventories", status=409)
    cloud.delete(f"/resource_providers/{host}", status=409)
    cloud.delete(path_of(made))
    cloud.delete(f"/resource_providers/{host}")


def test_a_drain_moves_a_booking_and_the_audit_reports_one_that_stays(sqlite_cloud):
    cloud = sqlite_cloud
    old = cloud.add_host("old", PGPU=8)
    made = book(cloud, gpus(8))
    cloud.set_traits(old, ["COMPUTE_STATUS_DISABLED"])
    audit = cloud.get("/ext/audit").json
    assert [(f["code"], f["claim"]) for f in audit["findings"]] == [
        ("broken_promise", made.json["uuid"])
    ]
    assert (audit["promised_claims"], audit["promised_until"]) == (1, made.json["end"])
    assert len(cloud.post("/ext/drain", {"host": "old"}).json["stranded"]) == 1
    new = cloud.add_host(PGPU=8)

    carry_out(cloud, cloud.post("/ext/drain", {"host": "old"}).json)

    assert hosts_of(cloud.get(path_of(made))) == [new]
    assert cloud.get("/ext/audit").json["findings"] == []
    pass_time(cloud.database_url, 2 * HOUR + 1)
    assert cloud.allocations(consumers_of(made)[0]) == {new: {"PGPU": 8}}


def test_a_booking_leaves_a_down_host_without_an_evacuation(sqlite_cloud):
    cloud = sqlite_cloud
    dead = cloud.add_host("dead", PGPU=8)
    made, running = book(cloud, gpus(4)), cloud.allocate(dead, PGPU=4)
    new = cloud.add_host(PGPU=8)
    cloud.post("/ext/nova/facts", {"hosts": {dead: {"service": "dead", "is_down": True}}})

    plan = cloud.post("/ext/drain", {"host": "dead"}).json
    carry_out(cloud, plan)

    assert [(s["consumer"], s["code"]) for s in plan["stranded"]] == [(running, "needs_evacuation")]
    assert hosts_of(cloud.get(path_of(made))) == [new]


def test_a_booking_whose_host_has_shrunk_fails_and_over_commits_nothing(cloud):
    host = cloud.add_host("cn1", PGPU=8)
    made = book(cloud, gpus(8))
    cloud.set_inventories(host, PGPU=4)
    (finding,) = cloud.get("/ext/audit").json["findings"]
    assert (finding["code"], finding["resource_class"]) == ("broken_promise", "PGPU")

    pass_time(cloud.database_url, 2 * HOUR + 1)

    assert (cloud.get(path_of(made)).json["state"], cloud.usages(host)) == ("expired", {"PGPU": 0})
    assert cloud.get("/ext/history?action=claims.fail").json["events"]
    why = "At its start, cn1 had 4 PGPU free of the 8 that were booked: its capacity had shrunk."
    assert cloud.get(path_of(made)).json["failure"] == why
    assert why in placement(cloud, "claim", "show", made.json["uuid"]).stdout
    assert why in cloud.post(f"{path_of(made)}/renew", {"ttl": 60}, status=409).detail


def test_only_a_booking_that_never_started_has_a_failure(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    ran, missed = book(cloud, gpus(8)), book(cloud, gpus(8), hours=4)
    pass_time(cloud.database_url, 2 * HOUR + 1)
    assert cloud.get(path_of(ran)).json["state"] == "held"

    pass_time(cloud.database_url, 4 * HOUR)

    assert "failure" not in cloud.get(path_of(ran)).json
    assert cloud.get(path_of(missed)).json["failure"].startswith("Its end had passed")


def test_a_refusal_begins_with_promised_room_only_if_that_is_its_cause(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    end = book(cloud, gpus(6)).json["end"]
    moving = cloud.allocate(cloud.add_host(PGPU=4), PGPU=4)
    cause = ", since the room is promised to a reservation, a booking or the queue"

    def refusal(*members, **fields):
        return claim(cloud, *members, status=409, **fields).detail

    assert f"does not fit{cause}, until {end}. " in refusal(gpus(4))
    assert cause in refusal(gpus(2), gpus(2))
    assert cause in refusal(gpus(4), duration=5 * HOUR)
    assert cause in refusal(gpus(4), start=in_hours(2), duration=HOUR)
    assert cause in refusal(mover(moving))
    assert cause not in refusal(gpus(9))
    assert cause not in refusal(gpus(5), gpus(5))
    claim(cloud, gpus(8), duration=HOUR)
    assert cause not in refusal(gpus(4), duration=5 * HOUR)
    assert cause in refusal(gpus(4), start=in_hours(2), duration=HOUR)


def test_a_booking_starts_though_its_members_uuid_was_taken(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(PGPU=8)
    made = book(cloud, gpus(4))
    write(cloud, host, 1, consumer=(taken := consumers_of(made)[0]), project_id="other")

    pass_time(cloud.database_url, 2 * HOUR + 1)

    (member,) = consumers_of(cloud.get(path_of(made)))
    assert [cloud.allocations(c)[host]["PGPU"] for c in (taken, member)] == [1, 4]


def test_answers_say_that_room_is_promised_and_until_when(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    cloud.put("/ext/flavors/g2", {"query": gpus(2)})
    end = book(cloud, gpus(6)).json["end"]

    explained = cloud.get(f"/ext/explain?{gpus(4)}").json
    refused = claim(cloud, gpus(4), status=409).error["explanation"]
    headroom = cloud.get("/ext/headroom").json

    for each in (explained, refused):
        assert [(hint["code"], hint["until"]) for hint in each["hints"]] == [("promised", end)]
    assert [(row["count"], row["promised"]) for row in headroom["rows"]] == [(1, 3)]
    assert headroom["promised_until"] == end
    (summary,) = cloud.get(f"/allocation_candidates?{gpus(1)}").json["provider_summaries"].values()
    assert summary["resources"]["PGPU"] == {"capacity": 8, "used": 0}


def test_named_room_is_for_its_projects_standard_writes(cloud, second_worker):
    other, host = cloud.add_host(PGPU=2), cloud.add_host(PGPU=8)
    made = book(cloud, gpus(8), name="Lab", project_id="vision")
    assert made.json["trait"] == "CUSTOM_RESERVED_LAB"
    assert second_worker.candidates(f"{gpus(2)}&{LAB}") == [{other: {"PGPU": 2}}]
    write(cloud, host, 4, project_id="vision", status=409)

    pass_time(cloud.database_url, 2 * HOUR + 1)

    assert second_worker.candidates(f"{gpus(2)}&{LAB}&limit=1") == [{host: {"PGPU": 2}}]
    assert second_worker.candidates(gpus(4)) == []
    write(cloud, host, 4, project_id="bio", status=409)
    write(cloud, host, 6, consumer=(server := new_uuid()), project_id="vision")
    assert second_worker.candidates(f"{gpus(4)}&{LAB}") == []
    write(cloud, host, 4, project_id="vision", status=409)
    cloud.delete(f"/allocations/{server}")
    write(cloud, host, 1, project_id="bio", status=409)
    assert book(cloud, gpus(8), hours=100, status=409).error["earliest_start"] is None
    write(cloud, host, 2, consumer=server, project_id="vision")

    pass_time(cloud.database_url, HOUR)

    assert cloud.usages(host) == {"PGPU": 2}
    assert len(second_worker.candidates(f"{gpus(2)}&{LAB}")) == 2
    write(cloud, host, 6, project_id="bio")
    expect_sound(cloud.database_url)


def test_a_name_belongs_to_one_project_and_takes_no_other_trait(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    cloud.put("/traits/CUSTOM_RESERVED_OLD")
    cloud.delete(path_of(claim(cloud, gpus(1), ttl=60, name="lab")))

    for fields in ({"name": "LAB", "project_id": "other"}, {"name": "old"}):
        assert claim(cloud, gpus(1), ttl=60, **fields, status=409).error_code.endswith("name_taken")
    claim(cloud, gpus(1), ttl=60, name="lab")
    assert cloud.candidates(f"{gpus(1)}&required=CUSTOM_RESERVED_OLD") == []
    assert cloud.candidates(f"{gpus(1)}&required=!CUSTOM_RESERVED_LAB")


@pytest.mark.parametrize("typed", ["tomorrow 9:00", "in 30h", "next Fri at 2:30pm UTC", "ISO"])
def test_the_command_books_a_time_as_people_type_it(sqlite_cloud, typed):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    typed = in_hours(30).replace("T", " ") if typed == "ISO" else typed

    made = placement(cloud, "claim", "create", gpus(8), "--start", typed, "--duration", "8h")

    (listed,) = json.loads(placement(cloud, "claim", "list", "--json").stdout)["claims"]
    start = time.strftime("%a %Y-%m-%d %H:%M:%S %Z", time.localtime(seconds_of(listed["start"])))
    assert f"From {start} to" in made.stdout
    assert f"from {start} to" in placement(cloud, "claim", "list", "--state", "booked").stdout
    assert time.time() < seconds_of(listed["start"]) < time.time() + 8 * 24 * HOUR
    assert "Fri" not in typed or listed["start"].endswith("T14:30:00Z")


def test_an_export_is_refused_until_nothing_is_running_or_booked(start_cloud, configure, tmp_path):
    cloud = start_cloud()
    host, _ = cloud.add_host(PGPU=8), cloud.add_host(PGPU=8)
    moving = claim(cloud, mover(cloud.allocate(host, PGPU=1)))
    unfinished = [claim(cloud, gpus(1), ttl=600), book(cloud, gpus(1)), moving]
    export = configure(cloud.database_url), "db", "export", f"sqlite:///{tmp_path}/peer.db"

    refused = manage(*export, status=1)

    assert all(made.json["uuid"] in refused.err for made in unfinished)
    for made in unfinished:
        cloud.delete(path_of(made))
    manage(*export)


def test_no_plan_counts_on_promised_room_or_calls_its_host_idle(sqlite_cloud):
    cloud = sqlite_cloud
    booked, busy = cloud.add_host("booked", PGPU=8), cloud.add_host("busy", PGPU=8)
    cloud.allocate(busy, PGPU=4)
    book(cloud, gpus(8))

    plan = cloud.post("/ext/consolidate", {"survive": "none"}).json

    assert (plan["moves"], plan["idle"]) == ([], [])
    assert len(cloud.post("/ext/drain", {"host": busy}).json["stranded"]) == 1
    assert cloud.post("/ext/drain", {"host": booked}).json["stranded"][0]["promised"]


def test_a_rebalance_keeps_out_of_promised_room_and_takes_it_for_no_fullness(sqlite_cloud):
    cloud = sqlite_cloud
    busy, reserved, spare = (cloud.add_host(PGPU=8) for _ in range(3))
    for host in [busy] * 4 + [reserved]:
        cloud.allocate(host, PGPU=1)
    reserve(cloud, {reserved: {"PGPU": 8}})

    plan = cloud.post("/ext/rebalance", {}).json

    assert (plan["before"], plan["after"]) == (0.5, 0.25)
    assert [move["host"]["uuid"] for move in plan["moves"]] == [spare] * 2


def test_a_booking_that_starts_while_its_move_is_proposed_moves_as_a_consumer(
    sqlite_cloud, monkeypatch
):
    cloud, place_claim = sqlite_cloud, engine.place_claim
    cloud.add_host(PGPU=8)
    made, spare = book(cloud, gpus(8)), cloud.add_host(PGPU=8)

    def late(*arguments, **options):
        monkeypatch.setattr(engine, "place_claim", place_claim)
        pass_time(cloud.database_url, 2 * HOUR + 1)
        eventually(lambda: cloud.get(path_of(made)).json["state"] == "held")
        return place_claim(*arguments, **options)

    monkeypatch.setattr(engine, "place_claim", late)
    move = claim(cloud, mover(consumers_of(made)[0]))

    assert (move.json["state"], cloud.usages(spare)) == ("moving", {"PGPU": 8})


def test_apply_warns_of_the_promises_that_a_smaller_host_would_break(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host("h", PGPU=8)
    claim(cloud, gpus(2))
    claim(cloud, gpus(6), duration=60)
    small, large = book(cloud, gpus(1)).json["uuid"], book(cloud, gpus(4), hours=5).json["uuid"]

    def named(total):
        host = {"name": "h", "inventories": {"PGPU": total}}
        warnings = apply(cloud, host, dry_run=True).json["warnings"]
        said = "".join(each["message"] for each in warnings if each["code"] == "broken_promise")
        return [uuid for uuid in (small, large) if uuid in said]

    assert [named(total) for total in (6, 5, 2)] == [[], [large], [small, large]]


def test_room_is_held_on_a_booked_host_before_the_booking_has_moved(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host("big", PGPU=8)
    claim(cloud, gpus(2))
    booking = book(cloud, gpus(4))
    other = cloud.add_host(PGPU=6)

    plan = json.loads(placement(cloud, "make-room", gpus(8), "--hold", "1h", "--json").stdout)

    held = plan["reservation"]
    assert held["members"][0]["lacking"] == {host: {"resources": {"PGPU": 6}}}
    carry_out(cloud, plan)
    assert hosts_of(cloud.get(path_of(booking))) == [other]
    cloud.post(f"/ext/claims/{held['uuid']}/confirm", {})
    assert cloud.usages(host) == {"PGPU": 8}
    expect_sound(cloud.database_url)


def test_a_reservation_takes_nothing_from_a_booking_that_stays(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(PGPU=8)
    booking = book(cloud, gpus(4))
    held = reserve(cloud, {host: {"PGPU": 8}}, ttl=9 * HOUR)

    cloud.post(f"{path_of(held)}/confirm", {}, status=409)
    claim(cloud, gpus(5), from_claim=held.json["uuid"], status=409)
    claim(cloud, gpus(4), from_claim=held.json["uuid"])
    pass_time(cloud.database_url, 2 * HOUR + 1)

    assert cloud.get(path_of(booking)).json["state"] == "held"
    assert cloud.usages(host) == {"PGPU": 8}
    expect_sound(cloud.database_url)


def test_a_repeated_wave_says_that_it_was_undone_or_is_done(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host("old", PGPU=8)
    claim(cloud, gpus(2))
    book(cloud, gpus(4))
    cloud.add_host(PGPU=8)

    def start(uuid, status=0):
        return placement(cloud, "start-wave", "-", 1, "--uuid", uuid, stdin=plan, status=status)

    plan = placement(cloud, "drain", "old", "--json").stdout
    start(first := new_uuid())
    placement(cloud, "claim", "revert", first)
    assert "1 consumer was undone" in start(first, status=2).stderr

    plan = placement(cloud, "drain", "old", "--json").stdout
    second = new_uuid()
    assert "Wave 1 is moving" in start(second).stdout
    placement(cloud, "claim", "confirm", second)
    assert "Wave 1 is done" in start(second).stdout


def test_the_audit_does_not_ask_to_confirm_a_claim_with_a_duration(sqlite_cloud, tmp_path):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    job, lease = claim(cloud, gpus(1), duration=HOUR), claim(cloud, gpus(1), ttl=HOUR)
    (live := tmp_path / "live").write_text(consumers_of(claim(cloud, gpus(1)))[0])
    (none := tmp_path / "migrations").touch()

    lists = "--live-consumers", live, "--migrations", none
    said = placement(cloud, "audit", *lists, "--min-age", "0s", "--fix")

    assert f"Release its claim, {job.json['uuid']}, or wait" in said.stdout
    assert f"Confirm or release its claim, {lease.json['uuid']}." in said.stdout
    assert "Nothing is changed" in said.stderr


def test_a_refusal_for_quota_does_not_call_booked_room_held(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=16)
    placement(cloud, "quota", "set", "bio", "PGPU=8")
    book(cloud, gpus(6), project_id="bio")

    refusal = claim(cloud, gpus(4), project_id="bio", status=409)

    assert "at that time it holds or is promised 6 of its 8 PGPU" in refusal.detail


def reshape(cloud, totals, allocations=(), status=204):
    """`allocations` has each consumer's new provider, and its PGPU."""
    __tracebackhide__ = True
    inventories = {
        uuid: {
            "inventories": {"PGPU": {"total": total}} if total else {},
            "resource_provider_generation": cloud.generation(uuid),
        }
        for uuid, total in totals.items()
    }
    written = {
        uuid: cloud.get(f"/allocations/{uuid}").json
        | {"allocations": {provider: {"resources": {"PGPU": amount}}}}
        for uuid, provider, amount in allocations
    }
    body = {"inventories": inventories, "allocations": written}
    return cloud.post("/reshaper", body, status=status)


def promised_on(cloud, made):
    members = cloud.get(path_of(made)).json["members"]
    return [{u: each["resources"]["PGPU"] for u, each in m["promised"].items()} for m in members]


def test_a_reshape_carries_promises_to_where_the_allocations_leave_room(cloud):
    host = cloud.add_host(PGPU=8)
    server, booked = cloud.allocate(host, PGPU=3), book(cloud, gpus(4))
    reserved = reserve(cloud, {host: {"PGPU": 1}})
    busy, idle = (cloud.add_host(parent=host) for _ in range(2))

    reshape(cloud, {host: 0, busy: 4, idle: 4}, [(server, busy, 3)])

    assert [promised_on(cloud, each) for each in (booked, reserved)] == [[{idle: 4}], [{busy: 1}]]
    assert cloud.candidates(gpus(1)) == []
    expect_sound(cloud.database_url)
    pass_time(cloud.database_url, 2 * HOUR + 1)
    assert cloud.usages(idle) == {"PGPU": 4}


def test_a_reshape_may_shrink_a_provider_to_its_promises_as_its_users_leave(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(PGPU=8)
    server, booked = cloud.allocate(host, PGPU=4), book(cloud, gpus(4))
    card, stranger = cloud.add_host(parent=host), cloud.add_host()
    refused = reshape(cloud, {host: 0, card: 4, stranger: 4}, [(server, card, 4)], status=409)
    assert booked.json["uuid"] in refused.detail

    reshape(cloud, {host: 4, card: 4}, [(server, card, 4)])

    assert promised_on(cloud, booked) == [{host: 4}]


def test_named_room_follows_the_servers_that_it_has_lent_to(cloud):
    host = cloud.add_host(PGPU=4)
    named = claim(cloud, gpus(4), name="lab", duration=HOUR)
    server = cloud.allocate(host, PGPU=1)
    idle, busy = (cloud.add_host(parent=host) for _ in range(2))

    reshape(cloud, {host: 0, idle: 4, busy: 4}, [(server, busy, 1)])

    assert promised_on(cloud, named) == [{busy: 3}]
    cloud.delete(f"/allocations/{server}")
    assert promised_on(cloud, named) == [{busy: 4}]
    expect_sound(cloud.database_url)


@pytest.mark.parametrize("left", [None, 2])
def test_an_apply_carries_a_booking_along_with_the_job_that_ends_before_it(cloud, left):
    cloud.add_host("cn1", PGPU=8)
    claim(cloud, gpus(8), duration=HOUR)
    booked = book(cloud, gpus(8))
    card = {"name": "cn1_card", "inventories": {"PGPU": 8}}
    host = {"name": "cn1", "inventories": {"PGPU": left}, "children": [card]}

    assert cloud.post("/ext/apply", {"providers": [host]}).json["warnings"] == []

    (card,) = cloud.get("/resource_providers?name=cn1_card").json["resource_providers"]
    assert promised_on(cloud, booked) == [{card["uuid"]: 8}]
    expect_sound(cloud.database_url)
