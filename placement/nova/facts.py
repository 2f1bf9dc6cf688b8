"""What Nova has said, as it is stored: by kind and by key, and with no consequence drawn.

Flavors, images and CPUs are shared by many servers or hosts, which name them by key.
"""

import dataclasses
import hashlib
from collections.abc import Callable, Mapping, Sequence, Set
from enum import StrEnum
from typing import Any, NamedTuple, Self

import orjson

from placement.nova.flavor import Flavor, Image

Json = dict[str, Any]
Stored = Mapping[str, Mapping[str, Json | None]]
"""By kind and key. None is a fact that is forgotten."""

MOST_FACTS_GIVEN = 10_000
MOST_ENTRIES = 1000
"""In a list or a map of one fact, other than a list of hosts or images."""
SETTINGS_KEY = "scheduler"


class Host(NamedTuple):
    """A hypervisor. Its key is its UUID, which is also its provider's."""

    service: str
    """The host of its compute service, which is what aggregates, cells and moves name."""
    node: str = ""
    is_down: bool = False
    is_disabled: bool = False
    zone: str | None = None
    hypervisor_type: str | None = None
    hypervisor_version: int | None = None
    address: str | None = None
    cpu: str | None = None
    vcpus: int | None = None
    memory_mb: int | None = None
    local_gb: int | None = None


class HostAggregate(NamedTuple):
    name: str
    services: Sequence[str] = ()
    metadata: Mapping[str, str] = {}


class ServerGroup(NamedTuple):
    """Its key is the name of the group that its members have in their rules."""

    policy: str
    max_per_host: int = 1


class Attachment(StrEnum):
    """What bears on a server's moves, and is not in Nova's list of servers."""

    ACCELERATOR_PORT = "accelerator_port"
    SRIOV_PORT = "sriov_port"
    OLD_VDPA_PORT = "old_vdpa_port"
    """A vDPA port, under a Nova that cannot yet move one live."""
    SHARE = "share"
    UNREAD_PORTS = "unread_ports"
    UNREAD_SHARES = "unread_shares"


class Server(NamedTuple):
    name: str
    status: str
    project: str
    flavor: str
    image: str
    host: str | None = None
    task: str | None = None
    has_crashed: bool = False
    """Its status is that of a running server, and its power state is not."""
    pinned_zone: str | None = None
    """Empty if it is pinned to none. None before microversion 2.96, which does not say."""
    hints: Mapping[str, Sequence[str]] | None = None
    """Those that filters read. None before microversion 2.100."""
    group: str | None = None
    has_ports: bool = False
    resize_undone: bool = False
    """Its last resize was reverted or failed, so its last search was for another flavor."""
    attachments: Sequence[str] = ()


class Settings(NamedTuple):
    """Options of `nova.conf`, under their own names and with Nova's defaults."""

    enabled_filters: Sequence[str] = (
        "ComputeFilter",
        "ComputeCapabilitiesFilter",
        "ImagePropertiesFilter",
        "ServerGroupAntiAffinityFilter",
        "ServerGroupAffinityFilter",
    )
    max_instances_per_host: int = 50
    max_io_ops_per_host: int = 8
    isolated_hosts: Sequence[str] = ()
    isolated_images: Sequence[str] = ()
    restrict_isolated_hosts_to_isolated_images: bool = True
    image_properties_default_architecture: str = ""
    aggregate_image_properties_isolation_namespace: str = ""
    aggregate_image_properties_isolation_separator: str = "."
    enable_isolated_aggregate_filtering: bool = False
    limit_tenants_to_placement_aggregate: bool = False
    placement_aggregate_required_for_tenants: bool = False
    query_placement_for_image_type_support: bool = False
    query_placement_for_routed_network_aggregates: bool = False
    image_metadata_prefilter: bool = False
    skip_hypervisor_version_check_on_lm: bool = False
    live_migratable_aliases: Mapping[str, bool] = {}
    """From `[pci] alias`, by name."""


