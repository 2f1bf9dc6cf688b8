"""`placement disable`"""

import click

from placement.cli.disabling import set_disabled
from placement.cli.options.connection import with_client
from placement.cli.options.selection import require_selection, with_selection
from placement.client import Client
from placement.model.selection import Selection


@click.command()
@with_selection
@click.option("--dry-run", is_flag=True, help="Show which hosts would change, and stop.")
@with_client
def command(client: Client, as_json: bool, selection: Selection | None, dry_run: bool) -> None:
    """Mark hosts as COMPUTE_STATUS_DISABLED, in one transaction.

    Nova, claims and plans then place nothing on them. What they hold stays.

    \b
    Examples:
      placement disable cn1 cn2
      placement disable 'r03-*'
      placement disable --in rack3 --trait '!CUSTOM_GPU' --dry-run
    """
    set_disabled(client, require_selection(selection), True, dry_run, as_json)
