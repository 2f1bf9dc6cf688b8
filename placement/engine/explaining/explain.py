"""Why a query does or does not fit, what would, and what looks like a mistake."""

import contextlib
from dataclasses import dataclass, field
from enum import StrEnum, auto

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.budget import Budget
from placement.engine.explaining import hints
from placement.engine.explaining.hints import Hint
from placement.engine.explaining.screening import Screening, unknown_names
from placement.engine.explaining.solving import solve
from placement.engine.explaining.suggesting import Suggester, Suggestion
from placement.engine.hosts import host_trees, is_host
from placement.engine.index import Index
from placement.model.errors import TooComplex
from placement.model.limits import Limits
from placement.model.provider import Provider
from placement.model.query import Query
from placement.model.reasons import Code, Objection, Reason

_MOST_NEAREST = 5


class Verdict(StrEnum):
    FITS = auto()
    NOT_NOW = auto()
    NEVER = auto()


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
    hosts = host_trees(index)
    screening = Screening(index, query, hosts, Budget(limits.max_search_steps))
    return _count(screening, np.ones(len(hosts), dtype=np.bool_))


def explain(index: Index, query: Query, limits: Limits, only: Numbers | None = None) -> Explanation:
    """For the whole cloud, or `only` for some trees."""
    # A pool is no host, yet it may serve a query by itself, so it counts for the verdict.
    trees = np.arange(len(index.forest.roots)) if only is None else only
    hosts = is_host(index) if only is None else np.ones(len(only), dtype=np.bool_)
    budget = Budget(limits.max_search_steps)
    screening = Screening(index, query, trees, budget)
    if screening.undecided and not screening.fits.any():
        raise budget.refusal()

    places = screening.nearest(hosts, _MOST_NEAREST)
    roots = [index.state(row).provider for row in index.forest.roots[trees[places]].tolist()]
    nearest = list(zip(roots, screening.objections(places), strict=True))
    unknown = hints.misspellings(index, query)
    found: list[Hint] = [
        *unknown,
        *hints.required_of_roots(nearest),
        *hints.forbidden_of_roots(index, query, trees[screening.fits]),
    ]
    verdict = _verdict(index, screening, limits)
    explanation = Explanation(verdict, _count(screening, hosts), nearest, found)
    if verdict is not Verdict.FITS:
        found += hints.unshared(index, query, trees[hosts], screening.reasons)
        with contextlib.suppress(TooComplex):
            for suggestion in Suggester(index, trees, hosts, limits).run(screening, unknown):
                explanation.suggestions.append(suggestion)
    return explanation


def _count(screening: Screening, hosts: Mask) -> Count:
    return Count(int(hosts.sum()), int((screening.fits & hosts).sum()), screening.tally(hosts))


def _verdict(index: Index, screening: Screening, limits: Limits) -> Verdict:
    if screening.fits.any():
        return Verdict.FITS
    if any(unknown_names(index, screening.plan.query)):
        return Verdict.NEVER
    # The reasons before this one hold whatever is allocated.
    hopeful = screening.trees[screening.ranks >= Code.INSUFFICIENT_CAPACITY.rank]
    budget = Budget(limits.max_search_steps)
    fits, fails = solve(index, screening.plan, hopeful, budget, vacant=True, one_will_do=True)
    if not (fits.any() or fails.all()):
        raise budget.refusal()
    return Verdict.NOT_NOW if fits.any() else Verdict.NEVER
