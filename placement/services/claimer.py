"""Claims: memory proposes, the database decides, and a proposal that loses is made afresh."""

import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from placement import engine
from placement.errors import Conflict, Invalid, PlacementError, TooComplex, Unavailable, clipped
from placement.model.claim import (
    EARLIEST,
    LONGEST_TTL,
    ClaimRequest,
    Kind,
    Leeway,
    PlacedMember,
    Proposal,
    Strategy,
)
from placement.model.consumer import Allocations
from placement.model.explanation import Unplaced
from placement.model.limits import Budget, Limits
from placement.model.names import SHARING_TRAIT
from placement.model.promises import LAST, Outlook, Rank, Waiter
from placement.model.provider import ProviderState
from placement.model.rules import Workload, held_by_class
from placement.services.mirror import Mirror
from placement.store.claims import commit, promises
from placement.store.claims.commit import Made
from placement.store.claims.draft import Basis, StaleProposal
from placement.store.db.database import Database
from placement.store.usage import quotas

_TIMEOUT_SECONDS = 60.0
_MOST_UNEXPLAINED_LOSSES = 3
_MOST_CROWDING = 64.0
_CROWDING_DECAY = 0.9

States = Mapping[str, ProviderState | None]


class Refused(NamedTuple):
    unplaced: Unplaced
    earliest_start: float | None = None
    """Only for a claim with a duration, and only with an explanation."""
    gave_way: bool = False
    """There is room, but claims before it in the queue can use that."""
    is_promised_away: bool = False
    """It would fit were nothing promised. Only with an explanation."""


class InLine(NamedTuple):
    """Where a claim that may wait stands, if anybody is in the queue."""

    rank: Rank
    ahead: Sequence[Waiter]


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
        self,
        request: ClaimRequest,
        *,
        dry_run: bool = False,
        explain: bool = True,
        line: InLine | None = None,
    ) -> Made | Refused:
        budget = Budget(self._limits.max_search_steps)
        deadline, losses, unexplained = time.monotonic() + _TIMEOUT_SECONDS, 0, 0
        # A plain claim is nearly always new, and the write finds out if it is not.
        basis = Basis() if request.is_plain and not dry_run else self._read_basis(request)
        while not basis.is_repeat:
            if time.monotonic() > deadline or (losses and budget.spent):
                raise too_busy()
            leeway = self._leeway(request, losses)
            proposer = _Proposer(self._database, self._limits, request, basis, budget, leeway)
            proposal, states = self._propose(proposer, explain, line)
            refusal: BaseException | None = None
            if isinstance(proposal, Proposal):
                try:
                    return self._write(request, proposal, basis, states, dry_run)
                except StaleProposal as stale:
                    refusal = stale.__cause__
                except quotas.OverQuota as error:
                    request = _within_quota(request, proposal, error)
                    continue
            # What stood in the way may be this very claim, sent twice at once.
            earlier, basis, losses = basis, self._read_basis(request), losses + 1
            if basis != earlier:
                continue
            if isinstance(proposal, Refused):
                return proposal
            if isinstance(proposal, PlacementError):
                raise proposal
            if request.kind is Kind.RESERVATION and isinstance(refusal, Conflict):
                raise refusal  # It named its places, so there is nothing else to propose.
            if not self._have_changed(states):
                # Nobody won a race, so the index must be wrong, as after an edit in SQL.
                self._mirror.reload(states)
                if (unexplained := unexplained + 1) > _MOST_UNEXPLAINED_LOSSES:
                    if self._have_changed(states):
                        continue
                    raise refusal or too_busy()
        return (self._database.dry_run if dry_run else self._database.write)(commit.repeat, request)

    def described(
        self, index: engine.Index, move: ClaimRequest, stored: Mapping[str, Workload]
    ) -> ClaimRequest:
        """With its workloads, and all that Nova adds to them."""
        return dataclasses.replace(move, workloads=self._mirror.facts.workloads(index, stored))

    def as_of(self, index: engine.Index, waiters: Iterable[Waiter]) -> list[Waiter]:
        """As the engine needs them. A move that has just been reshaped is left out this once."""
        return [
            w._replace(request=self.described(index, w.request, stored)) if stored else w
            for w in waiters
            if not (stored := w.request.workloads)
            or not not_indexed(index, (each.allocations for each in stored.values()))
        ]

    def _read_basis(self, request: ClaimRequest) -> Basis:
        return self._database.read(commit.read_basis, request)

    def _leeway(self, request: ClaimRequest, losses: int) -> Leeway:
        spare = int(self._crowding) * len(request.members)
        return Leeway(2 ** min(losses, 10) - 1, spare if request.strategy is Strategy.SPREAD else 0)

    def _propose(
        self, proposer: "_Proposer", explain: bool, line: InLine | None
    ) -> tuple[Proposal | Refused | PlacementError | None, States]:
        """The engine's answer, and the providers that it rests on. None if they are out of date."""
        basis = proposer.basis
        held = [each.allocations for each in basis.workloads.values()]
        with self._mirror.advising(proposer.request.strategy) as index:
            if missing := not_indexed(index, [*held, basis.room.whole if basis.room else {}]):
                return None, {uuid: index.find(uuid) for uuid in missing}
            if basis.workloads:
                request = self.described(index, proposer.request, basis.workloads)
                proposer = dataclasses.replace(proposer, request=request)
            line = line and line._replace(ahead=self.as_of(index, line.ahead))
            try:
                proposal = proposer.propose(index, explain, line)
            except (Invalid, TooComplex) as error:
                return error, {}
            members = proposal.members if isinstance(proposal, Proposal) else []
            uuids = {uuid for member in members for uuid in member.allocations}
            return proposal, {uuid: index.find(uuid) for uuid in uuids}

    def _write(
        self, request: ClaimRequest, proposal: Proposal, basis: Basis, states: States, dry_run: bool
    ) -> Made:
        if dry_run and request.kind in (Kind.NEW, Kind.MOVE):
            return self._database.read_autocommit(commit.preview, request, proposal, basis)
        if dry_run:  # Only the database knows whether two promises would meet.
            made = self._database.dry_run(commit.commit, request, proposal, basis)
            return made._replace(is_new=False)
        made = self._database.write(commit.commit, request, proposal, basis)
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


