"""What the commands that make plans share: their options, and printing a plan."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import click

from placement.cli import display
from placement.cli.claims import described_losses, strategy_option, summed
from placement.cli.display import show_columns
from placement.cli.options import Command, Option, add_options
from placement.cli.options.selection import selection_of
from placement.cli.pursuing.carrying_out import carry_out, expect_consent
from placement.cli.pursuing.progress import Progress
from placement.cli.pursuing.pursuit import Goal, Pursuit
from placement.cli.pursuing.session import Session, opened_session
from placement.client import Client, Json
from placement.client.plans import PlanOptions
from placement.errors import listed
from placement.model.claim import Strategy
from placement.model.facts import Allow, Method
from placement.text.spelling import counted

MOVE_OPTIONS = [
    click.option("--max-parallel", type=click.IntRange(1), metavar="N", help="The most in a wave."),
    click.option(
        "--lossless/--no-lossless",
        default=None,
        help="Whether no move may lose a trait, aggregate, pool or soft group. By default none "
        "may that only consolidates or evens hosts out.",
    ),
    click.option(
        "--allow-downtime", is_flag=True, help="Restart a server that cannot move while it runs."
    ),
    click.option(
        "--max-failures", type=click.IntRange(1), metavar="N", help="End once N moves have failed."
    ),
    click.option("--yes", is_flag=True, help="Do not ask first. A script needs it."),
]
"""A roll takes these too."""
_OPTIONS = [
    click.option("--to", multiple=True, metavar="HOST", help="Move only to these hosts."),
    click.option(
        "--to-in", multiple=True, metavar="AGGREGATE", help="Only to hosts in this aggregate."
    ),
    click.option(
        "--to-trait", multiple=True, metavar="TRAIT", help="Only to hosts with this trait."
    ),
    click.option("--max-moves", type=click.IntRange(0), metavar="N", help="The most moves in all."),
    click.option(
        "--evacuate", is_flag=True, help="Rebuild the servers of a host that is forced down."
    ),
    click.option("--nova", is_flag=True, help="Have Nova move servers until the goal is reached."),
    *MOVE_OPTIONS,
]


class Planning(NamedTuple):
    """The options that every plan takes."""

    strategy: str
    max_parallel: int | None
    lossless: bool | None
    allow_downtime: bool
    max_failures: int | None
    yes: bool
    to: tuple[str, ...] = ()
    to_in: tuple[str, ...] = ()
    to_trait: tuple[str, ...] = ()
    max_moves: int | None = None
    evacuate: bool = False
    nova: bool = True

    @property
    def options(self) -> PlanOptions:
        to = selection_of(self.to, self.to_in, self.to_trait)
        return {
            "to": to.as_json() if to else None,
            "max_moves": self.max_moves,
            "max_parallel": self.max_parallel,
            "strategy": self.strategy,
            "lossless": self.lossless,
            "allow": Allow.of(downtime=self.allow_downtime, evacuate=self.evacuate) or None,
        }


def with_planning(strategy: Strategy = Strategy.SPREAD) -> Option:
    """Adds the options. The command is called with `planning`. `strategy` is its default."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**options: Any) -> None:
            planning = Planning(*(options.pop(name) for name in Planning._fields))
            if not planning.nova and (planning.yes or planning.max_failures):
                raise click.UsageError(
                    f"--{'yes' if planning.yes else 'max-failures'} is for --nova."
                )
            command(planning=planning, **options)

        return add_options([strategy_option(strategy), *_OPTIONS], gathered)

    return decorate


class PlanKind(NamedTuple):
    activity: str
    make: Callable[[PlanOptions], Json]
    headline: Callable[[Json], str]
    goal: Callable[[Session, Json], Goal]
    """What `--nova` pursues, once a plan has been agreed to."""
    show_more: Callable[[Json], None] | None = None


def run_plan(client: Client, as_json: bool, planning: Planning, kind: PlanKind) -> None:
    """Print a plan, and with `--nova` pursue its goal. It exits with 1 if something must stay."""
    if not planning.nova:
        with display.progress(kind.activity):
            plan = kind.make(planning.options)
        if as_json:
            display.print_json(plan)
        else:
            _show_plan(plan, kind)
        if plan["stranded"]:
            raise SystemExit(1)
        return
    expect_consent(planning.yes, "--nova")
    progress = Progress("notes" if as_json else "lines")
    with opened_session(client, progress, planning.options, planning.max_failures) as session:
        pursuit = Pursuit(session, Goal(kind.make))
        with display.progress(kind.activity):
            plan = pursuit.first_plan()
        if not as_json:
            _show_plan(plan, kind)
            display.say()
        pursuit.goal = kind.goal(session, plan)
        if not carry_out(session, pursuit, plan, as_json, planning.yes):
            raise SystemExit(1)


def _show_plan(plan: Json, kind: PlanKind) -> None:
    display.say(kind.headline(plan))
    show_moves(plan["moves"], plan["names"])
    show_stranded(plan["stranded"])
    if kind.show_more:
        kind.show_more(plan)
    # A plan to make room is whole or absent, and its headline says if a shorter may exist.
    if plan["truncated"] and "places" not in plan:
        display.say()
        display.say("The plan stopped at its limit. Carry it out and plan again for the rest.")
    note_unchecked(plan)


def note_unchecked(plan: Json) -> None:
    if plan["upper_bound"]:
        display.say()
        display.say(f"Nova may refuse some of this. Not checked: {listed(plan['unknown'])}.")
    display.note_sync_age(plan)


def moves_in_waves(plan: Json) -> str:
    """`12 moves in 2 waves`"""
    moves = plan["moves"]
    waves = moves[-1]["wave"] if moves else 0
    count = counted(len(moves), "move")
    return f"{count} in {waves} waves" if waves > 1 else count


def show_moves(moves: Sequence[Json], names: Mapping[str, str]) -> None:
    if not moves:
        return
    moves = sorted(moves, key=lambda move: (move["wave"], move["source_host"]["name"]))
    losses = [described_losses(move["loses"], names) for move in moves]
    # A method tells something only of Nova's servers, which are those with a name.
    methods = ["rebook" if move.get("promised") else move["method"] for move in moves]
    is_known = any(move["name"] for move in moves) or set(methods) != {Method.LIVE.value}
    display.say()
    show_columns(
        {
            ">Wave": [move["wave"] for move in moves],
            "From": [move["source_host"]["name"] for move in moves],
            "Consumer": [move["consumer"] for move in moves],
            "Name": [move["name"] for move in moves],
            "To": [move["host"]["name"] for move in moves],
            "Method": methods if is_known else [],
            "Resources": [summed(move["allocations"]) for move in moves],
            "Loses": losses,
            "Not checked": [", ".join(move["unknown"]) for move in moves],
        }
    )
    if lossy := sum(map(bool, losses)):
        display.say()
        display.say(f"{lossy:,} of the moves would lose something. --lossless forbids that.")


def show_stranded(stranded: Sequence[Json]) -> None:
    if stranded:
        display.say()
        show_columns(
            {
                "On": [each["source_host"]["name"] for each in stranded],
                "Stranded": [each["consumer"] for each in stranded],
                "Name": [each["name"] for each in stranded],
                "Resources": [summed(each["source"]) for each in stranded],
                "Reason": [each["reason"] for each in stranded],
            }
        )
