"""Reading a file that an operator wrote, and a place for our own."""

import os
import tempfile
from pathlib import Path

from placement.model.errors import SetupError
from placement.model.text import decoded


def read_text(path: str) -> str:
    try:
        return decoded(Path(path).read_bytes(), path)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None


def scratch_folder() -> Path:
    """In memory if possible. A container that has no writable disk still has that."""
    return Path("/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir())
