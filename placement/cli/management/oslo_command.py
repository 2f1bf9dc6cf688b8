"""What `placement-manage` and `placement-status` share: oslo's flags, and errors as one line.

They use oslo.config's parser and not click, since deployment tools rely on its flags.
"""

import argparse
import importlib.metadata
import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from oslo_config import cfg

from placement.cli.serving import data_folder
from placement.conf import loading
from placement.errors import PlacementError, SetupError
from placement.text.spelling import one_line, printable

Subcommands = Any
"""What `add_subparsers` returns, for which argparse has no public name."""

LOG = logging.getLogger(__name__)

_INTERRUPTED = 130
_DATA_DIR_HELP = (
    "To work on the data of `placement serve`, give --data-dir DIR, which is usually "
    "~/.local/share/placement."
)


class Failed(Exception):
    """Ends a command with a line of text and an exit status."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def add_command(
    subcommands: Subcommands,
    name: str,
    action: Callable[[cfg.ConfigOpts], int],
    summary: str,
    details: str = "",
) -> argparse.ArgumentParser:
    """`action` finds its arguments in `conf.command`, and returns the exit status."""
    parser: argparse.ArgumentParser = subcommands.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=details,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(action=action, creates_database=False)
    return parser


def run(
    prog: str,
    summary: str,
    add_commands: Callable[[Subcommands], None],
    arguments: Sequence[str],
) -> int:
    try:
        conf = _load(
            arguments,
            commands=cfg.SubCommandOpt("command", title="commands", handler=add_commands),
            prog=prog,
            description=f"{summary} These options go before the command. {_DATA_DIR_HELP}",
            version=importlib.metadata.version("placement-service"),
        )
        loading.start_command_logging(conf)
        status: int = conf.command.action(conf)
        return status
    except KeyboardInterrupt:
        tell("Interrupted.")
        return _INTERRUPTED
    except Exception as error:
        LOG.debug("The command failed.", exc_info=True)
        tell(f"Error: {explained(error)}")
        return error.status if isinstance(error, Failed) else 1


def _load(arguments: Sequence[str], **options: Any) -> loading.Configuration:
    """`--data-dir` is read first, since it decides which configuration files are looked for."""
    parser = argparse.ArgumentParser(options["prog"], add_help=False, allow_abbrev=False)
    parser.add_argument("--data-dir", type=lambda path: Path(path).expanduser().resolve())
    given, others = parser.parse_known_args(arguments)
    if (folder := given.data_dir) is None:
        return loading.load(arguments=others, **options)
    conf = data_folder.load_configuration(folder, arguments=others, **options)
    if conf.placement_database.connection:
        raise SetupError("Give --data-dir or [placement_database] connection, and not both.")
    if not (conf.command.creates_database or (folder / data_folder.DATABASE_NAME).exists()):
        raise SetupError(f"There is no {data_folder.DATABASE_NAME} in {folder}.")
    data_folder.supply_database(conf, folder)
    conf.uses_data_folder = True
    return conf


def explained(error: BaseException) -> str:
    """Never with the SQL, which can hold a whole table's rows."""
    if isinstance(error, Failed | SetupError):
        return str(error)
    if isinstance(error, PlacementError):
        return f"{error} {explained(error.__cause__)}" if error.__cause__ else str(error)
    if cause := getattr(error, "orig", None):
        return f"The database says: {one_line(cause)}"
    return f"{type(error).__name__}: {one_line(error)} (--debug shows where)"


def tell(line: str) -> None:
    """What is not a result."""
    print(printable(line), file=sys.stderr, flush=True)


def print_grid(*blocks: Sequence[Sequence[object]]) -> None:
    """A table as OpenStack's tools draw it, with a rule between blocks of rows."""
    cells = [[[printable(str(cell)) for cell in row] for row in block] for block in blocks]
    columns = zip(*(row for block in cells for row in block), strict=True)
    widths = [max(map(len, column)) for column in columns]
    print(rule := "+" + "".join("-" * (width + 2) + "+" for width in widths))
    for block in cells:
        for row in block:
            print("|", *(f"{cell:{width}} |" for cell, width in zip(row, widths, strict=True)))
        print(rule)
