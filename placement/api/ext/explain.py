"""Why a request does or does not fit."""

from collections.abc import Mapping
from typing import Any

from flask import Response

from placement import engine
from placement.api.call import service
from placement.api.ext.common import named_provider
from placement.api.ext.explanations import Explanation, searched, shown_explanation
from placement.api.ext.requests import RequestFields, parsed_request
from placement.api.fields import Object, Schema, Text
from placement.api.parsing import parse_body, parse_query, query_pairs
from placement.api.routes import Routes
from placement.api.rules import ANY_TEAM, ext_reading
from placement.api.standard.candidate_schemas import REFUSALS, CandidateQuery
from placement.model.query_writer import joined
from placement.model.reasons import Code

routes = Routes()

_RULE = ext_reading("explain").or_for(ANY_TEAM)
_REPLIES = {200: Object(Explanation)}
_REFUSALS = {422: REFUSALS[422]}


class _Narrowing(Schema):
    provider = Text(1, doc='A name or UUID: look only at its host, for "why not this one?".')


class ExplainQuery(CandidateQuery, _Narrowing):
    pass


class ExplainBody(RequestFields, _Narrowing):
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
    """Say why a query or a flavor does or does not fit."""
    return _explanation({**parse_query(), **parse_body()})


def _explanation(asked: Mapping[str, Any]) -> Response:
    request = parsed_request(asked)
    with service().mirror.current() as index:
        only = named_provider(index, asked["provider"]).uuid if "provider" in asked else None
        found = engine.explain_query(index, request.query, service().limits, only)
        hints = request.hints_in(index)
    undecided = any(reason.code is Code.UNDECIDED for reason in found.count.reasons)
    return searched(shown_explanation(found, request.text, hints), undecided)
