"""The mix: which requests a cloud is likely to get, judged by the consumers that it has."""

from collections import Counter
from collections.abc import Iterable

from placement.errors import Invalid
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Group, Query
from placement.model.queries.writer import query_text
from placement.model.rules import Workload, adds_up

Mix = tuple[tuple[str, int], ...]
"""Query strings in sorted order, each with the number of consumers that stand for it."""

# These bound the work that one odd consumer can add to every claim.
_MOST_GROUPS = 64
_LONGEST_QUERY = 4000


def mix_of(requests: Iterable[str | None]) -> Mix:
    return tuple(sorted(Counter(filter(None, requests)).items()))


def request_like(consumer: Workload) -> str | None:
    """Its remembered query, or else one for the same amounts from as many providers."""
    remembered = consumer.rules.query
    if remembered and (query := parsed(remembered)) and adds_up(query, consumer.allocations):
        return remembered
    shares = sorted(sorted(resources.items()) for resources in consumer.allocations.values())
    groups = tuple(Group(str(number), dict(share)) for number, share in enumerate(shares, 1))
    text = query_text(Query(groups, isolate=True))
    return text if parsed(text) else None


def parsed(text: str) -> Query | None:
    """None for a query that is too large to learn from."""
    if len(text) > _LONGEST_QUERY:
        return None
    try:
        return parse_query(split_query(text), _MOST_GROUPS)
    except Invalid:
        return None
