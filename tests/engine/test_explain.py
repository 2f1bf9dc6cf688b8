"""Explanations and counts on random clouds, against the brute-force oracle."""

import contextlib
import copy
import functools
from collections import Counter
from collections.abc import Iterator
from random import Random

import numpy as np
import orjson
import pytest

from placement.api import wording
from placement.engine import count_hosts
from placement.engine import explain_query as explain
from placement.engine.filter import tree_view
from placement.engine.filter.query import CompiledQuery
from placement.engine.fit.count import Filler, count_fitting
from placement.engine.index.index import Index
from placement.engine.scenario import Scenario
from placement.engine.solver import cohorts
from placement.errors import TooComplex
from placement.model.explanation import Code, Reason
from placement.model.inventory import Inventory
from placement.model.limits import Budget, Limits
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Query
from placement.model.queries.writer import query_text
from tests.support import oracle
from tests.support.cloud import SHARING
from tests.support.worlds import Ask, AskedGroup, World, random_ask, random_world

LIMITS = Limits()


def parsed(text: str) -> Query:
    return parse_query(split_query(text), LIMITS.max_query_groups)


def as_ask(text: str) -> Ask:
    query = parsed(text)
    groups = [
        AskedGroup(
            g.suffix,
            dict(g.resources),
            list(g.traits.clauses),
            set(g.traits.forbidden),
            list(g.aggregates.clauses),
            set(g.aggregates.forbidden),
            g.in_tree,
        )
        for g in query.groups
    ]
    required = {name for clause in query.root_traits.clauses for name in clause}
    policy, rules = "isolate" if query.isolate else "none", [list(r) for r in query.same_subtrees]
    return Ask(groups, 39, policy, required, set(query.root_traits.forbidden), rules)


def hosts_of(world: World) -> set[str]:
    def is_pool(tree: list) -> bool:
        sharing = [SHARING in node.traits for node in tree]
        return any(sharing) and all(s for s, n in zip(sharing, tree, strict=True) if n.inventories)

    return {root.uuid for root in world.roots() if not is_pool(world.tree(root))}


def fitting_roots(world: World, ask: Ask) -> set[str]:
    return {root for root, found in oracle.candidates_by_anchor(world, ask).items() if found}


def vacated(world: World) -> World:
    empty = copy.deepcopy(world)
    for node in empty.nodes.values():
        node.used.clear()
    return empty


def cases(seed: int, worlds: int, asks: int, **sizes: int):
    rng = Random(seed)
    for _ in range(worlds):
        world = random_world(rng, **sizes)
        index = world.index()
        for _ in range(asks):
            yield world, index, random_ask(rng, world)


@pytest.mark.parametrize("seed", range(2))
def test_an_explanation_agrees_with_brute_force(seed: int) -> None:
    seen: Counter[str] = Counter()
    for world, index, ask in cases(seed, 25, 12):
        found = explain(index, parsed(ask.query), LIMITS)
        fitting, hosts, count = fitting_roots(world, ask), hosts_of(world), found.count

        if fitting:
            assert found.verdict == "fits", ask.query
        else:
            expected = "not_now" if fitting_roots(vacated(world), ask) else "never"
            assert found.verdict == expected, ask.query
        assert (count.hosts, count.matching_hosts) == (len(hosts), len(fitting & hosts)), ask.query
        assert count.matching_hosts + sum(count.reasons.values()) == count.hosts, ask.query
        assert count == count_hosts(index, parsed(ask.query), LIMITS)
        # These clouds are small enough for every host that does not fit to be among the nearest.
        assert {root.uuid for root, _ in found.nearest} == hosts - fitting, ask.query
        assert Counter(objections[0].reason for _, objections in found.nearest) == count.reasons
        for suggestion in found.suggestions:
            then = fitting_roots(world, as_ask(suggestion.query)) & hosts
            assert suggestion.matching_hosts == len(then) > 0, (ask.query, suggestion)
        seen.update([found.verdict, *(reason.code for reason in count.reasons)])
        seen["suggested"] += bool(found.suggestions)

    of_rules = {Code.DOWN, Code.SERVICE_DISABLED, Code.DISABLED, Code.HOST_RULE, Code.HOST_FULL}
    assert set(Code) - of_rules - set(seen) <= {
        Code.UNKNOWN_NAME,
        Code.UNDECIDED,
        Code.COMBINED_CAPACITY,
    }
    assert seen["suggested"] > 0.7 * (seen["never"] + seen["not_now"]) > 0


