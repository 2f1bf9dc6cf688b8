"""Reading a JSON file that another command printed."""

import json
from typing import IO, Any

from placement.cli.display import Failure
from placement.text.spelling import decoded


def name_of(file: IO[bytes]) -> str:
    return getattr(file, "name", "<stdin>")


def read_json(file: IO[bytes], most_bytes: int, printed_by: str) -> Any:
    """`printed_by` tells the user how to get a good file."""
    name, content = name_of(file), file.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise Failure(f"{name} is over {most_bytes} bytes, which is too large (use {printed_by}).")
    try:
        # Only a name or a description can be in a legacy encoding.
        value = json.loads(decoded(content, name, strict=False))
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise Failure(f"{name} is not JSON (use {printed_by}): {error}") from None
    return value
