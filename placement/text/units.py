"""Numbers, amounts and lengths of time as people write them."""

import re
import time
from fractions import Fraction

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_WITH_UNIT = re.compile(r"([0-9_.,]{1,40}) *([A-Za-z/]{1,8})")
_SIZE = re.compile(r"([kmgtp])(i?b?)")
_RATE = re.compile(r"([kmgt])(?:bps|bit/s|b/s|bit)")
_SIZED_CLASS = re.compile(r".*_([KMGT])I?B")
_PREFIXES = "kmgtp"


def number(text: str) -> float:
    if not _NUMBER.fullmatch(digits := text.strip().replace("_", "")):
        raise ValueError("is not a number. Write it like 4096 or 1.5, with no unit or comma.")
    return float(digits)


def whole_number(text: str) -> int:
    _refuse_thousands(text)
    if not (value := number(text)).is_integer():
        raise ValueError("is not a whole number.")
    return int(value)


def amount(resource_class: str, text: str) -> int:
    """A number of the class's own units, or one with a unit: `512GiB`, `10Gbps`."""
    if not (match := _WITH_UNIT.fullmatch(text.strip())):
        return whole_number(text)
    if "," in match[1]:
        raise ValueError("has a comma. Write it like 1536GiB or 1.5TiB.")
    _refuse_thousands(match[1])
    value = Fraction(str(number(match[1]))) * _worth(resource_class, match[2])
    if value.denominator != 1:
        raise ValueError(f"is {float(value):,g} of {resource_class}, which must be a whole number.")
    return int(value)


def _worth(resource_class: str, unit: str) -> Fraction:
    """How many of the class's own units make one of these."""
    if resource_class.endswith("_KILOBIT_PER_SEC"):
        # A capital B would be bytes.
        if not (rate := _RATE.fullmatch(unit[0].lower() + unit[1:])):
            raise ValueError("has an unknown unit. Write kbps, Mbps or Gbps.")
        return Fraction(1000) ** _PREFIXES.index(rate[1])
    if not (own := _SIZED_CLASS.fullmatch(resource_class)):
        raise ValueError(f"has a unit, but {resource_class} is a count with no unit.")
    if not (size := _SIZE.fullmatch(unit.lower())):
        raise ValueError("has an unknown unit. Write MiB, GiB or TiB.")
    steps = _PREFIXES.index(size[1]) - _PREFIXES.index(own[1].lower())
    # Memory is always counted in powers of two. Disks are sold in powers of ten.
    if size[2] == "b" and steps and "MEM" not in resource_class:
        binary = f"{size[1].upper()}iB"
        raise ValueError(f"may count in 1000s or in 1024s. Write {binary}, or a plain number.")
    return Fraction(1024) ** steps


def _refuse_thousands(text: str) -> None:
    if _MAYBE_THOUSANDS.fullmatch(text.strip()):
        raise ValueError("may be thousands or a fraction. Write it without the point.")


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
