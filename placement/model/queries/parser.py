"""From the parameters of `/allocation_candidates` to a `Query`. Checks run in protocol order."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from placement import errors
from placement.errors import Invalid, bad_query, listed
from placement.model.queries import parameters
from placement.model.queries.parameters import Grammar, Pairs
from placement.model.queries.query import Condition, Group, Query
from placement.text.spelling import unknown_key

LIMIT_PATTERN = "^[1-9][0-9]*$"
GROUP_POLICIES = ("none", "isolate")

_WHOLE_GRAMMAR = Grammar()

_Values = Mapping[str, Sequence[str]]


def parse_query(pairs: Pairs, max_groups: int, grammar: Grammar = _WHOLE_GRAMMAR) -> Query:
    values: dict[str, list[str]] = {}
    for key, value in pairs:
        values.setdefault(key, []).append(value)
    group_keys = _split_group_keys(values, grammar)
    limit = _parse_limit(values.get("limit", ()))
    policy = _parse_group_policy(values.get("group_policy", ()))
    root_traits = _parse_root_required(values.get("root_required", ()))
    subtrees = tuple(dict.fromkeys(map(_parse_same_subtree, values.get("same_subtree", ()))))
    groups = _parse_groups(group_keys, values, grammar)

    _expect_within_limit(groups, subtrees, max_groups)
    if "same_subtree" in grammar.other_keys:
        _expect_resourceless_groups_tied(groups, subtrees)
    else:
        _expect_resources_in_every_group(groups)
    for group in groups:
        if conflicts := group.traits.contradictions:
            raise Invalid(
                "Conflicting required and forbidden traits found in "
                f"required{group.suffix}: {listed(conflicts)}"
            )
    if policy is None and sum(bool(group.suffix) for group in groups) > 1:
        raise Invalid(
            'The "group_policy" parameter is required when specifying more than one '
            '"resources{N}" parameter.'
        )
    return Query(groups, policy == "isolate", root_traits, subtrees, limit, not grammar.whole_trees)


@functools.cache
def _group_key_pattern(grammar: Grammar) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(grammar.group_keys)})({grammar.suffix or ''}|)")


def _split_group_keys(values: _Values, grammar: Grammar) -> list[tuple[str, str]]:
    """The parameter and the suffix of each key that belongs to a group."""
    found, pattern = [], _group_key_pattern(grammar)
    for key in values:
        if match := pattern.fullmatch(key):
            found.append((match[1], match[2]))
        elif key not in grammar.other_keys:
            if not grammar.schema_wording:
                raise bad_query(unknown_key(key, (*grammar.group_keys, *grammar.other_keys)))
            patterns = [f"^{name}({grammar.suffix})?$" for name in sorted(grammar.group_keys)]
            raise bad_query(
                errors.unmatched_key(key, patterns)
                if grammar.suffix
                else errors.unexpected_key(key)
            )
    if not grammar.suffix and "resources" not in values:
        raise bad_query(errors.missing_key("resources"))
    return found


def _parse_limit(values: Sequence[str]) -> int | None:
    for value in values:
        if not re.fullmatch(LIMIT_PATTERN, value):
            problem = errors.unmatched_value(value, LIMIT_PATTERN)
            raise bad_query(f"{problem}['properties']['limit']")
    # Eighteen digits are more than any answer has, and int() refuses thousands.
    return int(values[0][:18]) if values else None


def _parse_group_policy(values: Sequence[str]) -> str | None:
    for value in values:
        if value not in GROUP_POLICIES:
            problem = errors.not_a_choice(value, GROUP_POLICIES)
            raise bad_query(f"{problem}['properties']['group_policy']")
    return values[0] if values else None


def _parse_root_required(values: Sequence[str]) -> Condition:
    if len(values) > 1:
        raise Invalid(
            "Query parameter 'root_required' may be specified only once.", "query.duplicate_key"
        )
    if values and values[0].startswith("in:"):
        raise bad_query("'root_required' takes a plain list of traits, and no 'in:'.")
    wanted = parameters.parse_required(values, _WHOLE_GRAMMAR)
    if conflicts := wanted.contradictions:
        raise Invalid(
            "Conflicting required and forbidden traits found in root_required: "
            + listed(conflicts),
            "query.bad_value",
        )
    return wanted


def _parse_same_subtree(value: str) -> frozenset[str]:
    suffixes = frozenset(item.strip() for item in value.split(","))
    if "" in suffixes:
        raise Invalid(
            "Empty string (unsuffixed group) can not be specified in `same_subtree` parameters.",
            "query.bad_value",
        )
    return suffixes


def _parse_groups(keys: Pairs, values: _Values, grammar: Grammar) -> tuple[Group, ...]:
    parts: dict[str, dict[str, Any]] = {}
    for name, suffix in keys:
        given, group = values[name + suffix], parts.setdefault(suffix, {})
        if name == "resources":
            *_, group["resources"] = map(parameters.parse_resources, given)
        elif name == "required":
            group["traits"] = parameters.parse_required(given, grammar)
        elif name == "member_of":
            group["aggregates"] = parameters.parse_member_of(given, grammar)
        else:
            *_, group["in_tree"] = map(parameters.parse_in_tree, given)
    return tuple(Group(suffix, **group) for suffix, group in parts.items())


def _expect_within_limit(
    groups: Sequence[Group], subtrees: Sequence[frozenset[str]], most: int
) -> None:
    counts = {
        "request groups": len(groups),
        "resource classes": len({name for group in groups for name in group.resources}),
        "same_subtree rules": len(subtrees),
    }
    for what, count in counts.items():
        if count > most:
            raise Invalid(
                f"The query has {count} {what}, and [limits] max_query_groups is {most}.",
                "limit.exceeded",
            )


def _expect_resources_in_every_group(groups: Sequence[Group]) -> None:
    bare = [group for group in groups if not group.resources]
    if keys := [f"required{group.suffix}" for group in bare if group.traits.clauses]:
        raise Invalid(
            "All required parameters must be associated with resources. "
            f"Found the following orphaned traits keys: {listed(keys)}"
        )
    if keys := [f"member_of{group.suffix}" for group in bare if group.aggregates]:
        raise Invalid(
            "All member_of parameters must be associated with resources. "
            f"Found the following orphaned member_of keys: {listed(keys)}"
        )
    if bare:
        raise Invalid("All request groups must specify resources.")
    if not groups:
        raise Invalid("At least one request group (`resources` or `resources{$S}`) is required.")


def _expect_resourceless_groups_tied(
    groups: Sequence[Group], subtrees: Sequence[frozenset[str]]
) -> None:
    if not any(group.resources for group in groups):
        raise Invalid(
            "There must be at least one resources or resources[$S] parameter.",
            "query.missing_value",
        )
    tied = frozenset[str]().union(*subtrees)
    if loose := [repr(g.suffix) for g in groups if not g.resources and g.suffix not in tied]:
        raise Invalid(
            "Resourceless suffixed group request should be specified in `same_subtree` query "
            f"param: these are not: {listed(loose)}.",
            "query.bad_value",
        )
    if unknown := sorted(tied - {group.suffix for group in groups}):
        raise Invalid(
            f"Real suffixes should be specified in `same_subtree`: no group has {listed(unknown)}.",
            "query.bad_value",
        )
