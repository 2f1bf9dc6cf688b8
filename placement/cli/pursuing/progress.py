"""Telling how a long run goes: a line or a record for each event, and bars on a terminal."""

import contextlib
import json
import sys
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

import click

from placement.client import Json
from placement.text.spelling import printable

if TYPE_CHECKING:
    import rich.progress

Form = Literal["lines", "notes", "records"]
"""Text on standard output, text on standard error, or a line of JSON on standard output."""


class Progress:
    def __init__(self, form: Form) -> None:
        self.events: list[Json] = []
        """Kept if they are printed as notes, for the one JSON document that follows."""
        self._form = form
        self._printing = threading.Lock()
        self._bars: rich.progress.Progress | None = None
        self._tasks: dict[str, tuple[rich.progress.TaskID, float, int]] = {}

    def event(self, kind: str, message: str, **fields: object) -> None:
        now = datetime.now(UTC)
        record = {"time": f"{now:%Y-%m-%dT%H:%M:%SZ}", "event": kind, **fields, "message": message}
        if self._form == "notes":
            self.events.append(record)
        if self._form == "records":
            self._print(json.dumps(record), err=False)
        else:
            line = f"{now.astimezone():%H:%M:%S} {printable(message)}"
            self._print(line, err=self._form == "notes")

    def output(self, host: str, line: str) -> None:
        """What a host's program has printed. Any thread may call this."""
        self._print(printable(f"{host} | {line}"), err=True)

    def show(self, key: str, text: str, done: int = 0, total: int | None = None) -> None:
        """Add or change a bar. The time left is worked out from its pace since it was added."""
        if not self._bars:
            return
        if key not in self._tasks:
            self._tasks[key] = (
                self._bars.add_task("", total=total, figures=""),
                time.monotonic(),
                done,
            )
        task, began, at_first = self._tasks[key]
        figures = f"{done:,} of {total:,}" if total else ""
        if total and at_first < done < total:
            left = (time.monotonic() - began) / (done - at_first) * (total - done)
            figures += f", about {_roughly(left)} left"
        description = printable(text)
        self._bars.update(
            task, description=description, completed=done, total=total, figures=figures
        )

    def hide(self, key: str) -> None:
        if self._bars and key in self._tasks:
            self._bars.remove_task(self._tasks.pop(key)[0])

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        if self._form != "lines" or not sys.stdout.isatty():
            yield
            return
        from rich import progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(20),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.fields[figures]}", markup=False),
            transient=True,
            refresh_per_second=4,
        ) as self._bars:
            try:
                yield
            finally:
                self._bars = None

    def _print(self, line: str, err: bool) -> None:
        with self._printing:
            if self._bars:
                self._bars.console.out(line, highlight=False)
            else:
                click.echo(line, err=err)


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
