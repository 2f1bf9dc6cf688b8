"""Databases and hosts that are set up in ways that their documentation allows."""

import contextlib
import time

import pytest
import sqlalchemy as sa

from placement.errors import Unavailable
from tests.support import databases
from tests.support.cloud import new_uuid
from tests.support.faults import SEARCH, expect_outage
from tests.support.managing import manage
from tests.support.peer import PeerDatabase, peer_url

on_postgresql = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
on_mariadb = pytest.mark.parametrize("engine", ["mariadb"], indirect=True)

JAPANESE = "計算ノード"
DAY = 86400


def run(url, *statements):
    with databases.connect(url, isolation_level="AUTOCOMMIT") as connection:
        for statement in statements:
            connection.execute(sa.text(statement))


def database_in(encoding, engine):
    url = sa.make_url(engine.create_database())
    name = f"{url.database}_{encoding.lower()}"
    options = f"ENCODING '{encoding}' LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0"
    run(url, f"CREATE DATABASE {name} {options}")
    return url.set(database=name).render_as_string()


@on_postgresql
@pytest.mark.parametrize(
    ("encoding", "fits", "does_not"),
    [("LATIN1", "café", JAPANESE), ("SQL_ASCII", JAPANESE, JAPANESE * 40)],
)
def test_text_that_the_encoding_cannot_hold_is_refused(
    engine, start_cloud, encoding, fits, does_not
):
    cloud = start_cloud(database_in(encoding, engine))

    refusal = cloud.post("/resource_providers", {"name": does_not}, status=400)

    assert refusal.error_code == "placement.database.unstorable_text"
    assert cloud.provider(cloud.add_host(fits))["name"] == fits


@on_postgresql
def test_a_database_in_sql_ascii_is_imported(engine, sqlite_cloud):
    url, uuid = database_in("SQL_ASCII", engine), new_uuid()
    with contextlib.closing(PeerDatabase(f"{url}?client_encoding=utf8")) as peer:
        peer.provider(uuid, name=JAPANESE)

    manage(sqlite_cloud.config_file, "db", "import", peer_url(url))

    assert sqlite_cloud.provider(uuid)["name"] == JAPANESE


@on_mariadb
def test_a_url_may_name_a_collation_of_another_charset(cloud, start_cloud):
    worker = start_cloud(f"{cloud.database_url}?charset=utf8&collation=utf8_general_ci")

    assert worker.provider(worker.add_host("\U0001f5a5"))["name"] == "\U0001f5a5"


@on_mariadb
@pytest.mark.parametrize("code", [1862, 3032], ids=["password expired", "offline mode"])
def test_a_mysql_that_turns_its_clients_away_is_an_outage(cloud, code):
    # MariaDB has no offline mode, so it is made to give MySQL's code.
    turn_away = sa.text(f"SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = {code}")

    with pytest.raises(Unavailable):
        cloud.application.service.database.read(lambda tx: tx.run(turn_away))


@on_mariadb
def test_a_password_that_has_expired_is_an_outage(cloud, start_cloud):
    url, user = sa.make_url(cloud.database_url), "ageing@localhost"
    run(url, f"CREATE OR REPLACE USER {user}", f"GRANT ALL ON {url.database}.* TO {user}")
    worker = start_cloud(url.set(username="ageing").render_as_string())

    run(url, f"ALTER USER {user} PASSWORD EXPIRE")

    expect_outage(worker.get(SEARCH, status=503))


@pytest.mark.parametrize("days_ahead", [400, -400])
def test_a_host_whose_clock_is_wrong_loses_no_history(cloud, monkeypatch, days_ahead):
    monkeypatch.setattr("placement.store.history.writing._EVENTS_PER_PRUNING", 1)
    right = time.time
    cloud.add_host("before")

    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: right() + days_ahead * DAY)
        cloud.add_host("meanwhile")
        assert len(cloud.get("/ext/history?newer_than=3600").json["events"]) == 2
    cloud.add_host("after")

    assert len(cloud.get("/ext/history?newer_than=3600").json["events"]) == 3
