"""An audit: suspects from the index and from the database, and the evidence for a page of them."""

import bisect
from collections import Counter
from typing import NamedTuple

from placement.model.audit import Inquiry, Omissions, Suspect, Trouble
from placement.model.provider import ProviderState
from placement.scheduling.mirror import Mirror
from placement.search.survey import audit as in_index
from placement.store import audit as in_database
from placement.store import consumer_lists, states
from placement.store.consumer_lists import Roll
from placement.store.database import Database
from placement.store.transaction import Transaction


class Report(NamedTuple):
    counts: Counter[Trouble]
    omissions: Omissions | None
    page: list[Suspect]
    roll: Roll
    """The page's consumers."""
    providers: dict[str, ProviderState]
    """By UUID: those that the page's findings describe."""
    pending_claims: set[str]


def audit(
    database: Database, mirror: Mirror, inquiry: Inquiry, after: Suspect | None, length: int
) -> Report:
    with mirror.current() as index:
        found = in_index.suspects(index, inquiry.root_uuid)
        seen = {s.provider: index.state(index.row_of[s.provider]) for s in found}
    report = database.read(_report, inquiry, found, after, length)
    providers = dict(report.providers)
    for uuid, earlier in seen.items():
        # A finding keeps the figures that gave rise to it, though another may need a newer class.
        later = providers.get(uuid, earlier)
        providers[uuid] = earlier._replace(
            inventories={**later.inventories, **earlier.inventories},
            used={**later.used, **earlier.used},
        )
    return report._replace(providers=providers)


def _report(
    tx: Transaction, inquiry: Inquiry, known: list[Suspect], after: Suspect | None, length: int
) -> Report:
    found, omissions = in_database.suspects(tx, inquiry)
    found = sorted([*known, *found])
    start = bisect.bisect(found, after) if after else 0
    page = found[start : start + length]
    roll = consumer_lists.some(tx, {suspect.consumer for suspect in page} - {""})
    described = {suspect.provider for suspect in page if suspect.consumer} - {""}
    holdings = {consumer.uuid: consumer.holdings for consumer in roll.consumers}
    for suspect in page:
        if suspect.trouble is Trouble.SEVERAL_HOSTS:
            described.update(holdings[suspect.consumer])
    providers = states.some(tx, described, states.names(tx)) if described else []
    return Report(
        Counter(suspect.trouble for suspect in found),
        omissions,
        page,
        roll,
        {state.provider.uuid: state for state in providers},
        in_database.pending_claims(tx, {c.claim_uuid for c in roll.consumers if c.claim_uuid}),
    )
