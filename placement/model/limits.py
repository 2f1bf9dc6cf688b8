"""The bounds on a request, and the one budget for all its work."""

import time
from dataclasses import dataclass, field
from typing import TypeVar

from placement.errors import TooComplex

T = TypeVar("T")

PAGE_BYTES = 8 * 2**20
"""A page of a list ends with the item at which its stored text reaches this."""


class ShortPage(list[T]):
    """Fewer items than were asked for, because they are large. More follow."""


def _limit(default: int, meaning: str) -> int:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True, slots=True)
class Limits:
    max_body_bytes: int = _limit(64 * 2**20, "Size of a request body.")
    max_small_body_bytes: int = _limit(
        2 * 2**20, "Size of a request body, except on the routes that write or audit in bulk."
    )
    max_body_values: int = _limit(
        2_500_000, "Values in a request body, counted by its commas and opening brackets."
    )
    max_apply_size: int = _limit(
        1_600_000,
        "Size of an apply: 8 for each provider, 5 for each inventory, and 1 for each trait or "
        "membership. Each unit may take about 500 bytes of memory.",
    )
    max_query_bytes: int = _limit(256 * 2**10, "Size of a query string.")
    max_json_depth: int = _limit(100, "Nesting of arrays and objects in a request body.")
    max_query_groups: int = _limit(
        256, "Request groups in a query. Also its resource classes, and its same_subtree rules."
    )
    max_tree_depth: int = _limit(32, "Levels in a tree of providers, the root included.")
    max_search_steps: int = _limit(
        3_000_000, "Work that one search may do. A step takes about a microsecond."
    )
    max_plan_steps: int = _limit(
        15_000_000,
        "Work that one plan may do. A drain and a plan to make room get a fifth of it.",
    )
    max_answer_picks: int = _limit(
        300_000,
        "Size of an answer: its candidates times the providers picked for each, which is one "
        "for each suffixed group and one for each class of the unsuffixed group.",
    )


_CPU_SECONDS_PER_STEP = 0.7e-6
_CPU_SECONDS_PER_GRANTED_STEP = 10e-6
_LEAST_CPU_SECONDS = 1.0


class Budget:
    """Work is counted in steps, so that the same question gets the same answer on every worker.

    A count can miss some work, so the thread's CPU time is a second bound behind it. Loops ask
    `spent` and stop; nothing is interrupted. Use a budget in the thread that made it.
    """

    def __init__(
        self, steps: int, parent: "Budget | None" = None, *, limit: str = "max_search_steps"
    ) -> None:
        """`limit` is the option that the steps come from."""
        self.steps, self.left, self._parent, self._limit = steps, steps, parent, limit
        seconds = max(_LEAST_CPU_SECONDS, steps * _CPU_SECONDS_PER_STEP)
        self._cpu_deadline = time.thread_time() + seconds
        self._next_look = time.monotonic() + seconds

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self._parent:
            self._parent.spend(steps)

    def grant(self, steps: int) -> None:
        """Raise the bound, for work that grows with the size of a request and is not hard."""
        self.left += steps
        self._cpu_deadline += steps * _CPU_SECONDS_PER_GRANTED_STEP

    @property
    def spent(self) -> bool:
        # Reading CPU time is a system call, and it cannot run out faster than the wall clock.
        if self.left > 0 and time.monotonic() >= self._next_look:
            seconds = self._cpu_deadline - time.thread_time()
            self._next_look = time.monotonic() + seconds
            if seconds <= 0:
                self.left = 0
        return self.left <= 0 or bool(self._parent and self._parent.spent)

    def share(self, steps: int) -> "Budget":
        """A smaller budget for one part of the work. What that spends is spent here too."""
        return Budget(steps, self)

    def refusal(self) -> TooComplex:
        if self._parent:
            return self._parent.refusal()
        return TooComplex(
            f"The search took its {self.steps} steps ([limits] {self._limit}) without "
            "finding an answer or showing that there is none. Simplify the request."
        )
