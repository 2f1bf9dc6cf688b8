"""Projects' quotas: the most of each resource class that claims may take a project to."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import bindparam, case, func, literal_column, select

from placement.model.claim import State
from placement.model.errors import Conflict, Invalid, NotFound, clipped, listed, quoted
from placement.model.rules import held_by_class
from placement.store import tables as t
from placement.store.claims import records
from placement.store.db.sql import Among
from placement.store.db.statements import Insert
from placement.store.db.transaction import Event, Transaction
from placement.store.vocabulary import CLASSES


class Quota(NamedTuple):
    project_id: str
    limits: Mapping[str, int]
    """By resource class. A class that is not here has no limit."""
    used: Mapping[str, int]

    def left(self, name: str) -> float:
        """A project may hold more than its limit, and then has nothing left."""
        return max(0, self.limits.get(name, math.inf) - self.used.get(name, 0))


class OverQuota(Conflict):
    default_code = "claim.over_quota"

    def __init__(self, quota: Quota, growth: Mapping[str, int]) -> None:
        """`growth` is of the classes that would pass their limits."""
        over = {
            name: {"limit": quota.limits[name], "used": quota.used.get(name, 0), "requested": added}
            for name, added in sorted(growth.items())
        }
        causes = "; ".join(
            f"it holds {each['used']} of its {each['limit']} {name}, "
            f"and asks for {each['requested']} more"
            for name, each in over.items()
        )
        detail = f"The project {quoted(quota.project_id)} would pass its quota: {causes}."
        super().__init__(detail, project_id=quota.project_id, resources=over)
        self.quota = quota


_Q, _L, _C, _A = t.quotas.c, t.quota_limits.c, t.consumers.c, t.allocations.c
_CLASS = t.resource_classes.c
_ALL_LIMITS = select(_L.project_id, _CLASS.name, _L.amount).join_from(
    t.quota_limits, t.resource_classes
)
_LIMITS = _ALL_LIMITS.where(_L.project_id == bindparam("project"))
_PROJECTS = select(_Q.project_id).order_by(_Q.project_id)
_EXISTING = _PROJECTS.where(Among(_Q.project_id))
# As in `statements.Lock`, only a real change of the row excludes another Galera node.
_LOCK = (
    t.quotas.update().where(Among(_Q.project_id)).values(version=_Q.version + literal_column("1"))
)
_INSERT = Insert(t.quotas, "project_id", "version")
_INSERT_LIMITS = Insert(t.quota_limits, "project_id", "class_id", "amount")
_DELETE = t.quotas.delete().where(Among(_Q.project_id))
_DELETE_LIMITS = t.quota_limits.delete().where(Among(_L.project_id))
_MOVE = t.claims.c.uuid
_MOVER = case((_MOVE.is_not(None), _C.uuid))
# One statement, because a move may begin or end between two. Moving consumers stay apart.
_SUMS = (
    select(_MOVE, _MOVER.label("mover"), _A.class_id, func.sum(_A.amount).label("amount"))
    .join_from(t.consumers, t.allocations)
    .outerjoin(t.claims, (_C.claim_uuid == _MOVE) & (t.claims.c.state == State.MOVING.value))
    .where(_C.project_id == bindparam("project"))
    .group_by(_MOVE, _MOVER, _A.class_id)
    .subquery()
)
# The names are joined afterwards, as MariaDB is slow to group by a long text.
_HELD = select(_SUMS.c.uuid, _SUMS.c.mover, _CLASS.name, _SUMS.c.amount).join_from(
    _SUMS, t.resource_classes, _CLASS.id == _SUMS.c.class_id
)


def get(tx: Transaction, project_id: str) -> Quota:
    if not tx.rows_among(_EXISTING, [project_id]):
        raise _no_quota(project_id)
    return Quota(project_id, _limits(tx, project_id), used(tx, project_id))


def page(tx: Transaction, length: int, after: str | None, project_id: str | None) -> list[Quota]:
    query = _PROJECTS.limit(length)
    if after is not None:
        query = query.where(_Q.project_id > after)
    if project_id is not None:
        query = query.where(_Q.project_id == project_id)
    return [Quota(each, _limits(tx, each), used(tx, each)) for (each,) in tx.rows(query)]


def all_limits(tx: Transaction) -> list[tuple[str, str, int]]:
    """Each with its project and its resource class."""
    return [(project, name, amount) for project, name, amount in tx.rows(_ALL_LIMITS)]


def put(tx: Transaction, project_id: str, limits: Mapping[str, int]) -> Quota:
    """Replace all of a project's limits. It may hold more than they allow already."""
    classes = CLASSES.find(tx, limits)
    if unknown := sorted(limits.keys() - classes.keys()):
        raise Invalid(f"resources: No such resource class {listed(unknown)}.")
    before = _limits(tx, project_id) if tx.count_among(_LOCK, [project_id]) else None
    if before is None:
        _INSERT(tx, [(project_id, 0)])
    if before != limits:
        tx.run_among(_DELETE_LIMITS, [project_id])
        _INSERT_LIMITS(tx, [(project_id, classes[name].id, most) for name, most in limits.items()])
        _record(tx, project_id, before, limits)
    return Quota(project_id, limits, used(tx, project_id))


