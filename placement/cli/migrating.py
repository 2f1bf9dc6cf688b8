"""`--nova` on a plan: having Nova carry it out."""

from collections import Counter
from collections.abc import Sequence

import click

from placement.cli import display
from placement.cli.asking_nova import asking_nova
from placement.cli.failure import Failure
from placement.client import Json
from placement.model.errors import listed
from placement.nova.migrating import Migrator, State, Step

# Nova has its own limit for a migration, which grows with the server's memory.
_SECONDS_FOR_A_WAVE = 6 * 3600
_REASON = "Being emptied by `placement --nova`."


def carry_out(plan: Json, as_json: bool, yes: bool) -> bool:
    """Returns whether every move was made."""
    if plan.get("evictions"):
        raise Failure("Nothing was moved: the plan needs evictions, and --nova ends no server.")
    if not (yes or display.at_terminal()):
        raise Failure("Nothing was moved: without a terminal to ask on, --nova needs --yes.")
    # A drain has `hosts`, a consolidation has `emptied`, and the other plans empty no host.
    emptied = plan.get("hosts") or plan.get("emptied") or []
    with asking_nova() as compute:
        migrator = Migrator(compute, _report)
        steps = [migrator.step_for(move) for move in plan["moves"]]
        services = list(filter(None, map(migrator.service_of, emptied)))
        for step in steps:
            if step.state is State.SKIPPED:
                _report(step)
        count = sum(step.state is State.NOT_STARTED for step in steps)
        hosts = listed(sorted({service["host"] for service in services}))
        question = f"live-migrate {display.counted(count, 'server')}?"
        question = f"Disable {hosts} in Nova, and {question}" if hosts else question.capitalize()
        if (count or hosts) and not (yes or click.confirm(display.harmless(question), err=True)):
            raise Failure("Nothing was moved.")
        migrator.disable(services, _REASON)
        try:
            migrator.run(steps, _SECONDS_FOR_A_WAVE)
        finally:
            _sum_up(plan, steps, hosts, as_json)
    if any(step.state not in (State.MOVED, State.SKIPPED) for step in steps):
        raise Failure("The plan was stopped. Run the command again to plan and move the rest.")
    return all(step.state is State.MOVED for step in steps)


def _report(step: Step) -> None:
    server = f"{step.name} ({step.server})" if step.name else step.server
    news = {
        State.UNDER_WAY: f"is moving to {step.host}.",
        State.MOVED: f"is on {step.host}.",
        State.FAILED: f"did not move to {step.host}. {step.reason}",
        State.SKIPPED: f"is left where it is. {step.reason}",
    }
    display.note(f"Wave {step.wave}: {server} {news[step.state]}")


def _sum_up(plan: Json, steps: Sequence[Step], disabled: str, as_json: bool) -> None:
    if as_json:
        moves = zip(plan["moves"], steps, strict=True)
        shown = [{**move, "state": step.state, "reason": step.reason} for move, step in moves]
        display.print_json({**plan, "moves": shown})
    counts = Counter(step.state for step in steps)
    parts = [f"{counts[state]:,} {state.replace('_', ' ')}" for state in State if counts[state]]
    display.note(f"Servers: {', '.join(parts) or 'none to move'}.")
    if counts[State.UNDER_WAY]:
        display.note("Nova goes on with those that are under way.")
    if disabled:
        display.note(
            f"Disabled in Nova: {disabled}. To enable a host again: "
            "openstack compute service set --enable HOST nova-compute"
        )
