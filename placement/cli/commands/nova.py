"""`placement nova`"""

import itertools
import json
from time import monotonic, sleep
from typing import Any

import click

from placement.cli import display
from placement.cli.asking_nova import asking_nova
from placement.cli.failure import Failure
from placement.cli.options.connection import with_client
from placement.cli.options.durations import period
from placement.client import Client, Error, Json, Refusal
from placement.model.errors import listed
from placement.model.rules import MOST_CONSUMERS_GIVEN
from placement.nova import sync
from placement.nova.compute import Compute


@click.group()
def command() -> None:
    """Learn from Nova what it does not tell Placement.

    \b
    Examples:
      placement nova sync --os-cloud admin
    """


@command.command("sync")
@click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
@click.option("--every", type=period, metavar="DURATION", help="Repeat until stopped: 600, or 10m.")
@with_client
def sync_command(client: Client, as_json: bool, dry_run: bool, every: float | None) -> None:
    """Name aggregates and zones, save flavors, and give servers their rules.

    It only reads from Nova, changes no allocation, never asks a question, and prints nothing if
    nothing has changed. With --every, a round that fails is reported and the next one is tried,
    and --json gives one round a line.

    \b
    Examples:
      placement nova sync --dry-run
      placement nova sync --every 10m
    """
    while True:
        began = monotonic()
        try:
            with asking_nova() as compute:
                changes = _sync(client, compute, dry_run)
            if as_json and every:
                click.echo(json.dumps(changes))
            elif as_json:
                display.print_json(changes)
            else:
                _show(changes)
        except (Failure, Error) as error:
            if every is None:
                raise
            display.note(f"Error: {error.message}")
        if every is None:
            return
        sleep(max(0, began + every - monotonic()))


def _sync(client: Client, compute: Compute, dry_run: bool) -> dict[str, Any]:
    aggregates = sync.aggregate_changes(compute.aggregates(), client.aggregates())
    flavors = sync.flavor_changes(compute.flavors(), client.flavors())
    # Servers go first, so that the groups have every member that is listed.
    servers = sync.known_servers(compute.servers())
    rules = dict(sync.rule_changes(servers, compute.server_groups(), client.consumers()))
    skipped = {f"flavor {name}": why for name, why in flavors.skipped.items()}
    if not dry_run:
        for uuid, name, kind in aggregates:
            if name:
                client.name_aggregate(uuid, name, kind=kind)
            else:
                client.forget_aggregate(uuid)
        skipped |= _save_flavors(client, flavors)
        skipped |= _set_rules(client, rules)
    return {
        "dry_run": dry_run,
        "aggregates": [each._asdict() for each in aggregates if each.name],
        "saved_flavors": sorted(flavors.saved),
        "deleted_flavors": flavors.deleted,
        "consumers": len(rules),
        "skipped": skipped,
    }


def _save_flavors(client: Client, flavors: sync.FlavorChanges) -> dict[str, str]:
    """Those that are refused are taken out of `flavors`, and returned with the reason."""
    refused = {}
    for name, flavor in list(flavors.saved.items()):
        try:
            client.save_flavor(name, flavor=flavor, source=sync.SOURCE)
        except Refusal as refusal:
            if refusal.status != 400:
                raise
            refused[f"flavor {name}"] = refusal.message
            del flavors.saved[name]
    for name in flavors.deleted:
        client.delete_flavor(name)
    return refused


def _set_rules(client: Client, rules: dict[str, Json]) -> dict[str, str]:
    """Queries that are refused are taken out of `rules`, and returned with the reason.

    A flavor may have named a trait that has been deleted since, which must not stop the rest.
    """
    refused, first = {}, {change.get("query"): uuid for uuid, change in rules.items()}
    for query, uuid in first.items():
        try:
            if query:
                client.set_rules({uuid: {"query": query}}, ignore_missing=True)
        except Refusal as refusal:
            if refusal.status != 400:
                raise
            refused[query] = refusal.message
    for uuid, change in list(rules.items()):
        if change.get("query") in refused:
            del change["query"]
            if not change:
                del rules[uuid]
    remaining = iter(rules.items())
    while batch := dict(itertools.islice(remaining, MOST_CONSUMERS_GIVEN)):
        client.set_rules(batch, ignore_missing=True)
    return {f"query {query}": why for query, why in refused.items()}


def _show(changes: Json) -> None:
    names = [
        each["name"] + " (a zone)" * (each["kind"] == "zone") for each in changes["aggregates"]
    ]
    saved, deleted = changes["saved_flavors"], changes["deleted_flavors"]
    lines = [
        ("Named", "Would name", len(names), "aggregate", names),
        ("Saved", "Would save", len(saved), "flavor", saved),
        ("Deleted", "Would delete", len(deleted), "flavor", deleted),
        ("Set the rules of", "Would set the rules of", changes["consumers"], "consumer", []),
    ]
    for did, would, count, noun, which in lines:
        if count:
            verb, details = would if changes["dry_run"] else did, listed(which)
            display.say(f"{verb} {display.counted(count, noun)}{details and ': '}{details}.")
    # What is skipped is skipped every time, and cron would mail it every time.
    if changes["dry_run"] or any(count for _, _, count, _, _ in lines):
        for what, why in changes["skipped"].items():
            display.note(f"Skipped the {what}: {why}")
