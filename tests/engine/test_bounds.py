"""One bound covers all the work of a request, and no request changes what another reads."""

import threading
import time
from collections import Counter
from unittest.mock import patch

import pytest

from placement import engine
from placement.engine.explain import objections
from placement.engine.filter.view import View
from placement.engine.index import forest
from placement.engine.reports.inventories import Inventories
from placement.errors import TooComplex
from placement.model.candidates import ReplyFormat
from placement.model.explanation import MOST_OBJECTIONS
from placement.model.inventory import Inventory
from placement.model.limits import Budget, Limits
from placement.model.provider import UsageUpdate
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from tests.support.claims import claim
from tests.support.worlds import World


def unlike_groups(count):
    groups = "&".join(f"resources{n}=VCPU:{n}" for n in range(1, count + 1))
    return parse_query(split_query(f"{groups}&group_policy=none&limit=50"), 256)


def nested_world(hosts):
    world = World()
    for number in range(hosts):
        root = world.add()
        for _ in range(2):
            world.add(parent=root, inventories={"VCPU": Inventory(5000 + number)})
    return world


def search(index, query, steps=3_000_000):
    return engine.find_candidates(index, query, Limits(max_search_steps=steps), ReplyFormat())


def test_many_unlike_groups_cost_steps_by_their_number_and_not_by_its_square():
    found = search(nested_world(50).index(), unlike_groups(128), steps=50 * 128 * 20)

    assert (found.found, found.truncated) == (50, False)


def test_filtering_counts_against_the_bound():
    index = nested_world(400).index()
    nothing = parse_query(split_query("resources=VCPU:99999&limit=1"), 256)
    assert search(index, nothing).found == 0

    spy = patch.object(View, "admitted", autospec=True, side_effect=View.admitted)
    with spy as filtered, pytest.raises(TooComplex):
        search(index, nothing, steps=1)

    assert max(len(call.args[0].rows) for call in filtered.call_args_list) < 3 * 200


def test_work_that_no_step_counts_is_bounded_by_cpu_time(monkeypatch):
    clock = Counter()
    monkeypatch.setattr(time, "thread_time", lambda: clock["cpu"])
    monkeypatch.setattr(time, "monotonic", lambda: clock["wall"])
    whole = Budget(3_000_000)
    part = whole.share(10**9)

    clock["wall"] += 60  # Waiting, as for the interpreter or the database, costs nothing.
    assert not part.spent
    clock.update(wall=3, cpu=3)

    assert (whole.spent, part.spent) == (True, True)


def test_a_refused_claim_and_its_explanation_share_one_budget(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=4)
    members = [{"query": f"resources=VCPU:{amount}"} for amount in (3, 2)]

    with patch.object(Budget, "__init__", autospec=True, side_effect=Budget.__init__) as made:
        assert claim(sqlite_cloud, *members, status=409).json["errors"][0]["explanation"]

    assert sum(len(call.args) < 3 for call in made.call_args_list) == 1


def test_a_new_provider_lays_out_only_its_own_tree():
    world = nested_world(100)
    index, root = world.index(), next(iter(world.nodes))

    with patch.object(forest, "_laid_out", side_effect=forest._laid_out) as laid_out:
        index.update(
            [world.state(world.add(parent=world.nodes[root], inventories={"VGPU": Inventory(1)}))]
        )

    assert [len(call.args[0]) for call in laid_out.call_args_list] == [4]
    assert len(engine.show_tree(index, root).providers) == 4


def test_showing_a_host_adds_up_only_that_host():
    world = nested_world(100)
    index, seen = world.index(), []
    of = Inventories.of

    with patch.object(Inventories, "of", lambda *args: seen.append(of(*args)) or seen[-1]):
        tree = engine.show_tree(index, next(iter(world.nodes)))

    assert (tree.resources, [len(each.rows) for each in seen]) == ({"VCPU": (10_000, 0)}, [2])


def test_changing_a_copy_of_the_index_leaves_the_original_as_it_was():
    world = nested_world(3)
    index, query = world.index(), unlike_groups(2)
    _, first, second, *_ = world.nodes
    before = search(index, query)

    twin = index.copy()
    twin.update_usage(first, UsageUpdate(1, 1, 0.0, {"VCPU": 5000}))
    assert search(twin, query) != before
    new = world.add(inventories={"VCPU": Inventory(9)}, traits={"CUSTOM_NEW"})
    twin.update([world.state(new)], removed=[second])

    assert new.uuid.encode() in search(twin, query).body
    assert search(index, query) == before


def test_a_search_answers_and_is_current_while_another_request_computes(sqlite_cloud):
    cloud, began, may_end = sqlite_cloud, threading.Event(), threading.Event()
    host, counted, count = cloud.add_host(VCPU=4), [], engine.count_fitting

    def held_up(*args):
        began.set()
        assert may_end.wait(30)
        return count(*args)

    with patch.object(engine, "count_fitting", held_up):
        fit = threading.Thread(
            target=lambda: counted.append(cloud.get("/ext/fit?resources=VCPU:1").json["count"])
        )
        fit.start()
        assert began.wait(30)
        cloud.allocate(host, VCPU=3)
        try:
            assert cloud.candidates("resources=VCPU:2") == []
            assert cloud.get("/healthcheck").json == {"status": "ok"}
        finally:
            may_end.set()
            fit.join()

    assert counted == [4]


@pytest.mark.parametrize("total", [10, 10**6])
def test_an_explanation_pays_for_every_look_at_a_long_query(total):
    world, classes = World(), [f"CUSTOM_{number}" for number in range(12)]
    for number in range(10):
        world.add(inventories={name: Inventory(total + number) for name in classes})
    index = world.index()
    index.known_classes = frozenset(classes)
    groups = (f"resources{n}=" + ",".join(f"{c}:{n}" for c in classes) for n in range(1, 101))
    query = parse_query(split_query("&".join([*groups, "group_policy=none"])), 256)

    spy = patch.object(objections, "_on_amount", side_effect=objections._on_amount)
    with spy as looked:
        found = engine.explain_query(index, query, Limits(max_search_steps=400_000))

    assert found.verdict == ("never" if total == 10 else "fits")
    assert looked.call_count < 1.5 * 100 * len(classes)
    assert all(len(reasons) <= MOST_OBJECTIONS + 1 for _, reasons in found.nearest)
