"""What every plan takes, and how a plan is shown."""

import time
from collections.abc import Mapping
from typing import Any

from placement.api import replies
from placement.api.ext.advice.explanations import (
    Dated,
    Explanation,
    Marked,
    shown_no_fit,
    sync_age,
    unknown_field,
)
from placement.api.ext.claiming.claim_replies import Losses, allocations_field, shown_allocations
from placement.api.ext.common import ProviderName, SelectionField, Time
from placement.api.fields import Array, Boolean, Integer, Map, Object, Schema, Text, Uuid, extended
from placement.api.replies import Response
from placement.errors import listed
from placement.model import plan
from placement.model.claim import Strategy
from placement.model.facts import Allow, Method
from placement.model.names import LONGEST_PROVIDER_NAME
from placement.model.plan import Obstacle, PlanOptions

_MOST_MOVES, _MOST_KEPT, _MOST_AVOIDED = 10**9, 40_000, 10_000
_REASONS = {
    Obstacle.NO_FIT: "No other host has room for it. Try its move as a dry run for the reasons.",
    Obstacle.PINNED: "It is pinned.",
    Obstacle.KEPT: "The plan was asked to keep it where it is.",
    Obstacle.NEEDS_DOWNTIME: 'To restart it elsewhere, give --allow-downtime ("allow": '
    '["downtime"]).',
    Obstacle.NEEDS_EVACUATION: 'To evacuate it, give --evacuate ("allow": ["evacuate"]).',
    Obstacle.IMMOVABLE: "",
    Obstacle.MOVING: "It is part of a migration that is under way.",
    Obstacle.MAX_MOVES: "The plan reached max_moves.",
    Obstacle.BOUND: "The plan reached [limits] max_plan_steps. Carry it out, and plan again.",
}


class PlanRequest(Schema):
    to = SelectionField(doc="The only hosts that consumers may move to.")
    max_moves = Integer(0, _MOST_MOVES, doc="The most moves in all.")
    max_parallel = Integer(1, _MOST_MOVES, doc="The most moves in a wave.")
    strategy = Text(
        choices=[strategy.value for strategy in Strategy],
        doc="How a destination is chosen, as for a claim. The default is `spread`, or `pack` for "
        "a consolidation.",
    )
    lossless = Boolean(
        doc="Make no move that would have anything in `loses`. By default that holds for the moves "
        "that only consolidate or even hosts out."
    )
    allow = Array(
        Text(choices=[each.value for each in Allow]),
        0,
        len(Allow),
        doc="`downtime`: restart a running server that cannot move live. `evacuate`: rebuild the "
        "servers of a host that is down.",
    )
    keep = Array(Uuid(), 0, _MOST_KEPT, doc="Consumers that must stay where they are.")
    avoid = Map(
        Array(Text(1, LONGEST_PROVIDER_NAME), 0, _MOST_AVOIDED),
        keys=Uuid(),
        doc="By consumer, the names or UUIDs of hosts that it must not go to.",
    )
    prefer = SelectionField(doc="Destinations to take first, where a consumer loses no more.")


def _method_field(**options: Any) -> Text:
    return Text(choices=[method.value for method in Method], required=True, **options)


class Resident(Schema):
    consumer = Uuid(required=True)
    name = Text(required=True, allow_none=True, doc="The server's name, if a sync has seen it.")
    source_host = Object(ProviderName, required=True, doc="The host that it is on.")
    source = allocations_field(
        required=True, read=lambda each: shown_allocations(each.source), doc="What it holds."
    )
    promised = Boolean(
        read=lambda each: each.promised or None,
        doc="Present for a member of a booking or a reservation. A claim moves it at once.",
    )


class PlannedPlace(Schema):
    host = Object(ProviderName, required=True)
    allocations = allocations_field(
        required=True, read=lambda each: shown_allocations(each.allocations), doc="By provider."
    )
    mappings = Map(Array(Uuid()), required=True, doc="The providers of each request group.")


