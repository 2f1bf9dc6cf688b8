"""`placement roll`"""

import getpass
import re
import shlex
import shutil
import socket
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli import display
from placement.cli.claims import strategy_option
from placement.cli.display import Failure
from placement.cli.options import Command, add_options
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import period
from placement.cli.options.selection import selected_hosts, with_selection
from placement.cli.planning import MOVE_OPTIONS, Planning, note_unchecked, show_moves, show_stranded
from placement.cli.pursuing.carrying_out import ask, expect_consent
from placement.cli.pursuing.progress import Progress
from placement.cli.pursuing.rolling import (
    Maintenance,
    OutageLimits,
    Roller,
    RollRecord,
    preferring,
    reason_to_pass_over,
)
from placement.cli.pursuing.session import Session, opened_session
from placement.client import Client, Json, Refusal
from placement.errors import listed
from placement.model.aggregates import ZONE
from placement.model.claim import Strategy
from placement.model.roll import OUT, HostState
from placement.model.selection import Selection
from placement.nova.migrating import ServiceHost
from placement.text.spelling import counted, printable


def _words(program: str) -> list[str]:
    if not (words := shlex.split(program)):
        raise ValueError("It is empty.")
    return words


def _bound(text: str) -> tuple[str, int]:
    if not (match := re.fullmatch(r"(.+)=([1-9][0-9]{0,8})", text)):
        raise ValueError(f"{text!r} is not like rack=1.")
    return match[1], int(match[2])


def _with_move_options(command: Command) -> Command:
    return add_options([strategy_option(Strategy.SPREAD), *MOVE_OPTIONS], command)


@click.command()
@with_selection
@click.option("--name", help="Under which the service keeps the roll's progress.")
@click.option(
    "--run",
    "words",
    type=_words,
    metavar="PROGRAM",
    help="It is run without a shell, with the host's name as its last argument.",
)
@click.option(
    "--at-once",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="The most hosts out.  [default: 1]",
)
@click.option(
    "--max-per",
    type=_bound,
    multiple=True,
    metavar="KIND=N",
    help="The most that are out in one aggregate of a kind: rack=1.",
)
@click.option(
    "--timeout",
    type=period,
    default="2h",
    show_default=True,
    metavar="DURATION",
    help="For the program.",
)
@click.option(
    "--return-timeout",
    type=period,
    default="30m",
    show_default=True,
    metavar="DURATION",
    help="For the host's heartbeat after it.",
)
@_with_move_options
@click.option("--dry-run", is_flag=True, help="Show the order and the moves, and stop.")
@click.option("--status", is_flag=True, help="Show how far this roll has come, or else all rolls.")
@click.option("--forget", is_flag=True, help="Delete the record of this roll.")
@with_client
def command(client: Client, as_json: bool, selection: Selection | None, **options: Any) -> None:
    """Take Nova's hosts through maintenance: empty each, run a program, and enable it again.

    Without a selection it takes all of them. A host that cannot be emptied is passed over. If the
    program fails, or the host sends no heartbeat after it, the roll stops. The same command goes
    on from there. Exits with 0 only if every host is done.

    \b
    Examples:
      placement roll --name kernel-6.8 --run 'ansible-playbook patch.yml --limit'
      placement roll --in zone-a --name bios --run ./flash --at-once 4 --max-per rack=1
      placement roll --status
    """
    name, words = options["name"], options["words"]
    if options["status"] or options["forget"]:
        others = [selection, words, options["dry_run"], options["status"] and options["forget"]]
        if any(others) or not (name or options["status"]):
            raise click.UsageError("--status takes only --name, and --forget needs it.")
        if options["status"]:
            _show_status(client, name, as_json)
        else:
            _forget(client, name, as_json)
        return
    if not options["dry_run"]:
        if not (name and words):
            raise click.UsageError("A roll needs --name and --run.")
        expect_consent(options["yes"], "a roll")
        if not shutil.which(words[0]):
            raise Failure(printable(f"--run: {words[0]} is not a program that can be run."))
    planning = Planning(**{key: options[key] for key in Planning._fields if key in options})
    progress = Progress("records" if as_json else "lines")
    with opened_session(client, progress, planning.options, planning.max_failures) as session:
        providers = selected_hosts(client, selection)
        hosts = session.services.hosts(
            p for p in providers if selection or session.services.host_of(p)
        )
        if not hosts:
            raise Failure("Nova has no hypervisor among the hosts.")
        bounds = _bounds(session, options["at_once"], options["max_per"])
        done = _done_already(client, name)
        waiting = [host for host in hosts if host.name not in done]
        if options["dry_run"]:
            _show_dry_run(
                _dry_run(session, name, waiting, [h for h in hosts if h.name in done], bounds),
                as_json,
            )
            return
        if waiting:
            count, names = counted(len(waiting), "host"), listed([h.name for h in waiting])
            ask(
                f"Empty {count} in turn ({names}), and run `{shlex.join(words)} HOST` for each?",
                planning.yes,
            )
        else:
            display.note(
                f"{name} has done these hosts already. To do them again, give a new --name."
            )
        record = RollRecord(client, name)
        stored = record.start(f"{getpass.getuser()}@{socket.gethostname()}", hosts)["hosts"]
        maintenance = Maintenance(words, options["timeout"], options["return_timeout"])
        selected = {host.name: host for host in hosts}
        every = [
            (selected.get(each["name"]) or session.services.whole(each["name"]), each)
            for each in stored
        ]
        if not Roller(session, record, maintenance, bounds, every).run():
            raise SystemExit(1)


