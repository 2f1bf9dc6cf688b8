"""The search against the brute-force oracle, straight on an index for the sake of volume."""

import json
from collections import Counter
from random import Random

import pytest

from placement.engine.candidates.render import render
from placement.engine.candidates.search import Answer
from placement.engine.candidates.search import search as find_candidates
from placement.engine.index.index import Index
from placement.engine.solver import shapes
from placement.errors import TooComplex
from placement.model.candidates import ReplyFormat
from placement.model.inventory import Inventory
from placement.model.limits import Limits
from placement.model.provider import UsageUpdate
from placement.model.queries.parameters import Grammar, split_query
from placement.model.queries.parser import parse_query
from tests.support import oracle
from tests.support.cloud import SHARING
from tests.support.worlds import (
    CANDIDATE_VERSIONS,
    TRAITS,
    Ask,
    AskedGroup,
    World,
    change_at_random,
    random_ask,
    random_world,
)

DEFAULT_LIMITS = Limits()


def find(
    index: Index,
    ask: Ask,
    limit: int | None = None,
    shuffler: Random | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Answer:
    pairs = split_query(ask.query + (f"&limit={limit}" if limit else ""))
    query = parse_query(pairs, limits.max_query_groups, Grammar(whole_trees=ask.minor >= 29))
    return find_candidates(index, query, limits, shuffler)


def shown(index: Index, ask: Ask, answer: Answer) -> dict:
    form = ReplyFormat(
        keyed_allocations=ask.minor >= 12,
        traits=ask.minor >= 17,
        all_classes=ask.minor >= 27,
        whole_trees=ask.minor >= 29,
        mappings=ask.minor >= 34,
    )
    return json.loads(render(index, answer, form))


def search(
    index: Index, ask: Ask, limit: int | None = None, shuffler: Random | None = None
) -> dict:
    answer = find(index, ask, limit, shuffler)
    assert not answer.truncated
    return shown(index, ask, answer)


def catch_up(index: Index, world: World) -> None:
    """Hand the index only what differs, as the journal would."""
    removed = [uuid for uuid in index.row_of if uuid not in world.nodes]
    changed = []
    for uuid, node in world.nodes.items():
        new = world.state(node)
        old = index.state(index.row_of[uuid]) if uuid in index.row_of else None
        if old is None or old._replace(used=new.used) != new:
            changed.append(new)
        elif old != new:
            index.update_usage(uuid, UsageUpdate(0, 0, 0.0, new.used))
    index.update(changed, removed)


def crowded_world(rng: Random) -> World:
    """One tree of small, similar devices, where most partial choices lead nowhere."""
    world = World()
    tree = [world.add()]
    for _ in range(rng.randint(3, 5)):
        stock = {"VCPU": Inventory(rng.randint(1, 3)), "DISK_GB": Inventory(rng.randint(1, 2))}
        traits = set(rng.sample(TRAITS[:2], rng.randint(0, 2)))
        tree.append(world.add(rng.choice(tree[:3]), inventories=stock, traits=traits))
    return world


def crowded_ask(rng: Random) -> Ask:
    shapes = [{"VCPU": 1}, {"VCPU": 2}, {"DISK_GB": 1}, {"VCPU": 1, "DISK_GB": 1}]
    shapes = rng.sample(shapes, 2)
    suffixes = list("12345"[: rng.randint(3, 5)])
    groups = [AskedGroup(suffix, rng.choice(shapes)) for suffix in suffixes]
    for group in rng.sample(groups, rng.randint(0, 2)):
        group.required = [frozenset([rng.choice(TRAITS[:2])])]
    rules = [rng.sample(suffixes, rng.randint(2, 3)) for _ in range(rng.randint(0, 3))]
    return Ask(groups, group_policy=rng.choice(["none", "none", "isolate"]), same_subtrees=rules)


@pytest.mark.parametrize("seed", range(10))
def test_the_search_finds_exactly_the_candidates_that_exist(seed: int) -> None:
    rng, counts = Random(seed), []
    for _ in range(8):
        world = random_world(rng, trees=rng.randint(2, 6))
        index = world.index()
        for ask in (random_ask(rng, world) for _ in range(20)):
            counts.append(oracle.check_reply(world, ask, search(index, ask)))

    assert 0.2 < sum(map(bool, counts)) / len(counts) < 0.9, "the queries test too little"


def test_the_length_of_the_windows_changes_no_answer(monkeypatch: pytest.MonkeyPatch) -> None:
    def candidates(index: Index, ask: Ask, limit: int) -> list[str]:
        return sorted(map(json.dumps, search(index, ask, limit)["allocation_requests"]))

    rng, cases = Random(1), []
    for _ in range(5):
        world = random_world(rng, trees=30)
        cases += [(world.index(), random_ask(rng, world), rng.randint(2, 12)) for _ in range(20)]
    in_one_window = [candidates(*case) for case in cases]
    monkeypatch.setattr("placement.engine.solver.cohorts._SMALLEST_WINDOW", 1)

    assert [candidates(*case) for case in cases] == in_one_window
    assert sum(map(bool, in_one_window)) > 20


@pytest.mark.parametrize("minor", CANDIDATE_VERSIONS)
def test_each_version_has_its_own_candidates_and_format(minor: int) -> None:
    rng, total = Random(minor), 0
    for _ in range(3):
        world = random_world(rng)
        index = world.index()
        for ask in (random_ask(rng, world, minor, most_groups=2) for _ in range(10)):
            total += oracle.check_reply(world, ask, search(index, ask))

    assert total


@pytest.mark.parametrize("seed", range(4))
def test_many_groups_competing_for_few_devices_lose_no_candidate(seed: int) -> None:
    rng, total = Random(seed), 0
    for _ in range(20):
        world, ask = crowded_world(rng), crowded_ask(rng)
        total += oracle.check_reply(world, ask, search(world.index(), ask))

    assert total


@pytest.mark.parametrize("randomised", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_limit_returns_that_many_and_summarises_only_those(seed: int, randomised: bool) -> None:
    rng, cut = Random(seed), 0
    for _ in range(6):
        world = random_world(rng, trees=6)
        index = world.index()
        for _ in range(12):
            ask = random_ask(rng, world, rng.choice([16, 28, 33, 39, 39]), most_groups=2)
            limit = rng.choice([1, 2, 3, 7, 1000])
            reply = search(index, ask, limit, rng if randomised else None)
            cut += oracle.check_reply(world, ask, reply, limit) > limit

    assert cut


@pytest.mark.parametrize("seed", range(5))
def test_an_index_that_followed_changes_answers_like_a_new_one(seed: int) -> None:
    rng = Random(seed)
    world = random_world(rng)
    index = world.index()
    for _ in range(40):
        for _ in range(rng.randint(1, 3)):
            change_at_random(rng, world)
        catch_up(index, world)
        fresh = world.index()
        for ask in (random_ask(rng, world, most_groups=2) for _ in range(2)):
            oracle.check_reply(world, ask, search(index, ask))
            assert search(index, ask, limit=3) == search(fresh, ask, limit=3)


def test_the_order_in_which_providers_were_loaded_changes_no_answer() -> None:
    rng = Random(0)
    world = random_world(rng, trees=12)
    shuffled = World(dict(rng.sample(list(world.nodes.items()), len(world.nodes))))
    one, other = world.index(), shuffled.index()

    for ask in (random_ask(rng, world) for _ in range(60)):
        assert search(one, ask, limit=5) == search(other, ask, limit=5), ask.query


@pytest.mark.parametrize("limit", [1, 40, 150, 1000])
def test_a_limit_is_spread_over_as_many_trees_as_can_serve(limit: int) -> None:
    rng = Random(0)
    world = random_world(rng, trees=150, largest_tree=3)
    for node in world.nodes.values():
        node.traits.discard(SHARING)
    ask = Ask([AskedGroup("1", {"VCPU": 1})])
    able = {world.root(node) for node in world.nodes.values() if oracle.fits(node, "VCPU", 1)}

    summaries = search(world.index(), ask, limit)["provider_summaries"]

    roots = {summary["root_provider_uuid"] for summary in summaries.values()}
    assert len(roots) == min(limit, len(able))


def test_the_few_trees_that_fit_are_found_among_very_many() -> None:
    world = World()
    hosts = [world.add(inventories={"VCPU": Inventory(2)}) for _ in range(3000)]
    roomy = [hosts[n] for n in (0, 63, 64, 1500, 2999)]
    for host in roomy:
        host.inventories["VCPU"] = Inventory(4)

    reply = search(world.index(), Ask([AskedGroup("", {"VCPU": 3})]), limit=5)

    assert set(reply["provider_summaries"]) == {host.uuid for host in roomy}


def test_randomising_gives_every_tree_and_provider_its_chance() -> None:
    world = World()
    for root in [world.add() for _ in range(3)]:
        for _ in range(3):
            world.add(root, inventories={"VCPU": Inventory(1)})
    index, ask, shuffler = world.index(), Ask([AskedGroup("", {"VCPU": 1})]), Random(0)

    replies = (search(index, ask, 1, shuffler) for _ in range(270))
    drawn = Counter(reply["allocation_requests"][0]["mappings"][""][0] for reply in replies)

    assert len(drawn) == 9
    assert min(drawn.values()) >= 12


@pytest.mark.parametrize("seed", range(3))
def test_a_search_cut_short_says_so_and_never_passes_for_complete(seed: int) -> None:
    rng, outcomes = Random(seed), set()
    for _ in range(8):
        world = random_world(rng, trees=6)
        index = world.index()
        for ask in (random_ask(rng, world, most_groups=2) for _ in range(12)):
            limits = Limits(
                max_search_steps=rng.choice([1, 30, 100, 300, 1000]),
                max_answer_picks=rng.choice([1, 10, 1000]),
            )
            try:
                answer = find(index, ask, limits=limits)
            except TooComplex:
                outcomes.add("refused")
                continue
            outcomes.add("truncated" if answer.truncated else "complete")
            assert answer.count or not answer.truncated
            limit = answer.count if answer.truncated else None
            oracle.check_reply(world, ask, shown(index, ask, answer), limit)

    assert outcomes == {"refused", "truncated", "complete"}


@pytest.mark.parametrize("policy", ["none", "isolate"])
@pytest.mark.parametrize(("groups", "found"), [(8, 1), (16, 1), (17, 0)])
def test_work_does_not_follow_the_combinations_of_like_devices(
    groups: int, found: int, policy: str
) -> None:
    world = World()
    root = world.add()
    for _ in range(16):
        world.add(root, inventories={"CUSTOM_WIDGET": Inventory(1)})
    ask = Ask([AskedGroup(str(n + 1), {"CUSTOM_WIDGET": 1}) for n in range(groups)], 39, policy)

    answer = find(world.index(), ask, limit=1, limits=Limits(max_search_steps=20_000))

    assert (answer.count, answer.truncated) == (found, False)


@pytest.mark.parametrize(("pairs", "found"), [(8, 1), (9, 0)])
def test_work_does_not_follow_the_combinations_of_like_subtrees(pairs: int, found: int) -> None:
    world = World()
    root = world.add()
    for _ in range(8):
        cell = world.add(root, inventories={"VCPU": Inventory(1)})
        world.add(cell, inventories={"CUSTOM_WIDGET": Inventory(1)})
    ask = Ask([], group_policy="none")
    for n in range(pairs):
        ask.groups += [AskedGroup(f"c{n}", {"VCPU": 1}), AskedGroup(f"w{n}", {"CUSTOM_WIDGET": 1})]
        ask.same_subtrees.append([f"c{n}", f"w{n}"])

    answer = find(world.index(), ask, limit=1, limits=Limits(max_search_steps=100_000))

    assert (answer.count, answer.truncated) == (found, False)


@pytest.mark.parametrize("seed", range(10))
def test_an_answer_does_not_depend_on_what_was_asked_before(seed, monkeypatch):
    """Not even where the bound cuts it short, so remembered solutions must cost their steps."""
    world = random_world(rng := Random(seed))
    index = world.index()

    def outcome(ask, limit, steps):
        try:
            answer = find(index, ask, limit, limits=Limits(max_search_steps=steps))
        except TooComplex:
            return None
        return answer.truncated, shown(index, ask, answer)

    for _ in range(20):
        ask = random_ask(rng, world, rng.choice(CANDIDATE_VERSIONS))
        cases = [(ask, rng.choice([1, 3, 20, None]), rng.randrange(50, 1500)) for _ in range(6)]
        one_after_another = [outcome(*case) for case in cases]
        for case, expected in zip(cases, one_after_another, strict=True):
            monkeypatch.setattr(shapes, "_remembered", {})
            assert outcome(*case) == expected


def test_remembered_solutions_do_not_carry_a_search_past_its_bound(monkeypatch):
    """Only the second cell has room for both groups, and the bound may fall between the cells."""
    world = World()
    root = world.add()
    for size in (1, 2):
        world.add(root, inventories={"VCPU": Inventory(size)})
    ask = Ask([AskedGroup(suffix, {"VCPU": 1}) for suffix in "12"], group_policy="none")
    ask.same_subtrees.append(["1", "2"])
    index = world.index()

    def found(steps, remembered):
        monkeypatch.setattr(shapes, "_remembered", remembered)
        try:
            return find(index, ask, 1, limits=Limits(max_search_steps=steps)).count
        except TooComplex:
            return None

    assert found(1000, warm := {}) == 1

    bounds = range(1, 200)
    assert [found(steps, dict(warm)) for steps in bounds] == [found(steps, {}) for steps in bounds]
