"""Many consumers at once, with their rules, as plans need them. Call within one snapshot."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from sqlalchemy import bindparam, exists, func, literal_column, select

from placement.model.consumer import MIGRATION_TYPE
from placement.model.names import CANONICAL_UUID
from placement.model.promises import Span, places_of
from placement.model.rules import NO_RULES, QuerySource, Rules, Workload
from placement.store import tables as t
from placement.store.claims import promises, records
from placement.store.db.scans import allow_scans
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction
from placement.store.usage import rules

# With more trees than this, reading whole tables is quicker than fetching by key.
_MOST_TREES_BY_KEY = 2000
_MOST_CONSUMERS_BY_KEY = 8 * _MOST_TREES_BY_KEY
# Nova writes a server anew within seconds of handing its place to a migration. One that is still
# absent after this long has handed it over for good.
_SECONDS_TO_WRITE_ANEW = 3600

_C, _A, _P = t.consumers.c, t.allocations.c, t.providers.c
_CONSUMERS = select(_C.uuid, _C.project_id, _C.consumer_type, _C.claim_uuid, _C.move_uuid)
_AMOUNTS = select(_A.consumer_uuid, _A.provider_id, _A.class_id, _A.amount)
_PROVIDERS = select(_P.id, _P.uuid)
_CLASSES = select(t.resource_classes.c.id, t.resource_classes.c.name)
_SOME_CONSUMERS = _CONSUMERS.where(Among(_C.uuid))
_SOME_AMOUNTS = _AMOUNTS.where(Among(_A.consumer_uuid))
_SOME_PROVIDERS = _PROVIDERS.where(Among(_P.id))
_PROVIDERS_IN_TREES = select(_P.uuid).where(Among(_P.root_uuid))
_HOLDERS_IN_TREES = (
    select(_A.consumer_uuid).join(t.providers, _P.id == _A.provider_id).where(Among(_P.root_uuid))
)
_R = t.consumer_rules.c
_WITH_CONDITIONS = select(_R.consumer_uuid).where(
    _R.group_digest.is_not(None) | _R.query_digest.is_not(None) | _R.query.contains("&")
)
_SERVER = t.consumers.alias()
_HANDED_OVER = (
    select(_R.consumer_uuid, _R.kept_by)
    .join(t.consumers, _C.uuid == _R.kept_by)
    .where(
        _R.kept_by != _R.consumer_uuid,
        (_C.created_at > bindparam("since")) | exists().where(_SERVER.c.uuid == _R.consumer_uuid),
    )
)
_SOME_HANDED_OVER = _HANDED_OVER.where(Among(_R.consumer_uuid)).union(
    _HANDED_OVER.where(Among(_R.kept_by))
)
_MEMBERS_OF_CLAIMS = select(_C.uuid).where(Among(_C.claim_uuid))


def everywhere(tx: Transaction) -> dict[str, Workload]:
    """Every consumer of the cloud, by UUID."""
    allow_scans(tx)
    consumers, amounts, providers = tx.rows(_CONSUMERS), tx.rows(_AMOUNTS), tx.rows(_PROVIDERS)
    known = rules.assembled(tx, tx.rows(rules.ALL))
    return _assembled(tx, consumers, amounts, providers, known)


def find(tx: Transaction, uuids: Collection[str]) -> dict[str, Workload]:
    """Those of these consumers that exist."""
    consumers, amounts = tx.rows_among(_SOME_CONSUMERS, uuids), tx.rows_among(_SOME_AMOUNTS, uuids)
    providers = tx.rows_among(_SOME_PROVIDERS, {row[1] for row in amounts})
    return _assembled(tx, consumers, amounts, providers, rules.find(tx, uuids))


def in_trees(tx: Transaction, roots: Collection[str]) -> dict[str, Workload]:
    """Those that hold anything from the trees of these roots, each with all that it holds."""
    if len(roots) <= _MOST_TREES_BY_KEY:
        return find(tx, {uuid for (uuid,) in tx.rows_among(_HOLDERS_IN_TREES, roots)})
    providers = {uuid for (uuid,) in tx.rows_among(_PROVIDERS_IN_TREES, roots)}
    return {u: w for u, w in everywhere(tx).items() if not providers.isdisjoint(w.allocations)}


def with_conditions(tx: Transaction) -> dict[str, Workload]:
    """Those that can be in a wrong place: they have a group, or a query of more than amounts."""
    allow_scans(tx)
    uuids = {uuid for (uuid,) in tx.rows(_WITH_CONDITIONS)}
    if len(uuids) <= _MOST_CONSUMERS_BY_KEY:
        return find(tx, uuids)
    return {uuid: workload for uuid, workload in everywhere(tx).items() if uuid in uuids}


def in_groups(tx: Transaction, names: Collection[str]) -> dict[str, Workload]:
    """The members of these groups. One that is moving is at both its ends."""
    uuids = rules.members(tx, names)
    members = find(tx, uuids)
    for move in records.unfinished_moves(tx, {each.move for each in members.values() if each.move}):
        if move.consumer in members:
            members[move.consumer] = members[move.consumer]._replace(leaving=move.source)
    unsettled = [uuid for uuid in uuids if uuid not in members or members[uuid].is_migrating]
    migration_of = _migrations(tx, unsettled)
    migrations = find(tx, migration_of.values()) if migration_of else {}
    for uuid, known in rules.find(tx, migration_of.keys() & uuids).items():
        migration = migrations[migration_of[uuid]]
        if uuid in members:
            members[uuid] = members[uuid]._replace(leaving=migration.allocations)
        else:
            members[uuid] = migration._replace(uuid=uuid, rules=known)
    # A booking's group has the claim's UUID as its name.
    booked = promised(tx, promises.granted_to(tx, list(filter(CANONICAL_UUID.fullmatch, names))))
    return {uuid: each for uuid, each in booked.items() if each.rules.group} | members


def promised(tx: Transaction, spans: Collection[Span]) -> dict[str, Workload]:
    """The members that these spans are for, each with all its promises as its allocations."""
    claims = records.find(tx, {span.rank.claim for span in spans})
    asked, labels = records.requests(tx, claims.values()), records.labels(tx, claims)
    wanted, found = {span.consumer for span in spans}, {}
    places = places_of(s for s in promises.granted_to(tx, claims) if s.consumer in wanted)
    for uuid, members in records.members(tx, claims).items():
        claim, request = claims[uuid], asked.get(uuid)
        # A reservation is of that very place.
        given = Rules(pinned=not request, priority=claim.priority, labels=labels[uuid])
        for number, member in enumerate(members):
            if request and (query := request.members[number].request):
                given = given._replace(
                    query=query.text, source=QuerySource.CLAIM, group=request.group
                )
            if place := places.get(member.consumer):
                owner = member.consumer, claim.project_id, claim.consumer_type
                found[member.consumer] = Workload(*owner, place, given, claim=uuid, promised=True)
    return found


def in_claims(tx: Transaction, claims: Collection[str]) -> dict[str, Workload]:
    """The members of these claims."""
    members = find(tx, [uuid for (uuid,) in tx.rows_among(_MEMBERS_OF_CLAIMS, claims)])
    return promised(tx, promises.granted_to(tx, claims)) | members


def on_hosts(tx: Transaction, roots: Collection[str]) -> dict[str, Workload]:
    """As `in_trees`, and with the members of bookings and reservations."""
    return promised(tx, promises.in_trees(tx, roots)) | in_trees(tx, roots)


def _migrations(tx: Transaction, uuids: Collection[str]) -> dict[str, str]:
    """By server, the consumer that holds its old place. Either may be among these."""
    since = {"since": tx.now - _SECONDS_TO_WRITE_ANEW}
    if len(uuids) > _MOST_CONSUMERS_BY_KEY:
        return dict(tx.rows(_HANDED_OVER, **since))
    return dict(tx.rows_among(_SOME_HANDED_OVER, uuids, **since))


def _assembled(
    tx: Transaction,
    consumers: Sequence[Any],
    amounts: Sequence[Any],
    providers: Sequence[Any],
    known: dict[str, Rules],
) -> dict[str, Workload]:
    provider_uuids, class_names = dict(providers), dict(tx.rows(_CLASSES))
    held: dict[str, dict[str, dict[str, int]]] = {row[0]: {} for row in consumers}
    for uuid, provider_id, class_id, amount in amounts:
        held[uuid].setdefault(provider_uuids[provider_id], {})[class_names[class_id]] = amount
    migrating = {uuid for pair in _migrations(tx, held).items() for uuid in pair}
    return {
        uuid: Workload(
            uuid,
            project,
            kind,
            held[uuid],
            known.get(uuid, NO_RULES),
            move,
            claim=claim,
            is_migrating=kind == MIGRATION_TYPE or uuid in migrating,
        )
        for uuid, project, kind, claim, move in consumers
    }


# In replays of public traces, a larger sample placed no better.
SAMPLE_SIZE = 256

_QUERY_SET_AT = select(_R.query_set_at).where(_R.consumer_uuid == _C.uuid).scalar_subquery()
# UUIDs are random, so the lowest are a fair sample, and one that few writes change.
_LOWEST = (
    select(_C.uuid, _C.version, _C.updated_at, _QUERY_SET_AT.label("query_set_at"))
    .order_by(_C.uuid)
    .limit(literal_column(str(SAMPLE_SIZE)))
)
_UUID, *_FIGURES = _LOWEST.subquery().c
_DIGEST = select(func.count(), func.max(_UUID), *map(func.sum, _FIGURES))


def digest(tx: Transaction) -> Hashable:
    """It changes when `stamps` does. As one row, it costs a claim much less to read."""
    return tuple(tx.rows(_DIGEST)[0])


def stamps(tx: Transaction) -> dict[str, Hashable]:
    """For each consumer in the sample, a value that changes with its allocations or its query."""
    return {row[0]: row[1:] for row in tx.rows(_LOWEST)}
