"""`placement`. A command's module is imported only when it is called, so that help is quick."""

import difflib
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

import click

from placement.cli.display import Failure, note

# Each is `command` in the module of its name under `commands`, with `_` for `-`.
_TASKS = {
    "Run the service": {
        "serve": "Run the service, with no configuration if need be.",
    },
    "Describe the cloud": {
        "apply": "Make the providers match a file.",
        "export": "Print the providers as a file for apply.",
        "aggregate": "List aggregates, and give them names.",
        "flavor": "Save requests under names.",
        "nova": "Learn aggregates, flavors and servers' rules from Nova.",
    },
    "See what is there": {
        "tree": "Show hosts with their usage.",
        "capacity": "Show how full the cloud is.",
        "headroom": "Count how many more of each saved flavor fit.",
        "what-if": "Compare the cloud with what a file for apply would make of it.",
        "consumers": "List who holds what.",
        "history": "List who changed what.",
    },
    "Place work": {
        "explain": "Say why a request does or does not fit.",
        "fit": "Count how many more of a request fit.",
        "claim": "Choose hosts and allocate in one step.",
        "quota": "Limit what claims may give to a project.",
        "token": "Give a team or a program a token of its own.",
    },
    "Maintain and repair": {
        "disable": "Have nothing more placed on some hosts.",
        "enable": "Let disabled hosts take work again.",
        "drain": "Plan moving everything off some hosts.",
        "roll": "Take hosts through maintenance in turn, with Nova.",
        "make-room": "Plan the fewest moves after which a request fits.",
        "consolidate": "Plan emptying hosts, to power them off.",
        "rebalance": "Plan mending over-commits and evening out hosts.",
        "start-wave": "Claim the moves of one wave of a saved plan.",
        "survival": "Say whether a host, rack or zone could be lost.",
        "rules": "Say what consumers need, for plans to obey.",
        "audit": "Find over-commits, leaks and other trouble.",
    },
}
_COMMANDS = [name for commands in _TASKS.values() for name in commands]

# These say how a command works, and not what it works on. A wrapper script may set them and
# let its caller override them, so the last one counts.
_SETTINGS = {
    *("url", "token", "os_cloud", "limit", "strategy"),
    *("ttl", "hold", "wait", "timeout", "every", "min_age"),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"placement.cli.commands.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            for nearest in difflib.get_close_matches(args[0].lower(), _COMMANDS, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest}?")
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            check_repeats(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        """Click and Python would end all of these with 1, which a script reads as no room."""
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, click.Abort):
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            _discard_output()
            sys.exit(128 + signal.SIGPIPE)
        except OSError as error:
            _discard_output()
            raise Failure(str(error)) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        formatter.write_paragraph()
        formatter.write_heading("Commands")
        for task, commands in _TASKS.items():
            formatter.write(f"\n {task}\n")
            with formatter.indentation():
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])


def _discard_output() -> None:
    """Python flushes once more as it ends, and would fail again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="placement-service", message="%(version)s")
def main() -> None:
    """Run a placement service, or look after one.

    Exit status: 0 for success, 1 for "does not fit", 2 for an error.

    \b
    Examples:
      placement serve --demo
      placement tree
      placement explain --resource VCPU=4 --resource VGPU=1
    """


def check_repeats(command: click.Command, arguments: Sequence[str]) -> None:
    """Refuse an option that takes one value and is given several. Click would keep the last."""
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
