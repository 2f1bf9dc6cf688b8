"""The body that makes a claim."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import orjson
from marshmallow import ValidationError

from placement.api.ext.advice.requests import (
    ParsedRequest,
    RequestFields,
    has_request,
    parsed_request,
)
from placement.api.ext.common import current_zones
from placement.api.ext.usage import rule_fields
from placement.api.fields import Array, Boolean, Integer, Map, Number, Object, Schema, Text, Uuid
from placement.api.fields.base import fail
from placement.errors import Invalid, quoted
from placement.model.aggregates import NO_ZONES
from placement.model.claim import (
    EARLIEST,
    LONGEST_TTL,
    MOST_MEMBERS,
    ClaimRequest,
    Kind,
    Member,
    Request,
    Strategy,
    about_member,
)
from placement.model.consumer import Allocations
from placement.model.inventory import MAX_AMOUNT
from placement.model.names import CANONICAL_UUID, LONGEST_NAME, LONGEST_PROVIDER_NAME, NAME_PATTERN
from placement.model.rules import Affinity, ConsumerGroup

LONGEST_WAIT = 3600
_MOST_HOSTS = 10_000
_MOST_IN_A_PLACE = 1000
# A saved flavor's name is short, so the size of the body bounds neither of these.
_MOST_QUERY_BYTES = 2 * 2**20
_MOST_AMOUNTS = 50_000


def ttl_field(**options: Any) -> Integer:
    return Integer(1, LONGEST_TTL, doc="Seconds from now until it expires.", **options)


def strategy_field() -> Text:
    return Text(
        choices=[strategy.value for strategy in Strategy],
        load_default=Strategy.SPREAD.value,
        doc="Take the emptiest hosts, the fullest that fit, or those that waste the least.",
    )


def _hosts(fewest: int, doc: str) -> Array:
    return Array(Text(1, LONGEST_PROVIDER_NAME), fewest, _MOST_HOSTS, doc=doc)


class _Start(Text):
    def _load(self, value: str) -> Any:
        if (text := super()._load(value)) == "earliest":
            return "earliest"
        try:
            start = datetime.fromisoformat(text)
        except ValueError:
            fail(
                "format",
                f"{quoted(text)} is neither a time like 2027-01-05T09:00:00Z nor 'earliest'",
            )
        if not start.tzinfo:
            fail(
                "format", f"{quoted(text)} has no time zone: end it with Z, or with one like +01:00"
            )
        return start.timestamp()


class AmountsBody(Schema):
    resources = Map(
        Integer(1, MAX_AMOUNT), NAME_PATTERN, non_empty=True, most=_MOST_IN_A_PLACE, required=True
    )


def _place_field(doc: str) -> Map:
    return Map(Object(AmountsBody), keys=Uuid(), non_empty=True, most=_MOST_IN_A_PLACE, doc=doc)


class MemberBody(RequestFields):
    consumer = Uuid(required=True, doc="A new consumer; or for a move, the one that moves.")
    hosts = _hosts(1, "Only these hosts, by name or UUID.")
    avoid_hosts = _hosts(0, "It takes nothing from these hosts.")
    migration = Uuid(doc="Makes this a move: a new consumer, to hold what the member leaves.")
    allow_same_host = Boolean(doc="A move may end on the host where it began.")
    lossless = Boolean(doc="Refuse a move that would have anything in `loses`.")
    allocations = _place_field(
        doc="Of a move: the very place that a plan gave it. It is checked as any other is."
    )
    reserve = _place_field(
        doc="In place of a request, in a claim with a `ttl` or a `duration`: amounts by provider "
        "UUID. They are promised at once, and what their users free goes to nobody else.",
    )


class _Members(Array):
    """Most members differ only in their UUIDs, and loading is a tenth of a large claim's work."""

    def _load(self, value: list[Any]) -> Any:
        if len(value) > MOST_MEMBERS or not all(map(_has_plain_uuid, value)):
            return super()._load(value)
        keys = [repr({**member, "consumer": None}) for member in value]
        try:
            loaded = super()._load(list((distinct := dict(zip(keys, value, strict=True))).values()))
        except ValidationError:
            return super()._load(value)  # So that the error has the right member's number.
        by_key = dict(zip(distinct, loaded, strict=True))
        return [by_key[k] | {"consumer": m["consumer"]} for k, m in zip(keys, value, strict=True)]


