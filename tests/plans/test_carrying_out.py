"""Every kind of plan, on random nested clouds with pools, made wave by wave through real claims."""

from collections import Counter
from random import Random

import pytest

from placement.model.inventory import Inventory
from tests.support import best_plans
from tests.support.claims import claim
from tests.support.cloud import holdings_of
from tests.support.sites import DISABLED, RACKS, flattened, random_ask, random_site

SEEDS = [*range(6), *(pytest.param(seed, marks=pytest.mark.system) for seed in range(6, 36))]
pytestmark = pytest.mark.parametrize("seed", SEEDS)


class Trial:
    """A random cloud, and random options for plans on it."""

    def __init__(self, cloud, seed, consumers):
        self.cloud, self.rng = cloud, Random(seed)
        self.site = random_site(self.rng, hosts=7, consumers=consumers)
        self.site.load_into(cloud)
        choices = {
            "max_parallel": self.rng.randint(1, 3),
            "max_moves": self.rng.randint(1, 5),
            "strategy": "pack",
            "lossless": True,
            "to": {"member_of": ["rack0"]},
        }
        self.options = {key: value for key, value in choices.items() if self.rng.random() < 0.2}
        if not any(RACKS[0] in host.aggregates for host in self.site.hosts):
            self.options.pop("to", None)

    def plan(self, kind, body, **expected):
        return self.cloud.post(f"/ext/{kind}", body | self.options, **expected)

    def carry_out(self, plan):
        options, moves = self.options, plan["moves"]
        assert len(moves) <= options.get("max_moves", len(moves))
        for move in moves:
            assert not (options.get("lossless") and any(move["loses"].values()))
            host = self.site.world.nodes[move["host"]["uuid"]]
            assert "to" not in options or RACKS[0] in host.aggregates
        self.site.carry_out(self.cloud, plan, max_parallel=options.get("max_parallel"))


def test_a_drain_leaves_only_the_stranded(sqlite_cloud, seed):
    trial = Trial(sqlite_cloud, seed, consumers=18)
    hosts = trial.rng.sample(trial.site.hosts, trial.rng.randint(1, 3))

    plan = trial.plan("drain", {"from": {"hosts": [host.name for host in hosts]}}).json
    trial.carry_out(plan)

    left = {vm.uuid for vm in trial.site.residents(hosts)}
    assert left == {entry["consumer"] for entry in plan["stranded"]}
    assert all(entry["reason"] for entry in plan["stranded"])


def test_after_making_room_the_request_can_be_claimed(sqlite_cloud, seed):
    trial = Trial(sqlite_cloud, seed, consumers=20)
    site, ask, count = trial.site, random_ask(trial.rng, largest=6), trial.rng.randint(1, 4)
    evict_below = trial.rng.choice((0, 0, 2))
    body = {"query": ask.query, "count": count} | ({"evict_below": 2} if evict_below else {})

    reply = trial.plan("make_room", body, status=(200, 409, 422))

    if reply.status != 200:
        assert not best_plans.fits(site, ask, count)
        return
    for eviction in reply.json["evictions"]:
        vm = site.vms[eviction["consumer"]]
        assert vm.priority < evict_below
        site.put(vm, None, Counter())
        sqlite_cloud.delete(f"/allocations/{vm.uuid}")
    trial.carry_out(reply.json)
    places = [flattened(holdings_of(place)) for place in reply.json["places"]]
    enabled = [amounts for host, amounts in site.places(ask) if DISABLED not in host.traits]
    assert len(places) == count
    assert all(place in enabled for place in places)
    assert site.has_room(sum(places, Counter()))
    claim(sqlite_cloud, *[ask.query] * count)


def test_consolidating_empties_its_hosts_and_never_fills_them_again(sqlite_cloud, seed):
    trial = Trial(sqlite_cloud, seed, consumers=13)
    site = trial.site

    for _ in range(2):
        idle = {host.uuid for host in site.hosts if not site.residents([host])}
        plan = trial.plan("consolidate", {}).json
        trial.carry_out(plan)

        emptied = {host["uuid"] for host in plan["emptied"]}
        assert {host.uuid for host in site.hosts if not site.residents([host])} == idle | emptied
        assert {move["source_host"]["uuid"] for move in plan["moves"]} >= emptied


def test_rebalancing_reaches_its_fullness_and_is_not_undone(sqlite_cloud, seed):
    trial = Trial(sqlite_cloud, seed, consumers=15)
    site = trial.site
    if trial.rng.random() < 0.5:
        provider, name = max((k for k in site.used if k[1] == "VCPU"), key=site.used.get)
        node, total = site.world.nodes[provider], max(1, site.used[provider, name] - 1)
        sqlite_cloud.put(
            f"/resource_providers/{provider}/inventories/{name}",
            {"total": total, "resource_provider_generation": sqlite_cloud.generation(provider)},
        )
        node.inventories[name] = Inventory(total)
    homes = {vm.uuid: vm.host.uuid for vm in site.vms.values()}
    before = {host.uuid: site.fullness(host) for host in site.hosts}

    plan = trial.plan("rebalance", {}).json
    trial.carry_out(plan)

    after = {host.uuid: site.fullness(host) for host in site.hosts}
    for host in plan["fixed"]:
        del before[host["uuid"]]
        assert host["fullness"] == pytest.approx(after.pop(host["uuid"]), abs=1e-3)
    fullest = max(before.values()), max(after.values())
    assert (plan["before"], plan["after"]) == pytest.approx(fullest, abs=1e-3)
    over = {key for key, used in site.used.items() if used > site.capacity(key)}
    blamed = {key for entry in plan["stranded"] for key in site.vms[entry["consumer"]].held}
    assert over <= blamed
    again = trial.plan("rebalance", {}).json["moves"]
    assert all(move["host"]["uuid"] != homes[move["consumer"]] for move in again)
