"""Trying allocations out on the index, to see what fits after them."""

from collections.abc import Mapping
from types import TracebackType
from typing import Self

from placement.engine.index import Index
from placement.model.consumer import Allocations
from placement.model.inventory import Inventory
from placement.model.provider import ProviderState


class Trial:
    """On leaving the `with` block the index is as it was. Nothing here checks capacity."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._before: dict[int, ProviderState] = {}
        self._restocked: list[ProviderState] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._index.update(reversed(self._restocked))
        for row, state in self._before.items():
            self._index.set_usage(row, state.used, state.provider)

    def take(self, allocations: Allocations, times: int = 1) -> None:
        for uuid, resources in allocations.items():
            row = self._index.row_of[uuid]
            state = self._index.state(row)
            self._before.setdefault(row, state)
            used = {name: n + times * resources.get(name, 0) for name, n in state.used.items()}
            self._index.set_usage(row, used, state.provider)

    def free(self, allocations: Allocations) -> None:
        self.take(allocations, -1)

    def restock(self, row: int, inventories: Mapping[str, Inventory]) -> None:
        """Give a provider other inventories, of some or all of the classes that it has."""
        state = self._index.state(row)
        self._restocked.append(state)
        self._before.setdefault(row, state)
        used = {name: state.used[name] for name in inventories}
        self._index.update([state._replace(inventories=inventories, used=used)])
