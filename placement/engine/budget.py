"""The bound on a search's work. It counts steps, not time, so that answers repeat."""

from placement.model.errors import TooComplex


class Budget:
    def __init__(self, steps: int) -> None:
        self._allowed = steps
        self.left = steps

    @property
    def spent(self) -> bool:
        return self.left <= 0

    def refusal(self) -> TooComplex:
        return TooComplex(
            f"The search took its {self._allowed} steps ([limits] max_search_steps) without "
            "finding an answer or showing that there is none. Simplify the request."
        )
