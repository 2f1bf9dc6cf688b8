"""Keeping what callers send from acting on a terminal, or from forging a line of the log."""

import logging
import traceback
from typing import Any

from oslo_context.context import RequestContext

from placement.text.spelling import printable


class Caller(RequestContext):
    """oslo.log puts the caller's names at the start of each line."""

    def get_logging_values(self) -> dict[str, Any]:
        values = super().get_logging_values().items()
        return {key: printable(value) if type(value) is str else value for key, value in values}


def escape_message(record: logging.LogRecord) -> bool:
    """A filter for handlers. It leaves the format alone, which may have colours of its own."""
    try:
        message = record.getMessage()
    except (TypeError, ValueError):  # The handler reports a faulty call, and must not raise.
        return True
    if not message.isprintable():
        record.msg, record.args = printable(message), ()
    if record.exc_info and (error := record.exc_info[1]):
        lines = "".join(traceback.format_exception(error)).split("\n")
        if not all(map(str.isprintable, lines)):
            record.msg, record.args = printable("\n".join([message, *lines])), ()
            record.exc_info = record.exc_text = None
    return True
