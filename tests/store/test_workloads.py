"""The bulk reads that plans start from."""

from placement.model.rules import NO_RULES, Affinity, ConsumerGroup, QuerySource, Rules, Workload
from placement.store.usage import rules, workloads
from tests.support.claims import claim, mover
from tests.support.cloud import new_uuid


def test_each_way_of_reading_gives_the_same_workloads(cloud, monkeypatch):
    here, there = cloud.add_host(VCPU=8), cloud.add_host(VCPU=8)
    card = cloud.add_host(parent=here, VGPU=2)
    held = {here: {"VCPU": 1}, card: {"VGPU": 1}}
    ruled, plain = cloud.allocate(held), cloud.allocate(there, VCPU=2)
    group = ConsumerGroup("db", Affinity.DIFFERENT_AGGREGATES, (new_uuid(),))
    given = Rules("resources=VCPU:1,VGPU:1", QuerySource.CLAIM, group, True, -3, {"job": "17"})
    database = cloud.application.service.database
    database.write(rules.save, {ruled: given}, {})

    everyone = database.read(workloads.everywhere)

    assert everyone == {
        ruled: Workload(ruled, "project", "INSTANCE", held, given),
        plain: Workload(plain, "project", "INSTANCE", {there: {"VCPU": 2}}, NO_RULES),
    }
    assert database.read(workloads.find, [ruled, plain, new_uuid()]) == everyone
    assert database.read(workloads.in_groups, ["db", "other"]) == {ruled: everyone[ruled]}
    assert database.read(workloads.in_trees, [here]) == {ruled: everyone[ruled]}
    monkeypatch.setattr(workloads, "_MOST_TREES_BY_KEY", 0)
    assert database.read(workloads.in_trees, [here]) == {ruled: everyone[ruled]}

    moving = mover(plain)
    move = claim(cloud, moving).json["uuid"]
    moves = {uuid: each.move for uuid, each in database.read(workloads.everywhere).items()}
    assert moves == {ruled: None, plain: move, moving["migration"]: move}
    cloud.delete(f"/allocations/{ruled}")
    assert database.read(rules.find, [ruled]) == {}
