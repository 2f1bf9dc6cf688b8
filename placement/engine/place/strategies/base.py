"""What a strategy is."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import ClassVar, Protocol

from placement.engine.arrays import Floats, Numbers
from placement.engine.filter.query import CompiledQuery
from placement.engine.scenario import Scenario
from placement.model.limits import Budget


class ProviderOrder(Enum):
    """Which of a host's providers a claim takes, where several would do."""

    RANDOM = auto()
    FIRST = auto()
    SCORED = auto()


class Scorer(Protocol):
    """A strategy, for one request in one scenario. It sees what is taken there later."""

    provider_order: ClassVar[ProviderOrder]

    def __init__(
        self, cloud: Scenario, amounts: Mapping[str, int], compiled: CompiledQuery, budget: Budget
    ) -> None: ...

    def scores(self, trees: Numbers) -> Floats:
        """Between -2 and 2; the lowest is the best. Only taking from a host may change its own."""

    def provider_scores(self, rows: Numbers) -> Floats:
        """The lowest is the best of its host. Ask after `scores` of that host."""
