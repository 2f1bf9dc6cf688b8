"""From a file as people write it to the body of an apply.

Only spelling and types are settled here. The server judges the rest, and names places by path.
"""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from placement.cli import documents
from placement.cli.display import harmless
from placement.cli.documents import Pairs
from placement.cli.failure import Failure
from placement.model.errors import quoted
from placement.model.mistakes import MOST_MISTAKES, Path, shown_path

Converter = Callable[[Any, Path], Any]

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # From a copy out of Markdown.
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_OMITTED = object()


class ApplyFile:
    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = _FENCE.sub("", text), source
        self.mistakes: list[tuple[Path, str]] = []
        """Those that the server cannot see. `body` leaves out what they concern."""
        document = documents.load(self._text, source)
        if not document:
            raise Failure(f"{source} is empty, so nothing was applied.")
        if not isinstance(document, list):
            raise Failure(f"{source} should start with `providers:`, and not {quoted(document)}.")
        if not isinstance(document, Pairs):
            document = Pairs([("providers", document)])
        self.body: dict[str, Any] = self._converter()(document, ())

    def refusal(self, from_server: Iterable[Mapping[str, Any]]) -> Failure:
        """Every mistake, by line."""
        found = list(self.mistakes)
        for mistake in from_server:
            path = tuple(mistake["path"])
            if not any(known[: len(path)] == path for known, _ in self.mistakes):
                found.append((path, mistake["message"]))
        line_of = documents.line_finder(self._text, _key)
        located = sorted(((line_of(p), p, text) for p, text in found), key=lambda m: m[0] or 0)
        lines = [
            harmless(f"{self._source}{f':{line}' if line else ''}: {shown_path(path)}: {text}")
            for line, path, text in located
        ]
        more = " or more" if len(found) >= MOST_MISTAKES else ""
        count = f"{len(found)} mistake{'s' * (len(found) > 1)}{more}"
        return Failure("\n".join([f"Nothing was applied: {count}.", *lines]))

    def _converter(self) -> Converter:
        def record(**fields: Converter) -> Converter:
            return functools.partial(self._mapping, _key, fields, self._unread)

        def each(item: Converter) -> Converter:
            return functools.partial(self._list, item)

        text, name, whole = self._scalar(str), self._scalar(_name), self._scalar(_whole)
        uuid, truth = self._scalar(str.strip), self._scalar(_truth)
        fields = record(
            **dict.fromkeys(("total", "reserved", "min_unit", "max_unit", "step_size"), whole),
            allocation_ratio=self._scalar(_number),
        )

        def inventory(value: Any, path: Path) -> Any:
            return (fields if isinstance(value, Pairs) else whole)(value, path)

        provider: Converter = record(
            name=text,
            uuid=uuid,
            parent=text,
            generation=whole,
            absent=truth,
            inventories=functools.partial(self._mapping, _name, {}, inventory),
            traits=each(name),
            aggregates=each(uuid),
            shares_with=each(text),
            children=each(lambda value, path: provider(value, path)),
        )
        pin = record(consumer=uuid, resource_class=name, provider=text)
        return record(providers=each(provider), pins=each(pin), dry_run=truth)

    def _mapping(
        self,
        spelt: Callable[[str], str],
        known: Mapping[str, Converter],
        other: Converter,
        value: Any,
        path: Path,
    ) -> Any:
        if not isinstance(value, Pairs):
            return self._unread(value, path) if value else {}
        if len(path) > documents.MOST_LEVELS:
            raise Failure(f"{self._source} is nested deeper than {documents.MOST_LEVELS} levels.")
        found = {}
        for given, item in value:
            if (key := spelt(given)) in found:
                self._note((*path, key), "This key is given twice.")
            else:
                found[key] = known.get(key, other)(item, (*path, key))
        return {key: item for key, item in found.items() if item is not _OMITTED}

    def _list(self, convert: Converter, value: Any, path: Path) -> list[Any]:
        """One item may stand for a list of one."""
        if isinstance(value, Pairs) or not isinstance(value, list):
            value = [value] if value else []
        items = (convert(item, (*path, position)) for position, item in enumerate(value))
        return [None if item is _OMITTED else item for item in items]

    def _scalar(self, parse: Callable[[str], object]) -> Converter:
        def convert(value: Any, path: Path) -> Any:
            if not isinstance(value, str):
                return self._unread(value, path)
            # YAML would make it null, and a script's empty variable would remove an inventory.
            if not value:
                return self._note(path, "The value is missing. If null is meant, write null.")
            try:
                return parse(value)
            except ValueError as error:
                return self._note(path, f"{quoted(value)} {error}")

        return convert

    def _unread(self, value: Any, path: Path) -> Any:
        """Enough of a misplaced value for the server to judge it."""
        return {} if isinstance(value, Pairs) else [] if isinstance(value, list) else value

    def _note(self, path: Path, message: str) -> object:
        if len(self.mistakes) < MOST_MISTAKES:
            self.mistakes.append((path, message))
        return _OMITTED


def _key(text: str) -> str:
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def _name(text: str) -> str:
    return text.strip().upper()


def _truth(text: str) -> bool:
    if (truth := _TRUTHS.get(text.strip().lower())) is None:
        raise ValueError("is neither true nor false.")
    return truth


def _number(text: str) -> float:
    if not _NUMBER.fullmatch(digits := text.strip().replace("_", "")):
        raise ValueError("is not a number. Write it like 4096 or 1.5, with no unit or comma.")
    return float(digits)


def _whole(text: str) -> int:
    if _MAYBE_THOUSANDS.fullmatch(text.strip()):
        raise ValueError("may be thousands or a fraction. Write it without the point.")
    if not (number := _number(text)).is_integer():
        raise ValueError("is not a whole number.")
    return int(number)
