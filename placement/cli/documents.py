"""Reading YAML or JSON without guessing at types, and finding the line of a value.

YAML's own guesses do harm here: a host named `007` would become 7, and `no` false.
"""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from placement.cli.failure import Failure
from placement.model.errors import quoted
from placement.model.mistakes import Path

MOST_LEVELS = 100
# Aliases let a short file stand for an endless one.
MOST_VALUES = 10_000_000

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset(("~", "null", "Null", "NULL"))
_QUOTE_IT = 'Put quotes around a value that starts with "!".'


class Items(list[Any]):
    """A list. Every scalar in a document is text, or None."""

    lines: list[int]


class Pairs(Items):
    """A mapping, as its keys and values in order. A key may repeat."""


def load(text: str, source: str) -> Any:
    if text.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):  # YAML will take it, or say where.
            return json.loads(
                text, object_pairs_hook=Pairs, parse_int=str, parse_float=str, parse_constant=str
            )
    return _Builder(source).build(text)


def line_finder(text: str, spelt: Callable[[str], str]) -> Callable[[Path], int | None]:
    """Gives the line nearest to a path. Keys are compared as `spelt`."""
    try:
        document = _Builder("").build(text)
    except Failure:  # Some JSON is not YAML.
        document = None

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


class _Builder:
    def __init__(self, source: str) -> None:
        self._source, self._values = source, 0
        self._anchors: dict[str, tuple[Any, int]] = {}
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
            raise Failure(f"{self._source}: Not text: {' '.join(str(error).split())}") from None
        return documents[0] if documents else None

    def _node(self, event: Any, level: int) -> Any:
        counted = self._values
        self._values += 1
        if type(event) is yaml.ScalarEvent:
            node = self._scalar(event)
        elif type(event) is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise self._failure(event, f"No anchor &{event.anchor} is complete by here.")
            node, size = self._anchors[event.anchor]
            self._values += size
            if self._values > MOST_VALUES:
                raise self._failure(event, f"Aliases expand to over {MOST_VALUES:,} values.")
            return node
        elif level == MOST_LEVELS:
            raise self._failure(event, f"Nested deeper than {MOST_LEVELS} levels.")
        elif type(event) is yaml.SequenceStartEvent:
            node = self._items(level + 1)
        else:
            node = self._pairs(level + 1)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - counted
        return node

    def _scalar(self, event: Any) -> Any:
        if event.tag and event.tag.startswith("!"):  # YAML takes an unquoted `!NAME` for a tag.
            if event.value:
                raise self._failure(event, _QUOTE_IT)
            return event.tag
        return None if event.value in _NULLS and not (event.style or event.tag) else event.value

    def _items(self, level: int) -> Items:
        items = Items()
        items.lines = []
        while type(event := next(self._events)) is not yaml.SequenceEndEvent:
            items.lines.append(event.start_mark.line + 1)
            items.append(self._node(event, level))
        return items

    def _pairs(self, level: int) -> Pairs:
        pairs = Pairs()
        pairs.lines = []
        bases: list[Pairs] = []
        while type(event := next(self._events)) is not yaml.MappingEndEvent:
            key, value = self._node(event, level), self._node(next(self._events), level)
            if not isinstance(key, str):
                raise self._failure(event, "A key must be text.")
            if key != "<<":
                pairs.append((key, value))
                pairs.lines.append(event.start_mark.line + 1)
                continue
            bases += value if type(value) is Items else [value]
            if not all(isinstance(base, Pairs) for base in bases):
                raise self._failure(event, "Only mappings can be merged with <<.")
        taken = {key for key, _ in pairs} if bases else set()
        for base in bases:
            for pair, line in zip(base, base.lines, strict=True):
                if pair[0] not in taken:
                    pairs.append(pair)
                    pairs.lines.append(line)
            taken.update(key for key, _ in base)
        return pairs

    def _syntax_failure(self, error: yaml.MarkedYAMLError, text: str) -> Failure:
        number, began = error.problem_mark.line if error.problem_mark else 0, error.context_mark
        lines = [*text.split("\n", number + 1), ""]
        before, line = lines[max(number - 1, 0)], lines[min(number, len(lines) - 1)]
        if re.match(r" *\t", line) and not text.lstrip().startswith(("{", "[")):
            cause = "Indent with spaces, not tabs."
        elif any(each.lstrip().startswith(("//", "/*")) for each in (before, line)):
            cause = "A comment starts with #."
        elif "tag" in (error.context or ""):
            cause = _QUOTE_IT
        else:
            context = f", {error.context} from line {began.line + 1}" if began else ""
            cause = f"At {quoted(line.strip())}: {error.problem}{context}."
        return Failure(f"{self._source}:{number + 1}: Not YAML or JSON. {cause}")

    def _failure(self, event: Any, message: str) -> Failure:
        return Failure(f"{self._source}:{event.start_mark.line + 1}: {message}")
