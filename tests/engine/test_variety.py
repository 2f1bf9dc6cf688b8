"""The default order of candidates, against the brute-force oracle."""

import json
from collections import defaultdict
from random import Random

from placement import engine
from placement.model.aggregates import Aggregate, AggregateNames
from placement.model.candidates import ReplyFormat
from placement.model.inventory import Inventory
from placement.model.limits import Limits
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from tests.support import oracle
from tests.support.worlds import TRAITS, World, random_ask, random_world

RACKS = [f"rack{n}" for n in range(3)]


def search(index, query, limit, varied=True):
    parsed = parse_query(split_query(f"{query}&limit={limit}"), 256)
    answer = engine.find_candidates(index, parsed, Limits(), ReplyFormat(), varied=varied)
    assert not answer.truncated
    return json.loads(answer.body)


def test_any_limit_is_filled_with_right_candidates_and_a_roomy_one_changes_nothing():
    cut = 0
    for seed in range(150):
        rng = Random(seed)
        world = random_world(rng, trees=12, largest_tree=3)
        index, ask = world.index(), random_ask(rng, world, most_groups=2)
        hosts = sum(map(bool, oracle.candidates_by_anchor(world, ask).values()))
        limit = rng.randint(1, hosts + 1)

        reply = search(index, ask.query, limit)

        oracle.check_reply(world, ask, reply, limit)
        cut += limit < hosts
        if limit >= hosts:
            oldest = search(index, ask.query, limit, varied=False)["allocation_requests"]
            assert sorted(map(str, reply["allocation_requests"])) == sorted(map(str, oldest))
    assert cut > 15


def numa_cloud(rng):
    """Also, by family, sort and rack, the free VCPU of each host on which one node has four."""
    world, free = World(), defaultdict(dict)
    for _ in range(rng.randint(10, 60)):
        family, trait, rack = rng.choice("abc"), rng.choice(TRAITS[:2]), rng.choice(RACKS)
        host = world.add(traits={trait}, aggregates={family, rack})
        totals = [rng.randint(1, 6) for _ in range(2)]
        for total in totals:
            world.add(host, inventories={"VCPU": Inventory(total)})
        if max(totals) >= 4:
            for group in ((family,), (family, trait), (family, trait, rack)):
                free[group][host.uuid] = sum(totals)
    return world, free


def test_twice_the_sorts_show_the_emptiest_and_the_fullest_that_fit_of_each():
    for seed in range(40):
        world, free = numa_cloud(Random(seed))
        index = world.index()
        index.aggregate_names = AggregateNames(Aggregate(each, each, "rack") for each in RACKS)
        for level in (1, 2):
            groups = [hosts for group, hosts in free.items() if len(group) == level]

            kept = search(index, "resources=VCPU:4", 2 * len(groups))["provider_summaries"]

            for hosts in groups:
                shown = [room for uuid, room in hosts.items() if uuid in kept]
                assert (min(shown), max(shown)) == (min(hosts.values()), max(hosts.values())), seed


def test_sorts_get_equal_shares_and_spread_them_over_their_racks():
    for seed in range(40):
        world, free = numa_cloud(rng := Random(seed))
        index = world.index()
        index.aggregate_names = AggregateNames(Aggregate(each, each, "rack") for each in RACKS)

        kept = search(index, "resources=VCPU:4", rng.randint(12, 40))["provider_summaries"]

        shown = {group: len(hosts.keys() & kept.keys()) for group, hosts in free.items()}
        sorts = [group for group in free if len(group) == 2]
        for sort in (each for each in sorts if shown[each] < len(free[each])):
            assert shown[sort] >= max(shown[other] for other in sorts) - 1, seed
            racks = [count for group, count in shown.items() if group[:2] == sort and group[2:]]
            assert all(racks) or shown[sort] < len(racks) + 2, seed


def test_a_host_that_gains_a_trait_is_among_those_kept_at_once():
    world = World()
    hosts = [world.add(inventories={"VCPU": Inventory(n)}, traits={TRAITS[0]}) for n in (1, 2, 3)]
    emptiest = world.add(inventories={"VCPU": Inventory(9)})
    index, query = world.index(), f"resources=VCPU:1&required={TRAITS[0]}"
    assert search(index, query, 1)["provider_summaries"].keys() == {hosts[-1].uuid}

    emptiest.traits.add(TRAITS[0])
    index.update([world.state(emptiest)])

    assert search(index, query, 1)["provider_summaries"].keys() == {emptiest.uuid}
