"""What the commands that print lists share."""

import itertools
import sys
from typing import Any

import click

from placement.cli import display
from placement.cli.client import Client

LONGEST_PAGE = 1000

limit_option = click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Show at most this many; 0 is all.  [default: 100 on a terminal, else all]",
)
member_of_option = click.option(
    "--member-of", multiple=True, metavar="UUID", help="In this aggregate; !UUID is not."
)


def fetch(client: Client, path: str, key: str, limit: int | None, **query: object) -> list[Any]:
    """A list's first items. A script gets them all, unless it gives a limit."""
    if limit is None:
        limit = 100 if sys.stdout.isatty() else 0
    if not limit:
        return list(client.pages(path, key, limit=LONGEST_PAGE, **query))
    items = client.pages(path, key, limit=min(limit + 1, LONGEST_PAGE), **query)
    found = list(itertools.islice(items, limit + 1))
    if len(found) > limit:
        display.note(f"Only {limit:,} of the {key} are shown; --limit 0 shows all.")
    return found[:limit]
