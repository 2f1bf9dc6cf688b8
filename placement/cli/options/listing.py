"""What the commands that print lists share."""

import sys
from collections.abc import Callable, Iterable

import click

from placement.cli import display
from placement.client import Json

limit_option = click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Show at most this many; 0 is all.  [default: 100 on a terminal, else all]",
)


def fetch(
    items: Callable[..., Iterable[Json]], noun: str, limit: int | None, **filters: object
) -> list[Json]:
    """The first items of one of the client's lists. A script gets all, unless it gives a limit."""
    if limit is None:
        limit = 100 if sys.stdout.isatty() else 0
    if not limit:
        return list(items(**filters))
    found = list(items(limit=limit + 1, **filters))
    if len(found) > limit:
        display.note(f"Only {limit:,} of the {noun} are shown; --limit 0 shows all.")
    return found[:limit]
