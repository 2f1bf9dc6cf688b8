"""Choosing and ordering whole trees, for lists of hosts."""

import bisect
import weakref
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.hosts import is_host
from placement.engine.index import Index
from placement.engine.labels import Labels
from placement.engine.survey.capacity import TreeUsage
from placement.engine.survey.ledger import Ledger
from placement.model.provider import ProviderState
from placement.model.query import Condition

KINDS = ("host", "pool", "empty")


class Choice(NamedTuple):
    """A tree has a trait, or is in an aggregate, if any of its providers is."""

    name: str | None = None
    traits: Condition = Condition()
    aggregates: Condition = Condition()
    resource_class: str | None = None
    kind: str | None = None


class Place(NamedTuple):
    """Where a tree stands in either order. It still means the same once the tree has gone."""

    fullness: float
    name: str


class Tree(NamedTuple):
    kind: str
    fullness: float
    resources: dict[str, tuple[int, int]]
    """Capacity and usage, by class."""
    providers: list[ProviderState]
    """The root first, and each followed by its descendants."""
    pools: list[ProviderState]
    """The sharing providers of other trees that it can use."""


class Directory:
    """The trees of a choice. It must not outlive a change to the index, though its results may."""

    def __init__(self, index: Index, choice: Choice) -> None:
        self._index, self._names = index, _Names.of(index)
        ledger = Ledger.of(index)
        self._usage = TreeUsage(ledger)
        self._hosts = is_host(index)
        self._kinds = np.full(len(self._hosts), KINDS.index("empty"))
        self._kinds[self._usage.trees] = KINDS.index("host")
        self._kinds[~self._hosts] = KINDS.index("pool")

        chosen = self._meeting(index.traits, choice.traits)
        chosen &= self._meeting(index.aggregates, choice.aggregates)
        measured = self._usage
        if choice.resource_class:
            measured = TreeUsage(ledger.of_class(choice.resource_class))
            chosen &= self._among(measured.trees)
        if choice.kind:
            chosen &= self._kinds == KINDS.index(choice.kind)
        if choice.name:
            chosen &= self._named(choice.name)
        self._fullness = measured.fullness()
        self._chosen = self._names.trees[chosen.take(self._names.trees)]

    def __len__(self) -> int:
        return len(self._chosen)

    def page(self, sort: str, after: Place | None, length: int) -> list[Tree]:
        """`sort` is `name` or `fullness`, with `-` for descending. Ties go by rising name."""
        trees = self._chosen
        sign = -1 if sort.startswith("-") else 1
        ranks = self._names.rank.take(trees)
        if sort.endswith("name"):
            if after:
                trees = trees[sign * ranks > sign * self._names.rank_of(after.name)]
            return self.trees(trees[::sign][:length])
        keys = sign * self._fullness.take(trees)
        if after:
            level = sign * after.fullness
            later = (keys > level) | (keys == level) & (ranks > self._names.rank_of(after.name))
            trees, keys = trees[later], keys[later]
        return self.trees(trees.take(np.argsort(keys, kind="stable")[:length]))

    def trees(self, numbers: Numbers) -> list[Tree]:
        index, usage = self._index, self._usage
        names = usage.names
        found = [
            Tree(
                KINDS[kind],
                fullness,
                dict(zip(names[span], usage.amounts(span), strict=True)),
                [],
                [],
            )
            for kind, fullness, span in zip(
                self._kinds.take(numbers).tolist(),
                self._fullness.take(numbers).tolist(),
                usage.spans(numbers),
                strict=True,
            )
        ]
        owners, rows = index.forest.reach(numbers)
        at_home = index.forest.tree_of.take(rows) == numbers.take(owners)
        for owner, row, own in zip(owners.tolist(), rows.tolist(), at_home.tolist(), strict=True):
            (found[owner].providers if own else found[owner].pools).append(index.state(row))
        return found

    def shares(self) -> list[tuple[str, str, float, dict[str, float]]]:
        """Each chosen host's UUID, name, fullness and share in use of each class, by name."""
        hosts, usage = self._chosen[self._hosts.take(self._chosen)], self._usage
        shares = list(zip(usage.names.tolist(), usage.shares.tolist(), strict=True))
        uuids = self._index.uuids.take(self._index.forest.roots.take(hosts))
        return list(
            zip(
                map(bytes.decode, uuids.tolist()),
                self._names.names.take(hosts).tolist(),
                self._fullness.take(hosts).tolist(),
                [dict(shares[span]) for span in usage.spans(hosts)],
                strict=True,
            )
        )

    def _among(self, trees: Numbers) -> Mask:
        mask = np.zeros(len(self._hosts), dtype=np.bool_)
        mask[trees] = True
        return mask

    def _meeting(self, labels: Labels, wanted: Condition) -> Mask:
        forest = self._index.forest

        def having(any_of: frozenset[str]) -> Mask:
            return self._among(forest.tree_of[forest.rows[labels.having_any(any_of, forest.rows)]])

        met = ~having(wanted.forbidden)
        for clause in wanted.clauses:
            met &= having(clause)
        return met

    def _named(self, text: str) -> Mask:
        named: Mask = np.strings.find(self._names.folded, text.casefold()) >= 0
        if (row := self._index.find(text)) is not None:
            named[self._index.forest.tree_of[row]] = True
        return named


class _Names:
    """The roots' names as columns. Sorting them is kept until a name or a tree changes."""

    def __init__(self, index: Index) -> None:
        self._forest, self._rows = index.forest, dict(index.row_named)
        names = [index.state(row).provider.name for row in self._forest.roots.tolist()]
        self._sorted = sorted(names)
        self.names = np.array(names, dtype=np.object_)
        self.folded = np.array([name.casefold() for name in names], dtype=np.dtypes.StringDType())
        self.trees: Numbers = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
        """In the order of their names."""
        self.rank: Numbers = np.argsort(self.trees)

    @staticmethod
    def of(index: Index) -> "_Names":
        kept = _KEPT.get(index)
        if kept is None or kept._forest is not index.forest or kept._rows != index.row_named:
            kept = _KEPT[index] = _Names(index)
        return kept

    def rank_of(self, name: str) -> float:
        """Half way between its neighbours' if no root has this name."""
        left, right = bisect.bisect_left(self._sorted, name), bisect.bisect(self._sorted, name)
        return (left + right - 1) / 2


_KEPT: "weakref.WeakKeyDictionary[Index, _Names]" = weakref.WeakKeyDictionary()
