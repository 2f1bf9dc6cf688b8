"""Plans count only on moves that Nova can make."""

import random
from collections import Counter

import pytest

from tests.support.claims import claim, mover
from tests.support.facts import KnownCloud
from tests.support.plans import destinations, plan

SSD = {"aggregate_instance_extra_specs:localdisk": "true"}
VTPM = {"hw:tpm_version": "2.0"}
TPM_TRAITS = [f"COMPUTE_SECURITY_TPM_{end}" for end in ("2_0", "TIS", "SECRET_SECURITY_USER")]


@pytest.fixture
def known(sqlite_cloud):
    return KnownCloud(sqlite_cloud)


def drain(known, host="cn1", **body):
    return plan(known.cloud, "drain", host=host, **body)


def moves(made):
    return {move["consumer"]: (move["host"]["name"], move["method"]) for move in made["moves"]}


def survival(known, query=""):
    return {d["name"]: d for d in known.cloud.get(f"/ext/survival?{query}").json["domains"]}


def test_a_server_keeps_to_the_hosts_that_its_flavors_metadata_allows(known):
    for name, vcpus in (("cn1", 16), ("ssd2", 8), ("ceph", 64)):
        known.host(name, vcpus=vcpus)
    known.aggregate("ssd", ["cn1", "ssd2"], localdisk="true")
    known.flavor("ssd", specs=SSD)
    server = known.server("cn1", specs=SSD, name="db")
    known.server("ssd2", specs=SSD)

    made = drain(known)

    assert (destinations(made), made["moves"][0]["name"]) == ({server: "ssd2"}, "db")
    assert made["sync_age"] is not None

    known.server("ssd2", specs=SSD)

    assert "AggregateInstanceExtraSpecsFilter" in drain(known)["stranded"][0]["reason"]
    assert not survival(known)["cn1"]["survives"]


def test_no_move_goes_to_a_host_that_is_down_and_one_leaves_it_only_by_evacuation(known):
    known.host("cn1")
    known.host("cn2", vcpus=8)
    known.host("dead", vcpus=64, is_down=True)
    live, lost = known.server("cn1"), known.server("dead")

    (stranded,) = drain(known, "dead")["stranded"]

    assert moves(drain(known)) == {live: ("cn2", "live")}
    assert (stranded["code"], "--evacuate" in stranded["reason"]) == ("needs_evacuation", True)
    assert moves(drain(known, "dead", allow=["evacuate"]))[lost][1] == "evacuate"


def test_each_server_moves_by_the_method_that_nova_has_for_it(known):
    for name in ("cn1", "cn2"):
        known.host(name, traits=TPM_TRAITS)
    running, stopped = known.server("cn1", 1), known.server("cn1", 1, status="SHUTOFF")
    vtpm, broken = known.server("cn1", 1, specs=VTPM), known.server("cn1", 1, status="ERROR")

    made, restarting = drain(known), drain(known, allow=["downtime"])

    assert moves(made) == {running: ("cn2", "live"), stopped: ("cn2", "cold")}
    left = {each["consumer"]: each for each in made["stranded"]}
    assert (left[vtpm]["code"], left[broken]["code"]) == ("needs_downtime", "immovable")
    assert "--allow-downtime" in left[vtpm]["reason"]
    assert "reboot --hard" in left[broken]["reason"]
    assert moves(restarting)[vtpm] == ("cn2", "cold")
    assert [each["consumer"] for each in restarting["stranded"]] == [broken]


def test_an_older_hypervisor_takes_only_a_cold_move_and_only_as_a_last_resort(known):
    known.host("cn1")
    known.host("older", vcpus=64, hypervisor_version=8)
    known.host("newer", vcpus=4, hypervisor_version=10)
    for _ in range(2):
        known.server("cn1")

    made, restarting = drain(known), drain(known, allow=["downtime"])

    assert list(moves(made).values()) == [("newer", "live")]
    assert "--allow-downtime" in made["stranded"][0]["reason"]
    assert sorted(moves(restarting).values()) == [("newer", "live"), ("older", "cold")]


@pytest.mark.parametrize("told_by", ["nova", "the operator"])
def test_no_move_leaves_its_cell_and_hosts_in_none_form_one(known, told_by):
    hosts = {
        name: known.host(name, vcpus=n) for name, n in (("a", 8), ("b", 8), ("c", 64), ("d", 64))
    }
    if told_by == "nova":
        known.tell(cells={name: {"cell": "second"} for name in "cd"})
    else:
        cell = known.cloud.add_aggregate("second", "cell")
        for name in "cd":
            known.cloud.set_aggregates(hosts[name], [cell])
    first, second = known.server("a"), known.server("c", 16)

    assert destinations(drain(known, "a")) == {first: "b"}
    assert destinations(drain(known, "c")) == {second: "d"}
    assert "its cell" in drain(known, "a", to={"hosts": ["c"]})["stranded"][0]["reason"]
    assert claim(known.cloud, mover(first, hosts=["c"])).json["members"][0]["breaks"] == ["cell"]


@pytest.fixture
def zoned(known):
    """`west` is two aggregates, and `cn1` and `cn2` are in no zone."""
    for name, vcpus in (("cn1", 8), ("cn2", 8), ("w1", 64), ("w2", 32)):
        known.host(name, vcpus=vcpus, zone="west" if name.startswith("w") else "nova")
    for name in ("w1", "w2"):
        known.aggregate(f"rack-{name}", [name], availability_zone="west")
    return known