def test_every_answer_can_be_worded_and_sent_as_json() -> None:
    for _, index, ask in cases(11, 25, 8):
        query = parsed(ask.query)
        found, fit = explain(index, query, LIMITS), count_fitting(index, query, LIMITS)
        shown = [
            wording.shown_count(found.count),
            *(wording.shown_objection(each) for _, own in found.nearest for each in own),
            *map(wording.shown_hint, found.hints),
            *([wording.said_changes(s.changes), s.matching_hosts] for s in found.suggestions),
            [fit.copies, fit.exact, fit.limited_by, fit.truncated],
        ]
        assert orjson.loads(orjson.dumps(shown)) == shown, ask.query


def test_narrowing_to_a_host_gives_that_hosts_verdict() -> None:
    for world, index, ask in cases(7, 10, 8):
        fitting = fitting_roots(world, ask)
        for tree, root in enumerate(world.roots()):
            found = explain(index, parsed(ask.query), LIMITS, Scenario(index).host(tree).uuid)
            assert (found.verdict == "fits") == (root.uuid in fitting), ask.query


def test_a_query_survives_being_written_out() -> None:
    for world, _, ask in cases(8, 10, 10):
        written = query_text(parsed(ask.query))
        assert oracle.candidates(world, as_ask(written)) == oracle.candidates(world, ask), written


