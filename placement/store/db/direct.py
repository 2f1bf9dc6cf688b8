"""Running SQLAlchemy's statements on PostgreSQL without its execution layer.

A request's statements are tiny, so building a context and a result for each costs more than the
round trip: going without halves the time of a write. Our columns are integers, doubles and text,
which need no conversion either way. SQLAlchemy's events do not fire for these statements.
"""

import collections
import functools
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Dialect, Executable, exc
from sqlalchemy.sql import ClauseElement
from sqlalchemy.sql.compiler import SQLCompiler

from placement.store.db.failures import Failure, classify

if TYPE_CHECKING:
    from placement.store.db.pipeline import Pipeline

PIPELINE_KEY = "pipeline"
# Where SQLAlchemy logs the statements that it runs itself, so that one option shows them all.
_SQL_LOG = logging.getLogger("sqlalchemy.engine.Engine")


class Compiled:
    def __init__(self, compiler: SQLCompiler) -> None:
        self.text = compiler.string
        defaults = compiler.params or {}
        self._defaults = [(name, defaults[name]) for name in compiler.positiontup or ()]
        self.make_row: Callable[[Iterable[object]], Any] | None = None

    def values(self, parameters: Mapping[str, object]) -> list[object]:
        return [parameters.get(name, default) for name, default in self._defaults]


_compiled: WeakKeyDictionary[Executable, dict[tuple[str, ...], Compiled | None]]
_compiled = WeakKeyDictionary()


class Direct:
    """Statements are queued, and go out together when an answer is needed."""

    def __init__(self, connection: Connection, pipeline: "Pipeline") -> None:
        self._connection, self._pipeline = connection, pipeline
        pipeline.discard()  # What a failed transaction never sent.

    @classmethod
    def over(cls, connection: Connection) -> "Direct | None":
        """None unless the connection is to PostgreSQL."""
        pipeline = connection.info.get(PIPELINE_KEY)
        return None if pipeline is None else cls(connection, pipeline)

    def queue(self, statement: Executable, parameters: Mapping[str, object]) -> Compiled | None:
        """None, and nothing is queued, for a statement whose text depends on its values."""
        compiled = _compile(statement, tuple(parameters), self._connection.dialect)
        if compiled:
            self.queue_text(compiled.text, compiled.values(parameters))
        return compiled

    def queue_text(self, text: str, values: Sequence[object] = ()) -> None:
        if self._pipeline.is_full:
            self.flush()
        _SQL_LOG.info("%s", text)
        self._pipeline.add(text, values)

    def rows(self, last: Compiled) -> Sequence[Any]:
        """Flush, and return what the last statement found."""
        result = self.flush()
        if last.make_row is None:
            names = (result.fname(column).decode() for column in range(result.nfields))
            last.make_row = row_maker(tuple(names))
        return self._pipeline.rows(result, last.make_row)

    def count(self) -> int:
        """Flush, and return how many rows the last statement matched."""
        return self.flush().command_tuples or 0

    def flush(self) -> Any:
        if not (statements := self._pipeline.queued):
            return None
        try:
            return self._pipeline.flush()
        except self._connection.dialect.loaded_dbapi.Error as error:
            _fail(self._connection, "; ".join(text for text, _ in statements), error)


@functools.lru_cache(maxsize=512)
def row_maker(names: tuple[str, ...]) -> Callable[[Iterable[object]], Any]:
    """Makes named tuples of these columns."""
    row: Any = collections.namedtuple("row", names, rename=True)  # type: ignore[misc]
    return functools.partial(tuple.__new__, row)


def _compile(statement: Executable, keys: tuple[str, ...], dialect: Dialect) -> Compiled | None:
    variants = _compiled.get(statement)
    if variants is None:
        variants = _compiled[statement] = {}
    if keys not in variants:
        assert isinstance(statement, ClauseElement)
        kind: Callable[..., Dialect] = type(dialect)
        compiler = statement.compile(
            dialect=kind(paramstyle="numeric_dollar"), column_keys=list(keys)
        )
        assert isinstance(compiler, SQLCompiler)
        varies = compiler.post_compile_params or compiler.literal_execute_params
        variants[keys] = None if varies else Compiled(compiler)
    return variants[keys]


def _fail(connection: Connection, text: str, error: Exception) -> NoReturn:
    """As SQLAlchemy would."""
    dialect = connection.dialect
    away = classify(error, dialect.name) is Failure.AWAY
    if away:
        connection.invalidate(error)
        connection.engine.dispose()  # The idle connections go to the same server.
    base = dialect.loaded_dbapi.Error
    raise exc.DBAPIError.instance(text, None, error, base, connection_invalidated=away) from error
