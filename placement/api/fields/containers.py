"""Fields that hold other fields."""

import contextlib
import copy
import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, cast

from marshmallow import EXCLUDE, RAISE, Schema, ValidationError, missing

from placement import errors
from placement.api.fields.base import Field, Show, fail
from placement.api.microversions import LATEST, Version
from placement.errors import quoted
from placement.text.mistakes import MOST_MISTAKES, Path
from placement.text.spelling import unknown_key


@dataclass(frozen=True, slots=True)
class UnknownKey:
    """The message for a key that its schema does not have."""

    key: str
    known: Collection[str]

    def __str__(self) -> str:
        return unknown_key(self.key, self.known)


def violations(messages: Any, path: Path = ()) -> Iterator[tuple[Path, str | UnknownKey]]:
    """Each message of a `ValidationError`, with the place of the value that it is about."""
    if isinstance(messages, dict):
        for key, inner in messages.items():
            yield from violations(inner, (*path, key))
    else:
        yield from ((path, message) for message in messages)


class _Container(Field):
    """marshmallow's List and Dict report every bad item, which a large body makes costly."""

    inner: Field

    def at(self, version: Version) -> Self:
        bound = copy.copy(self)
        bound.inner = self.inner.at(version)
        return bound

    def _item_shower(self) -> Show | None:
        show = self.inner.shower()
        if show and self.inner.allow_none:
            return lambda item: None if item is None else show(item)
        return show

    def _load_each(self, entries: Iterable[tuple[Any, Any]], result: Callable[..., Any]) -> Any:
        """In an error's `valid_data`, an item of which nothing could be loaded is `missing`."""
        loaded, problems, count = {}, {}, 0
        for key, value in entries:
            try:
                name, item = self._load_entry(key, value)
                loaded[name] = item
            except ValidationError as error:
                problems[key], loaded[key] = error.messages, error.valid_data or missing
                count += len(list(violations(error.messages)))
                if count >= MOST_MISTAKES:
                    break
        if problems:
            raise ValidationError(problems, valid_data=result(loaded))
        return result(loaded)

    def _load_entry(self, key: Any, value: Any) -> tuple[Any, Any]:
        return key, self.inner.deserialize(value)


class Array(_Container):
    json_type, python_types = "array", (list,)

    def __init__(
        self,
        inner: Field,
        fewest: int = 0,
        most: int | None = None,
        *,
        unique: bool = False,
        **options: Any,
    ) -> None:
        self.inner, self._fewest, self._most, self._unique = inner, fewest, most, unique
        bounds = {"minItems": fewest or None, "maxItems": most, "uniqueItems": unique or None}
        super().__init__(bounds=bounds, **options)

    def shower(self) -> Show:
        show = self._item_shower()
        return (lambda items: list(map(show, items))) if show else list

    def _load(self, value: list[Any]) -> Any:
        if len(value) < self._fewest:
            fail("minItems", f"{quoted(value)} is too short")
        if self._most is not None and len(value) > self._most:
            fail("maxItems", f"{len(value)} items are too many: the most is {self._most}")
        items = self._load_each(enumerate(value), lambda loaded: list(loaded.values()))
        if self._unique and len(set(items)) < len(items):
            fail("uniqueItems", f"{quoted(value)} has non-unique elements")
        return items


class Map(_Container):
    """An object with keys of the client's choosing. `keys` loads those that match the pattern."""

    json_type, python_types = "object", (dict,)

    def __init__(
        self,
        inner: Field,
        key_pattern: str | None = None,
        *,
        keys: Field | None = None,
        non_empty: bool = False,
        most: int | None = None,
        **options: Any,
    ) -> None:
        self.inner, self._keys, self._non_empty, self._most = inner, keys, non_empty, most
        self.key_pattern = re.compile(key_pattern) if key_pattern else None
        super().__init__(
            bounds={"minProperties": 1 if non_empty else None, "maxProperties": most}, **options
        )

    def shower(self) -> Show:
        show = self._item_shower()
        return (lambda items: {key: show(item) for key, item in items.items()}) if show else dict

    def _load(self, value: dict[str, Any]) -> Any:
        if self._non_empty and not value:
            fail("minProperties", "{} should be non-empty")
        if self._most is not None and len(value) > self._most:
            fail("maxProperties", f"{len(value)} keys are too many: the most is {self._most}")
        return self._load_each(value.items(), dict)

    def _load_entry(self, key: str, value: Any) -> tuple[str, Any]:
        if self.key_pattern and not self.key_pattern.fullmatch(key):
            raise ValidationError(errors.unmatched_key(key, [self.key_pattern.pattern]))
        return self._keys.deserialize(key) if self._keys else key, self.inner.deserialize(value)


@functools.cache
def _schema_at(schema_class: type[Schema], version: Version) -> tuple[Schema, dict[str, Field]]:
    """The schema as it is at one microversion, and its fields by the keys that clients send."""
    fields = {
        name: field.at(version)
        for name, field in schema_class().fields.items()
        if isinstance(field, Field) and field.exists_at(version)
    }
    # With `partial` marshmallow skips absent keys, which is quicker where none of them matters.
    partial = not any(f.required or f.load_default is not missing for f in fields.values())
    schema = schema_class.from_dict({**fields})(only=list(fields), partial=partial or None)
    return schema, {field.data_key or name: field for name, field in fields.items()}


