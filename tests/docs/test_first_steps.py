"""The commands of the README and the tutorial, taken from the pages and run in a shell."""

import contextlib
import doctest
import json
import os
import re
import shlex
import subprocess
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.support import machine
from tests.support.services import RemoteCloud

ROOT = Path(__file__).parents[2]
USUAL_PORT = "8778"

_BLOCK = re.compile(
    r"(?:^\.\. code-block:: (?P<language>\w+)|::)\n(?: +:caption: (?P<caption>.+)\n)?\n"
    r"(?P<text>(?: +.*\n|\n)+)",
    re.MULTILINE,
)
# A line, with those that follow a backslash or a pipe.
_COMMAND = r"((?:.*[\\|]\n)*.+)\n"
_VARYING = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:]{8}Z")


class Block(NamedTuple):
    language: str | None
    caption: str | None
    text: str


class Outcome(NamedTuple):
    output: str
    status: int


def blocks(page: str) -> list[Block]:
    found = _BLOCK.finditer((ROOT / page).read_text("utf-8"))
    return [Block(*m.group(1, 2), textwrap.dedent(m["text"]).strip() + "\n") for m in found]


class Terminal:
    """A reader's, in a home of its own, and with a free port in place of the usual one."""

    def __init__(self, home: Path) -> None:
        machine.find_program("curl", "curl")
        self.port, self.log = str(machine.free_port()), home / "serve.log"
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        path = f"{machine.SCRIPTS}{os.pathsep}{env['PATH']}"
        self._place = {"cwd": home, "env": env | {"HOME": str(home), "PATH": path, "no_proxy": "*"}}

    @contextlib.contextmanager
    def serving(self, command: str) -> Iterator[None]:
        words = [*shlex.split(command), "--port", self.port]
        service = RemoteCloud(f"http://127.0.0.1:{self.port}")
        with machine.daemon(words, self.log, service.answers, **self._place) as process:
            yield
        assert process.returncode == 0

    def run(self, commands: Sequence[str]) -> list[Outcome]:
        """In one shell, so that variables and `$?` carry over."""
        report = '\nstatus=$?; printf "\\0%s\\0" $status; (exit $status)\n'
        script = "".join(command + report for command in commands)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script.replace(f":{USUAL_PORT}", f":{self.port}")],
            capture_output=True,
            encoding="utf-8",
            timeout=machine.PATIENCE_SECONDS * len(commands),
            **self._place,
        )
        assert "Error" not in done.stderr
        parts = done.stdout.split("\0")
        return [Outcome(*pair) for pair in zip(parts[:-1:2], map(int, parts[1::2]), strict=True)]


def reads_as(shown: str, printed: str) -> bool:
    """`...` stands for any text, and UUIDs and times may differ."""
    shown, printed = (_VARYING.sub("*", text).strip() for text in (shown, printed))
    return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)


def test_the_readme_starts_a_demo_that_prints_what_it_shows(tmp_path: Path) -> None:
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/bin").symlink_to(machine.SCRIPTS)
    run, _test, example, curl = blocks("README.rst")
    _, *parts = re.split(rf"^\$ {_COMMAND}", example.text, flags=re.MULTILINE)
    terminal = Terminal(tmp_path)

    with terminal.serving(run.text.split("&&")[-1]):
        explanation, plan, candidates = terminal.run([*parts[::2], curl.text])

    assert f"http://127.0.0.1:{terminal.port}/dashboard/" in terminal.log.read_text()
    assert (explanation.status, plan.status, candidates.status) == (1, 0, 0)
    for shown, outcome in zip(parts[1::2], (explanation, plan), strict=True):
        assert reads_as(shown, outcome.output), outcome.output
    assert len(json.loads(candidates.output)["allocation_requests"]) == 1


def test_the_tutorial_prints_what_it_shows(tmp_path: Path) -> None:
    serve, *others = blocks("docs/tutorial.rst")
    steps = []
    for block in others:
        if block.caption:
            (tmp_path / block.caption).write_text(block.text)
        else:
            assert block.language == "console"
            _, *parts = re.split(rf"^\$ {_COMMAND}", block.text, flags=re.MULTILINE)
            steps += zip(parts[::2], parts[1::2], strict=True)
    commands, terminal = [command for command, _ in steps], Terminal(tmp_path)

    with terminal.serving(serve.text):
        outcomes = terminal.run(commands)

    assert len(steps) == (ROOT / "docs/tutorial.rst").read_text("utf-8").count("   $ ")
    for (command, shown), outcome, following in zip(
        steps, outcomes, [*commands[1:], None], strict=True
    ):
        assert reads_as(shown, outcome.output), f"{command} printed:\n{outcome.output}"
        assert outcome.status == 0 or following == "echo $?", command
