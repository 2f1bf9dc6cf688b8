"""The progress of rolls. `placement roll` does the work, and keeps its place here."""

from placement.api import replies
from placement.api.call import service
from placement.api.ext.common import Page, PageQuery, Time, expect_name, paged
from placement.api.fields import Array, Integer, Map, Object, Schema, Text, Uuid
from placement.api.parsing import parse_body, parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading, ext_writing
from placement.model.names import LONGEST_NAME
from placement.model.roll import (
    LEASE_SECONDS,
    LONGEST_REASON,
    LONGEST_ROLL_NAME,
    MOST_HOSTS,
    HostState,
    RollHost,
    RollState,
)
from placement.store import rolls

routes = Routes()

_ONE = "/ext/rolls/<path:name>"
_HOST_STATES, _STATES = list(map(str, HostState)), list(map(str, RollState))
_UNKNOWN = "`placement.roll.not_found`: no roll has this name."
_RUNNING = "`placement.roll.running`: a runner has it."


class RollHostName(Schema):
    name = Text(1, LONGEST_NAME, required=True, doc="As Nova knows it: its compute service's host.")
    uuid = Uuid(required=True, doc="Its root provider.")


class RollHostReply(RollHostName):
    state = Text(
        choices=_HOST_STATES,
        required=True,
        doc="`running` and `failed` are of its program. `returning` waits for its heartbeat.",
    )
    reason = Text(required=True, allow_none=True, doc="Why it failed or was passed over.")
    moves = Integer(required=True, doc="How many servers were moved off it.")


class RollSummary(Schema):
    name = Text(required=True)
    state = Text(
        choices=_STATES,
        required=True,
        doc=f"It is also `stopped` once its runner has been silent for {LEASE_SECONDS:.0f} s. "
        "When it is `finished`, each host is done or passed over.",
    )
    reason = Text(required=True, allow_none=True, doc="Why it stopped.")
    run_by = Text(required=True, doc="Who runs it, or ran it last.")
    created_at = Time(required=True)
    updated_at = Time(required=True, doc="When its runner was last heard from.")
    counts = Map(Integer(), required=True, doc="How many hosts are in each state.")
    out = Array(Object(RollHostReply), required=True, doc="The hosts that it has out of service.")


class RollReply(RollSummary):
    hosts = Array(Object(RollHostReply), required=True, doc="All of them, in its order.")


class RollList(Page):
    rolls = Array(Object(RollSummary), required=True, doc="By name.")


class RollRequest(Schema):
    runner = Uuid(required=True, doc="Chosen by the caller, and new for each run.")
    run_by = Text(1, LONGEST_NAME, required=True, doc="For people, such as `ada@deploy1`.")
    hosts = Array(Object(RollHostName), 0, MOST_HOSTS, required=True, doc="In order.")


class HostProgress(Schema):
    state = Text(choices=_HOST_STATES, required=True)
    reason = Text(1, LONGEST_REASON, allow_none=True, load_default=None)
    moves = Integer(0, 2**31 - 1, load_default=0)


class ProgressRequest(Schema):
    runner = Uuid(required=True, doc="That which started it.")
    hosts = Map(
        Object(HostProgress), keys=Text(1, LONGEST_NAME), doc="Those that changed, by name."
    )
    state = Text(choices=_STATES, load_default=RollState.RUNNING.value)
    reason = Text(1, LONGEST_REASON, doc="Why it stopped.")


@routes(
    "GET",
    "/ext/rolls",
    ext_reading("rolls:list"),
    query=Object(PageQuery),
    replies={200: Object(RollList)},
)
def list_rolls() -> Response:
    """List the rolls, with how far each has come."""
    query = parse_query()
    found = service().database.read(rolls.in_order, query.get("marker", ""), query["limit"] + 1)
    page, following = paged(found, query["limit"], lambda roll: roll.name)
    return replies.shown(rolls=page, next=following)


@routes(
    "GET",
    _ONE,
    ext_reading("rolls:show"),
    replies={200: Object(RollReply)},
    refusals={404: _UNKNOWN},
)
def show_roll(name: str) -> Response:
    """Show a roll, with each of its hosts."""
    return replies.shown(service().database.read(rolls.get, name))


@routes(
    "PUT",
    _ONE,
    ext_writing("rolls:start"),
    body=Object(RollRequest),
    large_body=True,
    replies={200: Object(RollReply)},
    refusals={409: _RUNNING},
)
def start_roll(name: str) -> Response:
    """Become the runner of a roll, which is made if it is new.

    Hosts that are done or out keep their state. Those given take the place of the rest.
    """
    expect_name(name, "roll", LONGEST_ROLL_NAME)
    body = parse_body()
    hosts = list({each["name"]: RollHost(**each) for each in body["hosts"]}.values())
    return replies.shown(
        service().database.write(rolls.start, name, body["runner"], body["run_by"], hosts)
    )


@routes(
    "POST",
    _ONE,
    ext_writing("rolls:update"),
    body=Object(ProgressRequest),
    replies={204: None},
    refusals={404: _UNKNOWN, 409: "`placement.roll.taken_over`: it has another runner by now."},
)
def record_progress(name: str) -> Response:
    """Record a roll's progress. With only `runner`, this tells that the runner is alive."""
    body = parse_body()
    progress = body.get("hosts", {}), RollState(body["state"]), body.get("reason")
    service().database.write(rolls.record, name, body["runner"], *progress)
    return replies.empty()


@routes(
    "DELETE",
    _ONE,
    ext_writing("rolls:delete"),
    replies={204: None},
    refusals={404: _UNKNOWN, 409: _RUNNING},
)
def delete_roll(name: str) -> Response:
    """Forget a roll. Hosts that it has out stay disabled."""
    service().database.write(rolls.delete, name)
    return replies.empty()
