"""What must change here to match Nova: facts, names of aggregates, flavors and consumers' rules.

It takes Nova's replies and ours as the two APIs give them, and writes nothing.
"""

import dataclasses
import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from placement.errors import Invalid
from placement.model.aggregates import ZONE, Aggregate, name_flaw
from placement.model.names import LONGEST_NAME
from placement.model.queries.writer import query_text
from placement.model.rules import Affinity, QuerySource, Rules, held_by_class
from placement.nova.compute import Compute, Json, NovaError
from placement.nova.facts import (
    KINDS,
    MOST_ENTRIES,
    SETTINGS_KEY,
    Attachment,
    Facts,
    Host,
    HostAggregate,
    Server,
    ServerGroup,
    Settings,
    fields_of,
    key_of,
)
from placement.nova.filters import FILTER_OF_HINT, ZONE_KEY, Filters
from placement.nova.flavor import UNKNOWN_IMAGE, Flavor, Image
from placement.nova.records import HOST, NODE, POWER_STATE, TASK, UNKNOWN, Migration
from placement.nova.servers import AFFINITIES, Servers
from placement.nova.translation import translate
from placement.text.spelling import printable

SOURCE = "nova"

ByKind = dict[str, dict[str, Json]]

# Names of server groups need not be unique, so ours end in the group's UUID.
_GROUP_OF_NOVA = re.compile(r".* \([0-9a-f-]{36}\)", re.DOTALL)
_LONGEST_GROUP_NAME = 200
_RUNNING_OR_PAUSED = (1, 3)
_RESIZING = ("RESIZE", "VERIFY_RESIZE", "REVERT_RESIZE")
# The hypervisor's driver adds these to a server that lacks them, but the scheduler never sees that.
_ADDED_AT_BOOT = (
    *("hw_cdrom_bus", "hw_disk_bus", "hw_input_bus", "hw_machine_type"),
    *("hw_pointer_model", "hw_video_model", "hw_vif_model"),
)

_Found = Iterator[tuple[str, Attachment]]
_OF_VNIC_TYPE = {
    "accelerator-direct": Attachment.ACCELERATOR_PORT,
    "accelerator-direct-physical": Attachment.ACCELERATOR_PORT,
    **dict.fromkeys(
        ("direct", "direct-physical", "macvtap", "remote-managed", "vdpa", "virtio-forwarder"),
        Attachment.SRIOV_PORT,
    ),
}
_LIVE_VDPA = (2, 93)  # The newest microversion of Zed, which first moved such a port live.
_SHARES = (2, 97)
_MOST_IN_A_URL = 100
_MOST_ASKED_FOR_SHARES = 1000


class FlavorChanges(NamedTuple):
    saved: dict[str, Json]
    deleted: list[str]
    skipped: dict[str, str]
    """By name, why it is not saved."""


