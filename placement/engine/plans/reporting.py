"""What a finished plan says: its moves, what they change, and why others are left."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import TypedDict

from placement.engine.place.demand import Demand
from placement.engine.place.moves import Unmovable
from placement.engine.place.no_fit import no_fit
from placement.engine.place.offers import Offer
from placement.engine.place.requests import for_enabled_hosts
from placement.engine.plans.planner import Planner
from placement.engine.rules.groups import given_up
from placement.engine.rules.zone import ITS_ZONE
from placement.model.consumer import Allocations
from placement.model.explanation import NoFit
from placement.model.limits import Limits
from placement.model.plan import ClassUsage, HostUsage, Losses, Move, Named, Obstacle, Stranded
from placement.model.rules import Workload

# Each explanation is a search of its own.
_MOST_EXPLAINED = 20
_WAVE_TOO_SMALL = "max_parallel, as the group must move in one wave"
_OUT_OF_ZONE = {
    False: "It fits in another zone, and may go there if a drain's --to (`to`) names those hosts.",
    True: "It fits in another zone, but was booted for this one, and cannot leave.",
    None: "It fits in another zone, but no plan takes it out of its own.",
}


class PlanFields(TypedDict):
    """The fields that every `Plan` has from its planner."""

    moves: Sequence[Move]
    usage: Sequence[HostUsage]
    unknown: Sequence[str]
    synced_at: float | None


def report(planner: Planner, unknown: Sequence[str] = ()) -> PlanFields:
    """`unknown` is what the plan's goal rests on, besides its moves."""
    moves = moves_of(planner)
    return PlanFields(
        moves=moves,
        usage=sorted(_usage(planner), key=lambda host: host.name or ""),
        unknown=sorted({*unknown, *(each for move in moves for each in move.unknown)}),
        synced_at=planner.cloud.index.facts.synced_at,
    )


def moves_of(planner: Planner) -> list[Move]:
    """All that it has made, in waves."""
    groups = {step.workload.rules.group for step in planner.steps.values()}
    broken: set[str] = set()
    for group in (each for each in groups if each and each.soft):
        before = planner.residents.of_group(group).hosts
        broken |= given_up(planner.cloud, group, before, planner.group_hosts(group))
    return [
        _move(planner, step.workload, step.offer, wave, step.workload.uuid in broken)
        for wave, steps in enumerate(planner.waves(), 1)
        for step in steps
    ]


def resident(
    planner: Planner, workload: Workload
) -> tuple[str, str | None, Named, Allocations, bool]:
    """The fields of a `Resident`."""
    host = planner.named(planner.residents.source(workload).hosts[0])
    return workload.uuid, workload.name, host, workload.allocations, workload.promised


def _move(
    planner: Planner, workload: Workload, offer: Offer, wave: int, breaks_group: bool
) -> Move:
    result = planner.rules.outcome(workload, planner.residents.source(workload), offer)
    group = workload.rules.group
    return Move(
        *resident(planner, workload),
        host=planner.named(offer.tree),
        allocations=offer.allocations,
        mappings=result.mappings,
        query=for_enabled_hosts(offer.request.text),
        loses=result.loses._replace(groups=(group.name,))
        if group and breaks_group
        else result.loses,
        method=result.method,
        unknown=result.unknown,
        wave=wave,
    )


def _usage(planner: Planner) -> Iterator[HostUsage]:
    index, forest = planner.cloud.index, planner.cloud.forest
    growth: dict[int, Counter[str]] = defaultdict(Counter)
    for sign, allocations in planner.changes_of_use():
        for uuid, amounts in allocations.items():
            of_tree = growth[forest.tree_of.item(index.row_of[uuid])]
            for name, amount in amounts.items():
                of_tree[name] += sign * amount
    for tree in (tree for tree in growth if any(growth[tree].values())):
        capacity, used = Counter[str](), Counter[str]()
        for state in map(index.state, forest.members_of(tree).tolist()):
            for name, inventory in state.inventories.items():
                capacity[name] += inventory.capacity
                used[name] += state.used.get(name, 0)
        usage = {n: ClassUsage(capacity[n], used[n], used[n] + growth[tree][n]) for n in capacity}
        yield HostUsage(*planner.named(tree), usage)


def why_stranded(
    planner: Planner,
    left: Sequence[Workload],
    drained: frozenset[int] | None,
    limits: Limits,
    *,
    is_spent: bool,
) -> Iterator[Stranded]:
    """`is_spent` says that the plan was cut short by its bound on work."""
    cause = Obstacle.MAX_MOVES if planner.hit_max_moves else Obstacle.BOUND if is_spent else None
    lossy, reasons = planner.fork(lossless=False), dict[Hashable, tuple[NoFit, bool]]()
    group_sizes = Counter(workload.rules.group for workload in left)
    for workload in left:
        method = planner.rules.method(workload, planner.residents.source(workload))
        obstacle = planner.obstacle(workload) or cause or Obstacle.NO_FIT
        stranded = Stranded(*resident(planner, workload), obstacle=obstacle, claim=workload.move)
        if isinstance(method, Unmovable):
            is_the_cause = obstacle not in (Obstacle.MOVING, Obstacle.KEPT, Obstacle.PINNED)
            yield replace(stranded, remedy=method.why if is_the_cause else "")
            continue
        stranded = replace(stranded, method=method)
        if obstacle is not Obstacle.NO_FIT or planner.budget.spent:
            yield stranded
            continue
        (demand,) = lossy.demands([workload], drained)
        if planner.lossless and (loses := _losses(lossy, workload, demand)):
            yield replace(stranded, obstacle=Obstacle.LOSSY, loses=loses)
            continue
        group, most = workload.rules.group, planner.options.max_parallel
        sort = planner.sort_of(workload), demand.avoided, demand.period
        key: Hashable = workload.uuid if group else sort
        if key not in reasons and len(reasons) < _MOST_EXPLAINED:
            reasons[key] = (
                no_fit(planner.placer(), demand, limits),
                _fits_outside_zone(planner, demand),
            )
        if key in reasons:
            why, fits_outside_zone = reasons[key]
            asked = why.request._replace(text=for_enabled_hosts(why.request.text))
            why = why._replace(request=asked)
            if group and group.affinity.together and most and group_sizes[group] > most:
                why = why._replace(ruled_out_by=(*why.ruled_out_by, _WAVE_TOO_SMALL))
            remedy = _OUT_OF_ZONE[workload.mobility.zone_pinned] if fits_outside_zone else ""
            stranded = replace(stranded, why=why, remedy=remedy)
        yield stranded


def _losses(lossy: Planner, workload: Workload, demand: Demand) -> Losses | None:
    """What it would give up at its best place, if it has any."""
    if not (offers := lossy.placer().place(demand)):
        return None
    breaks_group = False
    if group := workload.rules.group:
        hosts = lossy.group_hosts(group)
        after = hosts | {workload.uuid: offers[0].tree}
        breaks_group = workload.uuid in given_up(lossy.cloud, group, hosts, after)
    return _move(lossy, workload, offers[0], 1, breaks_group).loses


def _fits_outside_zone(planner: Planner, demand: Demand) -> bool:
    """Whether only its zone holds it."""
    others = tuple(each for each in demand.filters if each.name != ITS_ZONE)
    return len(others) < len(demand.filters) and bool(
        not planner.placer().place(demand)
        and planner.placer().place(replace(demand, filters=others))
    )
