"""`placement token`"""

import click

from placement.cli import display
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.client import Client
from placement.model.names import TOKEN_PREFIX, Role


@click.group()
def command() -> None:
    """Give a team or a program a token of its own, with or without Keystone.

    \b
    Examples:
      placement token create bio-ci --project bio
      placement token list
    """


@command.command()
@click.argument("name")
@click.option("--project", metavar="ID", help=f"The project that {Role.TEAM} is confined to.")
@click.option(
    "--role",
    "roles",
    multiple=True,
    type=click.Choice([role.value for role in Role], case_sensitive=False),
    help=f"It may repeat. With --project, the default is {Role.TEAM}.",
)
@with_client
def create(
    client: Client, as_json: bool, name: str, project: str | None, roles: tuple[str, ...]
) -> None:
    """Make a token called NAME, and print it. It is never shown again.

    \b
    Examples:
      placement token create bio-ci --project bio > bio.token
      placement token create prometheus --role placement_monitor
    """
    if not (roles or project):
        raise click.UsageError("Give --project for a team's token, or --role.")
    made = client.create_token(_checked(name), sorted(set(roles)) or [Role.TEAM], project)
    if as_json:
        display.print_json(made)
    else:
        click.echo(made["token"])
        display.note("Keep it now: it is never shown again. Commands take it as $PLACEMENT_TOKEN.")


@command.command("list")
@listing.limit_option
@with_client
def list_tokens(client: Client, as_json: bool, limit: int | None) -> None:
    """List the tokens, without their secrets.

    \b
    Examples:
      placement token list
    """
    found = listing.fetch(client.tokens, "tokens", limit)
    if as_json:
        display.print_json({"tokens": found})
    elif found:
        rows = [
            (each["name"], each["project_id"] or "", ",".join(each["roles"]), each["created_at"])
            for each in found
        ]
        display.table(["Name", "Project", "Roles", "Created"], rows)
    else:
        display.note("No tokens.")


@command.command()
@click.argument("name")
@with_client
def delete(client: Client, as_json: bool, name: str) -> None:
    """Revoke the token called NAME, at once.

    \b
    Examples:
      placement token delete bio-ci
    """
    client.delete_token(_checked(name))
    if as_json:
        display.print_json({"deleted": name})
    else:
        display.say(f"The token {name} is revoked.")


def _checked(name: str) -> str:
    """In a URL, a token would reach the log of every proxy on its way."""
    if name.startswith(TOKEN_PREFIX):
        raise click.UsageError("That is a token, and not its name. See `placement token list`.")
    return name
