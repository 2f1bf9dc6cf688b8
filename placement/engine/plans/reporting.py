"""What a finished plan says: its moves, what they change, and why others are left."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import TypedDict

from placement.engine.place.demand import Demand
from placement.engine.place.moves import Unmovable
from placement.engine.place.no_fit import no_fit
from placement.engine.place.requests import for_enabled_hosts
from placement.engine.plans.planner import Planner
from placement.engine.rules.groups import given_up
from placement.engine.rules.zone import ITS_ZONE
from placement.model.explanation import NoFit
from placement.model.limits import Limits
from placement.model.plan import ClassUsage, HostUsage, Losses, Move, Obstacle, Stranded
from placement.model.rules import Workload

# Each explanation is a search of its own.
_MOST_EXPLAINED = 20
_WAVE_TOO_SMALL = "max_parallel, as the group must move in one wave"
_OUT_OF_ZONE = {
    False: "It fits in another zone, and may go there if a drain's --to (`to`) names those hosts.",
    True: "It fits in another zone, but was booted for this one, and cannot leave.",
    None: "It fits in another zone, but no plan takes it out of its own.",
}


class Report(TypedDict):
    """The fields that every `Plan` has from its planner."""

    moves: Sequence[Move]
    usage: Sequence[HostUsage]
    unknown: Sequence[str]
    synced_at: float | None


def report(planner: Planner, unknown: Sequence[str] = ()) -> Report:
    """`unknown` is what the plan's goal rests on, besides its moves."""
    moves = planner.moves()
    return Report(
        moves=moves,
        usage=sorted(_usage(planner), key=lambda host: host.name or ""),
        unknown=sorted({*unknown, *(each for move in moves for each in move.unknown)}),
        synced_at=planner.cloud.index.facts.synced_at,
    )


def _usage(planner: Planner) -> Iterator[HostUsage]:
    """Promised room is no usage, so moving or ending it changes none."""
    index, forest = planner.cloud.index, planner.cloud.forest
    changes = [(-1, each.allocations) for each in planner.evicted.values() if not each.promised]
    for step in planner.steps.values():
        if not step.workload.promised:
            changes += (-1, step.workload.allocations), (1, step.offer.allocations)
    growth: dict[int, Counter[str]] = defaultdict(Counter)
    for sign, allocations in changes:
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
        stranded = Stranded(*planner.resident(workload), obstacle=obstacle, claim=workload.move)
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
        key: Hashable = workload.uuid if group else (planner.sort_of(workload), demand.avoided)
        if key not in reasons and len(reasons) < _MOST_EXPLAINED:
            reasons[key] = no_fit(planner.placer(), demand, limits), _fits_afar(planner, demand)
        if key in reasons:
            why, fits_afar = reasons[key]
            asked = why.request._replace(text=for_enabled_hosts(why.request.text))
            why = why._replace(request=asked)
            if group and group.affinity.together and most and group_sizes[group] > most:
                why = why._replace(ruled_out_by=(*why.ruled_out_by, _WAVE_TOO_SMALL))
            remedy = _OUT_OF_ZONE[workload.mobility.zone_pinned] if fits_afar else ""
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
    return lossy.shown(workload, offers[0], 1, breaks_group).loses


def _fits_afar(planner: Planner, demand: Demand) -> bool:
    """Whether only its zone holds it."""
    others = tuple(each for each in demand.filters if each.name != ITS_ZONE)
    return len(others) < len(demand.filters) and bool(
        not planner.placer().place(demand)
        and planner.placer().place(replace(demand, filters=others))
    )
