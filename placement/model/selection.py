"""Choosing hosts by their names, aggregates and traits."""

import re
from typing import NamedTuple

from placement.errors import listed
from placement.model.aggregates import AggregateNames
from placement.model.queries.parameters import Grammar, parse_member_of, parse_required
from placement.model.queries.query import Condition

MOST_SELECTED = 10_000
"""Names in one selection."""


class Selection(NamedTuple):
    """Hosts, as a user described them. Every part must hold, so one with no parts is all hosts.

    A host has a trait, or is in an aggregate, if any provider of its tree is.
    """

    hosts: tuple[str, ...] = ()
    """Names, UUIDs or shell patterns such as `r03-*`. A host must match one of them."""
    member_of: tuple[str, ...] = ()
    """Each is written as a `member_of` of a query, and may have names: `!in:rack1,rack2`."""
    traits: tuple[str, ...] = ()
    """Each is written as a `required` of a query: `!CUSTOM_GPU`."""

    def aggregate_condition(self, names: AggregateNames) -> Condition:
        return parse_member_of([names.resolve_member_of(v) for v in self.member_of], Grammar())

    def trait_condition(self) -> Condition:
        return parse_required(self.traits, Grammar())

    def as_json(self) -> dict[str, list[str]]:
        """As the API takes it."""
        return {key: list(values) for key, values in self._asdict().items() if values}

    def __str__(self) -> str:
        """For a message: `hosts r03-*; member_of rack3`."""
        parts = (f"{key} {listed(values)}" for key, values in self.as_json().items())
        return "; ".join(parts) or "all hosts"


def as_required(traits: str) -> str:
    """Traits may be typed in any letter case, but the operator `in:` is in lower case."""
    return re.sub("^IN:", "in:", traits.strip().upper())
