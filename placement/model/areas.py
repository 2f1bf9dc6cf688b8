"""Zones, cells and racks as people mean them: each is one aggregate, several, or none."""

import uuid as uuids
from collections.abc import Iterable
from typing import NamedTuple

from placement.errors import Invalid, quoted
from placement.model.aggregates import ZONE, AggregateNames, as_member_of
from placement.model.facts import NO_FACTS, HostFacts
from placement.model.names import canonical_uuid
from placement.model.queries.parameters import Pairs

CELL = "cell"
"""Beside `ZONE`, the kind of aggregate that no move may leave."""


class Area(NamedTuple):
    uuid: str
    """That of its aggregate, if it is just one."""
    name: str | None
    aggregates: frozenset[str]
    is_default: bool = False
    """It also has the hosts that are in no area of its kind."""


def areas_of_kind(names: AggregateNames, facts: HostFacts, kind: str) -> list[Area]:
    """By name."""
    zones = facts.zones if kind == ZONE else {}
    found = [
        Area(each.uuid, each.name, frozenset([each.uuid]))
        for each in names.of_kind(kind)
        if each.uuid not in zones
    ]
    parts: dict[str, list[str]] = {}
    if kind == ZONE and facts.default_zone:
        parts[facts.default_zone] = []
    for aggregate, zone in sorted(zones.items()):
        parts.setdefault(zone, []).append(aggregate)
    for zone, aggregates in parts.items():
        is_default = zone == facts.default_zone
        is_one = len(aggregates) == 1 and not is_default
        uuid = aggregates[0] if is_one else str(uuids.uuid5(uuids.NAMESPACE_OID, zone))
        found.append(Area(uuid, zone, frozenset(aggregates), is_default))
    return sorted(found, key=lambda area: area.name or "")


def expect_areas(names: AggregateNames, facts: HostFacts, kind: str) -> list[Area]:
    """For a kind that a user gave: there must be some."""
    if not (found := areas_of_kind(names, facts, kind)):
        names.expect_kind(kind)
    return found


def may_name_a_zone(member_of: str) -> bool:
    """A zone that is no aggregate has a name, and a UUID of version 5. Nova's are of version 4."""
    found = map(canonical_uuid, _items(member_of))
    return any(uuid is None or uuids.UUID(uuid).version == 5 for uuid in found)


class Zones:
    """Nova's zones, which may be given wherever an aggregate may."""

    def __init__(self, names: AggregateNames, facts: HostFacts) -> None:
        self.names = names
        self._all = areas_of_kind(names, facts, ZONE) if facts.zones else []
        self._by_uuid = {zone.uuid: zone for zone in self._all}
        self._by_name = {zone.name: zone for zone in self._all}

    def find(self, name_or_uuid: str) -> Area | None:
        """An aggregate keeps a name that a zone has too, unless it is a part of that zone."""
        uuid = self.names.find(name_or_uuid)
        if (zone := self._by_name.get(name_or_uuid)) and uuid in (None, *zone.aggregates):
            return zone
        return self._by_uuid.get(uuid or "")

    def in_member_of(self, values: Iterable[str]) -> tuple[str, ...]:
        """Values of `member_of` that mean the same, with aggregates in place of zones."""
        return tuple(each for value in values for each in self._as_aggregates(value))

    def in_query(self, pairs: Pairs) -> Pairs:
        return [
            (key, each)
            for key, value in pairs
            for each in (self._as_aggregates(value) if key.startswith("member_of") else [value])
        ]

    def _as_aggregates(self, value: str) -> list[str]:
        given = {item: self.find(item) for item in _items(value)}
        if not any(given.values()):
            return [value]
        parts = (sorted(zone.aggregates) if zone else [item] for item, zone in given.items())
        named = list(dict.fromkeys(each for part in parts for each in part))
        is_forbidden = value.startswith("!")
        default = next((zone for zone in given.values() if zone and zone.is_default), None)
        if not default:
            return [_written(named, is_forbidden)]
        # To be in the default zone is to be in no other. No provider has the zone's own UUID.
        rest = (zone.aggregates for zone in self._all if zone not in given.values())
        others = sorted(frozenset[str]().union(*rest).difference(map(self.names.find, named)))
        others = others or [default.uuid]
        if is_forbidden:
            return [_written(others, False), *([_written(named, True)] if named else [])]
        for item in named:
            if not any(self.names.resolve(item) in zone.aggregates for zone in self._all):
                raise Invalid(
                    f"The zone {quoted(default.name or '')} is the hosts that are in no other, so "
                    f"it can be listed only with zones, and {quoted(item)} is none."
                )
        return [_written(others, True)]


NO_ZONES = Zones(AggregateNames(), NO_FACTS)


def _items(member_of: str) -> list[str]:
    return [each.strip() for each in member_of.removeprefix("!").removeprefix("in:").split(",")]


def _written(aggregates: Iterable[str], is_forbidden: bool) -> str:
    return as_member_of(("!" if is_forbidden else "") + ",".join(aggregates))
