"""Consumers' rules, and their groups.

A row of rules is deleted by the database along with the consumer that it is `kept_by`. That is its
own consumer, except after a hand-over: a write that removes a consumer and gives all that it held
to a new one. That is how a move begins in the standard API, and the consumer is then written anew
at its destination. Until the move ends, the one that took its place keeps the row. That is how such
a move is known, so a consumer that has no rules is then given an empty row.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import orjson
from sqlalchemy import Column, exists, select

from placement.errors import Invalid, clipped, listed
from placement.model.consumer import Consumer, ConsumerWrite
from placement.model.rules import NO_RULES, Affinity, ConsumerGroup, QuerySource, Rules
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Event, Transaction
from placement.store.usage import consumers

# A longer query is stored once, however many consumers have it.
_LONGEST_OWN_QUERY = 1000

_R, _G, _L = t.consumer_rules.c, t.affinity_groups.c, t.long_queries.c
_QUERY_FIELDS = ("query", "query_digest", "source", "query_set_at")
_OTHER_FIELDS = ("group_digest", "pinned", "priority", "labels")

ALL = select(_R.consumer_uuid, *(_R[name] for name in (*_QUERY_FIELDS[:-1], *_OTHER_FIELDS)))
_SOME = ALL.where(Among(_R.consumer_uuid))
_MEMBERS = select(_R.consumer_uuid).where(Among(_R.group_digest))
_MEMBERS_BY_NAME = (
    select(_R.consumer_uuid).join_from(t.affinity_groups, t.consumer_rules).where(Among(_G.name))
)
_INSERT = Insert(t.consumer_rules, "consumer_uuid", "kept_by", *_QUERY_FIELDS, *_OTHER_FIELDS)
_SET_QUERY = Update(t.consumer_rules, *_QUERY_FIELDS)
_SET_OTHERS = Update(t.consumer_rules, *_OTHER_FIELDS)
_SET_KEEPER = Update(t.consumer_rules, "kept_by")
_DELETE = t.consumer_rules.delete().where(Among(_R.consumer_uuid))

_KEEPING = select(_R.consumer_uuid, _R.kept_by, _R.group_digest, _R.query_digest)
_OWN_OR_KEPT = _KEEPING.where(Among(_R.consumer_uuid)).union(_KEEPING.where(Among(_R.kept_by)))
_EXISTING = select(t.consumers.c.uuid).where(Among(t.consumers.c.uuid))

_GROUP_FIELDS = ("project_id", "name", "affinity")
_GROUPS = select(_G.digest, *(_G[name] for name in _GROUP_FIELDS)).where(Among(_G.digest))
_INSERT_GROUPS = Insert(t.affinity_groups, "digest", *_GROUP_FIELDS)
_UPDATE_GROUPS = Update(t.affinity_groups, *_GROUP_FIELDS)
_QUERIES = select(_L.digest, _L.query).where(Among(_L.digest))
_STORED_QUERIES = select(_L.digest).where(Among(_L.digest))
_INSERT_QUERIES = Insert(t.long_queries, "digest", "query")

_LONGEST_QUERY_SHOWN = 1000


class _Shared:
    """Rows that exist only as long as some consumer's rules refer to them."""

    def __init__(self, digest: Column[Any], reference: Column[Any]) -> None:
        self._unused = select(digest).where(Among(digest), ~exists().where(reference == digest))
        self._delete = digest.table.delete().where(Among(digest))

    def forget_unused(self, tx: Transaction, digests: Iterable[str | None]) -> None:
        # If a rival refers to one just now, the foreign key makes one of the two run again.
        unused = tx.rows_among(self._unused, set(filter(None, digests)))
        tx.run_among(self._delete, [digest for (digest,) in unused])


_SHARED_GROUPS = _Shared(_G.digest, _R.group_digest)
_SHARED_QUERIES = _Shared(_L.digest, _R.query_digest)


def find(tx: Transaction, consumers: Collection[str]) -> dict[str, Rules]:
    """The rules of those consumers that have any."""
    return assembled(tx, tx.rows_among(_SOME, consumers))


def members(tx: Transaction, names: Collection[str]) -> set[str]:
    """Of every project's groups of these names."""
    return {uuid for (uuid,) in tx.rows_among(_MEMBERS_BY_NAME, names)}


def members_of(tx: Transaction, groups: Collection[ConsumerGroup]) -> set[str]:
    return {uuid for (uuid,) in tx.rows_among(_MEMBERS, list(map(_group_digest, groups)))}


