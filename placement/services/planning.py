"""Running a plan: the engine decides, and reads through here the consumers that it needs."""

from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from placement.engine import Index, with_every_promise
from placement.model.claim import Strategy
from placement.model.limits import Budget
from placement.model.plan import Residents
from placement.model.promises import LAST, Rank
from placement.model.rules import Workload
from placement.services.claimer import not_indexed, too_busy
from placement.services.facts import FactReader
from placement.services.mirror import Mirror
from placement.store.claims import promises
from placement.store.db.database import Database
from placement.store.usage import workloads

T = TypeVar("T")

_MOST_TRIES = 5


class _OutOfDate(Exception):
    """Consumers hold something that the index does not have. Its argument is those providers."""


class _Reader:
    def __init__(
        self, database: Database, index: Index, facts: FactReader, moves_promises: bool
    ) -> None:
        self._on_hosts = workloads.on_hosts if moves_promises else workloads.in_trees
        self._database, self._index, self._facts = database, index, facts

    def on_hosts(self, roots: Collection[str]) -> Mapping[str, Workload]:
        found = self._checked(stored := self._database.read(self._on_hosts, roots))
        evacuated = (u for u, each in found.items() if each.allocations != stored[u].allocations)
        if gone := {uuid for uuid in evacuated if not self._holds(found[uuid], roots)}:
            return {uuid: each for uuid, each in found.items() if uuid not in gone}
        return found

    def in_groups(self, names: Collection[str]) -> Mapping[str, Workload]:
        return self._checked(self._database.read(workloads.in_groups, names))

    def in_claims(self, claims: Collection[str]) -> Mapping[str, Workload]:
        return self._checked(self._database.read(workloads.in_claims, claims))

    def with_conditions(self) -> Mapping[str, Workload]:
        # Each of Nova's servers has conditions, whether or not any are stored with it.
        has_facts = self._index.facts.synced_at is not None
        read = workloads.everywhere if has_facts else workloads.with_conditions
        return self._checked(self._database.read(read))

    def _checked(self, found: Mapping[str, Workload]) -> Mapping[str, Workload]:
        if missing := not_indexed(self._index, (each.allocations for each in found.values())):
            raise _OutOfDate(missing)
        return self._facts.workloads(self._index, found)

    def _holds(self, workload: Workload, roots: Collection[str]) -> bool:
        states = filter(None, map(self._index.find, workload.allocations))
        return any(state.provider.root_uuid in roots for state in states)


def run(
    database: Database,
    mirror: Mirror,
    steps: int,
    plan: Callable[[Index, Residents, Budget], T],
    rank: Rank | None = LAST,
    moves_promises: bool = True,
) -> T:
    """`plan` is one of the engine's, with its own arguments bound. It may be begun again.

    It heeds the promises that a claim of this `rank` would, each during its own time. Without
    a rank, it heeds their peak. With `moves_promises` it moves bookings as it does consumers.
    """
    budget = Budget(steps, limit="max_plan_steps")
    for _ in range(_MOST_TRIES):
        try:
            # A plan may have any strategy, and what this one needs costs little beside a plan.
            with mirror.advising(Strategy.LEAST_WASTE) as index:
                outlook = database.read(promises.outlook, None) if rank else None
                cloud = with_every_promise(index, outlook, rank) if rank and outlook else index
                return plan(cloud, _Reader(database, cloud, mirror.facts, moves_promises), budget)
        except _OutOfDate as stale:
            mirror.reload(stale.args[0])
    raise too_busy()
