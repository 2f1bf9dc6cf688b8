"""`placement drain`"""

import click

from placement.cli.connecting import with_client
from placement.cli.display import print_json, say, table
from placement.cli.places import show_places, strategy_option, summed
from placement.client import Client


@click.command()
@click.argument("host")
@strategy_option
@with_client
def command(client: Client, as_json: bool, host: str, strategy: str) -> None:
    """Plan moving everything off HOST. Nothing is written.

    Exits with 1 if some consumer has nowhere to go.

    \b
    Examples:
      placement drain cn1
      placement claim create --move CONSUMER --host cn2    # one step of the plan
    """
    plan = client.drain(host, strategy=strategy)
    moves, stranded = plan["moves"], plan["stranded"]
    if as_json:
        print_json(plan)
    else:
        say(f"{plan['host']['name']}: {len(moves)} can move, {len(stranded)} cannot.")
        if moves:
            say()
            show_places(moves)
        if stranded:
            say()
            rows = ((s["consumer"], summed(s["source"]), s["reason"]) for s in stranded)
            table(["Stranded", "Resources", "Reason"], rows)
    if stranded:
        raise SystemExit(1)
