"""What some trees will be once they are as desired. Nothing here reads or writes."""

import functools
from collections.abc import Callable, Iterable, Mapping

from placement.errors import ConcurrentUpdate, quoted
from placement.model.declaration import NOTHING, Outline, Pin
from placement.model.inventory import Inventory
from placement.model.provider import Keep, Loop, ProviderState, tree_positions
from placement.services.apply.resolve import Desired
from placement.text.mistakes import Mistakes, Path

_EMPTY = Inventory(0)


class ChangeSet:
    def __init__(
        self,
        states: Iterable[ProviderState],
        desired_states: Mapping[str, Desired],
        pins: Iterable[Pin],
        mistakes: Mistakes,
    ) -> None:
        """`states` are whole trees. Any mistake, found here or earlier, is refused."""
        self.states = {state.provider.uuid: state for state in states}
        self._mistakes = mistakes
        # Providers are much alike, so equal values are made once.
        as_set = functools.cache(frozenset[str])
        self._edited_inventory: Callable[..., Inventory] = functools.cache(Inventory._replace)
        self.before = {
            uuid: Outline(uuid, p.name, p.parent_uuid, stock, as_set(traits), as_set(aggregates))
            for uuid, (p, stock, _, traits, aggregates, _) in self.states.items()
        }
        self.after = dict(self.before)
        for uuid, desired in desired_states.items():
            if not desired.absent:
                self.after[uuid] = self._granted(uuid, desired)
        self.parents = {uuid: outline.parent_uuid for uuid, outline in self.after.items()}
        """Afterwards. Those that are removed keep their places here and in `roots`."""
        self.roots = self._roots(desired_states)
        self._remove_absent(desired_states)
        for pin in pins:
            if pin.provider in self.before and pin.provider not in self.after:
                self._note_removed(self.name(pin.provider), (*pin.path, "provider"))
        mistakes.refuse_any()
        self._expect_generations(desired_states)
        self.changed = [
            uuid
            for uuid in {**desired_states, **self.before}
            if self.before.get(uuid) != self.after.get(uuid)
        ]

    def name(self, uuid: str) -> str:
        return (self.after.get(uuid) or self.before[uuid]).name

    def used(self, uuid: str, resource_class: str) -> int:
        return self.states[uuid].used.get(resource_class, 0) if uuid in self.states else 0

    def inventories(self, uuid: str, name: str) -> tuple[Inventory | None, Inventory | None]:
        """Before and after."""
        old, new = self.before.get(uuid, NOTHING), self.after.get(uuid, NOTHING)
        return old.inventories.get(name), new.inventories.get(name)

    def _granted(self, uuid: str, desired: Desired) -> Outline:
        old = self.before.get(uuid) or desired.model or NOTHING
        inventories = dict(old.inventories)
        for name, fields in desired.inventories.items():
            path = (*desired.path, "inventories", name)
            if fields is None:
                inventories.pop(name, None)
            elif name not in inventories and "total" not in fields:
                self._mistakes.add_unless_explained(path, "A new inventory needs a total.")
            else:
                new = self._edited_inventory(inventories.get(name, _EMPTY), **fields)
                if new != inventories.get(name) and (flaw := new.flaw()):
                    self._mistakes.add_unless_explained(path, f"{flaw}.")
                inventories[name] = new
        return Outline(
            uuid,
            desired.name or old.name,
            old.parent_uuid if desired.parent is Keep.PARENT else desired.parent,
            inventories,
            _edited(old.traits, desired.traits),
            _edited(old.aggregates, desired.aggregates),
        )

    def _roots(self, desired_states: Mapping[str, Desired]) -> dict[str, str]:
        """Each after its parent."""
        try:
            found = tree_positions(self.parents, self.parents)
        except Loop as loop:
            uuid = next(
                u
                for u in loop.members
                if u in desired_states and desired_states[u].parent != Keep.PARENT
            )
            message = f"{quoted(self.name(uuid))} would be its own ancestor."
            self._mistakes.add((*desired_states[uuid].path, "parent"), message)
            return {}
        return {uuid: standing.root_uuid for uuid, standing in found.items()}

    def _remove_absent(self, desired_states: Mapping[str, Desired]) -> None:
        for uuid in self.roots:
            parent, desired = self.parents[uuid], desired_states.get(uuid)
            if desired and desired.absent:
                del self.after[uuid]
            elif parent and parent not in self.after:
                if desired:
                    self._note_removed(self.name(uuid), desired.path)
                del self.after[uuid]

    def _note_removed(self, name: str, path: Path) -> None:
        message = f"{quoted(name)} lies under one that is declared absent."
        self._mistakes.add(path, message)

    def _expect_generations(self, desired_states: Mapping[str, Desired]) -> None:
        for uuid, desired in desired_states.items():
            if desired.generation is None:
                continue
            if uuid in self.states:
                self.states[uuid].provider.expect_generation(desired.generation)
            elif not desired.absent:
                raise ConcurrentUpdate(
                    f"A generation is given for {quoted(desired.name)}, "
                    "but there is no such provider."
                )


def _edited(names: frozenset[str], wanted: Mapping[str, bool]) -> frozenset[str]:
    wrong = [name for name, is_wanted in wanted.items() if is_wanted != (name in names)]
    return names.symmetric_difference(wrong) if wrong else names
