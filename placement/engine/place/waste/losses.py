"""What it would cost the likely requests if a host took one more."""

from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.filter.query import CompiledQuery
from placement.engine.place.waste.grid import Amounts, Grid, of_usual_width
from placement.engine.place.waste.likely import rivals_of
from placement.engine.place.waste.room import Room
from placement.engine.scenario import PLENTY, Scenario
from placement.model.limits import Budget

# The cloud's room is estimated from this many hosts, or from fewer if they are costly.
_HOSTS_SAMPLED = 96
_CELLS_SAMPLED = 150_000
_GOLDEN_RATIO = (5**0.5 - 1) / 2
# A request with no room left must not outweigh all others, so this share of what is free counts.
_LEAST_SUPPLY = 0.02
# A request with more kinds of group than this takes the tightest providers for the rest.
_MOST_KINDS_WEIGHED = 4
# Far below any real loss, so that of two equal providers the one with less free is taken.
_TIGHTNESS = 1e-4
_STEPS_PER_PASS = 150
_CELLS_PER_STEP = 400


class LeastLoss(NamedTuple):
    losses: Floats
    """By host. Infinite where the request was not found to fit."""
    chosen: Mask
    """By position and host: the providers that give that loss."""


class Losses:
    """A loss is the share of the cloud's room that each likely request loses, summed over the mix.

    As a share, room counts for more the less of it the cloud has left. So a request keeps away
    from the few hosts that a large or choosy one could use.
    """

    def __init__(self, cloud: Scenario, compiled: CompiledQuery, budget: Budget) -> None:
        self._cloud, self._compiled, self._budget = cloud, compiled, budget
        self.likely = rivals_of(compiled, cloud.index.mix)
        names = sorted({*self.likely.classes, *compiled.query.amounts})
        free = {name: cloud.sums(name).free.sum() for name in names}
        used = {n: 1 - (free[n] + 1) / (cloud.sums(n).capacity.sum() + 1) for n in names}
        self.classes = sorted(names, key=lambda name: -used[name])
        """The scarcest first."""
        self._used = np.array([used[name] for name in self.classes])
        self._free_in_all = np.array([free[name] for name in self.classes])
        self._weights: Amounts = np.zeros(0, dtype=np.float32)
        """By request, its count over the room that the cloud has for it. `on` finds them once."""

    def cells_for(self, width: int) -> int:
        """About how many figures it takes to find the room on a host of so many providers."""
        by_part = sum(family.amounts.size for family in self.likely.families)
        return by_part * (1 + width // 2) + self.likely.parts_of.size + len(self.classes) * width

    def on(self, trees: Numbers) -> LeastLoss:
        """Each kind of group takes its best providers in turn, so this is an estimate."""
        # The sample shares the grid, since setting one up costs more than a few hosts do.
        sample = np.zeros(0, dtype=np.int64) if len(self._weights) else self._sample()
        grid = Grid(self._cloud, np.concatenate([trees, sample]), self.classes)
        room = Room(self.likely, grid, self._free_in_all, self._used)
        before = self._room(room, grid.free, np.arange(len(grid.trees)))
        before, sampled = before[:, : len(trees)], before[:, len(trees) :]
        if not len(self._weights):
            supply = sampled.sum(axis=1) * (len(self._cloud.forest.roots) / max(len(sample), 1))
            supply += room.sizes + _LEAST_SUPPLY * self._free_in_all.take(room.measures)
            self._weights = (self.likely.counts / supply).astype(np.float32)
        return self._taking(grid, room, before)

    def _taking(self, grid: Grid, room: Room, before: Amounts) -> LeastLoss:
        """For the first hosts of the grid, whose room is `before`."""
        compiled, hosts = self._compiled, np.arange(before.shape[1])
        free = grid.free[:, :, : len(hosts)].copy()
        chosen, isolated = np.zeros((2, *free.shape[1:]), dtype=np.bool_)
        fits = np.ones(len(hosts), dtype=np.bool_)
        picks = (pick for pick in compiled.one_of_each_kind if pick.resources)
        kinds = [(pick, grid.serving(pick)[:, : len(hosts)]) for pick in picks]
        # Groups that have no choice go first, so that the others are weighed with them in place.
        kinds.sort(key=lambda kind: np.count_nonzero(kind[1]))
        for number, (pick, admitted) in enumerate(kinds):
            needs = np.array(
                [[min(pick.resources.get(name, 0), PLENTY)] for name in self.classes], np.float32
            )
            costs = None
            if np.count_nonzero(admitted, axis=0).max() > 1:
                left = free[needs.argmax()]
                costs = left / (left.max(axis=0) + 1)
                if number >= len(kinds) - _MOST_KINDS_WEIGHED:
                    costs = self._costs(room, before, free, needs, admitted, costs)
            alone = compiled.isolate and bool(pick.suffix)
            for _ in range(sum(other.constraints == pick.constraints for other in compiled.picks)):
                taken = admitted & (free >= needs[:, np.newaxis]).all(axis=0) & ~(isolated & alone)
                if costs is not None:
                    best = np.where(taken, costs, np.inf).argmin(axis=0)
                    taken &= np.arange(len(taken))[:, np.newaxis] == best
                fits &= taken.any(axis=0)
                free -= needs[:, np.newaxis] * taken
                chosen |= taken
                isolated |= taken & alone
                self._budget.spend(_STEPS_PER_PASS // 10 + free.size // _CELLS_PER_STEP)
        losses = self._lost(before, self._room(room, free, hosts))
        return LeastLoss(np.where(fits, losses, np.inf), chosen & fits)

    def _costs(
        self,
        room: Room,
        before: Amounts,
        free: Amounts,
        needs: Amounts,
        admitted: Mask,
        tightness: Amounts,
    ) -> Amounts:
        """By position and host, the loss if that provider gave `needs`."""
        # A provider that is just like the one before it has the same loss, as idle GPUs do.
        repeats = np.zeros_like(admitted)
        repeats[1:] = admitted[:-1] & (free[:, 1:] == free[:, :-1]).all(axis=0)
        repeats[1:] &= room.alike[:, : admitted.shape[1]]
        positions, hosts = (admitted & ~repeats).nonzero()
        after = free.take(hosts, axis=2)
        after[:, positions, np.arange(len(hosts))] -= needs
        after_room = self._room(room, np.maximum(after, 0, out=after), hosts)
        costs = np.zeros_like(tightness)
        costs[positions, hosts] = self._lost(before.take(hosts, axis=1), after_room)
        for position in np.flatnonzero(repeats.any(axis=1)).tolist():
            np.copyto(costs[position], costs[position - 1], where=repeats[position])
        with_ties_broken: Amounts = costs + _TIGHTNESS * tightness * (costs.max(axis=0) + 1e-9)
        return with_ties_broken

    def _sample(self) -> Numbers:
        """The hosts from which the room in the whole cloud is estimated."""
        forest = self._cloud.forest
        trees = np.arange(min(len(forest.roots), _HOSTS_SAMPLED))
        if len(trees) < len(forest.roots):
            # These steps never fall into line with a pattern in the order of the hosts.
            trees = (trees * _GOLDEN_RATIO % 1 * len(forest.roots)).astype(np.int64)
        trees = trees[of_usual_width(self._cloud, trees)]
        cells = self.cells_for(int(forest.reach_size.take(trees).max(initial=1)))
        return trees[: 1 + _CELLS_SAMPLED // cells]

    def _room(self, room: Room, free: Amounts, hosts: Numbers) -> Amounts:
        cells = len(hosts) * self.cells_for(free.shape[1])
        self._budget.spend(_STEPS_PER_PASS + cells // _CELLS_PER_STEP)
        return room.given(free, hosts)

    def _lost(self, before: Amounts, after: Amounts) -> Amounts:
        lost: Amounts = np.einsum("r,rh->h", self._weights, before - after)
        return lost
