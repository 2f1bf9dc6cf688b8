"""Running the operator's program, without a shell, so that it never outlives the roll.

This file is also a script: the guard. It starts the program in a session of its own, and ends that
whole session when its standard input closes, as it does even if the roll is killed. Otherwise the
next run could start a second copy beside the first.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

_SECONDS_TO_END = 10


class Program:
    def __init__(self, words: Sequence[str], timeout: float, show: Callable[[str], None]) -> None:
        """`show` is given each line that it prints, from another thread."""
        self._timeout, self._deadline = timeout, time.monotonic() + timeout
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )
        self._relay = threading.Thread(target=self._pass_on, args=[show], daemon=True)
        self._relay.start()
        self.failure: str | None = None

    def has_ended(self) -> bool:
        """If so, `failure` says whether it has failed."""
        if self._guard.poll() is None:
            if time.monotonic() < self._deadline:
                return False
            self.failure = f"Its program was ended after {self._timeout:g} s: see --timeout."
        elif status := self._guard.returncode:
            self.failure = f"Its program exited with {status}."
        self.end()
        return True

    def end(self) -> None:
        assert self._guard.stdin
        self._guard.stdin.close()
        self._guard.wait()
        # What it has left in the background, such as a shared SSH connection, may keep the pipe.
        self._relay.join(0.5)

    def _pass_on(self, show: Callable[[str], None]) -> None:
        assert self._guard.stdout
        with self._guard.stdout as lines:
            for line in lines:
                show(line.rstrip("\n"))


def _guard(words: Sequence[str]) -> int:
    try:
        program = subprocess.Popen(words, stdin=subprocess.DEVNULL)
    except OSError as error:
        print(f"Cannot run {words[0]}: {error.strerror}")
        return 127
    is_ending = threading.Event()

    def end_with_the_roll() -> None:
        os.read(0, 1)
        is_ending.set()
        os.killpg(0, signal.SIGTERM)
        time.sleep(_SECONDS_TO_END)
        os.killpg(0, signal.SIGKILL)

    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=end_with_the_roll, daemon=True).start()
    status = program.wait()
    if is_ending.is_set():
        os.killpg(0, signal.SIGKILL)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_guard(sys.argv[1:]))
