"""`placement apply`"""

import functools
import json
import signal
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import click

from placement.cli import display
from placement.cli.applying import apply_diff, sources
from placement.cli.display import Failure
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import period
from placement.client import Client, Error, Refusal
from placement.text.spelling import printable

Reply = Mapping[str, Any]

_COLOURS = {"+": "green", "-": "red", "~": "yellow", ">": "cyan"}


class _DoesNotFit(Failure):
    exit_code = 1


@click.command()
@click.argument("file", required=False, type=click.Path(allow_dash=True, readable=False))
@click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
@click.option("--exec", "script", metavar="COMMAND", help="Apply what this shell command prints.")
@click.option("--every", type=period, metavar="DURATION", help="Repeat until stopped: 60, or 1m.")
@click.option(
    "--timeout",
    type=period,
    default="5m",
    show_default=True,
    metavar="DURATION",
    help="For COMMAND.",
)
@with_client
def command(
    client: Client,
    as_json: bool,
    file: str | None,
    dry_run: bool,
    script: str | None,
    every: float | None,
    timeout: float,
) -> None:
    """Make the providers match FILE, in one transaction.

    FILE is YAML or JSON, or - for standard input. Only what it names is touched, and allocations
    follow inventory that moves within a tree. From a script or cron, it prints nothing if nothing
    changes.

    \b
      providers:
        - name: cn1
          inventories: {VCPU: {total: 64, allocation_ratio: 4.0}, VGPU: null}
          traits: [CUSTOM_FAST, "!CUSTOM_SLOW"]
          children:
            - {name: cn1_gpu0, inventories: {VGPU: 4}}
        - {names: "r3-cn[01-20]", inventories: {MEMORY_MB: 512GiB}, aggregates: [rack3]}
        - {select: {member_of: [rack3]}, traits: [CUSTOM_GEN5]}
      aggregates:
        - {name: rack3, kind: rack}

    \b
    Examples:
      placement apply --dry-run hosts.yaml
      placement export | placement apply --url http://other:8778 --token TOKEN -
      placement apply --every 60 --exec ./count-licences.sh
    """
    if file is not None and script is None:
        source = "standard input" if file == "-" else file
        read = functools.partial(sources.from_file, file, source)
    elif script is not None and file is None:
        source = "the command's output"
        read = functools.partial(sources.from_command, script, source, timeout)
    else:
        raise click.UsageError("Give either FILE or --exec.")
    if every and file == "-":
        raise click.UsageError("Standard input can be read only once: use --exec with --every.")

    if every:
        _repeat(lambda: _send(client, read(), source, dry_run), every, as_json)
        return
    text = read()
    with display.progress("Working out the changes"):
        reply = _send(client, text, source, dry_run)
    if as_json:
        display.print_json(reply)
    elif reply["changed"] or reply["dry_run"] or sys.stdout.isatty():
        _show(reply)


def _send(client: Client, text: str, source: str, dry_run: bool) -> Reply:
    try:
        return sources.send(
            text, source, lambda body, is_flawed: client.apply(body, dry_run=dry_run or is_flawed)
        )
    except Refusal as refusal:
        if refusal.error.get("code") == "placement.inventory.inuse":
            raise _DoesNotFit(printable(refusal.message)) from None
        raise


def _repeat(report: Callable[[], Reply], seconds: float, as_json: bool) -> None:
    """Outlasts any failure, and says each only when it begins and when it ends."""
    trouble = None
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while True:
            due = time.monotonic() + seconds
            try:
                reply = report()
            except (Failure, Error) as failure:
                if failure.message != trouble:
                    click.echo(f"Will try again every {seconds:g} s: {failure.message}", err=True)
                trouble = failure.message
            else:
                if trouble:
                    click.echo("Reporting again.", err=True)
                trouble = None
                if reply["changed"] and as_json:
                    click.echo(json.dumps(reply))
                elif reply["changed"]:
                    _show(reply)
            time.sleep(max(0, due - time.monotonic()))
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGTERM, previous)


def _show(reply: Reply) -> None:
    lines = map(printable, apply_diff.lines(reply))
    click.echo("\n".join(click.style(line, _COLOURS.get(line.lstrip()[0])) for line in lines))
    for warning in reply["warnings"]:
        click.echo(f"Warning: {printable(warning['message'])}", err=True)
