"""`placement aggregate`"""

import click

from placement.cli import display
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.client import Client
from placement.model.aggregates import ZONE, is_misspelt_zone
from placement.model.names import canonical_uuid


@click.group()
def command() -> None:
    """List aggregates, and give them names and kinds.

    A name can be used wherever a command takes an aggregate. To put hosts into one, use
    `placement apply`.

    \b
    Examples:
      placement aggregate list
      placement aggregate name 6f1c0e0e-8a55-4a8c-9f0b-2f6f3f1d7a10 rack3 --kind rack
    """


@command.command("list")
@click.option("--kind", metavar="KIND", help="Only aggregates of this kind.")
@listing.limit_option
@with_client
def list_aggregates(client: Client, as_json: bool, kind: str | None, limit: int | None) -> None:
    """List the aggregates that have a name or a member.

    \b
    Examples:
      placement aggregate list --kind rack
    """
    found = listing.fetch(client.aggregates, "aggregates", limit, kind=kind)
    if as_json:
        display.print_json({"aggregates": found})
    elif found:
        rows = ((a["name"], a["kind"], a["hosts"], a["uuid"]) for a in found)
        display.table(["Name", "Kind", ">Hosts", "UUID"], rows)
    else:
        display.note("No aggregates.")


@command.command("name")
@click.argument("aggregate")
@click.argument("name")
@click.option(
    "--kind",
    metavar="KIND",
    help="Such as rack. No planned move leaves a zone.  [default: as it is]",
)
@click.option("--no-kind", is_flag=True, help="Take its kind away.")
@with_client
def name_aggregate(
    client: Client, as_json: bool, aggregate: str, name: str, kind: str | None, no_kind: bool
) -> None:
    """Give NAME to AGGREGATE, which is a UUID or its present name.

    \b
    Examples:
      placement aggregate name 6f1c0e0e-8a55-4a8c-9f0b-2f6f3f1d7a10 east --kind zone
      placement aggregate name rack3 rack03
    """
    if kind and no_kind:
        raise click.UsageError("Give --kind or --no-kind, and not both.")
    if not (kind or no_kind):
        # Renaming a zone must not quietly allow moves to leave it.
        kind = _present_kind(client, aggregate)
    named = client.name_aggregate(aggregate, name, kind=kind)
    if as_json:
        display.print_json(named)
    else:
        display.say(f"{named['uuid']} is now the {kind or 'aggregate'} {name}.")
    if is_misspelt_zone(kind):
        display.note(f"Warning: plans do not take it for a zone. That kind is exactly `{ZONE}`.")


@command.command("forget")
@click.argument("aggregate")
@with_client
def forget_name(client: Client, as_json: bool, aggregate: str) -> None:
    """Forget the name and kind of AGGREGATE. Its members stay in it.

    \b
    Examples:
      placement aggregate forget rack3
    """
    client.forget_aggregate(aggregate)
    if as_json:
        display.print_json({"forgotten": aggregate})
    else:
        display.say(f"{aggregate} has no name now.")


def _present_kind(client: Client, aggregate: str) -> str | None:
    uuid = canonical_uuid(aggregate)
    every = client.aggregates()
    return next((a["kind"] for a in every if a["name"] == aggregate or a["uuid"] == uuid), None)
