"""The commands of `placement-manage db` that work on the configured database alone."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator

from oslo_config import cfg

from placement.cli.management.oslo_command import Failed, explained, print_grid, tell
from placement.conf.database import open_database
from placement.errors import quoted
from placement.store import integrity
from placement.store.db import schema
from placement.store.db.database import Database

_BATCH = 50


@contextlib.contextmanager
def configured_database(conf: cfg.ConfigOpts) -> Iterator[Database]:
    database = open_database(conf)
    try:
        yield database
    finally:
        database.disconnect()


def sync(conf: cfg.ConfigOpts) -> int:
    with configured_database(conf) as database:
        schema.sync(database.engine)
        schema.expect_current(database.engine)
    return 0


def version(conf: cfg.ConfigOpts) -> int:
    with configured_database(conf) as database, database.engine.connect() as connection:
        print(schema.current_revision(connection))
    return 0


def stamp(conf: cfg.ConfigOpts) -> int:
    with configured_database(conf) as database:
        schema.stamp(database.engine, conf.command.revision)
    return 0


def migrate_data(conf: cfg.ConfigOpts) -> int:
    most = _max_count(conf.command.max_count)
    owner = (
        conf.placement.incomplete_consumer_project_id,
        conf.placement.incomplete_consumer_user_id,
    )
    done, failed = Counter[str](), False
    with configured_database(conf) as database:
        schema.expect_current(database.engine)
        migrations: dict[str, Callable[[int], int]] = {
            "set_root_provider_ids": lambda count: database.write(integrity.set_roots, count),
            "create_incomplete_consumers": lambda count: database.write(
                integrity.complete_consumers, count, *owner
            ),
        }
        for name, migrate in migrations.items():
            try:
                while (room := most - done.total() if most else _BATCH) and (n := migrate(room)):
                    done[name] += n
            except Exception as error:  # The next one may still succeed.
                tell(f"Error in {name}: {explained(error)}")
                failed = True
    rows = [(name, done[name], done[name]) for name in migrations]
    print_grid([("Migration", "Total Found", "Completed")], rows)
    if most and done.total():
        return 1
    return 2 if failed else 0


def _max_count(given: str | None) -> int | None:
    if given is None:
        return None
    with contextlib.suppress(ValueError):
        if int(given) > 0:
            return int(given)
    raise Failed(f"--max-count must be a positive integer, not {quoted(given)}.", 127)
