"""Running SQLAlchemy's statements straight on psycopg, in a quarter of the processor time.

A request's statements are tiny, so building a context and a result for each costs more than the
round trip. Our columns are integers, doubles and text, which need no conversion either way.
"""

import collections
import functools
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Executable, exc
from sqlalchemy.sql import ClauseElement
from sqlalchemy.sql.compiler import SQLCompiler

from placement.store.failures import Failure, classify

_CURSOR_KEY = "direct cursor"
_SQL_LOG = logging.getLogger("sqlalchemy.engine.Engine")


class Compiled:
    def __init__(self, compiler: SQLCompiler) -> None:
        self._text = compiler.string
        self._defaults = compiler.construct_params(_check=False) or {}
        self._make_row: Callable[[Iterable[object]], Any] | None = None

    def run(self, connection: Connection, parameters: Mapping[str, object]) -> Any:
        """Returns the cursor."""
        return execute(connection, self._text, {**self._defaults, **parameters})

    def rows(self, connection: Connection, parameters: Mapping[str, object]) -> Sequence[Any]:
        cursor = self.run(connection, parameters)
        if self._make_row is None:
            names = [column.name for column in cursor.description]
            row: Any = collections.namedtuple("row", names, rename=True)  # type: ignore[misc]
            self._make_row = functools.partial(tuple.__new__, row)
        rows = list(map(self._make_row, cursor.fetchall()))
        if len(rows) > 1000:  # The cursor would hold on to them.
            del connection.info[_CURSOR_KEY]
        return rows


_compiled: WeakKeyDictionary[Executable, dict[tuple[str, ...], Compiled | None]]
_compiled = WeakKeyDictionary()


def is_possible(connection: Connection) -> bool:
    """Whoever watches statements through SQLAlchemy still sees them all."""
    return connection.dialect.name == "postgresql" and not (
        connection.engine.dispatch.before_cursor_execute or _SQL_LOG.isEnabledFor(logging.INFO)
    )


def compiled(connection: Connection, statement: Executable, keys: Iterable[str]) -> Compiled | None:
    """None for a statement whose text depends on its values."""
    variants, variant = _compiled.get(statement), tuple(keys)
    if variants is None:
        variants = _compiled[statement] = {}
    if variant not in variants:
        assert isinstance(statement, ClauseElement)
        compiler = statement.compile(connection, column_keys=list(variant))
        assert isinstance(compiler, SQLCompiler)
        varies = compiler.post_compile_params or compiler.literal_execute_params
        variants[variant] = None if varies else Compiled(compiler)
    return variants[variant]


def execute(
    connection: Connection, text: str, parameters: Mapping[str, object] | None = None
) -> Any:
    """Returns the cursor."""
    pooled = connection.connection
    try:
        cursor = pooled.info.get(_CURSOR_KEY)
        if cursor is None:
            cursor = pooled.info[_CURSOR_KEY] = pooled.cursor()
        cursor.execute(text, parameters)
    except connection.dialect.loaded_dbapi.Error as error:
        _fail(connection, text, error)
    return cursor


def _fail(connection: Connection, text: str, error: Exception) -> NoReturn:
    """As SQLAlchemy would."""
    dialect = connection.dialect
    away = classify(error, dialect.name) is Failure.AWAY
    if away:
        connection.invalidate(error)
        connection.engine.dispose()  # The idle connections go to the same server.
    base = dialect.loaded_dbapi.Error
    raise exc.DBAPIError.instance(text, None, error, base, connection_invalidated=away) from error
