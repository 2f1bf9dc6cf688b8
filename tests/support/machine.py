"""Programs, ports and processes of the machine that the tests run on."""

import contextlib
import glob
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import pytest

# Where the console scripts of the environment under test are.
SCRIPTS = Path(sys.executable).parent
PATIENCE_SECONDS = 120


def missing(what: str, remedy: str) -> NoReturn:
    """Skip a test for want of `what`. In CI, where everything is installed, fail it."""
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    stop(f"{what} is missing: {remedy}")


def isolate_environment(patch: pytest.MonkeyPatch, state_home: Path) -> None:
    """Keep the developer's own cloud and local service out of reach."""
    for name in list(os.environ):
        if name.startswith(("OS_", "PLACEMENT_")):
            patch.delenv(name)
    patch.setenv("XDG_STATE_HOME", str(state_home))


def find_program(name: str, package: str) -> str:
    """The path of a program, which Debian's `package` may have put outside PATH."""
    postgresql = sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)
    folders = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", *postgresql])
    return shutil.which(name, path=folders) or missing(name, f"apt-get install {package}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder, in memory if there is room. Unlike `tmp_path`, it can be given away."""
    roomy = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**31
    return tempfile.TemporaryDirectory(prefix="placement-test-", dir="/dev/shm" if roomy else None)


def unprivileged(account: str, folder: Path) -> dict[str, Any]:
    """Options for `run` and `daemon` that work in `folder`, as `account` if we are root."""
    if os.geteuid() != 0:
        return {"cwd": folder}
    entry = pwd.getpwnam(account)
    os.chown(folder, entry.pw_uid, entry.pw_gid)
    return {"cwd": folder, "user": entry.pw_uid, "group": entry.pw_gid}


def run(command: Sequence[Any], **options: Any) -> str:
    """The output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


@contextlib.contextmanager
def daemon(
    command: Sequence[Any],
    log: Path,
    is_ready: Callable[[], bool],
    stop: signal.Signals = signal.SIGTERM,
    **options: Any,
) -> Iterator[subprocess.Popen[bytes]]:
    """Keep a server running for a `with` block, which is entered once the server is ready."""
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.05)
        yield process
    finally:
        process.send_signal(stop)
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
