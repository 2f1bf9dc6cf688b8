"""In random clouds, a strategy changes the order of what fits and never what fits."""

import json
import warnings
from random import Random

import numpy as np
import pytest

from placement import engine
from placement.engine.index.inventory import TreeSums
from placement.engine.place.demand import Demand, Variant
from placement.engine.place.placer import Placer
from placement.engine.scenario import Scenario
from placement.model.candidates import ReplyFormat
from placement.model.claim import Request, Strategy
from placement.model.limits import Budget, Limits
from placement.model.mix import mix_of, parsed
from placement.model.provider import UsageUpdate
from tests.support import oracle
from tests.support.worlds import CLASSES, random_ask, random_world

CASES = 50


@pytest.fixture(autouse=True)
def _numpy_warnings_are_errors():
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        yield


def cases():
    for seed in range(CASES):
        rng = Random(seed)
        world = random_world(rng)
        mix = mix_of(random_ask(rng, world).query for _ in range(rng.randrange(5)))
        yield world, world.index().with_mix(mix), random_ask(rng, world, most_groups=2)


@pytest.mark.parametrize("strategy", Strategy)
def test_a_search_in_any_order_finds_what_the_oracle_does(strategy):
    found = 0
    for world, index, ask in cases():
        query = parsed(ask.query)
        answer = engine.find_candidates(index, query, Limits(), ReplyFormat(), None, strategy)
        found += bool(oracle.check_reply(world, ask, json.loads(answer.body)))
    assert found > CASES // 5


def test_least_waste_places_a_request_whenever_the_oracle_can():
    for world, index, ask in cases():
        demand = Demand((Variant(Request(ask.query, parsed(ask.query))),))
        placer = Placer(Scenario(index), Strategy.LEAST_WASTE, Budget(3_000_000))

        offers = placer.place(demand, 2)

        places = [set(candidate.allocations) for candidate in oracle.candidates(world, ask)]
        assert bool(offers) == bool(places), ask.query
        for offer in offers:
            taken = offer.allocations.items()
            assert {(uuid, *each) for uuid, amounts in taken for each in amounts.items()} in places


def test_sums_by_tree_follow_usage_in_an_index_and_leave_its_original_alone():
    rng = Random(1)
    for _ in range(20):
        original = random_world(rng).index()
        for name in CLASSES:
            original.sums(name)
        changed = original.copy()
        for state in changed.providers:
            used = {name: rng.randrange(20) for name in state.inventories}
            update = UsageUpdate(generation=1, version=1, updated_at=0, used=used)
            changed.update_usage(state.provider.uuid, update)

        for index in (original, changed):
            for name in CLASSES:
                afresh = TreeSums.of(index.forest, index.inventory.columns(name))
                assert all(map(np.array_equal, index.sums(name), afresh))
