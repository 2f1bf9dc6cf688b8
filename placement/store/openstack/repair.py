"""From the peer's rows to contents that keep our schema's rules, noting each change.

An allocation is dropped only when nothing says what it was taken from.
"""

import itertools
import math
import re
import uuid
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, NamedTuple

import os_resource_classes

from placement.errors import quoted
from placement.model import names
from placement.model.inventory import MAX_AMOUNT, Inventory
from placement.model.names import CUSTOM_PREFIX, canonical_uuid
from placement.store.integrity import roots_of
from placement.store.openstack.contents import (
    ConsumerRecord,
    Contents,
    ProviderRecord,
    Report,
    Times,
)
from placement.store.openstack.source import Rows, SourceTables, seconds
from placement.store.openstack.tables import FIRST_CUSTOM_CLASS_ID

_DANGLING = "Rows that point at a missing provider, class, trait or aggregate: dropped"

# Any fixed value: it makes a dry run and the import invent the same UUIDs.
_INVENTED = uuid.UUID("0c1e5f0a-7a52-4d0b-9a55-6f3b8d2c4e91")
# With fewer digits, a shared beginning could be chance.
_CUT_SHORT = re.compile(r"[0-9a-f]{16,31}")


class Assumptions(NamedTuple):
    """What stands in for facts that the source lacks."""

    project_id: str
    user_id: str
    now: float


def repaired(source: SourceTables, assumed: Assumptions) -> tuple[Contents, Report]:
    repair = _Repair(source, assumed)
    repair.vocabulary()
    repair.providers()
    repair.inventories()
    repair.traits_and_aggregates()
    repair.consumers(repair.allocations())
    return repair.contents, repair.report


