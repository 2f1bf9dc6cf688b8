"""From entries that name providers as people do, to one desired state for each UUID."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID, uuid4, uuid5

from placement.errors import quoted
from placement.model.declaration import Declaration, Declared, InventoryEdits, Mention, Outline, Pin
from placement.model.names import (
    LONGEST_NAME,
    SHARING_TRAIT,
    canonical_uuid,
    is_custom,
    is_valid_custom_name,
)
from placement.model.provider import Keep, Provider
from placement.services.apply.naming import Naming
from placement.text.mistakes import Mistakes, Path, shown_path
from placement.text.spelling import suggestion

# Comparing a misspelt name with more than this many would take longer than the rest.
_MOST_NAMES_COMPARED = 1000


@dataclass(slots=True)
class Desired:
    path: Path
    name: str | None = None
    parent: str | Keep | None = Keep.PARENT
    generation: int | None = None
    absent: bool = False
    model: Outline | None = None
    """What it starts as, if it is new."""
    inventories: InventoryEdits = field(default_factory=dict)
    traits: dict[str, bool] = field(default_factory=dict)
    """Whether each is wanted."""
    aggregates: dict[str, bool] = field(default_factory=dict)


def sharing_aggregate(sharer: str) -> str:
    return str(uuid5(UUID(sharer), "shares_with"))


def mentioned(entries: Sequence[Declared], pins: Sequence[Pin]) -> tuple[set[str], set[str]]:
    """Every name, and every UUID, that may stand for a stored provider."""
    either = {pin.provider for pin in pins}
    either.update(entry.parent for entry in entries if isinstance(entry.parent, str))
    either.update(other.name for entry in entries for other in entry.shares_with or ())
    names = either.union(entry.name for entry in entries if entry.name)
    uuids = filter(None, [*map(canonical_uuid, either), *(entry.uuid for entry in entries)])
    return names, set(uuids)


def check_vocabulary(
    declaration: Declaration, classes: Collection[str], traits: Collection[str], mistakes: Mistakes
) -> set[str]:
    """A name is known, or is custom and so can be created. Returns the traits of both kinds."""
    good_classes, good_traits = set(classes), set(traits)

    def check(noun: str, good: set[str], name: str, path: Path) -> None:
        if is_valid_custom_name(name):
            good.add(name)
        elif is_custom(name):
            rule = f"at most {LONGEST_NAME} of A to Z, 0 to 9 and _"
            mistakes.add(path, f"{quoted(name)} is no valid name: it takes {rule}.")
        else:
            hint = suggestion(name, classes if good is good_classes else traits)
            hint = hint or " One of your own starts with CUSTOM_."
            mistakes.add(path, f"There is no {noun} {quoted(name)}.{hint}")

    for entry in _with_children(declaration.providers):
        for name in entry.inventories:
            if name not in good_classes:
                check("resource class", good_classes, name, (*entry.path, "inventories", name))
        for name, _, position in entry.traits:
            if name not in good_traits:
                check("trait", good_traits, name, (*entry.path, "traits", position))
    for pin in declaration.pins:
        if pin.resource_class not in good_classes:
            check("resource class", good_classes, pin.resource_class, (*pin.path, "resource_class"))
    return good_traits


def _with_children(entries: Iterable[Declared]) -> Iterator[Declared]:
    for entry in entries:
        yield entry
        yield from _with_children(entry.children)


def resolve(
    entries: Sequence[Declared],
    pins: Sequence[Pin],
    stored: Mapping[str, Provider],
    naming: Naming,
    mistakes: Mistakes,
) -> tuple[dict[str, Desired], list[Pin]]:
    """`entries` are expanded, and `stored` has all that is `mentioned`.

    New providers get their UUIDs here.
    """
    resolver = _Resolver(entries, stored, naming, mistakes)
    pins = [
        pin._replace(provider=uuid)
        for pin in pins
        if (uuid := resolver.find(pin.provider, (*pin.path, "provider")))
    ]
    return resolver.desired_states, pins


class _Resolver:
    """Names mean what they will mean afterwards, so that a second apply reads them alike."""

    def __init__(
        self,
        entries: Sequence[Declared],
        stored: Mapping[str, Provider],
        naming: Naming,
        mistakes: Mistakes,
    ) -> None:
        self._stored, self._naming, self._mistakes = stored, naming, mistakes
        self.desired_states: dict[str, Desired] = {}
        self._uuid_at: dict[int, str] = {}
        self._declared_at: dict[str, Path] = {}
        given_up = {e.uuid for e in entries if e.uuid and (e.name or e.absent)}
        self._uuid_named = {p.name: u for u, p in stored.items() if u not in given_up}
        for position in sorted(range(len(entries)), key=lambda place: not entries[place].uuid):
            self._identify(position, entries[position])
        # In the order of the file, which is that of creation and of the reply.
        in_order = sorted(self._uuid_at.items())
        self.desired_states = {uuid: self.desired_states[uuid] for _, uuid in in_order}
        for position, uuid in in_order:
            if not entries[position].absent:
                self._describe(entries[position], uuid)

    def find(self, text: str, path: Path) -> str | None:
        """A provider that will be there. A UUID wins over a name that looks like it."""
        uuid = canonical_uuid(text)
        if uuid not in self._stored and uuid not in self.desired_states:
            uuid = self._uuid_named.get(text)
        if uuid is None:
            few = len(self._uuid_named) <= _MOST_NAMES_COMPARED and not self._mistakes.has(path)
            hint = suggestion(text, self._uuid_named if few else ())
            self._mistakes.add(path, f"No provider has the name or UUID {quoted(text)}.{hint}")
        elif uuid in self.desired_states and self.desired_states[uuid].absent:
            self._mistakes.add(path, f"{quoted(text)} is declared absent.")
            return None
        return uuid

    def _identify(self, position: int, entry: Declared) -> None:
        path, name = entry.path, entry.name
        uuid = entry.uuid or self._uuid_named.get(name or "") or str(uuid4())
        if not name and uuid not in self._stored and not (entry.uuid and entry.absent):
            why = f"No provider has the UUID {uuid}, and a new one" if entry.uuid else "A provider"
            self._mistakes.add_unless_explained(path, f"{why} needs a name.")
            return
        if entry.select and uuid in self.desired_states:
            self._uuid_at[position] = uuid
            self.desired_states[uuid].absent |= entry.absent
            return
        if name and name != name.strip() and not (entry.uuid or uuid in self._stored):
            message = f"{quoted(name)} has space around it. If that is meant, give a uuid too."
            self._mistakes.add((*path, "name"), message)
        # One that leaves by its UUID may hand its name to another.
        holds_name = name and not (entry.uuid and entry.absent)
        twin = self.desired_states[uuid].path if uuid in self.desired_states else None
        if twin := twin or (self._declared_at.get(name or "") if holds_name else None):
            message = f"{quoted(name or uuid)} is also declared at {shown_path(twin)}."
            self._mistakes.add(path, message)
            return
        if name and holds_name:
            self._uuid_named[name], self._declared_at[name] = uuid, path
        self._uuid_at[position] = uuid
        self.desired_states[uuid] = Desired(
            path, name, generation=entry.generation, absent=entry.absent, model=entry.model
        )

    def _describe(self, entry: Declared, uuid: str) -> None:
        desired, path = self.desired_states[uuid], entry.path
        desired.inventories = _overlaid(desired.inventories, entry.inventories)
        if isinstance(entry.parent, str):
            desired.parent = self.find(entry.parent, (*path, "parent")) or Keep.PARENT
        elif isinstance(entry.parent, int):
            desired.parent = self._uuid_at.get(entry.parent, Keep.PARENT)
        elif entry.parent is None:
            desired.parent = None
        aggregates = [
            mention._replace(name=found)
            for mention in entry.aggregates
            if (found := self._naming.find(mention.name, (*path, "aggregates", mention.position)))
        ]
        self._want(desired.traits, entry.traits, entry, "traits")
        self._want(desired.aggregates, aggregates, entry, "aggregates")
        if entry.shares_with is not None:
            self._share(uuid, entry.shares_with, entry)

    def _share(self, sharer: str, others: Sequence[Mention], entry: Declared) -> None:
        aggregate, own, key = sharing_aggregate(sharer), self.desired_states[sharer], "shares_with"
        if not others or any(other.wanted for other in others):
            self._want(own.traits, [Mention(SHARING_TRAIT, True, 0)], entry, key)
            self._want(own.aggregates, [Mention(aggregate, True, 0)], entry, key)
        for other in others:
            path = (*entry.path, key, other.position)
            if uuid := self.find(other.name, path):
                desired = self.desired_states.setdefault(uuid, Desired(path))
                self._want(desired.aggregates, [other._replace(name=aggregate)], entry, key)

    def _want(
        self, wanted: dict[str, bool], mentions: Iterable[Mention], entry: Declared, key: str
    ) -> None:
        """A `select` overrides what earlier entries want. Any other contradiction is a mistake."""
        known = {} if entry.select else wanted
        for name, is_wanted, position in mentions:
            if known.setdefault(name, is_wanted) != is_wanted:
                message = f"{quoted(self._naming.after.label(name))} is both added and removed."
                self._mistakes.add((*entry.path, key, position), message)
            wanted[name] = is_wanted


def _overlaid(earlier: InventoryEdits, later: InventoryEdits) -> InventoryEdits:
    if not earlier:
        return later
    merged = dict(earlier)
    for name, fields in later.items():
        merged[name] = None if fields is None else {**(earlier.get(name) or {}), **fields}
    return merged
