"""What Nova would ask of Placement to move a server.

That follows from its flavor and its image. A remembered search is evidence of the rest, such as
its ports, and its zone and its project's hosts are never taken from there.
"""

import functools
import sys
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from placement.errors import Invalid
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Condition, Group, Query
from placement.model.rules import QuerySource, Rules
from placement.nova.filters import Filters
from placement.nova.flavor import Flavor, Image
from placement.nova.translation import translate


class ServerQuery(NamedTuple):
    """What Nova would ask of Placement for a server, as far as that is known."""

    query: Query | None
    is_searched: bool = False
    """It is a search that Nova made for the server as it now is."""
    is_whole: bool = False
    """Nothing of its image or its ports is missing."""
    is_as_stored: bool = False
    """The query in its rules is still good, though it may be added to."""
    was_confined: bool = False
    """That search kept it to its project's aggregates."""


def server_query(
    filters: Filters,
    flavor: Flavor,
    image: Image,
    held: Counter[str],
    stored: Rules,
    *,
    resize_undone: bool,
    has_ports: bool,
    zone: str | None,
) -> ServerQuery:
    seen, source, was_confined = _parsed(stored.query), stored.source, False
    if seen and source is QuerySource.SEARCH:
        clauses = _unsuffixed(seen).aggregates.clauses
        was_confined = any(filters.are_projects_own(each, zone) for each in clauses)
        networks = Condition(tuple(c for c in clauses if not filters.are_zones_or_projects(c)))
        seen = _with_unsuffixed(replace(seen, limit=None), aggregates=networks, in_tree=None)
        if seen.amounts == held and not resize_undone and _has_traits_of(seen, flavor):
            return ServerQuery(
                filters.with_image_traits(seen, image), True, True, True, was_confined
            )
    own = own_query(flavor, image, held)
    is_given = seen is not None and source is not QuerySource.SEARCH and seen.amounts == held
    if own is None:
        return ServerQuery(seen if is_given else None, is_as_stored=True)
    is_whole = image.is_whole and own.amounts == held
    is_whole &= not (has_ports and filters.has_routed_networks)
    if seen and is_given:
        query = _with_conditions_of(seen, own)
        is_whole &= query.groups == _with_conditions_of(own, own).groups
    else:
        query = _fitted(_with_ports_of(own, seen) if seen else own, held)
    return ServerQuery(
        filters.with_image_traits(query, image), False, is_whole, is_given, was_confined
    )


def own_query(flavor: Flavor, image: Image, held: Counter[str]) -> Query | None:
    """Nova does not always show that a server boots from a volume, but what it holds does."""
    queries = [_translated(each, image) for each in (flavor, flavor.without_root_disk())]
    fitting = (q for q in queries if q and q.amounts["DISK_GB"] == held["DISK_GB"])
    return next(fitting, queries[0])


@functools.lru_cache(4096)
def _translated(flavor: Flavor, image: Image) -> Query | None:
    try:
        return translate(flavor, image).query
    except Invalid:
        return None


def _parsed(text: str | None) -> Query | None:
    try:
        return parse_query(split_query(text), sys.maxsize) if text else None
    except Invalid:
        return None


def _unsuffixed(query: Query) -> Group:
    return next((group for group in query.groups if not group.suffix), Group())


def _with_unsuffixed(query: Query, **changes: Any) -> Query:
    groups = tuple(g if g.suffix else replace(g, **changes) for g in query.groups)
    return replace(query, groups=groups)


def _has_traits_of(query: Query, flavor: Flavor) -> bool:
    traits = _unsuffixed(query).traits
    asked = {f"trait:{name}": "required" for clause in traits.clauses for name in clause}
    asked |= {f"trait:{name}": "forbidden" for name in traits.forbidden}
    return all(
        asked.get(key) == value
        for key, value in flavor.extra_specs.items()
        if key.startswith("trait:") and value in ("required", "forbidden")
    )


def _with_conditions_of(query: Query, own: Query) -> Query:
    traits = Condition.all_of([_unsuffixed(own).traits, _unsuffixed(query).traits])
    root_traits = Condition.all_of([own.root_traits, query.root_traits])
    return _with_unsuffixed(replace(query, root_traits=root_traits), traits=traits)


def _with_ports_of(own: Query, seen: Query) -> Query:
    """A search for another flavor is still evidence of the server's ports and networks."""
    taken = {group.suffix for group in own.groups}
    # Nova names such a group by a UUID, where a flavor gives a number or a word.
    more = [g for g in seen.groups if len(g.suffix) >= 36 and g.suffix not in taken]
    kept = {group.suffix for group in more}
    subtrees = tuple(each for each in seen.same_subtrees if each <= kept)
    query = replace(own, groups=(*own.groups, *more), same_subtrees=subtrees)
    return _with_unsuffixed(query, aggregates=_unsuffixed(seen).aggregates)


def _fitted(query: Query, held: Counter[str]) -> Query:
    """The same conditions, on the amounts that the server really holds."""
    if (amounts := query.amounts) == held:
        return query
    if all(held[name] == amount for name, amount in amounts.items()):
        others = sorted(held.keys() - amounts.keys())
        more = [Group(f"_held{n}", {name: held[name]}) for n, name in enumerate(others)]
        return replace(query, groups=(*query.groups, *more), isolate=False)
    group = replace(_unsuffixed(query), resources=dict(sorted(held.items())))
    return Query((group,), root_traits=query.root_traits)
