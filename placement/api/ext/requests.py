"""A request as `/ext` routes take it: a query string, or a flavor."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import marshmallow
import os_resource_classes

from placement.api import wording
from placement.api.call import service
from placement.api.fields import Boolean, Integer, Map, Object, Schema, Text
from placement.model.errors import Invalid, listed
from placement.model.inventory import MAX_AMOUNT
from placement.model.parameters import split_query
from placement.model.query import Query
from placement.model.query_parser import parse_query
from placement.model.query_writer import query_text
from placement.nova.flavor import Flavor, translate

_STANDARD_CLASSES = frozenset(os_resource_classes.STANDARDS)
_MOST_EXTRA_SPECS = 1000
_LONGEST_SPEC = 255
_PRINTED_SPEC = re.compile(r"([^=]+)='(.*?)'(?:, |$)")


class _Size(Integer):
    """Nova gives no swap as "", and some clients print numbers as text."""

    def __init__(self, **options: Any) -> None:
        super().__init__(0, MAX_AMOUNT, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        if isinstance(value, str) and re.fullmatch(r"[0-9]{0,18}", value.strip()):
            value = int(value.strip() or 0)
        return super()._deserialize(value, attr, data, **options)


class _SpecValue(Text):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        text = str(value) if isinstance(value, int | float) else value
        return super()._deserialize(text, attr, data, **options)


class _ExtraSpecs(Map):
    """Older command lines print them as one text: `a='1', b='2'`."""

    def __init__(self, **options: Any) -> None:
        value, key = _SpecValue(0, _LONGEST_SPEC), Text(1, _LONGEST_SPEC)
        super().__init__(value, keys=key, allow_none=True, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        if isinstance(value, str):
            value = _printed_specs(value)
        if isinstance(value, dict) and len(value) > _MOST_EXTRA_SPECS:
            raise marshmallow.ValidationError(f"there may be at most {_MOST_EXTRA_SPECS}")
        return super()._deserialize(value, attr, data, **options)


def _printed_specs(text: str) -> dict[str, str]:
    specs, start = {}, 0
    while start < len(text):
        match = _PRINTED_SPEC.match(text, start)
        if match is None:
            raise marshmallow.ValidationError("expected an object, or key='value', key='value'")
        specs[match[1]], start = match[2], match.end()
    return specs


class FlavorFields(Schema):
    class Meta:
        unknown = marshmallow.EXCLUDE

    vcpus = _Size(required=True)
    ram = _Size(required=True, doc="In MiB.")
    disk = _Size(allow_none=True, doc="In GiB. Give 0 for a server that boots from a volume.")
    ephemeral = _Size(allow_none=True, doc="In GiB. Also as `OS-FLV-EXT-DATA:ephemeral`.")
    swap = _Size(allow_none=True, doc="In MiB.")
    extra_specs = _ExtraSpecs()
    properties = _ExtraSpecs(doc="The command line's name for `extra_specs`.")


class _Flavor(Object):
    def _load(self, value: dict[str, Any]) -> Flavor:
        # Nova's API wraps it in `flavor`, and the command line's lists have `RAM` and `VCPUs`.
        inner = value["flavor"] if isinstance(value.get("flavor"), dict) else value
        plain = {key.lower().removeprefix("os-flv-ext-data:"): v for key, v in inner.items()}
        given = super()._load(plain)
        specs = {**(given.pop("properties", None) or {}), **(given.pop("extra_specs", None) or {})}
        return Flavor(**{key: size or 0 for key, size in given.items()}, extra_specs=specs)


class RequestFields(Schema):
    query = Text(1, doc="The query string of `/allocation_candidates` at 1.39.")
    flavor = _Flavor(
        FlavorFields,
        doc="In place of `query`: as Nova's API or `openstack flavor show -f json` prints it. "
        "Keys that are not listed here are passed over.",
    )
    strict = Boolean(doc="Refuse a flavor that has an extra spec which would be ignored.")


class ParsedRequest(NamedTuple):
    text: str
    query: Query
    hints: list[dict[str, Any]]
    """About a flavor, ready for a reply."""


def has_request(body: Mapping[str, Any]) -> bool:
    return "query" in body or "flavor" in body


def parsed_request(body: Mapping[str, Any]) -> ParsedRequest:
    """`body` was loaded by `RequestFields`, or by a schema derived from it."""
    if ("query" in body) == ("flavor" in body):
        raise Invalid("A request needs either 'query' or 'flavor', and not both.")
    if "query" in body:
        return _parsed(body["query"].strip().removeprefix("?"), [])
    query, ignored = translate(body["flavor"], _STANDARD_CLASSES)
    hints = [wording.shown_hint(spec) for spec in ignored]
    if ignored and body.get("strict"):
        detail = f"These extra specs would be ignored: {listed(spec.key for spec in ignored)}."
        raise Invalid(f"{detail} {hints[0]['message']}", "flavor.ignored_extra_spec", hints=hints)
    return _parsed(query_text(query), hints)


def _parsed(text: str, hints: list[dict[str, Any]]) -> ParsedRequest:
    limits = service().limits
    if len(text) > limits.max_query_bytes:
        detail = f"The query is too long: [limits] max_query_bytes is {limits.max_query_bytes}."
        raise Invalid(detail, "limit.exceeded")
    return ParsedRequest(text, parse_query(split_query(text), limits.max_query_groups), hints)
