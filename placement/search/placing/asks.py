"""A member of a claim as the search sees it, and the index as that member sees it."""

import contextlib
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from placement.model.claim import Wish, excess
from placement.model.consumer import Holdings
from placement.model.inventory import Inventory
from placement.model.parameters import split_query
from placement.model.provider import ProviderState
from placement.model.query_parser import parse_query
from placement.search.arrays import Mask, Numbers
from placement.search.index import Index
from placement.search.placing.offers import Offer, amounts_in
from placement.search.trial import Trial

_DISABLED = "COMPUTE_STATUS_DISABLED"


@dataclass(frozen=True, slots=True)
class Ask:
    wishes: tuple[Wish, ...]
    """For the same amounts, in order of preference. The last is the least demanding."""
    hosts: frozenset[int] | None = None
    avoided: frozenset[int] = frozenset()
    """Trees that may give it nothing, not even through a sharing provider."""
    own: Holdings = field(default_factory=dict)
    """What it holds already and may keep. That is free to it, and to nobody else."""

    @property
    def wish(self) -> Wish:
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

    def growth(self, offer: Offer) -> Holdings:
        return excess(offer.holdings, self.own) if self.own else offer.holdings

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
                rows = index.forest.members(_numbers(self.avoided))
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


def home_trees(index: Index, holdings: Holdings) -> frozenset[int]:
    """The hosts that a consumer is on. Pools count only if it holds nothing else."""
    rows = _numbers(index.row_of[uuid] for uuid in holdings)
    private = rows[~index.forest.sharing.take(rows)]
    return frozenset(index.forest.tree_of.take(private if len(private) else rows).tolist())


def same_shape(index: Index, holdings: Holdings, avoided: frozenset[int]) -> tuple[Wish, ...]:
    """Wishes for what a consumer holds, a group for each provider: on its present pools, or any."""
    rows = sorted((index.row_of[uuid] for uuid in holdings), key=index.forest.place.__getitem__)
    groups, pools = [], []
    for number, row in enumerate(rows, 1):
        uuid = index.state(row).provider.uuid
        amounts = ",".join(f"{name}:{amount}" for name, amount in sorted(holdings[uuid].items()))
        groups.append(f"resources{number}={amounts}")
        if index.forest.sharing[row] and index.forest.tree_of[row] not in avoided:
            pools.append(f"in_tree{number}={uuid}")
    classes = [name for resources in holdings.values() for name in resources]
    # Two NUMA nodes, or two cards, stay two.
    policy = "isolate" if len(set(classes)) < len(classes) else "none"
    text = "&".join([*groups, f"group_policy={policy}", f"root_required=!{_DISABLED}"])
    texts = ["&".join([text, *pools]), text] if pools else [text]
    return tuple(Wish(text, parse_query(split_query(text), sys.maxsize)) for text in texts)


def reserved_index(index: Index, reserved: Holdings, hosts: Iterable[str]) -> Index:
    """A cloud that consists of a reservation: its trees, with only what it holds."""
    trees = {index.tree_with(uuid) for uuid in (*reserved, *hosts)}
    states = []
    for row in index.forest.members(_numbers(t for t in trees if t is not None)).tolist():
        state = index.state(row)
        inventories: dict[str, Inventory] = {
            name: state.inventories[name]._replace(total=amount, reserved=0, allocation_ratio=1.0)
            for name, amount in reserved.get(state.provider.uuid, {}).items()
        }
        states.append(state._replace(inventories=inventories, used=dict.fromkeys(inventories, 0)))
    small = Index()
    small.known_classes, small.known_traits = index.known_classes, index.known_traits
    small.update(states)
    return small


def _numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, dtype=np.int64)
