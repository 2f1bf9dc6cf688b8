"""`placement-manage`."""

import click

from placement.conf import loading
from placement.conf.database import open_database
from placement.store import schema


@click.group()
@click.option("--config-file", "config_files", multiple=True)
@click.pass_context
def main(context: click.Context, config_files: tuple[str, ...]) -> None:
    """Look after the database."""
    context.obj = config_files or None


@main.group()
def db() -> None:
    """Create, upgrade and copy the database."""


@db.command()
@click.pass_obj
def sync(config_files: tuple[str, ...] | None) -> None:
    """Create or upgrade the schema."""
    schema.sync(open_database(loading.load(config_files)).engine)
