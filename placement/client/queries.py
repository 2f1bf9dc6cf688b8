"""Building the query string that describes a request."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypedDict
from urllib.parse import urlencode


class Group(TypedDict, total=False):
    """What one provider must supply. The fields are as the arguments of `build_query`."""

    resources: Mapping[str, int]
    required: Sequence[str]
    member_of: Sequence[str]
    in_tree: str | None


def build_query(
    resources: Mapping[str, int] | None = None,
    *,
    required: Sequence[str] = (),
    member_of: Sequence[str] = (),
    in_tree: str | None = None,
    root_required: Sequence[str] = (),
    groups: Mapping[str, Group] | None = None,
    group_policy: Literal["none", "isolate"] = "none",
    same_subtree: Sequence[Sequence[str]] = (),
) -> str:
    """The query for a request, as every method that takes one accepts it.

    Each item of `required` and `member_of` must hold: `NAME`, `!NAME` or `in:NAME,NAME`.
    `groups` are keyed by suffix, and each item of `same_subtree` lists suffixes.

    >>> build_query({"VCPU": 2}, required=["!CUSTOM_OLD"])
    'resources=VCPU:2&required=!CUSTOM_OLD'
    """
    unnamed = Group(
        resources=resources or {}, required=required, member_of=member_of, in_tree=in_tree
    )
    pairs = [
        (key + suffix, value)
        for suffix, group in {"": unnamed, **(groups or {})}.items()
        for key, value in _parameters(group)
    ]
    pairs.append(("root_required", ",".join(_listed(root_required))))
    pairs.append(("group_policy", group_policy if groups else ""))
    pairs += [("same_subtree", ",".join(suffixes)) for suffixes in same_subtree]
    return urlencode([(key, value) for key, value in pairs if value], safe=":,!")


def _parameters(group: Group) -> Iterator[tuple[str, str]]:
    yield "resources", ",".join(f"{name}:{n}" for name, n in group.get("resources", {}).items())
    yield from (("required", trait) for trait in _listed(group.get("required", ())))
    yield from (("member_of", aggregate) for aggregate in _listed(group.get("member_of", ())))
    yield "in_tree", group.get("in_tree") or ""


def _listed(names: Sequence[str]) -> Sequence[str]:
    """A string is a sequence too, and would otherwise be taken letter by letter."""
    return [names] if isinstance(names, str) else names
