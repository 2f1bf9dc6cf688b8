"""What the commands that place consumers have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli.display import amount, table
from placement.model.claim import Strategy

strategy_option = click.option(
    "--strategy",
    type=click.Choice([strategy.value for strategy in Strategy]),
    default=Strategy.SPREAD.value,
    show_default=True,
    help="Take the emptiest hosts, or the fullest that fit.",
)


def show_places(places: Sequence[Mapping[str, Any]]) -> None:
    table(
        ["Consumer", "Host", "Resources"],
        (
            (
                place["consumer"],
                place["host"]["name"],
                "(detached)" if place.get("detached") else summed(place["allocations"]) or "(used)",
            )
            for place in places
        ),
    )


def summed(allocations: Mapping[str, Any]) -> str:
    """`MEMORY_MB 4 GiB, VCPU 2`, over all providers."""
    amounts: Counter[str] = Counter()
    for allocation in allocations.values():
        amounts.update(allocation["resources"])
    return ", ".join(f"{name} {amount(name, count)}" for name, count in sorted(amounts.items()))