def _has_plain_uuid(member: object) -> bool:
    consumer = member.get("consumer") if isinstance(member, dict) else None
    return isinstance(consumer, str) and CANONICAL_UUID.fullmatch(consumer) is not None


class ClaimBody(Schema):
    project_id = Text(1, LONGEST_NAME, doc="Required, except for a move.")
    user_id = Text(1, LONGEST_NAME, doc="Required, except for a move.")
    consumer_type = Text(1, LONGEST_NAME, pattern=NAME_PATTERN, load_default="INSTANCE")
    members = _Members(Object(MemberBody), 1, MOST_MEMBERS, required=True, doc="All or none.")
    min_members = Integer(
        1, MOST_MEMBERS, doc="Place as many members as fit, from the first on, but no fewer."
    )
    strategy = strategy_field()
    affinity = rule_fields.affinity_field(load_default=Affinity.ANY.value)
    ttl = ttl_field(allow_none=True)
    duration = Integer(
        1,
        LONGEST_TTL,
        doc="It ends after so many seconds whatever is renewed, and is never confirmed.",
    )
    start = _Start(
        1,
        64,
        doc="Makes it a booking, and needs `duration`: a time with its zone, up to 366 days ahead, "
        "such as `2027-01-05T09:00:00Z`; or `earliest`.",
    )
    name = Text(
        1,
        64,
        pattern="^[A-Za-z0-9_-]+$",
        doc="Keeps the room for the project's standard writes, under the trait "
        "`CUSTOM_RESERVED_NAME`. It needs `ttl` or `duration`.",
    )
    from_claim = Uuid(doc="A held claim, whose capacity the members take over.")
    priority = rule_fields.priority_field()
    labels = rule_fields.labels_field()
    wait = Number(
        0,
        LONGEST_WAIT,
        doc="If there is no room or no quota, wait in the queue for up to so many seconds. A "
        "server that has too many requests waiting answers sooner. A repeat within 5 seconds "
        "keeps the claim's place, and one with 0 gives it up.",
    )
    lossless = Boolean(doc="As on a member, for all of them.")
    strict = Boolean(doc="As on a member, for all of them.")
    dry_run = Boolean(doc="Show what would be claimed, and write nothing.")


def claim_request(uuid: str, body: Mapping[str, Any]) -> tuple[ClaimRequest, list[ParsedRequest]]:
    """Also returns its members' distinct requests, which carry the hints for the reply."""
    kind = _kind(body)
    requests: dict[object, ParsedRequest] = {}
    members, for_all = [], {key: body.get(key) for key in ("strict", "lossless", "project_id")}
    for number, given in enumerate(body["members"]):
        try:
            members.append(_member({**for_all, **given}, requests))
        except Invalid as error:
            raise about_member(number, error) from None
    _expect_few_amounts(members)
    group = _group(uuid, body["affinity"])._replace(project_id=body.get("project_id", ""))
    # The digest tells a repeat of this body, so it leaves out what does not change the claim.
    meant = {key: value for key, value in body.items() if value and key not in ("dry_run", "wait")}
    meant["affinity"] = rule_fields.shown_affinity(group)
    request = ClaimRequest(
        uuid,
        hashlib.sha256(_canonical(meant)).hexdigest(),
        members,
        Strategy(body["strategy"]),
        body.get("project_id"),
        body.get("user_id"),
        body["consumer_type"],
        kind,
        body.get("ttl"),
        body.get("from_claim"),
        group=None if group.affinity is Affinity.ANY else group,
        priority=body.get("priority"),
        labels=body.get("labels", {}),
        min_members=body.get("min_members"),
        duration=body.get("duration"),
        start=EARLIEST if body.get("start") == "earliest" else body.get("start"),
        name=body["name"].lower().replace("-", "_") if "name" in body else None,
    )
    return request, list(requests.values())


def _group(uuid: str, affinity: str | Mapping[str, Any]) -> ConsumerGroup:
    zones = NO_ZONES if isinstance(affinity, str) else current_zones()
    return rule_fields.loaded_group(uuid, affinity, zones)