def assembled(tx: Transaction, rows: Sequence[Any]) -> dict[str, Rules]:
    """From rows of `ALL`. Consumers whose rules are equal share one object."""
    queries = dict(tx.rows_among(_QUERIES, {row[2] for row in rows if row[2]}))
    groups = _find_groups(tx, {row[4] for row in rows if row[4]})
    distinct: dict[tuple[Any, ...], Rules] = {}
    found = {}
    for row in rows:
        if (fields := row[1:]) not in distinct:
            query, digest, source, group, pinned, priority, labels = fields
            distinct[fields] = Rules(
                queries.get(digest, query),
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
    replaced = [old[uuid] for uuid in new if uuid in old]
    # Most share one object, whose long texts are then gone through only once.
    distinct = {id(each): each for each in (*new.values(), *replaced)}
    digests = {each.query: "" for each in distinct.values() if each.query}
    digests = {text: _digest(text) for text in digests if len(text) > _LONGEST_OWN_QUERY}
    others_of = {key: _other_fields(each) for key, each in distinct.items()}
    _save_groups(tx, {id(each.group): each.group for each in new.values() if each.group}.values())
    long = {digests[r.query]: r.query for r in new.values() if r.query and r.query in digests}
    stored = {digest for (digest,) in tx.rows_among(_STORED_QUERIES, long)}
    _INSERT_QUERIES(tx, [row for row in sorted(long.items()) if row[0] not in stored])

    inserts, queries, others = [], [], []
    for uuid, rules in new.items():
        set_at, digest = asked_at[uuid] if asked_at else tx.now, digests.get(rules.query or "")
        query = None if digest else rules.query, digest, rules.source.value
        if uuid not in old:
            inserts.append(
                (uuid, uuid, *query, set_at if rules.query else None, *others_of[id(rules)])
            )
            continue
        if (rules.query, rules.source) != (old[uuid].query, old[uuid].source):
            queries.append((uuid, *query, set_at))
        if others_of[id(rules)] != others_of[id(old[uuid])]:
            others.append((uuid, *others_of[id(rules)]))
    _INSERT(tx, inserts)
    _SET_QUERY(tx, queries)
    _SET_OTHERS(tx, others)
    _SHARED_GROUPS.forget_unused(tx, (others_of[id(each)][0] for each in replaced))
    _SHARED_QUERIES.forget_unused(tx, (digests.get(each.query or "") for each in replaced))


def follow_removals(
    tx: Transaction, writes: Sequence[ConsumerWrite], current: Mapping[str, Consumer]
) -> None:
    """Pass on or end the rules of the consumers that these writes are about to remove."""
    removed = {write.uuid for write in writes if not write.allocations and write.uuid in current}
    if not removed:
        return
    rows = tx.rows_among(_OWN_OR_KEPT, removed)
    new = (w for w in writes if w.allocations and w.uuid not in current and not any(w.ties))
    heirs = {_fingerprint(write): write.uuid for write in new}
    moving = [uuid for uuid, *_ in rows if uuid not in removed]
    written_anew = {uuid for (uuid,) in tx.rows_among(_EXISTING, moving)}
    keepers, ended = {}, {}
    for uuid, _, *shared in rows:
        if uuid in written_anew:
            keepers[uuid] = uuid
        elif uuid in removed and (heir := heirs.get(_fingerprint(current[uuid]))):
            keepers[uuid] = heir
        else:
            ended[uuid] = shared
    # A keeper that hands its place back is no server: Nova does that when it gives up a move.
    without_rules = sorted(removed.difference(u for row in rows for u in row[:2])) if heirs else []
    empty = None, None, NO_RULES.source.value, None, *_other_fields(NO_RULES)
    handed = ((uuid, heirs.get(_fingerprint(current[uuid]))) for uuid in without_rules)
    _INSERT(tx, [(uuid, heir, *empty) for uuid, heir in handed if heir])
    _SET_KEEPER(tx, sorted(keepers.items()))
    tx.run_among(_DELETE, ended)
    _SHARED_GROUPS.forget_unused(tx, (group for group, _ in ended.values()))
    _SHARED_QUERIES.forget_unused(tx, (query for _, query in ended.values()))


def _fingerprint(holder: Consumer | ConsumerWrite) -> bytes:
    return orjson.dumps(holder.allocations, option=orjson.OPT_SORT_KEYS)


def _other_fields(rules: Rules) -> tuple[str | None, int, int, str]:
    labels = orjson.dumps(rules.labels, option=orjson.OPT_SORT_KEYS).decode()
    group = _group_digest(rules.group) if rules.group else None
    return group, int(rules.pinned), rules.priority, labels


def _find_groups(tx: Transaction, digests: Collection[str]) -> dict[str, ConsumerGroup]:
    found = {}
    for digest, project_id, name, text in tx.rows_among(_GROUPS, digests):
        affinity, aggregates, kind = orjson.loads(text)
        group = ConsumerGroup(name, Affinity(affinity), tuple(aggregates), kind)
        found[digest] = group._replace(project_id=project_id)
    return found


def _save_groups(tx: Transaction, groups: Iterable[ConsumerGroup]) -> None:
    wanted = {_group_digest(group): group for group in groups}
    stored = _find_groups(tx, wanted)
    rows = [
        (digest, g.project_id, g.name, orjson.dumps([g.affinity, g.aggregates, g.kind]).decode())
        for digest, g in sorted(wanted.items())
        if stored.get(digest) != g
    ]
    _INSERT_GROUPS(tx, [row for row in rows if row[0] not in stored])
    _UPDATE_GROUPS(tx, [row for row in rows if row[0] in stored])


def _group_digest(group: ConsumerGroup) -> str:
    return _digest(f"{group.project_id}\0{group.name}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def give(
    tx: Transaction, given: Mapping[str, Mapping[str, Any]], *, ignore_missing: bool = False
) -> tuple[dict[str, Consumer], int]:
    """Set some fields of `Rules` for each consumer. Returns those found, and how many changed."""
    found = consumers.lock(tx, given)
    if (missing := sorted(given.keys() - found.keys())) and not ignore_missing:
        detail = f"No rules were set, since these consumers hold nothing: {listed(missing)}."
        raise Invalid(detail, "consumer.not_found", consumers=missing)
    old, new = find(tx, found), {}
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
    save(tx, new, old)
    return found, len(new)


def _differences(these: Rules, others: Rules) -> dict[str, Any]:
    fields = {key: value for key, value in these._asdict().items() if value != getattr(others, key)}
    # What may be long is cut short or left out, since every consumer has an event.
    if query := fields.get("query"):
        fields["query"] = clipped(query, _LONGEST_QUERY_SHOWN)
    if group := fields.get("group"):
        fields["group"] = {"name": group.name, "affinity": group.affinity}
    return fields