def test_a_zone_may_be_several_aggregates_or_none(zoned):
    default, western = (
        zoned.server("cn1", pinned_zone="nova"),
        zoned.server("w1", pinned_zone="west"),
    )

    assert destinations(drain(zoned)) == {default: "cn2"}
    assert destinations(drain(zoned, "w1")) == {western: "w2"}


def test_only_a_server_that_is_not_pinned_leaves_its_zone_and_only_when_sent(zoned):
    free, pinned = zoned.server("w1"), zoned.server("w1", pinned_zone="west")
    west, elsewhere = {"hosts": ["w*"]}, {"hosts": ["cn2"]}

    whole = plan(zoned.cloud, "drain", **{"from": west})
    sent = drain(zoned, "w1", to=elsewhere)

    assert whole["moves"] == drain(zoned, "w1", to=elsewhere, lossless=True)["moves"] == []
    assert destinations(sent) == {free: "cn2"}
    assert sent["moves"][0]["loses"]["preferences"] == ["its zone"]
    assert [each["consumer"] for each in sent["stranded"]] == [pinned]
    zones = survival(zoned, "each=zone")
    assert {name: zone["stranded"] for name, zone in zones.items()} == {"west": 1, "nova": 0}


def test_survival_counts_on_what_can_be_evacuated_and_marks_what_is_unknown(known):
    for name in ("vtpm", "numa", "plain"):
        known.host(name, traits=TPM_TRAITS)
    known.server("vtpm", specs=VTPM)
    known.server("numa", specs={"hw:numa_nodes": "2"})
    known.server("plain", status="ERROR")

    found = {n: (d["survives"], d["upper_bound"], d["unknown"]) for n, d in survival(known).items()}

    assert found == {
        "vtpm": (False, False, []),
        "numa": (True, True, ["NUMA topology"]),
        "plain": (True, False, []),
    }
    assert survival(known)["vtpm"]["limited_by"] == ["what Nova can move"]
    assert (drain(known, "numa")["upper_bound"], drain(known, "plain")["unknown"]) == (True, [])


@pytest.fixture
def softly_apart(known):
    for name in ("cn1", "cn2", "cn3"):
        known.host(name)
    return [known.server(name, 2, group="soft-anti-affinity") for name in known.hosts]


def test_plans_that_nobody_forces_keep_a_soft_group_apart(known, softly_apart):
    for _ in range(6):
        known.server("cn1", 1)

    evened, packed = plan(known.cloud, "rebalance"), plan(known.cloud, "consolidate")
    lossy = plan(known.cloud, "consolidate", lossless=False, survive="none")

    assert len(evened["moves"]) == 4
    assert destinations(evened).keys().isdisjoint(softly_apart)
    assert packed["moves"] == []
    joining = [move for move in lossy["moves"] if move["consumer"] in softly_apart]
    assert [move["loses"]["groups"] for move in joining] == [["soft-anti-affinity"]] * 2
    assert known.cloud.get("/ext/audit").json["findings"] == []


def test_a_soft_group_strands_no_drain_and_is_kept_where_it_can_be(known, softly_apart):
    (move,) = drain(known)["moves"]
    (stranded,) = drain(known, lossless=True)["stranded"]

    assert move["loses"]["groups"] == ["soft-anti-affinity"]
    assert (stranded["code"], "soft-anti-affinity" in stranded["reason"]) == ("lossy", True)

    known.host("fullest", vcpus=8)
    known.server("fullest", 6)

    (move,) = drain(known)["moves"]
    assert (move["host"]["name"], move["loses"].get("groups")) == ("fullest", None)


def test_a_soft_affinity_group_moves_together_where_it_can(known):
    for name in ("cn1", "cn2", "cn3"):
        known.host(name)
    for _ in range(3):
        known.server("cn1", group="soft-affinity")

    together = drain(known)
    for name in ("cn2", "cn3"):
        known.server(name, 8)
    split = drain(known)

    assert len(set(destinations(together).values())) == 1
    assert not any("groups" in move["loses"] for move in together["moves"])
    assert [move["loses"]["groups"] for move in split["moves"]] == [["soft-affinity"]] * 3
    assert drain(known, lossless=True)["moves"] == []


@pytest.mark.parametrize("seed", range(4))
def test_a_drain_fills_hosts_just_to_the_limits_of_a_group_and_of_a_host(known, seed):
    rng, most_members, most_servers = random.Random(seed), 2, 3
    for number in range(1, 5):
        known.host(f"cn{number}", vcpus=64)
    known.aggregate("few", ["cn2", "cn3", "cn4"], max_instances_per_host=str(most_servers))
    room = Counter()
    for name in ("cn2", "cn3", "cn4"):
        members = rng.randint(0, most_members)
        others = rng.randint(0, most_servers - members)
        for group in [f"anti-affinity {most_members}"] * members + [None] * others:
            known.server(name, 1, group=group)
        room[name] = min(most_members - members, most_servers - members - others)
    assert known.cloud.get("/ext/audit").json["findings"] == []
    for _ in range(6):
        known.server("cn1", 1, group=f"anti-affinity {most_members}")

    assert Counter(destinations(drain(known)).values()) == +room
    assert survival(known)["cn1"]["stranded"] == 6 - room.total()
    assert len(known.cloud.get("/ext/audit").json["findings"]) == 6
