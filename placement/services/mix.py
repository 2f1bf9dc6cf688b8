"""Learns the cloud's mix of requests, for `least_waste`."""

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

from placement.model.mix import Mix, mix_of, request_like
from placement.store import sample, workloads
from placement.store.db.database import Database


class _Learnt(NamedTuple):
    classes: Collection[str]
    stamps: Mapping[str, Hashable]
    requests: Mapping[str, str | None]
    mix: Mix


_NOTHING = _Learnt((), {}, {}, ())


class MixReader:
    """The mix depends on the database alone, so all workers agree and a restart loses nothing.

    What is kept here only saves reading a consumer again while it is unchanged.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._learnt = _NOTHING  # Threads replace it whole, and so need no lock.

    def current(self, classes: Collection[str]) -> Mix:
        """`classes` are all that exist. Renaming one changes allocations, but not their stamps."""
        old = self._learnt if self._learnt.classes == classes else _NOTHING
        stamps = self._database.read_autocommit(sample.stamps)
        if stamps == old.stamps:
            return old.mix
        requests = {u: old.requests.get(u) for u in stamps if stamps[u] == old.stamps.get(u)}
        if changed := stamps.keys() - requests.keys():
            found = self._database.read(workloads.find, changed)
            requests |= {uuid: request_like(consumer) for uuid, consumer in found.items()}
        self._learnt = learnt = _Learnt(classes, stamps, requests, mix_of(requests.values()))
        return learnt.mix
