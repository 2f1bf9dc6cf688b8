"""The consumers that a plan looks at. Each host, group and claim is read only once."""

import copy
from collections.abc import Collection, Iterable

from placement.engine.index.hosts import host_trees
from placement.engine.place.source import Source
from placement.engine.plans.waves import Step
from placement.engine.rules.groups import GroupPlaces
from placement.engine.scenario import Scenario
from placement.model.plan import Residents
from placement.model.rules import ConsumerGroup, Workload


class ResidentCache:
    """It answers as things are before the plan."""

    def __init__(self, cloud: Scenario, reader: Residents) -> None:
        self._cloud, self.reader = cloud, reader
        self._on_tree: dict[int, list[Workload]] = {}
        self._groups: dict[ConsumerGroup, GroupPlaces] = {}
        self._claims: dict[str, list[Workload]] = {}
        self._sources: dict[int, Source] = {}
        self._moved: dict[str, Workload] = {}
        """Those that earlier plans have moved, with their new allocations."""
        self._arrived: dict[int, list[Workload]] = {}

    def after(self, steps: Iterable[Step]) -> "ResidentCache":
        """As if these moves had been made."""
        twin = copy.copy(self)
        moved = (step.workload._replace(allocations=step.offer.allocations) for step in steps)
        twin._moved, twin._arrived = self._moved | {each.uuid: each for each in moved}, {}
        for workload in twin._moved.values():
            for tree in self._trees_of(workload):
                twin._arrived.setdefault(tree, []).append(workload)
        return twin

    def source(self, workload: Workload) -> Source:
        # A source keeps its allocations alive, so no other can have their id.
        if (key := id(workload.allocations)) not in self._sources:
            self._sources[key] = Source(self._cloud, workload.allocations)
        return self._sources[key]

    def by_tree(self, trees: Iterable[int]) -> dict[int, list[Workload]]:
        """Who holds anything on each."""
        trees, known = list(trees), self._on_tree
        if new := {tree: list[Workload]() for tree in trees if tree not in known}:
            read = self.reader.on_hosts([self._cloud.host(tree).uuid for tree in new])
            for uuid in sorted(read):
                for tree in self._trees_of(read[uuid]):
                    if tree in new:
                        new[tree].append(read[uuid])
            known |= new
        if not (moved := self._moved):
            return {tree: known[tree] for tree in trees}
        return {
            tree: [*(w for w in known[tree] if w.uuid not in moved), *self._arrived.get(tree, ())]
            for tree in trees
        }

    def on(self, trees: Iterable[int]) -> list[Workload]:
        """Each once, though a consumer may be on several."""
        return list({w.uuid: w for some in self.by_tree(trees).values() for w in some}.values())

    def read_groups(self, groups: Iterable[ConsumerGroup]) -> None:
        if new := {group: GroupPlaces({}, []) for group in groups if group not in self._groups}:
            for member in self._members_of(new):
                if (group := member.rules.group) and group in new:
                    new[group].add(self._cloud, member)
            self._groups |= new

    def of_group(self, group: ConsumerGroup) -> GroupPlaces:
        self.read_groups([group])
        places = self._groups[group]
        moved = (self._moved[uuid] for uuid in places.hosts if uuid in self._moved)
        if hosts := {each.uuid: self.source(each).hosts[0] for each in moved}:
            return places._replace(hosts=places.hosts | hosts)
        return places

    def of_claims(self, claims: Iterable[str]) -> dict[str, list[Workload]]:
        claims = list(claims)
        if new := {claim: list[Workload]() for claim in claims if claim not in self._claims}:
            for _, member in sorted(self.reader.in_claims(new).items()):
                new.get(member.claim or "", []).append(member)
            self._claims |= new
        return {claim: self._claims[claim] for claim in claims}

    def _members_of(self, groups: Collection[ConsumerGroup]) -> Iterable[Workload]:
        """And perhaps others. Once every host is read, only an unfinished move has more to tell."""
        hosts, names = host_trees(self._cloud.index), {group.name for group in groups}
        if len(self._on_tree) < len(hosts) or not self._on_tree.keys() >= set(hosts.tolist()):
            return self.reader.in_groups(names).values()
        known = {w.uuid: w for some in self._on_tree.values() for w in some if w.rules.group}
        moving = (w.rules.group for w in known.values() if w.move or w.is_migrating)
        if names := names & {group.name for group in moving if group}:
            known |= self.reader.in_groups(names)
        return known.values()

    def _trees_of(self, workload: Workload) -> set[int]:
        row_of, tree_of = self._cloud.index.row_of, self._cloud.forest.tree_of
        return {tree_of.item(row_of[uuid]) for uuid in workload.allocations}
