"""How many more of a request fit."""

from collections.abc import Mapping
from typing import Any

from placement import engine
from placement.api.call import service
from placement.api.ext.advice.explanations import Dated, Hint, Marked, marks, searched, sync_age
from placement.api.ext.advice.requests import ProjectField, RequestFields, asked_request
from placement.api.fields import Array, Boolean, Integer, Map, Object, Text
from placement.api.parsing import parse_body, query_pairs
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ANY_TEAM, ext_reading
from placement.api.standard.candidate_schemas import QUERY, REFUSALS
from placement.model.queries.writer import joined

routes = Routes()


class FitRequest(RequestFields, ProjectField):
    pass


class Fit(Marked, Dated):
    query = Text(required=True, doc="The query that was counted; for a flavor, its translation.")
    count = Integer(required=True, doc="So many can be placed together, on hosts that are enabled.")
    exact = Boolean(
        required=True, doc="False where a cleverer packing might place more, or with `upper_bound`."
    )
    limited_by = Map(
        Integer(),
        required=True,
        doc="By resource class, the hosts that run out of it first. A host that lacks a class, "
        "a trait or an aggregate of the request is not counted.",
    )
    hints = Array(Object(Hint), required=True, doc="About a flavor.")


_RULE = ext_reading("fit").or_for(ANY_TEAM)
_REPLIES = {200: Object(Fit)}


@routes("GET", "/ext/fit", _RULE, query=QUERY, replies=_REPLIES, refusals=REFUSALS)
def fit_query() -> Response:
    """Count how many more of a query fit.

    It takes every parameter of `/allocation_candidates` at 1.39. `limit` has no effect.
    """
    return _fit({"query": joined(query_pairs())})


@routes("POST", "/ext/fit", _RULE, body=Object(FitRequest), replies=_REPLIES, refusals=REFUSALS)
def fit_request() -> Response:
    """Count how many more of a query or a flavor fit."""
    return _fit(parse_body())


def _fit(asked: Mapping[str, Any]) -> Response:
    request = asked_request(asked)
    with service().mirror.advising() as current:
        index = service().mirror.with_named_room(current, request.query)
        fit = engine.count_fitting(index, request.query, service().limits)
        hints = request.hints_in(index)
    unknown = request.query.needs.unknown if fit.copies else ()
    shown = {
        "query": request.text,
        "count": fit.copies,
        "exact": fit.exact and not unknown,
        "limited_by": fit.limited_by,
        "hints": hints,
        **marks(unknown),
        "sync_age": sync_age(index.facts.synced_at),
    }
    return searched(shown, fit.truncated)
