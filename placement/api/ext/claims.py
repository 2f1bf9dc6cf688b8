"""Claims: choose hosts and allocate in one transaction."""

import functools
from collections.abc import Sequence

from flask import Response

from placement.api import replies, targets
from placement.api.call import service
from placement.api.ext import owners
from placement.api.ext.claim_attempts import claim_or_wait
from placement.api.ext.claim_bodies import WantedClaim, claim_request, ttl_field
from placement.api.ext.claim_replies import MadeClaim, ShownClaim, shown_claim
from placement.api.ext.common import (
    Page,
    PageQuery,
    bad_marker,
    paged,
    split_marker,
)
from placement.api.ext.explanations import shown_no_fit
from placement.api.ext.requests import ParsedRequest
from placement.api.fields import Array, Object, Schema, Text, Uuid
from placement.api.parsing import parse_body, parse_query, query_pairs, validate
from placement.api.routes import Routes
from placement.api.rules import OWN_TEAM, ext_reading, ext_writing
from placement.model.claim import MOST_MEMBERS, ClaimRequest, State
from placement.model.errors import Conflict, Invalid, bad_query, quoted
from placement.model.explanation import Unplaced
from placement.model.names import LONGEST_NAME, canonical_uuid
from placement.model.rules import MOST_LABELS
from placement.store.claims import lifecycle, records

routes = Routes()

_CLAIM = "/ext/claims/<uuid>"
_ENDED = "`placement.claim.ended`: it has expired or been released."
_UNKNOWN = "`placement.claim.not_found`: no claim has this UUID."
_NOT_MOVING = "`placement.claim.not_moving`: it is no move, or a member's has ended the other way."
_LABEL = Text(1, 2 * LONGEST_NAME + 1)


class ClaimsQuery(PageQuery):
    state = Text(choices=[state.value for state in State])
    project_id = Text(1, LONGEST_NAME)
    label = Text(1, doc="`NAME=VALUE`, or just `NAME`. If it is repeated, all must match.")


class ClaimList(Page):
    claims = Array(Object(ShownClaim), required=True)


class ReleaseQuery(Schema):
    state = Text(
        choices=[state.value for state in State if not state.ended],
        doc="Release it only if it is still in this state.",
    )


class SomeMembers(Schema):
    members = Array(
        Uuid(), 1, MOST_MEMBERS, doc="Of a move: only these consumers. The rest go on moving."
    )


class Confirmation(SomeMembers):
    into = Uuid(doc="Of a move: a held claim, which gets what is freed before anyone else can.")


class Renewal(Schema):
    ttl = ttl_field(required=True)


@routes(
    "GET",
    "/ext/claims",
    ext_reading("claims:list").or_for(OWN_TEAM),
    target=targets.listed,
    query=Object(ClaimsQuery),
    replies={200: Object(ClaimList)},
)
def list_claims() -> Response:
    """List claims, the newest first.

    A page ends early rather than pass 10,000 members.
    """
    query = parse_query()
    before = split_marker(query["marker"]) if "marker" in query else None
    if before and canonical_uuid(before[1]) != before[1]:
        raise bad_marker(query["marker"])
    found, more = service().database.read(
        records.newest,
        query["limit"],
        before,
        query.get("state"),
        query.get("project_id"),
        _labels(),
    )
    spare = found[-1:] if more else []  # `paged` learns that there is more from a spare item.
    _, link = paged(found + spare, len(found), lambda c: f"{c.created_at!r}:{c.uuid}")
    return replies.json({"claims": list(map(shown_claim, found)), "next": link})


@routes(
    "GET",
    _CLAIM,
    ext_reading("claims:show").or_for(OWN_TEAM),
    target=owners.of_claim,
    replies={200: Object(ShownClaim)},
    refusals={404: _UNKNOWN},
)
def show_claim(uuid: str) -> Response:
    """Show a claim."""
    return replies.json(shown_claim(service().database.read(records.get, uuid)))


@routes(
    "PUT",
    _CLAIM,
    ext_writing("claims:create").or_for(OWN_TEAM),
    target=owners.of_wanted_claim,
    large_body=True,
    body=Object(WantedClaim),
    replies={
        200: Object(MadeClaim, doc="It existed, or this is a dry run."),
        201: Object(MadeClaim, doc="It was made."),
    },
    refusals={
        409: "`placement.claim.no_fit`, with `member` and `explanation`; `placement.claim.exists` "
        "for another body under this UUID; `placement.claim.consumer_exists`. For a move, "
        "`placement.claim.nothing_to_move` or `placement.claim.already_moving`. For `from_claim`, "
        "`placement.claim.ended`, `placement.claim.not_held` or `placement.claim.other_project`. "
        "`placement.claim.over_quota`, with `project_id` and `resources`.",
        422: "`placement.search.too_complex`: the search reached its bound.",
    },
)
def make_claim(uuid: str) -> Response:
    """Choose hosts for all members and allocate them, or take nothing.

    The client chooses the UUID. The same body again answers 200 with the claim as it stands,
    and places nothing, so a call whose answer was lost is safe to repeat.
    """
    if (canonical := canonical_uuid(uuid)) is None:
        raise Invalid(f"Malformed claim uuid: {quoted(uuid)} is not a UUID.")
    body = parse_body()
    owners.expect_permitted_claim(body)
    wanted, requests = claim_request(canonical, body)
    made = claim_or_wait(wanted, body, functools.partial(_no_fit, wanted, requests))
    hints = {hint["message"]: hint for request in requests for hint in request.hints}
    shown = {**shown_claim(made.claim), "hints": list(hints.values())}
    if made.is_new:
        return replies.located(replies.json(shown, 201), f"/ext/claims/{canonical}")
    return replies.json({**shown, "dry_run": True} if body.get("dry_run") else shown)


