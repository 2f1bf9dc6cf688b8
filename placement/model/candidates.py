"""The answer to a search for allocation candidates."""

from typing import NamedTuple

from placement.model.claim import Strategy

VARIED = "varied"
# The values of `[placement] candidate_order`, each with the strategy that ranks hosts for it.
ORDERS: dict[str, Strategy | None] = {
    VARIED: None,
    "oldest": None,
    "emptiest": Strategy.SPREAD,
    "fullest": Strategy.PACK,
    "least_waste": Strategy.LEAST_WASTE,
}


class ReplyFormat(NamedTuple):
    """What a reply shows. The defaults show everything."""

    keyed_allocations: bool = True
    traits: bool = True
    all_classes: bool = True
    whole_trees: bool = True
    mappings: bool = True


class Candidates(NamedTuple):
    body: bytes
    """The reply, as JSON."""
    found: int
    truncated: bool
    """A limit of ours ended the search, so there may be more."""
