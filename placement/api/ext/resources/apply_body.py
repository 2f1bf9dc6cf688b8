"""The body of an apply. Reading it goes on past a mistake, so that all are reported at once."""

import functools
import itertools
import marshal
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from marshmallow import ValidationError

from placement.api.ext.common import SelectionField
from placement.api.ext.resources.aggregates import kind_field, name_field
from placement.api.fields import (
    MISSING_KEY,
    Array,
    Boolean,
    Field,
    Integer,
    Map,
    Number,
    Object,
    OneOf,
    Schema,
    Text,
    Uuid,
    violations,
)
from placement.api.standard.inventories import InventoryFields
from placement.errors import Invalid, quoted
from placement.model.aggregates import name_flaw
from placement.model.declaration import (
    MOST_PROVIDERS,
    Declaration,
    Declared,
    DeclaredAggregate,
    InventoryEdits,
    Mention,
    Pin,
    entry_size,
    expect_size_within,
    too_many_providers,
)
from placement.model.inventory import MAX_AMOUNT, MAX_RATIO
from placement.model.names import LONGEST_PROVIDER_NAME
from placement.model.provider import Keep
from placement.model.selection import Selection
from placement.text.mistakes import Mistakes, Path
from placement.text.ranges import NameRange

MOST_AGGREGATES = 10_000

_NAME_OR_UUID = functools.partial(Text, 1, LONGEST_PROVIDER_NAME)
_loaded: ContextVar[dict[tuple[Field, bytes], Any]] = ContextVar("loaded")


class _Repeated(Field):
    """Hosts are much alike, so each distinct value of such a field is loaded once in a body."""

    def _load(self, value: Any) -> Any:
        # This version of marshal gives equal values the same bytes, and far fewer than `repr`.
        loaded, key = _loaded.get(), (self, marshal.dumps(value, 2))
        if key not in loaded:
            loaded[key] = super()._load(value)
        return loaded[key]