class FactSurvey:
    """Nova's facts, in the form in which they are stored, beside those that are stored now."""

    def __init__(self, compute: Compute, stored: ByKind) -> None:
        self._compute = compute
        self.stored: ByKind = {kind: stored.get(kind, {}) for kind in KINDS}
        self.found: ByKind = {kind: {} for kind in KINDS}
        self._glance = functools.cache(compute.image)
        self._keys: dict[object, str] = {}

    def add_hosts(self) -> None:
        services = {each["host"]: each for each in self._compute.services()}
        for shown in self._compute.hypervisors():
            name = shown.get("service", {}).get("host") or shown["hypervisor_hostname"]
            state = {**shown, **services.get(name, {})}
            cpu = shown.get("cpu_info")
            host = Host(
                name,
                shown["hypervisor_hostname"],
                zone=state.get("zone"),
                hypervisor_type=shown.get("hypervisor_type"),
                hypervisor_version=shown.get("hypervisor_version"),
                address=shown.get("host_ip"),
                cpu=self._shared("cpus", {"info": _cpu(cpu)}) if isinstance(cpu, dict) else None,
                vcpus=shown.get("vcpus"),
                memory_mb=shown.get("memory_mb"),
                local_gb=shown.get("local_gb"),
            )
            self.found["hosts"][shown["id"]] = _in_state(host, state)
        # Nova's lists pass over a cell that is down, so what was known of it is kept.
        lost = {name: each for name, each in services.items() if each["status"] == UNKNOWN}
        self.update_services(lost)
        silent = {u for u, host in self.found["hosts"].items() if host["service"] in lost}
        for uuid, server in self.stored["servers"].items() if silent else ():
            if server.get("host") in silent:
                self.found["servers"][uuid] = server

    def update_services(self, services: Mapping[str, Json]) -> None:
        """For hosts that are stored, by the name of their service."""
        for uuid, fields in self.stored["hosts"].items():
            if service := services.get(fields["service"]):
                self.found["hosts"][uuid] = _in_state(Host(**fields), service)

    def add_aggregates(self, aggregates: Iterable[Json]) -> None:
        for each in aggregates:
            metadata = {key: value or "" for key, value in (each.get("metadata") or {}).items()}
            if zone := each.get("availability_zone"):
                metadata[ZONE_KEY] = zone
            aggregate = HostAggregate(each["name"], sorted(each["hosts"] or ()), metadata)
            self.found["aggregates"][each["uuid"]] = fields_of(aggregate)

    def add_flavors(self, flavors: Iterable[Json]) -> None:
        for each in flavors:
            self._flavor(each)

    def add_servers(self, servers: Iterable[Json]) -> None:
        """Call it after the hosts have been found."""
        hosts: dict[tuple[str, str | None], str] = {}
        for uuid, host in self.found["hosts"].items():
            hosts[host["service"], host.get("node")] = hosts[host["service"], None] = uuid
        for shown in servers:
            # Nova does not know the name of a server in a cell that is down.
            if "name" in shown:
                service = shown.get(HOST) or ""
                node = shown.get(NODE)
                uuid = hosts.get((service, node)) or hosts.get((service, None), "")
                self.found["servers"][shown["id"]] = fields_of(self._server(shown, uuid or None))

    def add_attachments(self) -> None:
        """Call it after the servers have been found."""
        servers = self.found["servers"]
        projects = {uuid: each["project"] for uuid, each in servers.items() if each.get("host")}
        for uuid, found in _find_attachments(self._compute, projects).items():
            self._amend_server(uuid, attachments=sorted(each.value for each in found))

    def add_groups(self, groups: Iterable[Json]) -> None:
        """Call it after the servers have been found, so that it has each of them."""
        for group in groups:
            name = f"{group['name'][:_LONGEST_GROUP_NAME]} ({group['id']})"
            most = int((group.get("rules") or {}).get("max_server_per_host", 1))
            for uuid in self.found["servers"].keys() & group["members"]:
                self._amend_server(uuid, group=name)
                self.found["groups"][name] = fields_of(ServerGroup(group["policy"], most))

    def add_resizes(self, migrations: Iterable[Json]) -> None:
        """The newest first. One that found no host followed no search that was remembered."""
        seen = set()
        for each in migrations:
            uuid, resize = each.get("instance_uuid"), Migration(each["uuid"], each["status"])
            is_resize = each.get("migration_type") == "resize" and each.get("dest_compute")
            if is_resize and uuid in self.found["servers"] and uuid not in seen:
                seen.add(uuid)
                if resize.has_ended and not resize.has_succeeded:
                    self._amend_server(uuid, resize_undone=True)

    def keep_referenced(self) -> None:
        """A fact that was carried over names others by their keys."""
        for kind, field, of in (
            ("cpus", "cpu", "hosts"),
            ("flavors", "flavor", "servers"),
            ("images", "image", "servers"),
            ("groups", "group", "servers"),
        ):
            named = {each.get(field) for each in self.found[of].values()}
            kept = {key: each for key, each in self.stored[kind].items() if key in named}
            self.found[kind] = kept | self.found[kind]

    def changes(self, *, is_whole: bool) -> dict[str, dict[str, Json | None]]:
        """If the survey is whole, what it has not found is to be forgotten."""
        changes: dict[str, dict[str, Json | None]] = {}
        for kind in KINDS:
            old, new = self.stored[kind], self.found[kind]
            changes[kind] = {key: each for key, each in new.items() if each != old.get(key)}
            if is_whole:
                changes[kind] |= dict.fromkeys(old.keys() - new.keys())
        return {kind: each for kind, each in changes.items() if each}

    def rule_changes(self, consumers: Iterable[Json]) -> Iterator[tuple[str, Json]]:
        """For each consumer whose rules are out of date, the keys to set."""
        facts = Facts().updated(self.found)
        # What depends on Nova's settings is left for each question to add.
        plain = dataclasses.replace(facts, settings={SETTINGS_KEY: Settings()})
        servers = Servers(Filters(plain), facts)
        for consumer in consumers:
            if server := facts.servers.get(uuid := consumer["uuid"]):
                rules, change = consumer["rules"], Json()
                if query := self._query_for(servers, server, consumer):
                    change["query"] = query
                group, old = _group(facts, server), rules["group"]
                stored = old and {key: old[key] for key in ("name", "affinity")}
                # A group that an operator gave stays, unless Nova has one for the server.
                if group != stored and (group or is_novas_group(old["name"])):
                    change["group"] = group
                if rules["labels"].get("name") != server.name:
                    change["labels"] = {**rules["labels"], "name": server.name}
                if change:
                    yield uuid, change

    def _amend_server(self, uuid: str, **fields: object) -> None:
        """In a copy, since a server that was carried over is the very fact that is stored."""
        self.found["servers"][uuid] = {**self.found["servers"][uuid], **fields}

    def _query_for(self, servers: Servers, server: Server, consumer: Json) -> str | None:
        """None where the stored query will do: it may know of an image or a port."""
        if server.status in _RESIZING or server.flavor not in servers.facts.flavors:
            return None
        parts = consumer["allocations"]
        left = servers.leftovers(server, {u: part["root"]["uuid"] for u, part in parts.items()})
        held = held_by_class({u: part["resources"] for u, part in parts.items() if u not in left})
        text, source = consumer["rules"]["query"], consumer["rules"]["source"]
        rules = Rules(text, QuerySource(source or QuerySource.GIVEN))
        old = self.stored["servers"].get(consumer["uuid"])
        if old and text and self._was_rebuilt_or_resized(old, server, rules.source):
            asked = servers.asked(
                server._replace(resize_undone=True), Rules(text, QuerySource.SEARCH), held
            )
        else:
            asked = servers.asked(server, rules, held)
            if asked.is_as_stored:
                return None
        new = query_text(asked.query) if asked.query else None
        return new if new != text else None

    def _was_rebuilt_or_resized(self, old: Json, server: Server, source: QuerySource) -> bool:
        """A resize leaves a new search behind, and a rebuild does not."""
        images = self.stored["images"].get(old["image"]), self.found["images"].get(server.image)
        if all(images) and len({each.get("id") for each in images if each}) > 1:
            return True
        return old["flavor"] != server.flavor and source is QuerySource.GIVEN

    def _server(self, shown: Json, host: str | None) -> Server:
        status, hints, zone = shown["status"], None, None
        if "pinned_availability_zone" in shown:
            zone = shown["pinned_availability_zone"] or ""
        elif not shown.get(HOST):  # Its zone is then the one that it asked for.
            zone = shown.get("OS-EXT-AZ:availability_zone") or None
        if "scheduler_hints" in shown:
            given = shown["scheduler_hints"] or {}
            hints = {key: as_texts(given[key]) for key in FILTER_OF_HINT if given.get(key)}
        return Server(
            (shown["name"] or "")[:LONGEST_NAME],
            status,
            shown["tenant_id"],
            self._flavor(shown["flavor"]) if "vcpus" in shown["flavor"] else "",
            self._image(shown),
            host,
            shown.get(TASK),
            status in ("ACTIVE", "PAUSED") and shown.get(POWER_STATE, 1) not in _RUNNING_OR_PAUSED,
            zone,
            hints,
            has_ports=bool(shown.get("addresses")),
        )

    def _flavor(self, shown: Json) -> str:
        flavor = Flavor.of(shown)
        if flavor not in self._keys:
            self._keys[flavor] = self._shared("flavors", dataclasses.asdict(flavor))
        return self._keys[flavor]

    def _image(self, server: Json) -> str:
        """Nova goes by an image as it was at the boot, so the first that was seen of it stays."""
        shown = server.get("image") or {}
        old_key = self.stored["servers"].get(server["id"], {}).get("image", "")
        old = self.stored["images"].get(old_key, {})
        if old.get("is_whole") and old.get("id") == shown.get("id"):
            return str(old_key)
        properties = shown.get("properties")
        if (same := (shown.get("id"), str(properties))) not in self._keys:
            image = self._read_image(shown["id"], properties) if shown else UNKNOWN_IMAGE
            fields = {**dataclasses.asdict(image), "traits": list(image.traits)}
            self._keys[same] = self._shared("images", fields)
        return self._keys[same]

    def _read_image(self, uuid: str, at_boot: Json | None) -> Image:
        now = self._glance(uuid)
        if not now or now.get("id") != uuid:
            return Image.of(uuid, at_boot or {}, is_whole=False)
        image = Image.of(uuid, now)
        if at_boot is None:
            return image
        then = Image.of(uuid, at_boot).properties.items()
        kept = {k: v for k, v in then if k in image.properties or k not in _ADDED_AT_BOOT}
        return dataclasses.replace(image, properties=kept)

    def _shared(self, kind: str, fields: Json) -> str:
        self.found[kind][key := key_of(fields)] = fields
        return key