def delete(tx: Transaction, project_id: str) -> None:
    if not tx.count_among(_LOCK, [project_id]):
        raise _no_quota(project_id)
    _record(tx, project_id, _limits(tx, project_id), None)
    tx.run_among(_DELETE_LIMITS, [project_id])
    tx.run_among(_DELETE, [project_id])


def find(tx: Transaction, project_id: str) -> Quota | None:
    limits = _limits(tx, project_id)
    return Quota(project_id, limits, used(tx, project_id)) if limits else None


def lock(tx: Transaction, project_id: str, classes: Collection[str]) -> Quota | None:
    """None, and nothing is locked or added up, unless one of these classes has a limit.

    The row is locked before the project is added up, so claims take turns and each sees the last.
    Lock it after all providers, so that the turns are short.
    """
    if not (classes and _limits(tx, project_id).keys() & classes):
        return None
    tx.run_among(_LOCK, [project_id])
    return find(tx, project_id)


def enforce(tx: Transaction, growth: Mapping[str, Counter[str]]) -> None:
    """Refuse a write, already made in this transaction, that has grown a project too far."""
    for project_id, added in sorted(growth.items()):
        if quota := lock(tx, project_id, added):
            expect_room(quota._replace(used=Counter(quota.used) - added), added)


def expect_room(quota: Quota, growth: Mapping[str, int]) -> None:
    if over := {name: added for name, added in growth.items() if added > quota.left(name)}:
        raise OverQuota(quota, over)


def used(tx: Transaction, project_id: str) -> Counter[str]:
    """All that the project holds. A consumer that a claim is moving counts once, at its largest."""
    rows = tx.rows(_HELD, project=project_id)
    held: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for _, mover, name, amount in rows:
        held[mover][name] += int(amount)  # Sums come as decimals.
    for claim in records.find(tx, {move for move, *_ in rows if move}).values():
        for member in claim.members:
            if member.migration and member.consumer in held and member.migration in held:
                both = held[member.consumer] + held.pop(member.migration)
                larger = held[member.consumer] | held_by_class(member.source or {})
                held[member.consumer] = both & larger
    return sum(held.values(), Counter())


def _limits(tx: Transaction, project_id: str) -> dict[str, int]:
    return {name: amount for _, name, amount in tx.rows(_LIMITS, project=project_id)}


def _record(
    tx: Transaction, project_id: str, old: Mapping[str, int] | None, new: Mapping[str, int] | None
) -> None:
    before, after = (
        None if each is None else {"project_id": project_id, "resources": each}
        for each in (old, new)
    )
    verb = "update" if before and after else "create" if after else "delete"
    tx.events.append(Event(f"quota.{verb}", before, after))


def _no_quota(project_id: str) -> NotFound:
    return NotFound(f"The project '{clipped(project_id)}' has no quota.", "quota.not_found")
