"""Fields that hold other fields."""

import contextlib
import copy
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import marshmallow
from marshmallow import ValidationError, missing

from placement.api.fields.base import Field, fail
from placement.api.microversions import LATEST, Version
from placement.model import errors
from placement.model.errors import quoted

MOST_VIOLATIONS = 10
UNKNOWN_KEY = "unknown key"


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
            fail("minItems", f"{quoted(value)} is too short")
        if self._most is not None and len(value) > self._most:
            fail("maxItems", f"{len(value)} items are too many: the most is {self._most}")
        items = list(self._load_each(enumerate(value)).values())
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
        **options: Any,
    ) -> None:
        self.inner, self._keys, self._non_empty = inner, keys, non_empty
        self.key_pattern = re.compile(key_pattern) if key_pattern else None
        super().__init__(bounds={"minProperties": 1 if non_empty else None}, **options)

    def _load(self, value: dict[str, Any]) -> dict[str, Any]:
        if self._non_empty and not value:
            fail("minProperties", "{} should be non-empty")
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
