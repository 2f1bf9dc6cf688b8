"""What waiting requests are told of the writes since the last look."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement.store.db.journal import Position


class News(NamedTuple):
    earlier: Position | None
    position: Position
    openings: Sequence[Mapping[str, int]] | None
    """For each host that may have more to offer than before, what is free within its reach.

    None if that could be any host.
    """

    @property
    def any_write(self) -> bool:
        return self.position != self.earlier

    def may_make_room_for(self, amounts: Mapping[str, int]) -> bool:
        return self.openings is None or any(
            all(free.get(name, 0) >= amount for name, amount in amounts.items())
            for free in self.openings
        )
