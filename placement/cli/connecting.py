"""The options that every operator command has, and finding the server from them."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from placement.cli import local
from placement.cli.client import Client, Failure

_OPTIONS = [
    click.option("--url", envvar="PLACEMENT_URL", show_envvar=True, help="The service's address."),
    click.option("--token", envvar="PLACEMENT_TOKEN", show_envvar=True, help="The token to send."),
    click.option("--os-cloud", envvar="OS_CLOUD", help="Log in as this cloud of clouds.yaml."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, for a script."),
]


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the common options. The command is called with `client` and `as_json`."""

    @functools.wraps(command)
    def connected(url: str | None, token: str | None, os_cloud: str | None, **options: Any) -> None:
        _refuse_empty_values(click.get_current_context())
        command(client=connect(url, token, os_cloud), **options)

    decorated: Callable[..., None] = connected
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def connect(url: str | None, token: str | None, cloud: str | None) -> Client:
    """In order: `--url` with `--token`, OpenStack credentials, a local `placement serve`."""
    url, given_token = url or os.environ.get("OS_ENDPOINT"), token
    token = token or os.environ.get("OS_TOKEN")
    if url and not url.lower().startswith(("http://", "https://")):
        raise Failure(f"The address {url!r} must begin with http:// or https://.")
    own_url = url and url.rstrip("/").replace("://localhost:", "://127.0.0.1:", 1)
    servers = [s for s in local.running_servers() if not url or s.url == own_url]
    has_token = token or any(server.token_file for server in servers)
    if not (url and has_token) and (cloud or os.environ.get("OS_AUTH_URL")):
        from placement.cli import openstack

        return openstack.connect(cloud, url, given_token)
    if len(servers) > 1:
        raise Failure(f"Choose a server with --url: {', '.join(s.url for s in servers)}")
    if servers:
        url, token = servers[0].url, token or _local_token(servers[0])
    if not url:
        raise Failure("No server found: start `placement serve`, or give --url or --os-cloud.")
    import requests

    session = requests.Session()
    session.trust_env = not servers  # A proxy has no business with a local server's token.
    if token:
        session.headers["X-Auth-Token"] = token.strip().encode()
    return Client(url, session)


def _refuse_empty_values(context: click.Context) -> None:
    """A script's unset variable must not drop a filter, or turn to another server."""
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if "" in (value if isinstance(value, tuple) else [value]):
            raise click.BadParameter("It is empty.", context, parameter)


def _local_token(server: local.LocalServer) -> str:
    try:
        return Path(server.token_file).read_text("utf-8-sig") if server.token_file else "admin"
    except OSError as error:
        raise Failure(f"Cannot read the local server's token: {error}") from None
