"""Names written as ranges, as Slurm and pdsh write them: `r[1-2]-cn[01-20,25]`."""

import itertools
import math
import re
from collections.abc import Iterator

from placement.errors import quoted

_BRACKETS = re.compile(r"\[([^\[\]]*)\]")
_SHELL_RANGE = re.compile(r"\{\w+(?:\.\.|-)\w+\}")
_TWO_RANGES = re.compile(r"\]\s+[^\s\[]+\[")
_NUMBERS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_LETTERS = re.compile(r"([a-z])-([a-z])|([A-Z])-([A-Z])")


class NameRange:
    """Reading it is cheap however many names it has, so `count` can be checked first."""

    def __init__(self, text: str) -> None:
        """Raises a ValueError whose message is for the author."""
        if _SHELL_RANGE.search(text):  # It would be taken for the name of one host.
            raise ValueError(f"{quoted(text)} has a range in braces. Write it like [01-20].")
        if _TWO_RANGES.search(text):  # Slurm takes the space to separate them.
            raise ValueError(f"{quoted(text)} has a space between ranges. Give a list instead.")
        parts = _BRACKETS.split(text)
        self._literals = parts[::2]
        if any("[" in literal or "]" in literal for literal in self._literals):
            raise ValueError(f"{quoted(text)} has a bracket without its partner.")
        if any("," in literal for literal in self._literals):
            raise ValueError(f"{quoted(text)} has a comma outside brackets. Give a list instead.")
        self._brackets = [[_span(item.strip()) for item in part.split(",")] for part in parts[1::2]]
        self.count = math.prod(sum(len(span) for span, _ in spans) for spans in self._brackets)

    def __iter__(self) -> Iterator[str]:
        choices = (
            [format(number, spec) for span, spec in spans for number in span]
            for spans in self._brackets
        )
        for chosen in itertools.product(*choices):
            yield "".join(map(str.__add__, self._literals, (*chosen, "")))


def _span(item: str) -> tuple[range, str]:
    """Its numbers, and the format that writes one. Leading zeros set the width."""
    if match := _NUMBERS.fullmatch(item):
        span, spec = range(int(match[1]), int(match[2] or match[1]) + 1), f"0{len(match[1])}d"
    elif _LETTERS.fullmatch(item):
        span, spec = range(ord(item[0]), ord(item[2]) + 1), "c"
    elif len(item) == 1 and item.isalpha():
        span, spec = range(ord(item), ord(item) + 1), "c"
    else:
        raise ValueError(f"{quoted(f'[{item}]')} is not a range like [01-20], [1,3,5] or [a-d].")
    if not span:
        raise ValueError(f"{quoted(f'[{item}]')} runs backwards.")
    return span, spec
