"""Small changes to a query that does not fit, each shown to return candidates."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from placement.engine.arrays import Mask, Numbers
from placement.engine.budget import Budget
from placement.engine.explaining.hints import UnknownName
from placement.engine.explaining.mending import Change, mended, renamed
from placement.engine.explaining.screening import Screening, classes_in
from placement.engine.explaining.solving import solve
from placement.engine.index import Index
from placement.engine.plan import Plan
from placement.model.errors import Invalid
from placement.model.limits import Limits
from placement.model.parameters import split_query
from placement.model.query import Query
from placement.model.query_parser import parse_query
from placement.model.query_writer import query_text
from placement.model.reasons import Code, Reason

_MOST_SUGGESTIONS = 3
_MOST_CHANGES = 8
# Suggestions are a courtesy, and get this fraction of a search's steps.
_SUGGESTING_SHARE = 10


class Suggestion(NamedTuple):
    changes: list[Change]
    query: str
    matching_hosts: int


class Suggester:
    """Bends the query until a near host fits, and then tries the result on all of them."""

    def __init__(self, index: Index, trees: Numbers, hosts: Mask, limits: Limits) -> None:
        self._index, self._trees, self._hosts, self._limits = index, trees, hosts, limits
        self._budget = Budget(limits.max_search_steps // _SUGGESTING_SHARE)

    def run(self, screening: Screening, unknown: Sequence[UnknownName]) -> Iterator[Suggestion]:
        query = screening.plan.query
        respelt = [
            Change(Reason(Code.UNKNOWN_NAME, names=(hint.name,)), new_name=hint.nearest)
            for hint in unknown
        ]
        if unknown:
            query = renamed(query, {hint.name: hint.nearest for hint in unknown})
            if not self._is_valid(query):
                return
            screening = Screening(self._index, query, self._trees, self._budget)
            if screening.fits.any():
                matching_hosts = int((screening.fits & self._hosts).sum())
                yield Suggestion(respelt, query_text(query), matching_hosts)
                return
        seen = set()
        for place in screening.nearest(self._hosts, _MOST_SUGGESTIONS, unlike=True):
            bent, changes = self._bent(query, screening, place)
            if bent and (text := query_text(bent)) not in seen:
                seen.add(text)
                fits = solve(self._index, Plan(bent), self._trees[self._hosts], self._budget).fits
                if fits.any():
                    yield Suggestion([*respelt, *changes], text, int(fits.sum()))

    def _bent(
        self, query: Query, screening: Screening, place: int
    ) -> tuple[Query | None, list[Change]]:
        changes: dict[object, Change] = {}
        tree, asked = self._trees[[place]], classes_in(query)
        for _ in range(_MOST_CHANGES):
            before = query
            for objection in screening.objections([place])[0][:_MOST_CHANGES]:
                if result := mended(query, objection):
                    query, change = result
                    reason = change.reason
                    # A later amount of a class takes the place of an earlier one.
                    changes[reason if change.amount is None else reason[1:]] = change
            # A request that has lost most of its classes is another request.
            small = len(changes) <= _MOST_CHANGES and 2 * len(classes_in(query)) >= len(asked)
            if query == before or not small or not self._is_valid(query):
                break
            screening, place = Screening(self._index, query, tree, self._budget), 0
            if screening.fits[0]:
                return query, list(changes.values())
        return None, []

    def _is_valid(self, query: Query) -> bool:
        try:
            parsed = parse_query(split_query(query_text(query)), self._limits.max_query_groups)
            parsed.expect_known(self._index.known_classes, self._index.known_traits)
        except Invalid:
            return False
        return True
