"""Projects' quotas: the most of each resource class that claims may take a project to."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import Engine, bindparam, case, func, literal_column, select

from placement.errors import Conflict, Invalid, NotFound, clipped, listed, quoted
from placement.model.promises import Span, loads, peak
from placement.model.rules import held_by_class
from placement.store import tables as t
from placement.store.claims import promises, records
from placement.store.db import journal
from placement.store.db.sql import Among
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Event, LostRace, Transaction
from placement.store.resources.vocabulary import CLASSES

_MOST_CEILINGS, _MOST_ENTRIES_FOLLOWED = 1000, 300
EVERY_PROJECT = "*"
"""Its quota is that of each project without its own."""


class Quota(NamedTuple):
    project_id: str
    limits: Mapping[str, int]
    """By resource class. A class that is not here has no limit."""
    used: Mapping[str, int]
    max_priority: int | None = None
    is_default: bool = False
    """Whether the project has none of its own, and so has that of `EVERY_PROJECT`."""
    promised: Collection[str] = ()
    """The classes in whose `used` promises may count."""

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
            f"{'at that time it holds or is promised' if name in quota.promised else 'it holds'} "
            f"{each['used']} of its {each['limit']} {name}, "
            f"and asks for {each['requested']} more"
            for name, each in over.items()
        )
        detail = f"The project {quoted(quota.project_id)} would pass its quota: {causes}."
        super().__init__(detail, project_id=quota.project_id, resources=over)
        self.quota = quota


_Q, _L, _C, _A = t.quotas.c, t.quota_limits.c, t.consumers.c, t.allocations.c
_CLASS = t.resource_classes.c
_ALL = (
    select(_Q.project_id, _Q.max_priority, _CLASS.name, _L.amount)
    .outerjoin_from(t.quotas, t.quota_limits)
    .outerjoin(t.resource_classes)
)
_OWN_AND_DEFAULT = _ALL.where(
    (_Q.project_id == bindparam("project")) | (_Q.project_id == EVERY_PROJECT)
)
_PROJECTS = select(_Q.project_id).order_by(_Q.project_id)
# As in `statements.Lock`, only a real change of the row excludes another Galera node.
_LOCK = (
    t.quotas.update().where(Among(_Q.project_id)).values(version=_Q.version + literal_column("1"))
)
_INSERT = Insert(t.quotas, "project_id", "version", "max_priority")
_SET_PRIORITY = Update(t.quotas, "max_priority")
_INSERT_LIMITS = Insert(t.quota_limits, "project_id", "class_id", "amount")
_DELETE = t.quotas.delete().where(Among(_Q.project_id))
_DELETE_LIMITS = t.quota_limits.delete().where(Among(_L.project_id))
_MOVER = case((_C.move_uuid.is_not(None), _C.uuid))
# One statement, because a move may begin or end between two. Moving consumers stay apart.
_SUMS = (
    select(_C.move_uuid, _MOVER.label("mover"), _A.class_id, func.sum(_A.amount).label("amount"))
    .join_from(t.consumers, t.allocations)
    .where(_C.project_id == bindparam("project"))
    .group_by(_C.move_uuid, _MOVER, _A.class_id)
    .subquery()
)
# The names are joined afterwards, as MariaDB is slow to group by a long text.
_HELD = select(_SUMS.c.move_uuid, _SUMS.c.mover, _CLASS.name, _SUMS.c.amount).join_from(
    _SUMS, t.resource_classes, _CLASS.id == _SUMS.c.class_id
)


def get(tx: Transaction, project_id: str) -> Quota:
    if not (quota := _in_force(tx, project_id)):
        raise _no_quota(project_id)
    return _with_usage(tx, quota)


def page(tx: Transaction, length: int, after: str | None, project_id: str | None) -> list[Quota]:
    if project_id is not None:
        quota = _in_force(tx, project_id) if project_id > (after or "") else None
        return [_with_usage(tx, quota)] if quota else []
    query = _PROJECTS.where(_Q.project_id > (after or "")).limit(length)
    return [get(tx, each) for (each,) in tx.rows(query)]


def limits_by_project(tx: Transaction, others: Iterable[str]) -> dict[str, Mapping[str, int]]:
    """Of each project that has a quota of its own, and of `others` if there is a default."""
    limits = {project: quota.limits for project, quota in _loaded(tx.rows(_ALL)).items()}
    default = limits.pop(EVERY_PROJECT, None)
    return dict.fromkeys(others, default) | limits if default else limits


def put(
    tx: Transaction, project_id: str, limits: Mapping[str, int], max_priority: int | None = None
) -> Quota:
    """Replace all of a project's limits. It may hold more than they allow already."""
    classes = CLASSES.find(tx, limits)
    if unknown := sorted(limits.keys() - classes.keys()):
        raise Invalid(f"resources: No such resource class {listed(unknown)}.")
    before = _in_force(tx, project_id) if tx.count_among(_LOCK, [project_id]) else None
    after = Quota(project_id, limits, {}, max_priority)
    if before is None:
        _INSERT(tx, [(project_id, 0, max_priority)])
    if before != after:
        _SET_PRIORITY(tx, [(project_id, max_priority)])
        tx.run_among(_DELETE_LIMITS, [project_id])
        _INSERT_LIMITS(tx, [(project_id, classes[name].id, most) for name, most in limits.items()])
        _record(tx, before, after)
    return _with_usage(tx, after)


