"""Asking what a change of hardware would do, without making it."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from placement import engine
from placement.api import replies
from placement.api.call import service
from placement.api.ext.advice.explanations import Dated, Hint, Marked, sync_age
from placement.api.ext.advice.headroom import ROWS_IN_A_PAGE, HeadroomRow, headroom_rows
from placement.api.ext.advice.requests import ParsedRequest, RequestFields, parsed_request
from placement.api.ext.common import LONGEST_PAGE, ProviderName
from placement.api.ext.planning import plan_bodies
from placement.api.ext.planning.plans import Domain
from placement.api.ext.resources import apply_body
from placement.api.ext.resources.apply import ApplyWarning
from placement.api.ext.resources.capacity import CloudSums, cloud_sums
from placement.api.fields import Array, Boolean, Integer, Map, Object, Schema, Text, Uuid, extended
from placement.api.parsing import collector_paused, read_json, validate
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.errors import Invalid
from placement.model.aggregates import Zones, areas_of_kind, expect_areas
from placement.model.apply_file import ApplyFile
from placement.model.claim import Request
from placement.model.consumer import Allocations
from placement.model.declaration import MOST_ADDITIONS, Declaration
from placement.model.facts import Allow
from placement.model.limits import Budget
from placement.model.names import LONGEST_NAME
from placement.model.plan import Named, PlanOptions
from placement.model.queries.parameters import split_query
from placement.model.queries.shorthand import in_standard_spelling, query_in
from placement.model.queries.writer import joined
from placement.model.selection import Selection
from placement.services.apply import warnings
from placement.services.what_if import Cloud, Effects, WhatIf, imagining
from placement.store import flavors
from placement.store.flavors import SavedFlavor
from placement.text.mistakes import Mistakes
from placement.text.spelling import decoded

routes = Routes()

_MOST_ADDED = 50_000
_MOST_STRANDED_LISTED = 15_000
_LONGEST_DOCUMENT, _MOST_VALUES_IN_DOCUMENT = 2**20, 200_000
_QUESTION_KEYS = ("add", "by", "each", "allow", "show_places")
_DOCUMENT = Text(0, _LONGEST_DOCUMENT)


class Addition(RequestFields):
    count = Integer(1, _MOST_ADDED, doc="How many. 1 by default.")


class WhatIfRequest(apply_body.Apply):
    dry_run = Boolean(doc="It has no effect, since nothing is ever written.")
    add = Array(
        Object(Addition),
        0,
        MOST_ADDITIONS,
        doc=f"More work to place after the moves, all together: at most {_MOST_ADDED:,} consumers.",
    )
    by = Text(1, LONGEST_NAME, doc="A kind of aggregate, for `capacity` and `headroom`.")
    each = Text(1, LONGEST_NAME, doc="For `survival`: `host`, the default, or a kind of aggregate.")
    allow = Array(
        Text(choices=[each.value for each in Allow]), 0, len(Allow), doc="As for a drain."
    )
    show_places = Boolean(doc="Add `places` to the reply.")
    document = Text(
        0,
        _LONGEST_DOCUMENT,
        doc="The file as `placement what-if` reads it, in YAML or JSON. Keys beside it replace its "
        "own. Each of an error's `mistakes` then has a `line`.",
    )


class Answers(Schema):
    capacity = Object(CloudSums, required=True, doc="As `/ext/capacity` answers.")
    headroom = Array(Object(HeadroomRow), required=True, doc="The `rows` of `/ext/headroom`.")
    survival = Array(Object(Domain), required=True, doc="The `domains` of `/ext/survival`.")


class UnplacedWork(Schema):
    flavor = Text(required=True, doc="Its name, or else its query.")
    count = Integer(required=True, doc="How many found no place.")


class ChangedTrees(Schema):
    added = Array(Object(ProviderName), required=True)
    removed = Array(Object(ProviderName), required=True)
    changed = Array(Object(ProviderName), required=True)


class ImaginedPlace(Schema):
    """Providers go by name, since new ones have no UUID yet."""

    consumer = Uuid(required=True, allow_none=True, doc="Null for added work.")
    name = Text(required=True, allow_none=True, doc="The server's name, if a sync has seen it.")
    flavor = Text(required=True, allow_none=True, doc="Only for added work.")
    source_host = Text(required=True, allow_none=True)
    host = Text(required=True)
    allocations = Map(Map(Integer()), required=True, doc="By provider, and then by class.")


class WhatIfReply(Marked, Dated):
    before = Object(Answers, required=True)
    after = Object(Answers, required=True, doc="With the moves made and the added work placed.")
    hosts = Object(ChangedTrees, required=True, doc="The hosts that change.")
    pools = Object(ChangedTrees, required=True, doc="The pools that change.")
    moves = Integer(required=True, doc="How many consumers and bookings must move, and could.")
    stranded = Array(
        Object(plan_bodies.Stranded),
        required=True,
        doc=f"The first {_MOST_STRANDED_LISTED:,} of those that could not. One whose hardware is "
        "removed is no part of `after`.",
    )
    stranded_total = Integer(required=True)
    unplaced = Array(Object(UnplacedWork), required=True, doc="The part of `add` that is left.")
    places = Array(Object(ImaginedPlace), doc="Where the movers and the added work would go.")
    warnings = Array(Object(ApplyWarning), required=True, doc="Of names that may be mistyped.")
    hints = Array(Object(Hint), required=True, doc="About the flavors of `add`.")
    truncated = Boolean(
        required=True, doc="A bound on work or size was reached, so the truth may be better."
    )


class _Answers(NamedTuple):
    capacity: object
    headroom: Sequence[object]
    survival: Sequence[object]
    truncated: bool


_BODY = Object(WhatIfRequest)


@routes(
    "POST",
    "/ext/what_if",
    ext_reading("what_if"),
    body=_BODY,
    large_body=True,
    replies={200: Object(WhatIfReply)},
    refusals={
        400: "`placement.apply.invalid`: as for an apply.",
        409: "`placement.concurrent_update` or `placement.duplicate_name`: as for an apply.",
    },
)
def what_if() -> Response:
    """Say what capacity, headroom and survival would be after an apply. It writes nothing.

    Consumers of hosts that are removed, disabled or shrunk are first moved as a drain would move
    them. From a shrunk host only as many go as it takes for the rest to fit.
    """
    given = read_json()
    with collector_paused():
        if not (isinstance(given, dict) and "document" in given):
            return _answered(given, Mistakes())
        text = validate(_DOCUMENT, given.pop("document"))
        file = ApplyFile(
            decoded(text.encode(), "document", strict=False), "document", _MOST_VALUES_IN_DOCUMENT
        )
        mistakes = Mistakes()
        try:
            for path, message in file.mistakes:
                mistakes.add(path, message)
            return _answered(file.body | given, mistakes)
        except Invalid as error:
            if not isinstance(found := error.extra.get("mistakes"), list):
                raise
            raise file.refusal(found) from None


def _answered(given: Any, mistakes: Mistakes) -> Response:
    database, limits = service().database, service().limits
    declaration, body = apply_body.read(given, mistakes, limits.max_apply_size, _BODY)
    by, each = body.get("by"), body.get("each", "host")
    with _imagining(declaration, body, mistakes) as (change, requests):
        additions = body.get("add", ())
        counts = [addition.get("count", 1) for addition in additions]
        effects = change.carry_out(
            [(Request(r.text, r.query), count) for r, count in zip(requests, counts, strict=True)],
            PlanOptions(allow=frozenset(map(Allow, body.get("allow", ())))),
        )
        saved = database.read(flavors.in_order, "", LONGEST_PAGE + 1)
        before, after = (_ask(cloud, saved, by, each) for cloud in (change.before, effects.after))
        changed = _changed_trees(change)
    plan, labels = change.survey.outcome.plan, list(map(_label, additions, requests))
    return replies.shown(
        effects,
        before=before,
        after=after,
        **changed,
        moves=len(effects.moves),
        stranded=map(plan_bodies.with_reason, effects.stranded[:_MOST_STRANDED_LISTED]),
        stranded_total=len(effects.stranded),
        unplaced=[
            {"flavor": label, "count": count - len(places)}
            for label, count, places in zip(labels, counts, effects.places, strict=True)
            if len(places) < count
        ],
        places=list(_places(effects, labels)) if body.get("show_places") else None,
        warnings=[
            *(
                extended(warning, provider=Named(warning.provider, plan.name(warning.provider)))
                for warning in change.survey.typos
            ),
            *_already_absent(change),
        ],
        hints=[hint for request in requests for hint in request.hints],
        truncated=effects.truncated or before.truncated or after.truncated,
        sync_age=sync_age(change.index.facts.synced_at),
        upper_bound=bool(effects.unknown),
    )


def _already_absent(change: WhatIf) -> Iterator[object]:
    """To an apply it is the goal reached. Here it would pass for a removal at no cost."""
    missing = {
        uuid: desired.name or uuid
        for uuid, desired in change.survey.desired_states.items()
        if desired.absent and change.before.index.find(uuid) is None
    }
    if missing:
        names = [state.provider.name for state in change.before.index.providers]
        warning = warnings.already_absent(missing, names)
        yield extended(warning, provider=Named(warning.provider, missing[warning.provider]))


@contextlib.contextmanager
def _imagining(
    declaration: Declaration, body: Mapping[str, Any], mistakes: Mistakes
) -> Iterator[tuple[WhatIf, list[ParsedRequest]]]:
    """With the requests of `add`. Mistakes in the change and in the question are refused as one."""
    in_question, api = mistakes.split_off(_QUESTION_KEYS), service()
    with contextlib.ExitStack() as stack:
        change = None
        try:
            imagined = imagining(api.database, api.mirror, declaration, mistakes, api.limits)
            change = stack.enter_context(imagined)
        except Invalid as error:
            if not isinstance(found := error.extra.get("mistakes"), list):
                raise
            for mistake in found:
                in_question.add(tuple(mistake["path"]), mistake["message"])
        requests = _requests(body.get("add", ()), change, in_question)
        if change:
            _check_kinds(body, change, in_question)
        in_question.refuse_any()
        assert change
        yield change, requests


def _check_kinds(body: Mapping[str, Any], change: WhatIf, mistakes: Mistakes) -> None:
    """A kind of aggregate may exist only before, or only after."""
    before, after = change.before.index, change.index
    for key in (key for key in ("by", "each") if key in body):
        is_of_hosts = (key, body[key]) == ("each", "host")
        try:
            if not (is_of_hosts or areas_of_kind(before.aggregate_names, before.facts, body[key])):
                expect_areas(after.aggregate_names, after.facts, body[key])
        except Invalid as error:
            mistakes.add((key,), error.detail)


def _requests(
    additions: Sequence[Any], change: WhatIf | None, mistakes: Mistakes
) -> list[ParsedRequest]:
    """Aggregates, classes and traits are those that there will be. With no change, any will do."""
    if sum(addition.get("count", 1) for addition in filter(None, additions)) > _MOST_ADDED:
        mistakes.add(("add",), f"It has more than {_MOST_ADDED:,} consumers.")

    def with_uuids(text: str) -> str:
        pairs = in_standard_spelling(split_query(query_in(text)))
        if change:
            names, facts = change.index.aggregate_names, change.index.facts
            return joined(names.resolve_query(Zones(names, facts).in_query(pairs)))
        return joined([pair for pair in pairs if not pair[0].startswith("member_of")])

    requests = []
    for position, addition in enumerate(additions):
        path = "add", position
        is_garbled = any(mistakes.has_within((*path, key)) for key in ("query", "flavor"))
        if is_garbled or not isinstance(addition, dict):
            continue
        try:
            texts = {key: with_uuids(addition[key]) for key in ("query", "plus") if key in addition}
            request = parsed_request(
                {**addition, **texts}, filters=change.filters if change else None
            )
            if change:
                request.query.expect_known(change.index.known_classes, change.index.known_traits)
            requests.append(request)
        except Invalid as error:
            # A misspelt key is one mistake, though it also leaves the request out.
            is_given = "query" in addition or "flavor" in addition
            (mistakes.add if is_given else mistakes.add_unless_explained)(path, error.detail)
    return requests


def _ask(cloud: Cloud, saved: Sequence[SavedFlavor], by: str | None, each: str) -> _Answers:
    index, names = cloud.index, cloud.index.aggregate_names
    areas = areas_of_kind(names, index.facts, by) if by else []
    most = min(LONGEST_PAGE, max(1, ROWS_IN_A_PAGE // (len(areas) or 1)))
    rows, truncated, domains = list[dict[str, object]](), len(saved) > most, []
    if areas or not by:
        rows, is_cut = headroom_rows(index, saved[:most], areas, cloud.filters)
        truncated |= is_cut
    if each == "host" or areas_of_kind(names, index.facts, each):
        budget = Budget(service().limits.max_plan_steps, limit="max_plan_steps")
        survival = engine.plan_survival(index, cloud, budget, each, ())
        domains, truncated = list(survival.domains), truncated or survival.truncated
    return _Answers(cloud_sums(index, Selection(), by), rows, domains, truncated)


def _label(addition: Mapping[str, Any], request: ParsedRequest) -> str:
    return addition["flavor"] if isinstance(addition.get("flavor"), str) else request.text


def _changed_trees(change: WhatIf) -> dict[str, dict[str, list[Named]]]:
    """`hosts` and `pools`. What is a host before or after counts as one."""
    plan = change.survey.outcome.plan
    roots = {plan.roots[uuid] for uuid in plan.changed}
    roots.update(plan.states[u].provider.root_uuid for u in plan.changed if u in plan.states)
    added, removed = roots - plan.before.keys(), roots - plan.after.keys()
    parts = {"added": added, "removed": removed, "changed": roots - added - removed}
    indexes = change.before.index, change.index
    hosts = {host.uuid for index in indexes for host in engine.select_hosts(index, Selection())}
    return {
        kind: {
            verb: [Named(uuid, plan.name(uuid)) for uuid in sorted(uuids & among, key=plan.name)]
            for verb, uuids in parts.items()
        }
        for kind, among in (("hosts", hosts), ("pools", roots - hosts))
    }


def _places(effects: Effects, labels: Sequence[str]) -> Iterator[dict[str, object]]:
    def place(host: Named, allocations: Allocations) -> dict[str, object]:
        states = ((effects.after.index.find(uuid), held) for uuid, held in allocations.items())
        by_name = {state.provider.name: held for state, held in states if state}
        return {"host": host.name, "allocations": by_name}

    for move in effects.moves:
        mover = {"consumer": move.consumer, "name": move.name, "source_host": move.source_host.name}
        yield {**mover, "flavor": None, **place(move.host, move.allocations)}
    nobody = dict.fromkeys(["consumer", "name", "source_host"])
    for label, places in zip(labels, effects.places, strict=True):
        yield from ({**nobody, "flavor": label, **place(p.host, p.allocations)} for p in places)
