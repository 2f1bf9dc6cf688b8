"""What the commands that make plans share: their options, and printing a plan."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import click

from placement.cli import display
from placement.cli.migrating import carry_out
from placement.cli.options import Command, Option, add_options
from placement.cli.options.selection import selection_of
from placement.cli.places import described_losses, strategy_option, summed
from placement.client import Json
from placement.client.plans import PlanOptions
from placement.model.claim import Strategy

_OPTIONS = [
    click.option("--to", multiple=True, metavar="HOST", help="Move only to these hosts."),
    click.option(
        "--to-in", multiple=True, metavar="AGGREGATE", help="Only to hosts in this aggregate."
    ),
    click.option(
        "--to-trait", multiple=True, metavar="TRAIT", help="Only to hosts with this trait."
    ),
    click.option("--max-moves", type=click.IntRange(0), metavar="N", help="The most moves in all."),
    click.option("--max-parallel", type=click.IntRange(1), metavar="N", help="The most in a wave."),
    click.option("--lossless", is_flag=True, help="No move may lose a trait, aggregate or pool."),
    click.option("--nova", is_flag=True, help="Have Nova carry the plan out, by live migration."),
    click.option("--yes", is_flag=True, help="Do not ask first. In a script, --nova needs it."),
]


class Planning(NamedTuple):
    """The options that every plan takes."""

    to: tuple[str, ...]
    to_in: tuple[str, ...]
    to_trait: tuple[str, ...]
    max_moves: int | None
    max_parallel: int | None
    strategy: str
    lossless: bool
    nova: bool
    yes: bool

    @property
    def options(self) -> PlanOptions:
        to = selection_of(self.to, self.to_in, self.to_trait)
        return {
            "to": to.as_json() if to else None,
            "max_moves": self.max_moves,
            "max_parallel": self.max_parallel,
            "strategy": self.strategy,
            "lossless": self.lossless or None,
        }


def with_planning(strategy: Strategy = Strategy.SPREAD) -> Option:
    """Adds the options. The command is called with `planning`. `strategy` is its default."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**options: Any) -> None:
            planning = Planning(*(options.pop(name) for name in Planning._fields))
            if planning.yes and not planning.nova:
                raise click.UsageError("--yes is for --nova.")
            command(planning=planning, **options)

        return add_options([strategy_option(strategy), *_OPTIONS], gathered)

    return decorate


def finish(
    as_json: bool,
    planning: Planning,
    plan: Json,
    headline: str,
    show_more: Callable[[Json], None] | None = None,
) -> None:
    """Every plan ends here. It is printed, and the command exits with 1 if any must stay."""
    if as_json and not planning.nova:
        display.print_json(plan)
    elif not as_json:
        display.say(headline)
        _show_moves(plan["moves"], plan["names"])
        _show_stranded(plan["stranded"])
        if show_more:
            show_more(plan)
        # A plan to make room is whole or absent, and its headline says if a shorter may exist.
        if plan["truncated"] and "places" not in plan:
            display.say()
            display.say("The plan stopped at its limit. Carry it out and plan again for the rest.")
    all_moved = carry_out(plan, as_json, planning.yes) if planning.nova else True
    if plan["stranded"] or not all_moved:
        raise SystemExit(1)


def moves_in_waves(plan: Json) -> str:
    """`12 moves in 2 waves`"""
    moves = plan["moves"]
    waves = moves[-1]["wave"] if moves else 0
    return display.counted(len(moves), "move") + f" in {waves} waves" * (waves > 1)


def _show_moves(moves: Sequence[Json], names: Mapping[str, str]) -> None:
    if not moves:
        return
    moves = sorted(moves, key=lambda move: (move["wave"], move["source_host"]["name"]))
    losses = [described_losses(move["loses"], names) for move in moves]
    columns = [">Wave", "From", "Consumer", "To", "Resources", *["Loses"] * any(losses)]
    rows = (
        (
            move["wave"],
            move["source_host"]["name"],
            move["consumer"],
            move["host"]["name"],
            summed(move["allocations"]),
            lost,
        )[: len(columns)]
        for move, lost in zip(moves, losses, strict=True)
    )
    display.say()
    display.table(columns, rows)
    if lossy := sum(map(bool, losses)):
        display.say()
        display.say(f"{lossy:,} of the moves would lose something. --lossless forbids that.")


def _show_stranded(stranded: Sequence[Json]) -> None:
    if stranded:
        rows = (
            (s["source_host"]["name"], s["consumer"], summed(s["source"]), s["reason"])
            for s in stranded
        )
        display.say()
        display.table(["On", "Stranded", "Resources", "Reason"], rows)
