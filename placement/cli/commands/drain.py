"""`placement drain`"""

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import require_selection, with_selection
from placement.cli.planning import Planning, finish, with_planning
from placement.client import Client
from placement.model.selection import Selection


@click.command()
@with_selection
@with_planning()
@with_client
def command(client: Client, as_json: bool, selection: Selection | None, planning: Planning) -> None:
    """Plan moving everything off some hosts. Only --nova writes.

    A HOST is a name, a UUID or a pattern such as 'r03-*'. Nothing lands on a host that is being
    drained. Exits with 1 if some consumer has nowhere to go.

    \b
    Examples:
      placement drain cn1
      placement drain --in rack3 --max-parallel 4
      placement drain 'old-*' --to 'new-*' --lossless
    """
    with display.progress("Planning the drain"):
        plan = client.drain(_wanted(require_selection(selection)), **planning.options)
    hosts, moves, stranded = plan["hosts"], plan["moves"], plan["stranded"]
    drained = hosts[0]["name"] if len(hosts) == 1 else display.counted(len(hosts), "host")
    headline = f"{drained}: {len(moves)} can move, {len(stranded)} cannot."
    finish(as_json, planning, plan, headline)


def _wanted(selection: Selection) -> str | dict[str, list[str]]:
    """One plain name goes as `host`, which may also be a pool. A selection has only hosts."""
    if selection == Selection(selection.hosts[:1]) and not set("*?[") & set(selection.hosts[0]):
        return selection.hosts[0]
    return selection.as_json()
