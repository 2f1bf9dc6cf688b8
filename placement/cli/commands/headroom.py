"""`placement headroom`"""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import click

from placement.cli import display
from placement.cli.display import Failure
from placement.cli.options.connection import with_client
from placement.client import Client, Json
from placement.errors import listed, quoted
from placement.text.spelling import printable, suggestion


@click.command("headroom")
@click.argument("patterns", metavar="[FLAVOR]...", nargs=-1)
@click.option("--by", metavar="KIND", help="Count in each aggregate of this kind, such as zone.")
@with_client
def command(client: Client, as_json: bool, patterns: Sequence[str], by: str | None) -> None:
    """Count how many more of each saved flavor fit on enabled hosts.

    Each figure supposes that nothing else is placed. FLAVOR may have * in it.

    \b
    Examples:
      placement headroom
      placement headroom --by zone
      placement headroom 'gpu.*' --by rack
    """
    reply = client.headroom(by=by)
    rows = _matching(reply["rows"], patterns) if patterns else reply["rows"]
    if as_json:
        display.print_json({**reply, "rows": rows})
        return
    if not rows:
        display.note("No flavors. `placement flavor save` and `placement nova sync` add some.")
        return
    _show(rows, by)
    if any(display.mark(row) == "+" for row in rows):
        display.note("A + means that at least so many fit.")
    if unknown := dict.fromkeys(each for row in rows for each in row["unknown"]):
        display.note(f"A ? means that fewer may fit. Not checked: {listed(unknown)}.")
    if more := max(row["promised"] for row in rows):
        until = f", until {reply['promised_until']}" if reply.get("promised_until") else ""
        display.note(
            f"Up to {more:,} more of a flavor would fit, but that room is promised{until}."
        )
    display.note_left_out(rows)
    display.note_sync_age(reply)
    if reply["truncated"]:
        display.note("Some counts were cut short by a limit. `placement fit` counts one in full.")


def _matching(rows: Sequence[Json], patterns: Sequence[str]) -> list[Json]:
    names, wanted = {row["flavor"] for row in rows}, set()
    for pattern in patterns:
        if not (found := {name for name in names if name == pattern or fnmatchcase(name, pattern)}):
            advice = suggestion(pattern, names)
            raise Failure(f"No saved flavor matches {quoted(pattern)}.{advice}")
        wanted |= found
    return [row for row in rows if row["flavor"] in wanted]


def _show(rows: Sequence[Json], by: str | None) -> None:
    """Whichever are fewer, the flavors or the aggregates, become the columns."""
    counts: dict[str, dict[str, str]] = {}
    for row in rows:
        place = row["aggregate"]["name"] if by else "More fit"
        counts.setdefault(row["flavor"], {})[place] = f"{row['count']:,}{display.mark(row)}"
    title, places = "Flavor", list(counts[rows[0]["flavor"]])
    if by and len(places) > max(len(counts), 4):
        title = by.capitalize()
        counts = {place: {name: each[place] for name, each in counts.items()} for place in places}
    columns = next(iter(counts.values()))
    lines = [[name, *each.values()] for name, each in counts.items()]
    display.table([title, *(f">{printable(name)}" for name in columns)], lines)