class _Repair:
    def __init__(self, source: SourceTables, assumed: Assumptions) -> None:
        self.contents, self.report = Contents(), Report()
        self._source, self._assumed, self._note = source, assumed, self.report.note
        # From the source's ids to names and UUIDs.
        self._classes: dict[int, str] = {}
        self._traits: dict[int, str] = {}
        self._providers: dict[int, str] = {}

    def vocabulary(self) -> None:
        source, contents = self._source, self.contents
        self._classes = self._names(
            source.classes, contents.classes, lambda key: key >= FIRST_CUSTOM_CLASS_ID
        )
        self._traits = self._names(source.traits, contents.traits, lambda key: False)
        # The peer adds these, with these ids, only once it has been started.
        for key, name in enumerate(os_resource_classes.STANDARDS):
            if key not in self._classes and name not in contents.classes:
                self._classes[key], contents.classes[name] = name, self._times(None, None)

    def providers(self) -> None:
        rows = self._source.providers
        taken_uuids, taken_names = {row.uuid for row in rows}, {row.name for row in rows}
        for row in rows:
            uuid = names.canonical_uuid(row.uuid)
            if uuid != row.uuid:
                if not uuid or uuid in taken_uuids:
                    uuid = _invented_uuid(("provider", row.uuid))
                taken_uuids.add(uuid)
                self._note("Provider UUIDs in another form: respelt", _change(row.uuid, uuid))
            self._providers[row.id] = uuid or row.uuid

        parents = self._parents()
        roots = roots_of(parents)
        for row in rows:
            uuid, name = self._providers[row.id], row.name
            if not name or not names.is_storable(name):
                name = (name or uuid).replace("\0", "_")
                name = _unused(name, taken_names, names.LONGEST_PROVIDER_NAME)
                taken_names.add(name)
                self._note("Providers without a usable name: named", _change(row.name, name))
            if self._providers.get(row.root_provider_id) != roots[uuid]:
                self._note("Providers with no root or the wrong one: root set", uuid)
            if row.generation is None:
                self._note("Providers without a generation: set to 0", uuid)
            times = self._times(row.created_at, row.updated_at)
            self.contents.providers[uuid] = ProviderRecord(
                name, parents[uuid], roots[uuid], row.generation or 0, times
            )

    def inventories(self) -> None:
        for provider_id, class_id, created, updated, *fields in self._source.inventories:
            uuid, name = self._providers.get(provider_id), self._classes.get(class_id)
            if not (uuid and name):
                self._note(_DANGLING, f"inventory of {self._stock(provider_id, class_id)}")
                continue
            inventory = Inventory(*fields)
            if not math.isfinite(inventory.allocation_ratio):
                inventory = inventory._replace(allocation_ratio=0.0)
                self._note("Ratios that are not finite: set to 0", f"{name} on {uuid}")
            if inventory.step_size < 1:
                inventory = inventory._replace(step_size=1)
                self._note("Step sizes below 1: set to 1", f"{name} on {uuid}")
            self.contents.inventories[uuid, name] = inventory, self._times(created, updated)

    def traits_and_aggregates(self) -> None:
        source = self._source
        meant = _aggregate_uuids(text for _, text in source.aggregates)
        in_use = {key for _, key in source.provider_aggregates}
        for key, text in source.aggregates:
            if key in in_use and meant[text] != text:
                kind = "Aggregate UUIDs in another form or cut short: respelt, and merged if alike"
                self._note(kind, _change(text, meant[text]))
        aggregates = {key: meant[text] for key, text in source.aggregates}
        self.contents.provider_traits = self._links(source.provider_traits, self._traits, "trait")
        self.contents.provider_aggregates = self._links(
            source.provider_aggregates, aggregates, "aggregate"
        )

    def allocations(self) -> dict[str, float]:
        """Returns the consumers that hold something, each with when it was last written, or 0."""
        held, written = self.contents.allocations, dict[str, float]()
        for text, provider_id, class_id, amount, created, updated in self._source.allocations:
            consumer = _consumer_uuid(text)
            uuid, name = self._providers.get(provider_id), self._classes.get(class_id)
            if not (uuid and name and amount > 0):
                kind = _DANGLING if amount > 0 else "Allocations of nothing or less: dropped"
                self._note(kind, f"{amount} {self._stock(provider_id, class_id)} for {consumer}")
                continue
            if (key := (consumer, uuid, name)) in held:
                kind = "Several allocations of one consumer, provider and class: added up"
                self._note(kind, f"{name} on {uuid} for {consumer}")
            held[key] = held.get(key, 0) + amount
            time = seconds(updated) or seconds(created) or 0
            written[consumer] = max(time, written.get(consumer, 0))

        for usage, used in self.contents.usage().items():
            if usage not in self.contents.inventories:
                total = min(used, MAX_AMOUNT)
                self.contents.inventories[usage] = Inventory(total, total), self._times(None, None)
                kind = "Allocations without an inventory: kept, on a new one that is all reserved"
                self._note(kind, f"{used} {usage[1]} on {usage[0]}")
        return written

    def consumers(self, written: Mapping[str, float]) -> None:
        source, assumed, found = self._source, self._assumed, self.contents.consumers
        projects, users, types = (
            {key: text.replace("\0", "_") for key, text in rows}
            for rows in (source.projects, source.users, source.consumer_types)
        )
        for text, project, user, type_id, generation, created, updated in source.consumers:
            uuid = _consumer_uuid(text)
            if uuid not in written:
                self._note("Consumers that hold nothing: dropped", uuid)
                continue
            if uuid != text:
                kind = "Consumer UUIDs in another form: respelt, and merged if alike"
                self._note(kind, _change(text, uuid))
            if project not in projects or user not in users:
                self._note("Consumers without a project or user: given the default owner", uuid)
            times = self._times(created, updated)
            record = ConsumerRecord(
                projects.get(project, assumed.project_id),
                users.get(user, assumed.user_id),
                types.get(type_id),
                generation or 0,
                # The peer's Last-Modified is that of the allocations.
                times._replace(updated_at=written[uuid] or times.updated_at),
            )
            if uuid not in found or found[uuid].generation < record.generation:
                found[uuid] = record
        for uuid, time in written.items():
            if uuid not in found:
                self._note("Allocations without a consumer: given one with the default owner", uuid)
                times = Times(time or assumed.now, time or assumed.now)
                found[uuid] = ConsumerRecord(assumed.project_id, assumed.user_id, None, 0, times)

    def _names(
        self, rows: Rows, into: dict[str, Times], has_custom_id: Callable[[int], bool]
    ) -> dict[int, str]:
        taken, by_id = {row.name for row in rows}, {}
        for key, name, created, updated in rows:
            custom = has_custom_id(key) or names.is_custom(name)
            if not re.fullmatch(names.CUSTOM_NAME_PATTERN if custom else names.NAME_PATTERN, name):
                new_name = _unused(_custom_name(name), taken, names.LONGEST_NAME)
                self._note(
                    "Class and trait names that are not valid: renamed", _change(name, new_name)
                )
                taken.add(name := new_name)
            by_id[key], into[name] = name, self._times(created, updated)
        return by_id

    def _parents(self) -> dict[str, str | None]:
        kind = "Providers whose parent is missing or leads back to them: made roots"
        parents: dict[str, str | None] = {}
        for row in self._source.providers:
            uuid = self._providers[row.id]
            parents[uuid] = self._providers.get(row.parent_provider_id)
            if row.parent_provider_id is not None and not parents[uuid]:
                self._note(kind, uuid)
        for uuid, root in roots_of(parents).items():
            if uuid == root and parents[uuid]:
                parents[uuid] = None
                self._note(kind, uuid)
        return parents

    def _links(self, rows: Rows, targets: Mapping[int, str], noun: str) -> list[tuple[str, str]]:
        links: dict[tuple[str, str], None] = {}
        for provider_id, key in rows:
            uuid, target = self._providers.get(provider_id), targets.get(key)
            if uuid and target:
                links[uuid, target] = None
            else:
                self._note(_DANGLING, f"{noun} {target or key} of provider {uuid or provider_id}")
        return list(links)

    def _stock(self, provider_id: int, class_id: int) -> str:
        name = self._classes.get(class_id, f"class {class_id}")
        return f"{name} on {self._providers.get(provider_id, f'provider {provider_id}')}"

    def _times(self, created: Any, updated: Any) -> Times:
        first, last = seconds(created), seconds(updated)
        return Times(first or last or self._assumed.now, last or first or self._assumed.now)


