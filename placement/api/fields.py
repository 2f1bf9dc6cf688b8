"""marshmallow fields that coerce nothing, know their versions, and fail in JSON Schema's words.

A field's bounds are in its `metadata` under JSON Schema's names, where apispec finds them.
"""

import contextlib
import copy
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, Self

import marshmallow
from marshmallow import ValidationError, fields, missing

from placement.api.microversions import LATEST, Version
from placement.model import errors
from placement.model.errors import quoted, violation
from placement.model.names import canonical_uuid, is_storable

MOST_VIOLATIONS = 10
UNKNOWN_KEY = "unknown key"
MISSING_KEY = "missing key"

_STRICT_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def _fail(keyword: str, message: str) -> NoReturn:
    raise ValidationError(violation(keyword, message))


class Field(fields.Field[Any]):
    """Exists from microversion `since` to `until`. Other keywords are marshmallow's."""

    json_type = ""
    python_types: tuple[type, ...] = ()

    def __init__(
        self,
        *arguments: Any,
        doc: str = "",
        since: Version = Version.FIRST,
        until: Version = LATEST,
        bounds: Mapping[str, object] | None = None,
        **options: Any,
    ) -> None:
        self.since, self.until = since, until
        metadata = {**(bounds or {}), "description": doc or None}
        options["metadata"] = {key: value for key, value in metadata.items() if value is not None}
        options["error_messages"] = {"required": MISSING_KEY, "null": self._mistyped(None)}
        super().__init__(*arguments, **options)
        customised = type(self)._deserialize is not Field._deserialize or any(
            options.get(hook) for hook in ("validate", "pre_load", "post_load")
        )
        self._plain_types = () if customised else self.python_types

    def exists_at(self, version: Version) -> bool:
        return self.since <= version <= self.until

    def at(self, version: Version) -> "Field":
        """This field as it is at one microversion."""
        return self

    def deserialize(
        self, value: Any, attr: str | None = None, data: Any = None, **options: Any
    ) -> Any:
        # marshmallow's own steps cost several times the checks, and most fields use none of them.
        if type(value) in self._plain_types:
            return self._load(value)
        return super().deserialize(value, attr, data, **options)

    def _mistyped(self, value: object) -> str:
        return violation("type", f"{quoted(value)} is not of type '{self.json_type}'")

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        if self.python_types and type(value) not in self.python_types:
            raise ValidationError(self._mistyped(value))
        return self._load(value)

    def _load(self, value: Any) -> Any:
        return value


class Anything(Field):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_none=True, **options)


class Boolean(Field):
    json_type, python_types = "boolean", (bool,)


class Number(Field):
    json_type, python_types = "number", (int, float)

    def __init__(
        self, minimum: float | None = None, maximum: float | None = None, **options: Any
    ) -> None:
        self._minimum = -math.inf if minimum is None else minimum
        self._maximum = math.inf if maximum is None else maximum
        super().__init__(bounds={"minimum": minimum, "maximum": maximum}, **options)

    def _load(self, value: float) -> float:
        if not self._minimum <= value <= self._maximum:
            self._out_of_range(value)
        return float(value)

    def _out_of_range(self, value: float) -> NoReturn:
        if value < self._minimum:
            _fail("minimum", f"{value} is less than the minimum of {self._minimum}")
        _fail("maximum", f"{value} is greater than the maximum of {self._maximum}")


class Integer(Number):
    json_type = "integer"

    def _load(self, value: float) -> int:
        whole = int(value)
        if value != whole:
            raise ValidationError(self._mistyped(value))
        if not self._minimum <= value <= self._maximum:
            self._out_of_range(value)
        return whole


class Text(Field):
    json_type, python_types = "string", (str,)

    def __init__(
        self,
        shortest: int = 0,
        longest: int | None = None,
        *,
        pattern: str | None = None,
        choices: Iterable[str] = (),
        stored: bool = True,
        **options: Any,
    ) -> None:
        """Text that is not `stored` may hold NUL, and then matches nothing."""
        self._shortest, self._longest, self._stored = shortest, longest, stored
        self._pattern, self._choices = pattern and re.compile(pattern), list(choices)
        lengths = {"minLength": shortest or None, "maxLength": longest}
        bounds = {**lengths, "pattern": pattern, "enum": self._choices or None}
        super().__init__(bounds=bounds, **options)

    def _load(self, value: str) -> str:
        if len(value) < self._shortest:
            _fail("minLength", f"{quoted(value)} is too short")
        if self._longest is not None and len(value) > self._longest:
            _fail("maxLength", f"{quoted(value)} is too long: the most is {self._longest}")
        if self._pattern and not self._pattern.fullmatch(value):
            raise ValidationError(errors.unmatched_value(value, self._pattern.pattern))
        if self._choices and value not in self._choices:
            raise ValidationError(errors.not_a_choice(value, self._choices))
        if self._stored and not is_storable(value):
            _fail("format", f"{quoted(value)} has a NUL character")
        return value


