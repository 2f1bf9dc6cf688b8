"""`placement history`"""

import contextlib
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import click

from placement.cli import display
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import duration
from placement.cli.options.rules import aggregate_names
from placement.client import Client
from placement.client.transport import RETRIES
from placement.model.aggregates import AggregateNames
from placement.model.inventory import Inventory


@click.command()
@click.option("--host", metavar="PROVIDER", help="Only changes in this provider's tree.")
@click.option("--provider", metavar="PROVIDER", help="Only this provider, even if deleted.")
@click.option("--consumer", metavar="UUID", help="Only this consumer.")
@click.option("--request-id", metavar="ID", help="Only this request, by its own or global id.")
@click.option("--user", "user_id", metavar="ID", help="Only this user's changes.")
@click.option("--project", "project_id", metavar="ID", help="Its allocations, claims and quota.")
@click.option("--action", help="Such as inventories.update, or just inventories.")
@click.option("--older-than", type=duration, help="Such as 30m, 24h or 7d.")
@click.option("--newer-than", "--since", type=duration, help="Likewise.")
@click.option("--follow", "-f", is_flag=True, help="Print events as they happen, until Ctrl-C.")
@listing.limit_option
@with_client
def command(client: Client, as_json: bool, follow: bool, limit: int | None, **filters: Any) -> None:
    """List who changed what, newest first.

    With --follow it prints the oldest first, and --json gives one event a line. Past events come
    only if --since or --limit asks for them.

    \b
    Examples:
      placement history --host cn1 --action inventories
      placement history --user alice --since 24h
      placement history --follow --action claims
    """
    if follow:
        with contextlib.suppress(KeyboardInterrupt):
            _follow(client, as_json, limit, **filters)
        return
    events = listing.fetch(client.history, "events", limit, **filters)
    if as_json:
        display.print_json({"events": events})
    elif events:
        names = _names_for(client, events)
        rows = (_row(event, names) for event in events)
        display.table(["Time", "User", "Action", "Provider", "Change"], rows)
    else:
        display.note("No events.")


def _follow(
    client: Client,
    as_json: bool,
    limit: int | None,
    older_than: int | None,
    newer_than: int | None,
    project_id: str | None,
    **filters: Any,
) -> None:
    if project_id is not None:
        raise click.UsageError("--project is for past events, so it cannot have --follow.")
    if older_than is not None:
        raise click.UsageError("--follow shows new events, so it cannot have --older-than.")
    client.retries = RETRIES  # It is left running, so it should outlast a restart of the server.
    coming, past = client.events(**filters), []
    if limit is not None or newer_than is not None:
        past = list(client.history(limit or None, newer_than=newer_than, **filters))
    display.note("Following the history. Ctrl-C stops.")
    # An event between the two calls above is in both.
    shown = {event["id"] for event in past}
    for event in itertools.chain(reversed(past), (e for e in coming if e["id"] not in shown)):
        if as_json:
            click.echo(json.dumps(event))
        else:
            cells = _row(event, _names_for(client, [event]))
            display.say("  ".join(cell or "-" for cell in cells))


def _names_for(client: Client, events: Iterable[Mapping[str, Any]]) -> AggregateNames:
    """The server is asked only if some event mentions an aggregate."""
    return aggregate_names(client) if any(map(_has_aggregates, events)) else AggregateNames()


def _has_aggregates(event: Mapping[str, Any]) -> bool:
    change = json.dumps([event["before"], event["after"]])
    return bool(event["action"].startswith("aggregates.") or "member_of" in change)


def _row(event: Mapping[str, Any], names: AggregateNames) -> list[str | None]:
    provider, before, after = event["provider"], event["before"], event["after"]
    if event["action"].startswith("inventories."):
        change = "; ".join(_inventory_changes(before or {}, after or {}))
    elif event["action"].startswith("claims."):
        states = " -> ".join(dict.fromkeys(each["state"] for each in (before, after) if each))
        change = f"{after['claim']}: {states}"
    else:
        change = ", ".join(_changes(before, after))
    if _has_aggregates(event):
        change = names.label_text(change)
    if event["consumer"]:
        change = f"{event['consumer']}: {change}"
    name = provider and (provider["name"] or provider["uuid"])
    return [event["time"], event["user_id"], event["action"], name, change]


def _inventory_changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    for name in {**before, **after}:
        if name in before and name in after:
            yield f"{name} {', '.join(_changes(before[name], after[name]))}"
        else:
            fields = (after.get(name) or before[name]).items()
            unusual = {k: v for k, v in fields if v != Inventory._field_defaults.get(k)}
            yield f"{'+' if name in after else '-'}{name} {', '.join(_changes(None, unusual))}"


def _changes(before: Any, after: Any, label: str = "", whole: bool = False) -> Iterator[str]:
    """Only what differs. What came or went `whole` is shown without arrows."""
    whole = whole or (not label and None in (before, after))
    if isinstance(before, dict) or isinstance(after, dict):
        before, after = before or {}, after or {}
        for key in {**before, **after}:
            yield from _changes(before.get(key), after.get(key), f"{key} ", whole)
    elif isinstance(before, list) or isinstance(after, list):
        old, new = (set(map(str, items or ())) for items in (before, after))
        yield from (f"{label}+{item}" for item in sorted(new - old))
        yield from (f"{label}-{item}" for item in sorted(old - new))
    elif before != after and whole:
        yield f"{label}{before if after is None else after}"
    elif before != after:
        yield label + " -> ".join("none" if v is None else str(v) for v in (before, after))
