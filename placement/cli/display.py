"""Printing for people and for scripts. Users' text is never markup or a terminal command."""

import json
import shutil
import sys
from collections.abc import Iterable, Sequence

import click

_BAR_WIDTH = 20
_UNITS = {"MEMORY_MB": 2**20, "NUMA_MEMORY_MB": 2**20, "DISK_GB": 2**30}


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def say(text: str = "") -> None:
    click.echo(harmless(text))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with `>` is of a column that is aligned right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for column in columns:
        justify = column.startswith(">")
        grid.add_column(column.lstrip(">"), justify="right" if justify else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(Text("" if cell is None else harmless(str(cell))) for cell in row))
    # A pipe has no width, and `grep` wants whole lines.
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    console = Console(width=width)
    with console.capture() as captured:
        console.print(grid)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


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


def harmless(text: str) -> str:
    """Control characters are shown as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
