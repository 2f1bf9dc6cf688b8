"""What the units of a layout hold of each provider, for when a host's sums do not say enough."""

from collections.abc import Sequence
from typing import NamedTuple

from placement.engine.arrays import Floats
from placement.engine.place.offers import Offer
from placement.engine.plans.planner import Planner, Unit
from placement.engine.scenario import Scenario
from placement.model.consumer import Allocations
from placement.model.rules import Workload

LIFTED = -1
"""The host of a unit that is waiting for one."""

_STEPS_PER_UPDATE = 40


class UnitPlace(NamedTuple):
    host: int
    amounts: Floats | None = None
    """By class, if they are not the unit's size."""
    offers: Sequence[Offer] = ()
    """One for each member, where sums do not say enough."""


class Holdings:
    """Most changes are taken back unseen, so they are only noted until the cloud is asked for."""

    def __init__(self, planner: Planner) -> None:
        self._planner, self._cloud = planner, planner.cloud.fork()
        self._held: dict[str, Allocations] = {}
        self._noted: dict[str, tuple[Unit, UnitPlace | None]] = {}

    def note(self, unit: Unit, place: UnitPlace | None) -> None:
        """With no place, it is at home."""
        self._noted[unit[0].uuid] = unit, place

    def cloud(self) -> Scenario:
        cloud = self._cloud
        for unit, place in self._noted.values():
            for number, workload in enumerate(unit):
                uuid, period = workload.uuid, cloud.period_of(workload.uuid)
                cloud.free(self._held.get(uuid, workload.allocations), period)
                self._held[uuid] = self._allocations(workload, place, number)
                cloud.take(self._held[uuid], period=period)
        self._planner.budget.spend(_STEPS_PER_UPDATE * len(self._noted))
        self._noted.clear()
        return cloud

    def _allocations(self, workload: Workload, place: UnitPlace | None, number: int) -> Allocations:
        """A lifted one still has what it holds in pools."""
        if place is None:
            return workload.allocations
        if place.offers:
            return place.offers[number].allocations
        source = self._planner.residents.source(workload)
        held = {p.uuid: dict(p.amounts) for p in source.parts if p.tree not in source.hosts}
        if place.host != LIFTED:
            on_host = held[self._cloud.host(place.host).uuid] = {}
            for part in (each for each in source.parts if each.tree in source.hosts):
                on_host |= {name: on_host.get(name, 0) + n for name, n in part.amounts}
        return held
