"""Statements that travel together behave as if each went alone."""

import pytest
from sqlalchemy import exc, literal_column, select, text

from placement.errors import Invalid
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert
from tests.support.cloud import allocation_body, new_uuid
from tests.support.faults import round_trips_to_mysql

on_servers = pytest.mark.parametrize("engine", ["postgresql", "mariadb"], indirect=True)
on_postgresql = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
on_mariadb = pytest.mark.parametrize("engine", ["mariadb"], indirect=True)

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


@on_servers
@pytest.mark.parametrize(
    "name",
    [
        "%s %(keys)s %",
        "'); SELECT 1; -- ",
        'a"b',
        "a\\",
        'a","b',
        "a,b",
        "{a}",
        "NULL",
        " a ",
        "",
        "é😀'",
        'a\n"\\\x01',
        "a\\n",
    ],
)
def test_a_key_in_an_array_is_only_text(store, name):
    store.write(ADD_TRAITS, [(each, 0.0, 0) for each in (name, "a", "b")])

    assert stored(store, name) == {name}
    assert {name} <= {n for (n,) in store.read(lambda tx: tx.rows(select(t.traits.c.name)))}


@on_postgresql
def test_text_that_is_too_long_among_many_rows_is_refused_rather_than_cut(store):
    with pytest.raises(Invalid, match="too long"):
        store.write(ADD_TRAITS, [("a", 0.0, 0.0), ("b" * 256, 0.0, 0.0)])


@on_mariadb
def test_a_key_is_only_text_without_backslash_escapes(start_cloud, database_url):
    conf = {"placement_database": {"mysql_sql_mode": "TRADITIONAL,NO_BACKSLASH_ESCAPES"}}
    store, name = start_cloud(database_url, conf=conf).application.service.database, "a\\') OR ('"
    store.write(add, name, "b")

    assert stored(store, name) == {name}


@on_postgresql
def test_a_nul_is_refused_rather_than_cutting_the_text_short(store):
    with pytest.raises(Exception, match="NUL"):
        store.write(add, "first", "a\0b")

    assert stored(store, "first", "a") == set()


@on_servers
@pytest.mark.parametrize("fault", ["SELECT exp(9999)", "SELECT no_such_column"])
@pytest.mark.parametrize("before", [1, 2000], ids=["small", "sent in parts"])
def test_a_queued_statement_that_fails_undoes_the_whole_write(store, fault, before):
    names = [f"name {number}" for number in range(before)]

    def failing(tx):
        add(tx, *names)
        tx.run(text(fault))
        add(tx, "last")

    for _ in range(2):  # The second time, it has or has not been prepared.
        with pytest.raises(exc.DBAPIError, match=r"out of range|overflow|no_such_column"):
            store.write(failing)
    store.write(add, "later")

    assert stored(store, *names, "last", "later") == {"later"}


@on_servers
def test_what_a_failed_write_left_queued_is_never_sent(store):
    def failing(tx):
        add(tx, "unsent")
        raise LookupError

    with pytest.raises(LookupError):
        store.write(failing)
    store.write(add, "later")

    assert stored(store, "unsent", "later") == {"later"}


@on_servers
def test_a_read_sees_the_writes_queued_before_it(store):
    def add_and_read(tx):
        add(tx, "a")
        through_sqlalchemy = tx.connection.scalars(TRAITS_AMONG, {"keys": ["a"]}).all()
        add(tx, "b")
        return through_sqlalchemy, len(tx.rows_among(TRAITS_AMONG, ["a", "b"]))

    assert store.dry_run(add_and_read) == (["a"], 2)
    assert stored(store, "a", "b") == set()


@on_postgresql
def test_a_connection_keeps_a_bounded_number_of_prepared_statements(store):
    def run_many(tx):
        numbers = [tx.rows(select(literal_column(str(n))))[0][0] for n in [*range(500), 0, 499]]
        return numbers, tx.rows(PREPARED)[0][0]

    numbers, prepared = store.read(run_many)

    assert numbers == [*range(500), 0, 499]
    assert 0 < prepared <= 201


@on_mariadb
def test_a_write_of_allocations_takes_three_round_trips(cloud, monkeypatch):
    host = cloud.add_host(VCPU=8, MEMORY_MB=8, DISK_GB=8)
    monkeypatch.setattr("placement.store.history.writing.prune", lambda *_: None)
    monkeypatch.setattr("placement.store.db.journal.prune", lambda *_: None)
    body = allocation_body({host: {"VCPU": 1, "MEMORY_MB": 1, "DISK_GB": 1}})

    with round_trips_to_mysql() as sent:
        cloud.put(f"/allocations/{new_uuid()}", body)

    assert len(sent) == 3
    assert sent[-1] == "COMMIT"


@on_servers
@pytest.mark.parametrize("count", [2, 8, 9])
def test_an_update_of_several_rows_gives_each_its_own_value(cloud, count):
    hosts = [cloud.add_host(VCPU=99, DISK_GB=99) for _ in range(count)]
    wanted = {host: {"VCPU": number} for number, host in enumerate(hosts, 1)}

    cloud.put(f"/allocations/{new_uuid()}", allocation_body(wanted))

    assert {h: cloud.usages(h) for h in hosts} == {h: wanted[h] | {"DISK_GB": 0} for h in hosts}
