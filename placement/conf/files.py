"""Reading a file that an operator wrote, and a place for our own."""

import os
import tempfile
from pathlib import Path

from placement.errors import SetupError
from placement.text.spelling import decoded

# Real ones have some tens of kB.
MOST_BYTES = 2 * 2**20


def read_text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise SetupError(f"{path} is larger than {MOST_BYTES >> 20} MiB. Is it the right file?")
    return decoded(data, path)


def scratch_folder() -> Path:
    """In memory if possible. A container that has no writable disk still has that."""
    return Path("/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir())
