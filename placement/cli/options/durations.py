"""Lengths of time as options."""

import re

from placement.model.durations import parse_duration

_LONGEST = 366 * 86400


def duration(text: str) -> int:
    """An age, in seconds. It needs its unit: `--min-age 24` must not free what is 24 s old."""
    seconds = parse_duration(text)
    if seconds is None:
        raise ValueError(f"{text!r} is not like 90s, 30m, 24h or 7d.")
    return seconds


def period(text: str) -> float:
    """A time to wait or to hold, in seconds, which are also the unit of a bare number."""
    seconds = float(text) if re.fullmatch(r"[0-9]*\.?[0-9]+", text) else duration(text)
    if not 0 < seconds <= _LONGEST:
        raise ValueError(f"{text!r} is not above 0 and at most 366 days.")
    return seconds


def whole_period(text: str) -> int:
    seconds = period(text)
    if seconds != int(seconds):
        raise ValueError(f"{text!r} is not a whole number of seconds.")
    return int(seconds)
