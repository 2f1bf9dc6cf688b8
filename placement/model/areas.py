"""Zones, cells and racks as people mean them: each is one aggregate, several, or none."""

import uuid as uuids
from typing import NamedTuple

from placement.model.aggregates import ZONE, AggregateNames
from placement.model.facts import HostFacts

CELL = "cell"
"""Beside `ZONE`, the kind of aggregate that no move may leave."""


class Area(NamedTuple):
    uuid: str
    """That of its first aggregate."""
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
        uuid = aggregates[0] if aggregates else str(uuids.uuid5(uuids.NAMESPACE_OID, zone))
        found.append(Area(uuid, zone, frozenset(aggregates), zone == facts.default_zone))
    return sorted(found, key=lambda area: area.name or "")


def expect_areas(names: AggregateNames, facts: HostFacts, kind: str) -> list[Area]:
    """For a kind that a user gave: there must be some."""
    if not (found := areas_of_kind(names, facts, kind)):
        names.expect_kind(kind)
    return found
