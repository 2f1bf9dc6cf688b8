"""`placement rebalance`"""

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import with_selection
from placement.cli.planning import Planning, finish, moves_in_waves, with_planning
from placement.client import Client
from placement.model.plan import DEFAULT_MIN_GAIN
from placement.model.selection import Selection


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
    with display.progress("Planning to even out the hosts"):
        plan = client.rebalance(among, min_gain=min_gain, **planning.options)
    headline = f"The fullest host is at {plan['before']:.0%}"
    if plan["moves"]:
        headline += f", and at {plan['after']:.0%} after {moves_in_waves(plan)}."
    else:
        headline += ". No move was found that would help."
    finish(as_json, planning, plan, headline)
