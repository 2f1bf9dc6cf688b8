"""Claims: memory proposes, the database decides, and a proposal that loses is made afresh."""

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Callable, Iterable, Mapping

from placement import engine
from placement.model.budget import Budget
from placement.model.claim import ClaimRequest, Leeway, Strategy
from placement.model.consumer import Allocations
from placement.model.errors import Invalid, PlacementError, TooComplex, Unavailable
from placement.model.explanation import Unplaced
from placement.model.limits import Limits
from placement.model.names import SHARING_TRAIT
from placement.model.proposal import Proposal
from placement.model.provider import ProviderState
from placement.model.rules import held_by_class
from placement.services.mirror import Mirror
from placement.store import quotas
from placement.store.claims import creation
from placement.store.claims.creation import ClaimInputs, Made, StaleProposal
from placement.store.db.database import Database

_TIMEOUT_SECONDS = 60.0
_MOST_UNEXPLAINED_LOSSES = 3
_MOST_CROWDING = 64.0
_CROWDING_DECAY = 0.9

States = Mapping[str, ProviderState | None]


class Claimer:
    """Concurrent claims see the same best hosts, and would queue for their locks.

    So while a worker finds that others write to the providers that it chose, it spreads among
    more of the best hosts than it needs. Otherwise it takes the very best.
    """

    def __init__(self, database: Database, mirror: Mirror, limits: Limits) -> None:
        self._database, self._mirror, self._limits = database, mirror, limits
        # Spare hosts for each member. Threads may lose an update of it, which does no harm.
        self._crowding = 0.0

    def claim(
        self, request: ClaimRequest, *, dry_run: bool = False, explain: bool = True
    ) -> Made | Unplaced:
        if request.members[0].reserve:
            run = self._database.dry_run if dry_run else self._database.write
            made = run(creation.reserve, request)
            return made._replace(is_new=made.is_new and not dry_run)
        budget = Budget(self._limits.max_search_steps)
        deadline, losses, unexplained = time.monotonic() + _TIMEOUT_SECONDS, 0, 0
        # A plain claim is nearly always new, and the write finds out if it is not.
        inputs = ClaimInputs() if request.is_plain and not dry_run else self._inputs(request)
        while not inputs.made:
            if time.monotonic() > deadline or (losses and budget.spent):
                raise too_busy()
            proposal, states = self._propose(request, inputs, budget, losses, explain)
            refusal: BaseException | None = None
            if isinstance(proposal, Proposal):
                try:
                    return self._write(request, proposal, inputs, states, dry_run)
                except StaleProposal as stale:
                    refusal = stale.__cause__
                except quotas.OverQuota as error:
                    request = _within_quota(request, proposal, error)
                    continue
            # What stood in the way may be this very claim, sent twice at once.
            earlier, inputs, losses = inputs, self._inputs(request), losses + 1
            if inputs != earlier:
                continue
            if isinstance(proposal, Unplaced):
                return proposal
            if isinstance(proposal, PlacementError):
                raise proposal
            if not self._have_changed(states):
                # Nobody won a race, so the index must be wrong, as after an edit in SQL.
                self._mirror.reload(states)
                if (unexplained := unexplained + 1) > _MOST_UNEXPLAINED_LOSSES:
                    if self._have_changed(states):
                        continue
                    raise refusal or too_busy()
        return Made(inputs.made, is_new=False)

    def _inputs(self, request: ClaimRequest) -> ClaimInputs:
        run = self._database.read if request.from_claim else self._database.read_autocommit
        return run(creation.inputs, request)

    def _propose(
        self, request: ClaimRequest, inputs: ClaimInputs, budget: Budget, losses: int, explain: bool
    ) -> tuple[Proposal | Unplaced | PlacementError | None, States]:
        """The engine's answer, and the providers that it rests on. None if they are out of date."""
        workloads = inputs.workloads
        held = [inputs.reserved, *(each.allocations for each in workloads.values())]
        reserved = inputs.reserved if inputs.reservation else None
        spreads = request.strategy is Strategy.SPREAD
        spare = int(self._crowding) * len(request.members) * spreads
        leeway = Leeway(2 ** min(losses, 10) - 1, spare)
        with self._mirror.advising(request.strategy) as index:
            workloads = dict(self._mirror.facts.workloads(workloads))
            if missing := not_indexed(index, held):
                return None, {uuid: index.find(uuid) for uuid in missing}

            def place(count: int, explain: bool) -> Proposal | Unplaced:
                first = dataclasses.replace(request, members=request.members[:count])
                return engine.place_claim(
                    index, first, workloads, reserved, self._limits, budget, leeway, explain=explain
                )

            try:
                most = len(request.members)
                proposal = _as_many_as_fit(place, request.min_members or most, most, explain)
            except (Invalid, TooComplex) as error:
                return error, {}
            members = proposal.members if isinstance(proposal, Proposal) else []
            uuids = {uuid for member in members for uuid in member.allocations}
            return proposal, {uuid: index.find(uuid) for uuid in uuids}

    def _write(
        self,
        request: ClaimRequest,
        proposal: Proposal,
        inputs: ClaimInputs,
        states: States,
        dry_run: bool,
    ) -> Made:
        if dry_run:
            draft = self._database.read_autocommit(creation.dry_run, request, proposal, inputs)
            return Made(draft, is_new=False)
        made = self._database.write(creation.create, request, proposal, inputs)
        hosts = [s.provider for s in states.values() if s and SHARING_TRAIT not in s.traits]
        met = sum(made.versions.get(host.uuid, 0) > host.version + 1 for host in hosts)
        if 2 * met > len(hosts):
            self._crowding = min(2 * self._crowding + 4, _MOST_CROWDING)
        else:
            self._crowding *= _CROWDING_DECAY
        return made

    def _have_changed(self, states: States) -> bool:
        with self._mirror.current() as index:
            return any(index.find(uuid) != state for uuid, state in states.items())


