"""A request as `/ext` routes take it: a query string, a flavor, or the name of a saved one."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

from placement import engine
from placement.api.call import current_call, service
from placement.api.ext.advice.flavor_fields import FlavorField, FlavorFields, FlavorText
from placement.api.ext.common import current_zones
from placement.api.fields import Boolean, OneOf, Schema, Text
from placement.api.rules import EXT_READ
from placement.errors import Invalid, listed
from placement.model.aggregates import AggregateNames, may_name_a_zone
from placement.model.names import LONGEST_NAME, Role
from placement.model.queries import shorthand
from placement.model.queries.parameters import Pairs, split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Query
from placement.model.queries.shorthand import combined, in_standard_spelling, query_in
from placement.model.queries.writer import joined, query_text
from placement.nova import advice
from placement.nova.filters import Filters, device_name
from placement.nova.flavor import Flavor
from placement.nova.translation import translate
from placement.store import flavors
from placement.store.resources import aggregates


class RequestFields(Schema):
    query = Text(
        1,
        doc="The query string of `/allocation_candidates` at 1.39, or a line of a log that has "
        "one. Aggregates may be given by name, and sizes with a unit: `DISK_GB:200GiB`.",
    )
    flavor = OneOf(
        FlavorField(FlavorFields),
        FlavorText(),
        doc="In place of `query`: the name of a saved flavor, or a flavor as Nova's API or "
        "`openstack flavor show -f json` prints it. Keys that are not listed here are passed over. "
        "Text of several lines is read as that command's table, YAML or JSON.",
    )
    plus = Text(
        1,
        doc="A query string to add to the request, such as a flavor's devices or an aggregate. "
        "Amounts add up, and all conditions must hold.",
    )
    strict = Boolean(
        doc="True refuses a flavor that has an extra spec which would be ignored, and false takes "
        "it. By default only a claim refuses, and only for a spec that asks for hardware."
    )


class ProjectField(Schema):
    project_id = Text(
        1,
        LONGEST_NAME,
        doc="Apply Nova's rules for this project. By default a flavor is for a project that has no "
        "hosts of its own, or for a team's own project.",
    )


class ParsedRequest(NamedTuple):
    text: str
    query: Query
    hints: list[advice.Hint]
    """About a flavor, ready for a reply."""
    flavor: Flavor | None = None

    def hints_in(self, index: engine.Index) -> list[advice.Hint]:
        """`hints`, with those that depend on what hosts there are."""
        if self.flavor is None:
            return self.hints
        hosts = engine.report_host_kinds(index)
        return advice.with_cloud_hints(self.hints, self.flavor, self.query, hosts)


def has_request(body: Mapping[str, Any]) -> bool:
    return "query" in body or "flavor" in body or "plus" in body


def parsed_request(
    body: Mapping[str, Any],
    project: str | None = None,
    *,
    filters: Filters | None = None,
    is_claim: bool = False,
) -> ParsedRequest:
    """`body` was loaded by `RequestFields`, or by a schema derived from it.

    A flavor gets the needs that Nova's `filters` give it in `project`: by default, today's filters.
    """
    if ("query" in body) == ("flavor" in body):
        raise Invalid("A request needs either 'query' or 'flavor', and not both.")
    body = with_saved_flavor(body)
    if "query" in body:
        return _parsed(query_in(body["query"]), body.get("plus"))
    flavor, translation = body["flavor"], translate(body["flavor"])
    request = _parsed(query_text(translation.query), body.get("plus"))
    filters = filters or service().mirror.current_facts().filters()
    hints = advice.ignored_specs(flavor, translation)
    hints = [hint for hint in hints if not filters.applies(flavor, hint["subject"])]
    # Each class that the user has added is taken to be one of the devices.
    added = request.query.amounts.keys() - translation.query.amounts.keys()
    if len(added) < len(translation.device_specs):
        hints += advice.unknown_devices(flavor, translation)
    if hints and body.get("strict"):
        detail = f"These extra specs would be ignored: {listed(hint['subject'] for hint in hints)}."
        raise Invalid(f"{detail} {hints[0]['message']}", "flavor.ignored_extra_spec", hints=hints)
    if is_claim and body.get("strict") is None:
        _expect_hardware_asked([h for h in hints if advice.asks_for_hardware(h, translation)])
    needs = filters.needs(flavor, request.query, project)
    if len(added) >= len(translation.device_specs) > 0:
        given = {device_name(flavor, key) for key in translation.device_specs}
        needs = needs._replace(unknown=tuple(each for each in needs.unknown if each not in given))
    query = dataclasses.replace(request.query, needs=needs)
    return request._replace(query=query, hints=hints, flavor=flavor)


def asked_request(body: Mapping[str, Any]) -> ParsedRequest:
    """Of a question, whose schema also has `ProjectField`. A team may ask only about its own."""
    project, caller = body.get("project_id"), current_call.get().caller
    if Role.TEAM in caller.roles:
        if project not in (None, caller.project_id):
            service().policy.authorize(EXT_READ, caller)
        project = project or caller.project_id
    request = parsed_request(body, project)
    if request.flavor or "project_id" not in body:
        return request
    needs = service().mirror.current_facts().filters().of_project(project, False)
    return request._replace(query=dataclasses.replace(request.query, needs=needs))


def _expect_hardware_asked(hints: list[advice.Hint]) -> None:
    if hints:
        detail = (
            f"The flavor asks for {listed(hint['subject'] for hint in hints)}, and could land on a "
            f"host without that. {hints[0]['message']} To claim it anyway, give --no-strict "
            '("strict": false).'
        )
        raise Invalid(detail, "flavor.ignored_extra_spec", hints=hints)


def with_saved_flavor(body: Mapping[str, Any]) -> Mapping[str, Any]:
    """The same request, with what is saved under a flavor's name in place of the name."""
    if not isinstance(name := body.get("flavor"), str):
        return body
    saved = loaded(service().database.read(flavors.get, name, Invalid))
    if "plus" in body:
        saved["plus"] = joined(combined(_split(saved.get("plus", "")), _split(body["plus"])))
    return {**saved, "strict": body.get("strict")}


