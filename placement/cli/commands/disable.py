"""`placement disable`"""

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import require_selection, set_state, with_selection
from placement.client import Client
from placement.errors import listed
from placement.model.selection import Selection
from placement.text.spelling import counted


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


def set_disabled(
    client: Client, selection: Selection, disabled: bool, dry_run: bool, as_json: bool
) -> None:
    reply = set_state(client, selection, disabled, dry_run)
    if as_json:
        display.print_json(reply)
        return
    state = "disabled" if disabled else "enabled"
    names = [each["provider"]["name"] for each in reply["changes"]]
    if names:
        verb = f"Dry run. It would {state[:-1]}" if dry_run else state.capitalize()
        display.say(f"{verb} {counted(len(names), 'host')}: {listed(names, 50)}.")
    if already := len(reply["selected"]) - len(names):
        were = "was" if already == 1 else "were"
        display.say(f"{counted(already, 'host')} {were} {state} already.")
    for warning in reply["warnings"]:
        display.note(f"Warning: {warning['message']}")
