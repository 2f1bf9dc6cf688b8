"""What all `/ext` routes do alike: paging, times, and naming or selecting providers."""

import contextlib
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode

from marshmallow import ValidationError
from werkzeug.wsgi import get_path_info

from placement.api import replies
from placement.api.call import environ, service
from placement.api.fields import Array, Field, Integer, Map, Object, Schema, Show, Text, Uuid
from placement.api.parsing import query_pairs
from placement.engine import Index
from placement.errors import Invalid, PlacementError, bad_query, quoted
from placement.model.aggregates import Zones, may_name_a_zone
from placement.model.limits import ShortPage
from placement.model.names import canonical_uuid
from placement.model.provider import Provider
from placement.model.queries.shorthand import request_ids_in
from placement.model.selection import MOST_SELECTED, Selection
from placement.text.units import shown_time

T = TypeVar("T")

DEFAULT_PAGE, LONGEST_PAGE = 100, 1000

_MOST_CONDITIONS, _LONGEST_CONDITION = 100, 10_000
_LONGEST_PATTERN = 255


class QueryInteger(Integer):
    """An integer as a query string gives it."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) <= 18:
            value = int(value)
        return super()._deserialize(value, attr, data, **options)


class RequestId(Text):
    """An id, or a line of a log that has one."""

    def __init__(self, **options: Any) -> None:
        super().__init__(1, **options)

    def _load(self, value: str) -> str:
        found = request_ids_in(super()._load(value))
        if not (found or re.fullmatch("[!-~]{1,255}", value)):
            raise ValidationError(f"{quoted(value)} has no id of a request, such as req-UUID")
        return found[0] if found else value


class BulkMap(Map):
    """Its entries are counted before they are loaded, which takes far longer."""

    def __init__(self, inner: Field, at_once: int, **options: Any) -> None:
        super().__init__(inner, **options)
        self._at_once = at_once

    def _load(self, value: dict[str, Any]) -> Any:
        if len(value) > self._at_once:
            detail = f"{self.name}: at most {self._at_once:,} can be given at once."
            raise Invalid(detail, "limit.exceeded")
        return super()._load(value)


class PageQuery(Schema):
    limit = QueryInteger(1, LONGEST_PAGE, load_default=DEFAULT_PAGE, doc="Items in a page.")
    marker = Text(1, 1024, doc="Where the page starts. Take it from `next`.")


class SelectionQuery(Schema):
    member_of = Text(
        doc="An aggregate by name or UUID: `rack3`, `!rack3` or `in:rack3,rack4`. It may repeat."
    )
    trait = Text(
        doc="On any provider of a host: `CUSTOM_A`, `!CUSTOM_A` or `in:CUSTOM_A,CUSTOM_B`. "
        "It may repeat."
    )


class Page(Schema):
    next = Text(required=True, allow_none=True, doc="The next page's path and query, or null.")


class ProviderName(Schema):
    uuid = Uuid(required=True)
    name = Text(required=True)


class Time(Text):
    """It shows seconds since the epoch."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.metadata = {**self.metadata, "format": "date-time"}

    def shower(self) -> Show:
        return shown_time


def paged(
    found: Sequence[T], limit: int, marker: Callable[[T], object]
) -> tuple[Sequence[T], str | None]:
    """The page and its `next`. Fetch one more than `limit`, to show whether there is more."""
    if len(found) <= limit and not isinstance(found, ShortPage):
        return found, None
    limit = min(limit, len(found))
    pairs = [pair for pair in query_pairs() if pair[0] != "marker"]
    query = urlencode([*pairs, ("marker", marker(found[limit - 1]))])
    return found[:limit], f"{replies.link(get_path_info(environ()))}?{query}"


def split_marker(marker: str) -> tuple[float, str]:
    """`NUMBER:TEXT`: an item's place in the order, which outlasts the item."""
    number, _, text = marker.partition(":")
    with contextlib.suppress(ValueError):
        if text and math.isfinite(float(number)):
            return float(number), text
    raise bad_marker(marker)