def _kind(body: Mapping[str, Any]) -> Kind:
    """It raises for a body that is not wholly of one kind."""
    if any("migration" in member for member in body["members"]):
        kind, what = Kind.MOVE, "a move"
        foreign = ["ttl", "duration", "start", "name", "min_members"]
    elif any("reserve" in member for member in body["members"]):
        kind, what = Kind.RESERVATION, "members that 'reserve'"
        foreign = ["from_claim", "min_members", "wait", "start"]
    elif "start" in body or "name" in body:
        kind, what = Kind.BOOKING, "a 'start' or a 'name'"
        foreign = ["from_claim", "wait"]
    else:
        kind, what, foreign = Kind.NEW, "", []
    if kind is Kind.RESERVATION and body["affinity"] != Affinity.ANY:
        foreign.append("affinity")
    for key in filter(body.get, foreign):
        raise Invalid(f"{key}: it cannot go with {what}.")
    if "start" in body and "duration" not in body:
        raise Invalid("start: a booking needs a 'duration'.")
    if kind in (Kind.RESERVATION, Kind.BOOKING) and not (body.get("ttl") or "duration" in body):
        raise Invalid(f"A claim with {what} needs a 'ttl' or a 'duration'.")
    _expect_coherent(body, kind)
    return kind


def _expect_few_amounts(members: Sequence[Member]) -> None:
    """Each is a row to write and a line of the reply."""
    asked = [member.request for member in members if member.request]
    queries = {request.text: request.query for request in asked}
    sizes = {text: sum(len(g.resources) or 1 for g in q.groups) for text, q in queries.items()}
    reserved = sum(len(held) for member in members for held in (member.reserve or {}).values())
    if (count := reserved + sum(sizes[request.text] for request in asked)) > _MOST_AMOUNTS:
        detail = f"The members ask for {count:,} amounts, and the most is {_MOST_AMOUNTS:,}."
        raise Invalid(f"{detail} Split the claim.", "limit.exceeded")


def _expect_coherent(body: Mapping[str, Any], kind: Kind) -> None:
    is_move = kind is Kind.MOVE
    if body.get("lossless") and not is_move:
        raise Invalid("lossless: only a move can lose anything.")
    if body.get("min_members", 0) > len(body["members"]):
        raise Invalid(f"min_members is more than the {len(body['members'])} members.")
    for key in () if is_move else ("project_id", "user_id"):
        if key not in body:
            raise Invalid(f"'{key}' is a required property, except for a move.")
    named: set[str] = set()
    for number, member in enumerate(body["members"]):
        if kind is Kind.RESERVATION and member.keys() != {"consumer", "reserve"}:
            raise Invalid(
                f"members[{number}]: each member must have just 'consumer' and 'reserve'."
            )
        if is_move and "reserve" in member:
            raise Invalid(f"members[{number}]: 'reserve' cannot go with a move.")
        if is_move and "migration" not in member:
            raise Invalid(f"members[{number}]: in a move, every member needs a 'migration'.")
        for key in () if is_move else ("allow_same_host", "allocations", "lossless"):
            if member.get(key):
                raise Invalid(f"members[{number}]: '{key}' needs a 'migration'.")
        for key in ("consumer", "migration") if is_move else ("consumer",):
            if member[key] in named:
                raise Invalid(f"members[{number}]: the {key} {member[key]} is named twice.")
            named.add(member[key])


def _member(given: Mapping[str, Any], requests: dict[object, ParsedRequest]) -> Member:
    if "reserve" in given:
        return Member(given["consumer"], reserve=_loaded_place(given["reserve"]))
    request = None
    if has_request(given) or "migration" not in given:
        # Members that ask alike are parsed once.
        flavor = "flavor" in given and (_canonical(given["flavor"]), given["strict"])
        if (key := (given.get("query"), flavor, _canonical(given.get("plus")))) not in requests:
            requests[key] = parsed_request(given, given["project_id"], is_claim=True)
            if sum(len(each.text) for each in requests.values()) > _MOST_QUERY_BYTES:
                detail = f"the members' distinct requests pass {_MOST_QUERY_BYTES:,} bytes."
                raise Invalid(detail, "limit.exceeded")
        request = Request(requests[key].text, requests[key].query)
    return Member(
        given["consumer"],
        request,
        tuple(given["hosts"]) if "hosts" in given else None,
        tuple(given.get("avoid_hosts", ())),
        given.get("migration"),
        given.get("allow_same_host", False),
        _loaded_place(given["allocations"]) if "allocations" in given else None,
        bool(given["lossless"]),
    )


def _loaded_place(given: Mapping[str, Any]) -> Allocations:
    return {uuid: held["resources"] for uuid, held in given.items()}


def _canonical(data: object) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_SORT_KEYS)
