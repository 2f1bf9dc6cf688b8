"""`--nova` on a plan: asking, pursuing its goal, and saying where things stand."""

from collections import Counter
from collections.abc import Sequence

import click

from placement.cli import display
from placement.cli.display import Failure
from placement.cli.pursuing.pursuit import Blocker, Pursuit, Stopped
from placement.cli.pursuing.session import Session
from placement.client import Json
from placement.errors import listed
from placement.model.facts import Method
from placement.nova.migrating import MoveState, disabled_reason, is_ours
from placement.text.spelling import counted, printable

_REASON = disabled_reason("--nova")
_LATEST = ("stranded", "places", "reservation")
_VERBS = {Method.LIVE: "live-migrate", Method.COLD: "cold-migrate", Method.EVACUATE: "evacuate"}


def expect_consent(yes: bool, what: str) -> None:
    if not (yes or display.at_terminal()):
        raise Failure(f"Nothing was moved: without a terminal to ask on, {what} needs --yes.")


def ask(question: str, yes: bool) -> None:
    if not (yes or click.confirm(printable(question), err=True)):
        raise Failure("Nothing was moved.")


def carry_out(session: Session, pursuit: Pursuit, plan: Json, as_json: bool, yes: bool) -> bool:
    """Returns whether Nova shows the goal reached."""
    if plan.get("evictions"):
        raise Failure("Nothing was moved: the plan needs evictions, and --nova ends no server.")
    goal, left = pursuit.goal, list[Blocker]()
    for host in goal.hosts:
        if host.flaw:
            display.note(f"{host.name}: {host.flaw}")
    if question := _question(pursuit, plan):
        ask(question, yes)
    lack: str | None = "It was interrupted."
    try:
        with session.progress.showing():
            for host in goal.hosts:
                session.disable(host, _REASON)
            left = pursuit.run(plan)
            lack = goal.shortfall(pursuit) if goal.shortfall else None
            if not goal.is_drain:
                # A host that stays on may as well be used.
                for host in goal.hosts:
                    if any(each.host == host.name for each in left):
                        session.enable(host, _REASON)
    except Stopped as stop:
        lack = str(stop)
    finally:
        _sum_up(session, pursuit, plan, left, lack, as_json)
    return not (left or lack)


def report_under_way(session: Session, pursuit: Pursuit) -> None:
    for _, move in pursuit.attempts:
        if move.state is MoveState.UNDER_WAY:
            news = f"Nova goes on moving {move.label}."
            if move.method is Method.COLD:
                news += f" Then confirm it: `openstack server migration confirm {move.server}`."
            session.progress.event(
                "left", news, host=move.source, server=move.server, name=move.name
            )


def _question(pursuit: Pursuit, plan: Json) -> str | None:
    steps = []
    if hosts := [host.name for host in pursuit.goal.hosts if not host.flaw]:
        steps.append(f"disable {listed(hosts)} in Nova")
    methods = Counter(move["method"] for move in plan["moves"] if not move.get("promised"))
    steps += [f"{_VERBS[m]} {counted(methods[m], 'server')}" for m in Method if methods[m]]
    if booked := len(plan["moves"]) - methods.total():
        steps.append(f"move {counted(booked, 'booked member')}")
    if not steps:
        return None
    question = ", and ".join(filter(None, [", ".join(steps[:-1]), steps[-1]]))
    return f"{question[0].upper()}{question[1:]}?"


def _sum_up(
    session: Session,
    pursuit: Pursuit,
    plan: Json,
    left: Sequence[Blocker],
    lack: str | None,
    as_json: bool,
) -> None:
    progress, services = session.progress, session.services.known
    report_under_way(session, pursuit)
    for each in left:
        progress.event(
            "left",
            str(each),
            host=each.host,
            server=each.server,
            name=each.name,
            reason=each.reason,
        )
    disabled = [
        h.name for h in pursuit.goal.hosts if h.name in services and is_ours(services[h.name])
    ]
    is_reached = not (left or lack)
    summary = [f"{counted(len(pursuit.moved), 'server')} moved."]
    summary.append("Done." if is_reached else f"Not done. {lack or ''}".strip())
    if disabled:
        summary.append(
            f"Disabled in Nova: {listed(disabled)}. `placement enable HOST --nova` undoes that."
        )
    progress.event("ended", " ".join(summary), reached=is_reached)
    if as_json:
        attempted = {move.server for _, move in pursuit.attempts}
        moves = [
            {**entry, "method": move.method, "state": move.state, "reason": move.reason}
            for entry, move in pursuit.attempts
            if entry
        ]
        unstarted = (entry for entry in plan["moves"] if entry["consumer"] not in attempted)
        for entry in unstarted:
            state = (
                MoveState.MOVED if entry["consumer"] in pursuit.rebooked else MoveState.NOT_STARTED
            )
            moves.append({**entry, "state": state, "reason": None})
        outcome = {"reached": is_reached, "disabled": disabled, "events": progress.events}
        latest = {key: pursuit.last_plan[key] for key in _LATEST if key in pursuit.last_plan}
        display.print_json({**plan, **latest, "moves": moves, **outcome})