def test_taking_the_trees_in_windows_changes_no_explanation(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    for _, index, ask in cases(9, 8, 8):
        query = parsed(ask.query)
        whole, fit = explain(index, query, LIMITS), count_fitting(index, query, LIMITS)
        with monkeypatch.context() as patch:
            patch.setattr(tree_view, "_CELLS_PER_WINDOW", 1)
            assert explain(index, query, LIMITS) == whole
            windowed = count_fitting(index, query, LIMITS)
        assert (windowed.copies, windowed.limited_by) == (fit.copies, fit.limited_by)
        assert fit.exact or not windowed.exact


def placements(index: Index, ask: Ask) -> Iterator[tuple[oracle.Candidate, int]]:
    compiled = CompiledQuery(parsed(ask.query))
    picks, filler = (
        compiled.picks,
        Filler(Scenario(index), compiled, Budget(LIMITS.max_search_steps)),
    )
    filler.fill(np.arange(len(index.forest.roots)))
    for packing, _, rows, times in filler.placed:
        for tree in times.nonzero()[0]:
            uuids = [index.state(rows[tree, at]).provider.uuid for at in packing]
            sums: Counter[tuple[str, str]] = Counter()
            for pick, uuid in zip(picks, uuids, strict=True):
                sums.update({(uuid, name): n for name, n in pick.resources.items()})
            mappings = frozenset(zip((pick.suffix for pick in picks), uuids, strict=True))
            allocations = frozenset((*place, n) for place, n in sums.items())
            yield oracle.Candidate(allocations, mappings), int(times[tree])


def test_at_its_bound_a_search_says_what_it_left_undecided() -> None:
    world, seen = World(), set()
    for size in range(60, 30, -1):
        host = world.add(inventories={"VCPU": Inventory(size)})
        world.add(host, inventories={"VCPU": Inventory(39)})  # So that sums decide nothing.
    query = parsed("resources1=VCPU:20&resources2=VCPU:20&resources3=VCPU:20&group_policy=none")

    for steps in range(100, 4000, 40):
        limits = Limits(max_search_steps=steps)
        with contextlib.suppress(TooComplex):
            count = explain(world.index(), query, limits).count
            undecided = count.reasons.get(Reason(Code.UNDECIDED), 0)
            assert 0 < count.matching_hosts <= 21 <= count.matching_hosts + undecided
            assert count.matching_hosts + sum(count.reasons.values()) == 30
            seen.add(("explain", bool(undecided)))
        with contextlib.suppress(TooComplex):
            fit = count_fitting(world.index(), query, limits)
            assert 0 < fit.copies <= 21
            assert fit.copies == 21 or (fit.truncated and not fit.exact)
            seen.add(("fit", fit.truncated))

    assert len(seen) == 4


class TooLarge(Exception):
    pass


def most_that_fit(world: World, ask: Ask) -> int:
    """Tries every number of every candidate."""
    ways = sorted({tuple(sorted(c.allocations)) for c in oracle.candidates(world, ask)})
    places = sorted({(uuid, name) for way in ways for uuid, name, _ in way})
    needs = [dict.fromkeys(places, 0) | {(u, c): n for u, c, n in way} for way in ways]

    @functools.cache
    def best(first: int, room: tuple[int, ...]) -> int:
        if first == len(needs):
            return 0
        if best.cache_info().currsize > 3000 or len(needs) > 100:
            raise TooLarge
        left = tuple(free - n for free, n in zip(room, needs[first].values(), strict=True))
        return max(best(first + 1, room), 1 + best(first, left) if min(left) >= 0 else 0)

    nodes = world.nodes
    return best(0, tuple(nodes[u].capacity(name) - nodes[u].used[name] for u, name in places))


@pytest.mark.parametrize("seed", range(2))
def test_the_count_can_be_allocated_and_where_exact_no_more(seed: int) -> None:
    seen: Counter[str] = Counter()
    for world, index, ask in cases(100 + seed, 30, 10, largest_tree=4):
        fit = count_fitting(index, parsed(ask.query), LIMITS)
        placed = list(placements(index, ask))

        valid = oracle.candidates(world, ask)
        filled = copy.deepcopy(world)
        for candidate, times in placed:
            assert candidate in valid, ask.query
            assert times > 0
            for uuid, name, amount in candidate.allocations:
                node = filled.nodes[uuid]
                node.used[name] += amount * times
                assert node.used[name] <= node.capacity(name), ask.query
        assert sum(times for _, times in placed) == fit.copies
        assert not oracle.candidates(filled, ask), f"there is room for another: {ask.query}"
        if not valid:
            assert fit.exact, ask.query
            continue
        seen["fitting"] += 1
        if fit.exact:
            try:
                assert fit.copies == most_that_fit(world, ask), ask.query
                seen["proved"] += 1
            except TooLarge:
                pass
    assert seen["proved"] > seen["fitting"] / 2 > 0


def test_a_host_that_lost_its_pool_to_an_earlier_window_leaves_the_count_unproved(monkeypatch):
    world = World()
    for reached in ({"near", "far"}, {"near"}):
        world.add(inventories={"VCPU": Inventory(1)}, aggregates=reached)
    for name in ("near", "far"):
        world.add(inventories={"DISK_GB": Inventory(1)}, aggregates={name}, traits={SHARING})
    monkeypatch.setattr(cohorts, "_FACTS_PER_WINDOW", 1)

    fit = count_fitting(world.index(), parsed("resources=VCPU:1,DISK_GB:1"), LIMITS)

    assert fit.copies == 2 or not fit.exact


def test_unlike_groups_are_solved_once_for_hosts_that_differ_only_in_their_use():
    world, rng, most = World(), Random(1), 0
    for _ in range(300):
        host, used = world.add(), [rng.randrange(64), rng.randrange(64)]
        for each in used:
            world.add(host, inventories={"VCPU": Inventory(64)}, used=Counter(VCPU=each))
        most += (128 - sum(used)) // 31  # These amounts can be split in any way.
    groups = "&".join(f"resources{n}=VCPU:{n}" for n in (1, 2, 4, 8, 16))

    query, limits = parsed(f"{groups}&group_policy=none"), Limits(max_search_steps=10_000)
    fit = count_fitting(world.index(), query, limits)

    assert (fit.copies, fit.exact) == (most, True)
