"""A schema as a table, with a row for each field and for each shape that it has had."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import marshmallow

from placement.api.ext.common import ProviderName
from placement.api.fields import Array, Changing, Field, Map, Object, OneOf, Schema
from placement.api.microversions import LATEST, Version
from tests.tools.api_ref import rst

# An object with more fields than this, or with objects in it, is spelt out once on a page.
_MOST_REPEATED = 3
_MOST_CHOICES = 20
_FORMATS = {"uuid": "UUID", "date-time": "time"}


_Path = tuple[str, ...]


class Span(NamedTuple):
    since: Version
    until: Version = LATEST

    def __str__(self) -> str:
        if self.until == LATEST:
            return self.since.text
        return f"{self.since.text} to {self.until.text}"

    def within(self, since: Version, until: Version) -> "Span":
        return Span(max(self.since, since), min(self.until, until))


class Place(NamedTuple):
    """What a table describes."""

    link: str
    part: str
    """`query`, `body` or `reply`."""
    versioned: bool


class _Row(NamedTuple):
    name: str
    kind: str
    span: Span
    meaning: str


class FieldTables:
    """The tables of one page."""

    def __init__(self) -> None:
        self._spelt_out: dict[type[Schema], tuple[Span, Place, _Path]] = {}

    def render(self, field: Field, span: Span, place: Place) -> str:
        if isinstance(field, Object):
            if earlier := self._earlier(field, span, place):
                return rst.paragraphs(earlier)
            rows = list(self._members(field, span, place, ()))
        else:
            rows = list(self._rows(field, span, place, ("",)))
        if not place.versioned:
            plain = ((row.name, row.kind, row.meaning) for row in rows)
            return rst.table(("Name", "Type", "Description"), plain, "fields")
        cells = ((row.name, row.kind, str(row.span), row.meaning) for row in rows)
        return rst.table(("Name", "Type", "From", "Description"), cells, "fields versioned")

    def _earlier(self, field: Object, span: Span, place: Place) -> str | None:
        if field.schema_class is ProviderName:
            return "Its fields are ``uuid`` and ``name``."
        if field.schema_class not in self._spelt_out:
            return None
        shown, there, path = self._spelt_out[field.schema_class]
        name = f"``{'.'.join(filter(None, path))}``" if any(path) else f"the {there.part}"
        where = "above" if there.link == place.link else f"in {there.link}"
        return f"The fields are those of {name} {where}." if span.within(*shown) == span else None

    def _members(self, field: Object, span: Span, place: Place, path: _Path) -> Iterator[_Row]:
        members = {
            member.data_key or key: member
            for key, member in field.schema_class().fields.items()
            if isinstance(member, Field)
        }
        flat = not any(isinstance(_innermost(member), Object) for member in members.values())
        if len(members) > _MOST_REPEATED or not flat:
            self._spelt_out[field.schema_class] = span, place, path
        for key, member in members.items():
            yield from self._rows(member, span, place, (*path, key))

    def _rows(self, field: Field, span: Span, place: Place, path: _Path) -> Iterator[_Row]:
        for when, shape in _shapes(field, span.within(field.since, field.until)):
            name, kind = _name_and_kind(shape, path[-1], place.part)
            notes = [rst.prose(shape.metadata.get("description", ""))]
            notes += _choices(shape) if place.part == "reply" else _bounds(shape)
            inner, below = _innermost(shape), []
            if isinstance(inner, Object):
                if earlier := self._earlier(inner, when, place):
                    notes.append(earlier)
                else:
                    below = list(self._members(inner, when, place, path))
            yield _Row("· " * (len(path) - 1) + name, kind, when, " ".join(filter(None, notes)))
            yield from below


def _name_and_kind(field: Field, key: str, part: str) -> tuple[str, str]:
    if not key:
        return f"({part})", _kind(field)
    if part == "query" and isinstance(field, Map):  # Each of its keys is a parameter.
        return "(suffixed)", _kind(field.inner)
    kind = _kind(field) + (" or null" if field.allow_none and field.json_type else "")
    if field.required != (part == "reply"):
        kind += ", required" if field.required else ", optional"
    return f"``{key}``", kind


def _shapes(field: Field, span: Span) -> Iterator[tuple[Span, Field]]:
    if not isinstance(field, Changing):
        shapes = [(span, field)]
    else:
        starts = sorted(field.shapes)
        ends = [*(Version(start - 1) for start in starts[1:]), LATEST]
        shapes = [(span.within(a, b), field.at(a)) for a, b in zip(starts, ends, strict=True)]
    return ((when, shape) for when, shape in shapes if when.since <= when.until)


def _innermost(field: Field) -> Field:
    """What is at the bottom of arrays and maps. Of alternatives, the one that has fields."""
    if isinstance(field, OneOf):
        found = [_innermost(shape) for shape in field.shapes]
        return next((shape for shape in found if isinstance(shape, Object)), field)
    return _innermost(field.inner) if isinstance(field, Array | Map) else field


def _kind(field: Field, plural: str = "") -> str:
    if isinstance(field, OneOf):
        return " or ".join(dict.fromkeys(_kind(shape, plural) for shape in field.shapes))
    if isinstance(field, Array | Map):
        container = "map" if isinstance(field, Map) else "array"
        return f"{container}{plural} of {_kind(field.inner, 's')}"
    return (_FORMATS.get(field.metadata.get("format", "")) or field.json_type or "value") + plural


def _choices(field: Field) -> list[str]:
    if isinstance(field, OneOf):
        return [note for shape in field.shapes for note in _choices(shape)]
    if isinstance(field, Array):
        return _each(_choices(field.inner))
    choices = [f"``{choice}``" for choice in field.metadata.get("enum", ())]
    if len(choices) > _MOST_CHOICES:
        return [f"From {choices[0]} to {choices[-1]}."]
    if len(choices) == 1:
        return [f"It can only be {choices[0]}."]
    return [f"One of {', '.join(choices)}."] if choices else []


def _bounds(field: Field) -> list[str]:
    given, notes = field.metadata, [] if isinstance(field, Array) else _choices(field)
    for low, high, unit in (
        ("minimum", "maximum", ""),
        ("minLength", "maxLength", " characters"),
        ("minItems", "maxItems", " items"),
        ("minProperties", "maxProperties", " keys"),
    ):
        if low in given and high in given:
            notes.append(f"From {given[low]} to {given[high]}{unit}.")
        elif high in given:
            notes.append(f"At most {given[high]}{unit}.")
        elif low in given:
            notes.append("Not empty." if unit and given[low] == 1 else f"At least {given[low]}.")
    if "pattern" in given:
        notes.append(f"Matches ``{given['pattern']}``.")
    if "uniqueItems" in given:
        notes.append("No item may repeat.")
    default = field.load_default
    if default not in (marshmallow.missing, None) and not callable(default):
        notes.append(f"Default ``{default if isinstance(default, str) else json.dumps(default)}``.")
    if isinstance(field, Array | Map) and not isinstance(field.inner, Object):
        notes += _each(_bounds(field.inner))
    return notes


def _each(notes: list[str]) -> list[str]:
    return [f"Each: {note[0].lower()}{note[1:]}" for note in notes]
