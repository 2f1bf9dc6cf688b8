"""Small integer programs, for the choices that trying one member after another cannot settle."""

import math
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from placement.model.limits import Budget

_STEPS_PER_SECOND = 1_000_000
# The solver is stopped by its CPU time, so that a busy machine gives no worse an answer. Its own
# limit goes by the wall clock, and is only there for the phases that it cannot be stopped in.
_WALL_CLOCK_ALLOWANCE = 20


class Solution(NamedTuple):
    values: list[int] | None
    """By variable. None if none were found."""
    proven: bool
    """These are the best, or there are none."""


class IntegerProgram:
    def __init__(self) -> None:
        self._most: list[int] = []
        self._gains: list[float] = []
        self._rows: list[tuple[Mapping[int, float], float, float]] = []

    def variable(self, most: int = 1, gain: float = 0) -> int:
        """A whole number from 0 to `most`. Each unit of it adds `gain` to what is maximised."""
        self._most.append(most)
        self._gains.append(gain)
        return len(self._most) - 1

    def require(
        self, terms: Mapping[int, float], least: float = -math.inf, most: float = math.inf
    ) -> None:
        """Bound a sum. `terms` gives the factor of each variable in it."""
        self._rows.append((terms, least, most))

    def greatest(self, variables: Iterable[int]) -> int:
        """The most that they can add up to."""
        return sum(self._most[variable] for variable in variables)

    def maximise(self, budget: Budget) -> Solution:
        """The solver works in floats, so check its answer wherever amounts can be huge."""
        if budget.spent or not self._most:
            return Solution(None, not budget.spent)
        import highspy  # Few requests need it, and loading it costs every worker 10 MB.

        began, solver = time.thread_time(), highspy.Highs()  # type: ignore[no-untyped-call]
        seconds = budget.left / _STEPS_PER_SECOND
        options = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}
        for name, value in {**options, "time_limit": seconds * _WALL_CLOCK_ALLOWANCE}.items():
            solver.setOptionValue(name, value)
        solver.cbMipInterrupt.subscribe(
            lambda event: event.interrupt(time.thread_time() > began + seconds)
        )
        count, columns = len(self._most), np.arange(len(self._most), dtype=np.int32)
        solver.addVars(count, np.zeros(count), np.array(self._most, dtype=np.float64))
        solver.changeColsCost(count, columns, -np.array(self._gains, dtype=np.float64))
        solver.changeColsIntegrality(count, columns, np.ones(count, dtype=np.uint8))
        for terms, least, most in self._rows:
            factors = np.fromiter(terms.values(), dtype=np.float64)
            solver.addRow(least, most, len(terms), np.fromiter(terms, dtype=np.int32), factors)
        solver.run()
        budget.spend(int((time.thread_time() - began) * _STEPS_PER_SECOND))

        statuses, solution = highspy.HighsModelStatus, solver.getSolution()
        proven = solver.getModelStatus() in (statuses.kOptimal, statuses.kInfeasible)
        found = solver.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible
        return Solution(list(map(round, solution.col_value)) if found else None, proven)
