"""Renaming a resource class, along with every stored text that names it."""

import re

from sqlalchemy import bindparam, or_, select

from placement.model.claim import Claim
from placement.model.consumer import Allocations
from placement.model.parameters import split_query
from placement.model.query_writer import joined
from placement.store import consumers, flavors, providers, rules
from placement.store import tables as t
from placement.store.claims import records
from placement.store.db.transaction import Transaction
from placement.store.vocabulary import CLASSES

_PROVIDERS = (
    select(t.providers.c.uuid)
    .join_from(t.providers, t.inventories)
    .join(t.resource_classes)
    .where(t.resource_classes.c.name == bindparam("name"))
)
_CLAIMS = select(t.claims.c.uuid).where(
    or_(*(text.like(bindparam("pattern")) for text in (t.claims.c.members, t.claims.c.details)))
)
_CONSUMERS = select(t.consumer_rules.c.consumer_uuid).where(
    t.consumer_rules.c.query.like(bindparam("pattern"))
)


def rename(tx: Transaction, name: str, new_name: str) -> None:
    CLASSES.rename(tx, name, new_name)
    if new_name == name:
        return
    # A claim that is being made with the old name holds one of these, so this waits for it.
    providers.lock_all(tx, [uuid for (uuid,) in tx.rows(_PROVIDERS, name=new_name)])
    renaming, pattern = _Renaming(name, new_name), f"%{name}%"
    for claim in records.lock_all(tx, [u for (u,) in tx.rows(_CLAIMS, pattern=pattern)]).values():
        records.save_content(tx, renaming.claim(claim))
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

    def claim(self, claim: Claim) -> Claim:
        members = [
            m._replace(
                allocations=self._place(m.allocations), source=m.source and self._place(m.source)
            )
            for m in claim.members
        ]
        details = claim.details._replace(
            reserved={uuid: self._place(each) for uuid, each in claim.details.reserved.items()},
            earlier_rules={
                uuid: {**fields, "query": self.query(fields["query"])}
                if "query" in fields
                else fields
                for uuid, fields in claim.details.earlier_rules.items()
            },
        )
        return claim._replace(members=members, details=details)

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

    def _place(self, allocations: Allocations) -> Allocations:
        return {
            uuid: {self._new_name if name == self._name else name: n for name, n in held.items()}
            for uuid, held in allocations.items()
        }
