"""`placement drain`, `make-room`, `consolidate`, `rebalance` and `survival`."""

import json
import time

import pytest

from placement.text.units import shown_time
from tests.support.claims import claim
from tests.support.plans import carry_out, host_with
from tests.support.reading import placement
from tests.support.rules import give


def lines(cloud, *arguments, status=0):
    """With single spaces, and without the empty ones."""
    printed = placement(cloud, *arguments, status=status).stdout
    return [" ".join(line.split()) for line in printed.splitlines() if line]


def test_a_drain_is_printed_with_names_units_and_losses(sqlite_cloud):
    cloud = sqlite_cloud
    groups = [cloud.add_aggregate("fast"), cloud.add_aggregate("rack3", "rack")]
    first = cloud.add_host("r1", MEMORY_MB=8192, traits=["CUSTOM_GEN5"], aggregates=groups)
    vm = cloud.allocate(first, MEMORY_MB=4096)
    (pinned,) = host_with(cloud, "r2", 4, 1, aggregates=groups)
    give(cloud, pinned, pinned=True)
    cloud.add_host("other", MEMORY_MB=8192)

    assert lines(cloud, "drain", "--in", "rack3", status=1) == [
        "2 hosts: 1 can move, 1 cannot.",
        "Wave From Consumer To Resources Loses",
        f"1 r1 {vm} other MEMORY_MB 4 GiB CUSTOM_GEN5, aggregate fast",
        "1 of the moves would lose something. --lossless forbids that.",
        "On Stranded Resources Reason",
        f"r2 {pinned} VCPU 1 It is pinned.",
    ]
    assert "Say which hosts" in placement(cloud, "drain", status=2).stderr


def test_a_drain_counts_bookings_apart_from_what_runs(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "old", 8, 1)
    tomorrow = shown_time(time.time() + 86400)
    claim(cloud, "resources=VCPU:2", "resources=VCPU:5", start=tomorrow, duration=60)
    host_with(cloud, "new", 4)

    headline = lines(cloud, "drain", "old", status=1)[0]

    assert headline == "old: 1 can move, 0 cannot. Of promised places, 1 can move, 1 cannot."


def test_room_that_is_held_goes_to_nobody_else(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "big", 8, 3)
    host_with(cloud, "small", 3)

    printed = placement(cloud, "make-room", "resources=VCPU:8", "--hold", "1h", "--json").stdout
    made = json.loads(printed)
    reservation = made["reservation"]["uuid"]
    claim(cloud, {"query": "resources=VCPU:1", "hosts": ["big"]}, status=409)
    carry_out(cloud, made)

    claim(cloud, "resources=VCPU:1", status=409)
    claim(cloud, "resources=VCPU:8", from_claim=reservation, project_id="admin")


def test_make_room_lists_evictions_and_exits_with_1_if_nothing_would_do(sqlite_cloud):
    (vm,) = host_with(sqlite_cloud, "cn1", 8, 3)
    wanted = ("make-room", "--resource", "VCPU=8")

    placement(sqlite_cloud, *wanted, status=1)

    assert lines(sqlite_cloud, *wanted, "--evict-below", "1") == [
        "It fits after 1 eviction. No smaller plan exists.",
        "On To end first Priority Resources",
        f"cn1 {vm} 0 VCPU 3",
        "Room on Resources",
        "cn1 VCPU 8",
    ]


def test_the_other_plans_begin_with_their_outcome(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "cn1", 8, 4, 2)
    host_with(cloud, "cn2", 8, 1)
    host_with(cloud, "cn3", 2)

    assert lines(cloud, "consolidate", "cn*") == [
        "No host can be emptied.",
        "--survive none would empty 1 more host, and leave no room for a failure.",
        "Empty already: cn3.",
    ]
    packed = lines(cloud, "consolidate", "--survive", "none")
    assert packed[0] == "1 host can be emptied by 1 move."
    assert lines(cloud, "rebalance", "--mend-only") == ["There is nothing to mend."]
    assert lines(cloud, "rebalance")[0] == "The fullest host is at 75%, and at 50% after 1 move."
    assert lines(cloud, "survival")[0].startswith("3 of 3 hosts could be lost")
    host_with(cloud, "huge", 64, 32)
    assert lines(cloud, "survival", status=1)[2:] == ["huge no 1 1 VCPU"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_plan_is_carried_out_a_wave_at_a_time(sqlite_cloud, tmp_path, encoding):
    cloud, file = sqlite_cloud, tmp_path / "plan.json"
    host_with(cloud, "old", 8, 1, 1)
    new = cloud.add_host("nëw", VCPU=2)
    saved = placement(cloud, "drain", "old", "--max-parallel", "1", "--json").stdout
    file.write_text(saved, encoding, newline="\r\n")

    moving = json.loads(placement(cloud, "start-wave", file, 1, "--json").stdout)

    assert (moving["state"], cloud.usages(new)) == ("moving", {"VCPU": 1})
    cloud.allocate(new, VCPU=1)
    assert "plan again" in placement(cloud, "start-wave", file, 2, status=1).stdout
    assert "no wave 3" in placement(cloud, "start-wave", file, 3, status=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not JSON"),
        ('{"moves": [\n{},\n]}', "line 3"),
        ("[]", "it has no `moves`"),
        ('{"moves": [1]}', "move 1 needs"),
        ('{"moves": [{}]}', "move 1 needs"),
    ],
)
def test_a_file_that_is_no_plan_is_named_with_the_cause(sqlite_cloud, tmp_path, text, cause):
    (file := tmp_path / "plan.json").write_text(text)

    said = placement(sqlite_cloud, "start-wave", file, 1, status=2).stderr

    assert f"{file} is not " in said
    assert cause in said


