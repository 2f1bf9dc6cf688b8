"""One packing, by whichever method suits the problem."""

from placement.engine.solver import filling
from placement.engine.solver.packing import packings
from placement.model.limits import Budget
from placement.model.packing import Packing, Problem

_STEPS_PER_OPTION = 20


def find_packing(problem: Problem, budget: Budget) -> Packing | None:
    """None proves that there is no way, unless the budget is spent."""
    if not filling.suits(problem):
        return _item_by_item(problem, budget)
    # This goes first because it gives each item the earliest of its options that it can have.
    steps = _STEPS_PER_OPTION * sum(len(item.options) for item in problem.items)
    share = budget.share(min(steps, budget.left // 2))
    packing = _item_by_item(problem, share)
    return filling.fill(problem, budget) if packing is None and share.spent else packing


def _item_by_item(problem: Problem, budget: Budget) -> Packing | None:
    for packing in packings(problem, budget):
        if packing is not None or budget.spent:
            return packing
    return None
