"""The cloud over time. Each period is shown as an index, so that any placement can run on it."""

import bisect
import contextlib
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers, as_numbers
from placement.engine.explain.tally import Tally
from placement.engine.index.calendar import Calendar, Segments
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.scenario import Scenario
from placement.errors import TooComplex
from placement.model.claim import Proposal
from placement.model.limits import Budget, Limits
from placement.model.promises import Outlook, Period, Rank, Span, Stock, instant
from placement.model.queries.query import Query

_SEGMENTS_PER_STEP = 100

Attempt = Callable[[Index], Proposal | None]


class Timeline:
    def __init__(
        self, index: Index, outlook: Outlook, rank: Rank, budget: Budget, closed: Mask | None = None
    ) -> None:
        """As a claim of this `rank` sees it. The rows that are `closed` have nothing to give it."""
        self.index, self.now, self._budget, self._closed = index, outlook.now, budget, closed
        self._segments = _segments(index, outlook.used, filter(rank.heeds, outlook.spans), self.now)

    def during(self, start: float, end: float = math.inf) -> Index:
        """Each inventory counts as used as far as its peak in this period."""
        return self._index_with(lambda each: each.extreme(np.maximum, max(start, self.now), end))

    def below_peak(self, start: float, end: float) -> Index:
        """As `during`, but with only the room that is closed already to whatever has no end."""
        period, loads = self.during(start, end).inventory, {}
        for name in self._segments:
            peak = self.index.inventory.columns(name)
            loads[name] = period.columns(name).used + np.maximum(peak.free, 0)
        return self.index.with_loads(loads)

    def earliest(
        self, attempt: Attempt, after: float, duration: float, barred: Collection[Period] = ()
    ) -> Proposal | None:
        """The first start from `after` on at which `attempt` succeeds, outside `barred` periods.

        Room can only appear when something ends, so only those times are tried. A whole run of
        them is passed over if the attempt fails even on a load that each of them must bear.
        """
        falls = (s.since[1:][np.diff(s.load) < 0] for s in self._segments.values())
        times = np.ceil(np.concatenate([[end for _, end in barred], *falls]))
        after = max(after, self.now)
        starts = [after, *np.unique(times[(times > after) & (times < math.inf)]).tolist()]
        for since, until in barred:
            first = bisect.bisect_right(starts, since - duration) if duration < math.inf else 0
            del starts[first : bisect.bisect_left(starts, until)]
        runs = [starts] if starts else []
        while runs:
            run = runs.pop()
            if self._budget.spent:
                raise self._budget.refusal()
            if len(run) == 1:
                if found := attempt(self.during(run[0], _whole(run[0] + duration))):
                    return found._replace(starts_at=run[0])
            elif attempt(self._at_best(run[0], run[-1], duration)):
                runs += [run[len(run) // 2 :], run[: len(run) // 2]]
        return None

    def _at_best(self, first: float, last: float, duration: float) -> Index:
        """No period that starts between these two times has a lower peak."""

        def least(segments: Segments) -> tuple[Numbers, Numbers]:
            rows, lowest = segments.extreme(np.minimum, first, instant(last)[1])
            if last < first + duration:  # Then all those periods have a part in common.
                lowest = np.maximum(lowest, segments.extreme(np.maximum, last, first + duration)[1])
            return rows, lowest

        return self._index_with(least)

    def _index_with(self, loads_of: Callable[[Segments], tuple[Numbers, Numbers]]) -> Index:
        loads = {}
        for name, segments in self._segments.items():
            self._budget.spend(len(segments.rows) // _SEGMENTS_PER_STEP)
            rows, load = loads_of(segments)
            loads[name] = self.index.inventory.columns(name).used.copy()
            loads[name][rows] = load
        return self.index.with_loads(loads, self._closed)


def with_every_promise(index: Index, outlook: Outlook, rank: Rank) -> Index:
    """For moves, each of which may have a period of its own: the peaks, with their calendar."""
    now, soonest = instant(outlook.now)
    # What is overdue is there until somebody has ended it.
    spans = [s._replace(ends_at=max(s.ends_at, soonest)) for s in outlook.spans if rank.heeds(s)]
    segments, loads = _segments(index, outlook.used, spans, now), {}
    if not segments:
        return index
    for name, each in segments.items():
        rows, peaks = each.extreme(np.maximum, now, math.inf)
        loads[name] = index.inventory.columns(name).used.copy()
        loads[name][rows] = peaks
    periods = {s.consumer: (max(s.starts_at, now), s.ends_at) for s in spans if s.is_granted}
    twin = index.with_loads(loads)
    twin.calendar = Calendar(now, spans, periods, segments)
    return twin


def _whole(time: float) -> float:
    return math.ceil(time) if time < math.inf else time


def _segments(
    index: Index, used: Mapping[Stock, int], spans: Iterable[Span], now: float
) -> dict[str, Segments]:
    row_of = index.row_of
    events: dict[str, list[tuple[int, float, int]]] = {name: [] for _, name in used}
    in_use = {name: index.inventory.columns(name).used.copy() for name in events}
    for (uuid, name), amount in used.items():
        if uuid in row_of:
            in_use[name][row_of[uuid]] = amount
            events[name].append((row_of[uuid], now, 0))
    for span in spans:
        if (row := row_of.get(span.provider)) is not None:
            if span.is_promise:
                events[span.resource_class].append((row, span.starts_at, span.amount))
            events[span.resource_class].append((row, span.ends_at, -span.amount))
    return {name: Segments.of(in_use[name], *_columns(e, now)) for name, e in events.items() if e}


def _columns(
    events: Sequence[tuple[int, float, int]], now: float
) -> tuple[Numbers, Floats, Numbers]:
    rows, times, changes = zip(*events, strict=True)
    return as_numbers(rows), np.maximum(np.array(times, dtype=np.float64), now), as_numbers(changes)


def without_promises(index: Index, classes: Iterable[str]) -> Index:
    table = index.inventory
    return index.with_loads({n: table.columns(n).used - table.promised(n) for n in classes})


def promised_away(index: Index, query: Query, limits: Limits) -> list[list[str]]:
    """For each host that would fit the query but for promises, the providers within its reach."""
    if not index.has_promises(query.amounts):
        return []
    trees, budget = np.flatnonzero(is_host(index)), Budget(limits.max_search_steps)
    with contextlib.suppress(TooComplex):
        now, otherwise = (
            Tally(Scenario(each), query, trees, budget).fits
            for each in (index, without_promises(index, query.amounts))
        )
        kept_from = trees[otherwise & ~now]
        reach: list[list[str]] = [[] for _ in kept_from]
        for owner, row in zip(*index.forest.reach(kept_from), strict=True):
            reach[owner].append(index.state(row).provider.uuid)
        return reach
    return []
