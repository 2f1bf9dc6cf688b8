"""Several API hosts behind one client, whose workers are killed as they go."""

import contextlib
import http.client
import itertools
import os
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tests.support.cloud import Cloud, Reply
from tests.support.racing import race
from tests.support.services import Server


class Fleet(Cloud):
    """Takes its members in turn, and repeats a request whose answer was lost."""

    def __init__(self, members: Sequence[Cloud], database_url: str, kill_every: int = 9) -> None:
        """During a `race`, a server loses a worker before one request in `kill_every`."""
        super().__init__()
        self._kill_every = kill_every
        self.database_url, self._members, self._sent = database_url, members, itertools.count(1)
        self.killing, self.kills = False, 0

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        while True:
            number = next(self._sent)
            member = self._members[number % len(self._members)]
            if self.killing and isinstance(member, Server) and number % self._kill_every == 0:
                self._kill_a_worker(member)
            with contextlib.suppress(
                ConnectionResetError, BrokenPipeError, http.client.HTTPException
            ):
                return member.send(method, path, headers, body)

    def race(self, *calls: Callable[[], Any]) -> list[Any]:
        self.killing = True
        try:
            return race(*calls)
        finally:
            self.killing = False

    def _kill_a_worker(self, server: Server) -> None:
        workers = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        with contextlib.suppress(ProcessLookupError, IndexError):
            os.kill(int(workers[0]), signal.SIGKILL)
            self.kills += 1
