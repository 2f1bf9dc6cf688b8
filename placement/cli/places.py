"""What the commands that place consumers have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli.display import amounts, table
from placement.cli.options import Option
from placement.model.claim import Strategy

DEFAULT_OWNER = "admin"

project_option = click.option(
    "--project",
    envvar="OS_PROJECT_ID",
    metavar="ID",
    help=f"The project that holds it.  [default: a team's own, or else {DEFAULT_OWNER}]",
)
user_option = click.option(
    "--user",
    envvar="OS_USER_ID",
    metavar="ID",
    help=f"The user that holds it.  [default: {DEFAULT_OWNER}]",
)


def strategy_option(default: Strategy = Strategy.SPREAD) -> Option:
    return click.option(
        "--strategy",
        type=click.Choice([strategy.value for strategy in Strategy]),
        default=default.value,
        show_default=True,
        help="Take the emptiest hosts, the fullest that fit, or those that waste the least.",
    )


def show_places(places: Sequence[Mapping[str, Any]]) -> None:
    rows = ((place["consumer"], place["host"]["name"], _held(place)) for place in places)
    table(["Consumer", "Host", "Resources"], rows)


def _held(place: Mapping[str, Any]) -> str:
    if place.get("outcome", "confirmed") != "confirmed":
        return f"({place['outcome']})"
    if place.get("detached"):
        return "(lost)" if place.get("lost") else "(detached)"
    parts = [summed(place["allocations"])] if place["allocations"] else []
    if place.get("promised"):
        lacking = f", but still lacks {summed(place['lacking'])}" if place["lacking"] else ""
        parts.append(f"{summed(place['promised'])} (promised{lacking})")
    return " and ".join(parts) or "(nothing)"


def summed(allocations: Mapping[str, Any]) -> str:
    """`MEMORY_MB 4 GiB, VCPU 2`, over all providers."""
    total: Counter[str] = Counter()
    for allocation in allocations.values():
        total.update(allocation["resources"])
    return amounts(total)


def described_losses(loses: Mapping[str, Sequence[str]], names: Mapping[str, str]) -> str:
    """`CUSTOM_GEN5, aggregate fast, pool ceph-a`"""
    aggregates = [f"aggregate {names.get(uuid, uuid)}" for uuid in loses["aggregates"]]
    pools = [f"pool {names.get(uuid, uuid)}" for uuid in loses["pools"]]
    return ", ".join([*loses["traits"], *aggregates, *pools])
