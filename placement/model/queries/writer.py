"""From a `Query` back to the query string of `/allocation_candidates`."""

from collections.abc import Iterator
from urllib.parse import urlencode

from placement.model.queries.parameters import Pairs
from placement.model.queries.query import Condition, Group, Query


def query_text(query: Query) -> str:
    pairs = [(key + g.suffix, value) for g in query.groups for key, value in _parameters(g)]
    if sum(bool(group.suffix) for group in query.groups) > 1:
        pairs.append(("group_policy", "isolate" if query.isolate else "none"))
    pairs += [("same_subtree", ",".join(sorted(suffixes))) for suffixes in query.same_subtrees]
    pairs += [("root_required", value) for value in _trait_lists(query.root_traits)]
    if query.limit:
        pairs.append(("limit", str(query.limit)))
    return joined(pairs)


def joined(pairs: Pairs) -> str:
    """A query string in which the grammar's own punctuation stays readable."""
    return urlencode(pairs, safe=":,!")


def _parameters(group: Group) -> Iterator[tuple[str, str]]:
    if group.resources:
        yield "resources", ",".join(f"{name}:{n}" for name, n in group.resources.items())
    yield from (("required", value) for value in _trait_lists(group.traits))
    yield from (("member_of", _any_of(clause)) for clause in group.aggregates.clauses)
    if group.aggregates.forbidden:
        yield "member_of", f"!{_any_of(group.aggregates.forbidden)}"
    if group.in_tree:
        yield "in_tree", group.in_tree


def _trait_lists(wanted: Condition) -> Iterator[str]:
    plain = [name for clause in wanted.clauses if len(clause) == 1 for name in clause]
    plain += [f"!{name}" for name in sorted(wanted.forbidden)]
    if plain:
        yield ",".join(plain)
    yield from (_any_of(clause) for clause in wanted.clauses if len(clause) > 1)


def _any_of(names: frozenset[str]) -> str:
    items = ",".join(sorted(names))
    return f"in:{items}" if len(names) > 1 else items
