"""Renaming a resource class, along with every stored text that names it."""

import re

from sqlalchemy import bindparam, func, select, union

from placement.model.claim import MemberMove
from placement.model.consumer import Allocations
from placement.model.queries.parameters import split_query
from placement.model.queries.writer import joined
from placement.store import flavors
from placement.store import tables as t
from placement.store.claims import records
from placement.store.db.transaction import Transaction
from placement.store.resources import providers
from placement.store.resources.vocabulary import CLASSES
from placement.store.usage import consumers, rules

_PROVIDERS = (
    select(t.providers.c.uuid)
    .join_from(t.providers, t.inventories)
    .join(t.resource_classes)
    .where(t.resource_classes.c.name == bindparam("name"))
)
_M, _V, _R = t.claim_members.c, t.claim_moves.c, t.claim_requests.c
_CLAIMS = union(
    *(
        select(text.table.c.claim_uuid).where(text.like(bindparam("pattern")))
        for text in (_M.allocations, _V.source, _V.earlier_rules, _R.request)
    )
)
_CONSUMERS = (
    select(t.consumer_rules.c.consumer_uuid)
    .outerjoin(t.long_queries)
    .where(
        func.coalesce(t.consumer_rules.c.query, t.long_queries.c.query).like(bindparam("pattern"))
    )
)


def rename(tx: Transaction, name: str, new_name: str) -> None:
    CLASSES.rename(tx, name, new_name)
    if new_name == name:
        return
    # A claim that is being made with the old name holds one of these, so this waits for it.
    providers.lock_all(tx, [uuid for (uuid,) in tx.rows(_PROVIDERS, name=new_name)])
    renaming, pattern = _Renaming(name, new_name), f"%{name}%"
    for uuid in records.lock_all(tx, [uuid for (uuid,) in tx.rows(_CLAIMS, pattern=pattern)]):
        placed, moves = records.members(tx, [uuid])[uuid], records.moves(tx, [uuid])[uuid]
        places = {
            each.consumer: {"allocations": renaming.place(each.allocations)} for each in placed
        }
        records.update_members(tx, [uuid], places)
        records.save_moves(tx, uuid, map(renaming.move, moves.values()))
        records.reword_request(tx, uuid, renaming.query)
    asking = [uuid for (uuid,) in tx.rows(_CONSUMERS, pattern=pattern)]
    consumers.lock(tx, asking)
    old = rules.find(tx, asking)
    new = {uuid: each._replace(query=renaming.query(each.query)) for uuid, each in old.items()}
    rules.save(tx, new, old)
    for saved in flavors.in_order(tx):
        if (renamed := renaming.flavor(saved)) != saved:
            flavors.put(tx, renamed)


class _Renaming:
    def __init__(self, name: str, new_name: str) -> None:
        self._name, self._new_name = name, new_name

    def move(self, move: MemberMove) -> MemberMove:
        earlier = {k: self.query(v) if k == "query" else v for k, v in move.earlier_rules.items()}
        return move._replace(source=self.place(move.source), earlier_rules=earlier)

    def flavor(self, saved: flavors.SavedFlavor) -> flavors.SavedFlavor:
        """Extra specs stay as they are, since Nova still asks for the name that is in them."""
        given = saved.request
        queries = {key: self.query(given[key]) for key in ("query", "plus") if key in given}
        return saved._replace(request={**given, **queries})

    def query(self, text: str | None) -> str | None:
        """A trait may have the same name, so only the `resources` parameters change."""
        pairs = split_query(text or "")
        renamed = [
            (key, re.sub(rf"\b{self._name}\b", self._new_name, value))
            if key.startswith("resources")
            else (key, value)
            for key, value in pairs
        ]
        return text if renamed == list(pairs) else joined(renamed)

    def place(self, allocations: Allocations) -> Allocations:
        return {
            uuid: {self._new_name if name == self._name else name: n for name, n in held.items()}
            for uuid, held in allocations.items()
        }
