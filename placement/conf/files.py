"""Reading a file that an operator wrote."""

from pathlib import Path

from placement.model.errors import SetupError
from placement.model.text import decoded


def read_text(path: str) -> str:
    try:
        return decoded(Path(path).read_bytes(), path)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
