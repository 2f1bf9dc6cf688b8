"""From a claim's members to their places, on the index alone."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from placement.engine.arrays import Mask
from placement.engine.index import Index
from placement.engine.placing.arranging import Arranger
from placement.engine.placing.asks import Ask
from placement.engine.placing.moving import ask_to_move
from placement.engine.placing.offers import Offer
from placement.engine.placing.reserving import ask_within, reserved_index
from placement.model.claim import ClaimRequest, Member, Placed, Request
from placement.model.consumer import Allocations
from placement.model.errors import Invalid, PlacementError, quoted
from placement.model.limits import Limits
from placement.store.claims.creation import ClaimInputs, StaleProposal


class Misfit(NamedTuple):
    """A member that has no place. It is good only during the call that it is passed to."""

    number: int
    wish: Request
    cloud: Index
    """With the members that were placed before it."""
    open_trees: Mask
    placed_before: int


Refuse = Callable[[Misfit], PlacementError]


def propose(
    index: Index,
    request: ClaimRequest,
    found: ClaimInputs,
    limits: Limits,
    leeway: int,
    refuse: Refuse,
) -> list[Placed]:
    sources = {uuid: mover.allocations for uuid, mover in found.movers.items()}
    expect_indexed(index, [found.reserved, *sources.values()])
    cloud = index
    if found.reservation:
        hosts = (member.host_uuid for member in found.reservation.members)
        cloud = reserved_index(index, found.reserved, hosts)
    wanted = _asks(index, request, sources)
    if cloud is not index:
        wanted = [ask_within(cloud, index, ask) for ask in wanted]

    arranger = Arranger(cloud, wanted, request.arrangement, limits)
    offers, stuck = arranger.place(leeway)
    if stuck is not None:
        ask = wanted[stuck]
        with arranger.with_placed(offers) as trees, ask.seeing(cloud):
            raise refuse(Misfit(stuck, ask.wish, cloud, trees & ask.allowed(cloud), len(offers)))
    return [
        placed(cloud, member, offers[number], sources.get(member.consumer))
        for number, member in enumerate(request.members)
    ]


def expect_indexed(index: Index, held: Iterable[Allocations]) -> None:
    """What was read from the database a moment ago may have been reshaped since."""
    for allocations in held:
        for uuid, resources in allocations.items():
            row = index.row_of.get(uuid)
            if row is None or not resources.keys() <= index.state(row).inventories.keys():
                raise StaleProposal


def placed(index: Index, member: Member, offer: Offer, source: Allocations | None) -> Placed:
    host = index.state(index.forest.roots[offer.tree]).provider
    place = host.uuid, host.name, offer.allocations, offer.mappings
    return Placed(member.consumer, *place, member.migration, source)


def _asks(index: Index, request: ClaimRequest, sources: Mapping[str, Allocations]) -> list[Ask]:
    made: dict[object, Ask] = {}
    wanted = []
    for number, member in enumerate(request.members):
        key = member.migration or (
            member.wish and member.wish.text,
            member.hosts,
            member.avoid_hosts,
        )
        if key not in made:
            try:
                made[key] = _ask(index, member, sources.get(member.consumer, {}))
            except Invalid as error:
                raise about_member(number, error) from None
        wanted.append(made[key])
    return wanted


def about_member(number: int, error: Invalid) -> Invalid:
    return Invalid(f"members[{number}]: {error.detail}", error.code, **error.extra)


def _ask(index: Index, member: Member, source: Allocations) -> Ask:
    hosts = None if member.hosts is None else _trees(index, "hosts", member.hosts)
    avoided = _trees(index, "avoid_hosts", member.avoid_hosts)
    if member.wish:
        member.wish.query.expect_known(index.known_classes, index.known_traits)
        if not member.migration:
            return Ask((member.wish,), hosts, avoided)
    return dataclasses.replace(ask_to_move(index, member, source, avoided), hosts=hosts)


def _trees(index: Index, field: str, providers: Iterable[str]) -> frozenset[int]:
    rows = []
    for provider in providers:
        if (row := index.find(provider)) is None:
            detail = f"{field}: no provider has the name or UUID {quoted(provider)}."
            raise Invalid(detail, "resource_provider.not_found")
        rows.append(row)
    return frozenset(index.forest.tree_of[rows].tolist())
