"""`placement enable`"""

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
    """Take COMPUTE_STATUS_DISABLED away from hosts, in one transaction.

    \b
    Examples:
      placement enable cn1
      placement enable --in rack3
    """
    set_disabled(client, require_selection(selection), False, dry_run, as_json)
