"""Keeping Python's cycle collector out of a request that holds millions of objects."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused(worthwhile: bool = True) -> Iterator[None]:
    """Walking those objects would take a third of the time, and stop every other thread."""
    if worthwhile:
        gc.disable()
    try:
        yield
    finally:
        if worthwhile:
            gc.enable()
