"""`placement quota`"""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli import display
from placement.cli.options import amounts, listing
from placement.cli.options.connection import with_client
from placement.client import Client, Refusal


@click.group()
def command() -> None:
    """Limit what claims may give to a project.

    \b
    Examples:
      placement quota set vision PGPU=16
      placement quota list
    """


@command.command("list")
@listing.limit_option
@with_client
def list_quotas(client: Client, as_json: bool, limit: int | None) -> None:
    """List the quotas with their usage. A member of a team sees that team's.

    \b
    Examples:
      placement quota list
    """
    found = listing.fetch(client.quotas, "quotas", limit)
    if as_json:
        display.print_json({"quotas": found})
    elif found:
        _show(found)
    else:
        display.note("No quotas.")


@command.command()
@click.argument("project")
@with_client
def show(client: Client, as_json: bool, project: str) -> None:
    """Show the quota of PROJECT, and how much of it is used.

    \b
    Examples:
      placement quota show vision
    """
    _show_one(client.quota(project), as_json)


@command.command("set")
@click.argument("project")
@click.argument("limits", metavar="CLASS=N...", nargs=-1, required=True)
@with_client
def set_quota(client: Client, as_json: bool, project: str, limits: tuple[str, ...]) -> None:
    """Set some limits of PROJECT, and keep its others. CLASS=none removes one.

    \b
    Examples:
      placement quota set vision PGPU=16 VCPU=512 MEMORY_MB=2TiB
      placement quota set vision VCPU=none
    """
    changes = _parsed(limits)
    merged = _present_limits(client, project) | changes
    quota = client.set_quota(project, {name: n for name, n in merged.items() if n is not None})
    _show_one(quota, as_json)
    for name, most in quota["resources"].items():
        if quota["used"][name] > most:
            display.note(f"Warning: it holds more {name} already. Nothing was taken from it.")


@command.command()
@click.argument("project")
@with_client
def delete(client: Client, as_json: bool, project: str) -> None:
    """Remove all limits of PROJECT.

    \b
    Examples:
      placement quota delete vision
    """
    client.delete_quota(project)
    if as_json:
        display.print_json({"deleted": project})
    else:
        display.say(f"{project} has no quota now.")


def _parsed(limits: Sequence[str]) -> dict[str, int | None]:
    return {
        name: None if text.lower() == "none" else amounts.amount(name, text, "CLASS=N")
        for name, text in amounts.by_class(limits, "CLASS=N").items()
    }


def _present_limits(client: Client, project: str) -> dict[str, int]:
    try:
        return dict(client.quota(project)["resources"])
    except Refusal as refusal:
        if refusal.code != "placement.quota.not_found":
            raise
        return {}


def _show_one(quota: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        display.print_json(quota)
    else:
        _show([quota])


def _show(quotas: Sequence[Mapping[str, Any]]) -> None:
    rows = []
    for quota in quotas:
        project, used = quota["project_id"], quota["used"]
        for name, most in quota["resources"].items():
            figures = display.amount(name, used[name]), display.amount(name, most)
            rows.append((project, name, *figures, display.bar(used[name], most)))
        if not used:
            rows.append((project, "no limits", "", "", ""))
    display.table(["Project", "Class", ">Used", ">Limit", ""], rows)
