"""The options that make a request: a query, a flavor file, or its parts one by one."""

import functools
import json
import os
import re
from collections.abc import Callable, Sequence
from typing import IO, Any, NamedTuple

import click

from placement.cli import units
from placement.cli.failure import Failure
from placement.cli.options.selection import as_member_of
from placement.client import Client
from placement.model.names import canonical_uuid
from placement.model.query_texts import query_in
from placement.model.query_writer import joined
from placement.model.text import decoded

_LARGEST_FLAVOR = 2**20


class _FileOrName(click.File):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_there = os.path.exists(value) and not os.path.isdir(value)
        if value == "-" or value.endswith(".json") or is_there:
            return super().convert(value, param, ctx)
        return value


_OPTIONS = [
    click.option("--query", metavar="QUERY", help="A query string of /allocation_candidates."),
    click.option(
        "--flavor",
        type=_FileOrName("rb"),
        metavar="NAME|FILE",
        help="A saved flavor, or what `openstack flavor show -f json` prints; - is standard input.",
    ),
    click.option("--strict", is_flag=True, help="Refuse a flavor with ignored extra specs."),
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


class RequestOptions(NamedTuple):
    query: str | None
    flavor: IO[bytes] | str | None
    strict: bool
    resource: Sequence[str]
    trait: Sequence[str]
    root_trait: Sequence[str]
    member_of: Sequence[str]
    in_tree: str | None

    @property
    def given(self) -> bool:
        return any(self)

    def body(self, client: Client, query: str | None = None) -> dict[str, Any]:
        """The request's keys for the API. `query` is one that was given as an argument."""
        if query and self.query:
            raise click.UsageError("Give the query once.")
        query = query_in(query or self.query or "")
        query = "&".join(filter(None, [query, joined(self._parameters(client))]))
        if self.flavor:
            flavor = self.flavor if isinstance(self.flavor, str) else _read_flavor(self.flavor)
            return {"flavor": flavor, "strict": self.strict, **({"plus": query} if query else {})}
        if not query:
            raise click.UsageError("Give a query, --flavor, or --resource CLASS=N.")
        if self.resource and len(re.findall(r"(?:^|[&?])resources=", query)) > 1:
            raise click.UsageError("The query has `resources` already, so give no --resource.")
        return {"query": query}

    def _parameters(self, client: Client) -> list[tuple[str, str]]:
        pairs = [
            ("resources", _amounts(self.resource)),
            *(("required", _upper(trait)) for trait in self.trait),
            ("root_required", ",".join(map(_upper, self.root_trait))),
            *(("member_of", as_member_of(aggregate)) for aggregate in self.member_of),
            ("in_tree", _uuid_of(client, self.in_tree) if self.in_tree else ""),
        ]
        return [(key, value) for key, value in pairs if value]


def with_request(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options. The command is called with `request`, their `RequestOptions`."""

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        request = RequestOptions(*(options.pop(name) for name in RequestOptions._fields))
        command(request=request, **options)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _amounts(options: Sequence[str]) -> str:
    amounts: dict[str, str] = {}
    for item in (item for option in options for item in option.split(",")):
        match = re.fullmatch(
            r"\s*(\w+)\s*[=:]\s*((?:[0-9]+x)?)([0-9][0-9.]* *[A-Za-z/]+|[0-9]+)\s*", item
        )
        if not match:
            raise click.BadParameter(f"{item!r} is not CLASS=N.", param_hint="--resource")
        if match[1].upper() in amounts:
            raise click.BadParameter(f"{match[1]} is given twice.", param_hint="--resource")
        try:
            amounts[match[1].upper()] = match[2] + str(units.amount(match[1].upper(), match[3]))
        except ValueError as error:
            raise click.BadParameter(f"{match[3]!r} {error}", param_hint="--resource") from None
    return ",".join(f"{name}:{amount}" for name, amount in amounts.items())


def _upper(traits: str) -> str:
    return re.sub("^IN:", "in:", traits.upper())


def _uuid_of(client: Client, provider: str) -> str:
    if uuid := canonical_uuid(provider):
        return uuid
    found = client.get("/resource_providers", name=provider)["resource_providers"]
    if not found:
        raise Failure(f"No provider has the name {provider!r}.")
    return str(found[0]["uuid"])


def _read_flavor(file: IO[bytes]) -> dict[str, Any]:
    name, content = getattr(file, "name", "The flavor"), file.read(_LARGEST_FLAVOR + 1)
    if len(content) > _LARGEST_FLAVOR:
        raise Failure(f"{name} is over {_LARGEST_FLAVOR} bytes, which no flavor is.")
    try:
        # Only a name or a description can be in a legacy encoding.
        flavor = json.loads(decoded(content, name, strict=False))
        json.dumps(flavor, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise Failure(
            f"{name} is not JSON (use `openstack flavor show -f json`): {error}"
        ) from None
    if not isinstance(flavor, dict):
        raise Failure(f"{name} must hold one flavor, as `openstack flavor show -f json` prints it.")
    return flavor
