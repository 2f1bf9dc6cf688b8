"""The options and the wording that `claim`, `rules` and `consumers` share for consumers' rules."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from placement.cli.options import Command, add_options
from placement.client import Client, Refusal
from placement.model.aggregates import Aggregate, AggregateNames
from placement.model.queries.parameters import split_query
from placement.model.queries.writer import joined

_AGGREGATES = "Give a kind, such as rack, or repeat it with aggregates."
_SOURCES = {"claim": "from its claim", "search": "from its search", "given": "given"}


def _parse_labels(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for item in given:
        name, equals, value = item.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"{item!r} is not NAME=VALUE.")
        if labels.setdefault(name, value) != value:
            raise click.BadParameter(f"{name!r} is given twice.")
    return labels


AFFINITY_OPTIONS = [
    click.option(
        "--affinity",
        type=click.Choice(["any", "same_host", "different_hosts"]),
        help="Together or apart.",
    ),
    click.option(
        "--within", multiple=True, metavar="KIND", help=f"All in one aggregate. {_AGGREGATES}"
    ),
    click.option(
        "--across",
        multiple=True,
        metavar="KIND",
        help="Each in a different aggregate. Give it as for --within.",
    ),
]
_OPTIONS = [
    *AFFINITY_OPTIONS,
    click.option(
        "--priority",
        type=int,
        metavar="N",
        help="make-room --evict-below may end those that have a low one.",
    ),
    click.option(
        "--label",
        "labels",
        multiple=True,
        callback=_parse_labels,
        metavar="NAME=VALUE",
        help="A text of your own.",
    ),
]


def with_rule_options(command: Command) -> Command:
    return add_options(_OPTIONS, command)


def affinity_of(client: Client, options: Mapping[str, Any]) -> str | dict[str, Any] | None:
    """As the API takes it."""
    if sum(bool(options[name]) for name in ("affinity", "within", "across")) > 1:
        raise click.UsageError("Give only one of --affinity, --within and --across.")
    for option, key in (("within", "same_aggregate"), ("across", "different_aggregates")):
        if given := options[option]:
            return {key: given[0] if _is_kind(client, given) else list(given)}
    plain: str | None = options["affinity"]
    return plain


def _is_kind(client: Client, given: Sequence[str]) -> bool:
    """A word that is no aggregate is taken for a kind, so that a slip gets the nearest kind."""
    if len(given) > 1 or AggregateNames().find(given[0]):
        return False
    names = aggregate_names(client)
    return given[0] in names.kinds or not names.find(given[0])


def aggregate_names(client: Client) -> AggregateNames:
    """Empty for a caller whom policy does not allow to list them."""
    try:
        listed = list(client.aggregates())
    except Refusal as refusal:
        if refusal.status != 403:
            raise
        listed = []
    return AggregateNames(Aggregate(a["uuid"], a["name"], a["kind"]) for a in listed if a["name"])


def described_rules(rules: Mapping[str, Any], names: AggregateNames) -> Iterator[tuple[str, str]]:
    """Each rule that is set, with its value in words."""
    if rules["query"]:
        query = joined(names.label_query(split_query(rules["query"])))
        yield "query", f"{query} ({_SOURCES[rules['source']]})"
    if group := rules["group"]:
        yield "group", f"{group['name']} ({_described_affinity(group['affinity'], names)})"
    if rules["pinned"]:
        yield "pinned", "yes"
    if rules["priority"]:
        yield "priority", str(rules["priority"])
    if rules["labels"]:
        yield "labels", described_labels(rules["labels"])


def described_labels(labels: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in sorted(labels.items()))


def _described_affinity(given: str | Mapping[str, Any], names: AggregateNames) -> str:
    if isinstance(given, str):
        return given
    ((key, among),) = given.items()
    return f"{key}: {among if isinstance(among, str) else ', '.join(map(names.label, among))}"
