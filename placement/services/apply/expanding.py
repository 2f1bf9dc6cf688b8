"""From entries with `names`, `select` and `children` to one entry for each provider."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from placement.model.declaration import (
    MOST_PROVIDERS,
    Declared,
    entry_size,
    expect_size_within,
    too_many_providers,
)
from placement.model.errors import quoted
from placement.model.mistakes import Mistakes, Path
from placement.model.names import LONGEST_PROVIDER_NAME

PARENT = "{parent}"


def expand(
    entries: Sequence[Declared],
    selected: Mapping[Path, Sequence[str]],
    mistakes: Mistakes,
    most: int,
) -> list[Declared]:
    """`selected` has the hosts' names for each `select`. Those entries come after the others."""
    # A few lines can stand for a great deal, so the size of the body does not bound the work.
    sizes = (_size(e) * (len(selected.get(e.path, ())) if e.select else 1) for e in entries)
    expect_size_within(sum(sizes), most)
    expansion = _Expansion(mistakes)
    for entry in entries:
        if not entry.select:
            expansion.add(entry, None, in_bulk=False)
    for entry in entries:
        for host in selected.get(entry.path, ()):
            expansion.add(entry._replace(name=host), None, in_bulk=True)
    return expansion.providers


def _size(entry: Declared) -> int:
    mentions = len(entry.traits) + len(entry.aggregates) + len(entry.shares_with or ())
    one = entry_size(len(entry.inventories), mentions) + sum(map(_size, entry.children))
    return one * (sum(each.count for each in entry.names) or 1)


class _Expansion:
    def __init__(self, mistakes: Mistakes) -> None:
        self.providers: list[Declared] = []
        self._mistakes = mistakes

    def add(self, entry: Declared, parent: int | None, in_bulk: bool) -> None:
        """`parent` is a position in `providers`. Below `names` or `select`, all is `in_bulk`."""
        above = None if parent is None else self.providers[parent]
        if above:
            entry = entry._replace(parent=parent, select=above.select)
        if not (in_bulk or entry.names):
            self._append(entry, in_bulk=False)
            return
        for name in self._names(entry):
            if name and above:
                name = self._under(above, name, entry.path, in_bulk)
            if name and len(name) > LONGEST_PROVIDER_NAME:
                message = f"It gives a name of over {LONGEST_PROVIDER_NAME} characters."
                self._mistakes.add(entry.path, message)
            self._append(entry._replace(name=name), in_bulk=True)

    def _append(self, entry: Declared, in_bulk: bool) -> None:
        position = len(self.providers)
        if position == MOST_PROVIDERS:
            raise too_many_providers()
        self.providers.append(entry)
        for child in entry.children:
            self.add(child, position, in_bulk)

    def _names(self, entry: Declared) -> Iterable[str | None]:
        if sum(each.count for each in entry.names) > MOST_PROVIDERS:
            raise too_many_providers()
        return itertools.chain(*entry.names) if entry.names else [entry.name]

    def _under(self, parent: Declared, name: str, path: Path, one_of_many: bool) -> str:
        """Names are unique in the cloud, so the children of like hosts take their parents'."""
        if PARENT not in name:
            return f"{parent.name}_{name}" if one_of_many else name
        if not parent.name:
            self._mistakes.add(path, f"For {quoted(PARENT)}, give the parent's name.")
        return name.replace(PARENT, parent.name or "")
