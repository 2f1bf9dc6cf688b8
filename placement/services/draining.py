"""A plan for moving everything off a host."""

import functools
from typing import NamedTuple

from placement import engine
from placement.model.claim import Placed, Request, Strategy
from placement.model.explanation import NoFit
from placement.model.limits import Limits
from placement.model.plan import Named, PlanOptions, Stranded
from placement.model.query import Query
from placement.model.selection import Selection
from placement.services import planning
from placement.services.mirror import Mirror
from placement.store.db.database import Database


class DrainPlan(NamedTuple):
    host: Named
    moves: list[tuple[Placed, Request]]
    stranded: list[tuple[Stranded, NoFit | None]]
    moving: list[tuple[Stranded, str]]


def plan_drain(
    database: Database, mirror: Mirror, limits: Limits, host: str, strategy: Strategy
) -> DrainPlan:
    drain = functools.partial(
        engine.plan_drain,
        hosts=Selection((host,)),
        options=PlanOptions(strategy=strategy),
        limits=limits,
        field="host",
    )
    plan = planning.run(database, mirror, limits.max_plan_steps // 5, drain)
    moves = [
        (
            Placed(
                m.consumer, m.place.host.uuid, m.place.host.name or "", *m.place[1:], None, m.source
            ),
            Request(m.query, Query(())),
        )
        for m in plan.moves
    ]
    stranded = [(each, each.why) for each in plan.stranded if not each.claim]
    return DrainPlan(
        plan.hosts[0], moves, stranded, [(s, s.claim) for s in plan.stranded if s.claim]
    )
