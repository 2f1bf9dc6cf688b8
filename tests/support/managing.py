"""Running `placement-manage` and `placement-status` in this process."""

import contextlib
import io
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from placement.cli.management import manage as manage_command
from placement.cli.management import status as status_command


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def error(self) -> str:
        """The one line that a failed command ends with."""
        *before, last = self.err.splitlines()
        assert all(line.startswith(("WARNING: ", "Reading ", "Writing ")) for line in before)
        assert last.startswith("Error: ")
        return last


@contextlib.contextmanager
def logging_restored() -> Iterator[None]:
    root = logging.getLogger()
    handlers, level, hook = root.handlers[:], root.level, sys.excepthook
    try:
        yield
    finally:
        for handler in set(root.handlers) - set(handlers):
            handler.close()
        root.handlers, sys.excepthook = handlers, hook
        root.setLevel(level)


def manage(config_file: Path | None, *arguments: object, status: int = 0) -> Outcome:
    return _run(manage_command.main, config_file, arguments, status)


def check(
    config_file: Path | None, *arguments: object, status: int = 0, folder: Path | None = None
) -> Outcome:
    flags = ["--data-dir", folder] if folder else []
    words = (*flags, "upgrade", *(arguments or ["check"]))
    return _run(status_command.main, config_file, words, status)


def _run(
    main: Callable[[list[str]], int],
    config_file: Path | None,
    arguments: tuple[object, ...],
    expected: int,
) -> Outcome:
    flags = ["--config-file", config_file] if config_file else []
    out, err = io.StringIO(), io.StringIO()
    with logging_restored(), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in (*flags, *arguments)])
        except SystemExit as leaving:
            status = leaving.code
    outcome = Outcome(status, out.getvalue(), err.getvalue())
    assert status == expected, outcome
    return outcome