def delete(tx: Transaction, project_id: str) -> None:
    if not tx.count_among(_LOCK, [project_id]):
        raise _no_quota(project_id)
    _record(tx, _in_force(tx, project_id), None)
    tx.run_among(_DELETE_LIMITS, [project_id])
    tx.run_among(_DELETE, [project_id])


def max_priority(tx: Transaction, project_id: str) -> int | None:
    quota = _in_force(tx, project_id)
    return quota.max_priority if quota else None


def find(tx: Transaction, project_id: str, start: float, end: float) -> Quota | None:
    """With the most that the project holds or is promised at any time of this period."""
    quota = _in_force(tx, project_id)
    return _with_usage(tx, quota, start, end) if quota and quota.limits else None


def periods_without(
    tx: Transaction, project_id: str, amounts: Mapping[str, int]
) -> list[tuple[float, float]]:
    """When the project has too little quota left for these amounts."""
    quota = _in_force(tx, project_id)
    if not (quota and (limited := quota.limits.keys() & amounts.keys())):
        return []
    held, spans = _held_and_promised(tx, project_id)
    return [
        (since, until)
        for name in limited
        for (since, load), (until, _) in itertools.pairwise(
            [*loads(held[name], spans.get(name, ()), tx.now), (math.inf, 0)]
        )
        if load + amounts[name] > quota.limits[name]
    ]


def enforce(tx: Transaction, growth: Mapping[str, Counter[str]], start: float, end: float) -> None:
    """Refuse a write, already made in this transaction, that has grown a project too far.

    The quota's row is locked first, so claims take turns and each sees the last. Call this after
    locking all providers, so that the turns are short.
    """
    for project_id, added in sorted(growth.items()):
        quota = _in_force(tx, project_id) if added else None
        if not (quota and quota.limits.keys() & added):
            continue
        if not tx.count_among(_LOCK, [EVERY_PROJECT if quota.is_default else project_id]):
            raise LostRace  # It was deleted, and the default may apply now.
        if not _is_surely_within(tx, quota, added):
            after = _with_usage(tx, quota, start, end)
            expect_room(after._replace(used=Counter(after.used) - added), added)


class _Ceiling(NamedTuple):
    """A project held no more than this at that place in the journal."""

    position: journal.Position
    amounts: Counter[str]


_ceilings: WeakKeyDictionary[Engine, dict[str, _Ceiling]] = WeakKeyDictionary()


