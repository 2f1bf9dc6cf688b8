"""From entries with `names`, `select` and `children` to one entry for each provider."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from placement.model.declaration import MOST_PROVIDERS, Declared, too_many_providers
from placement.model.errors import Invalid, quoted
from placement.model.mistakes import Mistakes, Path
from placement.model.names import LONGEST_PROVIDER_NAME

PARENT = "{parent}"

# A few lines can stand for a great deal, so the size of the body does not bound the work.
MOST_COPIED_FACTS = 1_000_000


def expand(
    entries: Sequence[Declared], selected: Mapping[Path, Sequence[str]], mistakes: Mistakes
) -> list[Declared]:
    """`selected` has the hosts' names for each `select`. Those entries come after the others."""
    expansion = _Expansion(mistakes)
    for entry in entries:
        if not entry.select:
            expansion.add(entry, None, in_bulk=False)
    for entry in entries:
        for host in selected.get(entry.path, ()):
            expansion.add(entry._replace(name=host), None, in_bulk=True)
    return expansion.providers


class _Expansion:
    def __init__(self, mistakes: Mistakes) -> None:
        self.providers: list[Declared] = []
        self._mistakes, self._facts = mistakes, 0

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
            self._count_facts(entry)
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

    def _count_facts(self, entry: Declared) -> None:
        lists = (entry.inventories, entry.traits, entry.aggregates, entry.shares_with or ())
        self._facts += 1 + sum(map(len, lists))
        if self._facts > MOST_COPIED_FACTS:
            raise Invalid(
                f"`names` and `select` stand for over {MOST_COPIED_FACTS:,} providers, "
                "inventories, traits and memberships. Apply them in parts.",
                "limit.exceeded",
            )