def _consumer_uuid(text: str) -> str:
    return names.canonical_uuid(text) or _invented_uuid(("consumer", text))


def _change(old: str | None, new: str) -> str:
    return f"{quoted(old)} is now {quoted(new)}"


def _invented_uuid(seed: object) -> str:
    return str(uuid.uuid5(_INVENTED, repr(seed)))


def _aggregate_uuids(spellings: Iterable[str | None]) -> dict[str | None, str]:
    """The UUID that each stands for.

    MySQL cut spellings such as `{...}` to 36 characters. One of those joins the aggregate that
    begins so, if there is just one, and is otherwise filled up with zeros.
    """
    whole = {text: canonical_uuid(text or "") for text in spellings}
    meant = {text: found for text, found in whole.items() if found}
    known = {found.replace("-", "") for found in meant.values()}
    for text in sorted(whole.keys() - meant.keys(), key=lambda text: -len(_digits(text))):
        if _CUT_SHORT.fullmatch(digits := _digits(text)):
            like = [other for other in known if other.startswith(digits)]
            full = like[0] if len(like) == 1 else digits.ljust(32, "0")
            known.add(full)
            meant[text] = str(uuid.UUID(full))
        else:
            meant[text] = _invented_uuid(("aggregate", text))
    return meant


def _custom_name(name: str) -> str:
    rest = re.sub(r"[^A-Z0-9_]", "_", name.strip().upper()).removeprefix(CUSTOM_PREFIX)
    return CUSTOM_PREFIX + (rest or "_")


def _unused(name: str, taken: Container[str], longest: int) -> str:
    """`name`, or else `name_2` and so on."""
    endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    tries = (name[: longest - len(ending)] + ending for ending in endings)
    return next(candidate for candidate in tries if candidate not in taken)


def _digits(text: str | None) -> str:
    return re.sub(r"urn:|uuid:|[-{}]", "", (text or "").lower())
