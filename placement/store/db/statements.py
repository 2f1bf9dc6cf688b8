"""Statements that lock or write many rows in few round trips. Build them once, at import."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import (
    BindParameter,
    Column,
    Executable,
    Integer,
    Join,
    Table,
    Text,
    and_,
    bindparam,
    case,
    func,
    literal_column,
    or_,
    select,
)
from sqlalchemy.sql.selectable import TableValuedAlias

from placement.store.db.sql import Among, array_text, as_array
from placement.store.db.transaction import LostRace, Transaction

_ROWS_PER_STATEMENT = 10_000
_ROWS_PER_CASE = 8


class Lock:
    """Locks rows by UUID, and reads them.

    It raises their `version`: on Galera neither `FOR UPDATE` nor an idle `UPDATE` excludes a
    writer on another node.
    """

    def __init__(self, table: Table, *columns: Column[Any], joined: Join | None = None) -> None:
        """The first of `columns` is unique. With `joined`, a row may be read several times."""
        wanted, uuid = Among(table.c.uuid), table.c.uuid
        bump = table.update().values(version=table.c.version + literal_column("1"))
        self._bump = bump.where(wanted)
        self._read = select(*columns).select_from(table if joined is None else joined).where(wanted)
        # One statement would see other tables as they were before it waited for the lock.
        self._bump_and_read = self._bump.returning(*columns) if joined is None else None
        # PostgreSQL updates in the order in which rows happen to be stored.
        self._queue = select(uuid).where(wanted).order_by(uuid).with_for_update(key_share=True)

    def __call__(self, tx: Transaction, uuids: Collection[str]) -> list[Any]:
        """The rows that exist."""
        if tx.dialect.name == "postgresql":
            if len(uuids) > 1:
                tx.run_among(self._queue, uuids)
            if self._bump_and_read is not None:
                return tx.rows_among(self._bump_and_read, uuids)
        locked, rows = tx.count_and_read_among(self._bump, self._read, uuids)
        if len({row[0] for row in rows}) != locked:  # One was created in between, and is not ours.
            raise LostRace
        return rows


class _Bulk:
    """PostgreSQL gets many rows as an array for each column, which is several times as fast."""

    _prefix = ""
    _each: Executable
    _from_arrays: Executable

    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        self._parameters = [self._prefix + name for name in columns]
        self._arrays = [f"every_{name}" for name in columns]
        arrays = (as_array(bindparam(f"every_{n}", type_=Text), table.c[n]) for n in columns)
        self._records: TableValuedAlias = (
            func.unnest(*arrays).table_valued(*columns).render_derived()
        )

    def __call__(self, tx: Transaction, rows: Sequence[Sequence[object]]) -> None:
        """Each row has a value for each column, in the order in which they were named."""
        for some in _slices(rows, _ROWS_PER_STATEMENT):
            if len(some) > 1 and tx.dialect.name == "postgresql":
                texts = map(array_text, zip(*some, strict=True))
                tx.run(self._from_arrays, **dict(zip(self._arrays, texts, strict=True)))
            elif len(some) == 1:
                tx.run(self._each, **dict(zip(self._parameters, some[0], strict=True)))
            else:
                parameters = [dict(zip(self._parameters, row, strict=True)) for row in some]
                tx.run_each(self._each, parameters)


class Insert(_Bulk):
    def __init__(self, table: Table, *columns: str) -> None:
        super().__init__(table, columns)
        self._each = table.insert().inline()
        self._from_arrays = table.insert().from_select(columns, select(self._records))


class Update(_Bulk):
    """Rows give the table's primary key, and then `columns`."""

    _prefix = "new_"

    def __init__(self, table: Table, *columns: str) -> None:
        keys = table.primary_key.columns.keys()
        super().__init__(table, [*keys, *columns])
        self._each = (
            table.update()
            .where(*(table.c[key] == bindparam(self._prefix + key) for key in keys))
            .values({name: bindparam(self._prefix + name) for name in columns})
        )
        self._from_arrays = (
            table.update()
            .where(*(table.c[key] == self._records.c[key] for key in keys))
            .values({name: self._records.c[name] for name in columns})
        )
        self._table, self._set = table, columns
        # Texts may be long, and unique ones may depend on the order of the rows.
        self._sets_numbers = all(isinstance(table.c[name].type, Integer) for name in columns)
        self._of_several: dict[int, Executable] = {}

    def __call__(self, tx: Transaction, rows: Sequence[Sequence[object]]) -> None:
        """MySQL gets a few rows in each statement, which costs it little more than one does."""
        if tx.dialect.name != "mysql" or len(rows) < 2 or not self._sets_numbers:
            super().__call__(tx, rows)
            return
        for some in _slices(rows, _ROWS_PER_CASE):
            if len(some) not in self._of_several:
                self._of_several[len(some)] = self._by_cases(len(some))
            values = {
                f"{name}_{number}": value
                for number, row in enumerate(some)
                for name, value in zip(self._parameters, row, strict=True)
            }
            tx.run(self._of_several[len(some)], **values)

    def _by_cases(self, count: int) -> Executable:
        def given(name: str, number: int) -> BindParameter[Any]:
            return bindparam(f"{self._prefix}{name}_{number}")

        table = self._table
        is_row = [and_(*(k == given(k.name, n) for k in table.primary_key)) for n in range(count)]
        values = {
            name: case(*((is_row[n], given(name, n)) for n in range(count))) for name in self._set
        }
        # By any other index it would wait for rows that are not ours.
        return table.update().with_hint("FORCE INDEX (PRIMARY)").where(or_(*is_row)).values(values)


class Delete(_Bulk):
    """Rows give the table's primary key."""

    def __init__(self, table: Table) -> None:
        keys = table.primary_key.columns.keys()
        super().__init__(table, keys)
        self._each = table.delete().where(*(table.c[key] == bindparam(key) for key in keys))
        self._from_arrays = table.delete().where(*(table.c[k] == self._records.c[k] for k in keys))


def _slices(rows: Sequence[Sequence[object]], size: int) -> Iterator[Sequence[Sequence[object]]]:
    for start in range(0, len(rows), size):
        yield rows[start : start + size]
