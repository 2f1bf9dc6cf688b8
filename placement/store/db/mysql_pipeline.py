"""Several statements in one round trip to MySQL or MariaDB, as one text with semicolons.

The server stops at the first that fails. Nothing is prepared or left in the session, so it works
the same behind a proxy. The driver escapes every value, as it does for a single statement.
"""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Dialect, Executable
from sqlalchemy.sql import ClauseElement
from sqlalchemy.sql.compiler import SQLCompiler

from placement.errors import Invalid
from placement.store.db.direct import Compiled

_FULL_BYTES = 65_536
_LOCK_WAIT_TIMEOUT, _NODE_NOT_READY, _OUT_OF_STEP = 1205, 1047, 2014
_VALUES = " VALUES "


def is_galera(cursor: Any) -> bool:
    cursor.execute("SHOW VARIABLES LIKE 'wsrep_on'")
    return any(value == "ON" for _, value in cursor.fetchall())


def is_cut_off(raw: Any) -> bool:
    cursor = raw.cursor()
    try:
        if not is_galera(cursor):
            return False
        cursor.execute("SHOW STATUS LIKE 'wsrep_ready'")
        return any(value == "OFF" for _, value in cursor.fetchall())
    except raw.Error:
        return True


class MysqlPipeline:
    """Belongs to one connection."""

    def __init__(self, raw: Any) -> None:
        self._raw, cursor = raw, raw.cursor()
        # Galera may roll a transaction back between two statements of one text, for another node's
        # sake, and then commits each of the rest by itself. So there they travel alone.
        self._may_join = not is_galera(cursor)
        cursor.execute("SELECT @@max_allowed_packet")
        ((self._most_bytes,),) = cursor.fetchall()
        self.queued: list[tuple[str, str]] = []
        """Each statement as it is logged, and with its values."""
        self.counts: deque[int] = deque(maxlen=2)
        self._queued_bytes = 0

    @staticmethod
    def compile(statement: Executable, keys: Sequence[str], dialect: Dialect) -> SQLCompiler:
        assert isinstance(statement, ClauseElement)
        compiler = statement.compile(
            dialect=dialect, column_keys=list(keys), compile_kwargs={"for_pipeline": True}
        )
        assert isinstance(compiler, SQLCompiler)
        return compiler

    @property
    def is_full(self) -> bool:
        return self._queued_bytes >= _FULL_BYTES

    def add(self, text: str) -> None:
        self._add(text, text)

    def add_compiled(self, compiled: Compiled, parameters: Mapping[str, object]) -> None:
        self._add(compiled.text, self._filled(compiled.text, compiled, parameters))

    def add_rows(self, insert: Compiled, rows: Iterable[Mapping[str, object]]) -> None:
        """The server takes many rows in one statement several times as fast as one in each."""
        head, _, form = insert.text.partition(_VALUES)
        values: list[str] = []
        size = 0
        for row in rows:
            text = self._filled(form, insert, row)
            if values and size + len(text) > _FULL_BYTES:
                self._add(insert.text, head + _VALUES + ",".join(values))
                values, size = [], 0
            values.append(text)
            size += len(text)
        self._add(insert.text, head + _VALUES + ",".join(values))

    def discard(self) -> None:
        self.queued, self._queued_bytes = [], 0

    def flush(self) -> Any:
        """Run what is queued, in order, as far as the first error. Returns the last result."""
        statements, cursor = [text for _, text in self.queued], self._raw.cursor()
        self.discard()
        together: list[str] = []
        size = 0
        for text in statements:
            # A proxy that reads SQL follows a setting only if it comes by itself.
            is_setting = text.startswith("SET ") or (together and together[0].startswith("SET "))
            if together and (is_setting or not self._may_join or size + len(text) > _FULL_BYTES):
                self._send(cursor, together)
                together, size = [], 0
            together.append(text)
            size += len(text)
        self._send(cursor, together)
        return cursor

    def names(self, result: Any) -> list[str]:
        return [column[0] for column in result.description]

    def rows(self, result: Any, make_row: Callable[[Any], Any]) -> list[Any]:
        return list(map(make_row, result.fetchall()))

    def _filled(self, text: str, compiled: Compiled, parameters: Mapping[str, object]) -> str:
        escape = self._escaped
        return text % {
            name: escape(parameters.get(name, usual)) for name, usual in compiled.defaults
        }

    def _escaped(self, value: object) -> str:
        if type(value) is int:  # Half of all values, and the driver needs four calls for each.
            return str(value)
        if isinstance(value, list):  # The driver's own way ignores NO_BACKSLASH_ESCAPES.
            return f"({','.join(map(self._raw.escape, value))})"
        return str(self._raw.escape(value))

    def _add(self, form: str, text: str) -> None:
        # The server would hang up, which looks like an outage and would recur.
        if 4 * len(text) >= self._most_bytes and len(text.encode()) + 1 >= self._most_bytes:
            detail = "The request is too large for the database: its max_allowed_packet is"
            raise Invalid(f"{detail} {self._most_bytes}.", "limit.exceeded")
        self.queued.append((form, text))
        self._queued_bytes += len(text)

    def _send(self, cursor: Any, statements: Sequence[str]) -> None:
        raw = self._raw
        try:
            self.counts.append(cursor.execute(";".join(statements)))
            for _ in statements[1:]:
                if not cursor.nextset():
                    raise raw.OperationalError(_OUT_OF_STEP, "a statement was not answered")
                self.counts.append(cursor.rowcount)
        except raw.Error as error:
            # A cut-off node's failed wait for the others has the code of a wait for a lock.
            if error.args[:1] == (_LOCK_WAIT_TIMEOUT,) and is_cut_off(raw):
                raise raw.OperationalError(_NODE_NOT_READY, "the node is cut off") from error
            raise
