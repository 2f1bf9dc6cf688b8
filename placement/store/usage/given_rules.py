"""Rules that an operator or a tool gives to consumers."""

from collections.abc import Mapping
from typing import Any

from placement.errors import Invalid, clipped, listed
from placement.model.consumer import Consumer
from placement.model.rules import NO_RULES, QuerySource, Rules
from placement.store.db.transaction import Event, Transaction
from placement.store.usage import consumers, rules

_LONGEST_QUERY_SHOWN = 1000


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
        if after.group and not after.group.project_id:
            after = after._replace(group=after.group._replace(project_id=found[uuid].project_id))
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
    # What may be long is cut short or left out, since every consumer has an event.
    if query := fields.get("query"):
        fields["query"] = clipped(query, _LONGEST_QUERY_SHOWN)
    if group := fields.get("group"):
        fields["group"] = {"name": group.name, "affinity": group.affinity}
    return fields
