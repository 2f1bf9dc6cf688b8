"""The body of an apply. Reading it goes on past a mistake, so that all are reported at once."""

import functools
from collections.abc import Mapping
from typing import Any

from marshmallow import ValidationError

from placement.api.fields import (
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
)
from placement.api.standard.inventories import InventoryFields
from placement.model.declaration import Declaration, Declared, InventoryEdits, Mention, Pin
from placement.model.errors import Invalid, quoted
from placement.model.inventory import MAX_AMOUNT, MAX_RATIO
from placement.model.lineage import Keep
from placement.model.mistakes import Mistakes, Path, advice
from placement.model.names import LONGEST_PROVIDER_NAME

MOST_PROVIDERS = 200_000

_NAME_OR_UUID = functools.partial(Text, 1, LONGEST_PROVIDER_NAME)
_TEXT, _UUID = Text(1), Uuid()


class InventoryEdit(InventoryFields):
    total = Integer(0, MAX_AMOUNT, doc="How much there is. 0 removes the inventory.")
    allocation_ratio = Number(0, MAX_RATIO, doc="Capacity is (total - reserved) times this.")


class DeclaredProvider(Schema):
    name = Text(1, LONGEST_PROVIDER_NAME, doc="Finds the provider, or with `uuid` renames it.")
    uuid = Uuid(doc="Finds the provider. Made up for a new one if absent.")
    parent = _NAME_OR_UUID(allow_none=True, doc="A name or UUID. Null makes it a root.")
    generation = Integer(0, doc="The generation that it must still have.")
    absent = Boolean(doc="Remove it with its descendants.")
    inventories = Map(
        OneOf(Integer(0, MAX_AMOUNT), Object(InventoryEdit), allow_none=True),
        doc="By class: a total, or the fields to set. Null or 0 removes the inventory.",
    )
    traits = Array(Text(1), doc="Traits to add. `!NAME` removes one.")
    aggregates = Array(Text(1), doc="UUIDs of aggregates to join. `!UUID` leaves one.")
    shares_with = Array(Text(1), doc="Providers to share its inventories with. `!NAME` stops.")
    children = Array(Object(lambda: DeclaredProvider), doc="Providers that have it as parent.")


class DeclaredPin(Schema):
    consumer = Uuid(required=True, doc="Whose allocation it is.")
    resource_class = Text(1, required=True, doc="Which of its allocations.")
    provider = _NAME_OR_UUID(required=True, doc="Where the allocation is to be: a name or UUID.")


class Apply(Schema):
    dry_run = Boolean(doc="Say what would change, and change nothing.")
    providers = Array(Object(DeclaredProvider), required=True, doc="In any order.")
    pins = Array(Object(DeclaredPin), doc="Where allocations go, if the hardware has decided.")


def read(body: Any, mistakes: Mistakes) -> tuple[Declaration, bool]:
    """All that can be made of the body, and whether it is a dry run."""
    reader = _Reader(mistakes)
    top = reader.fields(Apply, body, ())
    reader.providers(top.get("providers", ()), ("providers",), None)
    pins = []
    for position, entry in enumerate(top.get("pins", ())):
        fields = reader.fields(DeclaredPin, entry, ("pins", position))
        if len(fields) == len(_fields_of(DeclaredPin)):
            pins.append(Pin(("pins", position), **fields))
    return Declaration(reader.declared, pins), top.get("dry_run", False)


@functools.cache
def _fields_of(schema: type[Schema]) -> Mapping[str, Any]:
    return schema().load_fields


class _Reader:
    def __init__(self, mistakes: Mistakes) -> None:
        self._mistakes = mistakes
        self.declared: list[Declared] = []
        # Hosts are much alike, so each distinct value is checked once.
        self._loaded: dict[tuple[Field, type, object], Any] = {}

    def fields(self, schema: type[Schema], given: Any, path: Path) -> dict[str, Any]:
        """The sound ones. Of a list or a mapping, only its type has been checked."""
        known, found = _fields_of(schema), {}
        if not isinstance(given, dict):
            self._mistakes.add(path, f"{quoted(given)} should have keys, of: {', '.join(known)}.")
            return {}
        for key, value in given.items():
            if key not in known:
                hint = advice(key, known) or f" The keys are: {', '.join(known)}."
                self._mistakes.add((*path, key), f"Unknown key {quoted(key)}.{hint}")
            elif isinstance(known[key], Array | Map) and type(value) in known[key].python_types:
                found[key] = value
            elif (loaded := self._load(known[key], value, path, key)) is not ValidationError:
                found[key] = loaded
        for key, field in known.items():
            if field.required and key not in given:
                self._mistakes.add_unless_explained(path, f"The key {key} is missing.")
        return found

    def providers(self, entries: list[Any], place: Path, above: Path | None) -> None:
        for position, entry in enumerate(entries):
            if len(self.declared) == MOST_PROVIDERS:
                detail = f"One apply takes at most {MOST_PROVIDERS} providers."
                raise Invalid(detail, "limit.exceeded")
            path = (*place, position)
            fields = self.fields(DeclaredProvider, entry, path)
            if above and "parent" in fields:
                self._mistakes.add((*path, "parent"), "One of `children` has its parent already.")
            shares_with = fields.get("shares_with")
            declared = Declared(
                path,
                fields.get("name"),
                fields.get("uuid"),
                above or fields.get("parent", Keep.PARENT),
                fields.get("generation"),
                fields.get("absent", False),
                self._inventories(fields.get("inventories", {}), (*path, "inventories")),
                self._mentions(_TEXT, fields.get("traits", []), (*path, "traits")),
                self._mentions(_UUID, fields.get("aggregates", []), (*path, "aggregates")),
                shares_with and self._mentions(_TEXT, shares_with, (*path, "shares_with")),
            )
            self.declared.append(declared)
            if not declared.absent:
                self.providers(fields.get("children", []), (*path, "children"), path)

    def _inventories(self, given: dict[str, Any], path: Path) -> InventoryEdits:
        edits: dict[str, Mapping[str, float] | None] = {}
        for name, value in given.items():
            if isinstance(value, dict):
                fields = self.fields(InventoryEdit, value, (*path, name))
            else:
                field = _fields_of(InventoryEdit)["total"]
                total = 0 if value is None else self._load(field, value, path, name)
                fields = {} if total is ValidationError else {"total": total}
            edits[name] = None if fields.get("total") == 0 else fields
        return edits

    def _mentions(self, field: Field, given: list[Any], path: Path) -> list[Mention]:
        mentions = []
        for position, value in enumerate(given):
            unwanted = isinstance(value, str) and value.startswith("!")
            name = self._load(field, value[1:] if unwanted else value, path, position)
            if name is not ValidationError:
                mentions.append(Mention(name, not unwanted, position))
        return mentions

    def _load(self, field: Field, value: Any, path: Path, key: str | int) -> Any:
        """The value, or `ValidationError` once its mistake has been noted."""
        try:
            if isinstance(value, dict | list):
                return field.deserialize(value)
            if (memo := (field, type(value), value)) not in self._loaded:
                self._loaded[memo] = field.deserialize(value)
            return self._loaded[memo]
        except ValidationError as error:
            message = str(error.messages[0]).rpartition(" Failed validating")[0]
            self._mistakes.add((*path, key), "It cannot be null." if value is None else message)
            return ValidationError
