"""What a group asks of its members: to lie together or apart, by host or by aggregate."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask
from placement.engine.index.areas import areas_by_aggregate, compound_zones, hosts_sharing
from placement.engine.index.hosts import aggregates_of, hosts_in
from placement.engine.place.source import Source
from placement.engine.rules.rule import Force, HostFilter, Weight
from placement.engine.scenario import Scenario
from placement.model.aggregates import ZONE
from placement.model.rules import Affinity, ConsumerGroup, Workload

_NAME = "its group"


class GroupAffinity:
    """A host lies in some domains. Members must all share one, or at most `limit` may."""

    def __init__(self, cloud: Scenario, group: ConsumerGroup) -> None:
        self._index = cloud.index
        self.together, self.soft = group.affinity.together, group.soft
        self.domain_is_host = group.affinity in (Affinity.SAME_HOST, Affinity.DIFFERENT_HOSTS)
        self.limit = group.max_per_host if group.affinity is Affinity.DIFFERENT_HOSTS else 1
        areas = areas_by_aggregate(cloud.index, group.kind) if group.kind else {}
        self._domain_of = {uuid: uuid for uuid in group.aggregates}
        self._domain_of |= {uuid: area.uuid for uuid, area in areas.items()}
        self._default: str | None = None
        """The zone of the hosts that are in no other, if that is one of the domains."""
        for zone in compound_zones(cloud.index) if group.kind == ZONE or group.aggregates else ():
            if group.kind or self._domain_of.pop(zone.uuid, None):
                self._domain_of |= dict.fromkeys(zone.aggregates, zone.uuid)
                self._default = zone.uuid if zone.is_default else self._default

    def domains(self, tree: int) -> Collection[Hashable]:
        if self.domain_is_host:
            return (tree,)
        named = [self._domain_of.get(each) for each in aggregates_of(self._index, tree)]
        if self._default and self._in_no_zone()[tree]:
            named.append(self._default)
        return list(dict.fromkeys(filter(None, named)))

    def within(self, domains: Collection[Hashable]) -> Mask:
        """By tree, whether it lies in one of these."""
        if not self.domain_is_host:
            found = hosts_in(self._index, [a for a, d in self._domain_of.items() if d in domains])
            return found | self._in_no_zone() if self._default in domains else found
        found = np.zeros(len(self._index.forest.roots), dtype=np.bool_)
        found[np.fromiter(domains, dtype=np.int64)] = True
        return found

    def eligible(self) -> Mask:
        """By tree, where the first member may go."""
        if self.domain_is_host:
            return ~self.within(())
        return self.within(set(filter(None, [*self._domain_of.values(), self._default])))

    def _in_no_zone(self) -> Mask:
        return hosts_sharing(self._index, ZONE, frozenset())


def affinity_of(cloud: Scenario, group: ConsumerGroup) -> GroupAffinity | None:
    """None for a group whose members may lie anywhere."""
    return None if group.affinity is Affinity.ANY else GroupAffinity(cloud, group)


class Openings(NamedTuple):
    """Where a group's next member may go. It never changes: `after` makes another."""

    affinity: GroupAffinity
    mask: Mask
    members: Mapping[Hashable, int]
    """By domain. They are counted only where a domain may have several."""

    def after(self, tree: int) -> "Openings":
        """With one more member on this tree."""
        affinity, members = self.affinity, self.members
        domains = affinity.domains(tree)
        if affinity.soft or affinity.limit > 1:
            members = {**members, **{each: members.get(each, 0) + 1 for each in domains}}
        if affinity.soft:
            return self._replace(members=members)
        if affinity.together:
            return self._replace(mask=self.mask & affinity.within(domains))
        full = [each for each in domains if members.get(each, 1) >= affinity.limit]
        return Openings(affinity, self.mask & ~affinity.within(full), members)

    def penalty(self) -> Floats:
        """By tree, how much a soft group dislikes it."""
        affinity, dislike = self.affinity, np.zeros(len(self.mask))
        if affinity.together:
            dislike += ~affinity.within(self.members)
        else:
            for count in set(self.members.values()):
                dislike += count * affinity.within(
                    [d for d, n in self.members.items() if n == count]
                )
        return Weight.SOFT_GROUP * dislike


@dataclass(frozen=True, slots=True, eq=False)
class AffinityGroup:
    """Members that are placed in one go, and must lie together or apart."""

    name: str
    affinity: GroupAffinity
    present: Mapping[Hashable, int] = field(default_factory=dict)
    """As `Openings.members`, before any of these is placed."""

    @property
    def openings(self) -> Openings:
        return Openings(self.affinity, self.affinity.eligible(), self.present)

    def room_in(self, domain: Hashable) -> int:
        """For members that must lie apart."""
        return max(0, self.affinity.limit - self.present.get(domain, 0))


GroupRules = tuple[tuple[HostFilter, ...], tuple[AffinityGroup, ...]]
"""What the members that stay ask of a mover, and what the movers ask of each other."""


class GroupPlaces(NamedTuple):
    """Where a group is. A member that holds only pools is nowhere."""

    hosts: dict[str, int]
    """The tree of each member."""
    others: list[int]
    """Further trees that a member is on, or would go back to if its move were undone."""

    def add(self, cloud: Scenario, member: Workload) -> None:
        if (source := Source(cloud, member.allocations)).is_on_a_host:
            self.hosts[member.uuid] = source.hosts[0]
            rows = (cloud.index.row_of.get(uuid) for uuid in member.leaving or ())
            old = (row for row in rows if row is not None and not cloud.forest.sharing[row])
            trees = {*source.hosts, *(int(cloud.forest.tree_of[row]) for row in old)}
            self.others.extend(trees - {source.hosts[0]})


