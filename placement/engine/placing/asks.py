"""A member of a claim as the search sees it, and the index as that member sees it."""

import contextlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.index import Index
from placement.engine.placing.offers import Offer, amounts_in
from placement.engine.trial import Trial
from placement.model.claim import Request, excess
from placement.model.consumer import Allocations
from placement.model.provider import ProviderState


@dataclass(frozen=True, slots=True)
class Ask:
    wishes: tuple[Request, ...]
    """For the same amounts, in order of preference. The last is the least demanding."""
    hosts: frozenset[int] | None = None
    avoided: frozenset[int] = frozenset()
    """Trees that may give it nothing, not even through a sharing provider."""
    own: Allocations = field(default_factory=dict)
    """What it holds already and may keep. That is free to it, and to nobody else."""

    @property
    def wish(self) -> Request:
        return self.wishes[-1]

    @property
    def likeness(self) -> Hashable:
        """Equal for asks that can stand in for each other."""
        texts = tuple(wish.text for wish in self.wishes)
        return id(self) if self.own else (texts, self.hosts, self.avoided)

    def needs(self) -> Counter[str]:
        """The least that must be free for it, by class."""
        amounts = amounts_in(self.wish.query)
        for resources in self.own.values():
            for name in amounts.keys() & resources.keys():
                amounts[name] = max(0, amounts[name] - resources[name])
        return amounts

    def growth(self, offer: Offer) -> Allocations:
        return excess(offer.allocations, self.own) if self.own else offer.allocations

    def allows(self, tree: int) -> bool:
        return tree not in self.avoided and (self.hosts is None or tree in self.hosts)

    def allowed(self, index: Index) -> Mask:
        """By tree."""
        allowed = np.full(len(index.forest.roots), self.hosts is None)
        allowed[list(self.hosts or ())] = True
        allowed[list(self.avoided)] = False
        return allowed

    @contextlib.contextmanager
    def seeing(self, index: Index) -> Iterator[None]:
        with self.shunning(index), self._credited(index):
            yield

    @contextlib.contextmanager
    def shunning(self, index: Index) -> Iterator[None]:
        """Empty the pools that it avoids. No offer draws on them, so offers may be taken inside."""
        with Trial(index) as trial:
            if self.avoided:
                rows = index.forest.members(as_numbers(self.avoided))
                for row in rows[index.forest.sharing.take(rows)].tolist():
                    trial.restock(row, {})
            yield

    def next_of(self, index: Index, offers: Iterator[Offer]) -> Offer | None:
        """Call it while `shunning`."""
        if not self.own:
            return next(offers, None)
        with self._credited(index):
            return next(offers, None)

    @contextlib.contextmanager
    def _credited(self, index: Index) -> Iterator[None]:
        """Take no offer inside: the end of this would undo that."""
        with Trial(index) as trial:
            for uuid, held in self.own.items():
                self._credit(trial, index.row_of[uuid], index.state(index.row_of[uuid]), held)
            yield

    def _credit(
        self, trial: Trial, row: int, state: ProviderState, held: Mapping[str, int]
    ) -> None:
        """What was granted may be kept, even if the provider has shrunk or its rules changed."""
        have = dict(state.inventories)
        freed = {
            name: n + max(0, state.used[name] - have[name].capacity) for name, n in held.items()
        }
        trial.free({state.provider.uuid: freed})
        groups = self.wish.query.groups
        for name, amount in held.items():
            sizes = {group.resources[name] for group in groups if name in group.resources}
            if have[name].unit_flaw(amount) and sizes == {amount}:
                have[name] = have[name]._replace(min_unit=1, max_unit=amount, step_size=1)
        if have != state.inventories:
            trial.restock(row, have)


def as_numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, dtype=np.int64)
