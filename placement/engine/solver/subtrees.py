"""`same_subtree`, turned into plain packing problems.

Among the bins of such a rule one is on top of all the others. Choosing it first confines the
rest to its subtree, and each packing arises under exactly one choice.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from placement.engine.solver.packing import might_fit, packings
from placement.model.limits import Budget
from placement.model.packing import Item, Packing, Problem

Rule = Sequence[int]
"""The numbers of the items that must share a subtree."""


def packings_in_subtrees(
    problem: Problem, rules: Sequence[Rule], spans: Sequence[int], budget: Budget
) -> Iterator[Packing | None]:
    """Bin `b` and its descendants are the `spans[b]` bins that start at `b`."""
    return _Chooser(problem, rules, spans, budget).choose(problem, ())


class _Chooser:
    def __init__(
        self, problem: Problem, rules: Sequence[Rule], spans: Sequence[int], budget: Budget
    ) -> None:
        self._rules, self._spans, self._budget = rules, spans, budget
        self._kinds = _kinds_of_rules(problem.items, rules)
        self._failed: set[Hashable] = set()

    def choose(self, problem: Problem, tops: tuple[int, ...]) -> Iterator[Packing | None]:
        rest = self._rules[len(tops) :]
        if not rest:
            yield from packings(problem, self._budget)
            return
        state = tuple(sorted(zip(self._kinds, tops, strict=False)))
        if state in self._failed:
            return
        if tops:
            yield None
        if len(self._rules) > 1:
            problem = problem._replace(items=self._narrowed(problem.items, rest))
        found = False
        if len(self._rules) == 1 or might_fit(problem.items, problem.room, self._budget):
            for top in self._tops(problem.items, rest[0]):
                for packing in self.choose(self._under(problem, rest[0], top), (*tops, top)):
                    found = found or packing is not None
                    yield packing
                if self._budget.spent:
                    yield None
        if not found:
            self._failed.add(state)

    def _tops(self, items: Sequence[Item], rule: Rule) -> list[int]:
        """The bins that an item of the rule could take, and under which all of them have one."""
        choices = dict.fromkeys(items[number].options for number in rule)
        tops = list(dict.fromkeys(top for options in choices for top in options))
        for options in choices:
            self._budget.spend(len(tops))
            rising = [*sorted(options), len(self._spans)]
            tops = [t for t in tops if rising[bisect_left(rising, t)] < t + self._spans[t]]
        return tops

    def _within(self, options: Sequence[int], top: int) -> tuple[int, ...]:
        self._budget.spend(len(options) // 16)
        return tuple(filter(range(top, top + self._spans[top]).__contains__, options))

    def _narrowed(self, items: Sequence[Item], rules: Sequence[Rule]) -> list[Item]:
        """Drop the options that lie under no possible top, so that the flow sees more."""
        narrowed = list(items)
        for rule in rules:
            tops = self._tops(narrowed, rule)
            usable = {target for top in tops for target in range(top, top + self._spans[top])}
            self._budget.spend(len(usable) + len(rule))
            for number in rule:
                options = tuple(filter(usable.__contains__, narrowed[number].options))
                narrowed[number] = narrowed[number]._replace(options=options)
        return narrowed

    def _under(self, problem: Problem, rule: Rule, top: int) -> Problem:
        items, goal = list(problem.items), problem.goal
        self._budget.spend(4 * len(rule) + 10)
        takers = [number for number in rule if top in items[number].options]
        bit = 0 if len(takers) == 1 else 1 << goal.bit_length()
        for number in rule:
            options, sizes, covers = items[number]
            if takers == [number]:
                options = (top,)
            elif number in takers:
                covers = {**covers, top: covers.get(top, 0) | bit}
            items[number] = Item(self._within(options, top), sizes, covers)
        return Problem(items, problem.room, goal | bit, problem.families)


def _kinds_of_rules(items: Sequence[Item], rules: Sequence[Rule]) -> list[int]:
    """A number for each rule, equal where two rules can swap their tops and change nothing."""
    if len(rules) == 1:
        return [0]
    uses = Counter(number for rule in rules for number in rule)
    numbers: dict[Hashable, int] = {}
    kinds = []
    for rule in rules:
        # An item that is in several rules has to be the very same one in both.
        parts = sorted((items[n][:2], n if uses[n] > 1 else -1) for n in rule)
        kinds.append(numbers.setdefault(tuple(parts), len(numbers)))
    return kinds
