"""Names and kinds of aggregates, which the standard API knows only by UUID, and their areas."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from uuid import NAMESPACE_OID, UUID, uuid5

from placement.errors import Invalid, PlacementError, quoted
from placement.model.facts import NO_FACTS, HostFacts
from placement.model.names import CANONICAL_UUID, canonical_uuid
from placement.model.queries.parameters import Pairs
from placement.text.spelling import nearest, suggestion

ZONE, CELL = "zone", "cell"
"""The kinds of aggregate that no move may leave."""
PLACES = frozenset(["site", "room", "row", "pod", "rack", "chassis"])
"""The kinds of aggregate that only say where a host stands."""


class Aggregate(NamedTuple):
    uuid: str
    name: str | None = None
    kind: str | None = None

    @property
    def label(self) -> str:
        """What people are shown."""
        return self.name or self.uuid


def is_misspelt_zone(kind: str | None) -> bool:
    """A kind is free text, so `Zone` is allowed, but it keeps no move inside."""
    return kind is not None and kind != ZONE and nearest(kind, [ZONE]) is not None


def name_flaw(name: str) -> str | None:
    """Why no aggregate may be called this. A name must be unambiguous in a `member_of`."""
    if canonical_uuid(name):
        return "it would be taken for a UUID"
    if "," in name or name.startswith(("!", "in:")):
        return "a comma, and '!' or 'in:' at the start, have a meaning in member_of"
    if name != name.strip() or not name.isprintable():
        return "it has a control character, or a space at one end"
    return None


def as_member_of(aggregates: str) -> str:
    """`rack1,rack2` is short for `in:rack1,rack2`."""
    items = aggregates.removeprefix("!")
    if "," not in items or items.startswith("in:"):
        return aggregates
    return f"!in:{items}" if aggregates.startswith("!") else f"in:{items}"


class AggregateNames:
    """The aggregates that have a name. It never changes, so threads may share it."""

    def __init__(self, aggregates: Iterable[Aggregate] = ()) -> None:
        self._by_uuid = {a.uuid: a for a in sorted(aggregates, key=lambda a: a.label)}
        self._uuid_by_name = {a.label: a.uuid for a in self._by_uuid.values()}

    def __iter__(self) -> Iterator[Aggregate]:
        """In the order of their names."""
        return iter(self._by_uuid.values())

    def get(self, uuid: str) -> Aggregate:
        """Every UUID is an aggregate, though it may have no name."""
        return self._by_uuid.get(uuid) or Aggregate(uuid)

    def label(self, uuid: str) -> str:
        return self.get(uuid).label

    def of_kind(self, kind: str) -> list[Aggregate]:
        return [aggregate for aggregate in self if aggregate.kind == kind]

    @property
    def kinds(self) -> list[str]:
        return sorted({aggregate.kind for aggregate in self if aggregate.kind})

    def expect_kind(self, kind: str) -> list[Aggregate]:
        """As `of_kind`, for a kind that a user gave: there must be some."""
        if found := self.of_kind(kind):
            return found
        advice = suggestion(kind, self.kinds)
        raise Invalid(f"No aggregate is of the kind {quoted(kind)}.{advice}")

    def find(self, name_or_uuid: str) -> str | None:
        """The UUID, or None for an unknown name."""
        return self._uuid_by_name.get(name_or_uuid) or canonical_uuid(name_or_uuid)

    def resolve(self, name_or_uuid: str, error: type[PlacementError] = Invalid) -> str:
        """The UUID. An unknown name is an error that gives the nearest real one."""
        if uuid := self.find(name_or_uuid):
            return uuid
        advice = suggestion(name_or_uuid, self._uuid_by_name)
        detail = f"No aggregate has the name or UUID {quoted(name_or_uuid)}.{advice}"
        raise error(detail, "aggregate.not_found")

    def resolve_member_of(self, value: str) -> str:
        """A value of `member_of`, such as `!in:rack1,rack2`, with UUIDs in place of names."""
        return _with_each_aggregate(as_member_of(value), self.resolve)

    def resolve_query(self, pairs: Pairs) -> Pairs:
        """A query as the standard API takes it: with UUIDs in every `member_of`."""
        return _with_each_member_of(pairs, self.resolve)

    def label_text(self, text: str) -> str:
        """Any text, with names in place of the UUIDs of aggregates that have one."""
        return CANONICAL_UUID.sub(lambda found: self.label(found[0]), text)

    def label_query(self, pairs: Pairs) -> Pairs:
        """A query as people read it: with names in every `member_of`, where there are any."""
        return _with_each_member_of(pairs, lambda item: self.label(canonical_uuid(item) or item))


def _with_each_member_of(pairs: Pairs, replace: Callable[[str], str]) -> Pairs:
    return [
        (key, _with_each_aggregate(value, replace) if key.startswith("member_of") else value)
        for key, value in pairs
    ]


def _with_each_aggregate(value: str, replace: Callable[[str], str]) -> str:
    items = value.removeprefix("!").removeprefix("in:")
    operators = value[: len(value) - len(items)]
    return operators + ",".join(replace(item.strip()) for item in items.split(","))


class Area(NamedTuple):
    """A zone, cell or rack as people mean it: one aggregate, several, or the hosts in none."""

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
        uuid = aggregates[0] if is_one else str(uuid5(NAMESPACE_OID, zone))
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
    return any(uuid is None or UUID(uuid).version == 5 for uuid in found)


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
