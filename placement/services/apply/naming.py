"""The aggregates that an apply names, and what names mean once it has done so."""

from collections.abc import Iterable
from uuid import uuid4

from placement.errors import Invalid, quoted
from placement.model.aggregates import Aggregate, AggregateNames
from placement.model.declaration import DeclaredAggregate
from placement.model.names import canonical_uuid
from placement.text.mistakes import Mistakes, Path, shown_path


class Naming:
    """As for providers, a name means what it will mean afterwards."""

    def __init__(
        self, declared: Iterable[DeclaredAggregate], before: AggregateNames, mistakes: Mistakes
    ) -> None:
        self.before, self._mistakes = before, mistakes
        self._wanted: dict[str, Aggregate] = {}
        self._declared_at: dict[str, Path] = {}
        # One that is found by its UUID may hand its name on, so those are settled first.
        for entry in sorted(declared, key=lambda entry: not entry.uuid):
            self._declare(entry)
        kept = (old for old in before if old.uuid not in self._wanted)
        self.after = AggregateNames([*kept, *(new for new in self._wanted.values() if new.name)])
        self.changed = [new for uuid, new in self._wanted.items() if new != before.get(uuid)]
        self._found: dict[str, str | Invalid] = {}

    def find(self, name_or_uuid: str, path: Path) -> str | None:
        """The UUID, or None once the mistake is noted."""
        if name_or_uuid not in self._found:
            try:
                self._found[name_or_uuid] = self.after.resolve(name_or_uuid)
            except Invalid as error:
                self._found[name_or_uuid] = error
        found = self._found[name_or_uuid]
        if isinstance(found, str):
            return found
        if self.before.find(name_or_uuid):
            self._mistakes.add(path, f"This apply takes the name {quoted(name_or_uuid)} away.")
        else:
            hint = "" if found.detail.endswith("?") else " Declare it under the top `aggregates`."
            self._mistakes.add(path, found.detail + hint)
        return None

    @property
    def uses_names(self) -> bool:
        return bool(self._wanted) or not all(map(canonical_uuid, self._found))

    def still_holds(self, now: AggregateNames) -> bool:
        """Whether all that it relies on is as it was, although others may have named aggregates."""
        names = [*self._found, *(new.label for new in self._wanted.values())]
        return all(now.find(name) == self.before.find(name) for name in names) and all(
            now.get(uuid) == self.before.get(uuid) for uuid in self._wanted
        )

    def _declare(self, entry: DeclaredAggregate) -> None:
        uuid = entry.uuid or self.before.find(entry.name or "")
        if not uuid or (not entry.uuid and uuid in self._wanted):
            uuid = str(uuid4())
        old = self.before.get(uuid)
        name = None if entry.absent else entry.name or old.name
        if not (name or entry.absent):
            self._mistakes.add_unless_explained(entry.path, "An aggregate needs a name.")
            return
        for key in filter(None, (uuid, name if entry.uuid else entry.name)):
            if key in self._declared_at:
                twin = shown_path(self._declared_at[key])
                self._mistakes.add(entry.path, f"{quoted(key)} is also declared at {twin}.")
                return
            self._declared_at[key] = entry.path
        kind = entry.kind if entry.sets_kind else old.kind
        self._wanted[uuid] = Aggregate(uuid, name, kind if name else None)
