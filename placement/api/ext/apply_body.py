"""The body of an apply. Reading it goes on past a mistake, so that all are reported at once."""

import functools
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from marshmallow import ValidationError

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
from placement.model.declaration import Declaration, Declared, InventoryEdits, Mention, Pin
from placement.model.errors import Invalid, quoted
from placement.model.inventory import MAX_AMOUNT, MAX_RATIO
from placement.model.lineage import Keep
from placement.model.mistakes import Mistakes, Path
from placement.model.names import LONGEST_PROVIDER_NAME

MOST_PROVIDERS = 200_000

_NAME_OR_UUID = functools.partial(Text, 1, LONGEST_PROVIDER_NAME)
_loaded: ContextVar[dict[tuple[Field, str], Any]] = ContextVar("loaded")


class _Repeated(Field):
    """Hosts are much alike, so each distinct value of such a field is loaded once in a body."""

    def _load(self, value: Any) -> Any:
        loaded, key = _loaded.get(), (self, repr(value))
        if key not in loaded:
            loaded[key] = super()._load(value)
        return loaded[key]


class _Mentions(_Repeated, Array):
    """Names, each of which is unwanted if it is written `!NAME`."""

    def __init__(self, name: Field, **options: Any) -> None:
        self._name = name
        super().__init__(Text(1), **options)

    def _load_entry(self, key: int, value: Any) -> tuple[int, Mention]:
        unwanted = isinstance(value, str) and value.startswith("!")
        name = self._name.deserialize(value[1:] if unwanted else value)
        return key, Mention(name, not unwanted, key)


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
    uuid = Uuid(doc="Finds the provider. Made up for a new one if absent.")
    parent = _NAME_OR_UUID(allow_none=True, doc="A name or UUID. Null makes it a root.")
    generation = Integer(0, doc="The generation that it must still have.")
    absent = Boolean(doc="Remove it with its descendants.")
    inventories = _Inventories(
        doc="By class: a total, or the fields to set. Null or 0 removes the inventory."
    )
    traits = _Mentions(Text(1), doc="Traits to add. `!NAME` removes one.")
    aggregates = _Mentions(Uuid(), doc="UUIDs of aggregates to join. `!UUID` leaves one.")
    shares_with = _Mentions(Text(1), doc="Providers to share its inventories with. `!NAME` stops.")
    children = Array(_Provider(lambda: DeclaredProvider), doc="Providers that have it as parent.")


class DeclaredPin(Schema):
    consumer = Uuid(required=True, doc="Whose allocation it is.")
    resource_class = Text(1, required=True, doc="Which of its allocations.")
    provider = _NAME_OR_UUID(required=True, doc="Where the allocation is to be: a name or UUID.")


class Apply(Schema):
    dry_run = Boolean(doc="Say what would change, and change nothing.")
    providers = Array(_Provider(DeclaredProvider), required=True, doc="In any order.")
    pins = Array(Object(DeclaredPin), doc="Where allocations go, if the hardware has decided.")


BODY = Object(Apply)


def read(body: Any, mistakes: Mistakes) -> tuple[Declaration, bool]:
    """All that can be made of the body, and whether it is a dry run."""
    if isinstance(body, dict) and _count_providers(body.get("providers")) > MOST_PROVIDERS:
        raise Invalid(f"One apply takes at most {MOST_PROVIDERS} providers.", "limit.exceeded")
    token = _loaded.set({})
    try:
        top: Any = BODY.deserialize(body)
    except ValidationError as error:
        top = error.valid_data or {}
        _note(error, mistakes)
    finally:
        _loaded.reset(token)
    providers = list(_flattened(top.get("providers", ()), ("providers",), None, mistakes))
    pins = [
        Pin(("pins", position), **pin)
        for position, pin in enumerate(top.get("pins", ()))
        if pin and len(pin) == len(Pin._fields) - 1
    ]
    return Declaration(providers, pins), top.get("dry_run", False)


def _count_providers(entries: Any) -> int:
    """It also empties the `children` of an absent provider, which go with it and are not read."""
    if not isinstance(entries, list):
        return 0
    count = len(entries)
    for entry in entries if count <= MOST_PROVIDERS else ():
        if isinstance(entry, dict) and isinstance(children := entry.get("children"), list):
            if entry.get("absent") is True:
                children.clear()
            count += _count_providers(children)
    return count


def _note(error: ValidationError, mistakes: Mistakes) -> None:
    found = list(violations(error.messages))
    for path, message in found:
        if message != MISSING_KEY:
            plain = str(message).rsplit(" Failed validating", 1)[0]
            mistakes.add(path, "It cannot be null." if plain.startswith("None is not") else plain)
    for path, message in found:
        if message == MISSING_KEY:
            mistakes.add_unless_explained(path[:-1], f"The key {path[-1]} is missing.")


def _flattened(
    entries: list[Any], place: Path, above: Path | None, mistakes: Mistakes
) -> Iterator[Declared]:
    for position, entry in enumerate(entries):
        path, entry = (*place, position), entry or {}
        if above and "parent" in entry:
            mistakes.add((*path, "parent"), "One of `children` has its parent already.")
        shares_with = entry.get("shares_with")
        yield Declared(
            path,
            entry.get("name"),
            entry.get("uuid"),
            above or entry.get("parent", Keep.PARENT),
            entry.get("generation"),
            entry.get("absent", False),
            _edits(entry.get("inventories", {})),
            list(filter(None, entry.get("traits", ()))),
            list(filter(None, entry.get("aggregates", ()))),
            shares_with and list(filter(None, shares_with)),
        )
        if "children" in entry:
            yield from _flattened(entry["children"], (*path, "children"), path, mistakes)


def _edits(inventories: Mapping[str, Any]) -> InventoryEdits:
    given = ((name, fields or {}) for name, fields in inventories.items())
    return {name: None if fields.get("total") == 0 else fields for name, fields in given}
