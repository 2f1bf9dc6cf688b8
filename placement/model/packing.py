"""A bin-packing problem: what a search or a reshape comes to, once it is reduced to numbers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

Options = tuple[int, ...]
"""Some bins."""

Packing = tuple[int, ...]
"""The bin of each item."""


class Item(NamedTuple):
    options: Options
    """The bins that could take it, were it alone."""
    sizes: tuple[tuple[int, int], ...] = ()
    """Its size in each dimension that it uses."""
    covers: Mapping[int, int] = {}
    """By bin, the bits of the goal that are met by putting it there."""


class Problem(NamedTuple):
    items: Sequence[Item]
    room: Sequence[Sequence[int]] = ()
    """By dimension, then bin."""
    goal: int = 0
    """Bits that the items must cover between them."""
    families: Sequence[int] = ()
    """By bin, if given. At most one bin of a family may be used."""
    in_any_order: bool = False
    """Of packings that differ only by exchanging like items, one is enough."""
