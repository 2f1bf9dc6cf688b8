"""Printing where consumers were placed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from placement.cli.display import amount, table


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
