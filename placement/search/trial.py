"""Trying allocations out on the index, to see what fits after them."""

from types import TracebackType
from typing import Self

from placement.model.consumer import Holdings
from placement.model.provider import ProviderState
from placement.search.index import Index


class Trial:
    """On leaving the `with` block the index is as it was. Nothing here checks capacity."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._before: dict[int, ProviderState] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        for row, state in self._before.items():
            self._index.set_usage(row, state.used, state.provider)

    def take(self, holdings: Holdings, times: int = 1) -> None:
        for uuid, resources in holdings.items():
            row = self._index.row_of[uuid]
            state = self._index.state(row)
            self._before.setdefault(row, state)
            used = {name: n + times * resources.get(name, 0) for name, n in state.used.items()}
            self._index.set_usage(row, used, state.provider)

    def free(self, holdings: Holdings) -> None:
        self.take(holdings, -1)
