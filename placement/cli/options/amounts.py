"""`CLASS=N` on a command line."""

import re
from collections.abc import Iterable

import click

from placement.model import units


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
