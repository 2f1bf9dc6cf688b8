"""Statements that travel together to PostgreSQL behave as if each went alone."""

import pytest
from sqlalchemy import exc, literal_column, select, text

from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert

pytestmark = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)

ADD_TRAITS = Insert(t.traits, "name", "created_at", "updated_at")
TRAITS_AMONG = select(t.traits.c.name).where(Among(t.traits.c.name))
PREPARED = text("SELECT count(*) FROM pg_prepared_statements")


@pytest.fixture
def store(start_cloud, database_url):
    return start_cloud(database_url).application.service.database


def add(tx, *names):
    for name in names:
        ADD_TRAITS(tx, [(name, 0.0, 0.0)])


def stored(store, *names):
    return {
        name for (name,) in store.read_autocommit(lambda tx: tx.rows_among(TRAITS_AMONG, names))
    }


@pytest.mark.parametrize("name", ['a"b', "a\\", 'a","b', "a,b", "{a}", "NULL", " a ", "", "é😀'"])
def test_a_key_in_an_array_is_only_text(store, name):
    store.write(add, name, "a", "b")

    assert stored(store, name) == {name}


def test_a_nul_is_refused_rather_than_cutting_the_text_short(store):
    with pytest.raises(Exception, match="NUL"):
        store.write(add, "first", "a\0b")

    assert stored(store, "first", "a") == set()


@pytest.mark.parametrize("fault", ["SELECT 1 / 0", "SELECT no_such_column"])
@pytest.mark.parametrize("before", [1, 2000], ids=["small", "sent in parts"])
def test_a_queued_statement_that_fails_undoes_the_whole_write(store, fault, before):
    names = [f"name {number}" for number in range(before)]

    def failing(tx):
        add(tx, *names)
        tx.run(text(fault))
        add(tx, "last")

    for _ in range(2):  # The second time, it has or has not been prepared.
        with pytest.raises(exc.DBAPIError, match=r"division by zero|no_such_column"):
            store.write(failing)
    store.write(add, "later")

    assert stored(store, *names, "last", "later") == {"later"}


def test_what_a_failed_write_left_queued_is_never_sent(store):
    def failing(tx):
        add(tx, "unsent")
        raise LookupError

    with pytest.raises(LookupError):
        store.write(failing)
    store.write(add, "later")

    assert stored(store, "unsent", "later") == {"later"}


def test_a_read_sees_the_writes_queued_before_it(store):
    def add_and_read(tx):
        add(tx, "a")
        through_sqlalchemy = tx.connection.scalars(TRAITS_AMONG, {"keys": ["a"]}).all()
        add(tx, "b")
        return through_sqlalchemy, len(tx.rows_among(TRAITS_AMONG, ["a", "b"]))

    assert store.dry_run(add_and_read) == (["a"], 2)
    assert stored(store, "a", "b") == set()


def test_a_connection_keeps_a_bounded_number_of_prepared_statements(store):
    def run_many(tx):
        numbers = [tx.rows(select(literal_column(str(n))))[0][0] for n in [*range(500), 0, 499]]
        return numbers, tx.rows(PREPARED)[0][0]

    numbers, prepared = store.read(run_many)

    assert numbers == [*range(500), 0, 499]
    assert 0 < prepared <= 201
