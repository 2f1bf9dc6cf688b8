"""Several statements in one round trip to PostgreSQL, through libpq's pipeline mode.

psycopg's own `pipeline()` and cursors cost more processor time than the server spends on one of
our statements, so this uses the layer below them. Values travel as bound parameters, in text.
"""

import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import Any

import psycopg
from psycopg.adapt import Transformer
from psycopg.pq import ConnStatus, ExecStatus
from psycopg.pq.abc import PGconn, PGresult
from psycopg.waiting import Ready, Wait
from sqlalchemy import Dialect, Executable
from sqlalchemy.sql import ClauseElement
from sqlalchemy.sql.compiler import SQLCompiler

from placement.store.db.direct import Compiled
from placement.store.db.sql import array_text

IS_SUPPORTED = psycopg.capabilities.has_pipeline()

_MOST_PREPARED = 200
# A large write goes out in parts, each with its own time limit.
_FULL_BYTES = 65_536


class PostgresqlPipeline:
    """Belongs to one connection. After a failure that closes it, neither is of any use."""

    def __init__(self, raw: psycopg.Connection[Any], may_prepare: bool) -> None:
        self._raw, self._may_prepare = raw, may_prepare
        self._encoding = raw.info.encoding
        self._loader = Transformer(raw)
        self._names: dict[str, bytes] = {}
        self._numbers = itertools.count()
        self.queued: list[tuple[str, list[bytes | None]]] = []
        self.counts: deque[int] = deque(maxlen=2)
        self._queued_bytes = 0

    @staticmethod
    def compile(statement: Executable, keys: Sequence[str], dialect: Dialect) -> SQLCompiler:
        kind: Callable[..., Dialect] = type(dialect)
        assert isinstance(statement, ClauseElement)
        numbered = kind(paramstyle="numeric_dollar")
        compiler = statement.compile(dialect=numbered, column_keys=list(keys))
        assert isinstance(compiler, SQLCompiler)
        return compiler

    @property
    def is_full(self) -> bool:
        return self._queued_bytes >= _FULL_BYTES

    def add(self, text: str, values: Iterable[object] = ()) -> None:
        parameters = [None if value is None else self._encoded(value) for value in values]
        self.queued.append((text, parameters))
        self._queued_bytes += len(text) + sum(map(len, filter(None, parameters)))

    def add_compiled(self, compiled: Compiled, parameters: Mapping[str, object]) -> None:
        self.add(compiled.text, [parameters.get(name, usual) for name, usual in compiled.defaults])

    def add_rows(self, insert: Compiled, rows: Iterable[Mapping[str, object]]) -> None:
        for row in rows:
            self.add_compiled(insert, row)

    def discard(self) -> None:
        self.queued, self._queued_bytes = [], 0

    def flush(self) -> PGresult:
        """Run what is queued, in order, as far as the first error. Returns the last result."""
        statements, pgconn = self.queued, self._raw.pgconn
        self.discard()
        try:
            pgconn.enter_pipeline_mode()
            prepared = self._send(pgconn, statements)
            pgconn.pipeline_sync()
            results = self._raw.wait(_exchange(pgconn))
            pgconn.exit_pipeline_mode()
        except BaseException:
            pgconn.finish()  # What is still under way would be taken for the next answer.
            raise
        counts = list(self.counts)  # Without that of the `DEALLOCATE` below.
        for number, result in enumerate(results):
            if result.status == ExecStatus.FATAL_ERROR:
                raise psycopg.errors.error_from_result(result, self._encoding)
            if number in prepared:
                text, name = prepared[number]
                self._names[text] = name
            else:
                counts.append(result.command_tuples or 0)
        if len(self._names) > _MOST_PREPARED:
            self._names.clear()
            self.add("DEALLOCATE ALL")
            self.flush()
            self._names.clear()
        self.counts.extend(counts)
        return results[-1]

    def names(self, result: PGresult) -> list[str]:
        return [(result.fname(column) or b"").decode() for column in range(result.nfields)]

    def rows(self, result: PGresult, make_row: Callable[[Any], Any]) -> list[Any]:
        self._loader.set_pgresult(result)
        try:
            return self._loader.load_rows(0, result.ntuples, make_row)
        finally:
            self._loader.set_pgresult(None)

    def _send(
        self, pgconn: PGconn, statements: Sequence[tuple[str, list[bytes | None]]]
    ) -> dict[int, tuple[str, bytes]]:
        """Returns what it asked to have prepared, by the number of the result that will tell."""
        prepared: dict[int, tuple[str, bytes]] = {}
        fresh: dict[str, bytes] = {}
        for number, (text, parameters) in enumerate(statements):
            name = self._names.get(text) or fresh.get(text)
            if name is None and self._may_prepare:
                name = fresh[text] = b"placement_%d" % next(self._numbers)
                prepared[number + len(prepared)] = text, name
                pgconn.send_prepare(name, text.encode(self._encoding))
            if name is None:
                pgconn.send_query_params(text.encode(self._encoding), parameters)
            else:
                pgconn.send_query_prepared(name, parameters)
        return prepared

    def _encoded(self, value: object) -> bytes:
        text = array_text(value) if isinstance(value, list) else str(value)
        if "\0" in text:  # libpq would drop the rest in silence.
            raise psycopg.DataError("PostgreSQL's text cannot hold a NUL character")
        return text.encode(self._encoding)


def _exchange(pgconn: PGconn) -> Generator[Wait, Any, list[PGresult]]:
    while pgconn.flush():
        if (yield Wait.RW) & Ready.R:  # Or both sides could wait for the other to read.
            pgconn.consume_input()
    results: list[PGresult] = []
    while True:
        while pgconn.is_busy():
            if (yield Wait.R):
                pgconn.consume_input()
        result = pgconn.get_result()
        if pgconn.status == ConnStatus.BAD:
            raise psycopg.OperationalError(pgconn.get_error_message())
        if result is not None:
            if result.status == ExecStatus.PIPELINE_SYNC:
                return results
            results.append(result)
