"""From entries that name providers as people do, to one desired state for each UUID."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID, uuid4, uuid5

from placement.model.declaration import Declaration, Declared, InventoryEdits, Mention, Pin
from placement.model.errors import quoted
from placement.model.lineage import Keep
from placement.model.mistakes import Mistakes, Path, advice, shown_path
from placement.model.names import (
    LONGEST_NAME,
    SHARING_TRAIT,
    canonical_uuid,
    is_custom,
    is_valid_custom_name,
)
from placement.model.provider import Provider

# Comparing a misspelt name with more than this many would take longer than the rest.
_MOST_NAMES_COMPARED = 1000


@dataclass(slots=True)
class Desired:
    path: Path
    name: str | None = None
    parent: str | Keep | None = Keep.PARENT
    generation: int | None = None
    absent: bool = False
    inventories: InventoryEdits = field(default_factory=dict)
    traits: dict[str, bool] = field(default_factory=dict)
    """Whether each is wanted."""
    aggregates: dict[str, bool] = field(default_factory=dict)


def sharing_aggregate(sharer: str) -> str:
    return str(uuid5(UUID(sharer), "shares_with"))


def mentioned(declaration: Declaration) -> tuple[set[str], set[str]]:
    """Every name, and every UUID, that may stand for a stored provider."""
    entries = declaration.providers
    either = {pin.provider for pin in declaration.pins}
    either.update(entry.parent for entry in entries if isinstance(entry.parent, str))
    either.update(other.name for entry in entries for other in entry.shares_with or ())
    names = either.union(entry.name for entry in entries if entry.name)
    uuids = filter(None, [*map(canonical_uuid, either), *(entry.uuid for entry in entries)])
    return names, set(uuids)


def check_vocabulary(
    declaration: Declaration, classes: Collection[str], traits: Collection[str], mistakes: Mistakes
) -> None:
    """A name is known, or is custom and so can be created."""
    good_classes, good_traits = set(classes), set(traits)

    def check(noun: str, good: set[str], name: str, path: Path) -> None:
        if is_valid_custom_name(name):
            good.add(name)
        elif is_custom(name):
            rule = f"at most {LONGEST_NAME} of A to Z, 0 to 9 and _"
            mistakes.add(path, f"{quoted(name)} is no valid name: it takes {rule}.")
        else:
            hint = advice(name, classes if good is good_classes else traits)
            hint = hint or " One of your own starts with CUSTOM_."
            mistakes.add(path, f"There is no {noun} {quoted(name)}.{hint}")

    for entry in declaration.providers:
        for name in entry.inventories:
            if name not in good_classes:
                check("resource class", good_classes, name, (*entry.path, "inventories", name))
        for name, _, position in entry.traits:
            if name not in good_traits:
                check("trait", good_traits, name, (*entry.path, "traits", position))
    for pin in declaration.pins:
        if pin.resource_class not in good_classes:
            check("resource class", good_classes, pin.resource_class, (*pin.path, "resource_class"))


def resolve(
    declaration: Declaration, stored: Mapping[str, Provider], mistakes: Mistakes
) -> tuple[dict[str, Desired], list[Pin]]:
    """`stored` has all that is `mentioned`. New providers get their UUIDs here."""
    resolver = _Resolver(declaration.providers, stored, mistakes)
    pins = [
        pin._replace(provider=uuid)
        for pin in declaration.pins
        if (uuid := resolver.find(pin.provider, (*pin.path, "provider")))
    ]
    return resolver.desired_states, pins


class _Resolver:
    """Names mean what they will mean afterwards, so that a second apply reads them alike."""

    def __init__(
        self, entries: Sequence[Declared], stored: Mapping[str, Provider], mistakes: Mistakes
    ) -> None:
        self._stored, self._mistakes = stored, mistakes
        self.desired_states: dict[str, Desired] = {}
        self._uuid_at: dict[Path, str] = {}
        self._declared_at: dict[str, Path] = {}
        given_up = {e.uuid for e in entries if e.uuid and (e.name or e.absent)}
        self._uuid_named = {p.name: u for u, p in stored.items() if u not in given_up}
        for entry in sorted(entries, key=lambda entry: not entry.uuid):
            self._identify(entry)
        present = [e for e in entries if e.path in self._uuid_at and not e.absent]
        # In the order of the file, which is that of creation and of the reply.
        in_order = (self._uuid_at[e.path] for e in entries if e.path in self._uuid_at)
        self.desired_states = {uuid: self.desired_states[uuid] for uuid in in_order}
        for entry in present:
            self._describe(entry, self._uuid_at[entry.path])

    def find(self, text: str, path: Path) -> str | None:
        """A provider that will be there. A UUID wins over a name that looks like it."""
        uuid = canonical_uuid(text)
        if uuid not in self._stored and uuid not in self.desired_states:
            uuid = self._uuid_named.get(text)
        if uuid is None:
            few = len(self._uuid_named) <= _MOST_NAMES_COMPARED
            hint = advice(text, self._uuid_named if few else ())
            self._mistakes.add(path, f"No provider has the name or UUID {quoted(text)}.{hint}")
        elif uuid in self.desired_states and self.desired_states[uuid].absent:
            self._mistakes.add(path, f"{quoted(text)} is declared absent.")
            return None
        return uuid

    def _identify(self, entry: Declared) -> None:
        path, name = entry.path, entry.name
        uuid = entry.uuid or self._uuid_named.get(name or "") or str(uuid4())
        if not name and uuid not in self._stored and not (entry.uuid and entry.absent):
            why = f"No provider has the UUID {uuid}, and a new one" if entry.uuid else "A provider"
            self._mistakes.add_unless_explained(path, f"{why} needs a name.")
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
        self._uuid_at[path] = uuid
        self.desired_states[uuid] = Desired(
            path, name, generation=entry.generation, absent=entry.absent
        )

    def _describe(self, entry: Declared, uuid: str) -> None:
        desired, path = self.desired_states[uuid], entry.path
        desired.inventories = entry.inventories
        if isinstance(entry.parent, str):
            desired.parent = self.find(entry.parent, (*path, "parent")) or Keep.PARENT
        elif isinstance(entry.parent, tuple):
            desired.parent = self._uuid_at.get(entry.parent, Keep.PARENT)
        else:
            desired.parent = entry.parent
        self._want(desired.traits, entry.traits, (*path, "traits"))
        self._want(desired.aggregates, entry.aggregates, (*path, "aggregates"))
        if entry.shares_with is not None:
            self._share(uuid, entry.shares_with, (*path, "shares_with"))

    def _share(self, sharer: str, others: Sequence[Mention], path: Path) -> None:
        aggregate = sharing_aggregate(sharer)
        if not others or any(other.wanted for other in others):
            self._want(self.desired_states[sharer].traits, [Mention(SHARING_TRAIT, True, 0)], path)
            self._want(self.desired_states[sharer].aggregates, [Mention(aggregate, True, 0)], path)
        for other in others:
            if uuid := self.find(other.name, (*path, other.position)):
                desired = self.desired_states.setdefault(uuid, Desired((*path, other.position)))
                self._want(desired.aggregates, [other._replace(name=aggregate)], path)

    def _want(self, wanted: dict[str, bool], mentions: Iterable[Mention], path: Path) -> None:
        for name, is_wanted, position in mentions:
            if wanted.setdefault(name, is_wanted) != is_wanted:
                self._mistakes.add((*path, position), f"{quoted(name)} is both added and removed.")
