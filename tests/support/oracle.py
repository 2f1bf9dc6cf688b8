"""What `/allocation_candidates` means, by brute force. It shares no code with the search.

Every assignment of providers to groups is tried under every root, and each rule is then checked
as it is defined, so this is only fit for small worlds.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tests.support.cloud import SHARING, Allocations, holdings_of
from tests.support.worlds import Ask, AskedGroup, Node, World


class Candidate(NamedTuple):
    # Provider, class and amount.
    allocations: frozenset[tuple[str, str, int]]
    # Suffix and provider.
    mappings: frozenset[tuple[str, str]]

    @classmethod
    def from_json(cls, request: Mapping[str, Any]) -> "Candidate":
        """One of `allocation_requests`, in the form of any version."""
        held, mappings = holdings_of(request), request.get("mappings", {})
        return cls(
            frozenset((uuid, *amount) for uuid in held for amount in held[uuid].items()),
            frozenset((suffix, uuid) for suffix in mappings for uuid in mappings[suffix]),
        )

    @property
    def holdings(self) -> Allocations:
        held: dict[str, dict[str, int]] = {}
        for uuid, name, amount in sorted(self.allocations):
            held.setdefault(uuid, {})[name] = amount
        return held


class _Pick(NamedTuple):
    """A provider taken by a suffixed group, or for one class of the unsuffixed group."""

    suffix: str
    node: Node
    resources: Mapping[str, int]


def candidates(world: World, ask: Ask) -> set[Candidate]:
    return set().union(*candidates_by_anchor(world, ask).values())


def candidates_by_anchor(world: World, ask: Ask) -> dict[str, set[Candidate]]:
    """The candidates under each root. One made of sharing providers can be under several."""
    return {root.uuid: set(_candidates_under(world, ask, root)) for root in world.roots()}


def as_shown(found: Iterable[Candidate], ask: Ask) -> Counter[Candidate]:
    """Before 1.34 a reply leaves the mappings out, so that some entries look alike."""
    return Counter(c if ask.minor >= 34 else c._replace(mappings=frozenset()) for c in found)


def summaries(world: World, ask: Ask, returned: Iterable[Candidate]) -> dict[str, Any]:
    """The `provider_summaries` that go with these candidates, with traits sorted."""
    suppliers = {uuid for candidate in returned for uuid, _, _ in candidate.allocations}
    nodes = [world.nodes[uuid] for uuid in suppliers]
    if ask.minor >= 29:
        nodes = [relative for node in nodes for relative in world.tree(node)]
    return {node.uuid: _summary(world, ask, node) for node in nodes}


def check_reply(world: World, ask: Ask, reply: Mapping[str, Any], limit: int | None = None) -> int:
    """Fail unless the body of a reply is right. Returns how many candidates exist."""
    context = f"at {ask.version}: {ask.query}"
    expected = as_shown(candidates(world, ask), ask)
    returned = Counter(map(Candidate.from_json, reply["allocation_requests"]))
    assert not returned - expected, f"wrong candidates {returned - expected} {context}"
    owed = min(expected.total(), limit or expected.total())
    assert returned.total() == owed, f"{returned.total()} candidates, not {owed}, {context}"
    for request in reply["allocation_requests"]:
        assert isinstance(request["allocations"], dict if ask.minor >= 12 else list), context
        assert set(request) == {"allocations"} | ({"mappings"} if ask.minor >= 34 else set())
        assert all(len(set(m)) == len(m) for m in request.get("mappings", {}).values()), context
    shown = {
        uuid: {key: sorted(value) if key == "traits" else value for key, value in summary.items()}
        for uuid, summary in reply["provider_summaries"].items()
    }
    assert shown == summaries(world, ask, returned), f"wrong summaries {shown} {context}"
    return expected.total()


def reach(world: World, anchor: Node) -> list[Node]:
    tree = world.tree(anchor)
    linked = {aggregate for node in tree for aggregate in node.aggregates}
    return [
        node
        for node in world.nodes.values()
        if node in tree or (SHARING in node.traits and node.aggregates & linked)
    ]


def fits(node: Node, name: str, amount: int) -> bool:
    stock = node.inventories.get(name)
    return (
        stock is not None
        and stock.min_unit <= amount <= stock.max_unit
        and amount % stock.step_size == 0
        and node.used[name] + amount <= node.capacity(name)
    )


def _candidates_under(world: World, ask: Ask, anchor: Node) -> Iterator[Candidate]:
    if not ask.root_required <= anchor.traits or ask.root_forbidden & anchor.traits:
        return
    reachable = reach(world, anchor)
    ways = [
        _ways_for_suffixed(world, group, reachable)
        if group.suffix
        else _ways_for_unsuffixed(world, group, reachable, anchor)
        for group in ask.groups
    ]
    for choice in itertools.product(*ways):
        picks = [pick for way in choice for pick in way]
        sums: Counter[tuple[str, str]] = Counter()
        for pick in picks:
            sums.update({(pick.node.uuid, name): n for name, n in pick.resources.items()})
        if _sums_fit(world, sums) and _picks_agree(world, ask, picks):
            yield Candidate(
                frozenset((*key, amount) for key, amount in sums.items()),
                frozenset((pick.suffix, pick.node.uuid) for pick in picks),
            )


def _ways_for_suffixed(
    world: World, group: AskedGroup, reachable: Sequence[Node]
) -> list[list[_Pick]]:
    return [
        [_Pick(group.suffix, node, group.resources)]
        for node in reachable
        if all(fits(node, name, amount) for name, amount in group.resources.items())
        and _meets(node.traits, group.required)
        and _meets(node.aggregates, group.member_of)
        and _is_allowed(world, group, node)
    ]


def _ways_for_unsuffixed(
    world: World, group: AskedGroup, reachable: Sequence[Node], anchor: Node
) -> list[list[_Pick]]:
    if anchor.aggregates & group.not_member_of or not _is_in_tree(world, anchor, group.in_tree):
        return []
    usable = [
        node
        for node in reachable
        if _is_allowed(world, group, node)
        and (
            _meets(node.aggregates, group.member_of)
            or (world.root(node) is anchor and _meets(anchor.aggregates, group.member_of))
        )
    ]
    for_each_class = [
        [_Pick("", node, {name: amount}) for node in usable if fits(node, name, amount)]
        for name, amount in group.resources.items()
    ]
    return [
        list(picks)
        for picks in itertools.product(*for_each_class)
        if _meets({trait for pick in picks for trait in pick.node.traits}, group.required)
    ]


def _meets(names: set[str], clauses: Iterable[frozenset[str]]) -> bool:
    return all(names & clause for clause in clauses)


def _is_allowed(world: World, group: AskedGroup, node: Node) -> bool:
    forbidden = node.traits & group.forbidden or node.aggregates & group.not_member_of
    return not forbidden and _is_in_tree(world, node, group.in_tree)


def _is_in_tree(world: World, node: Node, uuid: str | None) -> bool:
    return uuid is None or any(relative.uuid == uuid for relative in world.tree(node))


def _sums_fit(world: World, sums: Mapping[tuple[str, str], int]) -> bool:
    for (uuid, name), amount in sums.items():
        node = world.nodes[uuid]
        if amount > min(node.inventories[name].max_unit, node.capacity(name) - node.used[name]):
            return False
    return True


def _picks_agree(world: World, ask: Ask, picks: Sequence[_Pick]) -> bool:
    taken = {pick.suffix: pick.node for pick in picks if pick.suffix}
    if ask.group_policy == "isolate" and len(set(taken.values())) < len(taken):
        return False
    for suffixes in ask.same_subtrees:
        nodes = [taken[suffix] for suffix in suffixes]
        if not any(all(top in world.lineage(node) for node in nodes) for top in nodes):
            return False
    providers = {pick.node for pick in picks}
    return ask.minor >= 29 or len({world.root(node) for node in providers}) == len(providers)


def _summary(world: World, ask: Ask, node: Node) -> dict[str, Any]:
    asked = {name for group in ask.groups for name in group.resources}
    summary: dict[str, Any] = {
        "resources": {
            name: {"capacity": node.capacity(name), "used": node.used[name]}
            for name in node.inventories
            if ask.minor >= 27 or name in asked
        }
    }
    if ask.minor >= 17:
        summary["traits"] = sorted(node.traits)
    if ask.minor >= 29:
        summary["parent_provider_uuid"] = node.parent
        summary["root_provider_uuid"] = world.root(node).uuid
    return summary
