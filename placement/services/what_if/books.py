"""Who holds what in an imagined cloud, and when."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from placement.engine import Index
from placement.model.consumer import Allocations
from placement.model.promises import (
    Outlook,
    Stock,
    by_stock,
    covers,
    loads,
    peak,
    spans_of,
)
from placement.model.provider import ProviderState
from placement.model.rules import Workload
from placement.services.what_if.cloud import Workloads

Moment = tuple[Stock, float]
"""An inventory at one time."""


class Books:
    """It keeps the figures of its index, which is a copy, in step with the consumers."""

    def __init__(self, index: Index, workloads: Workloads, members: Workloads, outlook: Outlook):
        self.index, self.workloads, self.members = index, dict(workloads), dict(members)
        self._now, self._spans = outlook.now, defaultdict(list, by_stock(outlook.spans))
        self._span_of = {span.consumer: span for span in outlook.spans if span.is_granted}
        """One of each consumer's. They all have its rank and its period."""

    def state(self, uuid: str) -> ProviderState:
        state = self.index.find(uuid)
        assert state
        return state

    def outlook(self) -> Outlook:
        stocks = [stock for stock in self._spans if self.index.find(stock[0])]
        used = {(uuid, name): self.state(uuid).used.get(name, 0) for uuid, name in stocks}
        return Outlook(self._now, used, [span for stock in stocks for span in self._spans[stock]])

    def rewrite(self, holdings: Mapping[str, Allocations]) -> None:
        """From now on these consumers hold this. One that holds nothing is gone."""
        growth, touched = Counter[Stock](), set[Stock]()
        for uuid, allocations in holdings.items():
            old, new = amounts_of(self.workloads[uuid].allocations), amounts_of(allocations)
            touched.update(old, new)
            if not self.workloads[uuid].promised:
                growth.update(new)
                growth.subtract(old)
            if span := self._span_of.get(uuid):
                for stock in old:
                    self._spans[stock] = [
                        s for s in self._spans[stock] if (s.rank, s.consumer) != (span.rank, uuid)
                    ]
                for each in spans_of(span.rank, uuid, allocations, span.starts_at, span.ends_at):
                    self._spans[each.stock].append(each)
            for known in (self.workloads, self.members):
                if uuid in known and allocations:
                    known[uuid] = known[uuid]._replace(allocations=allocations)
                else:
                    known.pop(uuid, None)
        states = []
        for uuid in sorted({uuid for uuid, _ in touched}):
            state = self.state(uuid)
            # Less than nothing can come of a write since the index was taken.
            used = {n: max(0, state.used.get(n, 0) + growth[uuid, n]) for n in state.inventories}
            peaks = {n: peak(0, self._spans.get((uuid, n), ()), self._now) for n in used}
            promised = {name: amount for name, amount in peaks.items() if amount > 0}
            states.append(state._replace(used=used, promised=promised))
        self.index.update(states)

    def excess(self, capacities: Mapping[Stock, int]) -> Counter[Moment]:
        """What is in use or promised beyond these, from each time at which that changes."""
        excess = Counter[Moment]()
        for stock, capacity in capacities.items():
            used = self.state(stock[0]).used.get(stock[1], 0)
            for time, load in loads(used, self._spans.get(stock, ()), self._now):
                excess[stock, time] = load - capacity
        return +excess

    def enough_of(
        self, candidates: Iterable[Workload], excess: Counter[Moment]
    ) -> dict[str, set[str]]:
        """Few that hold the excess between them, each with the providers that it should leave."""
        excess, chosen = excess.copy(), dict[str, set[str]]()
        times: dict[Stock, list[float]] = defaultdict(list)
        for stock, time in excess:
            times[stock].append(time)

        def held_by(workload: Workload) -> dict[Moment, int]:
            span = self._span_of.get(workload.uuid)
            return {
                (stock, time): amount
                for stock, amount in amounts_of(workload.allocations).items()
                for time in times.get(stock, ())
                if covers(span and (span.starts_at, span.ends_at), time)
            }

        # Those who leave for an inventory's worst time may be enough for its others.
        moments = sorted(excess, key=lambda moment: (moment[0], -excess[moment]))
        holders: dict[Moment, list[tuple[int, str]]] = {moment: [] for moment in moments}
        for workload in candidates if excess else ():
            for moment, amount in held_by(workload).items():
                holders[moment].append((amount, workload.uuid))
        for moment, found in holders.items():
            found = sorted(each for each in found if each[1] not in chosen)
            while found and excess[moment] > 0:
                # The smallest that is enough, or else the largest.
                _, uuid = found.pop(min(bisect.bisect(found, (excess[moment], "")), len(found) - 1))
                held = held_by(self.workloads[uuid])
                relieved = {each: held[each] for each in held if excess[each] > 0}
                chosen[uuid] = {provider for (provider, _), _ in relieved}
                excess.subtract(relieved)
        return chosen


def amounts_of(allocations: Allocations) -> Counter[Stock]:
    return Counter({(u, name): n for u, held in allocations.items() for name, n in held.items()})
