"""Held claims as reservations: giving their capacity to other claims, and adding to it."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from uuid import UUID, uuid5

from sqlalchemy import select

from placement.model.claim import Claim, Placed, excess, total
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.errors import Conflict, Invalid, clipped
from placement.model.names import SHARING_TRAIT
from placement.model.rules import Rules, held_by_class
from placement.store import allocations, consumers, inventories, providers, quotas, rules
from placement.store import tables as t
from placement.store.claims import records
from placement.store.db.sql import Among
from placement.store.db.transaction import LostRace, Transaction

_P, _ROOTS = t.providers.c, t.providers.alias("roots")
_SHARERS = (
    select(t.provider_traits.c.provider_id)
    .join_from(t.provider_traits, t.traits)
    .where(t.traits.c.name == SHARING_TRAIT)
)
_HOSTS = (
    select(_P.uuid, _P.id.in_(_SHARERS), _ROOTS.c.uuid, _ROOTS.c.name)
    .join_from(t.providers, _ROOTS, _ROOTS.c.uuid == _P.root_uuid)
    .where(Among(_P.uuid))
)


def named(field: str, uuid: str, found: Mapping[str, Claim]) -> Claim:
    """The reservation that a field of a body names."""
    if uuid not in found:
        raise Invalid(f"{field}: no claim with uuid {uuid} found.", "claim.not_found")
    records.expect_held(found[uuid])
    return found[uuid]


def shrink(
    tx: Transaction, reservation: Claim, donors: Mapping[str, Consumer], members: Sequence[Placed]
) -> list[ConsumerWrite] | None:
    """Take from the reservation's consumers all that the members get. None if they lack some."""
    left = {
        uuid: donors[uuid].allocations for uuid in records.attached(reservation) if uuid in donors
    }
    donors_on: dict[str, dict[str, None]] = {}
    for uuid, held in left.items():
        for provider in held:
            donors_on.setdefault(provider, {})[uuid] = None
    for member in members:
        lacking = member.allocations
        # Its host before any pool, so that one consumer gives both, and is not left in pieces.
        for provider in sorted(lacking, key=lambda uuid: len(donors_on.get(uuid, ()))):
            for uuid in list(donors_on.get(provider, ())):
                if provider not in lacking:
                    break
                left[uuid], lacking = excess(left[uuid], lacking), excess(lacking, left[uuid])
                if provider not in left[uuid]:
                    del donors_on[provider][uuid]
        if lacking:
            return None
    changed = {uuid: held for uuid, held in left.items() if held != donors[uuid].allocations}
    # What has been handed over is no longer wanted, or it would be gathered a second time.
    reserved = {
        uuid: excess(place, excess(donors[uuid].allocations, left[uuid])) if uuid in left else place
        for uuid, place in reservation.details.reserved.items()
    }
    details = reservation.details._replace(reserved=reserved)
    records.save_content(tx, _holding(reservation, left)._replace(details=details))
    return [
        ConsumerWrite(
            uuid, held, donors[uuid].project_id, donors[uuid].user_id, claim_uuid=reservation.uuid
        )
        for uuid, held in changed.items()
    ]


def hosts_of(tx: Transaction, places: Sequence[Allocations]) -> list[tuple[str, str]]:
    """The UUID and name of each place's host: the root of a provider that is no pool, if any."""
    wanted = {uuid for place in places for uuid in place}
    found = {row[0]: (bool(row[1]), row[2], row[3]) for row in tx.rows_among(_HOSTS, wanted)}
    for uuid in sorted(wanted - found.keys()):
        raise Invalid(f"No provider has the UUID {uuid}.", "resource_provider.not_found")
    return [min(found[uuid] for uuid in place)[1:] for place in places]


def expect_inventories(tx: Transaction, places: Collection[Allocations]) -> None:
    """A place that its providers can never give would be gathered in vain."""
    locked = providers.lock_all(tx, {uuid for p in places for uuid in p}, for_usage_only=True)
    stored = inventories.read(tx, locked.values())
    for uuid, resources in total(*places).items():
        for name, amount in resources.items():
            usage = stored.get(uuid, {}).get(name)
            if (capacity := usage.inventory.capacity if usage else 0) < amount:
                raise Conflict(
                    f"reserve: provider {uuid} has a capacity of {capacity} {clipped(name)}, so it "
                    f"can never give {amount}.",
                    "claim.no_fit",
                )


def receive(tx: Transaction, reservation: Claim, freed: Mapping[str, Consumer]) -> None:
    """Remove these locked consumers, and let the locked reservation have what they held.

    One that has places to gather takes whatever is free of those. Any other takes it all.
    """
    if reservation.details.reserved:
        _gather(tx, reservation, freed)
    elif freed:
        _adopt(tx, reservation, freed)


