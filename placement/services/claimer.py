"""Claims: memory proposes, the database decides, and a proposal that loses is made afresh."""

import contextlib
import time
from collections.abc import Iterator, Mapping

from placement.model.claim import ClaimRequest, Placed, State, Strategy
from placement.model.errors import PlacementError, Unavailable
from placement.model.limits import Limits
from placement.services.mirror import Mirror
from placement.services.proposing import Refuse, propose
from placement.store.claims import creation
from placement.store.claims.creation import ClaimInputs, Made, StaleProposal
from placement.store.db.database import Database

_TIMEOUT_SECONDS = 60.0
_MOST_CROWDING = 64.0
_CROWDING_DECAY = 0.9
# Avoiding rivals never takes a first proposal beyond the best tenth of the hosts.
_HOSTS_PER_LEEWAY = 10


class Claimer:
    """Rivals see the same best hosts, and would queue for their locks.

    So while a worker finds that others write to the providers that it chose, it spreads among
    more of the best hosts than it needs. Without rivals it takes the very best.
    """

    def __init__(self, database: Database, mirror: Mirror, limits: Limits) -> None:
        self._database, self._mirror, self._limits = database, mirror, limits
        # Spare hosts for each member. Threads may lose an update of it, which does no harm.
        self._crowding = 0.0

    def claim(self, request: ClaimRequest, refuse: Refuse, *, dry_run: bool = False) -> Made:
        """`refuse` makes the error for a member that has no place."""
        for losses in attempts():
            # A plain claim is nearly always new, and the write finds out if it is not.
            is_plain = not (dry_run or request.from_claim or request.state is State.MOVING)
            found = ClaimInputs() if is_plain and not losses else self._inputs(request)
            if found.made:
                return Made(found.made, is_new=False)
            with contextlib.suppress(StaleProposal):
                members, versions = self._propose(request, found, losses, refuse)
                if dry_run:
                    draft = self._database.read_autocommit(
                        creation.drafted, request, members, found
                    )
                    return Made(draft, is_new=False)
                made = self._database.write(creation.create, request, members, found)
                self._note_rivals(versions, made.versions)
                return made
        raise too_busy()

    def _inputs(self, request: ClaimRequest) -> ClaimInputs:
        run = self._database.read if request.from_claim else self._database.read_autocommit
        return run(creation.inputs, request)

    def _propose(
        self, request: ClaimRequest, found: ClaimInputs, losses: int, refuse: Refuse
    ) -> tuple[list[Placed], dict[str, int]]:
        """The places, and the version of each provider in them that is not shared."""
        try:
            with self._mirror.current() as index:
                leeway = 2 ** min(losses, 10) - 1
                if request.arrangement.strategy is Strategy.SPREAD:
                    wanted = int(self._crowding) * len(request.members)
                    leeway += min(wanted, len(index.forest.roots) // _HOSTS_PER_LEEWAY)
                members = propose(index, request, found, self._limits, leeway, refuse)
                rows = {index.row_of[uuid] for member in members for uuid in member.allocations}
                private = (index.state(r).provider for r in rows if not index.forest.sharing[r])
                return members, {provider.uuid: provider.version for provider in private}
        except PlacementError as refusal:
            # What stood in the way may be this very claim, sent twice at once.
            if isinstance(refusal, Unavailable) or self._inputs(request) == found:
                raise
            raise StaleProposal from refusal

    def _note_rivals(self, proposed: Mapping[str, int], written: Mapping[str, int]) -> None:
        met = sum(written.get(uuid, 0) > version + 1 for uuid, version in proposed.items())
        if 2 * met > len(proposed):
            self._crowding = min(2 * self._crowding + 4, _MOST_CROWDING)
        else:
            self._crowding *= _CROWDING_DECAY


def attempts() -> Iterator[int]:
    """Counts the races lost. Each was won by somebody, so only a fault lets the time run out."""
    deadline, losses = time.monotonic() + _TIMEOUT_SECONDS, 0
    while time.monotonic() < deadline:
        yield losses
        losses += 1


def too_busy() -> Unavailable:
    return Unavailable("The cloud changes too fast for this request. Nothing was written.")