def loaded(saved: flavors.SavedFlavor) -> dict[str, Any]:
    """A saved request, as `RequestFields` would load it."""
    return {
        key: Flavor(**value, name=saved.name) if key == "flavor" else value
        for key, value in saved.request.items()
    }


def with_uuids(text: str) -> str:
    """A query string in the standard spelling, with the UUIDs of the aggregates that it names."""
    pairs = _split(text)
    if any(key.startswith("member_of") and may_name_a_zone(value) for key, value in pairs):
        pairs = current_zones().in_query(pairs)
    try:
        AggregateNames().resolve_query(pairs)
    except Invalid:
        # Most queries have no name in them, and are spared this read.
        return joined(service().database.read(aggregates.names).resolve_query(pairs))
    return text if pairs == split_query(text) else joined(pairs)


def _parsed(text: str, plus: str | None) -> ParsedRequest:
    if plus:
        text = joined(shorthand.with_loose_conditions_placed(combined(_split(text), _split(plus))))
    text = with_uuids(text)
    most_groups, pairs = service().limits.max_query_groups, _split(text)
    if (spelt := shorthand.spelt_out(pairs, most_groups)) is not pairs:
        pairs = _split(text := joined(spelt))
    return ParsedRequest(text, parse_query(pairs, most_groups), [])


def _split(text: str) -> Pairs:
    if len(text) > (longest := service().limits.max_query_bytes):
        detail = f"The query is too long: [limits] max_query_bytes is {longest}."
        raise Invalid(detail, "limit.exceeded")
    return in_standard_spelling(split_query(text))