def _gather(tx: Transaction, reservation: Claim, freed: Mapping[str, Consumer]) -> None:
    places = reservation.details.reserved
    found = consumers.lock(tx, places)
    owned = {uuid: each for uuid, each in found.items() if each.claim_uuid == reservation.uuid}
    lost = reservation.detached | (found.keys() - owned.keys())
    lacking = {
        uuid: excess(place, owned[uuid].allocations if uuid in owned else {})
        for uuid, place in places.items()
        if uuid not in lost
    }
    wanted = total(*lacking.values())
    held = total(*(consumer.allocations for consumer in (*owned.values(), *freed.values())))
    providers.lock_all(tx, {*wanted, *held}, for_usage_only=True)
    allocations.release(tx, freed.values())
    holdings = {
        uuid: total(gain, owned[uuid].allocations if uuid in owned else {})
        for uuid, gain in _available(tx, reservation.project_id, lacking).items()
    }
    owner = reservation.project_id, reservation.user_id, reservation.details.consumer_type
    writes = [
        ConsumerWrite(uuid, holding, *owner, claim_uuid=reservation.uuid)
        for uuid, holding in holdings.items()
    ]
    if consumers.lock_for(tx, writes).keys() - owned.keys():
        raise LostRace
    allocations.apply(tx, writes, owned, granted=holdings)
    records.save_content(tx, _holding(reservation, holdings))
    _give_rules(tx, reservation, holdings.keys() - owned.keys())


def _available(
    tx: Transaction, project_id: str, lacking: Mapping[str, Allocations]
) -> dict[str, dict[str, dict[str, int]]]:
    """As much of what each member lacks as is free on the locked providers, and within quota."""
    wanted = total(*lacking.values())
    stored = inventories.read(tx, [tx.locked[uuid] for uuid in wanted if uuid in tx.locked])
    free = Counter(
        {
            (uuid, name): usage.inventory.capacity - usage.used
            for uuid, usages in stored.items()
            for name, usage in usages.items()
        }
    )
    classes = held_by_class(wanted)
    quota = quotas.lock(tx, project_id, classes)
    allowed = {name: quota.left(name) if quota else math.inf for name in classes}
    gains: dict[str, dict[str, dict[str, int]]] = {}
    for member, place in lacking.items():
        for uuid, resources in place.items():
            for name, amount in resources.items():
                if (gain := int(min(amount, free[uuid, name], allowed[name]))) > 0:
                    gains.setdefault(member, {}).setdefault(uuid, {})[name] = gain
                    free[uuid, name] -= gain
                    allowed[name] -= gain
    return gains


def _adopt(tx: Transaction, reservation: Claim, freed: Mapping[str, Consumer]) -> None:
    """Each becomes a member of its own, since two amounts added up could break a `max_unit`."""
    if len(reservation.members) + len(freed) > records.MEMBERS_PER_PAGE:
        most = records.MEMBERS_PER_PAGE
        detail = f"into: claim {reservation.uuid} would have more than {most:,} members."
        raise Invalid(detail, "limit.exceeded")
    owner, count = (reservation.project_id, reservation.user_id), len(reservation.members)
    heirs = [
        ConsumerWrite(
            str(uuid5(UUID(reservation.uuid), f"{number} {old.uuid}")),
            old.allocations,
            *owner,
            old.consumer_type,
            generation=None,
            claim_uuid=reservation.uuid,
        )
        for number, old in enumerate(freed.values(), count)
    ]
    current = consumers.lock_for(tx, heirs)
    allocations.release(tx, freed.values())
    allocations.expect_current(tx, heirs, current)
    allocations.apply(tx, heirs, current, granted={heir.uuid for heir in heirs})
    places = [heir.allocations for heir in heirs]
    added = [
        Placed(heir.uuid, *host, heir.allocations, {})
        for heir, host in zip(heirs, hosts_of(tx, places), strict=True)
    ]
    records.save_content(tx, reservation._replace(members=[*reservation.members, *added]))
    _give_rules(tx, reservation, [heir.uuid for heir in heirs])
    quotas.enforce(tx, {reservation.project_id: held_by_class(total(*places))})


def _give_rules(tx: Transaction, reservation: Claim, new_members: Collection[str]) -> None:
    """They are pinned, since it is that very place that is reserved."""
    priority, labels = reservation.details.priority or 0, reservation.details.labels
    given = Rules(pinned=True, priority=priority, labels=labels)
    rules.save(tx, dict.fromkeys(new_members, given), rules.find(tx, new_members))


def _holding(reservation: Claim, held: Mapping[str, Allocations]) -> Claim:
    members = [
        m._replace(allocations=held.get(m.consumer, m.allocations)) for m in reservation.members
    ]
    return reservation._replace(members=members)
