"""The queries by which a consumer is moved. None of them takes a disabled host."""

import dataclasses
import functools
import sys
from collections import Counter

from placement.engine.place.source import Source
from placement.model.claim import Request
from placement.model.errors import Invalid
from placement.model.names import DISABLED_TRAIT
from placement.model.parameters import split_query
from placement.model.query import Condition, Query
from placement.model.query_parser import parse_query
from placement.model.query_writer import query_text
from placement.model.rules import held_by_class

Amounts = tuple[tuple[str, int], ...]

# Remembered queries can be long, so only this many are kept parsed.
_MOST_PARSED = 256
_ENABLED = f"root_required=!{DISABLED_TRAIT}"


def remembered_query(text: str) -> Query | None:
    """Less `limit` and `in_tree`, which were about the search and not about the consumer."""
    try:
        query = _parsed(text).query
    except Invalid:
        return None
    groups = tuple(dataclasses.replace(group, in_tree=None) for group in query.groups)
    return dataclasses.replace(query, groups=groups, limit=None)


def on_enabled_hosts(query: Query) -> Request:
    traits = Condition.all_of([query.root_traits, Condition(forbidden=frozenset([DISABLED_TRAIT]))])
    query = dataclasses.replace(query, root_traits=traits)
    return Request(query_text(query), query)


def same_shape(source: Source) -> Request:
    """A group for each provider that it uses."""
    groups = [f"resources{n}={_spelt(part.amounts)}" for n, part in enumerate(source.parts, 1)]
    classes = [name for part in source.parts for name, _ in part.amounts]
    # Two NUMA nodes, or two cards, stay two.
    policy = "isolate" if len(set(classes)) < len(classes) else "none"
    return _parsed("&".join([*groups, f"group_policy={policy}", _ENABLED]))


def any_shape(source: Source) -> Request:
    """Its amounts from any providers of one host, as a flavor asks. A pool's part stays whole."""
    classes = Counter(name for part in source.parts for name, _ in part.amounts)
    # A pool needs a group of its own only if another provider gives one of its classes too.
    apart = [p for p in source.parts if p.is_pool and any(classes[c] > 1 for c, _ in p.amounts)]
    loose = held_by_class({p.uuid: dict(p.amounts) for p in source.parts if p not in apart})
    groups = [f"resources={_spelt(tuple(sorted(loose.items())))}"] if loose else []
    groups += [f"resources{source.parts.index(p) + 1}={_spelt(p.amounts)}" for p in apart]
    return _parsed("&".join([*groups, *["group_policy=none"] * bool(apart), _ENABLED]))


def _spelt(amounts: Amounts) -> str:
    return ",".join(f"{name}:{amount}" for name, amount in amounts)


@functools.lru_cache(_MOST_PARSED)
def _parsed(text: str) -> Request:
    return Request(text, parse_query(split_query(text), sys.maxsize))
