"""Databases as releases wrote them. Every later schema must open them whole.

`released/REVISION.sql` is a dump from SQLite, and `REVISION.json` has what the API answered from
it. Never edit them to make a test pass: mend the migration.
"""

import contextlib
import json
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import sqlalchemy as sa
from alembic import command

from placement.store.db import schema
from placement.store.db.connections import DatabaseSettings, create_engine
from tests.support import databases
from tests.support.claims import claim
from tests.support.cloud import Cloud
from tests.support.managing import manage
from tests.tools.released_database import FOLDER, KEEP_HISTORY

CONF = {**KEEP_HISTORY, "placement_database": {"sync_on_startup": False}}
# What holds a name or a UUID as its key, where one more key is more data and not a new field.
_DATA = {"allocations", "inventories", "mappings", "resources"}


def restore(dump: Path, url: str) -> None:
    with contextlib.closing(sqlite3.connect(sa.make_url(url).database)) as database:
        database.executescript(dump.read_text("utf-8"))


def copy_rows(source_url: str, url: str, revision: str) -> None:
    """Into the schema of that revision, which today's `tables` no longer describes."""
    engine = create_engine(DatabaseSettings(url))
    with engine.connect() as connection, schema.migrating(connection) as config:
        command.upgrade(config, revision)
    with databases.connect(source_url) as source, databases.connect(url) as target:
        then = sa.MetaData()
        then.reflect(target)
        for table in reversed(then.sorted_tables):
            target.execute(table.delete())
        for table in then.sorted_tables:
            rows = source.exec_driver_sql(f"SELECT * FROM {table.name} ORDER BY rowid").mappings()
            target.execute(table.insert(), [dict(row) for row in rows])
            if target.dialect.name == "postgresql" and table.autoincrement_column is not None:
                key = table.autoincrement_column
                counter = sa.func.pg_get_serial_sequence(table.name, key.name)
                target.execute(sa.select(sa.func.setval(counter, sa.func.max(key))))


def as_recorded(now: Any, then: Any, key: str = "") -> Any:
    """Today's answer without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        kept = now if key in _DATA else now.keys() & then.keys()
        return {name: as_recorded(now[name], then.get(name), name) for name in kept}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_recorded(*pair) for pair in zip(now, then, strict=True)]
    return now


def unordered(answer: Any) -> Any:
    """A microversion never gains a field, but promises no order."""
    if isinstance(answer, dict):
        return {key: unordered(answer[key]) for key in sorted(answer)}
    return sorted(map(unordered, answer), key=repr) if isinstance(answer, list) else answer


@pytest.mark.parametrize("dump", sorted(FOLDER.glob("*.sql")), ids=lambda dump: dump.stem)
def test_a_released_database_reads_as_it_did_and_takes_writes(
    dump: Path,
    database_url: str,
    tmp_path: Path,
    configure: Callable[..., Path],
    start_cloud: Callable[..., Cloud],
) -> None:
    recorded = json.loads(dump.with_suffix(".json").read_text("utf-8"))
    if database_url.startswith("sqlite"):
        restore(dump, database_url)
    else:
        restore(dump, source_url := f"sqlite:///{tmp_path}/source")
        copy_rows(source_url, database_url, dump.stem)

    manage(configure(database_url, conf=CONF), "db", "sync")
    cloud = start_cloud(database_url, conf=CONF)

    for path, answer in recorded["answers"].items():
        now = cloud.get(path).json
        if path.startswith("/ext/"):
            assert as_recorded(now, answer) == answer, path
        else:
            assert unordered(now) == unordered(answer), path

    cloud.put(recorded["claim"]["path"], recorded["claim"]["body"], status=200)
    cloud.add_host("new", traits=["CUSTOM_NEW"], CUSTOM_NEW=1)
    claim(cloud, "resources=CUSTOM_NEW:1")
    for made in cloud.get("/ext/claims").json["claims"]:
        cloud.delete(f"/ext/claims/{made['uuid']}")
    for consumer in cloud.get("/ext/consumers").json["consumers"]:
        cloud.delete(f"/allocations/{consumer['uuid']}")
    assert {used for p in cloud.providers() for used in cloud.usages(p).values()} == {0}


def test_the_first_release_is_among_them() -> None:
    assert (FOLDER / f"{schema.revisions()[-1]}.sql").is_file()
