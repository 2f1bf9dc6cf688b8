"""Amounts, times and lengths of time as options."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

import click

from placement.model.claim import LONGEST_TTL
from placement.text import units
from placement.text.units import parse_duration

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_AND_TIME = re.compile(
    r"(?:(?:next )?(?P<day>[a-z]{3,9}|\d{4}-\d\d-\d\d)(?: at |,? |t))?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>am|pm)? ?(?P<utc>utc|gmt|z)?"
)


def by_class(given: Iterable[str], option: str) -> dict[str, str]:
    """What was typed for each class. One value may have several, between commas."""
    typed: dict[str, str] = {}
    for item in (item for value in given for item in value.split(",")):
        if not (match := re.fullmatch(r"\s*(\w+)\s*[=:](.+)", item)):
            raise click.BadParameter(f"{item!r} is not CLASS=N.", param_hint=option)
        if match[1].upper() in typed:
            raise click.BadParameter(f"{match[1]} is given twice.", param_hint=option)
        typed[match[1].upper()] = match[2].strip()
    return typed


def amount(resource_class: str, text: str, option: str) -> int:
    """Digits, or a number with a unit: `4096`, `1.5GiB`."""
    if not re.fullmatch(r"[0-9][0-9.]* *[A-Za-z/]+|[0-9]+", text):
        raise click.BadParameter(f"'{resource_class}={text}' is not CLASS=N.", param_hint=option)
    try:
        return units.amount(resource_class, text)
    except ValueError as error:
        raise click.BadParameter(f"{text!r} {error}", param_hint=option) from None


def duration(text: str) -> int:
    """An age, in seconds. It needs its unit: `--min-age 24` must not free what is 24 s old."""
    seconds = parse_duration(text)
    if seconds is None:
        raise ValueError(f"{text!r} is not like 90s, 30m, 24h or 7d.")
    return seconds


def period(text: str) -> float:
    """A time to wait or to hold, in seconds, which are also the unit of a bare number."""
    seconds = float(text) if re.fullmatch(r"[0-9]*\.?[0-9]+", text) else duration(text)
    if not 0 < seconds <= LONGEST_TTL:
        raise ValueError(f"{text!r} is not above 0 and at most 366 days.")
    return seconds


def whole_period(text: str) -> int:
    seconds = period(text)
    if seconds != int(seconds):
        raise ValueError(f"{text!r} is not a whole number of seconds.")
    return int(seconds)


def start_time(text: str) -> str:
    """`earliest`, or a time in the API's spelling. One without a zone is in this machine's."""
    typed = " ".join(text.lower().split())
    if typed == "earliest":
        return typed
    if typed.startswith(("+", "in ")):
        later = timedelta(seconds=duration(typed.removeprefix("+").removeprefix("in ")))
        return (datetime.now(UTC) + later).isoformat(timespec="seconds")
    try:
        found = _spoken_time(typed) or datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise ValueError(
            f"{text!r} is not like '2027-01-05 09:00', '2027-01-05T09:00+01:00', 'tuesday 9:00', "
            "'tomorrow 9am', 'in 2h' or 'earliest'."
        ) from None
    return found.astimezone().isoformat(timespec="seconds")


def local_time(shown: str) -> str:
    """A time of a reply in this machine's zone: `Tue 2027-01-05 10:00:00 CET`."""
    return datetime.fromisoformat(shown).astimezone().strftime("%a %Y-%m-%d %H:%M:%S %Z")


def _spoken_time(typed: str) -> datetime | None:
    """A time of day or a weekday alone means the next one."""
    if not (match := _DAY_AND_TIME.fullmatch(typed)) or not (match["minute"] or match["half"]):
        return None
    hour, day = int(match["hour"]), match["day"]
    if match["half"]:
        hour = datetime.strptime(f"{hour} {match['half']}", "%I %p").hour
    now = datetime.now(UTC if match["utc"] else None)
    found = now.replace(hour=hour, minute=int(match["minute"] or 0), second=0, microsecond=0)
    if not day:
        return found if found > now else found + timedelta(days=1)
    if day in ("today", "tomorrow"):
        return found + timedelta(days=day == "tomorrow")
    for number, weekday in enumerate(_WEEKDAYS):
        if weekday.startswith(day):
            days = (number - now.weekday()) % 7
            is_past = not days and (found <= now or typed.startswith("next"))
            return found + timedelta(days=7 if is_past else days)
    return datetime.combine(date.fromisoformat(day), found.timetz())
