"""What the client raises."""

from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """Any failure of the client. `message` is a sentence for a person."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class NoServer(Error):
    """Neither the arguments nor the environment say which server to use."""


class Unauthenticated(Error):
    """The token is missing, wrong or expired."""


class Unreachable(Error):
    """The server or its database is away. A later try may succeed; a write may have been made."""


class Refusal(Error):
    """The server understood the call and said no, so nothing was written."""

    def __init__(self, status: int, error: Mapping[str, Any]) -> None:
        # In the standard API a stock sentence and a blank line may come first.
        detail = str(error.get("detail") or "").split("\n\n", 1)[-1].strip()
        super().__init__(detail or f"The server answered {status}.")
        self.status = status
        self.error = error
        """The whole error object of the reply."""
        self.code: str | None = error.get("code")
        """Such as `placement.claim.no_fit`. Match on this, and not on the message."""
        self.explanation: Mapping[str, Any] | None = error.get("explanation")
        """Why a request does not fit, in the form that `explain` returns."""


class LeaseLost(Error):
    """A lease ended while it was in use, so its capacity may be someone else's."""
