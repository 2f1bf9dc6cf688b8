"""`placement quota`"""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli import display
from placement.cli.options import listing, quantities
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
@click.argument("project", required=False)
@with_client
def show(client: Client, as_json: bool, project: str | None) -> None:
    """Show the quota of PROJECT, by default a team's own, and how much of it is used.

    \b
    Examples:
      placement quota show vision
    """
    if project is None and (project := client.team_project()) is None:
        raise click.UsageError("Give a PROJECT, since this token is not a team's.")
    _show_one(client.quota(project), as_json)


@command.command("set")
@click.argument("project")
@click.argument("limits", metavar="[CLASS=N]...", nargs=-1)
@click.option(
    "--max-priority", type=click.IntRange(0), help="The highest priority of the project's claims."
)
@with_client
def set_quota(
    client: Client, as_json: bool, project: str, limits: tuple[str, ...], max_priority: int | None
) -> None:
    """Set some limits of PROJECT, and keep its others. CLASS=none removes one.

    The quota of '*' is that of each project without its own, and a new one starts from it.

    \b
    Examples:
      placement quota set vision PGPU=16 VCPU=512 MEMORY_MB=2TiB
      placement quota set vision VCPU=none --max-priority 10
      placement quota set '*' PGPU=4
    """
    if not limits and max_priority is None:
        raise click.UsageError("Give a limit as CLASS=N, or --max-priority.")
    changes, present = _parsed(limits), _present(client, project)
    merged = {name: n for name, n in (present["resources"] | changes).items() if n is not None}
    highest = present["max_priority"] if max_priority is None else max_priority
    quota = client.set_quota(project, merged, highest)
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
        display.say(f"{project} has no quota of its own now.")


def _parsed(limits: Sequence[str]) -> dict[str, int | None]:
    return {
        name: None if text.lower() == "none" else quantities.amount(name, text, "CLASS=N")
        for name, text in quantities.by_class(limits, "CLASS=N").items()
    }


def _present(client: Client, project: str) -> dict[str, Any]:
    try:
        return client.quota(project)
    except Refusal as refusal:
        if refusal.code != "placement.quota.not_found":
            raise
        return {"resources": {}, "max_priority": None}


def _show_one(quota: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        display.print_json(quota)
    else:
        _show([quota])


def _show(quotas: Sequence[Mapping[str, Any]]) -> None:
    rows = []
    for quota in quotas:
        project, used = quota["project_id"], quota["used"]
        if quota["is_default"]:
            project += " (default)"
        for name, most in quota["resources"].items():
            figures = display.amount(name, used[name]), display.amount(name, most)
            rows.append((project, name, *figures, display.bar(used[name], most)))
        if quota["max_priority"] is not None:
            rows.append((project, "priority", "", str(quota["max_priority"]), ""))
        elif not used:
            rows.append((project, "no limits", "", "", ""))
    display.table(["Project", "Class", ">Used", ">Limit", ""], rows)
