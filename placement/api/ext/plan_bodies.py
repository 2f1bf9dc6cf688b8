"""What every plan takes, and how a plan is shown."""

from collections.abc import Mapping
from typing import Any

from placement.api.ext.claim_replies import Losses, Place, allocations_field, shown_allocations
from placement.api.ext.common import ProviderName
from placement.api.ext.explanations import Explanation, shown_no_fit
from placement.api.ext.selections import SelectionField
from placement.api.fields import Array, Boolean, Integer, Map, Object, Schema, Text, Uuid
from placement.model import plan
from placement.model.claim import Strategy
from placement.model.errors import listed
from placement.model.plan import Obstacle, PlanOptions

_MOST_MOVES = 10**9
_REASONS = {
    Obstacle.NO_FIT: "No other host has room for it. Try its move as a dry run for the reasons.",
    Obstacle.PINNED: "It is pinned.",
    Obstacle.MOVING: "It is part of a migration that is under way.",
    Obstacle.MAX_MOVES: "The plan reached max_moves.",
    Obstacle.BOUND: "The plan reached [limits] max_plan_steps. Carry it out, and plan again.",
}


class WantedPlan(Schema):
    to = SelectionField(doc="The only hosts that consumers may move to.")
    max_moves = Integer(0, _MOST_MOVES, doc="The most moves in all.")
    max_parallel = Integer(1, _MOST_MOVES, doc="The most moves in a wave.")
    strategy = Text(
        choices=[strategy.value for strategy in Strategy],
        doc="How a destination is chosen, as for a claim. The default is `spread`, or `pack` for "
        "a consolidation.",
    )
    lossless = Boolean(doc="Make no move that would have anything in `loses`.")


class PlannedMove(Place):
    source_host = Object(ProviderName, required=True, doc="The host that it leaves.")
    query = Text(required=True, doc="Its remembered query, or else the shape that it has.")
    wave = Integer(
        required=True,
        doc="From 1. A wave's moves fit at once while their sources are still held, if earlier "
        "waves have finished.",
    )
    loses = Object(Losses, required=True, doc="What it has now, and will lack.")


class Resident(Schema):
    consumer = Uuid(required=True)
    source_host = Object(ProviderName, required=True, doc="The host that it is on.")
    source = allocations_field(required=True, doc="What it holds.")


class Stranded(Resident):
    code = Text(choices=[each.value for each in Obstacle], required=True, doc="For a program.")
    reason = Text(required=True, doc="Why it cannot move, in a sentence.")
    explanation = Object(Explanation, required=True, allow_none=True, doc="After all `moves`.")
    claim = Uuid(doc="The unfinished move that it is part of, if that is the reason.")


class ShownPlan(Schema):
    moves = Array(Object(PlannedMove), required=True, doc="By wave. A consumer moves at most once.")
    stranded = Array(Object(Stranded), required=True, doc="Those that should move, and stay.")
    truncated = Boolean(
        required=True, doc="It stopped at `max_moves` or at its bound on work. It is still legal."
    )
    names = Map(Text(), required=True, doc="By UUID, the names of what is in `loses`.")


def plan_options(body: Mapping[str, Any], strategy: Strategy = Strategy.SPREAD) -> PlanOptions:
    """`body` was loaded by a `WantedPlan`. `strategy` is the default."""
    given = {key: body[key] for key in PlanOptions._fields if key in body}
    return PlanOptions(**{**given, "strategy": Strategy(body.get("strategy", strategy))})


def shown_plan(made: plan.Plan) -> dict[str, Any]:
    lost = (each for move in made.moves for each in (*move.loses.aggregates, *move.loses.pools))
    return {
        "moves": list(map(_shown_move, made.moves)),
        "stranded": list(map(_shown_stranded, made.stranded)),
        "truncated": made.truncated,
        "names": {uuid: name for uuid, name in lost if name},
    }


def shown_planned_place(place: plan.Place) -> dict[str, Any]:
    return {
        "host": place.host._asdict(),
        "allocations": shown_allocations(place.allocations),
        "mappings": place.mappings,
    }


def shown_resident(resident: plan.Move | plan.Stranded | plan.Eviction) -> dict[str, Any]:
    return {
        "consumer": resident.consumer,
        "source_host": resident.source_host._asdict(),
        "source": shown_allocations(resident.source),
    }


def _shown_move(move: plan.Move) -> dict[str, Any]:
    return {
        **shown_resident(move),
        **shown_planned_place(move.place),
        "query": move.query,
        "wave": move.wave,
        "loses": move.loses.as_json(),
    }


def _shown_stranded(stranded: plan.Stranded) -> dict[str, Any]:
    reason, explanation = _REASONS.get(stranded.obstacle), None
    if stranded.claim:
        reason = f"It is part of the move {stranded.claim}: confirm or release that first."
    elif stranded.obstacle is Obstacle.LOSSY:
        traits, aggregates, pools = stranded.loses
        lost = [*traits, *(name or uuid for uuid, name in (*aggregates, *pools))]
        reason = f"It could move only by losing {listed(lost)}."
    elif stranded.why:
        reason, explanation = shown_no_fit(stranded.why)
        if stranded.why.ruled_out_by:
            reason += f" Other hosts are ruled out by {' and '.join(stranded.why.ruled_out_by)}."
    return {
        **shown_resident(stranded),
        "code": stranded.obstacle.value,
        "reason": reason,
        "explanation": explanation,
        **({"claim": stranded.claim} if stranded.claim else {}),
    }
