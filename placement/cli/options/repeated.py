"""An option that takes one value and is given several. Click keeps the last, without a word."""

from collections.abc import Sequence

import click

from placement.cli.display import note

# These say how a command works, and not what it works on. A wrapper script may set them and
# let its caller override them, so the last one counts.
_SETTINGS = {
    *("url", "token", "os_cloud", "limit", "strategy"),
    *("ttl", "hold", "wait", "timeout", "every", "min_age"),
}


def check_repeats(command: click.Command, arguments: Sequence[str]) -> None:
    """Refuse a command line of which a part would be overlooked."""
    if isinstance(command, click.Group):
        if arguments and arguments[0] in command.commands:
            check_repeats(command.commands[arguments[0]], arguments[1:])
        return
    options = [p for p in command.params if isinstance(p, click.Option) and not p.is_flag]
    gathering = click.Command(None, params=[_gathering(option) for option in options])
    given = gathering.make_context(
        None, list(arguments), resilient_parsing=True, ignore_unknown_options=True
    ).params
    for option in options:
        if option.multiple or len(set(given.get(str(option.name)) or ())) < 2:
            continue
        if option.name in _SETTINGS or command.name == "serve":
            note(f"Warning: {option.opts[0]} is given more than once, and the last one counts.")
        else:
            raise click.UsageError(f"{option.opts[0]} takes one value, and is given several.")


def _gathering(option: click.Option) -> click.Option:
    """The same option, which keeps every value as text."""
    return click.Option([*option.opts, str(option.name)], multiple=True, nargs=option.nargs)
