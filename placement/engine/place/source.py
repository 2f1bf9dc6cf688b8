"""Where a consumer is now, and what a move from there keeps and loses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from placement.engine.filter.query import Pick
from placement.engine.scenario import Scenario
from placement.model.consumer import Allocations
from placement.model.names import DISABLED_TRAIT, SHARING_TRAIT
from placement.model.plan import Losses, Named

# These say how a provider is used, and not what it is like.
_NOT_PROPERTIES = frozenset([DISABLED_TRAIT, SHARING_TRAIT])


class Part(NamedTuple):
    """What a consumer holds on one provider."""

    uuid: str
    row: int
    tree: int
    is_pool: bool
    amounts: tuple[tuple[str, int], ...]


class Source:
    """A consumer's allocations in the order of the forest, which is how a move numbers them."""

    __slots__ = ("_cloud", "allocations", "hosts", "parts")

    def __init__(self, cloud: Scenario, allocations: Allocations) -> None:
        forest, row_of = cloud.forest, cloud.index.row_of
        self._cloud, self.allocations, self.parts = cloud, allocations, list[Part]()
        for uuid, held in allocations.items():
            row = row_of[uuid]
            place = forest.tree_of.item(row), forest.sharing.item(row)
            self.parts.append(Part(uuid, row, *place, tuple(sorted(held.items()))))
        if len(self.parts) > 1:
            self.parts.sort(key=lambda part: forest.place.item(part.row))
        private = [part for part in self.parts if not part.is_pool]
        self.hosts = tuple(dict.fromkeys([part.tree for part in private or self.parts]))
        """The trees that it is on, nearly always one. Pools count only if it holds nothing else."""

    @property
    def is_on_a_host(self) -> bool:
        return not all(part.is_pool for part in self.parts)

    @property
    def root(self) -> int:
        return int(self._cloud.forest.roots.item(self.hosts[0]))

    def origins(self, picks: Sequence[Pick]) -> list[list[Part]]:
        """For each pick of a query, the parts that its amounts now come from."""
        left = {part: Counter(dict(part.amounts)) for part in self.parts}
        found: list[list[Part]] = [[] for _ in picks]
        # Picks that are the whole of a part go first, so that no smaller one takes it from them.
        for is_whole in (True, False):
            for pick, origins in zip(picks, found, strict=True):
                asked = Counter(pick.resources)
                holders = (p for p in left if (asked == left[p] if is_whole else asked <= left[p]))
                if asked and not origins and (part := next(holders, None)):
                    left[part] -= asked
                    origins.append(part)
        for pick, origins in zip(picks, found, strict=True):
            origins += (
                () if origins else (p for p in left if left[p].keys() & pick.resources.keys())
            )
        return found

    def mappings(self, picks: Sequence[Pick], providers: Sequence[str]) -> dict[str, list[str]]:
        """For each part, numbered from 1, the providers that take its place."""
        found: dict[Part, dict[str, None]] = {part: {} for part in self.parts}
        for origins, provider in zip(self.origins(picks), providers, strict=True):
            for part in origins:
                found[part][provider] = None
        return {str(number): list(uuids) for number, uuids in enumerate(found.values(), 1)}

    def losses(
        self, mappings: Iterable[Sequence[str]], tree: int, *, like_for_like: bool
    ) -> Losses:
        """`mappings` is by part. What a root has belongs to its whole host."""
        cloud, index = self._cloud, self._cloud.index
        new_rows = [[index.row_of[uuid] for uuid in uuids] for uuids in mappings]
        pairs = list(zip(self.parts, new_rows, strict=True))
        pools = [cloud.provider(p.row) for p, rows in pairs if p.is_pool and rows != [p.row]]
        lost: tuple[set[str], set[str]] = set(), set()
        if like_for_like:
            new_root = int(cloud.forest.roots[tree])
            moves = [(p.row, [row]) for p, rows in pairs for row in rows if p.row != self.root]
            on_root = [row for p, rows in pairs if p.row == self.root for row in rows]
            moves += [(self.root, [new_root, row]) for row in on_root or [new_root]]
            for old, rows in moves:
                for kind, had in enumerate(properties(cloud, old)):
                    lost[kind].update(had.difference(*(properties(cloud, r)[kind] for r in rows)))
        return Losses(
            tuple(sorted(lost[0])),
            tuple(Named(uuid, index.aggregate_names.get(uuid).name) for uuid in sorted(lost[1])),
            tuple(Named(pool.uuid, pool.name) for pool in pools),
        )


def properties(cloud: Scenario, row: int) -> tuple[frozenset[str], frozenset[str]]:
    """What a provider is like: its traits, and its aggregates that have no kind.

    An aggregate with a kind, such as a rack, says only where it is.
    """
    names = cloud.index.aggregate_names
    aggregates = frozenset(a for a in cloud.aggregates.of(row) if not names.get(a).kind)
    return frozenset(cloud.traits.of(row)) - _NOT_PROPERTIES, aggregates
