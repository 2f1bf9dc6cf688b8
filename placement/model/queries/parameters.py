"""The syntax of single query parameters, shared by the provider list and by candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from placement.errors import Invalid, bad_query, clipped
from placement.model.names import canonical_uuid
from placement.model.queries.query import Condition

Pairs = Sequence[tuple[str, str]]

NUMBERED_SUFFIX = "[1-9][0-9]*"
NAMED_SUFFIX = "[a-zA-Z0-9_-]{1,64}"


@dataclass(frozen=True, slots=True)
class Grammar:
    """What a query may say. The defaults allow everything."""

    group_keys: tuple[str, ...] = ("resources", "required", "member_of", "in_tree")
    other_keys: tuple[str, ...] = ("limit", "group_policy", "root_required", "same_subtree")
    suffix: str | None = NAMED_SUFFIX
    forbidden_traits: bool = True
    any_traits: bool = True
    repeated_member_of: bool = True
    forbidden_aggregates: bool = True
    whole_trees: bool = True
    schema_wording: bool = False
    """Whether an unknown key is refused in JSON Schema's words, as standard clients expect."""


def split_query(text: str | bytes) -> Pairs:
    """The keys and values of a query string, in order."""
    try:
        decoded = text.decode() if isinstance(text, bytes) else text
        return parse_qsl(decoded, keep_blank_values=True, errors="strict")
    except UnicodeError:
        raise bad_query("the query is not valid UTF-8.") from None


def heeded(pairs: Pairs, grammar: Grammar) -> Pairs:
    """The pairs that mean in the whole grammar what these mean in `grammar`, for storing."""
    if grammar.any_traits:
        return pairs
    last = {key: place for place, (key, _) in enumerate(pairs)}
    return [
        (key, value)
        for place, (key, value) in enumerate(pairs)
        if last[key] == place or not key.startswith("required")
    ]


def parse_resources(value: str) -> dict[str, int]:
    """`VCPU:2,MEMORY_MB:1024`"""
    if not value.strip():
        raise _badly_formed_resources("empty string")
    resources = {}
    for item in value.split(","):
        if item.count(":") != 1:
            raise _badly_formed_resources(item)
        name, digits = item.split(":")
        subject, got = f"Requested resource {clipped(name)}", f"Got: {clipped(digits)}."
        try:
            resources[name] = int(digits)
        except ValueError:
            raise Invalid(f"{subject} expected positive integer amount. {got}") from None
        if resources[name] < 1:
            raise Invalid(f"{subject} requires amount >= 1. {got}")
    return resources


def _badly_formed_resources(got: str) -> Invalid:
    return Invalid(
        "Badly formed resources parameter. Expected resources query string parameter in form: "
        f"?resources=VCPU:2,MEMORY_MB:1024. Got: {clipped(got)}."
    )


def parse_required(values: Sequence[str], grammar: Grammar) -> Condition:
    """Every occurrence of `required`: `A,!B` or `in:A,B`."""
    counted = values if grammar.any_traits else values[-1:]
    return Condition.all_of(_parse_traits(value, grammar) for value in counted)


def _parse_traits(value: str, grammar: Grammar) -> Condition:
    if value.startswith("in:"):
        return _parse_any_trait(value, grammar)
    items = [item.strip() for item in value.split(",")]
    forbidden = frozenset(item.lstrip("!") for item in items if item.startswith("!"))
    if "" in items or "" in forbidden or (forbidden and not grammar.forbidden_traits):
        example = "!CUSTOM_MAGIC" if grammar.forbidden_traits else "CUSTOM_MAGIC"
        raise bad_query(
            f"Expected 'required' parameter value of the form: HW_CPU_X86_VMX,{example}. "
            f"Got: {clipped(value)}"
        )
    return Condition(tuple(frozenset([item]) for item in items if item[0] != "!"), forbidden)


def _parse_any_trait(value: str, grammar: Grammar) -> Condition:
    if not grammar.any_traits:
        raise bad_query(
            "The format 'in:HW_CPU_X86_VMX,CUSTOM_MAGIC' only supported since microversion 1.39. "
            f"Got: {clipped(value)}"
        )
    items = [item.strip() for item in value.removeprefix("in:").split(",")]
    if any(not item or item.startswith("!") for item in items):
        raise bad_query(
            "Expected 'required' parameter value of the form: in:HW_CPU_X86_VMX,CUSTOM_MAGIC, "
            f"in which no trait is empty or forbidden. Got: {clipped(value)}"
        )
    return Condition((frozenset(items),))


def parse_member_of(values: Sequence[str], grammar: Grammar) -> Condition:
    """Every occurrence of `member_of`: `A`, `in:A,B`, `!A` or `!in:A,B`."""
    if len(values) > 1 and not grammar.repeated_member_of:
        raise Invalid("Multiple member_of parameters are not supported before microversion 1.24.")
    return Condition.all_of(_parse_aggregates(value, grammar) for value in values)


def _parse_aggregates(value: str, grammar: Grammar) -> Condition:
    forbidding, rest = value.startswith("!"), value.removeprefix("!")
    got = f"Got: {clipped(value)}"
    if "," in rest and not rest.startswith("in:"):
        raise Invalid(
            "Multiple values for 'member_of' must be prefixed with the 'in:' or '!in:' keyword "
            f"using the valid microversion. {got}"
        )
    uuids = [canonical_uuid(item) for item in rest.removeprefix("in:").split(",")]
    if None in uuids:
        raise bad_query(f"Expected 'member_of' parameter to contain valid UUID(s). {got}")
    if forbidding and not grammar.forbidden_aggregates:
        raise Invalid(
            "Forbidden member_of parameters are not supported in the specified microversion."
        )
    aggregates = frozenset(filter(None, uuids))
    return Condition(forbidden=aggregates) if forbidding else Condition((aggregates,))


def parse_in_tree(value: str) -> str:
    uuid = canonical_uuid(value.strip())
    if uuid is None:
        raise bad_query(
            f"Expected 'in_tree' parameter to be a format of uuid. Got: {clipped(value)}"
        )
    return uuid
