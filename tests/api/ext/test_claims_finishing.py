"""Finishing a move in parts, and claims that outlive other changes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from placement.store.usage import consumers as stored_consumers
from tests.support.claims import OWNER, claim, consumers_of, hosts_of, mover, pass_time, path_of
from tests.support.cloud import holdings_of, new_uuid
from tests.support.reading import placement, run_sql
from tests.support.rules import NONE, give, rules_of


def moving(cloud, count):
    """So many consumers of 2 VCPU, on their way from a full host to an empty one."""
    old = cloud.add_host("old", VCPU=2 * count)
    consumers = [cloud.allocate(old, VCPU=2) for _ in range(count)]
    new = cloud.add_host("new", VCPU=16)
    return old, new, consumers, claim(cloud, *map(mover, consumers))


def outcomes(reply):
    return reply.json["state"], [member.get("outcome") for member in reply.json["members"]]


def test_some_members_are_confirmed_some_reverted_and_the_rest_go_on(cloud):
    old, new, (first, second, third), move = moving(cloud, 3)
    path = path_of(move)

    confirmed = cloud.post(f"{path}/confirm", {"members": [first]})
    reverted = cloud.post(f"{path}/revert", {"members": [second]})

    assert outcomes(confirmed) == ("moving", ["confirmed", None, None])
    assert outcomes(reverted) == ("moving", ["confirmed", "reverted", None])
    assert (cloud.usages(old), cloud.usages(new)) == ({"VCPU": 4}, {"VCPU": 4})
    assert cloud.post(f"{path}/confirm", {"members": [first]}).json == reverted.json
    for verb, member in (("revert", first), ("confirm", second)):
        refused = cloud.post(f"{path}/{verb}", {"members": [third, member]}, status=409)
        assert refused.error_code == "placement.claim.not_moving"
    claim(cloud, mover(first), dry_run=True, status=200)
    assert claim(cloud, mover(third), status=409).error_code == "placement.claim.already_moving"
    done = cloud.post(f"{path}/revert")
    assert outcomes(done) == ("confirmed", ["confirmed", "reverted", "reverted"])
    assert cloud.post(f"{path}/revert").json == done.json
    assert (cloud.usages(old), cloud.usages(new)) == ({"VCPU": 4}, {"VCPU": 2})


def test_deleting_a_partly_confirmed_move_twice_frees_no_running_member(cloud):
    old, new, (first, second), move = moving(cloud, 2)
    cloud.post(f"{path_of(move)}/confirm", {"members": [first]})

    for _ in range(2):
        cloud.delete(path_of(move))

    assert [list(cloud.allocations(uuid)) for uuid in (first, second)] == [[new], [old]]
    assert run_sql(cloud, "SELECT count(move_uuid) FROM consumers") == 0


def test_only_an_unfinished_move_is_reverted_or_finished_in_parts(sqlite_cloud):
    cloud = sqlite_cloud
    _, _, _, move = moving(cloud, 1)
    lease, stranger = claim(cloud, "resources=VCPU:1", ttl=60), new_uuid()
    refused = cloud.post(f"{path_of(move)}/confirm", {"members": [stranger]}, status=400)
    assert stranger in refused.detail
    cloud.post(f"{path_of(move)}/confirm", {"members": []}, status=400)
    cloud.post(f"{path_of(move)}/confirm", {"dry_run": True}, status=400)
    assert cloud.get(path_of(move)).json["state"] == "moving"
    cloud.post(f"{path_of(move)}/confirm", b"{}", headers={"Content-Type": "text/plain"})
    before = cloud.snapshot()

    cloud.post(f"{path_of(move)}/revert", status=409)
    cloud.post(f"{path_of(lease)}/revert", status=409)
    cloud.post(f"{path_of(lease)}/confirm", {"members": consumers_of(lease)}, status=409)

    assert cloud.snapshot() == before


def test_the_commands_finish_some_members(sqlite_cloud):
    old, _, (first, second), move = moving(sqlite_cloud, 2)
    uuid = move.json["uuid"]

    shown = placement(sqlite_cloud, "claim", "confirm", uuid, "--member", first)

    assert "1 confirmed, 1 still moving" in shown.stdout
    placement(sqlite_cloud, "claim", "revert", uuid, "--member", second)
    assert (list(sqlite_cloud.allocations(second)), sqlite_cloud.usages(old)) == (
        [old],
        {"VCPU": 2},
    )


def test_a_claim_gives_rules_a_move_keeps_them_and_a_revert_restores_the_query(cloud):
    for _ in range(3):
        cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    fast, fields = "resources=VCPU:2&required=CUSTOM_FAST", {"priority": 5, "labels": {"job": "17"}}
    made = claim(cloud, fast, fast, affinity="different_hosts", **fields)
    member, group = (
        consumers_of(made)[0],
        {"name": made.json["uuid"], "affinity": "different_hosts"},
    )
    given = NONE | fields | {"query": fast, "source": "claim", "group": group}
    assert rules_of(cloud, member) == given

    move = claim(cloud, mover(member))
    assert rules_of(cloud, move.json["members"][0]["migration"]) == NONE
    cloud.post(f"{path_of(move)}/confirm")
    assert rules_of(cloud, member) == given
    give(cloud, member, query=fast)
    resize = claim(cloud, mover(member, query="resources=VCPU:4"), labels={"why": "grow"})
    both = {"job": "17", "why": "grow"}
    assert rules_of(cloud, member) == given | {"query": "resources=VCPU:4", "labels": both}
    cloud.delete(path_of(resize))
    assert rules_of(cloud, member) == given | {"source": "given"}


def test_a_move_whose_consumers_are_all_deleted_ends(cloud):
    _, _, (first, second), move = moving(cloud, 2)
    first_migration, second_migration = (m["migration"] for m in move.json["members"])
    for uuid in (first, first_migration, second):
        cloud.delete(f"/allocations/{uuid}")
    assert cloud.get(path_of(move)).json["state"] == "moving"

    cloud.allocate({}, consumer=second_migration)

    assert outcomes(cloud.get(path_of(move))) == ("released", ["deleted", "deleted"])
    cloud.post(f"{path_of(move)}/confirm")
    cloud.delete(path_of(move))


def test_a_deleted_member_does_not_keep_the_others_from_going_back(sqlite_cloud):
    old, _, (first, second), move = moving(sqlite_cloud, 2)
    for uuid in (first, move.json["members"][0]["migration"]):
        sqlite_cloud.delete(f"/allocations/{uuid}")

    sqlite_cloud.delete(path_of(move))

    assert (list(sqlite_cloud.allocations(second)), sqlite_cloud.usages(old)) == (
        [old],
        {"VCPU": 2},
    )


def test_claims_rules_and_quotas_follow_a_renamed_class_and_host(cloud):
    host = cloud.add_host("cn1", CUSTOM_OLD=8, traits=["CUSTOM_OLD"])
    made = claim(cloud, "resources=CUSTOM_OLD:4&required=CUSTOM_OLD")
    (member,) = consumers_of(made)
    shrink = claim(cloud, mover(member, query="resources=CUSTOM_OLD:3", allow_same_host=True))
    cloud.put(f"/ext/quotas/{OWNER['project_id']}", {"resources": {"CUSTOM_OLD": 5}})

    cloud.put("/resource_classes/CUSTOM_OLD", {"name": "CUSTOM_NEW"}, version="1.6")
    cloud.put(f"/resource_providers/{host}", {"name": "cn01"})

    (shown,) = cloud.get(path_of(shrink)).json["members"]
    assert (shown["host"]["name"], holdings_of(shown)) == ("cn01", {host: {"CUSTOM_NEW": 3}})
    assert shown["source"] == {host: {"resources": {"CUSTOM_NEW": 4}}}
    assert rules_of(cloud, member)["query"] == "resources=CUSTOM_NEW:3"
    cloud.delete(path_of(shrink))
    assert cloud.allocations(member) == {host: {"CUSTOM_NEW": 4}}
    assert rules_of(cloud, member)["query"] == "resources=CUSTOM_NEW:4&required=CUSTOM_OLD"
    assert cloud.get("/ext/quotas/project").json["used"] == {"CUSTOM_NEW": 4}


@pytest.mark.parametrize("engine", ["postgresql", "mariadb"], indirect=True)
def test_a_reshape_that_races_a_rename_is_run_again(cloud, monkeypatch):
    host, pool = cloud.add_host("cn1", VGPU=4), cloud.add_host(CUSTOM_OLD=4)
    member = cloud.allocate({host: {"VGPU": 1}, pool: {"CUSTOM_OLD": 1}})
    lock, renames = stored_consumers.lock, [{"name": "CUSTOM_NEW"}]

    def lock_and_then_rename(tx, uuids):
        found = lock(tx, uuids)
        if found and renames:
            with ThreadPoolExecutor() as other:
                path = "/resource_classes/CUSTOM_OLD"
                other.submit(cloud.put, path, renames.pop(), version="1.6").result()
        return found

    monkeypatch.setattr(stored_consumers, "lock", lock_and_then_rename)
    card = {"name": "card", "uuid": new_uuid(), "inventories": {"VGPU": 4}}
    split = {"name": "cn1", "inventories": {"VGPU": None}, "children": [card]}

    cloud.post("/ext/apply", {"providers": [split]})

    assert cloud.allocations(member) == {card["uuid"]: {"VGPU": 1}, pool: {"CUSTOM_NEW": 1}}


@pytest.mark.parametrize("card_size", [4, 2])
def test_an_allocation_that_a_reshape_parted_comes_back_whole_or_not_at_all(
    sqlite_cloud, card_size
):
    cloud = sqlite_cloud
    member = cloud.allocate(cloud.add_host("cn1", VGPU=4), VGPU=4)
    shrink = claim(cloud, mover(member, query="resources=VGPU:2", allow_same_host=True))
    cards = [{"name": n, "uuid": new_uuid(), "inventories": {"VGPU": card_size}} for n in "ab"]
    sides = member, shrink.json["members"][0]["migration"]
    pins = [
        {"consumer": c, "resource_class": "VGPU", "provider": p}
        for c, p in zip(sides, "ab", strict=True)
    ]
    host = {"name": "cn1", "inventories": {"VGPU": None}, "children": cards}
    cloud.post("/ext/apply", {"providers": [host], "pins": pins})

    undone = cloud.delete(path_of(shrink), status=204 if card_size == 4 else 409)

    assert cloud.allocations(member) == {cards[0]["uuid"]: {"VGPU": card_size}}
    assert card_size == 4 or "parted them between a and b" in undone.detail


@pytest.mark.parametrize("ending", ["expiry", "release"])
@pytest.mark.parametrize("step", ["confirm", "revert", None])
def test_a_member_stays_under_its_lease_wherever_it_is_moved(cloud, step, ending):
    hosts = [cloud.add_host(VCPU=4) for _ in range(2)]
    lease = claim(cloud, "resources=VCPU:2", ttl=60)
    move = claim(cloud, mover(consumers_of(lease)[0]))
    if step:
        cloud.post(f"{path_of(move)}/{step}")

    shown = cloud.post(f"{path_of(lease)}/renew", {"ttl": 60})
    assert hosts_of(shown) == hosts_of(lease if step == "revert" else move)
    assert holdings_of(shown.json["members"][0]) == cloud.allocations(consumers_of(lease)[0])
    if ending == "expiry":
        pass_time(cloud.database_url, 61)
    else:
        cloud.delete(path_of(lease))

    assert [cloud.usages(host) for host in hosts] == [{"VCPU": 0}] * 2
    assert cloud.get(path_of(move)).json["state"] != "moving"


def test_releasing_a_confirmed_move_frees_nothing(sqlite_cloud):
    _, new, _, move = moving(sqlite_cloud, 2)
    sqlite_cloud.post(f"{path_of(move)}/confirm")

    sqlite_cloud.delete(path_of(move))

    assert sqlite_cloud.usages(new) == {"VCPU": 4}
