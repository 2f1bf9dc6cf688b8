"""Reading YAML or JSON without guessing at types, and finding the line of a value.

YAML's own guesses do harm here: a host named `007` would become 7, and `no` false.
"""

import contextlib
import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from placement.errors import Invalid, quoted
from placement.text.mistakes import Path

MOST_LEVELS = 100
# Keys count too. With the bound on a file's size, these keep a command under 1 GB of memory.
# Aliases let a short file stand for an endless one, so they count as what they stand for.
MOST_VALUES = 4_000_000
MOST_CHARACTERS = 64 * 2**20

# Finding lines reads the file again, and keeps a number for each value.
_MOST_VALUES_WITH_LINES = 500_000
_COUNTED_AT_ONCE = 2**20
# In JSON, a character that is not plain ASCII may be sent as two escapes of six.
_LONGEST_ESCAPE = 12

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_JSON_START = re.compile(r"\s*[{[]")
_NULLS = frozenset(("~", "null", "Null", "NULL"))
_QUOTE_IT = 'Put quotes around a value that starts with "!".'


class Items(list[Any]):
    """A list. Every scalar in a document is text, or None."""

    __slots__ = ("lines",)
    lines: list[int]
    """The line of each item, if lines were asked for."""


class Pairs(Items):
    """A mapping, as its keys and values in order. A key may repeat."""

    __slots__ = ()


def load(text: str, source: str, most: int = MOST_VALUES) -> Any:
    """`source` names the text in an error. `most` is the most keys and values."""
    if _has_more_values(text, most):
        raise Invalid(f"{source} has over {most:,} keys and values, or lines. Split it.")
    if _JSON_START.match(text):
        with contextlib.suppress(ValueError, RecursionError):  # YAML will take it, or say where.
            return json.loads(
                text, object_pairs_hook=Pairs, parse_int=str, parse_float=str, parse_constant=str
            )
    return _Builder(source, most).build(text)


def line_finder(text: str, spelt: Callable[[str], str]) -> Callable[[Path], int | None]:
    """Gives the line nearest to a path. Keys are compared as `spelt`."""
    document = None
    if not _has_more_values(text, _MOST_VALUES_WITH_LINES):
        with contextlib.suppress(Invalid):  # Some JSON is not YAML.
            document = _Builder("", MOST_VALUES, with_lines=True).build(text)

    def line_of(path: Path) -> int | None:
        node, line = document, None
        for key in path:
            if isinstance(node, Pairs):
                found = [n for n, (k, _) in enumerate(node) if spelt(k) == spelt(str(key))]
                if found:
                    node, line = node[found[-1]][1], node.lines[found[-1]]
                    continue
            elif isinstance(node, Items) and isinstance(key, int) and key < len(node):
                node, line = node[key], node.lines[key]
                continue
            if line:
                break
        return line

    return line_of


def _has_more_values(text: str, most: int) -> bool:
    """An estimate from the separators, which are far quicker to count than values are to parse."""
    values = lines = 0
    for start in range(0, len(text), _COUNTED_AT_ONCE):
        part = text[start : start + _COUNTED_AT_ONCE]
        values += sum(map(part.count, (",", ":", "[", "{", "- ")))
        lines += part.count("\n")
        if max(values, lines) > most:
            return True
    return False


