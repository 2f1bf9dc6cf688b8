"""Planning to empty a host."""

from typing import Any

from flask import Response

from placement.api import replies
from placement.api.call import service
from placement.api.ext.claim_bodies import (
    Place,
    allocations_field,
    shown_allocations,
    shown_place,
    strategy_field,
)
from placement.api.ext.common import ProviderName
from placement.api.ext.explanations import Explanation, shown_no_fit
from placement.api.fields import Array, Object, Schema, Text, Uuid
from placement.api.parsing import parse_body
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.claim import Strategy
from placement.model.names import LONGEST_PROVIDER_NAME
from placement.model.plan import Stranded as Left
from placement.services import draining

routes = Routes()

_UNEXPLAINED = "No other host has room for it. Try its move as a dry run for the reasons.", None


class WantedDrain(Schema):
    host = Text(1, LONGEST_PROVIDER_NAME, required=True, doc="A root provider's name or UUID.")
    strategy = strategy_field()


class PlannedMove(Place):
    query = Text(required=True, doc="The consumer's present shape.")


class Stranded(Schema):
    consumer = Uuid(required=True)
    source = allocations_field(required=True, doc="What it holds.")
    reason = Text(required=True, doc="Why it cannot move, in a sentence.")
    explanation = Object(Explanation, required=True, allow_none=True, doc="After all `moves`.")
    claim = Uuid(doc="The unfinished move that it is part of, if that is the reason.")


class DrainPlan(Schema):
    host = Object(ProviderName, required=True)
    moves = Array(Object(PlannedMove), required=True, doc="They all fit together.")
    stranded = Array(Object(Stranded), required=True, doc="The consumers with nowhere to go.")


@routes(
    "POST",
    "/ext/drain",
    ext_reading("drain"),
    body=Object(WantedDrain),
    replies={200: Object(DrainPlan)},
    refusals={422: "`placement.search.too_complex`: the search reached its bound."},
)
def plan_drain() -> Response:
    """Plan a move for every consumer on a host, in the shape that it has. Writes nothing."""
    body = parse_body()
    plan = draining.plan_drain(
        service().database,
        service().mirror,
        service().limits,
        body["host"],
        Strategy(body["strategy"]),
    )
    moves = [{**shown_place(place), "query": request.text} for place, request in plan.moves]
    stranded = [
        _stranded(c, *(shown_no_fit(why) if why else _UNEXPLAINED)) for c, why in plan.stranded
    ]
    for consumer, claim in plan.moving:
        reason = f"It is part of the move {claim}: confirm or release that first."
        stranded.append({**_stranded(consumer, reason, None), "claim": claim})
    return replies.json({"host": plan.host._asdict(), "moves": moves, "stranded": stranded})


def _stranded(consumer: Left, reason: str, explanation: object) -> dict[str, Any]:
    source = shown_allocations(consumer.source)
    return {
        "consumer": consumer.consumer,
        "source": source,
        "reason": reason,
        "explanation": explanation,
    }
