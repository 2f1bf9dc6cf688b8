"""`placement serve`."""

from pathlib import Path

import click

from placement.cli.display import Failure
from placement.client import local
from placement.errors import SetupError


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8778,
    show_default=True,
    help="0 takes a free one.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=local.default_data_dir,
    show_default="~/.local/share/placement",
    help="Where the database, the token and any policy.yaml are kept.",
)
@click.option("--demo", is_flag=True, help="Fill an empty database with a small cloud.")
@click.option(
    "--auth",
    type=click.Choice(["token", "keystone", "noauth2"], case_sensitive=False),
    help="token by default, or the configuration's. noauth2 lets anyone in.",
)
@click.option(
    "--config-file",
    "config_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A placement.conf. Without it, the one in $OS_PLACEMENT_CONFIG_DIR if that is set.",
)
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True, help="Processes.")
@click.option(
    "--client-timeout",
    type=click.FloatRange(0, min_open=True),
    default=20,
    show_default=True,
    metavar="SECONDS",
    help="Drop a client that stalls for this long in a request or a reply.",
)
def command(
    port: int,
    host: str,
    data_dir: Path,
    demo: bool,
    auth: str | None,
    config_files: tuple[str, ...],
    workers: int,
    client_timeout: float,
) -> None:
    """Run the service. It needs no configuration, and is closed to all without its token.

    \b
    Examples:
      placement serve --demo
      placement serve --data-dir /srv/placement --port 8780
      placement serve --config-file /etc/placement/placement.conf --host 0.0.0.0 --workers 4
    """
    from placement.cli.serving import demo_cloud, standalone
    from placement.wsgi import server

    try:
        with server.listen(host, port) as listener:
            app = standalone.create(data_dir, config_files, auth)
            if demo and not demo_cloud.fill(app.service):
                click.echo("The database is not empty, so --demo added nothing.")
            here = standalone.described(app, server.url_of(listener))
            with local.announced(here):
                greeting = standalone.greeting(app, here)
                server.run(app, listener, workers, client_timeout, lambda: click.echo(greeting))
    except SetupError as error:
        raise Failure(str(error)) from None