def _as_many_as_fit(
    place: Callable[[int, bool], Proposal | Unplaced], least: int, most: int, explain: bool
) -> Proposal | Unplaced:
    """Bisect for the longest run of members that fits. `place` tries the first so many."""
    answer = place(most, explain and least == most)
    if isinstance(answer, Proposal) or least == most:
        return answer
    # For like members, the number that was placed before one got stuck is usually the answer.
    guesses = answer.placed_before, answer.placed_before + 1
    answer, fits, fails = place(least, explain), least, most
    # If the bound on work is reached, the most that were found to fit will do.
    with contextlib.suppress(TooComplex):
        while isinstance(answer, Proposal) and fails - fits > 1:
            count = next((n for n in guesses if fits < n < fails), (fits + fails) // 2)
            if isinstance(tried := place(count, False), Proposal):
                fits, answer = count, tried
            else:
                fails = count
    return answer


def _within_quota(
    request: ClaimRequest, proposal: Proposal, error: quotas.OverQuota
) -> ClaimRequest:
    """The request with only those members that the quota has room for, if they are enough."""
    totals = itertools.accumulate(held_by_class(member.allocations) for member in proposal.members)
    count = sum(all(n <= error.quota.left(name) for name, n in each.items()) for each in totals)
    if not request.min_members or count < request.min_members:
        raise error
    return dataclasses.replace(request, members=request.members[:count])


def not_indexed(index: engine.Index, held: Iterable[Allocations]) -> set[str]:
    """What was read from the database a moment ago may have been reshaped since."""
    return {
        uuid
        for allocations in held
        for uuid, resources in allocations.items()
        if not (state := index.find(uuid)) or not resources.keys() <= state.inventories.keys()
    }


def too_busy() -> Unavailable:
    return Unavailable("The cloud changes too fast for this request. Nothing was written.")
