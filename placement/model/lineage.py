"""Where providers stand in their trees, worked out from their parents."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from placement.errors import Invalid

Parents = Mapping[str, str | None]
"""By UUID. It has every ancestor of those asked about."""


class Keep(Enum):
    PARENT = "keep"


class Standing(NamedTuple):
    root_uuid: str
    depth: int
    """A root's is 1."""


class Loop(Invalid):
    def __init__(self, members: list[str]) -> None:
        super().__init__(
            f"Unable to save resource provider {members[0]}: "
            "creating loop in the provider tree is not allowed."
        )
        self.members = members


def standings(parents: Parents, uuids: Iterable[str]) -> dict[str, Standing]:
    """Of these and their ancestors, each after its parent."""
    found: dict[str, Standing] = {}
    for start in uuids:
        trail: dict[str, None] = {}
        uuid: str | None = start
        while uuid and uuid not in found:
            if uuid in trail:
                walked = list(trail)
                raise Loop(walked[walked.index(uuid) :])
            trail[uuid] = None
            uuid = parents[uuid]
        root, depth = found[uuid] if uuid else (next(reversed(trail)), 0)
        for steps, below in enumerate(reversed(trail), 1):
            found[below] = Standing(root, depth + steps)
    return found


def ancestors(parents: Parents, uuid: str) -> Iterator[str]:
    """The nearest first."""
    while parent := parents[uuid]:
        yield parent
        uuid = parent
