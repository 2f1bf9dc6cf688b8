"""The options that every operator command has, and finding the server from them."""

import functools
from typing import Any

import click

from placement.cli.display import Failure
from placement.cli.options import Command, add_options
from placement.client import Error, NoServer, Unauthenticated, connect
from placement.text.spelling import printable

_ADVICE: dict[type[Error], str] = {
    NoServer: " Choose one with --url or --os-cloud.",
    Unauthenticated: " Give --token, or --os-cloud.",
}
_OPTIONS = [
    click.option("--url", envvar="PLACEMENT_URL", show_envvar=True, help="The service's address."),
    click.option("--token", envvar="PLACEMENT_TOKEN", show_envvar=True, help="The token to send."),
    click.option("--os-cloud", envvar="OS_CLOUD", help="Log in as this cloud of clouds.yaml."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, for a script."),
]


def with_client(command: Command) -> Command:
    """Adds the common options. The command is called with `client` and `as_json`.

    An error of the client that the command does not catch ends it with exit status 2.
    """

    @functools.wraps(command)
    def connected(url: str | None, token: str | None, os_cloud: str | None, **options: Any) -> None:
        _refuse_empty_values(click.get_current_context())
        try:
            # A person is waiting, so a call that fails is tried only once more.
            with connect(url, token, os_cloud, retries=1) as client:
                command(client=client, **options)
        except Error as error:
            raise Failure(printable(error.message) + _ADVICE.get(type(error), "")) from None

    return add_options(_OPTIONS, connected)


def _refuse_empty_values(context: click.Context) -> None:
    """A script's unset variable must not drop a filter, or turn to another server."""
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if "" in (value if isinstance(value, tuple) else [value]):
            raise click.BadParameter("It is empty.", context, parameter)
