"""Learns the cloud's mix of requests, for `least_waste`."""

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

from placement.model.mix import Mix, mix_of, request_like
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction
from placement.store.usage import workloads


class _Learnt(NamedTuple):
    classes: Collection[str]
    digest: Hashable
    stamps: Mapping[str, Hashable]
    requests: Mapping[str, str | None]
    mix: Mix


_NOTHING = _Learnt((), None, {}, {}, ())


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
        if self._database.read_autocommit(workloads.digest) == old.digest:
            return old.mix
        self._learnt = learnt = self._database.read(_learn, old._replace(classes=classes))
        return learnt.mix


def _learn(tx: Transaction, old: _Learnt) -> _Learnt:
    stamps = workloads.stamps(tx)
    requests = {u: old.requests[u] for u in old.requests if stamps.get(u) == old.stamps[u]}
    changed = workloads.find(tx, stamps.keys() - requests.keys())
    requests |= {uuid: request_like(consumer) for uuid, consumer in changed.items()}
    return _Learnt(old.classes, workloads.digest(tx), stamps, requests, mix_of(requests.values()))
