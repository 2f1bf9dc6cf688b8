"""The queries by which a consumer is moved."""

import dataclasses
import functools
import sys
from collections import Counter

from placement.engine.filter.constraints import IsProvider
from placement.engine.filter.query import CompiledQuery
from placement.engine.place.demand import Variant
from placement.engine.place.source import Source
from placement.model.claim import Request
from placement.model.errors import Invalid
from placement.model.names import DISABLED_TRAIT
from placement.model.parameters import split_query
from placement.model.query import Condition
from placement.model.query_parser import parse_query
from placement.model.query_writer import query_text
from placement.model.rules import held_by_class

Amounts = tuple[tuple[str, int], ...]

# Remembered queries can be long, so only this many are kept parsed.
_MOST_PARSED = 256


@functools.lru_cache(_MOST_PARSED)
def remembered(text: str) -> Request | None:
    """Less what was about the search and not about the consumer: `limit`, `in_tree`, and that a
    host be enabled. That is one of the rules, and what is on a disabled host may stay."""
    try:
        query = _parsed(text).query
    except Invalid:
        return None

    def allowing(traits: Condition) -> Condition:
        return dataclasses.replace(traits, forbidden=traits.forbidden - {DISABLED_TRAIT})

    groups = tuple(
        dataclasses.replace(group, in_tree=None, traits=allowing(group.traits))
        for group in query.groups
    )
    query = dataclasses.replace(
        query, groups=groups, root_traits=allowing(query.root_traits), limit=None
    )
    return Request(query_text(query), query)


def same_shape(source: Source) -> Request:
    """A group for each provider that it uses."""
    groups = [f"resources{n}={_spelt(part.amounts)}" for n, part in enumerate(source.parts, 1)]
    classes = [name for part in source.parts for name, _ in part.amounts]
    # Two NUMA nodes, or two cards, stay two.
    policy = "isolate" if len(set(classes)) < len(classes) else "none"
    return _parsed("&".join([*groups, f"group_policy={policy}"]))


def just(source: Source) -> Variant:
    """These very providers."""
    request = same_shape(source)
    rows = [source.parts[int(pick.suffix) - 1].row for pick in CompiledQuery(request.query).picks]
    pools = tuple(part.row for part in source.parts if part.is_pool)
    return Variant(request, {n: (IsProvider(row),) for n, row in enumerate(rows)}, pools)


def any_shape(source: Source) -> Request:
    """Its amounts from any providers of one host, as a flavor asks. A pool's part stays whole."""
    classes = Counter(name for part in source.parts for name, _ in part.amounts)
    # A pool needs a group of its own only if another provider gives one of its classes too.
    apart = [p for p in source.parts if p.is_pool and any(classes[c] > 1 for c, _ in p.amounts)]
    loose = held_by_class({p.uuid: dict(p.amounts) for p in source.parts if p not in apart})
    groups = [f"resources={_spelt(tuple(sorted(loose.items())))}"] if loose else []
    groups += [f"resources{source.parts.index(p) + 1}={_spelt(p.amounts)}" for p in apart]
    return _parsed("&".join([*groups, *["group_policy=none"] * bool(apart)]))


def _spelt(amounts: Amounts) -> str:
    return ",".join(f"{name}:{amount}" for name, amount in amounts)


@functools.lru_cache(_MOST_PARSED)
def _parsed(text: str) -> Request:
    return Request(text, parse_query(split_query(text), sys.maxsize))