@routes(
    "DELETE",
    _CLAIM,
    ext_writing("claims:release").or_for(OWN_TEAM),
    target=owners.of_claim,
    query=Object(ReleaseQuery),
    replies={204: None},
    refusals={
        404: _UNKNOWN,
        409: "`placement.concurrent_update`: a move's consumers have been written to since, "
        "or the claim is not in `state`.",
    },
)
def release_claim(uuid: str) -> Response:
    """Free the members that a claim still owns, or undo a move."""
    service().database.write(lifecycle.release, uuid, parse_query().get("state"))
    return replies.empty()


@routes(
    "POST",
    f"{_CLAIM}/confirm",
    ext_writing("claims:confirm").or_for(OWN_TEAM),
    target=owners.of_confirmation,
    body=Object(Confirmation),
    body_is_optional=True,
    replies={200: Object(ShownClaim)},
    refusals={
        404: _UNKNOWN,
        409: f"{_ENDED} {_NOT_MOVING} For `into`, `placement.claim.ended`, "
        "`placement.claim.not_held` or `placement.claim.over_quota`.",
    },
)
def confirm_claim(uuid: str) -> Response:
    """Keep a held claim for good, or finish a move by freeing its source."""
    body = parse_body()
    claim = service().database.write(lifecycle.confirm, uuid, body.get("members"), body.get("into"))
    return replies.json(shown_claim(claim))


@routes(
    "POST",
    f"{_CLAIM}/revert",
    ext_writing("claims:revert"),
    target=owners.of_claim,
    body=Object(SomeMembers),
    body_is_optional=True,
    replies={200: Object(ShownClaim)},
    refusals={
        404: _UNKNOWN,
        409: f"{_NOT_MOVING} `placement.concurrent_update`: a member has been written to since.",
    },
)
def revert_claim(uuid: str) -> Response:
    """Undo a move, or some of its members' moves. Unlike `DELETE`, it never frees a member.

    The one exception is a member whose lease ran out while it was moving.
    """
    claim = service().database.write(lifecycle.revert, uuid, parse_body().get("members"))
    return replies.json(shown_claim(claim))


@routes(
    "POST",
    f"{_CLAIM}/renew",
    ext_writing("claims:renew").or_for(OWN_TEAM),
    target=owners.of_claim,
    body=Object(Renewal),
    replies={200: Object(ShownClaim)},
    refusals={404: _UNKNOWN, 409: f"{_ENDED} `placement.claim.not_held`: it has no lease."},
)
def renew_claim(uuid: str) -> Response:
    """Give a held claim a new deadline."""
    renewed = service().database.write(lifecycle.renew, uuid, parse_body()["ttl"])
    return replies.json(shown_claim(renewed))


def _labels() -> list[tuple[str, str | None]]:
    given = {
        validate(_LABEL, text, "Invalid label") for key, text in query_pairs() if key == "label"
    }
    if len(given) > MOST_LABELS:
        raise bad_query(f"a claim has at most {MOST_LABELS} labels.")
    parts = (text.partition("=") for text in given)
    return [(name, value if equals else None) for name, equals, value in parts]


def _no_fit(
    wanted: ClaimRequest, requests: Sequence[ParsedRequest], unplaced: Unplaced
) -> Conflict:
    number, placed_before, why = unplaced
    hints = next((request.hints for request in requests if request.text == why.request.text), ())
    reason, explanation = shown_no_fit(why, hints)
    member = wanted.members[number]
    where = f" in the reservation {wanted.from_claim}" if wanted.from_claim else ""
    if placed_before:
        where += f" beside {placed_before} of the other members"
    given = {
        "hosts": member.hosts,
        "avoid_hosts": member.avoid_hosts,
        "allocations": member.allocations,
    }
    if rules := [*why.ruled_out_by, *(rule for rule in given if given[rule])]:
        reason += f" Hosts were ruled out by {' and '.join(rules)}."
    if member.migration and not (member.allow_same_host or member.allocations):
        where += " on another host"
    return Conflict(
        f"Nothing was claimed: members[{number}] ({member.consumer}) does not fit{where}. {reason}",
        "claim.no_fit",
        member=member.consumer,
        member_index=number,
        explanation=explanation,
    )