class _Mentions(_Repeated, Array):
    """Names, each of which is unwanted if it is written `!NAME`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(Text(1), **options)

    def _load_entry(self, key: int, value: Any) -> tuple[int, Mention]:
        unwanted = isinstance(value, str) and value.startswith("!")
        name = self.inner.deserialize(value[1:] if unwanted else value)
        return key, Mention(name, not unwanted, key)


class _Range(Text):
    def _load(self, value: str) -> Any:
        try:
            return NameRange(super()._load(value))
        except ValueError as error:
            raise ValidationError(str(error)) from None


def _names_field(noun: str) -> OneOf:
    one = _Range(1, LONGEST_PROVIDER_NAME)
    doc = f"In place of `name`: many like {noun}, as a range such as `cn[01-20]`, or a list."
    return OneOf(one, Array(one, 1, MOST_PROVIDERS), doc=doc)


class _Provider(Object):
    def _mistyped(self, value: object) -> str:
        return f"{quoted(value)} should have keys, such as name and inventories."


class InventoryEdit(InventoryFields):
    total = Integer(0, MAX_AMOUNT, doc="How much there is. 0 removes the inventory.")
    allocation_ratio = Number(0, MAX_RATIO, doc="Capacity is (total - reserved) times this.")


class _Inventories(_Repeated, Map):
    _total, _fields = Integer(0, MAX_AMOUNT, allow_none=True), Object(InventoryEdit)

    def __init__(self, **options: Any) -> None:
        super().__init__(OneOf(Integer(0, MAX_AMOUNT), self._fields, allow_none=True), **options)

    def _load_entry(self, key: str, value: Any) -> tuple[str, Any]:
        if isinstance(value, dict):
            return key, self._fields.deserialize(value)
        return key, {"total": self._total.deserialize(value) or 0}


class DeclaredProvider(Schema):
    name = Text(1, LONGEST_PROVIDER_NAME, doc="Finds the provider, or with `uuid` renames it.")
    names = _names_field("providers")
    select = SelectionField(doc="In place of `name`: change these hosts, and never create one.")
    like = _NAME_OR_UUID(
        doc="A host's name or UUID. A new provider starts as a copy of that host's tree, with its "
        "inventories, traits and aggregates, and enabled. One that exists is not changed by it."
    )
    uuid = Uuid(doc="Finds the provider. Made up for a new one if absent.")
    parent = _NAME_OR_UUID(allow_none=True, doc="A name or UUID. Null makes it a root.")
    generation = Integer(0, doc="The generation that it must still have.")
    absent = Boolean(doc="Remove it with its descendants.")
    inventories = _Inventories(
        doc="By class: a total, or the fields to set. Null or 0 removes the inventory."
    )
    traits = _Mentions(doc="Traits to add. `!NAME` removes one.")
    aggregates = _Mentions(doc="Aggregates to join, by name or UUID. `!NAME` leaves one.")
    shares_with = _Mentions(doc="Providers to share its inventories with. `!NAME` stops.")
    children = Array(
        _Provider(lambda: DeclaredProvider),
        doc="Providers that have it as parent. Below `names` or `select`, a child's name follows "
        "its parent's and `_`, unless it has `{parent}`.",
    )


class AggregateEntry(Schema):
    name = name_field()
    names = _names_field("aggregates")
    uuid = Uuid(doc="Finds it, so that `name` can name or rename it. Made up for a new one.")
    kind = kind_field()
    absent = Boolean(doc="Forget its name and kind. Its members stay in it.")


class DeclaredPin(Schema):
    consumer = Uuid(required=True, doc="Whose allocation it is.")
    resource_class = Text(1, required=True, doc="Which of its allocations.")
    provider = _NAME_OR_UUID(required=True, doc="Where the allocation is to be: a name or UUID.")


class Apply(Schema):
    dry_run = Boolean(doc="Say what would change, and change nothing.")
    providers = Array(
        _Provider(DeclaredProvider), doc="In any order. Needed, unless `aggregates` is given."
    )
    aggregates = Array(Object(AggregateEntry), doc="Names and kinds of aggregates.")
    pins = Array(Object(DeclaredPin), doc="Where allocations go, if the hardware has decided.")


BODY = Object(Apply)


def read(
    body: Any, mistakes: Mistakes, most: int, schema: Object = BODY
) -> tuple[Declaration, dict[str, Any]]:
    """All that can be made of the body: the declaration, and all its keys as they are loaded."""
    if isinstance(body, dict):
        _expect_loadable(body.get("providers"), most)
    token = _loaded.set({})
    try:
        top: Any = schema.deserialize(body)
    except ValidationError as error:
        top = error.valid_data or {}
        _note(error, mistakes)
    finally:
        _loaded.reset(token)
    if isinstance(body, dict) and not body.keys() & {"providers", "aggregates", "add"}:
        mistakes.add_unless_explained((), "The key providers is missing.")
    providers = list(_providers(top.get("providers", ()), ("providers",), mistakes))
    aggregates = list(_aggregates(top.get("aggregates", ()), mistakes))
    pins = [
        Pin(("pins", position), **pin)
        for position, pin in enumerate(top.get("pins", ()))
        if pin and len(pin) == len(Pin._fields) - 1
    ]
    return Declaration(providers, pins, aggregates), top


def _expect_loadable(providers: Any, most: int) -> None:
    """Refuse what is too large before loading it, which takes far longer than counting.

    It also empties the `children` of an absent provider, which go with it and are not read.
    """
    waiting, count, size = [providers], 0, 0
    while waiting:
        if not isinstance(entries := waiting.pop(), list):
            continue
        if (count := count + len(entries)) > MOST_PROVIDERS:
            raise too_many_providers()
        for entry in (entry for entry in entries if isinstance(entry, dict)):
            lengths = {key: len(v) for key, v in entry.items() if isinstance(v, list | dict)}
            if lengths.pop("children", 0):
                if entry.get("absent") is True:
                    entry["children"].clear()
                waiting.append(entry["children"])
            size += entry_size(lengths.pop("inventories", 0), sum(lengths.values()))
            expect_size_within(size, most)


def _note(error: ValidationError, mistakes: Mistakes) -> None:
    found = list(violations(error.messages))
    for path, message in found:
        if message != MISSING_KEY:
            plain = str(message).rsplit(" Failed validating", 1)[0]
            mistakes.add(path, "It cannot be null." if plain.startswith("None is not") else plain)
    for path, message in found:
        if message == MISSING_KEY:
            mistakes.add_unless_explained(path[:-1], f"The key {path[-1]} is missing.")


def _providers(
    entries: list[Any], place: Path, mistakes: Mistakes, in_bulk: bool = False
) -> Iterator[Declared]:
    """`in_bulk` is for the children of an entry with `names` or `select`."""
    is_child = len(place) > 1
    for position, entry in enumerate(entries):
        path, entry = (*place, position), entry or {}
        if is_child and "parent" in entry:
            mistakes.add((*path, "parent"), "One of `children` has its parent already.")
        if is_child and entry.pop("select", None):
            mistakes.add((*path, "select"), "It selects hosts, so it cannot be among `children`.")
        if "like" in entry and (is_child or "select" in entry):
            mistakes.add((*path, "like"), "It makes hosts: it cannot be in `children` or `select`.")
            del entry["like"]
        many = in_bulk or "names" in entry or "select" in entry
        if many:
            _expect_many(entry, path, mistakes)
        shares_with, children = entry.get("shares_with"), entry.get("children")
        yield Declared(
            path,
            entry.get("name"),
            entry.get("uuid"),
            entry.get("parent", Keep.PARENT),
            entry.get("generation"),
            entry.get("absent", False),
            _edits(entry.get("inventories", {})),
            list(filter(None, entry.get("traits", ()))),
            list(filter(None, entry.get("aggregates", ()))),
            shares_with and list(filter(None, shares_with)),
            list(_providers(children, (*path, "children"), mistakes, many)) if children else (),
            _ranges(entry),
            entry.get("select") if isinstance(entry.get("select"), Selection) else None,
            entry.get("like"),
        )


def _aggregates(entries: list[Any], mistakes: Mistakes) -> Iterator[DeclaredAggregate]:
    count = 0
    for position, entry in enumerate(entries):
        path, entry = ("aggregates", position), entry or {}
        if ranges := _ranges(entry):
            _expect_many(entry, path, mistakes)
        count += sum(each.count for each in ranges) or 1
        if count > MOST_AGGREGATES:
            detail = f"One apply takes at most {MOST_AGGREGATES} aggregates."
            raise Invalid(detail, "limit.exceeded")
        for name in itertools.chain(*ranges) if ranges else [entry.get("name")]:
            if name and (flaw := name_flaw(name)):
                mistakes.add((*path, "names"), f"{quoted(name)} is no usable name: {flaw}.")
            kind, absent = entry.get("kind"), entry.get("absent", False)
            yield DeclaredAggregate(path, name, entry.get("uuid"), kind, "kind" in entry, absent)


def _expect_many(entry: dict[str, Any], path: Path, mistakes: Mistakes) -> None:
    """Note and drop what cannot be said of several at once."""
    given = [key for key in ("select", "names", "name") if key in entry]
    for key in given[1:]:
        mistakes.add((*path, key), f"Give {given[0]} or {key}, and not both.")
        del entry[key]
    for own in ("uuid", "generation"):
        if entry.pop(own, None) is not None:
            mistakes.add((*path, own), f"This entry stands for many, so it cannot have a {own}.")


def _ranges(entry: Mapping[str, Any]) -> Sequence[NameRange]:
    names = entry.get("names", ())
    return [names] if isinstance(names, NameRange) else tuple(filter(None, names))


def _edits(inventories: Mapping[str, Any]) -> InventoryEdits:
    given = ((name, fields or {}) for name, fields in inventories.items())
    return {name: None if fields.get("total") == 0 else fields for name, fields in given}
