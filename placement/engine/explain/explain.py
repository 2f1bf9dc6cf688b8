"""Why a query does or does not fit, what would, and what looks like a mistake."""

import contextlib
from collections.abc import Sequence

import numpy as np

from placement.engine.arrays import Mask, Numbers, as_numbers
from placement.engine.explain import hints
from placement.engine.explain.hints import split_amount
from placement.engine.explain.joint_rules import solve
from placement.engine.explain.suggestions import Suggester
from placement.engine.explain.tally import Tally, unknown_names
from placement.engine.index.hosts import host_trees, is_host, trees_called
from placement.engine.index.index import Index
from placement.engine.rules import (
    HostFilter,
    allowed_by,
    binding_filters,
    closed_pools,
    without_closed_pools,
)
from placement.engine.scenario import Scenario
from placement.errors import TooComplex
from placement.model.explanation import (
    Code,
    Count,
    Explanation,
    Hint,
    KeptOff,
    Objection,
    OnlyClosedHosts,
    Verdict,
)
from placement.model.limits import Budget, Limits
from placement.model.names import DISABLED_TRAIT
from placement.model.queries.query import Query

_MOST_NEAREST = 5


def count_hosts(index: Index, query: Query, limits: Limits) -> Count:
    """The counts of an explanation, without its advice."""
    hosts = host_trees(index)
    tally = Tally(Scenario(index), query, hosts, Budget(limits.max_search_steps))
    return _count(tally, np.ones(len(hosts), dtype=np.bool_))


def explain_query(
    index: Index, query: Query, limits: Limits, provider: str | None = None, *, ruled: bool = False
) -> Explanation:
    """For the whole cloud, or for the host of one provider.

    It agrees with a search for the query, or if `ruled`, with a claim. Either way it says how
    many of the hosts that fit are open to a claim.
    """
    cloud, budget = Scenario(index), Budget(limits.max_search_steps)
    only = as_numbers(trees_called(index, [provider], "provider")) if provider else None
    filters = binding_filters(cloud, query)
    if ruled:
        cloud = without_closed_pools(cloud, filters)
        found = explain(cloud, query, limits, budget, only, filters)
        rules = [each.name for each in filters if each.if_alone is not None]
        blame_others(found, rules, cloud, query, budget, only, [each.alone for each in filters])
        return found
    return explain(cloud, query, limits, budget, only, advice_obeys=filters)


def explain(
    cloud: Scenario,
    query: Query,
    limits: Limits,
    budget: Budget,
    only: Numbers | None,
    filters: Sequence[HostFilter] = (),
    advice_obeys: Sequence[HostFilter] = (),
) -> Explanation:
    """For the whole cloud, or `only` for some trees."""
    # A pool is no host, yet it may serve a query by itself, so it counts for the verdict.
    trees = np.arange(len(cloud.forest.roots)) if only is None else only
    hosts = is_host(cloud.index) if only is None else np.ones(len(only), dtype=np.bool_)
    tally = Tally(cloud, query, trees, budget, filters)
    if tally.undecided and not tally.fits.any():
        raise budget.refusal()

    places = tally.nearest(hosts, _MOST_NEAREST)
    roots = [cloud.provider(row) for row in cloud.forest.roots[trees[places]].tolist()]
    nearest = list(zip(roots, tally.objections(places), strict=True))
    unknown = hints.misspellings(cloud, query)
    found: list[Hint] = [
        *unknown,
        *hints.required_of_roots(nearest),
        *hints.forbidden_of_roots(cloud, query, trees[tally.fits]),
    ]
    for place, (_, objections) in zip(places, nearest, strict=True):
        objections += _closures(query, advice_obeys, trees[place])
    verdict = _verdict(cloud, tally, budget)
    count = _count(tally, hosts)
    explanation = Explanation(verdict, count, count.matching_hosts, nearest, found)
    if advice_obeys and count.matching_hosts:
        # If there are no steps left for this, the rest is still worth having.
        with contextlib.suppress(TooComplex):
            explanation.open_hosts, is_sure = _count_open(cloud, tally, hosts, budget, advice_obeys)
            if is_sure and not explanation.open_hosts:
                found.insert(0, OnlyClosedHosts(count.matching_hosts))
    if verdict is not Verdict.FITS:
        found += hints.withheld(cloud, trees, tally.reasons)
        found += hints.unshared(cloud, query, trees[hosts], tally.reasons)
        split = (
            split_amount(cloud, query, trees[hosts], budget) if verdict is Verdict.NEVER else None
        )
        found += [split] if split else []
        with contextlib.suppress(TooComplex):
            open_hosts = hosts & allowed_by(cloud, filters).take(trees)
            # A smaller request is no help if it fits only hosts that are down or disabled.
            usable = open_hosts & allowed_by(cloud, advice_obeys).take(trees)
            suggester = Suggester(
                cloud, trees, usable if usable.any() else open_hosts, limits, budget
            )
            for suggestion in suggester.run(tally, unknown, split):
                explanation.suggestions.append(suggestion)
    return explanation


def blame_others(
    found: Explanation,
    rules: Sequence[str],
    cloud: Scenario,
    query: Query,
    budget: Budget,
    only: Numbers | None,
    filters: Sequence[HostFilter],
) -> None:
    """Mend a verdict of never that rests on `rules`, which come from where other consumers are.

    `only` and `filters` say what would be open without those consumers.
    """
    if found.verdict is Verdict.NEVER and rules:
        trees = np.arange(len(cloud.forest.roots)) if only is None else only
        if _verdict(cloud, Tally(cloud, query, trees, budget, filters), budget) != Verdict.NEVER:
            found.verdict = Verdict.NOT_NOW
            found.hints.insert(0, KeptOff(tuple(dict.fromkeys(rules))))


def _closures(query: Query, filters: Sequence[HostFilter], tree: int) -> list[Objection]:
    """A search does not mind these, but nobody should free room on a host that is down."""
    is_said = DISABLED_TRAIT in query.root_traits.forbidden
    failed = (each for each in filters if not each.allows[tree])
    return [Objection(f.reason) for f in failed if not (is_said and f.code is Code.DISABLED)]


def _count(tally: Tally, hosts: Mask) -> Count:
    return Count(int(hosts.sum()), int((tally.fits & hosts).sum()), tally.counts(hosts))


def _count_open(
    cloud: Scenario, tally: Tally, hosts: Mask, budget: Budget, filters: Sequence[HostFilter]
) -> tuple[int, bool]:
    """How many of these hosts a claim could use, and whether that was decided for them all."""
    # The other rules close whole hosts, and so change nothing about which of the rest fit.
    if len(closed_pools(filters)):
        query = tally.compiled.query
        tally = Tally(without_closed_pools(cloud, filters), query, tally.trees, budget, filters)
    is_open = hosts & allowed_by(cloud, filters).take(tally.trees)
    return int((tally.fits & is_open).sum()), Code.UNDECIDED.rank not in tally.ranks[is_open]


def _verdict(cloud: Scenario, tally: Tally, budget: Budget) -> Verdict:
    if tally.fits.any():
        return Verdict.FITS
    if any(unknown_names(cloud, tally.compiled.query)):
        return Verdict.NEVER
    # The reasons before this one hold whatever is allocated.
    possible = tally.trees[tally.ranks >= Code.INSUFFICIENT_CAPACITY.rank]
    fits, fails = solve(cloud.vacant(), tally.compiled, possible, budget, one_will_do=True)
    if not (fits.any() or fails.all()):
        raise budget.refusal()
    return Verdict.NOT_NOW if fits.any() else Verdict.NEVER
