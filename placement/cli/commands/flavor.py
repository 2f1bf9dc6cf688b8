"""`placement flavor`"""

from collections.abc import Mapping
from typing import Any

import click

from placement.cli import display
from placement.cli.explanations import names_for, readable_query, show_hints
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.cli.options.request import RequestOptions, with_request
from placement.client import Client


@click.group()
def command() -> None:
    """Save requests under names, which --flavor then takes.

    `placement nova sync` saves all of Nova's flavors.

    \b
    Examples:
      placement flavor save small --resource VCPU=2 --resource MEMORY_MB=4096
      placement flavor list
    """


@command.command("list")
@listing.limit_option
@with_client
def list_flavors(client: Client, as_json: bool, limit: int | None) -> None:
    """List the saved flavors.

    \b
    Examples:
      placement flavor list
    """
    found = listing.fetch(client.flavors, "flavors", limit)
    if as_json:
        display.print_json({"flavors": found})
    elif found:
        queries = [each["query"] or "" for each in found]
        names = names_for(client, "&".join(queries))
        rows = (
            (each["name"], each["source"], readable_query(names, query))
            for each, query in zip(found, queries, strict=True)
        )
        display.table(["Name", "Source", "Query"], rows)
    else:
        display.note("No flavors. `placement flavor save` and `placement nova sync` add some.")


@command.command("show")
@click.argument("name")
@with_client
def show_flavor(client: Client, as_json: bool, name: str) -> None:
    """Show what a flavor asks for.

    \b
    Examples:
      placement flavor show m1.large
    """
    _show(client, as_json, client.flavor(name))


@command.command("save")
@click.argument("name")
@with_request
@with_client
def save_flavor(client: Client, as_json: bool, name: str, request: RequestOptions) -> None:
    """Save a request as NAME, in place of any flavor of that name.

    \b
    Examples:
      placement flavor save trainer --resource VCPU=16 --resource PGPU=2
      placement flavor save small resources=VCPU:2,MEMORY_MB:4096
      openstack flavor show -f json m1.large | placement flavor save m1.large --flavor -
    """
    _show(client, as_json, client.save_flavor(name, **request.body(client)))


@command.command("delete")
@click.argument("name")
@with_client
def delete_flavor(client: Client, as_json: bool, name: str) -> None:
    """Delete a saved flavor.

    \b
    Examples:
      placement flavor delete trainer
    """
    client.delete_flavor(name)
    if as_json:
        display.print_json({"deleted": name})
    else:
        display.say(f"Deleted the flavor {name}.")


def _show(client: Client, as_json: bool, flavor: Mapping[str, Any]) -> None:
    if as_json:
        display.print_json(flavor)
        return
    query = flavor["query"] and readable_query(names_for(client, flavor["query"]), flavor["query"])
    display.say(f"{flavor['name']}: {query or 'it is no longer a valid request.'}")
    show_hints(flavor["hints"])
