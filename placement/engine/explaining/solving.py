"""Which trees can serve a plan, and which rule between its picks stops the others."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.budget import Budget
from placement.engine.explaining.objections import Finding
from placement.engine.index import Index
from placement.engine.plan import Plan
from placement.engine.shapes import Sorter
from placement.model.reasons import Code, Reason


class Solved(NamedTuple):
    """By tree. The budget ran out on those that are neither."""

    fits: Mask
    fails: Mask


def solve(
    index: Index,
    plan: Plan,
    trees: Numbers,
    budget: Budget,
    *,
    vacant: bool = False,
    one_will_do: bool = False,
) -> Solved:
    """With `one_will_do`, trees after the first that fits may be given as failing."""
    solved = Solved(np.zeros(len(trees), dtype=np.bool_), np.ones(len(trees), dtype=np.bool_))
    sorter = Sorter(index, plan, budget, vacant=vacant)
    for waiting in sorter.cohorts(trees, 1 if one_will_do else len(trees)):
        # In turns, so that one hard shape does not use up the budget of the easy ones.
        while waiting:
            cohorts, waiting = waiting, []
            for cohort in cohorts:
                if budget.spent:
                    solved.fails[cohort.turns] = False
                elif cohort.shape.solution(0) is not None:
                    solved.fits[cohort.turns], solved.fails[cohort.turns] = True, False
                    if one_will_do:
                        return solved
                elif not cohort.shape.exhausted:
                    waiting.append(cohort)
    return solved


def joint_rules(plan: Plan) -> list[Reason]:
    """The rules between picks that this plan has, in the order in which they are blamed."""
    query = plan.query
    unsuffixed = tuple(name for pick in plan.picks if not pick.suffix for name in pick.resources)
    suffixes = tuple(pick.suffix for pick in plan.picks if pick.suffix)
    tied = tuple(sorted({plan.picks[number].suffix for rule in plan.subtrees for number in rule}))
    rules = {
        Reason(Code.SPLIT_ACROSS_PROVIDERS, names=unsuffixed): (
            plan.joint_traits or query.one_provider_per_tree
        ),
        Reason(Code.ISOLATE, names=suffixes): plan.isolate,
        Reason(Code.SAME_SUBTREE, names=tied): plan.subtrees,
        Reason(Code.COMBINED_CAPACITY, names=tuple(plan.contested)): plan.contested,
    }
    return [reason for reason, applies in rules.items() if applies]


def joint_findings(index: Index, plan: Plan, trees: Numbers, budget: Budget) -> Iterator[Finding]:
    """For trees that have a provider for each pick, and are known not to fit.

    The rules are added one by one. A rule that a tree fails is blamed, and left out from then on.
    """
    rules = joint_rules(plan)
    kept_by = {frozenset[Code](): np.arange(len(trees))}
    for number, rule in enumerate(rules):
        failed = np.zeros(len(trees), dtype=np.bool_)
        for kept, which in list(kept_by.items()):
            if len(kept) == number == len(rules) - 1:
                failed[which] = True
            elif len(which):
                tried = kept | {rule.code}
                fails = solve(index, _with_only(plan, tried), trees.take(which), budget).fails
                failed[which[fails]] = True
                kept_by[kept], kept_by[tried] = which[fails], which[~fails]
        yield Finding(rule, failed)


def _with_only(plan: Plan, rules: frozenset[Code]) -> Plan:
    relaxed = copy.copy(plan)
    if Code.SPLIT_ACROSS_PROVIDERS not in rules:
        relaxed.joint_traits = ()
    if Code.ISOLATE not in rules:
        relaxed.isolate = False
    if Code.SAME_SUBTREE not in rules:
        relaxed.subtrees = []
    if Code.COMBINED_CAPACITY not in rules:
        relaxed.contested = {}
    return relaxed
