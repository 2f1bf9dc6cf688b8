"""Placing groups in random clouds, against the brute-force oracle."""

import itertools
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple
from unittest.mock import patch

import pytest

from placement.engine import count_fitting
from placement.engine.place.attempts import place_all, place_most
from placement.engine.place.demand import Demand, Variant
from placement.engine.place.placer import Placer
from placement.engine.rules.groups import AffinityGroup, affinity_of
from placement.engine.scenario import Scenario
from placement.model.claim import Request, Strategy
from placement.model.inventory import Inventory
from placement.model.limits import Budget, Limits
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.rules import Affinity, ConsumerGroup
from tests.support import oracle
from tests.support.cloud import SHARING
from tests.support.worlds import AGGREGATES, World, random_ask, random_world

# A host's UUID, and a candidate under it.
Option = tuple[str, oracle.Candidate]


class Arrangement(NamedTuple):
    strategy: Strategy = Strategy.SPREAD
    affinity: Affinity = Affinity.ANY
    aggregates: tuple[str, ...] = ()


def demands_for(index, texts, arrangement=None, **more) -> list[Demand]:
    _, affinity, aggregates = arrangement or Arrangement()
    found = affinity_of(Scenario(index), ConsumerGroup("", affinity, aggregates))
    groups = (AffinityGroup("", found),) if found else ()
    requests = {text: Request(text, parse_query(split_query(text), 256)) for text in texts}
    made = {text: Demand((Variant(requests[text]),), groups=groups, **more) for text in requests}
    return [made[text] for text in texts]


def placer_for(index, strategy=Strategy.SPREAD, steps=3_000_000) -> Placer:
    return Placer(Scenario(index), strategy, Budget(steps))


def aggregates_of(world: World, host: str) -> set[str]:
    root, tree = world.nodes[host], world.tree(world.nodes[host])
    own = [node for node in tree if SHARING not in node.traits]
    is_host = any(node.inventories for node in own)
    return set().union(root.aggregates, *(node.aggregates for node in (own if is_host else tree)))


def is_valid(world: World, chosen: Sequence[Option], arrangement: Arrangement) -> bool:
    taken: Counter[tuple[str, str]] = Counter()
    for _, candidate in chosen:
        for uuid, name, amount in candidate.allocations:
            taken[uuid, name] += amount
    nodes, hosts = world.nodes, [host for host, _ in chosen]
    if any(nodes[u].used[name] + n > nodes[u].capacity(name) for (u, name), n in taken.items()):
        return False
    if arrangement.aggregates:
        racks = [aggregates_of(world, host) & set(arrangement.aggregates) for host in hosts]
        return all(racks) and sum(map(len, racks)) == len(set().union(*racks))
    wanted = {Affinity.SAME_HOST: 1, Affinity.DIFFERENT_HOSTS: len(hosts)}
    return len(set(hosts)) == wanted.get(arrangement.affinity, len(set(hosts)))


def options_for(world: World, asked: object, apart: bool) -> list[Option]:
    def stocks_any(host: str) -> bool:
        classes = {name for group in asked.groups for name in group.resources}
        tree = world.tree(world.nodes[host])
        return any(
            node.capacity(name) > 0 for node in tree for name in classes & {*node.inventories}
        )

    by_host = oracle.candidates_by_anchor(world, asked)
    return [(h, c) for h in by_host if not apart or stocks_any(h) for c in by_host[h]]


