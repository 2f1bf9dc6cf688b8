"""Who is behind the work in hand, for the history."""

from contextvars import ContextVar
from typing import NamedTuple


class Author(NamedTuple):
    user_id: str | None = None
    request_id: str | None = None
    global_request_id: str | None = None


NOBODY = Author()

current_author: ContextVar[Author] = ContextVar("current_author", default=NOBODY)
