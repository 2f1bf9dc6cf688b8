"""Rules that an operator or a tool gives to consumers."""

from collections.abc import Mapping
from typing import Any

from placement.model.consumer import Consumer
from placement.model.errors import Invalid, listed
from placement.model.rules import NO_RULES, QuerySource, Rules
from placement.store import consumers, rules
from placement.store.db.transaction import Event, Transaction


def update(
    tx: Transaction, given: Mapping[str, Mapping[str, Any]], *, ignore_missing: bool = False
) -> tuple[dict[str, Consumer], int]:
    """Set some fields of `Rules` for each consumer. Returns those found, and how many changed."""
    found = consumers.lock(tx, given)
    if (missing := sorted(given.keys() - found.keys())) and not ignore_missing:
        detail = f"No rules were set, since these consumers hold nothing: {listed(missing)}."
        raise Invalid(detail, "consumer.not_found", consumers=missing)
    old, new = rules.find(tx, found), {}
    for uuid in found:
        before = old.get(uuid, NO_RULES)
        after = before._replace(**given[uuid])
        if "query" in given[uuid]:
            after = after._replace(source=QuerySource.GIVEN)
        if after != before:
            new[uuid] = after
            changes = _differences(before, after), _differences(after, before)
            tx.events.append(Event("rules.update", *changes, consumer_uuid=uuid))
    rules.save(tx, new, old)
    return found, len(new)


def _differences(these: Rules, others: Rules) -> dict[str, Any]:
    fields = {key: value for key, value in these._asdict().items() if value != getattr(others, key)}
    if group := fields.get("group"):
        # The list of aggregates is left out, as it may be long and every member has an event.
        fields["group"] = {"name": group.name, "affinity": group.affinity}
    return fields
