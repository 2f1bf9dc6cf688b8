"""Times and lengths of time, as people read and type them."""

import re
import time

_UNITS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SPELLINGS = {"hr": "hour", "min": "minute", "sec": "second"} | {u[0]: u for u in _UNITS}
_TYPED = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([a-z]+?)s?")


def shown_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def shown_duration(seconds: float) -> str:
    """Rounded down to a unit of which there are at least two: `36 hours`, `3 days`."""
    for unit in ("day", "hour", "minute"):
        if seconds >= 2 * _UNITS[unit]:
            return f"{int(seconds // _UNITS[unit])} {unit}s"
    return "1 second" if int(seconds) == 1 else f"{max(0, int(seconds))} seconds"


def parse_duration(text: str) -> int | None:
    """`90s`, `30m`, `24h`, `7 days`, in seconds. Only 0 needs no unit."""
    if text.strip() == "0":
        return 0
    match = _TYPED.fullmatch(text.strip().lower())
    if not match or match[0].endswith("ms"):
        return None
    unit = _UNITS.get(_SPELLINGS.get(match[2], match[2]))
    return unit and int(float(match[1]) * unit)
