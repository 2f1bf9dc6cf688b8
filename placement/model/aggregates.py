"""Names for aggregates. The standard API knows only their UUIDs."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from placement.errors import Invalid, PlacementError, quoted
from placement.model.names import CANONICAL_UUID, canonical_uuid
from placement.model.queries.parameters import Pairs
from placement.text.spelling import did_you_mean, nearest

ZONE = "zone"
"""The kind of aggregate that no move may leave."""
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
        advice = did_you_mean(nearest(kind, self.kinds, likeness=0.65))
        raise Invalid(f"No aggregate is of the kind {quoted(kind)}.{advice}")

    def find(self, name_or_uuid: str) -> str | None:
        """The UUID, or None for an unknown name."""
        return self._uuid_by_name.get(name_or_uuid) or canonical_uuid(name_or_uuid)

    def resolve(self, name_or_uuid: str, error: type[PlacementError] = Invalid) -> str:
        """The UUID. An unknown name is an error that gives the nearest real one."""
        if uuid := self.find(name_or_uuid):
            return uuid
        advice = did_you_mean(nearest(name_or_uuid, self._uuid_by_name, likeness=0.65))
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
