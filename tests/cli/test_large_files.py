"""Every kind of file that a command reads is refused past its limits, under a cap on memory."""

import os
import subprocess

import pytest

from tests.support import machine
from tests.support.reading import serving

pytestmark = pytest.mark.system

CAP_KB = 1_000_000
DOUBLING = "a0: &a0 {x: y}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)
FILES = {
    "endless": None,
    "nested": "[" * 300_000,
    "many values": "[" + "{}," * 10_000_000,
    "many lines": "\n" * 30_000_000 + "]",
    "aliases of lists": "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
    "aliases of text": "- {name: a, traits: [&a " + "x" * 60_000 + ", *a" * 60_000 + "]}",
    "merges": DOUBLING + "<<: *a60\n",
}


def capped(*command: object, env=None) -> subprocess.CompletedProcess:
    program, *arguments = map(str, command)
    script = f'ulimit -d {CAP_KB}; exec "$@"'
    return subprocess.run(
        ["sh", "-c", script, "sh", machine.SCRIPTS / program, *arguments],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=machine.PATIENCE_SECONDS,
    )


def saved(kind: str, folder) -> str:
    if FILES[kind] is None:
        return "/dev/zero"
    (folder / "input").write_text(FILES[kind])
    return str(folder / "input")


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("command", ["apply", "fit --flavor", "audit --live-consumers"])
def test_a_command_refuses_it_with_status_2(sqlite_cloud, tmp_path, command, kind) -> None:
    with serving(sqlite_cloud) as env:
        done = capped("placement", *command.split(), saved(kind, tmp_path), env=env)

    assert (done.returncode, done.stderr[:7]) == (2, "Error: "), done.stderr[-500:]