@dataclasses.dataclass(frozen=True, slots=True)
class _Proposer:
    """Asks the engine, on the cloud as it is over the period that the claim would last."""

    database: Database
    limits: Limits
    request: ClaimRequest
    basis: Basis
    budget: Budget
    leeway: Leeway

    def propose(
        self, index: engine.Index, explain: bool, line: InLine | None
    ) -> Proposal | Refused:
        request = self.request
        if request.kind is Kind.RESERVATION:
            return self._as_named(index)
        if self.basis.room:
            return _answer(self._as_many_as_fit(index, explain))
        if request.start is None and not line and not self.basis.promised:
            # The index shows what is free for ever. Only if that is too little do spans matter.
            is_final = self._period(0)[1] == math.inf and not index.has_promises(request.classes)
            answer = self._as_many_as_fit(index, explain and is_final)
            if is_final or self._is_whole(answer):
                return _answer(answer)
        return self._in_time(index, explain, line)

    def _in_time(
        self, index: engine.Index, explain: bool, line: InLine | None
    ) -> Proposal | Refused:
        request, rank = self.request, line.rank if line else Rank.of_request(self.request)
        ahead = line.ahead if line else ()
        classes = request.classes.union(*(waiter.request.classes for waiter in ahead))
        is_timed = request.kind is Kind.MOVE or request.duration
        outlook = self.database.read(promises.outlook, classes, not (is_timed or line))
        timeline = engine.Timeline(index, outlook, rank, self.budget)
        start = max(request.start or outlook.now, outlook.now)
        if request.start == EARLIEST and (first := self._earliest(timeline, start)):
            start = first

        if start > outlook.now and outlook.spans:
            # A booking keeps out all that has no end, so it goes where others do that already.
            gaps = timeline.below_peak(start, request.end_after(start))
            if isinstance(found := self._place(gaps, len(request.members), False), Proposal):
                return found._replace(starts_at=start)
        period = self._period(start)
        if request.kind is Kind.MOVE:  # Each mover has a period of its own.
            answer = self._as_many_as_fit(engine.with_every_promise(index, outlook, rank), explain)
        else:
            answer = self._as_many_as_fit(timeline.during(*period), explain)
        fitted = isinstance(answer, Proposal)
        if fitted and ahead:
            left = engine.QueuePlanner(index, self.limits).left_over(
                outlook, Waiter(rank, "", request), ahead, period
            )
            answer = self._as_many_as_fit(left, explain)
        if isinstance(answer, Proposal):
            return answer._replace(starts_at=start if start > outlook.now else None)
        earliest = None
        if explain and request.duration and request.start != EARLIEST and not fitted:
            with contextlib.suppress(TooComplex):
                earliest = self._earliest(timeline, start)
        is_promised_away = False
        if explain and not fitted:
            is_promised_away = self._fits_but_for_promises(index, outlook, period)
        return Refused(answer, earliest, fitted, is_promised_away)

    def _fits_but_for_promises(
        self, index: engine.Index, outlook: Outlook, period: tuple[float, float]
    ) -> bool:
        classes = self.request.classes
        in_use = outlook._replace(spans=[span for span in outlook.spans if not span.is_promise])
        if len(in_use.spans) == len(outlook.spans) and not index.has_promises(classes):
            return False
        with contextlib.suppress(TooComplex):
            timeline = engine.Timeline(
                engine.without_promises(index, classes), in_use, LAST, self.budget
            )
            answer = self._place(timeline.during(*period), len(self.request.least.members), False)
            return isinstance(answer, Proposal)
        return False

    def _earliest(self, timeline: engine.Timeline, after: float) -> float | None:
        """When the fewest members that will do have room and quota, unless that is too far off."""
        least = self.request.least

        def attempt(index: engine.Index) -> Proposal | None:
            answer = self._place(index, len(least.members), explain=False)
            return answer if isinstance(answer, Proposal) else None

        assert least.project_id
        barred = self.database.read(quotas.periods_without, least.project_id, least.amounts)
        found = timeline.earliest(attempt, after, least.duration or math.inf, barred)
        start = found.starts_at if found else None
        return start if start and start <= timeline.now + LONGEST_TTL else None

    def _period(self, start: float) -> tuple[float, float]:
        """For which it needs room. Movers that all have ends need it only until the last."""
        if self.request.kind is not Kind.MOVE:
            return start, self.request.end_after(start)
        booked = {span.consumer: span for span in self.basis.promised}
        starts, ends = [], []
        for uuid in (member.consumer for member in self.request.members):
            span, consumer = booked.get(uuid), self.basis.consumers.get(uuid)
            starts.append(span.starts_at if span else 0)
            ends.append(span.ends_at if span else (consumer and consumer.ends_at) or math.inf)
        return max(start, min(starts)), max(ends)

    def _as_named(self, index: engine.Index) -> Proposal | Refused:
        members = []
        for member in self.request.members:
            assert member.reserve
            states = [_provider(index, uuid, held) for uuid, held in member.reserve.items()]
            own = min(
                states, key=lambda state: (SHARING_TRAIT in state.traits, state.provider.uuid)
            )
            host = _provider(index, own.provider.root_uuid, {}).provider
            members.append(PlacedMember(member.consumer, host.uuid, host.name, member.reserve, {}))
        unplaced = engine.check_places(index, [m.allocations for m in members], self.limits)
        return Refused(unplaced) if unplaced else Proposal(members)

    def _is_whole(self, answer: Proposal | Unplaced) -> bool:
        return isinstance(answer, Proposal) and len(answer.members) == len(self.request.members)

    def _as_many_as_fit(self, index: engine.Index, explain: bool) -> Proposal | Unplaced:
        """Bisect for the longest run of members that fits."""
        most = len(self.request.members)
        least = self.request.min_members or most
        answer = self._place(index, most, explain and least == most)
        if isinstance(answer, Proposal) or least == most:
            return answer
        # For like members, the number that was placed before one got stuck is usually the answer.
        guesses = answer.placed_before, answer.placed_before + 1
        answer, fits, fails = self._place(index, least, explain), least, most
        # If the bound on work is reached, the most that were found to fit will do.
        with contextlib.suppress(TooComplex):
            while isinstance(answer, Proposal) and fails - fits > 1:
                count = next((n for n in guesses if fits < n < fails), (fits + fails) // 2)
                if isinstance(tried := self._place(index, count, False), Proposal):
                    fits, answer = count, tried
                else:
                    fails = count
        return answer

    def _place(self, index: engine.Index, count: int, explain: bool) -> Proposal | Unplaced:
        """The first so many members."""
        first = dataclasses.replace(self.request, members=self.request.members[:count])
        room = self.basis.room.whole if self.basis.room else None
        given = first, room, self.limits, self.budget, self.leeway
        return engine.place_claim(index, *given, explain=explain)


def _answer(found: Proposal | Unplaced) -> Proposal | Refused:
    return found if isinstance(found, Proposal) else Refused(found)


def _provider(index: engine.Index, uuid: str, classes: Iterable[str]) -> ProviderState:
    if not (state := index.find(uuid)) or state.provider.uuid != uuid:
        raise Invalid(f"reserve: No provider has the UUID {uuid}.", "resource_provider.not_found")
    for name in classes:
        if name not in index.known_classes:
            raise Invalid(f"reserve: No such resource class {clipped(name)}.")
    return state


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
