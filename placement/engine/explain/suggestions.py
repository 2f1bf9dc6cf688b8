"""Small changes to a query that does not fit, each shown to return candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from placement.engine.arrays import Mask, Numbers
from placement.engine.explain.changes import relaxed, renamed, summed_up
from placement.engine.explain.hints import with_split
from placement.engine.explain.joint_rules import solve
from placement.engine.explain.tally import Tally
from placement.engine.filter.query import CompiledQuery
from placement.engine.scenario import Scenario
from placement.errors import Invalid
from placement.model.explanation import Change, Code, Reason, SplitAmount, Suggestion, UnknownName
from placement.model.limits import Budget, Limits
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Query
from placement.model.queries.writer import query_text

_MOST_SUGGESTIONS = 3
_MOST_CHANGES = 8
# Suggestions are a courtesy, and get this fraction of a search's steps.
_SUGGESTING_SHARE = 10
_STEPS_PER_AMOUNT = 30
# A server needs one class of each of these, if it asked for any.
_ESSENTIALS = ({"VCPU", "PCPU"}, {"MEMORY_MB"})


class Suggester:
    """Loosens the query until a near host fits, and then tries the result on all of them."""

    def __init__(
        self, cloud: Scenario, trees: Numbers, hosts: Mask, limits: Limits, budget: Budget
    ) -> None:
        self._cloud, self._trees, self._hosts, self._limits = cloud, trees, hosts, limits
        self._budget = budget.share(limits.max_search_steps // _SUGGESTING_SHARE)

    def run(
        self, tally: Tally, unknown: Sequence[UnknownName], split: SplitAmount | None
    ) -> Iterator[Suggestion]:
        """Mistakes in how the query is written are put right first. They give up nothing."""
        query = tally.compiled.query
        respelt = [
            Change(Reason(Code.UNKNOWN_NAME, names=(hint.name,)), new_name=hint.nearest)
            for hint in unknown
        ]
        if split:
            reason = Reason(Code.MAX_UNIT, split.group, (split.resource_class,))
            respelt.append(Change(reason, split.each, parts=split.parts))
        if respelt:
            query = renamed(query, {hint.name: hint.nearest for hint in unknown})
            try:
                query = with_split(query, split, self._limits.max_query_groups) if split else query
            except Invalid:
                return
            if not self._is_valid(query):
                return
            tally = Tally(self._cloud, query, self._trees, self._budget)
            if tally.fits.any():
                matching_hosts = int((tally.fits & self._hosts).sum())
                yield Suggestion(respelt, query_text(query), matching_hosts)
                return
        seen = set()
        for place in tally.nearest(self._hosts, _MOST_SUGGESTIONS, unlike=True):
            self._pay_for(query)
            loosened, changes = self._loosened(query, tally, place)
            if loosened and (text := query_text(loosened)) not in seen:
                seen.add(text)
                fits = solve(
                    self._cloud, CompiledQuery(loosened), self._trees[self._hosts], self._budget
                ).fits
                if fits.any():
                    yield Suggestion([*respelt, *changes], text, int(fits.sum()))

    def _loosened(
        self, query: Query, tally: Tally, place: int
    ) -> tuple[Query | None, list[Change]]:
        changes: dict[object, Change] = {}
        tree, asked = self._trees[[place]], query
        # Groups are dropped one at a time, and like ones count as one change.
        for _ in range(_MOST_CHANGES + len(asked.groups)):
            before = query
            for objection in tally.objections([place])[0][:_MOST_CHANGES]:
                if result := relaxed(query, objection):
                    query, change = result
                    reason = change.reason
                    # A later amount of a class takes the place of an earlier one.
                    changes[reason if change.amount is None else (reason.group, reason.names)] = (
                        change
                    )
            is_small = len(summed_up(changes.values(), asked, query)) <= _MOST_CHANGES
            if query == before or not (
                is_small and _is_like(query, asked) and self._is_valid(query)
            ):
                break
            tally, place = Tally(self._cloud, query, tree, self._budget), 0
            if tally.fits[0]:
                # With fewer groups there may be providers enough to isolate them after all.
                isolated = replace(query, isolate=asked.isolate)
                if isolated != query and Tally(self._cloud, isolated, tree, self._budget).fits[0]:
                    query = isolated
                    changes = {
                        k: c for k, c in changes.items() if c.reason.code is not Code.ISOLATE
                    }
                return query, summed_up(changes.values(), asked, query)
        return None, []

    def _pay_for(self, query: Query) -> None:
        """To write, parse and compile a query takes as long as it is, however few the hosts."""
        self._budget.spend(_STEPS_PER_AMOUNT * sum(len(each.resources) for each in query.groups))
        if self._budget.spent:
            raise self._budget.refusal()

    def _is_valid(self, query: Query) -> bool:
        self._pay_for(query)
        try:
            parsed = parse_query(split_query(query_text(query)), self._limits.max_query_groups)
            parsed.expect_known(self._cloud.index.known_classes, self._cloud.index.known_traits)
        except Invalid:
            return False
        return True


def _is_like(query: Query, asked: Query) -> bool:
    """A request that has lost most of its classes, or its processors, is another request."""
    kept, wanted = query.amounts.keys(), asked.amounts.keys()
    has_essentials = all(kept & classes or not wanted & classes for classes in _ESSENTIALS)
    return has_essentials and 2 * len(kept) >= len(wanted)
