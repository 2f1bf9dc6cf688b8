"""Printing for people and for scripts. Users' text is never markup or a terminal command."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

from placement.text.spelling import counted, printable
from placement.text.units import shown_duration


class Failure(click.ClickException):
    """One clear line, and exit status 2."""

    exit_code = 2


_BAR_WIDTH = 20
_UNITS = {"MEMORY_MB": 2**20, "NUMA_MEMORY_MB": 2**20, "DISK_GB": 2**30}


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def say(text: str = "") -> None:
    click.echo(printable(text))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with `>` is of a column that is aligned right."""
    from rich.cells import cell_len

    headings = [column.lstrip(">") for column in columns]
    lines = [headings, *([printable("" if c is None else str(c)) for c in row] for row in rows)]
    widths = [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]
    for line in lines:  # Never folded: `grep` wants whole lines, and people copy UUIDs.
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = zip(columns, line, gaps, strict=True)
        padded = (gap + cell if name.startswith(">") else cell + gap for name, cell, gap in cells)
        click.echo("  ".join(padded).rstrip())


def bar(part: float, whole: float) -> str:
    """`[#####...............]  25%`"""
    share = part / whole if whole > 0 else float(part > 0)
    filled = min(_BAR_WIDTH, round(share * _BAR_WIDTH))
    return f"[{'#' * filled}{'.' * (_BAR_WIDTH - filled)}] {share:4.0%}"


def amount(resource_class: str, count: int) -> str:
    """Memory and disk in the unit that suits: `768 GiB`."""
    if resource_class not in _UNITS:
        return f"{count:,}"
    size, units = count * _UNITS[resource_class] / 2**20, ["MiB", "GiB", "TiB", "PiB"]
    while abs(size) >= 1024 and len(units) > 1:
        size, units = size / 1024, units[1:]
    return f"{size:,.1f}".removesuffix(".0") + f" {units[0]}"


def amounts(resources: Mapping[str, int]) -> str:
    """`MEMORY_MB 4 GiB, VCPU 2`"""
    return ", ".join(f"{name} {amount(name, count)}" for name, count in sorted(resources.items()))


def note(text: str) -> None:
    """What is no part of the result, and so stays out of a pipe."""
    click.echo(printable(text), err=True)


def note_left_out(headroom: Iterable[Mapping[str, Any]]) -> None:
    left_out: dict[str, int] = {}
    for row in (row for row in headroom if row["left_out"]):
        name = row["aggregate"]["name"]
        left_out[name] = max(left_out.get(name, 0), row["left_out"])
    for name, hosts in left_out.items():
        note(
            f"In {name}, {counted(hosts, 'host')} did not count: a search within an "
            "aggregate uses no pool that is outside it."
        )


def note_sync_age(reply: Mapping[str, Any]) -> None:
    if (age := reply.get("sync_age")) is not None:
        note(f"Nova's hosts and rules are as of the last sync, {shown_duration(age)} ago.")


@contextlib.contextmanager
def progress(activity: str) -> Iterator[None]:
    """On a terminal, shows that work goes on and for how long it has."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as shown:
        shown.add_task(printable(activity))
        yield


def at_terminal() -> bool:
    """Whether a person is there to answer a question."""
    return sys.stdin.isatty()


def show_columns(columns: Mapping[str, Sequence[object]]) -> None:
    """Columns with nothing in them are left out."""
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    table(list(filled), zip(*filled.values(), strict=True))


def mark(count: Mapping[str, Any]) -> str:
    """What follows a count: `?` if fewer may fit, and `+` if more may."""
    if count["upper_bound"]:
        return "?"
    return "" if count["exact"] else "+"