def uuid_marker(marker: str) -> tuple[float, str]:
    """For a list in the order of its items' times, and then of their UUIDs."""
    time, uuid = split_marker(marker)
    if uuid != canonical_uuid(uuid):
        raise bad_marker(marker)
    return time, uuid


def serial_marker(marker: str) -> int:
    """For a list in the order of its rows' ids."""
    if not re.fullmatch("[0-9]{1,18}", marker):
        raise bad_marker(marker)
    return int(marker)


def bad_marker(marker: str) -> Invalid:
    return bad_query(f"the marker {quoted(marker)} is not one of this list. Take it from `next`.")


def wanted_selection() -> Selection:
    """Every `member_of` and `trait` of the query."""
    pairs = query_pairs()
    return Selection(
        member_of=without_zones([value for key, value in pairs if key == "member_of"]),
        traits=tuple(value for key, value in pairs if key == "trait"),
    )


def current_zones() -> Zones:
    with service().mirror.advising() as index:
        return Zones(index.aggregate_names, index.facts)


def without_zones(member_of: Sequence[str]) -> tuple[str, ...]:
    if any(map(may_name_a_zone, member_of)):
        return current_zones().in_member_of(member_of)
    return tuple(member_of)


def expect_name(name: str, noun: str, longest: int) -> None:
    """For a name that a path gives to something new."""
    if len(name) > longest or not name.isprintable() or name != name.strip():
        raise Invalid(
            f"{quoted(name)} cannot be the name of a {noun}. A name has at most {longest} "
            "characters, no control character, and no space at either end."
        )


def shown_provider(provider: Provider) -> dict[str, str]:
    return {"uuid": provider.uuid, "name": provider.name}


def no_provider_called(uuid_or_name: str, kind: type[PlacementError] = Invalid) -> PlacementError:
    detail = f"No provider has the name or UUID {quoted(uuid_or_name)}."
    return kind(detail, "resource_provider.not_found")


def named_provider(
    index: Index, uuid_or_name: str, kind: type[PlacementError] = Invalid
) -> Provider:
    """For a provider that a path, body or query names."""
    if (state := index.find(uuid_or_name)) is None:
        error = no_provider_called(uuid_or_name, kind)
        if any(each.name == uuid_or_name for each in index.aggregate_names):
            advice = "That is an aggregate: select its hosts with `--in`, or `member_of`."
            raise kind(f"{error.detail} {advice}", error.code)
        raise error
    return state.provider


def provider_called(uuid_or_name: str | None) -> Provider | None:
    """For an optional filter of a query that goes on to the database."""
    if uuid_or_name is None:
        return None
    with service().mirror.current() as index:
        return named_provider(index, uuid_or_name)


class HostSelection(Schema):
    hosts = Array(
        Text(1, _LONGEST_PATTERN),
        1,
        MOST_SELECTED,
        doc="Names, UUIDs or patterns such as `r03-*`. A host must match one of them.",
    )
    member_of = Array(
        Text(1, _LONGEST_CONDITION),
        0,
        _MOST_CONDITIONS,
        doc="Aggregates or zones: `rack3`, `!rack3` or `in:rack3,rack4`. All must hold.",
    )
    traits = Array(
        Text(1, _LONGEST_CONDITION),
        0,
        _MOST_CONDITIONS,
        doc="`CUSTOM_A`, `!CUSTOM_A` or `in:CUSTOM_A,CUSTOM_B`. All must hold.",
    )


class SelectionField(Object):
    """Loads a `Selection`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(HostSelection, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Selection:
        given = super()._deserialize(value, attr, data, **options)
        if not any(given.values()):
            # A script whose list came out empty must not drain or disable the whole cloud.
            raise ValidationError(
                "a selection needs hosts, member_of or traits; for every host, give hosts ['*']"
            )
        selection = Selection(**{key: tuple(values) for key, values in given.items()})
        return selection._replace(member_of=without_zones(selection.member_of))
