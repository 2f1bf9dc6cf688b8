"""`placement capacity`"""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli import display, listing
from placement.cli.connecting import with_client
from placement.client import Client

_FIGURES = {
    "used": ">Used",
    "free": ">Free",
    "capacity": ">Capacity",
    "largest_free": ">Largest free",
    "total": ">Total",
    "reserved": ">Reserved",
}


@click.command()
@listing.member_of_option
@click.option("--by-aggregate", is_flag=True, help="Add a table for each aggregate.")
@with_client
def command(client: Client, as_json: bool, member_of: Sequence[str], by_aggregate: bool) -> None:
    """Show how full the cloud is.

    Capacity is (total - reserved) * allocation_ratio. "Largest free" is the most that one
    provider would grant at once.

    \b
    Examples:
      placement capacity
      placement capacity --by-aggregate
    """
    by = "aggregate" if by_aggregate else None
    reply = client.capacity(member_of=member_of, by=by)
    if as_json:
        display.print_json(reply)
        return
    _show("", reply)
    for uuid, sums in reply.get("aggregates", {}).items():
        display.say()
        _show(f"Aggregate {uuid}: ", sums)


def _show(title: str, sums: Mapping[str, Any]) -> None:
    display.say(title + display.counted(sums["hosts"], "host"))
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
