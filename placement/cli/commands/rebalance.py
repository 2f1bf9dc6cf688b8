"""`placement rebalance`"""

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import with_selection
from placement.cli.planning import PlanKind, Planning, moves_in_waves, run_plan, with_planning
from placement.cli.pursuing.pursuit import Goal, Pursuit
from placement.cli.pursuing.session import Session
from placement.client import Client, Json
from placement.client.plans import PlanOptions
from placement.errors import listed
from placement.model.plan import DEFAULT_MIN_GAIN
from placement.model.selection import Selection
from placement.text.spelling import counted

# Shares are compared as they are shown.
_SLACK = 0.005


@click.command()
@with_selection
@click.option(
    "--min-gain",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help=f"The least fall that is worth a plan.  [default: {DEFAULT_MIN_GAIN}]",
)
@click.option("--mend-only", is_flag=True, help="Mend what is wrong, and even nothing out.")
@with_planning()
@with_client
def command(
    client: Client,
    as_json: bool,
    selection: Selection | None,
    min_gain: float | None,
    mend_only: bool,
    planning: Planning,
) -> None:
    """Plan mending broken rules, promises and over-commits, and then lowering the fullest hosts.

    Consumers move among the selected hosts, which are all by default, unless --to says where.
    Only --nova writes. Exits with 1 if any of those would be left.

    \b
    Examples:
      placement rebalance
      placement rebalance --in rack3 --min-gain 0.1 --max-moves 10
    """
    among = selection.as_json() if selection else None

    def make(options: PlanOptions) -> Json:
        return client.rebalance(among, min_gain=min_gain, mend_only=mend_only or None, **options)

    def goal(session: Session, agreed: Json) -> Goal:
        def shortfall(pursuit: Pursuit) -> str | None:
            last = pursuit.last_plan
            if last["stranded"]:
                return "An over-commit, or a broken rule or promise, is left."
            # A host whose servers Nova has refused to move is fixed now, and still counts.
            known = {host["uuid"] for host in agreed["fixed"]}
            stuck = (host["fullness"] for host in last["fixed"] if host["uuid"] not in known)
            fullest = max([last["before"], *stuck])
            if fullest > agreed["after"] + _SLACK and (pursuit.has_setbacks or last["moves"]):
                return f"The fullest host is at {fullest:.0%}, and not {agreed['after']:.0%}."
            return None

        return Goal(make, shortfall=shortfall)

    kind = PlanKind(
        "Planning to even out the hosts",
        make,
        _mending if mend_only else _headline,
        goal,
        _show_fixed,
    )
    run_plan(client, as_json, planning, kind)


def _mending(plan: Json) -> str:
    if count := plan["mending_moves"]:
        return f"{counted(count, 'move')} would mend broken rules, promises or over-commits."
    return "No move mends what is wrong." if plan["stranded"] else "There is nothing to mend."


def _headline(plan: Json) -> str:
    host = "host that moves can lower" if plan["fixed"] else "host"
    before, after = f"{plan['before']:.0%}", f"{plan['after']:.0%}"
    if before == after and plan["before"] != plan["after"]:
        before, after = f"{plan['before']:.2%}", f"{plan['after']:.2%}"
    fullest, moves = f"The fullest {host} is at {before}", moves_in_waves(plan)
    mends = counted(plan["mending_moves"], "move")
    mending = f" That includes {mends} to mend what is wrong." if plan["mending_moves"] else ""
    if not plan["moves"]:
        return f"{fullest}. No move was found that would help."
    if before != after:
        return f"{fullest}, and at {after} after {moves}.{mending}"
    if len(plan["moves"]) == plan["mending_moves"]:
        return f"{fullest}. {_mending(plan)}"
    were, are = plan["fullest_before"], plan["fullest_after"]
    return f"{were:,} hosts are at {before}, and {are:,} after {moves}.{mending}"


def _show_fixed(plan: Json) -> None:
    if fixed := plan["fixed"]:
        hosts = listed(f"{host['name']} ({host['fullness']:.0%})" for host in fixed)
        display.say()
        display.say(f"No move can lower {hosts}.")
