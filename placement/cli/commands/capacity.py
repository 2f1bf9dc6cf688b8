"""`placement capacity`"""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import member_of_option, trait_option
from placement.client import Client
from placement.text.spelling import counted

_FIGURES = {
    "used": ">Used",
    "free": ">Free",
    "capacity": ">Capacity",
    "largest_free": ">Largest free",
    "total": ">Total",
    "reserved": ">Reserved",
}
_NONE_FREE = {"free": 0, "largest_free": 0}


@click.command()
@member_of_option
@trait_option
@click.option("--by", metavar="KIND", help="Add a table for each aggregate of this kind.")
@click.option("--by-aggregate", is_flag=True, help="Add a table for every aggregate.")
@with_client
def command(
    client: Client,
    as_json: bool,
    member_of: Sequence[str],
    trait: Sequence[str],
    by: str | None,
    by_aggregate: bool,
) -> None:
    """Show how full the cloud is.

    Capacity is (total - reserved) * allocation_ratio. "Largest free" is the most that one
    provider would grant at once. What is free on disabled hosts is pointed out below the table.

    \b
    Examples:
      placement capacity
      placement capacity --in east --by rack
      placement capacity --trait '!CUSTOM_RETIRING'
    """
    if by and by_aggregate:
        raise click.UsageError("Give --by or --by-aggregate, and not both.")
    reply = client.capacity(
        member_of=member_of, trait=trait, by="aggregate" if by_aggregate else by
    )
    if as_json:
        display.print_json(reply)
        return
    words = "disabled or down" if reply["down"] else "disabled"
    _show("", reply, words)
    for uuid, sums in reply.get("aggregates", {}).items():
        display.say()
        _show(
            f"{sums.get('kind', 'aggregate').capitalize()} {sums.get('name', uuid)}: ", sums, words
        )
    display.note_sync_age(reply)


def _show(title: str, sums: Mapping[str, Any], words: str) -> None:
    closed = sums["hosts"] - sums.get("enabled", sums)["hosts"]
    remark = f", {closed:,} {words}" if closed else ""
    display.say(title + counted(sums["hosts"], "host") + remark)
    rows = [
        [
            name,
            display.bar(figures["used"], figures["capacity"]),
            *(display.amount(name, figures[key]) for key in _FIGURES),
        ]
        for name, figures in sums["resources"].items()
    ]
    if rows:
        display.table(["Class", "In use", *_FIGURES.values()], rows)
    if promised := {name: n for name, each in sums["resources"].items() if (n := each["promised"])}:
        display.say(f"Promised, and so not free: {display.amounts(promised)}.")
    if "enabled" in sums:
        for name, figures in sums["resources"].items():
            _remark_on_disabled(
                name, figures, sums["enabled"]["resources"].get(name, _NONE_FREE), words
            )


def _remark_on_disabled(
    name: str, every: Mapping[str, int], enabled: Mapping[str, int], words: str
) -> None:
    if unusable := every["free"] - enabled["free"]:
        figures = (unusable, every["free"], enabled["largest_free"])
        part, whole, largest = (display.amount(name, figure) for figure in figures)
        display.say(
            f"{words.capitalize()} hosts have {part} of the {whole} free {name}; "
            f"Nova can get at most {largest} in one allocation."
        )