class Uuid(Field):
    """Loads the canonical spelling. A `strict` one must already have its hyphens."""

    json_type, python_types = "string", (str,)

    def __init__(self, *, strict: bool = False, **options: Any) -> None:
        self._strict = strict
        super().__init__(bounds={"format": "uuid"}, **options)

    def _load(self, value: str) -> str:
        uuid = canonical_uuid(value)
        if uuid is None or (self._strict and not _STRICT_UUID.fullmatch(value)):
            _fail("format", f"{quoted(value)} is not a 'uuid'")
        return uuid


class _Container(Field):
    inner: Field

    def at(self, version: Version) -> Self:
        bound = copy.copy(self)
        bound.inner = self.inner.at(version)
        return bound

    def _load_each(self, entries: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
        loaded, problems = {}, {}
        for key, value in entries:
            try:
                name, item = self._load_entry(key, value)
                loaded[name] = item
            except ValidationError as error:
                problems[key] = error.messages
                if len(problems) == MOST_VIOLATIONS:
                    break
        if problems:
            raise ValidationError(problems)
        return loaded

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

    def _load(self, value: list[Any]) -> list[Any]:
        if len(value) < self._fewest:
            _fail("minItems", f"{quoted(value)} is too short")
        if self._most is not None and len(value) > self._most:
            _fail("maxItems", f"{len(value)} items are too many: the most is {self._most}")
        items = list(self._load_each(enumerate(value)).values())
        if self._unique and len(set(items)) < len(items):
            _fail("uniqueItems", f"{quoted(value)} has non-unique elements")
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
        **options: Any,
    ) -> None:
        self.inner, self._keys, self._non_empty = inner, keys, non_empty
        self.key_pattern = re.compile(key_pattern) if key_pattern else None
        super().__init__(bounds={"minProperties": 1 if non_empty else None}, **options)

    def _load(self, value: dict[str, Any]) -> dict[str, Any]:
        if self._non_empty and not value:
            _fail("minProperties", "{} should be non-empty")
        return self._load_each(value.items())

    def _load_entry(self, key: str, value: Any) -> tuple[str, Any]:
        if self.key_pattern and not self.key_pattern.fullmatch(key):
            raise ValidationError(errors.unmatched_key(key, [self.key_pattern.pattern]))
        return self._keys.deserialize(key) if self._keys else key, self.inner.deserialize(value)


class Schema(marshmallow.Schema):
    error_messages = {"unknown": UNKNOWN_KEY}  # noqa: RUF012


class _Keys:
    """A schema's keys at one microversion, sorted once by what their absence means."""

    def __init__(self, schema_class: type[Schema], version: Version) -> None:
        self.schema = schema_class()
        present = {
            name: field.at(version)
            for name, field in self.schema.load_fields.items()
            if isinstance(field, Field) and field.exists_at(version)
        }
        self.schema.load_fields = dict(present)
        self.closed = self.schema.unknown == marshmallow.RAISE
        self.plain = self.schema.unknown != marshmallow.INCLUDE and not any(
            self.schema._hooks.values()
        )
        self.fields = {field.data_key or name: field for name, field in present.items()}
        self.steps = [
            (key, name, field.deserialize, field.required or field.load_default is not missing)
            for name, (key, field) in zip(present, self.fields.items(), strict=True)
        ]


_keys_at = functools.cache(_Keys)


class Object(Field):
    """An object with the keys of a schema, and no others unless its `Meta.unknown` says so.

    For a schema that holds itself: `Object(lambda: Tree)`.
    """

    json_type, python_types = "object", (dict,)

    def __init__(self, schema: type[Schema] | Callable[[], type[Schema]], **options: Any) -> None:
        self._source, self._version = schema, LATEST
        super().__init__(**options)

    @property
    def schema_class(self) -> type[Schema]:
        return self._source if isinstance(self._source, type) else self._source()

    @functools.cached_property
    def keys(self) -> _Keys:
        return _keys_at(self.schema_class, self._version)

    def at(self, version: Version) -> Self:
        bound = copy.copy(self)
        bound._version = version
        vars(bound).pop("keys", None)
        return bound

    def _load(self, value: dict[str, Any]) -> Any:
        """What `Schema.load` does, less the options that it weighs again for every key."""
        keys = self.keys
        if keys.closed and not value.keys() <= keys.fields.keys():
            unknown = (key for key in value if key not in keys.fields)
            problems = {key: [UNKNOWN_KEY] for key in itertools.islice(unknown, MOST_VIOLATIONS)}
        elif not keys.plain:
            return keys.schema.load(value)
        else:
            problems = {}
        loaded = {}
        for key, name, deserialize, absence_counts in keys.steps:
            if absence_counts or key in value:
                try:
                    loaded[name] = deserialize(value.get(key, missing))
                except ValidationError as error:
                    problems[key] = error.messages  # type: ignore[assignment]
        if problems:
            raise ValidationError(problems)
        return loaded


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
