"""What a strategy is."""

from collections.abc import Mapping
from typing import ClassVar, Protocol

from placement.engine.arrays import Floats, Numbers
from placement.engine.scenario import Scenario


class Scorer(Protocol):
    """A strategy, for one request in one scenario. It sees what is taken there later."""

    mixes_providers: ClassVar[bool]
    """Take a host's providers in random order, and not the first ones that fit."""

    def __init__(self, cloud: Scenario, amounts: Mapping[str, int]) -> None: ...

    def scores(self, trees: Numbers) -> Floats:
        """Between -2 and 2; the lowest is the best. Only taking from a host may change its own."""
