"""The engine's answer to a claim that fits. The database has yet to agree."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement.model.claim import Placed
from placement.model.plan import Concessions


class Proposal(NamedTuple):
    members: Sequence[Placed]
    concessions: Mapping[str, Concessions] = {}
    """Of a move, by member."""
