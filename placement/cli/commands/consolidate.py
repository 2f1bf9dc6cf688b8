"""`placement consolidate`"""

from collections import Counter

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import selected_hosts, with_selection
from placement.cli.planning import PlanKind, Planning, moves_in_waves, run_plan, with_planning
from placement.cli.pursuing.pursuit import Goal
from placement.cli.pursuing.session import Session
from placement.client import Client, Json
from placement.client.plans import PlanOptions
from placement.errors import listed
from placement.model.claim import Strategy
from placement.model.selection import MOST_SELECTED, Selection
from placement.text.spelling import counted


@click.command()
@with_selection
@click.option(
    "--survive",
    metavar="host|KIND|none",
    help="Leave room for each such loss that is survived now.  [default: host]",
)
@with_planning(Strategy.PACK)
@with_client
def command(
    client: Client,
    as_json: bool,
    selection: Selection | None,
    survive: str | None,
    planning: Planning,
) -> None:
    """Plan emptying as many hosts as possible, to power them off. Only --nova writes.

    Consumers move among the selected hosts, which are all by default, unless --to says where.

    \b
    Examples:
      placement consolidate
      placement consolidate --in zone-a --max-moves 20 --survive rack
    """
    among = selection.as_json() if selection else None

    def make(options: PlanOptions) -> Json:
        return client.consolidate(among, survive=survive, **options)

    def goal(session: Session, agreed: Json) -> Goal:
        """Later plans empty no other hosts than those agreed to, and fill none that was idle."""
        emptied = [host["uuid"] for host in agreed["emptied"]]
        if not emptied:
            return Goal(lambda options: agreed)
        off = {*emptied, *(host["uuid"] for host in agreed.get("idle", ()))}
        staying = (
            host["uuid"] for host in selected_hosts(client, selection) if host["uuid"] not in off
        )
        used = (move["host"]["uuid"] for move in agreed["moves"])
        to = session.options["to"] or {
            "hosts": list(dict.fromkeys([*used, *staying]))[:MOST_SELECTED]
        }
        return Goal(
            lambda options: client.consolidate(
                {"hosts": emptied}, survive=survive, **options | {"to": to}
            ),
            session.services.hosts(agreed["emptied"]),
        )

    kind = PlanKind("Looking for hosts to empty", make, _headline, goal, _show_emptied)
    run_plan(client, as_json, planning, kind)


def _headline(plan: Json) -> str:
    if not plan["emptied"]:
        return "No host can be emptied."
    return f"{counted(len(plan['emptied']), 'host')} can be emptied by {moves_in_waves(plan)}."


def _show_emptied(plan: Json) -> None:
    if plan["emptied"]:
        moves = Counter(move["source_host"]["uuid"] for move in plan["moves"])
        display.say()
        display.table(
            ["Emptied", ">Moves"], ((h["name"], moves[h["uuid"]]) for h in plan["emptied"])
        )
    notes = []
    if kept := plan["kept_for_survival"]:
        hosts = counted(kept, "more host")
        notes.append(f"--survive none would empty {hosts}, and leave no room for a failure.")
    spare = [host["name"] for host in plan["spare"]]
    if idle := [host["name"] for host in plan["idle"] if host["name"] not in spare]:
        notes.append(f"Empty already: {listed(idle)}.")
    if spare:
        notes.append(f"Empty, but needed to survive a loss: {listed(spare)}.")
    if notes:
        display.say()
    for note in notes:
        display.say(note)
