"""Claims: choose hosts and allocate in one transaction."""

from placement.api import replies, targets, waiting
from placement.api.call import service
from placement.api.ext.advice.explanations import marks, sync_age
from placement.api.ext.claiming.claim_attempts import claim_or_wait
from placement.api.ext.claiming.claim_bodies import ClaimBody, claim_request, ttl_field
from placement.api.ext.claiming.claim_replies import ClaimReply, MadeClaimReply, claim_record
from placement.api.ext.common import Page, PageQuery, paged, uuid_marker
from placement.api.ext.usage import owners
from placement.api.fields import Array, Object, Schema, Text, Uuid
from placement.api.parsing import parse_body, parse_query, query_pairs, validate
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import OWN_TEAM, ext_reading, ext_writing
from placement.errors import Invalid, bad_query, quoted
from placement.model.claim import MOST_MEMBERS, State
from placement.model.names import LONGEST_NAME, canonical_uuid
from placement.model.rules import MOST_LABELS
from placement.store.claims import lifecycle, status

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
    claims = Array(Object(ClaimReply), required=True)


class ReleaseQuery(Schema):
    state = Text(
        choices=[state.value for state in State if not state.ended],
        doc="Release it only if it is still in this state.",
    )


class SomeMembers(Schema):
    members = Array(
        Uuid(), 1, MOST_MEMBERS, doc="Of a move: only these consumers. The rest go on moving."
    )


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

    A page ends early rather than pass 10,000 members, or 16 MiB of their places.
    """
    query = parse_query()
    before = uuid_marker(query["marker"]) if "marker" in query else None
    found, more = service().database.read(
        status.newest,
        query["limit"],
        before,
        [query["state"]] if "state" in query else (),
        query.get("project_id"),
        _labels(),
    )
    spare = found[-1:] if more else []  # `paged` learns that there is more from a spare item.
    _, link = paged(found + spare, len(found), lambda s: f"{s.claim.created_at!r}:{s.claim.uuid}")
    return replies.shown(claims=map(claim_record, found), next=link)


@routes(
    "GET",
    _CLAIM,
    ext_reading("claims:show").or_for(OWN_TEAM),
    target=owners.of_claim,
    replies={200: Object(ClaimReply)},
    refusals={404: _UNKNOWN},
)
def show_claim(uuid: str) -> Response:
    """Show a claim."""
    return replies.shown(claim_record(service().database.read(status.get, uuid)))


@routes(
    "PUT",
    _CLAIM,
    ext_writing("claims:create").or_for(OWN_TEAM),
    target=owners.of_wanted_claim,
    large_body=True,
    body=Object(ClaimBody),
    replies={
        200: Object(MadeClaimReply, doc="It existed, or this is a dry run."),
        201: Object(MadeClaimReply, doc="It was made."),
    },
    refusals={
        409: "`placement.claim.no_fit`, with `member` and `explanation`. With a `duration` it has "
        "`earliest_start`, from `start` on, or null. After a `wait` it has `in_vain`, which is "
        "true if the claim can never fit, and otherwise `position` and `expected_start`. "
        "`placement.claim.over_quota`, with `project_id` and `resources`. "
        "`placement.claim.exists` for another body under this UUID, and `placement.claim.ended` "
        "for the same body once the claim has ended. `placement.claim.consumer_exists`. "
        "`placement.claim.name_taken`. For a move, `placement.claim.nothing_to_move` or "
        "`placement.claim.already_moving`. For `from_claim`, `placement.claim.ended`, "
        "`placement.claim.not_held`, `placement.claim.has_end` or "
        "`placement.claim.other_project`.",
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
    owners.expect_permitted_queries(request.query for request in requests)
    seconds, dry_run = body.get("wait"), bool(body.get("dry_run"))
    made, has_waited = claim_or_wait(wanted, requests, seconds, dry_run)
    hints = {hint["message"]: hint for request in requests for hint in request.hints}
    record = claim_record(made.status) | {"hints": hints.values(), "dry_run": dry_run or None}
    asked = (member.request for member in wanted.members[: len(made.status.members)])
    record |= marks(sorted({what for each in asked if each for what in each.query.needs.unknown}))
    record["sync_age"] = sync_age(service().mirror.facts.synced_at())
    if not made.is_new:
        return replies.shown(record)
    response = replies.located(replies.shown(record, 201), f"/ext/claims/{canonical}")
    if has_waited:
        # Its client may be long gone, and would never learn that it holds something.
        database, claim = service().database, made.status.claim
        waiting.unless_delivered(response, lambda: database.write(lifecycle.release_unheard, claim))
    return response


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
    """Free all that a claim holds or is promised, wherever its members have moved; or undo a move.

    A move owns no consumer, so releasing one that is confirmed frees nothing.
    """
    service().database.write(lifecycle.release, uuid, parse_query().get("state"))
    return replies.empty()


@routes(
    "POST",
    f"{_CLAIM}/confirm",
    ext_writing("claims:confirm").or_for(OWN_TEAM),
    target=owners.of_claim,
    body=Object(SomeMembers),
    body_is_optional=True,
    replies={200: Object(ClaimReply)},
    refusals={
        404: _UNKNOWN,
        409: f"{_ENDED} {_NOT_MOVING} `placement.claim.has_end`: it has a duration or a name. "
        "`placement.claim.no_fit`: it is a reservation that still has something `lacking`.",
    },
)
def confirm_claim(uuid: str) -> Response:
    """Keep a held claim for good, or finish a move by freeing its source."""
    claim = service().database.write(lifecycle.confirm, uuid, parse_body().get("members"))
    return replies.shown(claim_record(claim))


@routes(
    "POST",
    f"{_CLAIM}/revert",
    ext_writing("claims:revert"),
    target=owners.of_claim,
    body=Object(SomeMembers),
    body_is_optional=True,
    replies={200: Object(ClaimReply)},
    refusals={
        404: _UNKNOWN,
        409: f"{_NOT_MOVING} `placement.concurrent_update`: a member has been written to since.",
    },
)
def revert_claim(uuid: str) -> Response:
    """Undo a move, or some of its members' moves. It is refused for any other claim."""
    claim = service().database.write(lifecycle.revert, uuid, parse_body().get("members"))
    return replies.shown(claim_record(claim))


@routes(
    "POST",
    f"{_CLAIM}/renew",
    ext_writing("claims:renew").or_for(OWN_TEAM),
    target=owners.of_claim,
    body=Object(Renewal),
    replies={200: Object(ClaimReply)},
    refusals={404: _UNKNOWN, 409: f"{_ENDED} `placement.claim.not_held`: it has no lease."},
)
def renew_claim(uuid: str) -> Response:
    """Give a held claim a new deadline, which is never after its `end`.

    A member that another write has removed is shown as `lost`. With the last, the claim has ended.
    """
    renewed = service().database.write(lifecycle.renew, uuid, parse_body()["ttl"])
    return replies.shown(claim_record(renewed))


def _labels() -> list[tuple[str, str | None]]:
    given = {
        validate(_LABEL, text, "Invalid label") for key, text in query_pairs() if key == "label"
    }
    if len(given) > MOST_LABELS:
        raise bad_query(f"a claim has at most {MOST_LABELS} labels.")
    parts = (text.partition("=") for text in given)
    return [(name, value if equals else None) for name, equals, value in parts]