class _Builder:
    def __init__(self, source: str, most: int, with_lines: bool = False) -> None:
        self._source, self._most, self._with_lines = source, most, with_lines
        self._values = self._characters = 0
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._events: Iterator[Any]

    def build(self, text: str) -> Any:
        self._events, documents = yaml.parse(text, _LOADER), []
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent) and (document := self._node(event, 0)):
                    documents.append(document)
                    if len(documents) > 1:
                        raise self._failure(event, "A second document starts. Join the two.")
        except yaml.MarkedYAMLError as error:
            raise self._syntax_failure(error, text) from None
        except yaml.YAMLError as error:
            raise Invalid(f"{self._source}: Not text: {' '.join(str(error).split())}") from None
        return documents[0] if documents else None

    def _node(self, event: Any, level: int) -> Any:
        values, characters = self._values, self._characters
        self._values += 1
        if type(event) is yaml.ScalarEvent:
            if node := self._scalar(event):
                is_plain = node.isascii() and node.isprintable()
                self._characters += len(node) * (1 if is_plain else _LONGEST_ESCAPE)
        elif type(event) is yaml.AliasEvent:
            node = self._alias(event)
        elif level == MOST_LEVELS:
            raise self._failure(event, f"Nested deeper than {MOST_LEVELS} levels.")
        elif type(event) is yaml.SequenceStartEvent:
            node = self._items(level + 1)
        else:
            node = self._pairs(level + 1)
        if self._values > self._most or self._characters > MOST_CHARACTERS:
            cause = "Aliases expand to" if type(event) is yaml.AliasEvent else "By here it has"
            most = f"{self._most:,} keys and values, or {MOST_CHARACTERS >> 20} MiB of text"
            raise self._failure(event, f"{cause} over {most}.")
        if event.anchor and type(event) is not yaml.AliasEvent:
            self._anchors[event.anchor] = node, self._values - values, self._characters - characters
        return node

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._failure(event, f"No anchor &{event.anchor} is complete by here.")
        node, values, characters = self._anchors[event.anchor]
        self._values += values
        self._characters += characters
        return node

    def _scalar(self, event: Any) -> Any:
        if event.tag and event.tag.startswith("!"):  # YAML takes an unquoted `!NAME` for a tag.
            if event.value:
                raise self._failure(event, _QUOTE_IT)
            return event.tag
        return None if event.value in _NULLS and not (event.style or event.tag) else event.value

    def _items(self, level: int) -> Items:
        items, lines = Items(), []
        while type(event := next(self._events)) is not yaml.SequenceEndEvent:
            lines.append(event.start_mark.line + 1)
            items.append(self._node(event, level))
        if self._with_lines:
            items.lines = lines
        return items

    def _pairs(self, level: int) -> Pairs:
        pairs, lines = Pairs(), []
        bases: list[Pairs] = []
        while type(event := next(self._events)) is not yaml.MappingEndEvent:
            key, value = self._node(event, level), self._node(next(self._events), level)
            if not isinstance(key, str):
                raise self._failure(event, "A key must be text.")
            if key != "<<":
                pairs.append((key, value))
                lines.append(event.start_mark.line + 1)
                continue
            merged = value if type(value) is Items else [value]
            if not all(isinstance(base, Pairs) for base in merged):
                raise self._failure(event, "Only mappings can be merged with <<.")
            bases += merged
        taken = {key for key, _ in pairs} if bases else set()
        for base in bases:
            for position, pair in enumerate(base):
                if pair[0] not in taken:
                    pairs.append(pair)
                    lines.append(base.lines[position] if self._with_lines else 0)
            taken.update(key for key, _ in base)
        if self._with_lines:
            pairs.lines = lines
        return pairs

    def _syntax_failure(self, error: yaml.MarkedYAMLError, text: str) -> Invalid:
        number, began = error.problem_mark.line if error.problem_mark else 0, error.context_mark
        starts = (match[0] for match in re.finditer(r"^.{0,1000}", text, re.MULTILINE))
        # The parser may read on for a line or two before it finds that something is wrong.
        around = list(itertools.islice(starts, max(number - 2, 0), number + 1)) or [""]
        line = around[-1]
        if re.match(r" *\t", line) and not _JSON_START.match(text):
            cause = "Indent with spaces, not tabs."
        elif any(each.lstrip().startswith(("//", "/*")) for each in around):
            cause = "A comment starts with #."
        elif "tag" in (error.context or ""):
            cause = _QUOTE_IT
        else:
            context = f", {error.context} from line {began.line + 1}" if began else ""
            cause = f"At {quoted(line.strip())}: {error.problem}{context}."
        return Invalid(f"{self._source}:{number + 1}: Not YAML or JSON. {cause}")

    def _failure(self, event: Any, message: str) -> Invalid:
        return Invalid(f"{self._source}:{event.start_mark.line + 1}: {message}")