class HostChange(NamedTuple):
    """What an operator thinks of doing to a host."""

    name: str
    model: str | None
    """The host itself, if it exists, or else the one that it is a copy of."""
    had: Set[str]
    """The aggregates of the model's provider."""
    has: Set[str]


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Facts:
    """Each field is a kind. It never changes, so threads may share it."""

    settings: Mapping[str, Settings] = dataclasses.field(default_factory=dict)
    hosts: Mapping[str, Host] = dataclasses.field(default_factory=dict)
    cpus: Mapping[str, Json] = dataclasses.field(default_factory=dict)
    aggregates: Mapping[str, HostAggregate] = dataclasses.field(default_factory=dict)
    cells: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """By the host of a service."""
    flavors: Mapping[str, Flavor] = dataclasses.field(default_factory=dict)
    images: Mapping[str, Image] = dataclasses.field(default_factory=dict)
    groups: Mapping[str, ServerGroup] = dataclasses.field(default_factory=dict)
    servers: Mapping[str, Server] = dataclasses.field(default_factory=dict)

    def updated(self, changes: Stored) -> Self:
        kinds = {}
        for kind, changed in changes.items():
            kinds[kind], load = dict(getattr(self, kind)), _LOADERS[kind]
            for key, fields in changed.items():
                if fields is None:
                    kinds[kind].pop(key, None)
                else:
                    kinds[kind][key] = load(**fields)
        return dataclasses.replace(self, **kinds) if kinds else self

    def with_hosts(self, changes: Mapping[str, HostChange]) -> Self:
        """What Nova would say, were the same done there. A new host is up, and enabled."""
        hosts, cells, settings = dict(self.hosts), dict(self.cells), dict(self.settings)
        services = {uuid: set(each.services) for uuid, each in self.aggregates.items()}
        isolated = set(settings[SETTINGS_KEY].isolated_hosts if settings else ())
        # With no model, it is at least in the cell that all are in.
        known_cells = set(cells.values())
        only_cell = min(known_cells) if len(known_cells) == 1 else None
        for uuid, (name, model, had, has) in changes.items():
            old = self.hosts.get(model or "")
            if model and not old:  # It is another scheduler's.
                continue
            if uuid not in hosts:
                hosts[uuid] = (old or Host(name))._replace(
                    service=name, node=name, is_down=False, is_disabled=False, address=None
                )
                if cell := self.cells.get(old.service) if old else only_cell:
                    cells[name] = cell
                for members in (*services.values(), isolated):
                    if old and old.service in members:
                        members.add(name)
            for aggregate in services.keys() & (had ^ has):
                join = services[aggregate].add if aggregate in has else services[aggregate].discard
                join(hosts[uuid].service)
        if isolated:
            settings[SETTINGS_KEY] = settings[SETTINGS_KEY]._replace(isolated_hosts=tuple(isolated))
        aggregates = {
            u: a._replace(services=tuple(services[u])) for u, a in self.aggregates.items()
        }
        return dataclasses.replace(
            self, hosts=hosts, cells=cells, settings=settings, aggregates=aggregates
        )

    def with_moves(self, hosts: Mapping[str, str]) -> Self:
        """As if these servers were on these hosts."""
        moved = {u: self.servers[u]._replace(host=hosts[u]) for u in hosts if u in self.servers}
        return dataclasses.replace(self, servers={**self.servers, **moved})


_LOADERS: dict[str, Callable[..., Any]] = {
    "settings": Settings,
    "hosts": Host,
    "cpus": lambda info: info,
    "aggregates": HostAggregate,
    "cells": lambda cell: cell,
    "flavors": Flavor,
    "images": lambda traits=(), **rest: Image(traits=tuple(traits), **rest),
    "groups": ServerGroup,
    "servers": Server,
}
KINDS = tuple(_LOADERS)
"""What others name comes before them."""
SERVERS_KINDS = ("images", "groups", "servers")
"""Only moves need these."""


def fields_of(record: Host | HostAggregate | ServerGroup | Server | Settings) -> Json:
    """As it is sent and stored: without what has its default."""
    defaults = record._field_defaults
    return {
        name: value
        for name, value in zip(record._fields, record, strict=True)
        if name not in defaults or (value != defaults[name] and (value, defaults[name]) != ([], ()))
    }


def key_of(fields: Json) -> str:
    """For a fact that has no name but its content."""
    text = orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
    return hashlib.blake2b(text, digest_size=10).hexdigest()
