"""`placement nova`"""

import json
from collections.abc import Sequence
from time import monotonic, sleep
from typing import IO

import click

from placement.cli import display
from placement.cli.display import Failure
from placement.cli.files import name_of, read_text
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import period
from placement.cli.syncing import asking_nova, sync
from placement.client import Client, Error, Json
from placement.errors import SetupError, listed
from placement.model.aggregates import ZONE
from placement.nova.deployment import read_cells, read_settings
from placement.text.spelling import counted, printable

_LARGEST_FILE = 2**24
# What the facts of a kind are about, where a person would count them.
_NOUNS = {"hosts": "host", "aggregates": "aggregate", "groups": "group", "servers": "server"}


@click.group()
def command() -> None:
    """Learn from Nova what it does not tell Placement.

    \b
    Examples:
      placement nova sync --os-cloud admin
    """


@command.command("sync")
@click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
@click.option("--every", type=period, metavar="DURATION", help="Repeat until stopped: 600, or 10m.")
@click.option(
    "--nova-conf",
    type=click.File("rb"),
    multiple=True,
    metavar="FILE",
    help="The scheduler's nova.conf, for its filters. It may repeat, and is remembered.",
)
@click.option(
    "--cells",
    type=click.File("rb"),
    metavar="FILE",
    help="What `nova-manage cell_v2 list_hosts` prints. It is remembered.",
)
@with_client
def sync_command(
    client: Client,
    as_json: bool,
    dry_run: bool,
    every: float | None,
    nova_conf: Sequence[IO[bytes]],
    cells: IO[bytes] | None,
) -> None:
    """Store what Nova knows of hosts, aggregates, flavors and servers, so that advice obeys it.

    It only reads from Nova, changes no allocation, never asks a question, and prints nothing if
    nothing has changed. With --every, a round that fails is reported and the next one is tried,
    and --json gives one round a line.

    \b
    Examples:
      placement nova sync --dry-run
      placement nova sync --every 10m
      nova-manage cell_v2 list_hosts | placement nova sync --cells - --nova-conf /etc/nova/nova.conf
    """
    try:
        settings = read_settings(map(_named_text, nova_conf)) if nova_conf else None
        by_host = read_cells(*_named_text(cells)) if cells else None
    except SetupError as error:
        raise Failure(printable(str(error))) from None
    while True:
        began = monotonic()
        try:
            with asking_nova() as compute:
                changes = sync(client, compute, dry_run=dry_run, settings=settings, cells=by_host)
            if not dry_run:  # Later rounds leave in place what another sync has been given.
                settings = by_host = None
            if as_json and every:
                click.echo(json.dumps(changes))
            elif as_json:
                display.print_json(changes)
            else:
                _show(changes)
        except (Failure, Error) as error:
            if every is None:
                raise
            display.note(f"Error: {error.message}")
        if every is None:
            return
        sleep(max(0, began + every - monotonic()))


@command.command("forget")
@with_client
def forget_command(client: Client, as_json: bool) -> None:
    """Forget all facts of Nova's, with its settings and its cells.

    Names of aggregates, saved flavors and consumers' rules stay.

    \b
    Examples:
      placement nova forget
    """
    client.forget_facts()
    if as_json:
        display.print_json({"forgotten": True})


def _named_text(file: IO[bytes]) -> tuple[str, str]:
    return name_of(file), read_text(file, _LARGEST_FILE)


def _show(changes: Json) -> None:
    names = [
        f"{each['name']} (a zone)" if each["kind"] == ZONE else each["name"]
        for each in changes["aggregates"]
    ]
    saved, deleted = changes["saved_flavors"], changes["deleted_flavors"]
    forgotten, facts = changes["forgotten_aggregates"], changes["facts"]
    lines = [
        ("Named", "Would name", len(names), "aggregate", names),
        ("Forgot", "Would forget", len(forgotten), "aggregate", forgotten),
        ("Saved", "Would save", len(saved), "flavor", saved),
        ("Deleted", "Would delete", len(deleted), "flavor", deleted),
        ("Set the rules of", "Would set the rules of", changes["consumers"], "consumer", []),
    ]
    for did, would, count, noun, which in lines:
        if count:
            verb, details = would if changes["dry_run"] else did, listed(which)
            display.say(f"{verb} {counted(count, noun)}{details and ': '}{details}.")
    learnt = [counted(facts[kind], noun) for kind, noun in _NOUNS.items() if kind in facts]
    learnt += [f"Nova's {kind}" for kind in ("settings", "cells") if kind in facts]
    if learnt:
        verb = "Would update" if changes["dry_run"] else "Updated"
        display.say(f"{verb} the facts of {', '.join(learnt)}.")
    # What is skipped is skipped every time, and cron would mail it every time.
    if changes["dry_run"] or learnt or any(count for _, _, count, _, _ in lines):
        for what, why in changes["skipped"].items():
            display.note(f"Skipped the {what}: {why}")
