"""Reading what a command is given: a file, standard input, or another command's output."""

import contextlib
import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable
from typing import IO, Any

import click

from placement.cli.display import Failure
from placement.client import Error, Json, Refusal
from placement.errors import Invalid, SetupError
from placement.text.spelling import decoded

MOST_BYTES = 64 * 2**20
# One character beyond ASCII can make Python take four bytes for each of the others.
MOST_BYTES_BEYOND_ASCII = 32 * 2**20


def from_file(path: str, source: str) -> str:
    try:
        with click.open_file(path, "rb") as stream:
            return _text(_read(stream, source), source)
    except OSError as error:
        raise Failure(f"Cannot read {source}: {error.strerror}.") from None


def from_command(command: str, source: str, seconds: float) -> str:
    """What a shell command prints. If it fails, what it printed may be half, and is not used."""
    overdue = threading.Event()
    with subprocess.Popen(
        command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, process_group=0
    ) as process:
        assert process.stdout

        def stop() -> None:
            overdue.set()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        timer = threading.Timer(seconds, stop)
        try:
            timer.start()
            data = _read(process.stdout, source)
            status = process.wait()
        except BaseException:
            stop()
            raise
        finally:
            timer.cancel()
    if overdue.is_set():
        raise Failure(f"The command took over {seconds:g} s (--timeout), so nothing was applied.")
    if status:
        raise Failure(f"The command ended with status {status}, so nothing was applied.")
    return _text(data, source)


def send_document(text: str, source: str, call: Callable[[Json, bool], Json]) -> Json:
    """`call` gets the body, and whether it is known to have mistakes.

    It is sent even then, so that the server adds those that it sees.
    """
    from placement.model.apply_file import ApplyFile

    try:
        file = ApplyFile(text, source)
    except Invalid as error:
        raise Failure(error.detail) from None
    try:
        reply = call(file.body, bool(file.mistakes))
    except Error as failure:
        refused = failure.error if isinstance(failure, Refusal) else {}
        if file.mistakes or "mistakes" in refused:
            raise Failure(file.refusal(refused.get("mistakes", ())).detail) from None
        raise
    if file.mistakes:
        raise Failure(file.refusal(()).detail)
    return reply


def _read(stream: IO[bytes], source: str) -> bytes:
    data = stream.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise Failure(f"{source} is larger than {MOST_BYTES // 2**20} MiB.")
    if len(data) > MOST_BYTES_BEYOND_ASCII and not data.isascii():
        most = MOST_BYTES_BEYOND_ASCII // 2**20
        raise Failure(f"{source} is larger than {most} MiB, which only plain ASCII may be.")
    return data


def _text(data: bytes, source: str) -> str:
    try:
        return decoded(data, source)
    except SetupError as error:
        raise Failure(str(error)) from None


def name_of(file: IO[bytes]) -> str:
    return getattr(file, "name", "<stdin>")


def read_text(file: IO[bytes], most_bytes: int, advice: str = "") -> str:
    """Only a name, a comment or a password can be in a legacy encoding, so that is no error."""
    name, content = name_of(file), file.read(most_bytes + 1)
    if len(content) > most_bytes:
        how = f" ({advice})" if advice else ""
        raise Failure(f"{name} is over {most_bytes} bytes, which is too large{how}.")
    return decoded(content, name, strict=False)


def parsed_json(text: str, name: str, advice: str) -> Any:
    """`advice` tells the user how to get a good file."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)  # Python reads NaN, which no request could carry.
    except (ValueError, RecursionError) as error:
        raise Failure(f"{name} is not JSON ({advice}): {error}") from None
    return value
