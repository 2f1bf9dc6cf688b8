"""Consumers' rules, and their groups.

A row of rules is deleted by the database along with the consumer that it is `kept_by`. That is its
own consumer, except after a hand-over: a write that removes a consumer and gives all that it held
to a new one. That is how a move begins in the standard API, and the consumer is then written anew
at its destination. Until the move ends, the one that took its place keeps the row. That is how such
a move is known, so a consumer that has no rules is then given an empty row.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import orjson
from sqlalchemy import exists, select

from placement.model.consumer import Consumer, ConsumerWrite
from placement.model.rules import NO_RULES, Affinity, ConsumerGroup, QuerySource, Rules
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Transaction

_R, _G = t.consumer_rules.c, t.consumer_groups.c
_QUERY_FIELDS = ("query", "source", "query_set_at")
_OTHER_FIELDS = ("group_name", "pinned", "priority", "labels")

ALL = select(_R.consumer_uuid, _R.query, _R.source, *(_R[name] for name in _OTHER_FIELDS))
_SOME = ALL.where(Among(_R.consumer_uuid))
_MEMBERS = select(_R.consumer_uuid).where(Among(_R.group_name))
_INSERT = Insert(t.consumer_rules, "consumer_uuid", "kept_by", *_QUERY_FIELDS, *_OTHER_FIELDS)
_SET_QUERY = Update(t.consumer_rules, *_QUERY_FIELDS)
_SET_OTHERS = Update(t.consumer_rules, *_OTHER_FIELDS)
_SET_KEEPER = Update(t.consumer_rules, "kept_by")
_DELETE = t.consumer_rules.delete().where(Among(_R.consumer_uuid))

_KEEPING = select(_R.consumer_uuid, _R.kept_by, _R.group_name)
_OWN_OR_KEPT = _KEEPING.where(Among(_R.consumer_uuid)).union(_KEEPING.where(Among(_R.kept_by)))
_EXISTING = select(t.consumers.c.uuid).where(Among(t.consumers.c.uuid))

_GROUPS = select(_G.name, _G.affinity).where(Among(_G.name))
_INSERT_GROUPS = Insert(t.consumer_groups, "name", "affinity")
_UPDATE_GROUPS = Update(t.consumer_groups, "affinity")
_EMPTY_GROUPS = select(_G.name).where(Among(_G.name), ~exists().where(_R.group_name == _G.name))
_DELETE_GROUPS = t.consumer_groups.delete().where(Among(_G.name))


def find(tx: Transaction, consumers: Collection[str]) -> dict[str, Rules]:
    """The rules of those consumers that have any."""
    return assembled(tx, tx.rows_among(_SOME, consumers))


def members(tx: Transaction, groups: Collection[str]) -> set[str]:
    return {uuid for (uuid,) in tx.rows_among(_MEMBERS, groups)}


def assembled(tx: Transaction, rows: Sequence[Any]) -> dict[str, Rules]:
    """From rows of `ALL`. Consumers whose rules are equal share one object."""
    groups = _find_groups(tx, {row[3] for row in rows if row[3] is not None})
    distinct: dict[tuple[Any, ...], Rules] = {}
    found = {}
    for row in rows:
        if (fields := row[1:]) not in distinct:
            query, source, group, pinned, priority, labels = fields
            distinct[fields] = Rules(
                query,
                QuerySource(source),
                groups.get(group),
                bool(pinned),
                priority,
                orjson.loads(labels),
            )
        found[row[0]] = distinct[fields]
    return found


def save(
    tx: Transaction,
    new: Mapping[str, Rules],
    old: Mapping[str, Rules],
    asked_at: Mapping[str, float] | None = None,
) -> None:
    """Store the rules of locked consumers. `old` is what `find` gave for them.

    `asked_at` dates their queries, where those are older than this transaction.
    """
    _save_groups(tx, {rules.group for rules in new.values() if rules.group})
    inserts, queries, others = [], [], []
    for uuid, rules in new.items():
        set_at = asked_at[uuid] if asked_at else tx.now
        query = rules.query, rules.source.value, set_at if rules.query else None
        if uuid not in old:
            inserts.append((uuid, uuid, *query, *_other_fields(rules)))
            continue
        if (rules.query, rules.source) != (old[uuid].query, old[uuid].source):
            queries.append((uuid, rules.query, rules.source.value, set_at))
        if (fields := _other_fields(rules)) != _other_fields(old[uuid]):
            others.append((uuid, *fields))
    _INSERT(tx, inserts)
    _SET_QUERY(tx, queries)
    _SET_OTHERS(tx, others)
    left = {old[uuid].group for uuid in new if uuid in old} - {each.group for each in new.values()}
    _forget_empty_groups(tx, [group.name for group in left if group])


def follow_removals(
    tx: Transaction, writes: Sequence[ConsumerWrite], current: Mapping[str, Consumer]
) -> None:
    """Pass on or end the rules of the consumers that these writes are about to remove."""
    removed = {write.uuid for write in writes if not write.allocations and write.uuid in current}
    if not removed:
        return
    rows = tx.rows_among(_OWN_OR_KEPT, removed)
    heirs = {_fingerprint(w): w.uuid for w in writes if w.allocations and w.uuid not in current}
    moving = [uuid for uuid, _, _ in rows if uuid not in removed]
    written_anew = {uuid for (uuid,) in tx.rows_among(_EXISTING, moving)}
    keepers, ended = {}, {}
    for uuid, _, group in rows:
        if uuid in written_anew:
            keepers[uuid] = uuid
        elif uuid in removed and (heir := heirs.get(_fingerprint(current[uuid]))):
            keepers[uuid] = heir
        else:
            ended[uuid] = group
    without_rules = sorted(removed.difference(uuid for uuid, _, _ in rows)) if heirs else []
    empty = None, NO_RULES.source.value, None, *_other_fields(NO_RULES)
    handed = ((uuid, heirs.get(_fingerprint(current[uuid]))) for uuid in without_rules)
    _INSERT(tx, [(uuid, heir, *empty) for uuid, heir in handed if heir])
    _SET_KEEPER(tx, sorted(keepers.items()))
    tx.run_among(_DELETE, ended)
    _forget_empty_groups(tx, {group for group in ended.values() if group is not None})


def _fingerprint(holder: Consumer | ConsumerWrite) -> bytes:
    return orjson.dumps(holder.allocations, option=orjson.OPT_SORT_KEYS)


def _other_fields(rules: Rules) -> tuple[object, ...]:
    labels = orjson.dumps(rules.labels, option=orjson.OPT_SORT_KEYS).decode()
    return rules.group.name if rules.group else None, int(rules.pinned), rules.priority, labels


def _find_groups(tx: Transaction, names: Collection[str]) -> dict[str, ConsumerGroup]:
    found = {}
    for name, text in tx.rows_among(_GROUPS, names):
        affinity, aggregates, kind = orjson.loads(text)
        found[name] = ConsumerGroup(name, Affinity(affinity), tuple(aggregates), kind)
    return found


def _save_groups(tx: Transaction, groups: Collection[ConsumerGroup]) -> None:
    stored = _find_groups(tx, [group.name for group in groups])
    _INSERT_GROUPS(tx, _group_rows(g for g in groups if g.name not in stored))
    _UPDATE_GROUPS(tx, _group_rows(g for g in groups if stored.get(g.name, g) != g))


def _group_rows(groups: Iterable[ConsumerGroup]) -> list[tuple[str, str]]:
    return sorted(
        (g.name, orjson.dumps([g.affinity, g.aggregates, g.kind]).decode()) for g in groups
    )


def _forget_empty_groups(tx: Transaction, names: Collection[str]) -> None:
    # If a rival adds a member just now, the foreign key makes one of the two run again.
    tx.run_among(_DELETE_GROUPS, [name for (name,) in tx.rows_among(_EMPTY_GROUPS, names)])
