"""Options that several commands share, and reading their values."""

from collections.abc import Callable, Sequence

Command = Callable[..., None]
Option = Callable[[Command], Command]


def add_options(options: Sequence[Option], command: Command) -> Command:
    """The help lists them in this order."""
    for option in reversed(options):
        command = option(command)
    return command
