"""Why the consumers that a plan should have moved are left."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from placement.engine.place.moves import MoveRules, with_group
from placement.engine.place.no_fit import no_fit
from placement.engine.plans.planner import Planner
from placement.engine.plans.waves import Step
from placement.engine.rules import HostFilter
from placement.model.explanation import NoFit
from placement.model.limits import Limits
from placement.model.plan import Obstacle, Stranded
from placement.model.rules import Workload

# Each explanation is a search of its own.
_MOST_EXPLAINED = 20
_WAVE_TOO_SMALL = "max_parallel, as the group must move in one wave"


def why_stranded(
    planner: Planner,
    left: Sequence[Workload],
    drained: frozenset[int] | None,
    cause: Obstacle | None,
    limits: Limits,
    within: HostFilter | None = None,
) -> Iterator[Stranded]:
    """`cause` is what cut the plan short, if anything. `within` narrows where they might go."""
    lossy, reasons = MoveRules(planner.cloud), dict[Hashable, NoFit]()
    group_sizes = Counter(workload.rules.group for workload in left)
    for workload in left:
        obstacle = planner.obstacle(workload) or cause or Obstacle.NO_FIT
        stranded = Stranded(*planner.resident(workload), obstacle=obstacle, claim=workload.move)
        if obstacle is Obstacle.NO_FIT and not planner.budget.spent:
            (demand,) = planner.demands([workload], drained, lossy)
            demand = with_group(demand, within and ((within,), ()))
            if planner.options.lossless and (offers := planner.placer().place(demand)):
                loses = planner.move(Step(workload, demand, offers[0], 0), rules=lossy).loses
                yield replace(stranded, obstacle=Obstacle.LOSSY, loses=loses)
                continue
            key = (
                demand.request.text,
                demand.avoided,
                tuple(demand.own),
                *(id(f.allows) for f in demand.filters),
            )
            if (key not in reasons or workload.rules.group) and len(reasons) < _MOST_EXPLAINED:
                key = (*key, workload.uuid) if workload.rules.group else key
                reasons[key] = no_fit(planner.placer(), demand, limits)
            why, group, most = reasons.get(key), workload.rules.group, planner.options.max_parallel
            if why and group and group.affinity.together and most and group_sizes[group] > most:
                why = why._replace(ruled_out_by=(*why.ruled_out_by, _WAVE_TOO_SMALL))
            stranded = replace(stranded, why=why)
        yield stranded
