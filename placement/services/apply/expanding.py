"""From entries with `names`, `select`, `children` and `like` to one entry for each provider."""

import itertools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from placement.errors import quoted
from placement.model.declaration import (
    MOST_PROVIDERS,
    Declared,
    Outline,
    entry_size,
    expect_size_within,
    too_many_providers,
)
from placement.model.names import DISABLED_TRAIT, LONGEST_PROVIDER_NAME, canonical_uuid
from placement.model.provider import Keep, tree_positions
from placement.store.db.transaction import Transaction
from placement.store.resources import provider_loading, providers, trees
from placement.text.mistakes import Mistakes, Path
from placement.text.spelling import suggestion

PARENT = "{parent}"
# Looking for the nearest name compares it with every host's.
_MOST_ADVISED = 3


def expand(
    tx: Transaction,
    entries: Sequence[Declared],
    selected: Mapping[Path, Sequence[str]],
    mistakes: Mistakes,
    most: int,
) -> list[Declared]:
    """`selected` has the hosts' names for each `select`. Those entries come after the others."""
    # A few lines can stand for a great deal, so the size of the body does not bound the work.
    sizes = (_size(e) * (len(selected.get(e.path, ())) if e.select else 1) for e in entries)
    expect_size_within(size := sum(sizes), most)
    expansion = _Expansion(mistakes)
    for entry in entries:
        if not entry.select:
            expansion.add(entry, None, in_bulk=False)
    for entry in entries:
        for host in selected.get(entry.path, ()):
            expansion.add(entry._replace(name=host), None, in_bulk=True)
    if any(entry.like for entry in entries):
        _copy_models(tx, expansion.providers, mistakes, size, most)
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


def _copy_models(
    tx: Transaction, entries: list[Declared], mistakes: Mistakes, size: int, most: int
) -> None:
    """Give each new host that has `like` its model, and add entries for the model's descendants.

    A host that exists is left as it is, so a second apply changes nothing and needs no model.
    """
    copies = {place: e for place, e in enumerate(entries) if e.like and e.name and not e.absent}
    named = providers.named(tx, {entry.name or "" for entry in copies.values()})
    found = providers.find(tx, {entry.uuid for entry in copies.values() if entry.uuid})
    copies = {
        place: entry
        for place, entry in copies.items()
        if not (entry.uuid in found if entry.uuid else entry.name in named)
    }
    models = _models(tx, {e.path: e.like or "" for e in copies.values()}, mistakes)
    copies = {place: entry for place, entry in copies.items() if entry.path in models}
    sizes = {path: sum(map(_copied_size, tree)) for path, tree in models.items()}
    expect_size_within(size + sum(sizes[entry.path] for entry in copies.values()), most)
    if len(entries) + sum(len(models[e.path]) - 1 for e in copies.values()) > MOST_PROVIDERS:
        raise too_many_providers()

    declared = {entry.name: place for place, entry in enumerate(entries) if not entry.select}
    parts: dict[str, Path] = {}
    for place, host in copies.items():
        root, *descendants = models[host.path]
        entries[place] = host._replace(model=root._replace(traits=root.traits - {DISABLED_TRAIT}))
        place_of, bare = {root.uuid: place}, _bare(host)
        for part in descendants:
            name = _name_in_copy(part.name, root.name, host.name or "")
            own = entries[declared[name]] if name in declared else bare._replace(name=name)
            if own.absent or part.parent_uuid not in place_of:
                continue
            parts[name] = (*host.path, "like")
            if own.parent is Keep.PARENT:
                own = own._replace(parent=place_of[part.parent_uuid or ""])
            place_of[part.uuid] = at = declared.get(name, len(entries))
            entries[at : at + 1] = [own._replace(model=part)]
    for name in providers.named(tx, parts):
        mistakes.add(parts[name], f"A part of the copy would be {quoted(name)}, which exists.")
    for name in (name for name in parts if len(name) > LONGEST_PROVIDER_NAME):
        mistakes.add(parts[name], f"It gives a name of over {LONGEST_PROVIDER_NAME} characters.")


def _models(
    tx: Transaction, wanted: Mapping[Path, str], mistakes: Mistakes
) -> dict[Path, list[Outline]]:
    """The trees of these hosts as they are stored, each provider after its parent."""
    by_uuid = providers.find(tx, set(filter(None, map(canonical_uuid, wanted.values()))))
    by_name = providers.named(tx, set(wanted.values()))
    chosen = {}
    for path, text in wanted.items():
        host = by_uuid.get(canonical_uuid(text) or "") or by_name.get(text)
        if host is None:
            hint = (
                suggestion(text, providers.names(tx).values())
                if len(mistakes) < _MOST_ADVISED
                else ""
            )
            message = f"No host that exists now has the name or UUID {quoted(text)}.{hint}"
            mistakes.add((*path, "like"), message)
        elif host.parent_uuid:
            mistakes.add((*path, "like"), f"{quoted(text)} is only a part of a host.")
        else:
            chosen[path] = host.uuid
    found = _trees(tx, set(chosen.values()))
    return {path: found[root] for path, root in chosen.items()}


def _trees(tx: Transaction, wanted: Collection[str]) -> dict[str, list[Outline]]:
    stored = provider_loading.some(tx, trees.members(tx, wanted), provider_loading.names(tx))
    outlines = {s.provider.uuid: Outline.of(s) for s in sorted(stored, key=lambda s: s.provider.id)}
    parents = {uuid: outline.parent_uuid for uuid, outline in outlines.items()}
    found: dict[str, list[Outline]] = {root: [] for root in wanted}
    for uuid, position in tree_positions(parents, parents).items():
        found[position.root_uuid].append(outlines[uuid])
    return found


def _copied_size(model: Outline) -> int:
    return entry_size(len(model.inventories), len(model.traits) + len(model.aggregates))


def _bare(host: Declared) -> Declared:
    """An entry that says nothing but where it comes from."""
    return Declared(
        host.path, None, None, Keep.PARENT, None, False, {}, (), (), None, (), host.names, None
    )


def _name_in_copy(part: str, model: str, copy: str) -> str:
    """`cn7_gpu0` becomes `new1_gpu0`, and so does `gpu0`."""
    for old, new in ((model, copy), (model.partition(".")[0], copy.partition(".")[0])):
        if found := re.search(rf"(?<![^\W_]){re.escape(old)}(?![^\W_])", part):
            return part[: found.start()] + new + part[found.end() :]
    return f"{copy}_{part}"
