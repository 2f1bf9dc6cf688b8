"""Whether a cloud has outgrown its searches' limit, which then hides hosts from a scheduler."""

import contextlib
import dataclasses
from typing import NamedTuple

from placement import engine
from placement.errors import Invalid, TooComplex
from placement.model.limits import Limits
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Query
from placement.services.mirror import Mirror
from placement.store.db.database import Database
from placement.store.usage import searches

_SEARCHES_READ = 50
_SEARCHES_TRIED = 5


class Outgrown(NamedTuple):
    limit: int
    is_assumed: bool
    """No search has been seen, so the limit is that of the assumed one."""
    needed: int
    is_varied: bool


def outgrown_limit(
    database: Database, mirror: Mirror, limits: Limits, cap: int, assumed: str, varied: bool
) -> Outgrown | None:
    """Repeats a few of the latest searches, or else the `assumed` one.

    `cap` is `max_allocation_candidates`.
    """
    seen = database.read_autocommit(searches.latest, _SEARCHES_READ)
    queries = []
    for text in dict.fromkeys(seen or [assumed]):
        with contextlib.suppress(Invalid):  # The limit on groups may have been lowered since.
            queries.append(parse_query(split_query(text), limits.max_query_groups).capped(cap))
    # Only the limit in force counts, so that raising it ends the finding with the next search.
    current = [query for query in queries if query.limit == queries[0].limit]
    # Each gets a share, so that together they cost no more than one search may.
    share = dataclasses.replace(limits, max_search_steps=limits.max_search_steps // _SEARCHES_TRIED)
    with mirror.current() as index:
        for query in sorted(current, key=_size)[:_SEARCHES_TRIED]:
            with contextlib.suppress(Invalid, TooComplex):
                if not query.limit or query.limit >= len(index):
                    continue
                if (needed := engine.limit_needed(index, query, share, varied)) > query.limit:
                    return Outgrown(query.limit, not seen, needed, varied)
    return None


def _size(query: Query) -> int:
    """The smallest requests fit the most hosts, so they are tried first."""
    return query.amounts.total()
