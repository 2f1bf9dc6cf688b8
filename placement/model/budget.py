"""The one bound on all the work of a request."""

import time

from placement.model.errors import TooComplex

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
            self.left *= seconds > 0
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
