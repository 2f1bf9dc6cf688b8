"""Plans of moves. None of them writes anything."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from placement import engine
from placement.api import replies
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.advice.explanations import Dated, Hint, Marked, sync_age
from placement.api.ext.advice.requests import ProjectField, RequestFields, asked_request
from placement.api.ext.common import ProviderName, SelectionField
from placement.api.ext.planning.plan_bodies import (
    PlannedMove,
    PlannedPlace,
    PlanReply,
    PlanRequest,
    Resident,
    Stranded,
    plan_options,
    plan_reply,
)
from placement.api.ext.resources.aggregates import AggregateName
from placement.api.ext.usage import rule_fields
from placement.api.fields import Array, Boolean, Integer, Map, Number, Object, Schema, Text, Uuid
from placement.api.parsing import collector_paused, parse_body, parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.errors import Conflict, Invalid
from placement.model.claim import MOST_MEMBERS, Request, Strategy
from placement.model.names import LONGEST_NAME, LONGEST_PROVIDER_NAME
from placement.model.plan import DEFAULT_MIN_GAIN, NoRoom, RoomGoal
from placement.model.promises import LAST, Rank, Standing
from placement.model.rules import Affinity
from placement.model.selection import MOST_SELECTED, Selection
from placement.services import planning

T = TypeVar("T")

routes = Routes()

# Somebody is waiting for a drain or for room, so these get only a part of a plan's bound.
_SHARE_IF_URGENT = 0.2
_MOST_TURNS = 40_000
_AMONG = "The hosts to look at, all by default. Without `to`, moves stay among them."
_LIMITING = ("max_moves", "to", "lossless", "keep", "avoid", "among")
_WHY_NO_ROOM = {
    NoRoom.NEVER: "No plan makes room. It would not fit even if every enabled host were empty.",
    NoRoom.TOO_LITTLE_FREE: "No plan makes room. The whole cloud has too little free, and moves "
    "free nothing.",
    NoRoom.NO_MOVES: "No plan makes room. The consumers that would have to move either may not, "
    "or fit on no other host.",
    NoRoom.NOT_FOUND: "No plan was found. On each host that was tried, the consumers that would "
    "have to move fit nowhere else.",
}


class DrainRequest(PlanRequest):
    host = Text(1, LONGEST_PROVIDER_NAME, doc="A root provider's name or UUID.")
    hosts = SelectionField(data_key="from", doc="In place of `host`: the hosts to drain.")


class DrainReply(PlanReply):
    hosts = Array(Object(ProviderName), required=True, doc="Those being drained, by name.")


@routes(
    "POST",
    "/ext/drain",
    ext_reading("drain"),
    body=Object(DrainRequest),
    replies={200: Object(DrainReply)},
    refusals={422: "`placement.search.too_complex`: there are too many consumers for one drain."},
)
def plan_drain() -> Response:
    """Plan a move for every consumer on some hosts.

    Nothing lands on a host that is being drained. Whatever is left is `stranded`.
    """
    body = parse_body()
    if ("host" in body) == ("hosts" in body):
        raise Invalid("A drain needs either 'host' or 'from', and not both.")
    plan = _run(
        engine.plan_drain,
        _SHARE_IF_URGENT,
        hosts=body["hosts"] if "hosts" in body else _just(body["host"]),
        options=plan_options(body),
        limits=service().limits,
        field="from" if "hosts" in body else "host",
    )
    return plan_reply(plan)


class RollPlanRequest(PlanRequest):
    turns = Array(
        Array(Text(1, LONGEST_PROVIDER_NAME), 1, MOST_SELECTED),
        0,
        _MOST_TURNS,
        required=True,
        doc="In order, the names or UUIDs of the hosts that are to be out together.",
    )


class PlannedTurn(Schema):
    hosts = Array(Object(ProviderName), required=True)
    moves = Array(Object(PlannedMove), required=True, doc="By wave.")


class RollPlanReply(Marked, Dated):
    turns = Array(
        Object(PlannedTurn), required=True, doc="Hosts that lack room together go singly."
    )
    passed_over = Array(Object(ProviderName), required=True, doc="Those that cannot be emptied.")
    stranded = Array(Object(Stranded), required=True, doc="What keeps them from it.")
    truncated = Boolean(required=True, doc="It stopped at its bound on work, before the last turn.")
    names = Map(Text(), required=True, doc="By UUID, the names of what is in `loses`.")


@routes(
    "POST",
    "/ext/roll",
    ext_reading("roll"),
    body=Object(RollPlanRequest),
    replies={200: Object(RollPlanReply)},
    refusals={422: "`placement.search.too_complex`: a turn has too many consumers."},
)
def plan_roll() -> Response:
    """Plan draining hosts in turn, as for their maintenance.

    A host takes consumers again after its turn, and is then preferred, like those in `prefer`. So a
    consumer may move in several turns. `max_moves` is for each turn.
    """
    body = parse_body()
    options, limits = plan_options(body), service().limits
    return plan_reply(_run(engine.plan_roll, turns=body["turns"], options=options, limits=limits))


def _just(host: str) -> Selection:
    """`host` is never a pattern."""
    with service().mirror.advising() as index:
        common.named_provider(index, host)
    return Selection((host,))


class RoomRequest(RequestFields, ProjectField, PlanRequest):
    count = Integer(1, MOST_MEMBERS, load_default=1, doc="How many of the request must fit.")
    evict_below = Integer(
        -(2**31),
        2**31,
        doc="If moves are not enough, consumers of lower priority may be named to end: the "
        "lowest, and then the least work. A claim's members end together, a pinned one never.",
    )
    affinity = rule_fields.affinity_field(load_default=Affinity.ANY.value)
    among = SelectionField(doc="The hosts that the room must be on.")
    hold = Boolean(doc="The room will be reserved first, so no move may pass through it.")


class Eviction(Resident):
    priority = Integer(required=True, doc="As in its rules.")
    claim = Uuid(required=True, allow_none=True, doc="Its claim, all of whose members are here.")


class RoomReply(PlanReply):
    places = Array(Object(PlannedPlace), required=True, doc="Where the request then fits.")
    evictions = Array(Object(Eviction), required=True, doc="These must end before the first wave.")
    minimal = Boolean(required=True, doc="It is proven that no plan needs less.")
    hints = Array(
        Object(Hint),
        required=True,
        doc="About a flavor. With `unknown_devices` among them, the room may not be enough.",
    )


@routes(
    "POST",
    "/ext/make_room",
    ext_reading("make_room"),
    body=Object(RoomRequest),
    replies={200: Object(RoomReply)},
    refusals={
        409: "`placement.plan.no_fit`: no plan would make room.",
        422: "`placement.search.too_complex`: the search reached its bound with no plan.",
    },
)
def plan_room() -> Response:
    """Plan the fewest moves after which a request fits on hosts that are enabled.

    It frees nothing, and holds nothing.
    """
    body = parse_body()
    request = asked_request(body)
    group = rule_fields.loaded_group("", body["affinity"], common.current_zones())
    goal = RoomGoal(
        Request(request.text, request.query),
        group=group,
        **{key: body[key] for key in ("count", "among", "evict_below", "hold") if key in body},
    )
    share = min(1, _SHARE_IF_URGENT * goal.count)
    # With no moves to make, the room is for a claim that may pass lower priorities in the queue.
    is_urgent = "evict_below" in body and body.get("max_moves") == 0
    rank = Rank.of(Standing.QUEUED, "", body["evict_below"], math.inf) if is_urgent else LAST
    plan = _run(engine.plan_room, share, rank, goal=goal, options=plan_options(body))
    if isinstance(plan, NoRoom):
        raise Conflict(" ".join([_WHY_NO_ROOM[plan], *_advice(plan, body)]), "plan.no_fit")
    return plan_reply(plan, hints=request.hints)


def _advice(refusal: NoRoom, body: Mapping[str, Any]) -> Iterator[str]:
    limits = [key for key in _LIMITING if body.get(key) is not False and key in body]
    if limits and refusal in (NoRoom.NO_MOVES, NoRoom.NOT_FOUND):
        yield f"Without {' and '.join(map(repr, limits))} there may be a plan."
    if refusal is not NoRoom.NEVER and "evict_below" not in body:
        yield "Ending consumers of lower priority may help: 'evict_below' (--evict-below)."


class ConsolidationRequest(PlanRequest):
    among = SelectionField(doc=_AMONG)
    survive = Text(
        1,
        LONGEST_NAME,
        load_default="host",
        doc="`host`, a kind of aggregate, or `none`. Each such loss that the cloud survives now, "
        "it still survives with the emptied hosts off.",
    )


class ConsolidationReply(PlanReply):
    emptied = Array(Object(ProviderName), required=True, doc="The hosts that it empties, by name.")
    idle = Array(Object(ProviderName), required=True, doc="Those that are empty already.")
    spare = Array(
        Object(ProviderName),
        required=True,
        doc="Empty hosts that `survive` counts on. Leave them on.",
    )
    kept_for_survival = Integer(
        required=True, doc="How many more it would empty, but for `survive`."
    )


@routes(
    "POST",
    "/ext/consolidate",
    ext_reading("consolidate"),
    body=Object(ConsolidationRequest),
    replies={200: Object(ConsolidationReply)},
)
def plan_consolidation() -> Response:
    """Plan emptying as many hosts as possible, with few moves.

    A consumer may also move between hosts that stay on, to make way. None goes to a host of
    `among` that is empty now.
    """
    body = parse_body()
    among, options = body.get("among", Selection()), plan_options(body, Strategy.PACK)
    survive = None if body["survive"] == "none" else body["survive"]
    plan = _run(engine.plan_consolidation, among=among, survive=survive, options=options)
    return plan_reply(plan)


class RebalanceRequest(PlanRequest):
    among = SelectionField(doc=_AMONG)
    min_gain = Number(
        0,
        1,
        load_default=DEFAULT_MIN_GAIN,
        doc="The least fall in the greatest fullness that is worth a plan. The smaller it is, the "
        "more moves a fall is worth.",
    )
    mend_only = Boolean(doc="Mend what is wrong, and even nothing out.")


class FixedHost(ProviderName):
    fullness = Number(required=True, doc="Once the moves are made.")


class RebalanceReply(PlanReply):
    mending_moves = Integer(required=True, doc="How many of the moves mend something.")
    before = Number(
        required=True,
        doc="The greatest fullness, as in `/ext/hosts`, of those that are not `fixed`.",
    )
    after = Number(required=True, doc="The same, once the moves are made.")
    fullest_before = Integer(required=True, doc="How many hosts are as full as `before`.")
    fullest_after = Integer(required=True, doc="How many are then as full as `after`.")
    fixed = Array(Object(FixedHost), required=True, doc="Fuller hosts that no move can lower.")


@routes(
    "POST",
    "/ext/rebalance",
    ext_reading("rebalance"),
    body=Object(RebalanceRequest),
    replies={200: Object(RebalanceReply)},
)
def plan_rebalance() -> Response:
    """Plan mending broken rules, promises and over-commits, and then lowering the fullest hosts.

    Whoever is left against a rule, in an over-commit or with a broken promise is `stranded`.
    """
    body = parse_body()
    plan = _run(
        engine.plan_rebalance,
        moves_promises=False,
        among=body.get("among", Selection()),
        min_gain=None if body.get("mend_only") else body["min_gain"],
        options=plan_options(body),
        limits=service().limits,
    )
    return plan_reply(plan)


class SurvivalQuery(Schema):
    each = Text(1, LONGEST_NAME, load_default="host", doc="`host`, or a kind of aggregate.")
    member_of = Text(
        doc="Only those with a host in this aggregate, by name or UUID. It may repeat."
    )


class Domain(AggregateName, Marked):
    survives = Boolean(required=True, doc="Places were found for all its consumers.")
    consumers = Integer(required=True, doc="How many would be lost with it.")
    stranded = Integer(required=True, doc="How many of those have no place.")
    limited_by = Array(Text(), required=True, doc="What they lack, the commonest first.")
    exact = Boolean(
        required=True, doc="False if it might survive, with places that were not found."
    )


class Survival(Dated):
    domains = Array(Object(Domain), required=True, doc="Failures first, and the worst at the top.")
    truncated = Boolean(required=True, doc="Some are not `exact`, or may strand fewer.")


@routes(
    "GET",
    "/ext/survival",
    ext_reading("survival"),
    query=Object(SurvivalQuery),
    replies={200: Object(Survival)},
)
def show_survival() -> Response:
    """Say whether all consumers could start elsewhere, if a host or an aggregate were lost.

    Each loss is looked at by itself, with nothing else moved. The consumers' rules are obeyed,
    but for `pinned`, and for the zone where a whole zone is lost.
    """
    each = parse_query()["each"]
    member_of = common.wanted_selection().member_of
    found = _run(
        engine.plan_survival, rank=None, moves_promises=False, each=each, member_of=member_of
    )
    return replies.shown(found, sync_age=sync_age(found.synced_at))


def _run(
    plan: Callable[..., T],
    share: float = 1,
    rank: Rank | None = LAST,
    moves_promises: bool = True,
    **arguments: Any,
) -> T:
    steps = int(service().limits.max_plan_steps * share)
    bound = functools.partial(plan, **arguments)
    with collector_paused():
        return planning.run(
            service().database, service().mirror, steps, bound, rank, moves_promises
        )
