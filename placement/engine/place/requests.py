"""The queries by which a consumer is moved, and whether a place meets one."""

import dataclasses
import functools
import sys
from collections import Counter
from collections.abc import Hashable

import numpy as np

from placement.engine.arrays import as_numbers
from placement.engine.filter.constraints import IsProvider
from placement.engine.filter.query import CompiledQuery
from placement.engine.index.inventory import InventoryColumns
from placement.engine.place.demand import Variant
from placement.engine.place.offers import Offers
from placement.engine.place.source import Source
from placement.engine.scenario import Scenario
from placement.errors import Invalid
from placement.model.claim import Request
from placement.model.limits import Budget
from placement.model.names import DISABLED_TRAIT
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Condition
from placement.model.queries.writer import query_text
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


@functools.lru_cache(_MOST_PARSED)
def for_enabled_hosts(text: str) -> str:
    """The query as a plan shows it. A search reads no rules, so it must forbid the trait itself."""
    query = _parsed(text).query
    if not query.root_traits.names:
        return f"{text}&root_required=!{DISABLED_TRAIT}"
    if DISABLED_TRAIT in query.root_traits.names:
        return text
    enabled = Condition(forbidden=frozenset([DISABLED_TRAIT]))
    return query_text(
        dataclasses.replace(query, root_traits=Condition.all_of([query.root_traits, enabled]))
    )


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
    return _parsed("&".join([*groups, "group_policy=none"] if apart else groups))


def _spelt(amounts: Amounts) -> str:
    return ",".join(f"{name}:{amount}" for name, amount in amounts)


@functools.lru_cache(_MOST_PARSED)
def _parsed(text: str) -> Request:
    return Request(text, parse_query(split_query(text), sys.maxsize))


class QueryCheck:
    """Whether allocations are one of a query's candidates, were there room for them."""

    def __init__(self, cloud: Scenario, budget: Budget) -> None:
        self._cloud, self._budget = cloud, budget
        self._answers: dict[Hashable, bool] = {}
        self._labels: dict[str, frozenset[str]] = {}

    def passes(self, request: Request, source: Source) -> bool:
        """The query must add up to the allocations. What cannot be decided in time passes."""
        if (key := self._key(request, source)) not in self._answers:
            small = self._cloud.only(source.allocations).edited(_of_any_size)
            offers = Offers(small, Variant(request), self._budget)
            hosts = as_numbers(source.hosts)
            if all(part.is_pool for part in source.parts):
                hosts = np.arange(len(small.forest.roots))
            found = next(offers.one_each([hosts]), None)
            self._answers[key] = found is not None or self._budget.spent
        return self._answers[key]

    def _key(self, request: Request, source: Source) -> Hashable:
        """All that the answer depends on, so that like consumers on like hosts are solved once."""
        cloud, query = self._cloud, request.query
        if request.text not in self._labels:
            conditions = (c for group in query.groups for c in (group.traits, group.aggregates))
            self._labels[request.text] = query.root_traits.names.union(
                *(c.names for c in conditions)
            )
        named, place = self._labels[request.text], cloud.forest.place
        key: list[Hashable] = [request.text, *[part.amounts for part in source.parts]]
        for row in (source.root, *[part.row for part in source.parts]):
            key.append(named.intersection(cloud.traits.of(row) + cloud.aggregates.of(row)))
            if query.same_subtrees:
                key.append((place[row] - place[source.root], cloud.forest.subtree_size[row]))
        # A group without resources, a pool or a second host brings in providers beyond these.
        if len({p.tree for p in source.parts}) > 1 or not all(g.resources for g in query.groups):
            members = cloud.forest.members_of(source.hosts[0])
            key += [part.row for part in source.parts if part.tree != source.hosts[0]]
            key += [
                labels.set_of_row[members].tobytes() for labels in (cloud.traits, cloud.aggregates)
            ]
        return tuple(key)


def _of_any_size(_: str, columns: InventoryColumns) -> InventoryColumns:
    """A unit that was changed after an allocation was granted is not the consumer's fault."""
    ones = np.ones_like(columns.capacity)
    return columns._replace(min_unit=ones, max_unit=columns.capacity, step_size=ones)
