"""The options that make a request: a query, a flavor file, or its parts one by one."""

import functools
import os
import re
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

import click

from placement.cli import files
from placement.cli.display import Failure
from placement.cli.options import Command, add_options, quantities
from placement.client import Client
from placement.model.aggregates import as_member_of
from placement.model.names import canonical_uuid
from placement.model.queries.shorthand import is_request_id, query_in
from placement.model.queries.writer import joined
from placement.model.selection import as_required

_LARGEST_FLAVOR = 2**20


class _FileOrName(click.File):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_there = os.path.exists(value) and not os.path.isdir(value)
        if value == "-" or value.endswith(".json") or is_there:
            return super().convert(value, param, ctx)
        return value


_OPTIONS = [
    click.argument("text", metavar="[QUERY]", required=False),
    click.option("--query", metavar="QUERY", help="A query string of /allocation_candidates."),
    click.option(
        "--flavor",
        type=_FileOrName("rb"),
        metavar="NAME|FILE",
        help="A saved flavor, or what `openstack flavor show` prints; - is standard input.",
    ),
    click.option(
        "--strict/--no-strict",
        default=None,
        help="Refuse, or take, a flavor with ignored extra specs. By default a claim refuses those "
        "that ask for hardware.",
    ),
    click.option(
        "--resource", multiple=True, metavar="CLASS=N", help="4, 8GiB, or 8x1 for 8 groups."
    ),
    click.option("--trait", multiple=True, metavar="TRAIT", help="Required; !TRAIT is forbidden."),
    click.option("--root-trait", multiple=True, metavar="TRAIT", help="The same, of the root."),
    click.option(
        "--member-of",
        "--in",
        "member_of",
        multiple=True,
        metavar="AGGREGATE",
        help="Only in this aggregate. A,B is either, and !A is not.",
    ),
    click.option("--in-tree", metavar="PROVIDER", help="Only this provider's tree."),
]

project_option = click.option(
    "--project", metavar="ID", help="Apply Nova's rules for this project, such as its own hosts."
)


class RequestOptions(NamedTuple):
    text: str | None
    """The query, given as an argument."""
    query: str | None
    flavor: IO[bytes] | str | None
    strict: bool | None
    resource: Sequence[str]
    trait: Sequence[str]
    root_trait: Sequence[str]
    member_of: Sequence[str]
    in_tree: str | None

    @property
    def given(self) -> bool:
        return any(self)

    @property
    def log_line(self) -> str | None:
        """What was given as the whole request, if it only names one by its id."""
        text = self.text or self.query or ""
        return text if is_request_id(text) and sum(map(bool, self)) == 1 else None

    def body(self, client: Client) -> dict[str, Any]:
        """The request's keys for the API."""
        if self.text and self.query:
            raise click.UsageError("Give the query once.")
        query = query_in(self.text or self.query or "")
        query = "&".join(filter(None, [query, joined(self._parameters(client))]))
        if self.flavor:
            flavor = self.flavor if isinstance(self.flavor, str) else _read_flavor(self.flavor)
            keys = {"flavor": flavor, "strict": self.strict, "plus": query or None}
            return {key: value for key, value in keys.items() if value is not None}
        if not query:
            raise click.UsageError("Give a query, --flavor, or --resource CLASS=N.")
        if self.resource and len(re.findall(r"(?:^|[&?])resources=", query)) > 1:
            raise click.UsageError("The query has `resources` already, so give no --resource.")
        return {"query": query}

    def _parameters(self, client: Client) -> list[tuple[str, str]]:
        pairs = [
            ("resources", _amounts(self.resource)),
            *(("required", as_required(trait)) for trait in self.trait),
            ("root_required", ",".join(map(as_required, self.root_trait))),
            *(("member_of", as_member_of(aggregate)) for aggregate in self.member_of),
            ("in_tree", _uuid_of(client, self.in_tree) if self.in_tree else ""),
        ]
        return [(key, value) for key, value in pairs if value]


def with_request(command: Command) -> Command:
    """Adds `[QUERY]` and the options. The command is called with `request`."""

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        request = RequestOptions(*(options.pop(name) for name in RequestOptions._fields))
        command(request=request, **options)

    return add_options(_OPTIONS, gathered)


def _amounts(options: Sequence[str]) -> str:
    items = []
    for name, text in quantities.by_class(options, "--resource").items():
        groups = match[0] if (match := re.match("[0-9]+x(?=[0-9])", text)) else ""
        size = quantities.amount(name, text.removeprefix(groups), "--resource")
        items.append(f"{name}:{groups}{size}")
    return ",".join(items)


def _uuid_of(client: Client, provider: str) -> str:
    if uuid := canonical_uuid(provider):
        return uuid
    found = client.get("/resource_providers", name=provider)["resource_providers"]
    if not found:
        raise Failure(f"No provider has the name {provider!r}.")
    return str(found[0]["uuid"])


def _read_flavor(file: IO[bytes]) -> dict[str, Any] | str:
    """The server reads the command's table and YAML, which it tells from a name by their lines."""
    name, advice = files.name_of(file), "use `openstack flavor show`"
    text = files.read_text(file, _LARGEST_FLAVOR, advice).strip()
    if text and not text.startswith(("{", "[")):
        return f"{text}\n"
    flavor = files.parsed_json(text, name, advice)
    if not isinstance(flavor, dict):
        raise Failure(f"{name} must hold one flavor ({advice}).")
    return flavor
