"""`placement consumers`"""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli import display
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import duration
from placement.cli.options.rules import aggregate_names, described_labels, described_rules
from placement.cli.options.selection import member_of_option, trait_option
from placement.client import Client
from placement.text.units import shown_duration


@click.command()
@click.argument("consumer", required=False)
@click.option("--project", "project_id", metavar="ID", help="Only this project's.")
@click.option("--user", "user_id", metavar="ID", help="Only this user's.")
@click.option("--type", "consumer_type", metavar="TYPE", help="Such as INSTANCE, or unknown.")
@click.option("--host", metavar="PROVIDER", help="Only those anywhere in this provider's tree.")
@click.option("--provider", metavar="PROVIDER", help="Only those on this very provider.")
@member_of_option
@trait_option
@click.option("--older-than", type=duration, help="Such as 30m, 24h or 7d.")
@click.option("--newer-than", type=duration, help="Likewise.")
@click.option("--newest", is_flag=True, help="The newest first, rather than the oldest.")
@click.option("--summary", is_flag=True, help="Add them up by project and type.")
@listing.limit_option
@with_client
def command(
    client: Client, as_json: bool, newest: bool, summary: bool, limit: int | None, **filters: Any
) -> None:
    """List who holds what, or show the one CONSUMER with its rules.

    \b
    Examples:
      placement consumers --host cn1
      placement consumers --type MIGRATION --older-than 1d
      placement consumers --in rack3 --summary
    """
    if (kind := filters["consumer_type"]) and kind != "unknown":
        filters["consumer_type"] = kind.upper()
    if summary:
        key, found = "usages", client.consumer_summary(**filters)
    else:
        key, sort = "consumers", "newest" if newest else "oldest"
        found = listing.fetch(client.consumers, key, limit, sort=sort, **filters)
    if as_json:
        display.print_json({key: found})
    elif not found:
        display.note("No consumers.")
    elif summary:
        display.table(["Project", "Type", ">Consumers", "Hold"], map(_usage_row, found))
    else:
        _show_consumers(client, found, in_full=bool(filters["consumer"]))


def _show_consumers(client: Client, found: Sequence[Mapping[str, Any]], in_full: bool) -> None:
    columns, rows = ["Consumer", "Project", "Type", ">Age", "Holds"], map(_consumer_row, found)
    if not any(consumer["rules"]["source"] for consumer in found):
        display.table(columns, rows)
    elif in_full:
        display.table(columns, rows)
        display.say()
        names = aggregate_names(client)
        display.table(["Rule", "Value"], described_rules(found[0]["rules"], names))
    else:
        briefs = (_brief_rules(consumer["rules"]) for consumer in found)
        ruled = ([*row, brief] for row, brief in zip(rows, briefs, strict=True))
        display.table([*columns, "Rules"], ruled)


def _brief_rules(rules: Mapping[str, Any]) -> str:
    """Queries and groups are too long for a column, so it only says that they are there."""
    present = [key for key in ("query", "group", "pinned") if rules[key]]
    priority = rules["priority"] and f"priority {rules['priority']}"
    labels = described_labels(rules["labels"])
    return ", ".join(filter(None, [*present, priority, labels]))


def _usage_row(usage: Mapping[str, Any]) -> list[str]:
    held = display.amounts(usage["resources"])
    return [usage["project_id"], usage["consumer_type"], f"{usage['consumers']:,}", held]


def _consumer_row(consumer: Mapping[str, Any]) -> list[str]:
    parts = consumer["allocations"].values()
    held = "; ".join(f"{part['name']}: {display.amounts(part['resources'])}" for part in parts)
    age = shown_duration(consumer["age"])
    return [consumer["uuid"], consumer["project_id"], consumer["consumer_type"], age, held]