@pytest.mark.parametrize("wave", ["1", None, 0, 1.5])
def test_a_move_whose_wave_was_edited_badly_is_not_left_behind(sqlite_cloud, wave):
    host_with(sqlite_cloud, "old", 8, 1, 1)
    new = sqlite_cloud.add_host(VCPU=8)
    plan = json.loads(placement(sqlite_cloud, "drain", "old", "--json").stdout)
    plan["moves"][1]["wave"] = wave

    refused = placement(sqlite_cloud, "start-wave", "-", 1, stdin=json.dumps(plan), status=2)

    assert "move 2 needs" in refused.stderr
    assert sqlite_cloud.usages(new) == {"VCPU": 0}


def test_a_wave_that_makes_room_says_how_to_keep_it(sqlite_cloud):
    host_with(sqlite_cloud, "big", 8, 3)
    host_with(sqlite_cloud, "small", 3)
    plan = placement(sqlite_cloud, "make-room", "resources=VCPU:8", "--hold", "1h", "--json").stdout

    said = placement(sqlite_cloud, "start-wave", "-", 1, stdin=plan).stdout

    placement(sqlite_cloud, *said.splitlines()[0].partition("done: placement ")[2].split())
    claim(sqlite_cloud, "resources=VCPU:1", status=409)


def test_no_room_is_printed_alike_by_every_command(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "old", 8, 1)
    new = cloud.add_host(VCPU=1)
    plan = placement(cloud, "drain", "old", "--json").stdout
    cloud.allocate(new, VCPU=1)
    cloud.put("/ext/quotas/web", {"resources": {"VCPU": 0}})

    def code(*arguments):
        printed = placement(cloud, *arguments, "--json", stdin=plan, status=1).stdout
        return json.loads(printed)["errors"][0]["code"].removeprefix("placement.")

    assert code("claim", "create", "resources=VCPU:9") == "claim.no_fit"
    assert code("start-wave", "-", 1) == "claim.no_fit"
    assert code("make-room", "resources=VCPU:9") == "plan.no_fit"
    held = ("--hold", "1h", "--project", "web")
    assert code("make-room", "resources=VCPU:1", *held) == "claim.over_quota"


def test_an_owner_without_a_hold_is_refused(sqlite_cloud):
    refused = placement(sqlite_cloud, "make-room", "resources=VCPU:1", "--user", "ann", status=2)

    assert "--user is for --hold" in refused.stderr


def test_room_for_a_flavor_says_that_its_devices_were_not_counted(sqlite_cloud):
    cloud, specs = sqlite_cloud, {"accel:device_profile": "small"}
    cloud.add_host("cn1", VCPU=4, MEMORY_MB=512, traits=["COMPUTE_ACCELERATORS"])
    cloud.put("/ext/flavors/fpga", {"flavor": {"vcpus": 4, "ram": 512, "extra_specs": specs}})

    hints = cloud.post("/ext/make_room", {"flavor": "fpga"}).json["hints"]

    assert [hint["code"] for hint in hints] == ["unknown_devices"]
    assert lines(cloud, "make-room", "--flavor", "fpga")[-2:] == [
        f"Hint: {hints[0]['message']}",
        "Nova may refuse some of this. Not checked: the devices of accel:device_profile=small.",
    ]


def test_evictions_are_shown_with_their_claim_and_a_wave_says_that_they_come_first(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host("small", VCPU=4)
    lease = claim(cloud, "resources=VCPU:3").json["uuid"]
    give(cloud, *host_with(cloud, "big", 8, 4), priority=9)
    asked = ("make-room", "resources=VCPU:8", "--evict-below", 5)
    plan = placement(cloud, *asked, "--json").stdout

    refused = placement(cloud, "start-wave", "-", 1, stdin=plan, status=1).stdout

    assert any(line.startswith("small") and lease in line for line in lines(cloud, *asked))
    assert "End the plan's evictions" in refused


def test_moves_that_mend_are_counted_among_those_that_even_out(sqlite_cloud):
    group = {"name": "db", "affinity": "different_hosts"}
    give(sqlite_cloud, *host_with(sqlite_cloud, "cn1", 8, 2, 2), group=group)
    host_with(sqlite_cloud, "cn2", 8)

    assert lines(sqlite_cloud, "rebalance")[0].endswith(
        "is at 50%, and at 25% after 1 move. That includes 1 move to mend what is wrong."
    )
