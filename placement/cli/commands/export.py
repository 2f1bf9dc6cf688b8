"""`placement export`"""

from collections.abc import Mapping
from typing import Any

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.client import Client
from placement.model.inventory import Inventory, unusual_fields

Record = Mapping[str, Any]


@click.command()
@click.argument("hosts", nargs=-1, metavar="[HOST]...")
@click.option(
    "--all-fields", is_flag=True, help="Also inventory fields at their defaults, to reset them."
)
@with_client
def command(client: Client, as_json: bool, hosts: tuple[str, ...], all_fields: bool) -> None:
    """Print the providers as a file for `placement apply`.

    It has every tree, or those of the HOSTs, with UUIDs, inventories, traits and aggregates, and
    the aggregates' names, but no allocations. Applied to an empty service, it builds them again.

    \b
    Examples:
      placement export > cloud.yaml
      placement export cn1 cn2
    """
    found = map(client.host, hosts) if hosts else client.hosts()
    # All are read before any is printed, so that a failure leaves no half that could be applied.
    providers = {host["uuid"]: host["providers"] for host in found}
    used = {uuid for tree in providers.values() for each in tree for uuid in each["aggregates"]}
    aggregates = [
        {key: aggregate[key] for key in ("name", "kind", "uuid") if aggregate[key] or all_fields}
        for aggregate in client.aggregates()
        if aggregate["name"] and (aggregate["uuid"] in used or not hosts)
    ]
    names = {aggregate["uuid"]: aggregate["name"] for aggregate in aggregates}
    trees = [_nested(tree, names, all_fields) for tree in providers.values()]
    document = {"aggregates": aggregates} if aggregates else {}
    document["providers"] = trees
    if as_json:
        display.print_json(document)
        return
    for key, entries in document.items():
        click.echo(f"{key}:" if entries else f"{key}: []")
        for entry in entries:
            click.echo(_as_yaml(entry), nl=False)


def _nested(providers: list[Record], names: Mapping[str, str], all_fields: bool) -> dict[str, Any]:
    """`providers` has each before its descendants."""
    entries = {provider["uuid"]: _entry(provider, names, all_fields) for provider in providers}
    for provider in providers[1:]:
        siblings = entries[provider["parent_provider_uuid"]].setdefault("children", [])
        siblings.append(entries[provider["uuid"]])
    return entries[providers[0]["uuid"]]


def _entry(
    provider: Record, aggregate_names: Mapping[str, str], all_fields: bool
) -> dict[str, Any]:
    inventories = {}
    for name, inventory in provider["inventories"].items():
        fields = (
            {k: inventory[k] for k in Inventory._fields}
            if all_fields
            else unusual_fields(inventory)
        )
        inventories[name] = fields if len(fields) > 1 else fields["total"]
    entry = {key: provider[key] for key in ("name", "uuid")} | {"inventories": inventories}
    entry["traits"] = provider["traits"]
    entry["aggregates"] = sorted(aggregate_names.get(uuid, uuid) for uuid in provider["aggregates"])
    return {key: value for key, value in entry.items() if value}


def _as_yaml(tree: Record) -> bytes:
    import yaml

    text: bytes = yaml.dump(
        [tree],
        Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper),
        encoding="utf-8",
        default_flow_style=None,
        sort_keys=False,
        width=100,
        allow_unicode=_is_printable(tree),
    )
    return text


def _is_printable(entry: Record) -> bool:
    """Invisible characters are escaped: on reading, they would be taken for an editor's litter."""
    return (entry["name"] + (entry.get("kind") or "")).isprintable() and all(
        map(_is_printable, entry.get("children", ()))
    )
