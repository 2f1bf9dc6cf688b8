"""Which trees can serve a query, and which rule between its picks stops the others."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.explain.objections import Rejection
from placement.engine.filter.query import CompiledQuery
from placement.engine.scenario import Scenario
from placement.engine.solver.cohorts import CohortFinder
from placement.model.explanation import Code, Reason
from placement.model.limits import Budget


class Solved(NamedTuple):
    """By tree. The budget ran out on those that are neither."""

    fits: Mask
    fails: Mask


def solve(
    cloud: Scenario,
    compiled: CompiledQuery,
    trees: Numbers,
    budget: Budget,
    *,
    one_will_do: bool = False,
) -> Solved:
    """With `one_will_do`, trees after the first that fits may be given as failing."""
    solved = Solved(np.zeros(len(trees), dtype=np.bool_), np.ones(len(trees), dtype=np.bool_))
    finder = CohortFinder(cloud, compiled, budget)
    for waiting in finder.cohorts(trees, 1 if one_will_do else len(trees)):
        # In turns, so that one hard shape does not use up the budget of the easy ones.
        while waiting:
            cohorts, waiting = waiting, []
            for cohort in cohorts:
                if budget.spent:
                    solved.fails[cohort.positions] = False
                elif cohort.shape.solution(0) is not None:
                    solved.fits[cohort.positions], solved.fails[cohort.positions] = True, False
                    if one_will_do:
                        return solved
                elif not cohort.shape.exhausted:
                    waiting.append(cohort)
    solved.fails[finder.examined :] = False
    return solved


def joint_rules(compiled: CompiledQuery) -> list[Reason]:
    """The rules between picks that this query has, in the order in which they are blamed."""
    query = compiled.query
    unsuffixed = tuple(
        name for pick in compiled.picks if not pick.suffix for name in pick.resources
    )
    suffixes = tuple(pick.suffix for pick in compiled.picks if pick.suffix)
    tied = tuple(
        sorted({compiled.picks[number].suffix for rule in compiled.subtrees for number in rule})
    )
    rules = {
        Reason(Code.SPLIT_ACROSS_PROVIDERS, names=unsuffixed): (
            compiled.joint_traits or query.one_provider_per_tree
        ),
        Reason(Code.ISOLATE, names=suffixes): compiled.isolate,
        Reason(Code.SAME_SUBTREE, names=tied): compiled.subtrees,
        Reason(Code.COMBINED_CAPACITY, names=tuple(compiled.contested)): compiled.contested,
    }
    return [reason for reason, applies in rules.items() if applies]


def joint_rejections(
    cloud: Scenario, compiled: CompiledQuery, trees: Numbers, budget: Budget
) -> Iterator[Rejection]:
    """For trees that have a provider for each pick, and are known not to fit.

    The rules are added one by one. A rule that a tree fails is blamed, and left out from then on.
    """
    rules = joint_rules(compiled)
    kept_by = {frozenset[Code](): np.arange(len(trees))}
    for number, rule in enumerate(rules):
        failed = np.zeros(len(trees), dtype=np.bool_)
        for kept, which in list(kept_by.items()):
            if len(kept) == number == len(rules) - 1:
                failed[which] = True
            elif len(which):
                tried = kept | {rule.code}
                fails = solve(cloud, _with_only(compiled, tried), trees.take(which), budget).fails
                failed[which[fails]] = True
                kept_by[kept], kept_by[tried] = which[fails], which[~fails]
        yield Rejection(rule, failed)


def _with_only(compiled: CompiledQuery, rules: frozenset[Code]) -> CompiledQuery:
    relaxed = copy.copy(compiled)
    if Code.SPLIT_ACROSS_PROVIDERS not in rules:
        relaxed.joint_traits = ()
    if Code.ISOLATE not in rules:
        relaxed.isolate = False
    if Code.SAME_SUBTREE not in rules:
        relaxed.subtrees = []
    if Code.COMBINED_CAPACITY not in rules:
        relaxed.contested = {}
    return relaxed
