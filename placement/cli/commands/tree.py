"""`placement tree`"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from placement.cli import display
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.cli.options.selection import member_of_option, trait_option
from placement.client import Client
from placement.errors import listed
from placement.model.inventory import Inventory
from placement.model.names import DISABLED_TRAIT, is_custom

Shown = Mapping[str, Any]


@click.command()
@click.argument("host", required=False)
@click.option("--name", help="Only hosts with this in their name.")
@trait_option
@member_of_option
@click.option("--class", "resource_class", metavar="CLASS", help="Only hosts that have this.")
@click.option("--fullest", is_flag=True, help="The fullest first, rather than by name.")
@listing.limit_option
@with_client
def command(
    client: Client,
    as_json: bool,
    host: str | None,
    name: str | None,
    trait: Sequence[str],
    member_of: Sequence[str],
    resource_class: str | None,
    fullest: bool,
    limit: int | None,
) -> None:
    """Show hosts with their usage.

    With HOST, the name or UUID of any provider, show its tree in full: with traits, aggregates
    and the pools that it shares.

    \b
    Examples:
      placement tree cn1
      placement tree --in rack3 --trait '!COMPUTE_STATUS_DISABLED'
      placement tree --class VGPU --fullest --limit 10
    """
    if host and (name or trait or member_of or resource_class):
        raise click.UsageError("Give HOST or filters, not both.")
    if host:
        hosts = [client.host(host)]
    else:
        hosts = listing.fetch(
            client.hosts,
            "hosts",
            limit,
            name=name,
            trait=trait,
            member_of=member_of,
            resource_class=resource_class and resource_class.upper(),
            sort="-fullness" if fullest else "name",
        )
    if as_json:
        display.print_json(hosts[0] if host else {"hosts": hosts})
    elif not hosts:
        display.note("No hosts.")
    else:
        rows = (row for each in hosts for row in _rows(each, with_pools=bool(host)))
        display.table(["Provider", "Class", "In use", ">Used", ">Capacity", "Notes"], rows)
        if host:
            for provider in hosts[0]["providers"]:
                _describe(provider, hosts[0]["aggregate_names"])


def _rows(host: Shown, with_pools: bool) -> Iterator[list[str]]:
    root, *descendants = host["providers"]
    notes = [host["kind"]] if host["kind"] != "host" else []
    if host["state"] != "enabled":
        notes.insert(0, host["state"])
    if host["aggregate_names"] and not with_pools:
        notes.append(f"in {listed(sorted(host['aggregate_names'].values()), 4)}")
    if host["pools"] and not with_pools:
        notes.append(f"uses {', '.join(pool['name'] for pool in host['pools'])}")
    yield from _provider_rows(root, "", "│" if descendants else "", notes)
    youngest = {provider["parent_provider_uuid"]: provider["uuid"] for provider in descendants}
    margins = {root["uuid"]: ""}
    for provider in descendants:
        uuid, parent = provider["uuid"], provider["parent_provider_uuid"]
        branch, below = ("└─ ", "   ") if youngest[parent] == uuid else ("├─ ", "│  ")
        margins[uuid] = margins[parent] + below
        trunk = margins[uuid] + ("│" if uuid in youngest else "")
        yield from _provider_rows(provider, margins[parent] + branch, trunk, [])
    for pool in host["pools"] if with_pools else ():
        yield from _provider_rows(pool, "", "", ["shared with it"])


def _provider_rows(provider: Shown, branch: str, trunk: str, notes: list[str]) -> list[list[str]]:
    rows = []
    for name, shown in provider["inventories"].items():
        used, capacity = shown["used"], shown["capacity"]
        figures = display.amount(name, used), display.amount(name, capacity)
        rows.append([trunk, name, display.bar(used, capacity), *figures, ""])
    rows = rows or [[""] * 6]
    for each in provider["inventories"].values():
        inventory = Inventory(*(each[field] for field in Inventory._fields))
        if inventory.is_over_committed(each["used"]):
            notes = ["over-committed", *notes]
        elif inventory.is_withheld:
            notes = ["reserved", *notes]
    if DISABLED_TRAIT in provider["traits"]:
        notes = ["disabled", *notes]
    rows[0][0], rows[0][-1] = branch + provider["name"], "; ".join(dict.fromkeys(notes))
    return rows


def _describe(provider: Shown, aggregate_names: Mapping[str, str]) -> None:
    display.say()
    display.say(f"{provider['name']}: {provider['uuid']}, generation {provider['generation']}")
    traits = sorted(provider["traits"], key=lambda trait: not is_custom(trait))
    aggregates = sorted(aggregate_names.get(uuid, uuid) for uuid in provider["aggregates"])
    for label, names in (("traits", traits), ("aggregates", aggregates)):
        if names:
            text = f"{label}: {', '.join(names)}"
            click.echo(click.wrap_text(text, 100, initial_indent="  ", subsequent_indent="    "))