def _done_already(client: Client, name: str | None) -> set[str]:
    try:
        hosts = client.roll(name)["hosts"] if name else []
    except Refusal as refusal:
        if refusal.status != 404:
            raise
        return set()
    return {host["name"] for host in hosts if host["state"] == HostState.DONE}


def _bounds(session: Session, at_once: int, max_per: Sequence[tuple[str, int]]) -> OutageLimits:
    """Hosts that are in no aggregate of a kind count as one more."""
    if len(most := dict(max_per)) < len(max_per):
        raise click.UsageError("--max-per is given twice for one kind.")
    groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for kind in most:
        names = _aggregates_by_host(session, kind)
        for host in session.services.known:
            groups[host] += [(kind, name) for name in names.get(host, [""])]
    return OutageLimits(at_once, most, groups)


def _aggregates_by_host(session: Session, kind: str) -> Mapping[str, set[str]]:
    services = session.services
    if kind == ZONE:  # One may be made of several aggregates.
        return {host: {service.get("zone", "")} for host, service in services.known.items()}
    if not (aggregates := list(session.client.aggregates(kind=kind))):
        advice = "`placement aggregate name AGGREGATE NAME --kind KIND` gives one."
        raise Failure(printable(f"--max-per: no aggregate has the kind {kind}. {advice}"))
    found: dict[str, set[str]] = defaultdict(set)
    for aggregate in aggregates:
        for provider in session.client.fullness(member_of=[aggregate["uuid"]]):
            found[services.host_of(provider) or ""].add(aggregate["uuid"])
    return found


def _dry_run(
    session: Session,
    name: str | None,
    hosts: Sequence[ServiceHost],
    done: Sequence[ServiceHost],
    bounds: OutageLimits,
) -> Json:
    """As if the hosts that go out together came back together, and nothing else changed."""
    known, turns = session.services.known, []
    reasons = {
        h.name: why for h in hosts if (why := reason_to_pass_over(name, h, known.get(h.name)))
    }
    waiting = {host.name: host for host in hosts if host.name not in reasons}
    while chosen := bounds.choose(waiting.values(), []):
        turns.append([each["uuid"] for host in chosen for each in waiting.pop(host.name).providers])
    with display.progress("Planning the roll"):
        plan = session.client.plan_roll(turns, **session.options | preferring(done))
    reasons |= {host["name"]: "Some of its servers cannot move." for host in plan["passed_over"]}
    return {
        **plan,
        "passed_over": [{"name": key, "reason": reasons[key]} for key in sorted(reasons)],
    }


def _show_dry_run(plan: Json, as_json: bool) -> None:
    if as_json:
        display.print_json(plan)
    else:
        count = counted(sum(len(turn["hosts"]) for turn in plan["turns"]), "host")
        moves = counted(sum(len(turn["moves"]) for turn in plan["turns"]), "move")
        display.say(
            f"Dry run. It would do {count} with {moves}, and pass over {len(plan['passed_over'])}."
        )
        for number, turn in enumerate(plan["turns"], 1):
            display.say()
            names = ", ".join(host["name"] for host in turn["hosts"])
            display.say(f"Turn {number}: {names}, {counted(len(turn['moves']), 'move')}.")
            show_moves(turn["moves"], plan["names"])
        if plan["passed_over"]:
            display.say()
            display.table(
                ["Passed over", "Reason"], ((h["name"], h["reason"]) for h in plan["passed_over"])
            )
        show_stranded(plan["stranded"])
        if plan["truncated"]:
            display.say()
            display.say("The plan stopped at its limit, so the later hosts are not shown.")
        note_unchecked(plan)
    if plan["passed_over"]:
        raise SystemExit(1)


def _show_status(client: Client, name: str | None, as_json: bool) -> None:
    rolls = [client.roll(name)] if name else list(client.rolls())
    if as_json:
        display.print_json(rolls[0] if name else {"rolls": rolls})
        return
    if not rolls:
        display.note("No rolls.")
        return
    rows = (
        (
            roll["name"],
            roll["state"],
            f"{roll['counts'][HostState.DONE]:,} of {sum(roll['counts'].values()):,}",
            sum(roll["counts"][state] for state in OUT),
            roll["counts"][HostState.PASSED_OVER],
            roll["run_by"],
            roll["reason"],
        )
        for roll in rolls
    )
    display.table(["Roll", "State", ">Done", ">Out", ">Passed over", "Run by", "Reason"], rows)
    if name:
        display.say()
        hosts = ((h["name"], h["state"], h["moves"], h["reason"]) for h in rolls[0]["hosts"])
        display.table(["Host", "State", ">Moves", "Reason"], hosts)


def _forget(client: Client, name: str, as_json: bool) -> None:
    out = [host["name"] for host in client.roll(name)["out"]]
    client.delete_roll(name)
    if as_json:
        display.print_json({"name": name, "out": out})
    elif out:
        display.say(
            f"Still disabled: {listed(out, 50)}. `placement enable HOST --nova` undoes that."
        )
