"""Running a migration one statement at a time, each in a transaction of its own.

MySQL knows no other way, so a migration that is killed there leaves part of its work. On
PostgreSQL one long transaction would hold up the running workers, and deadlock with them. So a
statement whose work is there already is skipped, and one that cannot have its lock soon gives way
to the requests that queue behind it, and tries again.
"""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, event

from placement.store.db import beginnings
from placement.store.db.failures import Failure, already_exists, classify

LOG = logging.getLogger(__name__)

_LOCK_WAIT_SECONDS = 0.2
_PAUSE_SECONDS = 1.0
_MOST_TRIES = 300


@contextlib.contextmanager
def steps(connection: Connection, exclusively: Sequence[str] = ()) -> Iterator[None]:
    """Within this block. Each step begins with the statements in `exclusively`."""
    begin = [*beginnings.write(connection, _LOCK_WAIT_SECONDS), *exclusively]

    def execute(cursor: Any, statement: str, parameters: Any, context: Any) -> bool:
        if context.root_connection is not connection or not (context.isddl or context.isinsert):
            return False
        run = cursor.executemany if context.executemany else cursor.execute
        _step(connection, begin, lambda: run(statement, parameters), context.isinsert)
        return True

    with contextlib.ExitStack() as stack:
        for name in ("do_execute", "do_executemany"):
            event.listen(connection.engine, name, execute)
            stack.callback(event.remove, connection.engine, name, execute)
        yield


def _step(
    connection: Connection, begin: Sequence[str], run: Callable[[], object], is_insert: bool
) -> None:
    dialect, cursor = connection.dialect, connection.connection.cursor()
    for tries in range(1, _MOST_TRIES + 1):
        try:
            for statement in begin:
                cursor.execute(statement)
            run()
            cursor.execute("COMMIT")
            return
        except dialect.loaded_dbapi.Error as error:
            kind = classify(error, dialect.name)
            is_done = kind is Failure.KEY_TAKEN if is_insert else already_exists(error)
            is_blocked = kind in (Failure.WAITED, Failure.ROLLED_BACK)
            if not (is_done or (is_blocked and tries < _MOST_TRIES)):
                raise
        cursor.execute("ROLLBACK")
        if is_done:
            return
        if tries == 1:
            LOG.warning("A table is in use by a long transaction. Waiting for it to end.")
        time.sleep(_PAUSE_SECONDS)
