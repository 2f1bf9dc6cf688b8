"""`placement drain`"""

import click

from placement.cli.options.connection import with_client
from placement.cli.options.selection import require_selection, with_selection
from placement.cli.planning import PlanKind, Planning, run_plan, with_planning
from placement.cli.pursuing.pursuit import Goal
from placement.cli.pursuing.session import Session
from placement.client import Client, Json
from placement.client.plans import PlanOptions
from placement.model.selection import Selection
from placement.text.spelling import counted


@click.command()
@with_selection
@with_planning()
@with_client
def command(client: Client, as_json: bool, selection: Selection | None, planning: Planning) -> None:
    """Plan moving everything off some hosts. Only --nova writes.

    A HOST is a name, a UUID or a pattern such as 'r03-*'. Nothing lands on a host that is being
    drained. Exits with 1 if some consumer has nowhere to go; with --nova, unless Nova then shows
    the hosts disabled and empty.

    \b
    Examples:
      placement drain cn1
      placement drain --in rack3 --max-parallel 4
      placement drain 'old-*' --to 'new-*' --lossless
      placement drain cn7 --evacuate --nova
    """
    wanted = _wanted(require_selection(selection))

    def make(options: PlanOptions) -> Json:
        return client.drain(wanted, **options)

    def goal(session: Session, agreed: Json) -> Goal:
        # A pool has no service to disable.
        is_pool = isinstance(wanted, str) and client.host(wanted)["kind"] == "pool"
        hosts = [] if is_pool else session.services.hosts(agreed["hosts"])
        # Disabling a host changes its traits, and so may change what a selection matches.
        same = wanted if is_pool else {"hosts": [host["uuid"] for host in agreed["hosts"]]}
        return Goal(lambda options: client.drain(same, **options), hosts, is_drain=True)

    run_plan(client, as_json, planning, PlanKind("Planning the drain", make, _headline, goal))


def _headline(plan: Json) -> str:
    def outcome(promised: bool) -> str:
        moved, left = (
            sum(each.get("promised", False) is promised for each in plan[key])
            for key in ("moves", "stranded")
        )
        return f"{moved} can move, {left} cannot."

    hosts = plan["hosts"]
    drained = hosts[0]["name"] if len(hosts) == 1 else counted(len(hosts), "host")
    if any(each.get("promised") for each in (*plan["moves"], *plan["stranded"])):
        return f"{drained}: {outcome(False)} Of promised places, {outcome(True)}"
    return f"{drained}: {outcome(False)}"


def _wanted(selection: Selection) -> str | dict[str, list[str]]:
    """One plain name goes as `host`, which may also be a pool. A selection has only hosts."""
    if selection == Selection(selection.hosts[:1]) and not set("*?[") & set(selection.hosts[0]):
        return selection.hosts[0]
    return selection.as_json()
