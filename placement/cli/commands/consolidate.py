"""`placement consolidate`"""

from collections import Counter

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import with_selection
from placement.cli.planning import Planning, finish, moves_in_waves, with_planning
from placement.client import Client, Json
from placement.model.claim import Strategy
from placement.model.selection import Selection


@click.command()
@with_selection
@with_planning(Strategy.PACK)
@with_client
def command(client: Client, as_json: bool, selection: Selection | None, planning: Planning) -> None:
    """Plan emptying as many hosts as possible, to power them off. Only --nova writes.

    Consumers move among the selected hosts, which are all by default, unless --to says where.

    \b
    Examples:
      placement consolidate
      placement consolidate --in zone-a --max-moves 20
    """
    with display.progress("Looking for hosts to empty"):
        plan = client.consolidate(selection.as_json() if selection else None, **planning.options)
    emptied = display.counted(len(plan["emptied"]), "host")
    headline = f"{emptied} can be emptied by {moves_in_waves(plan)}."
    if not plan["emptied"]:
        headline = "No host can be emptied."
    finish(as_json, planning, plan, headline, _show_emptied)


def _show_emptied(plan: Json) -> None:
    if plan["emptied"]:
        moves = Counter(move["source_host"]["uuid"] for move in plan["moves"])
        display.say()
        display.table(
            ["Emptied", ">Moves"], ((h["name"], moves[h["uuid"]]) for h in plan["emptied"])
        )
