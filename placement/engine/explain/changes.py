"""Small changes to a query that make a host fit it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from placement.model.explanation import Change, Code, Objection, Reason
from placement.model.queries.query import Condition, Group, Query


def relaxed(query: Query, objection: Objection) -> tuple[Query, Change] | None:
    """The query without this objection, which may bring out others."""
    reason = objection.reason
    group = next((g for g in query.groups if g.suffix == reason.group), None)
    match reason.code:
        case Code.ISOLATE:
            return replace(query, isolate=False), Change(reason)
        case Code.SAME_SUBTREE:
            tying_only = [g.suffix for g in query.groups if not g.resources]
            return replace(_without(query, tying_only), same_subtrees=()), Change(reason)
        case Code.COMBINED_CAPACITY:
            rivals = [g for g in query.groups if g.suffix and g.resources.keys() & reason.names]
            if rivals:
                suffix = rivals[-1].suffix
                return _without(query, [suffix]), Change(reason._replace(group=suffix))
        case Code.MISSING_TRAIT | Code.FORBIDDEN_TRAIT if reason.of_root:
            return replace(query, root_traits=_less(query.root_traits, reason)), Change(reason)
        case _ if group:
            return _with_group_relaxed(query, group, objection)
    return None


def summed_up(changes: Iterable[Change], before: Query, after: Query) -> list[Change]:
    """Dropping some of several like groups is one change: to ask for fewer."""
    likeness = {group.suffix: replace(group, suffix="") for group in before.groups if group.suffix}
    summed: dict[object, Change] = {}
    for change in changes:
        reason = change.reason
        dropped = likeness.get(reason.group) if reason.code is Code.COMBINED_CAPACITY else None
        alike = [suffix for suffix, group in likeness.items() if group == dropped]
        left = sum(group.suffix in alike for group in after.groups)
        if dropped and left:
            first = Reason(reason.code, alike[0], tuple(dropped.resources))
            amount = dropped.resources[first.subject] if len(first.names) == 1 else None
            change = Change(first, amount, like_groups=(left, len(alike)))
        summed[change] = change
    return list(summed.values())


def renamed(query: Query, new_names: Mapping[str, str | None]) -> Query:
    """A name that is mapped to None is left out."""

    def names(old: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(None, (new_names.get(name, name) for name in old)))

    def traits(old: Condition) -> Condition:
        return Condition(tuple(filter(None, map(names, old.clauses))), names(old.forbidden))

    for group in query.groups:
        resources = {new: n for old, n in group.resources.items() for new in names([old])}
        query = _with(query, replace(group, resources=resources, traits=traits(group.traits)))
    return replace(query, root_traits=traits(query.root_traits))


def _with_group_relaxed(
    query: Query, group: Group, objection: Objection
) -> tuple[Query, Change] | None:
    reason, change = objection.reason, Change(objection.reason)
    match reason.code:
        case Code.NOT_IN_TREE:
            group = replace(group, in_tree=None)
        case Code.NOT_IN_AGGREGATE | Code.FORBIDDEN_AGGREGATE:
            group = replace(group, aggregates=_less(group.aggregates, reason))
        case Code.MISSING_TRAIT | Code.FORBIDDEN_TRAIT:
            group = replace(group, traits=_less(group.traits, reason))
            if objection.root_has_it and len(reason.names) == 1:
                on_root = Condition.all_of(
                    [query.root_traits, Condition((frozenset(reason.names),))]
                )
                query, change = replace(query, root_traits=on_root), Change(reason, to_root=True)
        case Code.SPLIT_ACROSS_PROVIDERS:
            return _unsplit(query, group, reason)
        case _ if objection.requested and reason.subject in group.resources:
            amount = _acceptable(reason.code, group.resources[reason.subject], objection.figure)
            amounts = {**group.resources, reason.subject: amount}
            group = replace(group, resources={name: n for name, n in amounts.items() if n})
            change = Change(reason, amount)
        case _:
            return None
    return _with(query, group), change


def _acceptable(code: Code, amount: int, figure: int | None) -> int:
    if not figure:
        return 0
    if code is Code.STEP_SIZE:
        return max(figure, amount - amount % figure)
    return max(amount, figure) if code is Code.MIN_UNIT else min(amount, figure)


def _unsplit(query: Query, group: Group, reason: Reason) -> tuple[Query, Change] | None:
    """Hand a group's classes to the unsuffixed one, or else ask for one trait less."""
    loose = next((g for g in query.groups if not g.suffix), Group())
    bare = group == Group(group.suffix, group.resources)
    if group.suffix and bare and not loose.resources.keys() & group.resources:
        loose = replace(loose, resources={**loose.resources, **group.resources})
        rest = _without(query, [group.suffix, ""])
        return replace(rest, groups=(loose, *rest.groups)), Change(reason)
    if group.traits.clauses:
        missing = Reason(Code.MISSING_TRAIT, group.suffix, tuple(sorted(group.traits.clauses[-1])))
        return _with_group_relaxed(query, group, Objection(missing))
    return None


def _less(wanted: Condition, reason: Reason) -> Condition:
    names = frozenset(reason.names)
    if reason.code in (Code.FORBIDDEN_TRAIT, Code.FORBIDDEN_AGGREGATE):
        return replace(wanted, forbidden=wanted.forbidden - names)
    return replace(wanted, clauses=tuple(clause for clause in wanted.clauses if clause != names))


def _with(query: Query, group: Group) -> Query:
    """A group goes when it is left with nothing to ask, or loses its last class."""
    old = next(g for g in query.groups if g.suffix == group.suffix)
    if group == Group(group.suffix) or (old.resources and not group.resources):
        return _without(query, [group.suffix])
    return replace(query, groups=tuple(group if g is old else g for g in query.groups))


def _without(query: Query, suffixes: list[str]) -> Query:
    rules = dict.fromkeys(rule.difference(suffixes) for rule in query.same_subtrees)
    groups = tuple(group for group in query.groups if group.suffix not in suffixes)
    return replace(query, groups=groups, same_subtrees=tuple(filter(None, rules)))
