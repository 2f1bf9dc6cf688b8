"""What must change here to match Nova: names of aggregates, flavors, and consumers' rules.

Each function takes Nova's replies and ours as the two APIs give them, and writes nothing.
"""

import dataclasses
import functools
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from placement.model.aggregates import ZONE, Aggregate, name_flaw
from placement.model.errors import Invalid
from placement.model.names import LONGEST_NAME
from placement.model.parameters import split_query
from placement.model.query_parser import parse_query
from placement.model.query_writer import query_text
from placement.model.rules import Affinity, asked_by_class, held_by_class
from placement.nova.census import flavor_of
from placement.nova.compute import Json
from placement.nova.flavor import Flavor
from placement.nova.translation import translate

SOURCE = "nova"

# A soft policy is a preference, which Nova's scheduler never lets stop a move.
_AFFINITIES = {"affinity": Affinity.SAME_HOST, "anti-affinity": Affinity.DIFFERENT_HOSTS}
# Names of server groups need not be unique, so ours end in the group's UUID.
_GROUP_OF_NOVA = re.compile(r".* \([0-9a-f-]{36}\)", re.DOTALL)
_LONGEST_GROUP_NAME = 200


class FlavorChanges(NamedTuple):
    saved: dict[str, Json]
    deleted: list[str]
    skipped: dict[str, str]
    """By name, why it is not saved."""


class KnownServer(NamedTuple):
    name: str
    flavor: Flavor | None


def aggregate_changes(novas: Sequence[Json], ours: Iterable[Json]) -> list[Aggregate]:
    """One without a name is to be forgotten. Those come first, and free their names."""
    stored = {each["uuid"]: each for each in ours if each["name"]}
    uuids, zones = {each["uuid"] for each in novas}, _zone_aggregates(novas)
    taken = {old["name"] for uuid, old in stored.items() if uuid not in uuids and old["hosts"]}
    own_names = {each["name"]: each["uuid"] for each in novas}
    wanted = {}
    for each in novas:
        uuid, zone = each["uuid"], zones.get(each["uuid"])
        name = zone if zone and own_names.get(zone, uuid) == uuid else each["name"]
        name = name.replace(",", "_").strip()
        if not name or name in taken or name_flaw(name):
            name = f"nova-{uuid}"
        taken.add(name)
        kind = stored[uuid]["kind"] if uuid in stored else None
        # A kind such as `rack` is the operator's, but Nova alone says what is a zone.
        wanted[uuid] = Aggregate(
            uuid, name, ZONE if uuid in zones else None if kind == ZONE else kind
        )
    holders = {aggregate.name: uuid for uuid, aggregate in wanted.items()}
    forgotten = [Aggregate(u) for u, old in stored.items() if holders.get(old["name"], u) != u]
    current = {uuid: Aggregate(uuid, old["name"], old["kind"]) for uuid, old in stored.items()}
    return forgotten + [new for uuid, new in wanted.items() if new != current.get(uuid)]


def _zone_aggregates(novas: Sequence[Json]) -> dict[str, str | None]:
    """By UUID, those that no move may leave, with the zone's name if it is the whole zone.

    Several aggregates may have one zone. If none of them has all its hosts, each is taken for a
    zone: that forbids some moves that Nova would allow, and allows none that it would refuse.
    """
    by_zone: dict[str, list[Json]] = defaultdict(list)
    for each in sorted(novas, key=lambda aggregate: aggregate["id"]):
        if each.get("availability_zone"):
            by_zone[each["availability_zone"]].append(each)
    found: dict[str, str | None] = {}
    for zone, parts in by_zone.items():
        hosts = {host for part in parts for host in part["hosts"]}
        whole = next((part for part in parts if hosts <= set(part["hosts"])), None)
        found |= {whole["uuid"]: zone} if whole else dict.fromkeys(p["uuid"] for p in parts)
    return found


def flavor_changes(novas: Iterable[Json], ours: Iterable[Json]) -> FlavorChanges:
    stored = {each["name"]: each for each in ours}
    changes, kept = FlavorChanges({}, [], {}), set[str]()
    for each in novas:
        name, flavor = each["name"], Flavor.of(each)
        if name in stored and stored[name]["source"] != SOURCE:
            changes.skipped[name] = "A flavor of this name was saved by hand."
            continue
        try:
            translate(flavor)
        except Invalid as error:
            changes.skipped[name] = error.detail
            continue
        kept.add(name)
        if stored.get(name, {}).get("flavor") != (fields := dataclasses.asdict(flavor)):
            changes.saved[name] = fields
    changes.deleted.extend(
        name for name, old in stored.items() if old["source"] == SOURCE and name not in kept
    )
    return changes


def known_servers(servers: Iterable[Json]) -> dict[str, KnownServer]:
    """The little that is needed of each, with equal flavors shared."""
    flavors: dict[Flavor | None, Flavor | None] = {}
    return {
        each["id"]: KnownServer(each["name"], flavors.setdefault(flavor := flavor_of(each), flavor))
        for each in servers
        # Nova does not know the name of a server in a cell that is down.
        if "name" in each
    }


def rule_changes(
    servers: Mapping[str, KnownServer], groups: Iterable[Json], consumers: Iterable[Json]
) -> Iterator[tuple[str, Json]]:
    """For each consumer whose rules are out of date, the keys to set."""
    group_of = {uuid: shown for g in groups if (shown := _group(g)) for uuid in g["members"]}
    for consumer in consumers:
        if server := servers.get(uuid := consumer["uuid"]):
            rules, change = consumer["rules"], Json()
            if query := _query_for(server, consumer):
                change["query"] = query
            group, old = group_of.get(uuid), rules["group"]
            if group != old and (group or _GROUP_OF_NOVA.fullmatch(old["name"])):
                change["group"] = group
            if rules["labels"].get("name") != (name := server.name[:LONGEST_NAME]):
                change["labels"] = {**rules["labels"], "name": name}
            if change:
                yield uuid, change


def _group(group: Json) -> Json:
    name = f"{group['name'][:_LONGEST_GROUP_NAME]} ({group['id']})"
    return {"name": name, "affinity": _AFFINITIES.get(group["policy"], Affinity.ANY).value}


def _query_for(server: KnownServer, consumer: Json) -> str | None:
    """None where the remembered query will do: it may know of an image, a zone or a port."""
    if server.flavor is None:
        return None
    held = held_by_class({u: part["resources"] for u, part in consumer["allocations"].items()})
    remembered = consumer["rules"]["query"]
    if remembered and _asked_in(remembered) == held:
        return None
    # Nova does not always show that a server boots from a volume, but its allocations do.
    queries = list(filter(None, map(_query_of, (server.flavor, server.flavor.without_root_disk()))))
    if fitting := next((query for query in queries if _asked_in(query) == held), None):
        return fitting
    return queries[0] if queries and not remembered else None


@functools.lru_cache(4096)
def _query_of(flavor: Flavor) -> str | None:
    try:
        return query_text(translate(flavor).query)
    except Invalid:
        return None


@functools.lru_cache(4096)
def _asked_in(query: str) -> Counter[str]:
    return asked_by_class(parse_query(split_query(query), sys.maxsize))