def is_novas_group(name: str) -> bool:
    return bool(_GROUP_OF_NOVA.fullmatch(name))


def _in_state(host: Host, service: Json) -> Json:
    is_down = service.get("state") == "down" or service.get("status") == UNKNOWN
    is_down |= bool(service.get("forced_down"))
    return fields_of(
        host._replace(is_down=is_down, is_disabled=service.get("status") == "disabled")
    )


def _cpu(info: Json) -> Json:
    """Nova lists the features in no fixed order."""
    features = info.get("features")
    return {**info, "features": sorted(features, key=str)} if isinstance(features, list) else info


def as_texts(hint: object) -> list[str]:
    """A user may have put anything in a hint, which must not stop the whole cloud's sync."""
    items = hint[:MOST_ENTRIES] if isinstance(hint, list) else [hint]
    return [printable(str(each))[:LONGEST_NAME] for each in items]


def _group(facts: Facts, server: Server) -> Json | None:
    """A soft policy binds nothing, so only the facts have it."""
    if (group := facts.groups.get(server.group or "")) is None:
        return None
    affinity = Affinity.ANY if group.policy.startswith("soft") else AFFINITIES[group.policy]
    return {"name": server.group, "affinity": affinity.value}


def aggregate_changes(
    novas: Sequence[Json], ours: Iterable[Json], earlier: Collection[str]
) -> list[Aggregate]:
    """One without a name is to be forgotten. Those come first, and free their names.

    `earlier` has the UUIDs of those that Nova had at the last sync.
    """
    stored = {each["uuid"]: each for each in ours if each["name"]}
    uuids, zones = {each["uuid"] for each in novas}, _zone_aggregates(novas)
    others = {uuid: old for uuid, old in stored.items() if uuid not in uuids}
    deleted = others.keys() & earlier
    taken = {old["name"] for uuid, old in others.items() if uuid not in deleted and old["hosts"]}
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
    forgotten = [
        Aggregate(u)
        for u, old in stored.items()
        if u in deleted or holders.get(old["name"], u) != u
    ]
    current = {uuid: Aggregate(uuid, old["name"], old["kind"]) for uuid, old in stored.items()}
    return forgotten + [new for uuid, new in wanted.items() if new != current.get(uuid)]


