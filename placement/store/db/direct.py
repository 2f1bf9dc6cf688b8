"""Running SQLAlchemy's statements on a database server without its execution layer.

A request's statements are tiny, so building a context and a result for each costs more than the
round trip: going without halves the time of a write. Our columns are integers, doubles and text,
which need no conversion either way. SQLAlchemy's events do not fire for these statements.
"""

import collections
import functools
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, Protocol
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Dialect, Executable, exc
from sqlalchemy.sql.compiler import SQLCompiler

from placement.store.db.failures import Failure, classify

PIPELINE_KEY = "pipeline"
# Where SQLAlchemy logs the statements that it runs itself, so that one option shows them all.
_SQL_LOG = logging.getLogger("sqlalchemy.engine.Engine")


class Compiled:
    def __init__(self, compiler: SQLCompiler) -> None:
        self.text = compiler.string
        defaults = compiler.params or {}
        names = defaults if compiler.positiontup is None else compiler.positiontup
        self.defaults = [(name, defaults[name]) for name in names]
        """Each parameter, in order, with the value that the statement gives it."""
        self.make_row: Callable[[Iterable[object]], Any] | None = None


class Pipeline(Protocol):
    """One connection's queue of statements, in its driver's own way."""

    counts: collections.deque[int]
    """How many rows each of the last two statements matched."""

    @property
    def queued(self) -> Sequence[tuple[str, object]]: ...
    @property
    def is_full(self) -> bool: ...
    def compile(
        self, statement: Executable, keys: Sequence[str], dialect: Dialect, /
    ) -> SQLCompiler: ...
    def add(self, text: str) -> None: ...
    def add_compiled(self, compiled: Compiled, parameters: Mapping[str, object]) -> None: ...
    def add_rows(self, insert: Compiled, rows: Iterable[Mapping[str, object]]) -> None: ...
    def discard(self) -> None: ...
    def flush(self) -> Any: ...
    def names(self, result: Any) -> list[str]: ...
    def rows(self, result: Any, make_row: Callable[[Any], Any]) -> list[Any]: ...


_compiled: WeakKeyDictionary[Executable, dict[tuple[object, ...], Compiled | None]]
_compiled = WeakKeyDictionary()


class Direct:
    """Statements are queued, and go out together when an answer is needed."""

    def __init__(self, connection: Connection, pipeline: Pipeline) -> None:
        self._connection, self._pipeline = connection, pipeline
        self.counts = pipeline.counts
        pipeline.discard()  # What a failed transaction never sent.

    @classmethod
    def over(cls, connection: Connection) -> "Direct | None":
        """None for SQLite, which has no round trips to save."""
        pipeline = connection.info.get(PIPELINE_KEY)
        return None if pipeline is None else cls(connection, pipeline)

    def queue(self, statement: Executable, parameters: Mapping[str, object]) -> Compiled | None:
        """None, and nothing is queued, for a statement whose text depends on its values."""
        if compiled := self._compiled(statement, parameters):
            self._begin(compiled.text)
            self._pipeline.add_compiled(compiled, parameters)
        return compiled

    def queue_rows(self, insert: Executable, rows: Sequence[Mapping[str, object]]) -> None:
        compiled = self._compiled(insert, rows[0])
        assert compiled
        self._begin(compiled.text)
        self._pipeline.add_rows(compiled, rows)

    def queue_text(self, text: str) -> None:
        self._begin(text)
        self._pipeline.add(text)

    def rows(self, last: Compiled) -> Sequence[Any]:
        """Flush, and return what the last statement found."""
        result = self.flush()
        if last.make_row is None:
            last.make_row = row_maker(tuple(self._pipeline.names(result)))
        return self._pipeline.rows(result, last.make_row)

    def count(self) -> int:
        """Flush, and return how many rows the last statement matched."""
        self.flush()
        return self.counts[-1]

    def flush(self) -> Any:
        if not (statements := self._pipeline.queued):
            return None
        try:
            return self._pipeline.flush()
        except self._connection.dialect.loaded_dbapi.Error as error:
            _fail(self._connection, "; ".join(text for text, _ in statements), error)
        except BaseException as error:
            # What is still under way would be taken for the next answer.
            self._connection.invalidate(error)
            raise

    def _begin(self, text: str) -> None:
        if self._pipeline.is_full:
            self.flush()
        _SQL_LOG.info("%s", text)

    def _compiled(self, statement: Executable, parameters: Iterable[str]) -> Compiled | None:
        variants = _compiled.get(statement)
        if variants is None:
            variants = _compiled[statement] = {}
        dialect = self._connection.dialect
        if (key := (dialect.name, dialect.server_version_info, *parameters)) not in variants:
            compiler = self._pipeline.compile(statement, list(parameters), dialect)
            varies = compiler.post_compile_params or compiler.literal_execute_params
            variants[key] = None if varies else Compiled(compiler)
        return variants[key]


@functools.lru_cache(maxsize=512)
def row_maker(names: tuple[str, ...]) -> Callable[[Iterable[object]], Any]:
    """Makes named tuples of these columns."""
    row: Any = collections.namedtuple("row", names, rename=True)  # type: ignore[misc]
    return functools.partial(tuple.__new__, row)


def _fail(connection: Connection, text: str, error: Exception) -> NoReturn:
    """As SQLAlchemy would."""
    dialect = connection.dialect
    away = classify(error, dialect.name) is Failure.AWAY
    if away:
        connection.invalidate(error)
        connection.engine.dispose()  # The idle connections go to the same server.
    base = dialect.loaded_dbapi.Error
    raise exc.DBAPIError.instance(text, None, error, base, connection_invalidated=away) from error