@pytest.mark.parametrize(
    "affinity", [Affinity.ANY, Affinity.SAME_HOST, Affinity.DIFFERENT_HOSTS, "different_aggregates"]
)
def test_a_small_group_is_placed_rightly_and_whenever_it_can_be(affinity: str) -> None:
    outcomes: Counter[bool] = Counter()
    for seed in range(150):
        rng = Random(seed)
        world, strategy = random_world(rng, largest_tree=3), rng.choice(list(Strategy))
        arrangement = Arrangement(strategy, Affinity.DIFFERENT_AGGREGATES, AGGREGATES)
        if isinstance(affinity, Affinity):
            arrangement = Arrangement(strategy, affinity)
        apart = affinity in (Affinity.DIFFERENT_HOSTS, "different_aggregates")
        asked = (random_ask(rng, world, most_groups=2) for _ in range(8))
        kinds = [(ask.query, options_for(world, ask, apart)) for ask in asked]
        kinds = [kind for kind in kinds if 0 < len(kind[1]) < 15][:2] or kinds[:1]
        members = rng.choices(kinds, k=rng.randint(1, 3))
        index = world.index()

        placer = placer_for(index, strategy)
        placer.leeway = seed % 2
        offers, stuck = place_all(placer, demands_for(index, [t for t, _ in members], arrangement))

        combinations = itertools.product(*(options for _, options in members))
        possible = any(is_valid(world, chosen, arrangement) for chosen in combinations)
        assert (stuck is None) == possible, seed
        outcomes[possible] += 1
        for node in world.nodes.values():
            assert index.state(index.row_of[node.uuid]) == world.state(node), seed
        chosen = []
        for number, (tree, allocations, mappings, *_) in offers.items():
            allocations = {uuid: {"resources": held} for uuid, held in allocations.items()}
            candidate = oracle.Candidate.from_json(
                {"allocations": allocations, "mappings": mappings}
            )
            chosen.append((index.state(index.forest.roots[tree]).provider.uuid, candidate))
            assert chosen[-1] in members[number][1], seed
        assert not chosen or is_valid(world, chosen, arrangement), seed
    assert min(outcomes[True], outcomes[False]) > 15


def test_as_many_as_fit_counts_can_be_claimed_where_placing_in_turn_falls_short() -> None:
    world, shared = World(), {AGGREGATES[0]}
    world.add(inventories={"DISK_GB": Inventory(300)}, traits={SHARING}, aggregates=shared)
    for number in range(600):
        disk = {"DISK_GB": Inventory(1)} if number % 2 else {}
        world.add(inventories={"VCPU": Inventory(1), **disk}, aggregates=shared)
    index = world.index()
    demands = demands_for(index, ["resources=VCPU:1,DISK_GB:1"] * 600)
    assert count_fitting(index, demands[0].request.query, Limits()).copies == 600

    offers, stuck = place_all(placer_for(index), demands)

    assert stuck is None
    assert len({offer.tree for offer in offers.values()}) == 600
    disks = Counter(
        u for o in offers.values() for u in o.allocations if "DISK_GB" in o.allocations[u]
    )
    assert all(count <= world.nodes[uuid].capacity("DISK_GB") for uuid, count in disks.items())


def test_like_members_cost_what_they_take_and_not_what_the_cloud_holds() -> None:
    world = World()
    for _ in range(5000):
        world.add(inventories={"VCPU": Inventory(8)})
    index = world.index()
    demands = demands_for(index, ["resources=VCPU:1"] * 100)

    offers, _ = place_all(placer_for(index, steps=500), demands)

    assert len({offer.tree for offer in offers.values()}) == 100


def test_members_are_not_tried_once_the_budget_is_spent() -> None:
    world = World()
    world.add(inventories={"VCPU": Inventory(10**6)})
    index = world.index()
    demands = demands_for(index, [f"resources=VCPU:{amount}" for amount in range(1, 100)])

    with patch.object(Placer, "place", autospec=True, side_effect=Placer.place) as tries:
        choice = place_most(placer_for(index, steps=1000), demands)

    assert 0 < len(choice.offers) < len(demands)
    assert not choice.proven
    assert tries.call_count < 10


@pytest.mark.parametrize("affinity", [Affinity.ANY, Affinity.SAME_HOST])
def test_like_members_shun_a_pool_once_between_them(affinity: Affinity) -> None:
    world, shared = World(), {AGGREGATES[0]}
    world.add(inventories={"VCPU": Inventory(50)}, aggregates=shared)
    shunned, allowed = (
        world.add(inventories={"DISK_GB": Inventory(50)}, traits={SHARING}, aggregates=shared)
        for _ in range(2)
    )
    index = world.index()
    texts, avoided = ["resources=VCPU:1,DISK_GB:1"] * 50, frozenset([index.tree_with(shunned.uuid)])
    demands = demands_for(index, texts, Arrangement(affinity=affinity), avoided=avoided)

    with patch.object(Scenario, "without", autospec=True, side_effect=Scenario.without) as overlays:
        offers, stuck = place_all(placer_for(index), demands)

    assert stuck is None
    assert all(allowed.uuid in offer.allocations for offer in offers.values())
    assert overlays.call_count < 5
    assert all(index.state(index.row_of[u]) == world.state(n) for u, n in world.nodes.items())