def _is_surely_within(tx: Transaction, quota: Quota, classes: Collection[str]) -> bool:
    """Spares adding up a project that is not near its limits.

    A stored total would make all of a project's writes queue for one row. Instead a worker keeps
    its last sum, and adds each gain that the journal has had since. It takes off no loss, and
    counts a move twice, so it can only be too high. Then it is made afresh.
    """
    ceilings, project_id = _ceilings.setdefault(tx.engine, {}), quota.project_id
    # Promises are read first: one that starts meanwhile is then counted twice, and not missed.
    beside = Counter(tx.changes.growth.get(project_id, {}))
    for span in promises.of_project(tx, project_id):
        if span.is_promise:
            beside[span.resource_class] += span.amount

    def is_within(held: Counter[str]) -> bool:
        return all(held[n] + beside[n] <= quota.limits.get(n, math.inf) for n in classes)

    if known := ceilings.get(project_id):
        position, changes = journal.follow(tx, known.position, _MOST_ENTRIES_FOLLOWED)
        held = known.amounts + Counter(changes.growth.get(project_id, {}))
        if not changes.everything and is_within(held):
            ceilings[project_id] = _Ceiling(position, held)
            return True
    if tx.may_have_freed:  # A sum would lack that, even if this write were undone.
        return False
    position, held = journal.position(tx), Counter[str]()
    for _, _, name, amount in tx.rows(_HELD, project=project_id):
        held[name] += int(amount)
    held -= Counter(tx.changes.growth.get(project_id, {}))  # This write may yet be undone.
    if len(ceilings) >= _MOST_CEILINGS:
        ceilings.clear()
    ceilings[project_id] = _Ceiling(position, held)
    return is_within(held)


def expect_room(quota: Quota, growth: Mapping[str, int]) -> None:
    if over := {name: added for name, added in growth.items() if added > quota.left(name)}:
        raise OverQuota(quota, over)


def _with_usage(tx: Transaction, quota: Quota, start: float = 0, end: float = 0) -> Quota:
    """With the most that the project holds or is promised in a period, or by default now."""
    held, spans = _held_and_promised(tx, quota.project_id)
    for name, some in spans.items():
        held[name] = peak(held[name], some, max(start, tx.now), end)
    promised = {name for name, some in spans.items() if any(span.is_promise for span in some)}
    return quota._replace(used=+held, promised=promised)


def _held_and_promised(
    tx: Transaction, project_id: str
) -> tuple[Counter[str], Mapping[str, Sequence[Span]]]:
    spans, held = promises.of_project(tx, project_id), _held(tx, project_id)
    # A booking may have started between the two statements, or a lease ended.
    while spans and set(again := promises.of_project(tx, project_id)) != set(spans):
        spans, held = again, _held(tx, project_id)
    by_class = defaultdict(list)
    for span in spans:
        by_class[span.resource_class].append(span)
    return held, by_class


def _held(tx: Transaction, project_id: str) -> Counter[str]:
    """All that the project holds. A consumer that a claim is moving counts once, at its largest."""
    rows = tx.rows(_HELD, project=project_id)
    held: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for _, mover, name, amount in rows:
        held[mover][name] += int(amount)  # Sums come as decimals.
    for moves in records.moves(tx, {move for move, *_ in rows if move}).values():
        for each in moves.values():
            if each.consumer in held and each.migration in held:
                both = held[each.consumer] + held.pop(each.migration)
                held[each.consumer] = both & (held[each.consumer] | held_by_class(each.source))
    return sum(held.values(), Counter())


def _in_force(tx: Transaction, project_id: str) -> Quota | None:
    """Without its usage."""
    found = _loaded(tx.rows(_OWN_AND_DEFAULT, project=project_id))
    if project_id not in found and EVERY_PROJECT in found:
        return found[EVERY_PROJECT]._replace(project_id=project_id, is_default=True)
    return found.get(project_id)


def _loaded(rows: Iterable[Any]) -> dict[str, Quota]:
    found: dict[str, Quota] = {}
    limits = defaultdict[str, dict[str, int]](dict)
    for project_id, most_priority, name, amount in rows:
        found[project_id] = Quota(project_id, limits[project_id], {}, most_priority)
        if name:
            limits[project_id][name] = amount
    return found


def _record(tx: Transaction, old: Quota | None, new: Quota | None) -> None:
    before, after = (
        each
        and {"project_id": each.project_id, "resources": each.limits}
        | ({} if each.max_priority is None else {"max_priority": each.max_priority})
        for each in (old, new)
    )
    verb = "update" if before and after else "create" if after else "delete"
    tx.events.append(Event(f"quota.{verb}", before, after))


def _no_quota(project_id: str) -> NotFound:
    return NotFound(
        f"The project '{clipped(project_id)}' has no quota of its own.", "quota.not_found"
    )
