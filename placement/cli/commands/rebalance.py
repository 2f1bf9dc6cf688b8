"""`placement rebalance`"""

import click

from placement.cli.options.connection import with_client
from placement.cli.options.selection import with_selection
from placement.cli.planning import PlanKind, Planning, moves_in_waves, run_plan, with_planning
from placement.cli.pursuing.pursuit import Goal, Pursuit
from placement.cli.pursuing.session import Session
from placement.client import Client, Json
from placement.client.plans import PlanOptions
from placement.model.plan import DEFAULT_MIN_GAIN
from placement.model.selection import Selection

# Shares are compared as they are shown.
_SLACK = 0.005


@click.command()
@with_selection
@click.option(
    "--min-gain",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help=f"Lower no host by less than this share.  [default: {DEFAULT_MIN_GAIN}]",
)
@with_planning()
@with_client
def command(
    client: Client,
    as_json: bool,
    selection: Selection | None,
    min_gain: float | None,
    planning: Planning,
) -> None:
    """Plan mending over-commits, and then lowering the fullest hosts. Only --nova writes.

    Consumers move among the selected hosts, which are all by default, unless --to says where.
    Exits with 1 if an over-commit would be left.

    \b
    Examples:
      placement rebalance
      placement rebalance --in rack3 --min-gain 0.1 --max-moves 10
    """
    among = selection.as_json() if selection else None

    def make(options: PlanOptions) -> Json:
        return client.rebalance(among, min_gain=min_gain, **options)

    def goal(session: Session, agreed: Json) -> Goal:
        def shortfall(pursuit: Pursuit) -> str | None:
            last = pursuit.last_plan
            if last["stranded"]:
                return "An over-commit or a broken rule is left."
            if last["before"] > agreed["after"] + _SLACK and (
                pursuit.has_setbacks or last["moves"]
            ):
                return (
                    f"The fullest host is at {last['before']:.0%}, and not {agreed['after']:.0%}."
                )
            return None

        return Goal(make, shortfall=shortfall)

    kind = PlanKind("Planning to even out the hosts", make, _headline, goal)
    run_plan(client, as_json, planning, kind)


def _headline(plan: Json) -> str:
    fullest = f"The fullest host is at {plan['before']:.0%}"
    if not plan["moves"]:
        return f"{fullest}. No move was found that would help."
    return f"{fullest}, and at {plan['after']:.0%} after {moves_in_waves(plan)}."
