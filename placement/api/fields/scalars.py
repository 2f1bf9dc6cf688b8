"""Fields that hold one value."""

import math
import re
from collections.abc import Iterable
from typing import Any

from marshmallow import ValidationError

from placement import errors
from placement.api.fields.base import Field, fail
from placement.errors import quoted
from placement.model.names import canonical_uuid, is_storable

_LONGEST_UUID = 1000
_STRICT_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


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
        if value < self._minimum:
            fail("minimum", f"{value} is less than the minimum of {self._minimum}")
        if value > self._maximum:
            fail("maximum", f"{value} is greater than the maximum of {self._maximum}")
        return float(value)


class Integer(Number):
    json_type = "integer"

    def _load(self, value: float) -> int:
        if value != int(value):
            raise ValidationError(self._mistyped(value))
        super()._load(value)
        return int(value)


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
            fail("minLength", f"{quoted(value)} is too short")
        if self._longest is not None and len(value) > self._longest:
            fail("maxLength", f"{quoted(value)} is too long: the most is {self._longest}")
        if self._pattern and not self._pattern.fullmatch(value):
            raise ValidationError(errors.unmatched_value(value, self._pattern.pattern))
        if self._choices and value not in self._choices:
            raise ValidationError(errors.not_a_choice(value, self._choices))
        if self._stored and not is_storable(value):
            fail("format", f"{quoted(value)} has a NUL character")
        return value


class Uuid(Field):
    """Loads the canonical spelling. A `strict` one must already have its hyphens."""

    json_type, python_types = "string", (str,)

    def __init__(self, *, strict: bool = False, **options: Any) -> None:
        self._strict = strict
        super().__init__(bounds={"format": "uuid"}, **options)

    def _load(self, value: str) -> str:
        uuid = canonical_uuid(value) if len(value) <= _LONGEST_UUID else None
        if uuid is None or (self._strict and not _STRICT_UUID.fullmatch(value)):
            fail("format", f"{quoted(value)} is not a 'uuid'")
        return uuid
