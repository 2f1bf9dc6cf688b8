"""What waiting requests are told of the writes since the last look."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement.model.promises import Opening
from placement.store.db.journal import Position


class News(NamedTuple):
    earlier: Position | None
    position: Position
    openings: Sequence[Opening] | None
    """For each host that may have more to offer than before.

    None if that could be any host.
    """

    @property
    def any_write(self) -> bool:
        return self.position != self.earlier

    def may_make_room_for(self, amounts: Mapping[str, int], may_use_promised: bool) -> bool:
        if self.openings is None:
            return True
        rooms = (each.unused if may_use_promised else each.free for each in self.openings)
        return any(all(room[name] >= n for name, n in amounts.items()) for room in rooms)
