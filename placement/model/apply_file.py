"""From a file as people write it to the body of an apply, or of a what-if.

Only spelling and types are settled here. The server judges the rest, and names places by path.
"""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from placement.errors import Invalid, quoted
from placement.model.declaration import MOST_ADDITIONS, MOST_PROVIDERS
from placement.model.selection import as_required
from placement.text import documents, units
from placement.text.documents import Pairs
from placement.text.mistakes import MOST_MISTAKES, Path, headline, shown_path
from placement.text.spelling import printable

Converter = Callable[[Any, Path], Any]

_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # From a copy out of Markdown.
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MOST_ENTRIES = {
    "providers": MOST_PROVIDERS,
    "aggregates": MOST_PROVIDERS,
    "pins": 500_000,
    "add": MOST_ADDITIONS,
}
_OMITTED = object()


class ApplyFile:
    def __init__(self, text: str, source: str, most_values: int = documents.MOST_VALUES) -> None:
        self._text, self._source = _FENCE.sub("", text), source
        self.mistakes: list[tuple[Path, str]] = []
        """Those that the server cannot see. `body` leaves out what they concern."""
        document = documents.load(self._text, source, most_values)
        if not document:
            raise Invalid(f"{source} is empty, so nothing was applied.")
        if not isinstance(document, list):
            raise Invalid(f"{source} should start with `providers:`, and not {quoted(document)}.")
        if not isinstance(document, Pairs):
            document = Pairs([("providers", document)])
        if _is_novas(document):
            raise Invalid(
                f"{source} is in the format of Nova's provider.yaml, which nova-compute applies "
                "itself: put it in its provider_config_location."
            )
        self._entries: Counter[str | int] = Counter()
        self.body: dict[str, Any] = self._converter()(document, ())

    def refusal(self, from_server: Iterable[Mapping[str, Any]]) -> Invalid:
        """Every mistake, by line."""
        found = list(self.mistakes)
        for mistake in from_server:
            path = tuple(mistake["path"])
            if not any(known[: len(path)] == path for known, _ in self.mistakes):
                found.append((path, mistake["message"]))
        line_of = documents.line_finder(self._text, _key)
        located = sorted(((line_of(p), p, text) for p, text in found), key=lambda m: m[0] or 0)
        lines = [
            printable(f"{self._source}{f':{line}' if line else ''}: {shown_path(path)}: {text}")
            for line, path, text in located
        ]
        return Invalid(
            "\n".join([headline(len(found)), *lines]),
            "apply.invalid",
            mistakes=[
                {"path": path, "message": text, "line": line} for line, path, text in located
            ],
        )

    def _converter(self) -> Converter:
        def record(**fields: Converter) -> Converter:
            return functools.partial(self._mapping, _key, fields, self._unread)

        def each(item: Converter) -> Converter:
            return functools.partial(self._list, item)

        text, name, whole = self._scalar(str), self._scalar(_name), self._scalar(units.whole_number)
        trimmed, truth = self._scalar(str.strip), self._scalar(_truth)

        @functools.lru_cache(maxsize=1024)
        def inventory_of(resource_class: str) -> tuple[Converter, Converter]:
            amount = self._scalar(functools.partial(units.amount, resource_class))
            amounts = ("total", "reserved", "min_unit", "max_unit", "step_size")
            ratio = self._scalar(units.number)
            return amount, record(**dict.fromkeys(amounts, amount), allocation_ratio=ratio)

        def inventory(value: Any, path: Path) -> Any:
            total, fields = inventory_of(str(path[-1]))
            return (fields if isinstance(value, Pairs) else total)(value, path)

        def counted(entry: Converter) -> Converter:
            return functools.partial(self._counted, entry)

        def filled(item: Converter) -> Converter:
            """A script's empty variable must not drop a part of a selection."""
            return lambda value, path: (text if value == "" else each(item))(value, path)

        def names(value: Any, path: Path) -> Any:
            return (trimmed if isinstance(value, str) else each(trimmed))(value, path)

        condition = self._scalar(as_required)
        provider: Converter = record(
            name=text,
            names=names,
            select=record(
                hosts=filled(trimmed), member_of=filled(trimmed), traits=filled(condition)
            ),
            like=text,
            uuid=trimmed,
            parent=text,
            generation=whole,
            absent=truth,
            inventories=functools.partial(self._mapping, _name, {}, inventory),
            traits=each(name),
            aggregates=each(trimmed),
            shares_with=each(text),
            children=each(counted(lambda value, path: provider(value, path))),
        )
        aggregate = record(name=trimmed, names=names, uuid=trimmed, kind=trimmed, absent=truth)
        pin = record(consumer=trimmed, resource_class=name, provider=text)
        specs = functools.partial(self._mapping, str.strip, {}, text)
        sizes = dict.fromkeys(("vcpus", "ram", "disk", "ephemeral", "swap"), whole)
        spelt_out = record(**sizes, extra_specs=specs, properties=specs)

        def flavor(value: Any, path: Path) -> Any:
            return (spelt_out if isinstance(value, Pairs) else trimmed)(value, path)

        addition = record(flavor=flavor, query=trimmed, plus=trimmed, count=whole)
        return record(
            add=each(counted(addition)),
            by=trimmed,
            each=trimmed,
            allow=each(self._scalar(_key)),
            aggregates=each(counted(aggregate)),
            providers=each(counted(provider)),
            pins=each(counted(pin)),
            dry_run=truth,
        )

    def _counted(self, convert: Converter, value: Any, path: Path) -> Any:
        """The server would refuse more, and converting them all takes time and memory."""
        kind = path[0]
        self._entries[kind] += 1
        if self._entries[kind] > (most := _MOST_ENTRIES[str(kind)]):
            raise Invalid(f"{self._source} has over {most:,} {kind}. Apply it in parts.")
        return convert(value, path)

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
            raise Invalid(f"{self._source} is nested deeper than {documents.MOST_LEVELS} levels.")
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


def _is_novas(document: Pairs) -> bool:
    """Nova requires `meta.schema_version`, and an `identification` of each provider."""
    top = {_key(key): value for key, value in document}
    providers = top.get("providers")
    first = providers[0] if providers and isinstance(providers, list) else None
    return _has(top.get("meta"), "schema_version") or _has(first, "identification")


def _has(node: object, key: str) -> bool:
    return isinstance(node, Pairs) and any(_key(given) == key for given, _ in node)


def _key(text: str) -> str:
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def _name(text: str) -> str:
    return text.strip().upper()


def _truth(text: str) -> bool:
    if (truth := _TRUTHS.get(text.strip().lower())) is None:
        raise ValueError("is neither true nor false.")
    return truth
