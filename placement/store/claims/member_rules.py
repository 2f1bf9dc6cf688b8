"""The rules that a claim gives to its members, and those that a move must obey."""

from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from placement.model.claim import ClaimRequest, Member, State
from placement.model.consumer import Consumer
from placement.model.errors import Invalid
from placement.model.rules import MOST_LABELS, NO_RULES, QuerySource, Rules, Workload
from placement.store import consumers, rules
from placement.store.claims import moves
from placement.store.db.transaction import Transaction


def save(tx: Transaction, request: ClaimRequest, placed: int, old: Mapping[str, Rules]) -> None:
    """For the first so many members. A move's affinity holds for that move alone."""
    group = None if request.state is State.MOVING else request.group
    if group and rules.members(tx, [group.name]):
        # The client chose the claim's UUID, and must not join or change another's group by it.
        group = group._replace(name=f"{group.name}/{uuid4()}")
    new = {}
    made: dict[str | None, Rules] = {}  # Members that had no rules and ask alike get the same.
    for member in request.members[:placed]:
        before = old.get(member.consumer, NO_RULES)
        key = member.consumer if member.consumer in old else member.request and member.request.text
        if key not in made:
            made[key] = _given(request, member, before)._replace(group=group or before.group)
        if made[key] != before:
            new[member.consumer] = made[key]
    rules.save(tx, new, old)


def replaced(request: ClaimRequest, old: Mapping[str, Rules]) -> dict[str, dict[str, Any]]:
    """By member, the fields of its rules that a move changes, as they were."""
    found = {}
    for member in request.members if request.state is State.MOVING else ():
        before = old.get(member.consumer, NO_RULES)
        after = _given(request, member, before)
        if fields := {k: v for k, v in before._asdict().items() if v != getattr(after, k)}:
            found[member.consumer] = fields
    return found


def siblings(tx: Transaction, movers: Mapping[str, Rules]) -> dict[str, Workload]:
    """The other members of the movers' groups. It needs no snapshot."""
    groups = {each.group.name for each in movers.values() if each.group}
    found = consumers.find(tx, rules.members(tx, groups) - movers.keys())
    moving = moves.under_way(tx, [(uuid, each.claim_uuid) for uuid, each in found.items()])
    members = as_workloads(found, rules.find(tx, found))
    return moves.with_old_places(
        tx, {u: w._replace(move=moving.get(u)) for u, w in members.items()}
    )


def as_workloads(found: Mapping[str, Consumer], known: Mapping[str, Rules]) -> dict[str, Workload]:
    return {
        uuid: Workload(
            uuid, c.project_id, c.consumer_type, c.allocations, known.get(uuid, NO_RULES)
        )
        for uuid, c in found.items()
    }


def _given(request: ClaimRequest, member: Member, old: Rules) -> Rules:
    new = old._replace(labels={**old.labels, **request.labels})
    if len(new.labels) > MOST_LABELS:
        raise Invalid(f"labels: consumer {member.consumer} would have more than {MOST_LABELS}.")
    if member.request:
        new = new._replace(query=member.request.text, source=QuerySource.CLAIM)
    return new if request.priority is None else new._replace(priority=request.priority)