def group_rules(
    cloud: Scenario,
    group: ConsumerGroup,
    places: GroupPlaces,
    movers: Iterable[str],
    *,
    lossless: bool = False,
) -> dict[str, GroupRules]:
    """What a group asks of each of its members that move at the same time."""
    moving = list(movers)
    affinity = affinity_of(cloud, group._replace(soft=False) if lossless else group)
    if affinity is None:
        return dict.fromkeys(moving, ((), ()))
    if affinity.soft:
        staying = (places.hosts[uuid] for uuid in places.hosts.keys() - moving)
        present = Counter(domain for tree in staying for domain in affinity.domains(tree))
        return dict.fromkeys(moving, ((), (AffinityGroup(_NAME, affinity, present),)))
    if not affinity.together:
        return _apart(affinity, places, moving, Force.PREFERENCE if group.soft else Force.RULE)
    if not group.soft:
        return _together(affinity, places, moving, Force.RULE)
    # A soft group may be scattered already. Nothing is lost as long as no part of it is split.
    rules: dict[str, GroupRules] = dict.fromkeys(moving, ((), ()))
    for part in _by_host(places.hosts):
        leaving = [uuid for uuid in part if uuid in rules]
        rules |= _together(affinity, GroupPlaces(part, []), leaving, Force.PREFERENCE)
    return rules


def _together(
    affinity: GroupAffinity, places: GroupPlaces, moving: Sequence[str], force: Force
) -> dict[str, GroupRules]:
    if not moving:
        return {}
    among_movers = (AffinityGroup(_NAME, affinity),) if len(moving) > 1 else ()
    allows = eligible = affinity.eligible()
    stayers = places.hosts.keys() - moving
    if staying := [frozenset(affinity.domains(places.hosts[uuid])) for uuid in stayers]:
        # A group that is already broken up may be joined at any of its places.
        common = frozenset.intersection(*staying)
        allows = affinity.within(common or frozenset().union(*staying))
        among_movers = among_movers if len(common) > 1 else ()
    near = HostFilter(_NAME, allows, force, if_alone=eligible)
    return dict.fromkeys(moving, ((near,), among_movers))


def _apart(
    affinity: GroupAffinity, places: GroupPlaces, moving: Sequence[str], force: Force
) -> dict[str, GroupRules]:
    """A mover holds its old place until its move ends, so both ends of a move count."""
    domains = {uuid: affinity.domains(tree) for uuid, tree in places.hosts.items()}
    users = Counter(domain for each in domains.values() for domain in each)
    users.update(domain for tree in places.others for domain in affinity.domains(tree))
    full = {domain for domain, count in users.items() if count >= affinity.limit}
    group = AffinityGroup(_NAME, affinity, users if affinity.limit > 1 else {})
    among_movers = (group,) if len(moving) > 1 else ()
    eligible = affinity.eligible()
    roomy = eligible & ~affinity.within(full)
    filters: dict[frozenset[Hashable], HostFilter] = {}
    rules: dict[str, GroupRules] = {}
    for uuid in moving:
        may_keep = frozenset(d for d in domains.get(uuid, ()) if users[d] == affinity.limit)
        if may_keep not in filters:
            # Aggregates can overlap, so a host in its own may be in another member's too.
            others = () if affinity.domain_is_host else full - may_keep
            allows = roomy | (affinity.within(may_keep) & ~affinity.within(others))
            filters[may_keep] = HostFilter(_NAME, allows, force, if_alone=eligible)
        rules[uuid] = (filters[may_keep],), among_movers
    return rules


def out_of_place(cloud: Scenario, group: ConsumerGroup, hosts: Mapping[str, int]) -> set[str]:
    """The members that break the group's affinity. `hosts` has the tree of each."""
    if group.soft or (affinity := affinity_of(cloud, group)) is None:
        return set()
    domains = {uuid: list(affinity.domains(tree)) for uuid, tree in hosts.items()}
    users = Counter(domain for each in domains.values() for domain in each)
    if affinity.together:
        is_whole = len(hosts) in users.values()
        return set() if is_whole else set(hosts)
    crowded = {domain for domain, count in users.items() if count > affinity.limit}
    return {uuid for uuid, each in domains.items() if not each or not crowded.isdisjoint(each)}


def given_up(
    cloud: Scenario, group: ConsumerGroup, before: Mapping[str, int], after: Mapping[str, int]
) -> set[str]:
    """The movers that a soft group would rather had not: they join a member, or leave one."""
    if not group.soft or group.affinity is Affinity.ANY:
        return set()
    shared, other = (before, after) if group.affinity.together else (after, before)
    mixed = (part for part in _by_host(shared) if len({other.get(uuid) for uuid in part}) > 1)
    return {uuid for part in mixed for uuid in part if before.get(uuid) != after.get(uuid)}


def _by_host(hosts: Mapping[str, int]) -> Iterable[dict[str, int]]:
    parts: dict[int, dict[str, int]] = defaultdict(dict)
    for uuid, tree in hosts.items():
        parts[tree][uuid] = tree
    return parts.values()