class PlannedMove(Resident, PlannedPlace):
    query = Text(required=True, doc="Its remembered query, or else the shape that it has.")
    wave = Integer(
        required=True,
        doc="From 1. A wave's moves fit at once while their sources are still held, if earlier "
        "waves have finished.",
    )
    method = _method_field(doc="How it moves. `live`, where nothing is known of the consumer.")
    loses = Object(
        Losses,
        required=True,
        read=lambda move: move.loses.as_json(),
        doc="What it has now, and will lack.",
    )
    unknowns = unknown_field("What it needs, and cannot be checked here.")


class Stranded(Resident):
    code = Text(
        choices=[each.value for each in Obstacle],
        required=True,
        read="obstacle",
        doc="For a program.",
    )
    reason = Text(required=True, doc="Why it cannot move, in a sentence.")
    method = _method_field(allow_none=True, doc="How it would move. Null if it cannot at all.")
    explanation = Object(Explanation, required=True, allow_none=True, doc="After all `moves`.")
    claim = Uuid(doc="The unfinished move that it is part of, if that is the reason.")


class PlannedAmounts(Schema):
    capacity = Integer(required=True)
    before = Integer(required=True, doc="In use when the plan was made.")
    after = Integer(required=True, doc="In use once it is carried out.")


class PlannedUsage(ProviderName):
    resources = Map(Object(PlannedAmounts), required=True, doc="By class, for the whole host.")


class PlanReply(Marked, Dated):
    moves = Array(Object(PlannedMove), required=True, doc="By wave. A consumer moves at most once.")
    stranded = Array(Object(Stranded), required=True, doc="Those that should move, and stay.")
    truncated = Boolean(
        required=True, doc="It stopped at `max_moves` or at its bound on work. It is still legal."
    )
    names = Map(Text(), required=True, doc="By UUID, the names of what is in `loses`.")
    usage = Array(Object(PlannedUsage), required=True, doc="The hosts that it changes, by name.")
    planned_at = Time(required=True)


def plan_options(body: Mapping[str, Any], strategy: Strategy = Strategy.SPREAD) -> PlanOptions:
    """`body` was loaded by a `PlanRequest`. `strategy` is the default."""
    given = PlanOptions(**{key: body[key] for key in PlanOptions._fields if key in body})
    return given._replace(
        strategy=Strategy(body.get("strategy", strategy)),
        allow=frozenset(map(Allow, given.allow)),
        keep=frozenset(given.keep),
    )


def plan_reply(made: plan.Plan, **more: object) -> Response:
    lost = (each for move in made.moves for each in (*move.loses.aggregates, *move.loses.pools))
    return replies.shown(
        made,
        stranded=list(map(with_reason, made.stranded)),
        names={uuid: name for uuid, name in lost if name},
        planned_at=time.time(),
        upper_bound=bool(made.unknown),
        sync_age=sync_age(made.synced_at),
        **more,
    )


def with_reason(stranded: plan.Stranded) -> object:
    """For the schema `Stranded` to show."""
    reason, explanation = f"{stranded.remedy} {_REASONS.get(stranded.obstacle)}".strip(), None
    if stranded.claim:
        reason = f"It is part of the move {stranded.claim}: confirm or release that first."
    elif loses := stranded.loses:
        places = (name or uuid for uuid, name in (*loses.aggregates, *loses.pools))
        groups = (f"its place in the group {name}" for name in loses.groups)
        lost = [*loses.traits, *places, *groups, *loses.preferences]
        reason = f"It could move only by losing {listed(lost)}."
    elif stranded.why:
        reason, explanation = shown_no_fit(stranded.why)
        if stranded.why.ruled_out_by:
            reason += f" Other hosts are ruled out by {' and '.join(stranded.why.ruled_out_by)}."
        reason = f"{reason} {stranded.remedy}".strip()
    return extended(stranded, reason=reason, explanation=explanation)
