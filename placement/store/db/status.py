"""What every transaction asks about the database as a whole, besides its own questions.

`Transaction` adds the question to its first query as one more column, and takes the answer off
again, so it costs no round trip and no store function has to remember it.
"""

from enum import IntEnum
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Integer, Select, literal_column, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from placement.store.db import schema
from placement.store.db.sql import IS_OVERDUE
from placement.store.tables import claims, lanes


class Status(IntEnum):
    SOUND = 0
    LEASE_OVERDUE = 1
    STANDBY = 2
    OTHER_SCHEMA = 3


# The earliest deadline is one step into an index, whatever the planner thinks of the table.
_FIRST_LEASE_IS_OVERDUE = (
    select(IS_OVERDUE)
    .where(claims.c.expires_at.is_not(None))
    .order_by(claims.c.expires_at)
    .limit(literal_column("1"))
    .correlate(None)
    .scalar_subquery()
)


class _CurrentStatus(FunctionElement[int]):
    type = Integer()
    inherit_cache = True


@compiles(_CurrentStatus)
def _current_status(element: _CurrentStatus, compiler: SQLCompiler, **options: Any) -> str:
    revision = "SELECT version_num FROM alembic_version"
    if compiler.dialect.name == "mysql":
        # A dump is loaded table by table, and the lanes last. Until then this fails.
        revision += f", {lanes.name} WHERE id = 0"
    cases = (
        f"WHEN NOT coalesce(({revision}) = '{schema.revisions()[0]}', false) "
        f"THEN {Status.OTHER_SCHEMA} "
        f"WHEN {compiler.process(_FIRST_LEASE_IS_OVERDUE)} THEN {Status.LEASE_OVERDUE}"
    )
    if compiler.dialect.name == "postgresql":
        # Behind a pooler a connection outlives its server, so asking once is not enough.
        cases = f"WHEN pg_is_in_recovery() THEN {Status.STANDBY} {cases}"
    return f"CASE {cases} ELSE {Status.SOUND} END"


_COLUMN = _CurrentStatus().label("database_status")
QUERY = select(_COLUMN)

_extended: WeakKeyDictionary[Select[Any], Select[Any]] = WeakKeyDictionary()


def added_to(query: Select[Any]) -> Select[Any]:
    """The query with the status as its last column. It is kept, so that it is compiled once."""
    if (extended := _extended.get(query)) is None:
        extended = _extended[query] = query.add_columns(_COLUMN)
    return extended
