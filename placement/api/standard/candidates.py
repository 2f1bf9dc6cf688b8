"""Allocation candidates."""

import functools
from random import Random

from placement import engine
from placement.api import media, replies
from placement.api.call import service, version
from placement.api.microversions import Version
from placement.api.middleware.metrics import Event, note
from placement.api.parsing import query_pairs, query_string
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import Rule
from placement.api.standard import candidate_schemas
from placement.api.standard.common import grammar_at
from placement.errors import Invalid, TooComplex
from placement.model.candidates import ORDERS, VARIED, ReplyFormat
from placement.model.queries.parameters import heeded
from placement.model.queries.parser import parse_query
from placement.store.history.writing import current_author

routes = Routes(since=Version.CANDIDATES)


@routes(
    "GET",
    "/allocation_candidates",
    Rule("allocation_candidates:list"),
    query=candidate_schemas.QUERY,
    replies=candidate_schemas.REPLIES,
    refusals=candidate_schemas.REFUSALS,
)
def list_candidates() -> Response:
    """List ways in which a request can be allocated now, taken from the hosts in turn."""
    limits, options = service().limits, service().conf.placement
    pairs, grammar = query_pairs(), grammar_at(version())
    try:
        query = parse_query(pairs, limits.max_query_groups, grammar)
        query = query.capped(options.max_allocation_candidates)
        shuffler = Random() if options.randomize_allocation_candidates else None
        strategy = ORDERS[options.candidate_order]
        varied = options.candidate_order == VARIED and not shuffler
        with service().mirror.current(strategy) as current:
            index = service().mirror.with_named_room(current, query)
            answer = engine.find_candidates(
                index, query, limits, _format_at(version()), shuffler, strategy, varied
            )
    except (Invalid, TooComplex) as error:
        service().recorder.record_invalid(pairs, error, current_author.get())
        raise
    response = replies.dated(replies.raw(answer.body, media.JSON))
    if answer.truncated:
        response.headers["Placement-Truncated"] = "true"
        note(Event.TRUNCATED_SEARCHES)
    if answer.found:
        request_id = current_author.get().global_request_id
        service().search_join.note_search(request_id, query_string(), grammar)
    else:
        note(Event.EMPTY_SEARCHES)
        pairs = heeded(pairs, grammar)
        author = current_author.get()
        response.on_close = functools.partial(service().recorder.record, pairs, query, author)
    return response


@functools.cache
def _format_at(wanted: Version) -> ReplyFormat:
    return ReplyFormat(
        keyed_allocations=wanted >= Version.KEYED_ALLOCATIONS,
        traits=wanted >= Version.CANDIDATE_TRAITS,
        all_classes=wanted >= Version.ALL_CLASSES_IN_SUMMARIES,
        whole_trees=wanted >= Version.NESTED_CANDIDATES,
        mappings=wanted >= Version.MAPPINGS,
    )
