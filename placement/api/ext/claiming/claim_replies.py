"""A claim as the API shows it."""

from typing import Any

from placement.api.ext.advice.explanations import Dated, Hint, Marked
from placement.api.ext.common import ProviderName, Time
from placement.api.ext.usage import rule_fields
from placement.api.fields import Array, Boolean, Integer, Map, Object, Schema, Text, Uuid
from placement.api.standard.allocation_bodies import Amounts
from placement.model.claim import ClaimStatus, Kind, MemberStatus, Outcome, State
from placement.model.consumer import Allocations
from placement.model.names import reserved_trait


def allocations_field(**options: Any) -> Map:
    return Map(Object(Amounts), **options)


class Losses(Schema):
    traits = Array(Text(), required=True, doc="Those that its new providers lack.")
    aggregates = Array(Uuid(), required=True, doc="Those without a kind that it leaves.")
    pools = Array(Uuid(), required=True, doc="The sharing providers that it gives up.")
    groups = Array(Text(), doc="If any: the soft group that it no longer keeps to.")
    preferences = Array(Text(), doc="If any: soft rules on hosts that it no longer keeps to.")


class ClaimMember(Schema):
    consumer = Uuid(required=True)
    host = Object(ProviderName, required=True)
    allocations = allocations_field(
        required=True,
        doc="By provider UUID: what it holds. Once it is detached, or the claim or its move is "
        "over, what it was given.",
    )
    mappings = Map(Array(Uuid()), required=True, doc="The providers of each request group.")
    promised = allocations_field(doc="The room that is kept for it, which is no allocation.")
    lacking = allocations_field(doc="The part of `promised` that others still have.")
    detached = Boolean(doc="Present once another write has taken the consumer from this claim.")
    lost = Boolean(doc="Present once another write has removed the consumer, as an eviction does.")
    migration = Uuid(doc="Of a move: the consumer that holds the source meanwhile.")
    source = allocations_field(doc="Of a move: what the consumer held before.")
    loses = Object(Losses, doc="Of a move without a request: what it had, and now lacks.")
    breaks = Array(
        Text(),
        doc="Of a move: the rules that its `hosts` or its request overrode: `query`, `group`, "
        "`pinned`, `zone`, `cell`, or the name of another rule on hosts.",
    )
    outcome = Text(
        choices=[outcome.value for outcome in Outcome],
        doc="Of a move: present once this member's part has ended.",
    )


class ClaimReply(Schema):
    uuid = Uuid(required=True)
    kind = Text(choices=[kind.value for kind in Kind], required=True)
    state = Text(choices=[state.value for state in State], required=True)
    project_id = Text(required=True, doc="Empty for a move of several projects' consumers.")
    user_id = Text(required=True)
    expires_at = Time(required=True, allow_none=True, doc="Null unless it is held.")
    created_at = Time(required=True)
    ended_at = Time(required=True, allow_none=True, doc="When it expired or was released.")
    start = Time(required=True, allow_none=True, doc="Null unless it is a booking.")
    end = Time(required=True, allow_none=True, doc="When it ends, whatever is renewed.")
    failure = Text(doc="Of a booking that expired without starting: why.")
    name = Text(required=True, allow_none=True)
    trait = Text(doc="With a `name`: the trait that a flavor requires to see this room.")
    position = Integer(doc="While it is queued: its place in the queue, from 1.")
    expected_start = Time(doc="While it is queued, if what is in its way has an end.")
    member_count = Integer(required=True, doc="While it is queued, how many it asks for.")
    members = Array(
        Object(ClaimMember),
        required=True,
        doc="In the order of the request. While it is queued, those that are promised a place.",
    )
    priority = rule_fields.priority_field(required=True)
    labels = rule_fields.labels_field(required=True)


class MadeClaimReply(ClaimReply, Marked, Dated):
    hints = Array(Object(Hint), required=True, doc="About the members' flavors.")
    dry_run = Boolean(doc="Present if it was asked for.")


def claim_record(status: ClaimStatus) -> dict[str, Any]:
    """What `ClaimReply` reads."""
    claim, is_queued = status.claim, status.claim.state is State.QUEUED
    return {
        **claim._asdict(),
        "expires_at": claim.expires_at if claim.state is State.HELD else None,
        "ended_at": claim.ended_at if claim.state.ended else None,
        "start": claim.starts_at if claim.kind is Kind.BOOKING else None,
        "end": claim.ends_at,
        "trait": claim.name and reserved_trait(claim.name),
        "position": status.position,
        "expected_start": claim.starts_at if is_queued else None,
        "members": map(_member_record, status.members),
        "labels": status.labels,
    }


def _member_record(member: MemberStatus) -> dict[str, Any]:
    place = member.place
    record: dict[str, Any] = {
        "consumer": place.consumer,
        "host": {"uuid": place.host_uuid, "name": place.host_name},
        "allocations": shown_allocations(place.allocations),
        "mappings": place.mappings,
        "detached": member.detached or None,
        "lost": member.lost or None,
    }
    if member.promised is not None:
        record["promised"] = shown_allocations(member.promised)
        record["lacking"] = shown_allocations(member.lacking or {})
    if move := member.move:
        record |= {"migration": move.migration, "outcome": move.outcome, **move.concessions}
        record["source"] = shown_allocations(move.source)
    return record


def shown_allocations(allocations: Allocations) -> dict[str, Any]:
    return {uuid: {"resources": resources} for uuid, resources in allocations.items()}
