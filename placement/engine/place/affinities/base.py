"""What an affinity is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable
from typing import ClassVar

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.scenario import Scenario


class AffinityFilter(ABC):
    """A host lies in some domains. Members must share a domain, or must not."""

    together: ClassVar[bool]
    domain_is_host: ClassVar[bool] = False

    def __init__(self, cloud: Scenario, aggregates: Collection[str]) -> None:
        self.cloud, self.aggregates = cloud, frozenset(aggregates)

    @abstractmethod
    def domains(self, tree: int) -> Collection[Hashable]: ...

    @abstractmethod
    def within(self, domains: Collection[Hashable]) -> Mask:
        """By tree, whether it lies in one of these."""

    def eligible(self) -> Mask:
        """By tree, where the first member may go."""
        return np.ones(len(self.cloud.forest.roots), dtype=np.bool_)

    def beside(self, tree: int) -> Mask:
        """By tree, where other members may go if one is on this tree."""
        near = self.within(self.domains(tree))
        return near if self.together else ~near
