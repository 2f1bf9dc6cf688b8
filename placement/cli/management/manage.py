"""`placement-manage`. What needs the database is imported when it is called, so help is quick."""

import importlib
import sys
from collections.abc import Callable, Sequence

from oslo_config import cfg

from placement.cli.management.oslo_command import Subcommands, add_command, run

_SUMMARY = "Look after the database."
_IMPORT_HELP = """\
The source is only read, from one snapshot, and the copy is one transaction. Stop OpenStack
Placement first: what it writes later is not copied.

examples:
  placement-manage db import --dry-run mysql+pymysql://placement:PASSWORD@db/placement
  placement-manage db import - < file-that-holds-the-url
"""
_EXPORT_HELP = """\
The target must have no tables. Stop this service first: what it writes later is not copied.

example:
  placement-manage db export postgresql://placement:PASSWORD@db/placement_back
"""
_MIGRATIONS_HELP = """\
exit status: 0 done; 1 with --max-count, some rows were migrated, so run it again;
2 a migration failed; 127 N is not a positive integer.
"""
_URL_HELP = "a SQLAlchemy URL, or - to read it from standard input, out of sight of `ps`"


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments:
        return run("placement-manage", _SUMMARY, _add_commands, arguments)
    try:
        return main(["--help"])
    except SystemExit:
        return 1


def _add_commands(commands: Subcommands) -> None:
    def show_help(conf: cfg.ConfigOpts) -> int:
        group.print_help()
        return 0

    group = add_command(commands, "db", show_help, "Create, upgrade and copy the database.")
    db = group.add_subparsers(title="commands", metavar="COMMAND")
    parser = add_command(db, "sync", _lazy("upkeep", "sync"), "Create or upgrade the schema.")
    parser.set_defaults(creates_database=True)
    add_command(db, "version", _lazy("upkeep", "version"), "Print the schema's revision.")

    summary = "Record a revision, without migrating."
    parser = add_command(db, "stamp", _lazy("upkeep", "stamp"), summary)
    parser.add_argument("revision", metavar="REVISION", help="an id, head, or base for none")

    summary = "Mend providers without their root, and allocations without their consumer."
    action = _lazy("upkeep", "migrate_data")
    parser = add_command(db, "online_data_migrations", action, summary, _MIGRATIONS_HELP)
    parser.add_argument("--max-count", metavar="N", help="stop after this many rows")

    summary = "Copy a database of OpenStack Placement into the configured, empty one."
    parser = add_command(db, "import", _lazy("copying", "import_from"), summary, _IMPORT_HELP)
    parser.set_defaults(creates_database=True)
    parser.add_argument("url", metavar="SOURCE_URL", help=_URL_HELP)
    parser.add_argument("--dry-run", action="store_true", help="only report what would be done")
    parser.add_argument("--all", action="store_true", help="list every repair, not the first few")

    summary = "Copy everything into a new database, for OpenStack Placement to run on."
    parser = add_command(db, "export", _lazy("copying", "export_to"), summary, _EXPORT_HELP)
    parser.add_argument("url", metavar="TARGET_URL", help=_URL_HELP)
    parser.add_argument("--all", action="store_true", help="list every change, not the first few")


def _lazy(module: str, function: str) -> Callable[[cfg.ConfigOpts], int]:
    return lambda conf: getattr(importlib.import_module(f"{__package__}.{module}"), function)(conf)
