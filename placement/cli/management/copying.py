"""`placement-manage db import` and `db export`."""

import contextlib
import getpass
import os
import sys
import time
from collections.abc import Iterator, Mapping

from oslo_config import cfg

from placement.cli import display
from placement.cli.management import startup
from placement.cli.management.oslo_command import tell
from placement.cli.management.upkeep import configured_database
from placement.conf.database import expect_answer
from placement.errors import SetupError
from placement.store.db import journal, schema
from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction
from placement.store.openstack import exporting, importing, source
from placement.store.openstack.contents import Report, Totals
from placement.store.openstack.repair import Assumptions, repaired

_CASES_SHOWN = 5


def import_from(conf: cfg.ConfigOpts) -> int:
    began, options = time.monotonic(), conf.placement
    with configured_database(conf) as database, contextlib.ExitStack() as stack:
        with database.engine.connect() as connection:
            revision = schema.known_revision(connection)
        # An older one may be what an import that was killed left. It is upgraded below.
        if revision == schema.revisions()[0]:
            schema.expect_current(database.engine)
        if revision:
            database.read(importing.expect_empty)

        peer = stack.enter_context(_other_database(conf, "the source", must_exist=True))
        tell("Reading the source")
        rows, as_read = peer.read(lambda tx: (source.read(tx), source.fingerprint(tx)))
        owner = options.incomplete_consumer_project_id, options.incomplete_consumer_user_id
        contents, report = repaired(rows, Assumptions(*owner, time.time()))
        totals = {"Source": rows.totals, "Repaired": contents.totals()}
        del rows

        def write(tx: Transaction) -> Totals:
            written = importing.write(tx, contents, _progress)
            # A data folder is for a trial beside the running service.
            if not conf.uses_data_folder and peer.read(source.fingerprint) != as_read:
                raise SetupError(
                    "The source was written to during the import, so nothing was imported. Stop "
                    "OpenStack Placement on every host, and run this again."
                )
            return written

        if not conf.command.dry_run:
            schema.sync(database.engine)
            totals["Imported"] = database.write(write)
    _print_outcome(report, totals, conf.command.all)
    if conf.command.dry_run:
        startup.warn_unless_it_would_start(conf)
        print("This was a dry run: nothing was written.")
    else:
        print(f"Imported in {time.monotonic() - began:.1f} s. The totals agree.")
    return 0


def export_to(conf: cfg.ConfigOpts) -> int:
    began = time.monotonic()
    with configured_database(conf) as database:
        schema.expect_current(database.engine)
        with _other_database(conf, "the target", must_exist=False) as target:
            exporting.expect_empty(target.engine)
            tell("Reading the database")
            as_read = database.read(journal.position)
            contents, report = database.read(exporting.read)
            written = exporting.write(target.engine, contents, report, _progress)
        if database.read(journal.position) != as_read:
            raise SetupError(
                "The database was written to during the export, so the target lacks that. Stop "
                "the service on every host, and export again into an empty database."
            )
    _print_outcome(report, {"To export": contents.totals(), "Exported": written}, conf.command.all)
    print(f"Exported in {time.monotonic() - began:.1f} s. The totals agree.")
    return 0


@contextlib.contextmanager
def _other_database(conf: cfg.ConfigOpts, role: str, must_exist: bool) -> Iterator[Database]:
    url = conf.command.url
    if url == "-":
        url = getpass.getpass(f"The URL of {role}: ") if sys.stdin.isatty() else sys.stdin.read()
    database = Database(DatabaseSettings(url.strip(), mysql_sql_mode=exporting.MYSQL_SQL_MODE))
    path = database.engine.url.database or ""
    # SQLite would create it.
    if must_exist and database.engine.dialect.name == "sqlite" and not os.path.exists(path):
        raise SetupError(f"Cannot open {role}: there is no file {path}.")
    try:
        expect_answer(database, role)
        yield database
    finally:
        database.disconnect()


def _progress(what: str, count: int) -> None:
    tell(f"Writing {what}: {count:,}")


def _print_outcome(report: Report, totals: Mapping[str, Totals], every_case: bool) -> None:
    for kind, subjects in report.cases.items():
        shown = subjects if every_case else subjects[:_CASES_SHOWN]
        print()
        display.say(f"{kind} ({len(subjects):,})")
        for subject in shown:
            display.say(f"  {subject}")
        if len(shown) < len(subjects):
            display.say(f"  and {len(subjects) - len(shown):,} more, which --all lists")
    print()
    rows = zip(Totals._fields, *totals.values(), strict=True)
    display.table(
        ["", *(f">{heading}" for heading in totals)],
        [(name.replace("_", " "), *(f"{n:,}" for n in counts)) for name, *counts in rows],
    )
    print()