class Extended(NamedTuple):
    record: object
    more: dict[str, object]


def extended(record: object, /, **more: object) -> Extended:
    """A record to show, with the values of fields that it lacks or that are to be overridden."""
    if isinstance(record, Extended):
        return Extended(record.record, record.more | more)
    return Extended(record, more)


@functools.cache
def _object_shower(schema_class: type[Schema], version: Version) -> Show:
    """Writes the function that one would write by hand, as `dataclasses` does for `__init__`.

    marshmallow's `dump` makes several calls for each field, which a list of 10,000 hosts feels.
    """
    scope: dict[str, Any] = {"Extended": Extended, "missing": missing}
    bodies: dict[str, list[str]] = {"dict": [], "extended": [], "record": []}
    for number, (key, field) in enumerate(_schema_at(schema_class, version)[1].items()):
        name, show = field.name, field.shower()
        scope[f"read{number}"], scope[f"show{number}"] = field.read, show
        absent = "missing" if field.allow_none else "None"
        if callable(field.read):
            of_record = f"read{number}(record)"
        elif field.read or field.required:
            of_record = f"record.{field.read or name}"
        else:
            of_record = f"getattr(record, {name!r}, {absent})"
        values = {
            "dict": f"record[{name!r}]" if field.required else f"record.get({name!r}, {absent})",
            "extended": f"more[{name!r}] if {name!r} in more else {of_record}",
            "record": of_record,
        }
        shown = f"None if value is None else show{number}(value)" if show else "value"
        condition = "" if field.required else f"if value is not {absent}: "
        for kind, value in values.items():
            bodies[kind] += [f"value = {value}", f"{condition}shown[{key!r}] = {shown}"]
    of_dict, of_extended, of_record = ("\n        ".join(b or ["pass"]) for b in bodies.values())
    source = f"""
def show(record):
    shown = {{}}
    if type(record) is dict:
        {of_dict}
    elif type(record) is Extended:
        record, more = record
        {of_extended}
    else:
        {of_record}
    return shown
"""
    exec(compile(source, f"<reply {schema_class.__name__}>", "exec"), scope)
    return cast(Show, scope["show"])


class Object(Field):
    """An object with the keys of a schema, and no others unless its `Meta.unknown` says so.

    For a schema that holds itself: `Object(lambda: Tree)`.

    It shows a record, an `extended` record, or a dict with its fields' names. A field that is not
    `required` is left out if its value is absent, or None where null is not allowed.
    """

    json_type, python_types = "object", (dict,)

    def __init__(self, schema: type[Schema] | Callable[[], type[Schema]], **options: Any) -> None:
        self._source, self._version = schema, LATEST
        super().__init__(**options)

    @property
    def schema_class(self) -> type[Schema]:
        return self._source if isinstance(self._source, type) else self._source()

    @property
    def members(self) -> dict[str, Field]:
        return _schema_at(self.schema_class, self._version)[1]

    def at(self, version: Version) -> Self:
        bound = copy.copy(self)
        bound._version = version
        return bound

    def shower(self) -> Show:
        if isinstance(self._source, type):
            return _object_shower(self._source, self._version)
        # It may hold itself, so its function is looked up only once there is something to show.
        return lambda record: _object_shower(self.schema_class, self._version)(record)

    def _load(self, value: dict[str, Any]) -> Any:
        schema, known = _schema_at(self.schema_class, self._version)
        if schema.unknown != RAISE:
            return schema.load(value)
        if value.keys() <= known.keys():
            return schema.load(value, unknown=EXCLUDE)
        # marshmallow would report every unknown key, in no fixed order.
        unknown = itertools.islice((key for key in value if key not in known), MOST_MISTAKES)
        problems: dict[str, Any] = {key: [UnknownKey(key, known)] for key in unknown}
        try:
            loaded = schema.load(value, unknown=EXCLUDE)
        except ValidationError as error:
            loaded, problems = error.valid_data, problems | error.messages_dict
        raise ValidationError(problems, valid_data=loaded)


class OneOf(Field):
    """The first of several shapes that takes the value: `OneOf(Integer(), Object(Record))`."""

    def __init__(self, *shapes: Field, **options: Any) -> None:
        self.shapes = shapes
        self.json_type = "' or '".join(dict.fromkeys(shape.json_type for shape in shapes))
        self.python_types = tuple(kind for shape in shapes for kind in shape.python_types)
        super().__init__(**options)

    def at(self, version: Version) -> Self:
        bound = copy.copy(self)
        bound.shapes = tuple(shape.at(version) for shape in self.shapes)
        return bound

    def _load(self, value: Any) -> Any:
        *others, last = (shape for shape in self.shapes if type(value) in shape.python_types)
        for shape in others:
            with contextlib.suppress(ValidationError):
                return shape.deserialize(value)
        return last.deserialize(value)


class Changing(Field):
    """A field whose shape depends on the microversion: `shapes` says from which one each holds."""

    def __init__(self, shapes: Mapping[Version, Field], **options: Any) -> None:
        self.shapes = shapes
        super().__init__(**options)

    def at(self, version: Version) -> Field:
        bound = copy.copy(self.shapes[max(v for v in self.shapes if v <= version)].at(version))
        bound.required = bound.required or self.required
        bound.metadata = {**self.metadata, **bound.metadata}
        return bound
