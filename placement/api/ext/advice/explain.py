"""Why a request does or does not fit."""

from collections.abc import Mapping
from typing import Any

from placement import engine
from placement.api.call import service
from placement.api.ext.advice.explanations import (
    Dated,
    Explanation,
    Marked,
    hints_on_promises,
    marks,
    searched,
    shown_explanation,
    sync_age,
)
from placement.api.ext.advice.requests import ProjectField, RequestFields, asked_request
from placement.api.ext.common import named_provider
from placement.api.fields import Object, Schema, Text
from placement.api.parsing import parse_body, parse_query, query_pairs
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ANY_TEAM, ext_reading
from placement.api.standard.candidate_schemas import REFUSALS, CandidateQuery
from placement.model.explanation import Code, Verdict
from placement.model.queries.writer import joined

routes = Routes()

_RULE = ext_reading("explain").or_for(ANY_TEAM)
_REFUSALS = {422: REFUSALS[422]}


class ExplainReply(Explanation, Marked, Dated):
    pass


_REPLIES = {200: Object(ExplainReply)}


class _Narrowing(Schema):
    provider = Text(1, doc='A name or UUID: look only at its host, for "why not this one?".')


class ExplainQuery(CandidateQuery, _Narrowing):
    pass


class ExplainBody(RequestFields, ProjectField, _Narrowing):
    pass


@routes(
    "GET", "/ext/explain", _RULE, query=Object(ExplainQuery), replies=_REPLIES, refusals=_REFUSALS
)
def explain_query() -> Response:
    """Say why a query does or does not fit.

    It takes every parameter of `/allocation_candidates` at 1.39, and agrees with it. A class
    or trait that does not exist is no error here, but a hint.
    """
    pairs = query_pairs()
    narrowing = {key: value for key, value in pairs if key == "provider"}
    query = joined([pair for pair in pairs if pair[0] != "provider"])
    return _explanation({**narrowing, "query": query})


@routes(
    "POST",
    "/ext/explain",
    _RULE,
    query=Object(_Narrowing),
    body=Object(ExplainBody),
    replies=_REPLIES,
    refusals=_REFUSALS,
)
def explain_request() -> Response:
    """Say why a query or a flavor does or does not fit.

    A query by itself is explained as a search would answer it. With `flavor` or `project_id`, the
    rules on hosts apply too, as they would to a claim.
    """
    return _explanation({**parse_query(), **parse_body()})


def _explanation(asked: Mapping[str, Any]) -> Response:
    request, ruled = asked_request(asked), "flavor" in asked or "project_id" in asked
    with service().mirror.advising() as current:
        index = service().mirror.with_named_room(current, request.query)
        only = named_provider(index, asked["provider"]).uuid if "provider" in asked else None
        found = engine.explain_query(index, request.query, service().limits, only, ruled=ruled)
        hints = request.hints_in(index)
        if found.verdict is Verdict.NOT_NOW:
            hints = [*hints_on_promises(index, request.query), *hints]
    shown = {
        **shown_explanation(found, request.text, hints),
        **marks(request.query.needs.unknown if found.verdict is Verdict.FITS else ()),
        "sync_age": sync_age(index.facts.synced_at),
    }
    return searched(shown, any(reason.code is Code.UNDECIDED for reason in found.count.reasons))