def _zone_aggregates(novas: Sequence[Json]) -> dict[str, str | None]:
    """By UUID, those that no move may leave, with the zone's name if it is the whole zone.

    Several aggregates may have one zone. If none of them has all its hosts, each keeps its own
    name, and the facts say that they are one zone.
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
        if stored.get(name, {}).get("flavor") != (fields := flavor.sizes_and_specs()):
            changes.saved[name] = fields
    changes.deleted.extend(
        name for name, old in stored.items() if old["source"] == SOURCE and name not in kept
    )
    return changes


def _find_attachments(compute: Compute, projects: Mapping[str, str]) -> dict[str, set[Attachment]]:
    """The ports and shares that bear on moves, by server, which Nova's lists do not show.

    A service that cannot be read does not stop a sync.
    """
    found = defaultdict(set)
    for uuid, attachment in (*_ports(compute, projects), *_shares(compute, projects)):
        found[uuid].add(attachment)
    return found


def _ports(compute: Compute, servers: Collection[str]) -> _Found:
    if not (servers and compute.has_service("network")):
        return
    try:
        for port in compute.ports(list(servers) if len(servers) <= _MOST_IN_A_URL else ()):
            uuid, vnic_type = port["device_id"], port.get("binding:vnic_type")
            if uuid in servers and vnic_type in _OF_VNIC_TYPE:
                yield uuid, _OF_VNIC_TYPE[vnic_type]
                if vnic_type == "vdpa" and compute.version < _LIVE_VDPA:
                    yield uuid, Attachment.OLD_VDPA_PORT
    except NovaError:
        yield from ((uuid, Attachment.UNREAD_PORTS) for uuid in servers)


def _shares(compute: Compute, projects: Mapping[str, str]) -> _Found:
    """Nova tells of one server's in a call, so Manila first says which are worth asking about."""
    if compute.version < _SHARES or not (projects and compute.has_service("shared-file-system")):
        return
    unread = list(projects)
    try:
        shares = compute.shares() if compute.has_locked_share_access() else []
        if not any(share["is_public"] for share in shares):
            owners = {share["project_id"] for share in shares}
            unread = [uuid for uuid in unread if projects[uuid] in owners]
        for _ in range(min(len(unread), _MOST_ASKED_FOR_SHARES)):
            if compute.has_share(unread[-1]):
                yield unread[-1], Attachment.SHARE
            unread.pop()
    except NovaError:
        pass  # Each of the rest would fail, or wait, as long.
    yield from ((uuid, Attachment.UNREAD_SHARES) for uuid in unread)
