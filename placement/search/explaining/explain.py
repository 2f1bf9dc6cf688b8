"""Why a query does or does not fit, what would, and what looks like a mistake."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from placement.model.errors import Invalid, TooComplex
from placement.model.limits import Limits
from placement.model.parameters import split_query
from placement.model.provider import Provider
from placement.model.query import Query
from placement.model.query_parser import parse_query
from placement.model.query_writer import query_text
from placement.model.reasons import Code, Objection, Reason
from placement.search.arrays import Mask, Numbers
from placement.search.budget import Budget
from placement.search.explaining import hints
from placement.search.explaining.census import Census, unknown_names
from placement.search.explaining.hints import Hint, UnknownName
from placement.search.explaining.mending import Change, mended, renamed
from placement.search.explaining.solving import solve
from placement.search.hosts import is_host
from placement.search.index import Index
from placement.search.plan import Plan

_MOST_NEAREST = 5
_MOST_SUGGESTIONS = 3
_MOST_CHANGES = 8
# Suggestions are a courtesy, and get this fraction of a search's steps.
_SUGGESTING_SHARE = 10


class Verdict(StrEnum):
    FITS = auto()
    NOT_NOW = auto()
    NEVER = auto()


class Suggestion(NamedTuple):
    changes: list[Change]
    query: str
    matching_hosts: int


@dataclass(slots=True)
class Count:
    """The hosts that fit, and the others by their first reason."""

    hosts: int
    matching_hosts: int
    reasons: dict[Reason, int]


@dataclass(slots=True)
class Explanation:
    verdict: Verdict
    count: Count
    nearest: list[tuple[Provider, list[Objection]]]
    hints: list[Hint]
    suggestions: list[Suggestion] = field(default_factory=list)


def count_hosts(index: Index, query: Query, limits: Limits) -> Count:
    hosts = is_host(index).nonzero()[0]
    census = Census(index, query, hosts, Budget(limits.max_search_steps))
    return _count(census, np.ones(len(hosts), dtype=np.bool_))


def explain(index: Index, query: Query, limits: Limits, only: Numbers | None = None) -> Explanation:
    """For the whole cloud, or `only` for some trees."""
    # A pool is no host, yet it may serve a query by itself, so it counts for the verdict.
    trees = np.arange(len(index.forest.roots)) if only is None else only
    hosts = is_host(index) if only is None else np.ones(len(only), dtype=np.bool_)
    budget = Budget(limits.max_search_steps)
    census = Census(index, query, trees, budget)
    if census.undecided and not census.fits.any():
        raise budget.refusal()

    places = census.nearest(hosts, _MOST_NEAREST)
    roots = [index.state(row).provider for row in index.forest.roots[trees[places]].tolist()]
    nearest = list(zip(roots, census.objections(places), strict=True))
    unknown = hints.misspellings(index, query)
    found: list[Hint] = [
        *unknown,
        *hints.required_of_roots(nearest),
        *hints.forbidden_of_roots(index, query, trees[census.fits]),
    ]
    verdict = _verdict(index, census, limits)
    explanation = Explanation(verdict, _count(census, hosts), nearest, found)
    if verdict is not Verdict.FITS:
        found += hints.unshared(index, query, trees[hosts], census.reasons)
        with contextlib.suppress(TooComplex):
            for suggestion in _Suggester(index, trees, hosts, limits).run(census, unknown):
                explanation.suggestions.append(suggestion)
    return explanation


def _count(census: Census, hosts: Mask) -> Count:
    return Count(int(hosts.sum()), int((census.fits & hosts).sum()), census.tally(hosts))


def _verdict(index: Index, census: Census, limits: Limits) -> Verdict:
    if census.fits.any():
        return Verdict.FITS
    if any(unknown_names(index, census.plan.query)):
        return Verdict.NEVER
    # The reasons before this one hold whatever is allocated.
    hopeful = census.trees[census.ranks >= Code.INSUFFICIENT_CAPACITY.rank]
    budget = Budget(limits.max_search_steps)
    fits, fails = solve(index, census.plan, hopeful, budget, vacant=True, one_will_do=True)
    if not (fits.any() or fails.all()):
        raise budget.refusal()
    return Verdict.NOT_NOW if fits.any() else Verdict.NEVER


def _classes(query: Query) -> set[str]:
    return {name for group in query.groups for name in group.resources}


class _Suggester:
    """Bends the query until a near host fits, and then tries the result on all of them."""

    def __init__(self, index: Index, trees: Numbers, hosts: Mask, limits: Limits) -> None:
        self._index, self._trees, self._hosts, self._limits = index, trees, hosts, limits
        self._budget = Budget(limits.max_search_steps // _SUGGESTING_SHARE)

    def run(self, census: Census, unknown: Sequence[UnknownName]) -> Iterator[Suggestion]:
        query = census.plan.query
        respelt = [
            Change(Reason(Code.UNKNOWN_NAME, names=(hint.name,)), new_name=hint.nearest)
            for hint in unknown
        ]
        if unknown:
            query = renamed(query, {hint.name: hint.nearest for hint in unknown})
            if not self._is_valid(query):
                return
            census = Census(self._index, query, self._trees, self._budget)
            if census.fits.any():
                yield Suggestion(
                    respelt, query_text(query), _count(census, self._hosts).matching_hosts
                )
                return
        seen = set()
        for place in census.nearest(self._hosts, _MOST_SUGGESTIONS, unlike=True):
            bent, changes = self._bent(query, census, place)
            if bent and (text := query_text(bent)) not in seen:
                seen.add(text)
                fits = solve(self._index, Plan(bent), self._trees[self._hosts], self._budget).fits
                if fits.any():
                    yield Suggestion([*respelt, *changes], text, int(fits.sum()))

    def _bent(self, query: Query, census: Census, place: int) -> tuple[Query | None, list[Change]]:
        changes: dict[object, Change] = {}
        tree, asked = self._trees[[place]], _classes(query)
        for _ in range(_MOST_CHANGES):
            before = query
            for objection in census.objections([place])[0][:_MOST_CHANGES]:
                if result := mended(query, objection):
                    query, change = result
                    reason = change.reason
                    # A later amount of a class takes the place of an earlier one.
                    changes[reason if change.amount is None else reason[1:]] = change
            # A request that has lost most of its classes is another request.
            small = len(changes) <= _MOST_CHANGES and 2 * len(_classes(query)) >= len(asked)
            if query == before or not small or not self._is_valid(query):
                break
            census, place = Census(self._index, query, tree, self._budget), 0
            if census.fits[0]:
                return query, list(changes.values())
        return None, []

    def _is_valid(self, query: Query) -> bool:
        try:
            parsed = parse_query(split_query(query_text(query)), self._limits.max_query_groups)
            parsed.expect_known(self._index.known_classes, self._index.known_traits)
        except Invalid:
            return False
        return True
