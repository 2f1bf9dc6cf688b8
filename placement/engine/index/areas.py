"""Which hosts lie in each zone, cell or rack, and what their scheduler says of them."""

import weakref
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np

from placement.engine.arrays import Mask, Numbers, as_numbers
from placement.engine.index.forest import Forest
from placement.engine.index.hosts import hosts_in, is_host
from placement.engine.index.index import Index
from placement.model.aggregates import ZONE, Area, areas_of_kind, expect_areas

T = TypeVar("T")

_MOST_KEPT = 1024
_NO_LIMIT = 2**40
_KEPT: "weakref.WeakKeyDictionary[Forest, tuple[object, dict[Hashable, Any]]]" = (
    weakref.WeakKeyDictionary()
)


def hosts_by_area(index: Index, kind: str) -> list[tuple[Area, Mask]]:
    """For a kind that a user gave. A pool is not lost with an area that it serves."""
    hosts, found = is_host(index), []
    for area in expect_areas(index.aggregate_names, index.facts, kind):
        if area.is_default:
            found.append((area, hosts & hosts_sharing(index, kind, frozenset())))
        else:
            found.append((area, hosts & hosts_in(index, area.aggregates)))
    return found


def areas_by_aggregate(index: Index, kind: str) -> Mapping[str, Area]:
    """To be in the default area is the same as to be in none, so that is left out."""

    def work_out() -> dict[str, Area]:
        areas = areas_of_kind(index.aggregate_names, index.facts, kind)
        return {uuid: area for area in areas if not area.is_default for uuid in area.aggregates}

    return _kept(index, ("areas", kind), work_out)


def compound_zones(index: Index) -> list[Area]:
    """Those of Nova's zones that are not just one aggregate."""

    def work_out() -> list[Area]:
        zones = areas_of_kind(index.aggregate_names, index.facts, ZONE)
        return [zone for zone in zones if zone.uuid not in zone.aggregates]

    return _kept(index, "compound zones", work_out)


def hosts_sharing(index: Index, kind: str, areas: frozenset[Area]) -> Mask:
    """By tree, whether it is in all of these areas; or, given none, in none of their kind."""

    def work_out() -> Mask:
        if not areas:
            return ~hosts_in(index, areas_by_aggregate(index, kind))
        found: Mask = np.logical_and.reduce([hosts_in(index, each.aggregates) for each in areas])
        return found

    return _kept(index, ("sharing", kind, areas), work_out)


def trees_of(index: Index, hosts: frozenset[str]) -> Mask:
    """By tree, whether it is one of these. Those that have gone are passed over."""
    rows = (index.row_of[uuid] for uuid in hosts if uuid in index.row_of)
    return _kept(index, hosts, lambda: index.forest.holding(as_numbers(rows)))


def numbered_by(index: Index, name: str, fact: Mapping[str, T]) -> tuple[list[T | None], Numbers]:
    """The values of one of `index.facts`, with None first, and by tree the place of its own."""

    def work_out() -> tuple[list[T | None], Numbers]:
        places: dict[T | None, int] = {None: 0}
        values = (fact.get(uuid.decode()) for uuid in index.uuids.take(index.forest.roots).tolist())
        numbers = as_numbers(places.setdefault(value, len(places)) for value in values)
        return list(places), numbers

    return _kept(index, name, work_out)


def slots_of(index: Index) -> Numbers | None:
    """By tree, how many more consumers it takes. None if no host has a limit."""
    if not index.facts.slots:
        return None
    values, numbers = numbered_by(index, "slots", index.facts.slots)
    return as_numbers(_NO_LIMIT if each is None else each for each in values).take(numbers)


def _kept(index: Index, key: Hashable, work_out: Callable[[], T]) -> T:
    """For as long as the trees, the aggregates and the facts last. Nobody may change it."""
    basis, entry = (index.facts, index.aggregate_names), _KEPT.get(index.forest)
    if entry is None or entry[0] != basis or len(entry[1]) > _MOST_KEPT:
        entry = _KEPT[index.forest] = basis, {}
    if key not in entry[1]:
        entry[1][key] = work_out()
    found: T = entry[1][key]
    return found
