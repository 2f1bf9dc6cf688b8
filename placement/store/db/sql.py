"""The few pieces of SQL that differ between databases."""

import contextlib
import re
from collections.abc import Sequence
from typing import Any

import orjson
from sqlalchemy import ARRAY, Integer, String, any_, bindparam, cast, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import ColumnElement
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from placement.store.columns import TIME, ExactText
from placement.store.tables import claims

_OTHER_ESCAPE = re.compile(r'\\[^"\\]')


class Among(FunctionElement[bool]):
    """`column IN keys`, for `Transaction.rows_among` and `run_among`.

    PostgreSQL gets one array, so that it prepares one statement whatever the number of keys.
    """

    inherit_cache = True


def _column_of(element: Among) -> ColumnElement[Any]:
    (column,) = element.clauses
    return column


@compiles(Among)
def _among(element: Among, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(_column_of(element).in_(bindparam("keys", expanding=True)), **options)


@compiles(Among, "mysql")
def _among_list(element: Among, compiler: SQLCompiler, **options: Any) -> str:
    """The pipeline writes a list in brackets, so its text is the same for any number of keys."""
    if not options.get("for_pipeline"):
        return _among(element, compiler, **options)
    column, keys = (
        compiler.process(e, **options) for e in (_column_of(element), bindparam("keys"))
    )
    return f"{column} IN {keys}"


@compiles(Among, "postgresql")
def _among_array(element: Among, compiler: SQLCompiler, **options: Any) -> str:
    column = _column_of(element)
    keys = bindparam("keys", type_=_array_for(column))
    return compiler.process(column == any_(as_array(keys, column)), **options)


def _array_for(column: ColumnElement[Any]) -> ARRAY[Any]:
    """Its text has no length, since a cast would cut a longer one short in silence."""
    return ARRAY(String if isinstance(column.type, String | ExactText) else column.type)


def as_array(parameter: ColumnElement[Any], column: ColumnElement[Any]) -> ColumnElement[Any]:
    """On PostgreSQL, as an array of values for this column."""
    # A planner that sees how few there are prefers planning anew, each time, to a kept plan.
    return cast(select(parameter).scalar_subquery(), _array_for(column))


def array_text(values: Sequence[object]) -> str:
    """As PostgreSQL writes an array. That is JSON in braces, but for control characters."""
    with contextlib.suppress(orjson.JSONEncodeError):
        if not _OTHER_ESCAPE.search(text := orjson.dumps(values).decode()):
            return f"{{{text[1:-1]}}}"
    items = (
        "NULL" if v is None else '"' + re.sub(r'["\\]', r"\\\g<0>", str(v)) + '"' for v in values
    )
    return f"{{{','.join(items)}}}"


class Size(FunctionElement[int]):
    """Of a text, in bytes. PostgreSQL knows that without reading it."""

    type = Integer()
    inherit_cache = True


@compiles(Size)
def _size(element: Size, compiler: SQLCompiler, **options: Any) -> str:
    form = "length(CAST({} AS BLOB))" if compiler.dialect.name == "sqlite" else "octet_length({})"
    return form.format(compiler.process(element.clauses, **options))


class Joined(FunctionElement[str]):
    """A column's texts, with commas. SQLAlchemy's `aggregate_strings` cannot be compiled once."""

    type = String()
    inherit_cache = True


@compiles(Joined)
def _joined(element: Joined, compiler: SQLCompiler, **options: Any) -> str:
    form = "string_agg({}, ',')" if compiler.dialect.name == "postgresql" else "group_concat({})"
    return form.format(compiler.process(element.clauses, **options))


class Clock(FunctionElement[float]):
    """The database's time. Leases go by it, since API hosts' clocks differ."""

    type = TIME
    inherit_cache = True


@compiles(Clock)
def _clock(element: Clock, compiler: SQLCompiler, **options: Any) -> str:
    return {
        "postgresql": "date_part('epoch', statement_timestamp())",
        "sqlite": "((julianday('now') - 2440587.5) * 86400.0)",
    }.get(compiler.dialect.name, "(unix_timestamp(now(6)) + 0e0)")


IS_OVERDUE = claims.c.expires_at <= Clock()
