"""What the commands that print lists share."""

import sys
from collections.abc import Callable, Iterable

import click

from placement.cli import display
from placement.cli.options.selection import as_member_of, as_required
from placement.client import Json

limit_option = click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Show at most this many; 0 is all.  [default: 100 on a terminal, else all]",
)
member_of_option = click.option(
    "--member-of",
    "--in",
    "member_of",
    multiple=True,
    metavar="AGGREGATE",
    callback=lambda context, option, values: tuple(map(as_member_of, values)),
    help="Only hosts in this aggregate. A,B is either, and !A is not.",
)
trait_option = click.option(
    "--trait",
    multiple=True,
    metavar="TRAIT",
    callback=lambda context, option, values: tuple(map(as_required, values)),
    help="Only hosts with this trait; !TRAIT is without.",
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
