"""Finding new places for allocations whose inventory moves within its tree.

An allocation stands for hardware in use, so it goes only where that hardware can have gone: to
a provider whose total grows, or, if its inventory is removed, straight up or down the tree. One
device that fails does not push its users on to the next. A pin overrides all this.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import cast

from placement import engine
from placement.errors import Conflict, TooComplex, listed
from placement.model.declaration import Allocation, Pin, Relocation
from placement.model.limits import Budget
from placement.model.packing import Item, Problem
from placement.model.provider import ancestors
from placement.services.apply.changes import ChangeSet

Choices = Mapping[Allocation, Sequence[str]]
"""Where each allocation may be afterwards, best first."""

# Easy hosts earn their own steps, so that the bound is on hard ones and not on their number.
_STEPS_EARNED_PER_CHOICE = 20
_STEPS_TO_KEEP_TOGETHER = 200_000
_MOST_HOSTS_NAMED, _MOST_TREES_EXPLAINED = 50, 10


def unsettled(plan: ChangeSet, pins: Sequence[Pin]) -> set[str]:
    """The providers whose allocations must be known: all of each tree in which some may move."""
    roots = {plan.roots[pin.provider] for pin in pins}
    for uuid in plan.changed:
        if uuid in plan.states and any(_loses(plan, uuid, n) for n in plan.states[uuid].used):
            roots.add(plan.roots[uuid])
    return {uuid for uuid in plan.states if plan.roots[uuid] in roots}


def find(
    plan: ChangeSet, held: Iterable[Allocation], pins: Sequence[Pin], steps: int
) -> list[Relocation]:
    """`held` has all allocations on the `unsettled` providers."""
    by_tree = _by_tree(plan, held)
    _refuse_retiring(plan, by_tree)
    budget, moves, refusals = Budget(steps), [], []
    for root, choices in _choices(plan, by_tree, pins):
        try:
            moves += _Tree(plan, root, by_tree[root], choices).moves(budget)
        except Conflict as refusal:
            refusals.append(refusal)
        except TooComplex:
            if not refusals:
                raise
    if refusals:
        raise _together(refusals)
    return moves


def find_or_displace(
    plan: ChangeSet, held: Iterable[Allocation], pins: Sequence[Pin], steps: int
) -> tuple[list[Relocation], set[str]]:
    """Where `find` would refuse, this names consumers that must leave their trees instead."""
    by_tree, budget, moves, displaced = _by_tree(plan, held), Budget(steps), [], set[str]()
    for root, choices in _choices(plan, by_tree, pins):
        displaced.update(each.consumer for each, homes in choices.items() if not homes)
        while True:
            staying = [each for each in by_tree[root] if each.consumer not in displaced]
            left = {each: choices[each] for each in staying if each in choices}
            try:
                moves += _Tree(plan, root, staying, left).moves(budget)
                break
            except Conflict as refusal:
                stuck = set(cast(list[str], refusal.extra["consumers"]))
                budget.spend(_STEPS_EARNED_PER_CHOICE * 2 * sum(map(len, left.values())))
                if budget.spent:
                    raise budget.refusal() from None
                among = (each for each in left if each.consumer in stuck)
                displaced.add(max(among, key=lambda each: (each.amount, each.consumer)).consumer)
    return [move for move in moves if move.allocation.consumer not in displaced], displaced


def _by_tree(plan: ChangeSet, held: Iterable[Allocation]) -> dict[str, list[Allocation]]:
    by_tree = defaultdict(list)
    for allocation in held:
        by_tree[plan.roots[allocation.provider]].append(allocation)
    return by_tree


def _choices(
    plan: ChangeSet, by_tree: Mapping[str, Sequence[Allocation]], pins: Sequence[Pin]
) -> Iterator[tuple[str, Choices]]:
    """For each tree by its root. An allocation that simply stays is left out."""
    holders = defaultdict(list)
    for uuid, outline in plan.after.items():
        if plan.roots[uuid] in by_tree:
            for name in outline.inventories:
                holders[plan.roots[uuid], name].append(uuid)
    pinned = defaultdict(list)
    for pin in pins:
        pinned[plan.roots[pin.provider], pin.consumer, pin.resource_class].append(pin.provider)
    for root, allocations in by_tree.items():
        successors: dict[tuple[str, str], list[str] | None] = {}
        choices: dict[Allocation, Sequence[str]] = {}
        for allocation in allocations:
            consumer, name, _, source = allocation
            if (source, name) not in successors:
                successors[source, name] = _successors(plan, source, name, holders[root, name])
            allowed = successors[source, name]
            if wanted := pinned.get((root, consumer, name)):
                allowed = None if source in wanted and allowed is None else wanted
            if allowed is not None:
                choices[allocation] = sorted(dict.fromkeys(allowed), key=source.__ne__)
        yield root, choices


def _refuse_retiring(plan: ChangeSet, by_tree: Mapping[str, Sequence[Allocation]]) -> None:
    """A host that goes whole has nowhere to keep its allocations. All such hosts are named."""
    held = {
        root: {allocation.consumer for allocation in allocations}
        for root, allocations in by_tree.items()
        if root not in plan.after
    }
    if not held:
        return
    hosts = sorted(f"{plan.name(root)} ({len(each)})" for root, each in held.items())
    consumers = sorted(set[str]().union(*held.values()))
    one = len(hosts) == 1
    raise Conflict(
        f"{'A host' if one else f'{len(hosts)} hosts'} cannot be removed while consumers use "
        f"{'it' if one else 'them'}: {listed(hosts, _MOST_HOSTS_NAMED)}. Move those away, as "
        f"`placement drain` plans, or free them. The consumers are: {listed(consumers)}.",
        "inventory.inuse",
        consumers=consumers,
    )


def _together(refusals: Sequence[Conflict]) -> Conflict:
    """One refusal for several trees, so that their operator need not find them one at a time."""
    detail = " ".join(refusal.detail for refusal in refusals[:_MOST_TREES_EXPLAINED])
    if len(refusals) > _MOST_TREES_EXPLAINED:
        detail += f" {len(refusals)} trees are refused in all."
    every = (cast(list[str], refusal.extra["consumers"]) for refusal in refusals)
    return Conflict(detail, "inventory.inuse", consumers=sorted(set[str]().union(*every)))


def _loses(plan: ChangeSet, uuid: str, name: str) -> bool:
    """Whether hardware goes that is in use. A lower ratio or a higher reserve moves nothing."""
    old, new = plan.inventories(uuid, name)
    if not (old and (used := plan.used(uuid, name))):
        return False
    return not new or (new.total < old.total and new.capacity < used)


def _gains(plan: ChangeSet, uuid: str, name: str) -> bool:
    old, new = plan.inventories(uuid, name)
    return new is not None and (not old or new.total > old.total)


def _successors(
    plan: ChangeSet, source: str, name: str, holders: Sequence[str]
) -> list[str] | None:
    """Where allocations on `source` may be afterwards, or None if they simply stay."""
    if not _loses(plan, source, name):
        return None
    gainers = [uuid for uuid in holders if _gains(plan, uuid, name)]
    if source in holders:
        return [source, *gainers] if gainers else None
    above = set(ancestors(plan.parents, source))
    return gainers + [
        uuid
        for uuid in holders
        if not _gains(plan, uuid, name)
        and (uuid in above or source in ancestors(plan.parents, uuid))
    ]


class _Tree:
    def __init__(
        self, plan: ChangeSet, root: str, held: Sequence[Allocation], choices: Choices
    ) -> None:
        self._plan, self._root, self._choices = plan, root, choices
        self._staying: Counter[tuple[str, str]] = Counter()
        self._stays: dict[tuple[str, str, str], int] = {}
        self._totals: Counter[tuple[str, str]] = Counter()
        for allocation in held:
            consumer, name, amount, uuid = allocation
            self._totals[consumer, name] += amount
            if allocation not in choices:
                self._staying[uuid, name] += amount
                self._stays[consumer, name, uuid] = amount

    def moves(self, budget: Budget) -> list[Relocation]:
        budget.grant(_STEPS_EARNED_PER_CHOICE * sum(map(len, self._choices.values())))
        # What a consumer had on one provider should stay together, as on one NUMA node.
        bundles = defaultdict(list)
        for allocation, options in self._choices.items():
            bundles[allocation.consumer, allocation.provider, frozenset(options)].append(allocation)
        if len(bundles) < len(self._choices):
            share = budget.share(min(_STEPS_TO_KEEP_TOGETHER, budget.left // 2))
            found = self._pack(list(bundles.values()), share)
            if found is not None:
                return found
        moves = []
        for name in sorted({allocation.resource_class for allocation in self._choices}):
            alike = [a for a in self._choices if a.resource_class == name]
            found = self._pack([[allocation] for allocation in alike], budget)
            if found is None:
                raise budget.refusal() if budget.spent else self._refusal(name, alike)
            moves += found
        return moves

    def _pack(
        self, bundles: Sequence[Sequence[Allocation]], budget: Budget
    ) -> list[Relocation] | None:
        bins = list(dict.fromkeys(uuid for bundle in bundles for uuid in self._choices[bundle[0]]))
        number = {uuid: position for position, uuid in enumerate(bins)}
        names = sorted({allocation.resource_class for bundle in bundles for allocation in bundle})
        room: dict[Hashable, list[int]] = {n: [self._free(u, n) for u in bins] for n in names}
        dimension = {key: position for position, key in enumerate(room)}
        items = []
        for bundle in bundles:
            sizes, options = [], self._choices[bundle[0]]
            for allocation in bundle:
                consumer, name, amount, _ = allocation
                options = [uuid for uuid in options if self._takes(uuid, allocation)]
                sizes.append((dimension[name], amount))
                # Two parts of one consumer that meet on a provider become one allocation.
                if (total := self._totals[consumer, name]) > amount:
                    largest = [self._largest(uuid, consumer, name) for uuid in bins]
                    if min(largest, default=total) < total:
                        room[consumer, name] = largest
                        own = dimension.setdefault((consumer, name), len(dimension))
                        sizes.append((own, amount))
            items.append(Item(tuple(number[uuid] for uuid in options), tuple(sizes)))
        if (packing := engine.find_packing(Problem(items, list(room.values())), budget)) is None:
            return None
        return [
            Relocation(allocation, bins[chosen])
            for bundle, chosen in zip(bundles, packing, strict=True)
            for allocation in bundle
            if bins[chosen] != allocation.provider
        ]

    def _free(self, uuid: str, name: str) -> int:
        new = self._plan.inventories(uuid, name)[1]
        return max(0, new.stored_capacity - self._staying[uuid, name]) if new else 0

    def _largest(self, uuid: str, consumer: str, name: str) -> int:
        new = self._plan.inventories(uuid, name)[1]
        return max(0, new.max_unit - self._stays.get((consumer, name, uuid), 0)) if new else 0

    def _takes(self, uuid: str, allocation: Allocation) -> bool:
        new = self._plan.inventories(uuid, allocation.resource_class)[1]
        return new is not None and (
            uuid == allocation.provider or not new.unit_flaw(allocation.amount)
        )

    def _refusal(self, name: str, stuck: Sequence[Allocation]) -> Conflict:
        plan = self._plan
        if homeless := [a for a in stuck if not any(self._takes(u, a) for u in self._choices[a])]:
            stuck, why = homeless, self._why_homeless(homeless[0])
        else:
            targets = dict.fromkeys(uuid for a in stuck for uuid in self._choices[a])
            free = listed(f"{self._free(uuid, name)} on {plan.name(uuid)}" for uuid in targets)
            sizes = listed(map(str, sorted((a.amount for a in stuck), reverse=True)))
            why = f"allocations of {sizes} do not fit, each whole, into the room for {free}"
        consumers = sorted({allocation.consumer for allocation in stuck})
        sources = listed(dict.fromkeys(plan.name(allocation.provider) for allocation in stuck))
        return Conflict(
            f"{name} on {sources} is in use: {why}. The consumers are: {listed(consumers)}.",
            "inventory.inuse",
            consumers=consumers,
        )

    def _why_homeless(self, allocation: Allocation) -> str:
        plan, name = self._plan, allocation.resource_class
        if not self._choices[allocation]:
            return (
                f"no other provider in the tree of {plan.name(self._root)} gains any. "
                "Free its allocations first, or pin them to another provider in that tree"
            )
        uuid = self._choices[allocation][0]
        new = plan.inventories(uuid, name)[1]
        flaw = new.unit_flaw(allocation.amount) if new else f"there would be no {name}"
        return f"on {plan.name(uuid)}, {flaw}"
