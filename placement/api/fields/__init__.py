"""marshmallow fields that coerce nothing, know their versions, and fail in JSON Schema's words.

A field's bounds are in its `metadata` under JSON Schema's names, where apispec finds them.
"""

from marshmallow import Schema

from placement.api.fields.base import MISSING_KEY, Field, Show
from placement.api.fields.containers import (
    Array,
    Changing,
    Map,
    Object,
    OneOf,
    UnknownKey,
    extended,
    violations,
)
from placement.api.fields.scalars import Anything, Boolean, Integer, Number, Text, Uuid

__all__ = [
    "MISSING_KEY",
    "Anything",
    "Array",
    "Boolean",
    "Changing",
    "Field",
    "Integer",
    "Map",
    "Number",
    "Object",
    "OneOf",
    "Schema",
    "Show",
    "Text",
    "UnknownKey",
    "Uuid",
    "extended",
    "violations",
]
