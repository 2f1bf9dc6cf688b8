"""How a client finds a `placement serve` that the same user runs on this machine."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from placement.client.errors import Error


class LocalServer(NamedTuple):
    url: str
    token_file: str | None
    pid: int

    def token(self) -> str:
        """Without a token file the server checks none, and takes `admin` for an administrator."""
        if not self.token_file:
            return "admin"
        try:
            return Path(self.token_file).read_text("utf-8-sig").strip()
        except (OSError, UnicodeError) as error:
            raise Error(f"Cannot read the local server's token: {error}") from None


def default_data_dir() -> Path:
    return _home("XDG_DATA_HOME", ".local/share")


@contextlib.contextmanager
def announced(server: LocalServer) -> Iterator[None]:
    note = _notes() / f"{server.pid}.json"
    # A service account may have no home. Its commands then need --url.
    with contextlib.suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        note.write_text(json.dumps(server._asdict()))
    try:
        yield
    finally:
        if os.getpid() == server.pid:  # Workers are forked inside, and leave through here too.
            with contextlib.suppress(OSError):
                note.unlink()


def running_servers() -> list[LocalServer]:
    found = []
    for note in sorted(_notes().glob("*.json")):
        with contextlib.suppress(OSError, ValueError, TypeError):
            server = LocalServer(**json.loads(note.read_text()))
            # If the server has died, its token must not go to whatever has its port now.
            os.kill(server.pid, 0)
            found.append(server)
    return found


def _notes() -> Path:
    return _home("XDG_STATE_HOME", ".local/state") / "servers"


def _home(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual, "placement")
