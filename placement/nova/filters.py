"""Nova's scheduler filters and request filters, as rules on hosts.

Nova tests one host at a time. Here each filter is a few operations on sets of hosts, and is worked
out once for each value that it reads.
"""

import functools
import ipaddress
import itertools
import json
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

import os_traits

from placement.errors import clipped
from placement.model.facts import HostFacts, HostRule, Needs
from placement.model.queries.query import Condition, Query
from placement.nova.facts import SETTINGS_KEY, Facts, Host, Settings
from placement.nova.flavor import PLAIN_IMAGE, PROPERTIES, Flavor, Image
from placement.nova.translation import DEVICE_KEYS, with_image

Hosts = frozenset[str]
NeedParts = Iterator[HostRule | str]
"""Rules, and names of what cannot be known."""
F = TypeVar("F", bound=Callable[..., Any])

SCHEDULER_FILTERS = (
    "AggregateImagePropertiesIsolation",
    "AggregateInstanceExtraSpecsFilter",
    "AggregateIoOpsFilter",
    "AggregateMultiTenancyIsolation",
    "AggregateNumInstancesFilter",
    "AggregateTypeAffinityFilter",
    "AllHostsFilter",
    "ComputeCapabilitiesFilter",
    "ComputeFilter",
    "DifferentHostFilter",
    "ImagePropertiesFilter",
    "IoOpsFilter",
    "IsolatedHostsFilter",
    "JsonFilter",
    "MetricsFilter",
    "NUMATopologyFilter",
    "NumInstancesFilter",
    "PciPassthroughFilter",
    "SameHostFilter",
    "ServerGroupAffinityFilter",
    "ServerGroupAntiAffinityFilter",
    "SimpleCIDRAffinityFilter",
)
# Older releases have these. The first is the rule of zones, and the second passes every new host.
FORMER_FILTERS = ("AvailabilityZoneFilter", "RetryFilter")
FILTER_OF_HINT = {
    "same_host": "SameHostFilter",
    "different_host": "DifferentHostFilter",
    "build_near_host_ip": "SimpleCIDRAffinityFilter",
    "cidr": "SimpleCIDRAffinityFilter",
    "query": "JsonFilter",
}
TENANT_KEY, ZONE_KEY = "filter_tenant_id", "availability_zone"
BARE_METAL = "ironic"

_SPECS_SCOPE = "aggregate_instance_extra_specs:"
_MOST_MEMOIZED = 20_000
_NONE: Hosts = frozenset()
_FILTER_OF_KEY = {
    "instance_type": "AggregateTypeAffinityFilter",
    "max_instances_per_host": "AggregateNumInstancesFilter",
    "max_io_ops_per_host": "AggregateIoOpsFilter",
    **dict.fromkeys(PROPERTIES, "AggregateImagePropertiesIsolation"),
}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# In an extra spec `=` means "at least", and there is no numeric `<` or `>`.
_NUMERIC = {"=": operator.ge, **{sign: _COMPARISONS[sign] for sign in ("==", "!=", "<=", ">=")}}
_TEXTUAL: dict[str, Callable[[str, str], bool]] = {
    "<in>": operator.contains,
    **{f"s{sign}": compare for sign, compare in _COMPARISONS.items()},
}
# What a flavor may ask of a host, with the field that has it.
_CAPABILITIES = {
    "host": "service",
    "host_ip": "address",
    "hypervisor_hostname": "node",
    "hypervisor_type": "hypervisor_type",
    "hypervisor_version": "hypervisor_version",
    "nodename": "node",
    "total_usable_disk_gb": "local_gb",
    "total_usable_ram_mb": "memory_mb",
    "vcpus_total": "vcpus",
}
# These change with every boot, or Nova's API does not show them.
_UNSEEN_CAPABILITY = re.compile(
    r"num_(instances|io_ops|(vm|task|os_type|proj)_.*)|free_(ram|disk)_mb|disk_mb_used|vcpus_used"
    r"|(cpu|ram|disk)_allocation_ratio|failed_builds|io_workload|stats|supported_instances|metrics"
    r"|numa_topology|pci_stats|aggregates|instances|limits|service|updated|uptime|(cell_)?uuid"
)
_RUNS_ON = {"i686": ["i686", "x86_64"]}
# By a hypervisor's type, what an image may call it, where that differs.
_HYPERVISORS = {
    "qemu": ["qemu", "kvm"],
    "vmware vcenter server": ["vmware"],
    BARE_METAL: ["baremetal"],
}
_TRAITS_OF_PROPERTIES = {
    "hw_architecture": "HW_ARCH",
    "hw_cdrom_bus": "COMPUTE_STORAGE_BUS",
    "hw_disk_bus": "COMPUTE_STORAGE_BUS",
    "hw_emulation_architecture": "COMPUTE_ARCH",
    "hw_video_model": "COMPUTE_GRAPHICS_MODEL",
    "hw_vif_model": "COMPUTE_NET_VIF_MODEL",
    "hw_viommu_model": "COMPUTE_VIOMMU",
}


def memoized(method: F) -> F:
    """Keeps a method's results with its object, which facts that never change make safe."""

    @functools.wraps(method)
    def once(self: Any, *arguments: Any) -> Any:
        key = method, arguments
        try:
            return self.memo[key]
        except KeyError:
            if len(self.memo) > _MOST_MEMOIZED:  # Any caller can ask about a new flavor.
                self.memo.clear()
            result = self.memo[key] = method(self, *arguments)
            return result

    return cast(F, once)


class Filters:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.memo: dict[object, Any] = {}
        self._all: Hosts = frozenset(facts.hosts)
        self._by_service: dict[str, list[str]] = defaultdict(list)
        for uuid, host in facts.hosts.items():
            self._by_service[host.service].append(uuid)
        self._members = {u: self._hosts_of(a.services) for u, a in facts.aggregates.items()}
        self._by_key: dict[str, dict[str, str]] = defaultdict(dict)
        """For each key of metadata, its value by aggregate."""
        for uuid, aggregate in facts.aggregates.items():
            for key, value in aggregate.metadata.items():
                self._by_key[key][uuid] = value
        self._tenant_keys = [key for key in self._by_key if key.startswith(TENANT_KEY)]
        self.is_guessed = SETTINGS_KEY not in facts.settings
        self.settings = facts.settings.get(SETTINGS_KEY) or self._guessed_settings()
        self._enabled = frozenset(self.settings.enabled_filters)

    def is_on(self, name: str) -> bool:
        return name in self._enabled

    @functools.cached_property
    def host_facts(self) -> HostFacts:
        hosts, cells = self.facts.hosts.items(), self.facts.cells
        zones = self._by_key.get(ZONE_KEY, {})
        others = {host.zone for _, host in hosts if host.zone} - set(zones.values())
        any_version = self.settings.skip_hypervisor_version_check_on_lm
        return HostFacts(
            down=frozenset(uuid for uuid, host in hosts if host.is_down),
            disabled=frozenset(uuid for uuid, host in hosts if host.is_disabled),
            hypervisors={
                uuid: (host.hypervisor_type, 0 if any_version else host.hypervisor_version or 0)
                for uuid, host in hosts
                if host.hypervisor_type
            },
            cells={uuid: cells[host.service] for uuid, host in hosts if host.service in cells},
            zones=zones,
            default_zone=min(others, default=None) if zones else None,
        )

    @functools.cached_property
    def most_servers(self) -> Mapping[str, int]:
        """By host, where a filter limits their number."""
        default = self.settings.max_instances_per_host
        return self._limits("NumInstancesFilter", "max_instances_per_host", default)

    def slots(self, servers: Mapping[str, int]) -> dict[str, int]:
        """How many more each host of `most_servers` takes, given how many it has."""
        slots = {uuid: most - servers.get(uuid, 0) for uuid, most in self.most_servers.items()}
        others = slots.keys() - self._having("max_instances_per_host")
        if self.is_guessed and any(slots[uuid] < 0 for uuid in others):
            # A host with more than Nova's default shows that nova.conf has another limit.
            slots = {uuid: left for uuid, left in slots.items() if uuid not in others}
        return {uuid: max(0, left) for uuid, left in slots.items()}

    def needs(
        self, flavor: Flavor, query: Query, project: str | None = None, image: Image = PLAIN_IMAGE
    ) -> Needs:
        """Of a new server. Without `project` it is of one that has no hosts of its own."""
        return self.joined(
            self.of_flavor_and_image(flavor, image, required_traits(query)),
            self.of_project(project),
        )

    def applies(self, flavor: Flavor, key: str) -> bool:
        """Whether a filter is applied here to an extra spec that is no part of the query."""
        if not self._all:
            return False
        one = replace(flavor, extra_specs={key: flavor.extra_specs[key]})
        found = needs_of([*self._extra_specs(one), *self._capabilities(one)])
        return bool(found.host_rules or key.startswith("capabilities:")) and not found.unknown

    @memoized
    def joined(self, *parts: Needs) -> Needs:
        rules = dict.fromkeys(rule for part in parts for rule in part.host_rules)
        return Needs(tuple(rules), tuple(dict.fromkeys(u for part in parts for u in part.unknown)))

    @memoized
    def of_flavor_and_image(self, flavor: Flavor, image: Image, traits: frozenset[str]) -> Needs:
        """`traits` are those that its query requires in any group."""
        found = itertools.chain(
            self._isolated_aggregates(traits),
            self._extra_specs(flavor),
            self._type_affinity(flavor.name),
            self._capabilities(flavor),
            self._image_isolation(image),
            self._image_properties(image),
            self._isolated_hosts(image),
            _hardware(with_image(flavor, image)),
        )
        return needs_of(found)

    def of_project(self, project: str | None, was_confined: bool = False) -> Needs:
        """`was_confined` if a search has shown that Nova keeps the project to its own hosts."""
        return self._of_project(self.named(project), was_confined)

    def named(self, project: str | None) -> str | None:
        """None for all the projects that no aggregate names, which are alike."""
        return project if project in self._named_projects else None

    def with_image_traits(self, query: Query, image: Image) -> Query:
        """The request filters that are off by default, and add traits for an image."""
        traits = []
        if self.settings.query_placement_for_image_type_support and image.disk_format:
            traits += _if_all_standard([f"COMPUTE_IMAGE_TYPE_{image.disk_format.upper()}"])
        if self.settings.image_metadata_prefilter:
            traits += _if_all_standard(
                [
                    f"{prefix}_{image.properties[key].replace('-', '_').upper()}"
                    for key, prefix in _TRAITS_OF_PROPERTIES.items()
                    if key in image.properties
                ]
            )
        more = Condition(tuple(frozenset([name]) for name in traits))
        return replace(query, root_traits=Condition.all_of([query.root_traits, more]))

    @memoized
    def in_zone(self, zone: str) -> HostRule | None:
        """None for a zone of no aggregate, to which Nova's scheduler keeps nothing."""
        parts = [uuid for uuid, name in self._by_key.get(ZONE_KEY, {}).items() if name == zone]
        return HostRule(f"the zone {zone}", self._union(parts), only=True) if parts else None

    @memoized
    def in_network(self, address: str, mask: str) -> HostRule | str:
        try:
            network = ipaddress.ip_network(address + mask, strict=False)
            inside = frozenset(
                uuid
                for uuid, host in self.facts.hosts.items()
                if ipaddress.ip_address(host.address or "") in network
            )
        except ValueError:
            return "the hint build_near_host_ip"
        return HostRule(
            f"its hint to be in {network} (SimpleCIDRAffinityFilter)", inside, only=True
        )

    @memoized
    def with_cpu_like(self, cpu: str | None) -> Needs:
        """The hypervisor itself decides, by a model of CPU that Nova does not show."""
        cpus = self.facts.cpus
        own = cpus.get(cpu or "", {})
        lesser = {
            key
            for key, other in cpus.items()
            if own and other and not _features(own) <= _features(other)
        }
        hosts = frozenset(uuid for uuid, host in self.facts.hosts.items() if host.cpu in lesser)
        return needs_of([HostRule("the features of its host's CPU", hosts, only=False, soft=True)])

    def are_zones_or_projects(self, aggregates: Collection[str]) -> bool:
        """Whether a search's `member_of` was for a zone or a project, and not for a network."""
        keys = [ZONE_KEY, *self._tenant_keys]
        return any(
            uuid not in self._members or any(uuid in self._by_key.get(key, ()) for key in keys)
            for uuid in aggregates
        )

    def are_projects_own(self, aggregates: Collection[str], zone: str | None) -> bool:
        """Whether a search's `member_of` can have been only for its project."""
        zones = self._by_key.get(ZONE_KEY, {})
        return all(
            any(uuid in self._by_key[key] for key in self._tenant_keys)
            and (uuid not in zones or zone not in (None, zones[uuid]))
            for uuid in aggregates
        )

    @functools.cached_property
    def has_routed_networks(self) -> bool:
        if not self.is_guessed:
            return self.settings.query_placement_for_routed_network_aggregates
        return any(a.name.startswith("Neutron segment id") for a in self.facts.aggregates.values())

    def _guessed_settings(self) -> Settings:
        """A filter counts as on if some aggregate has metadata that is meant for it."""
        on = {_FILTER_OF_KEY[key] for key in self._by_key if key in _FILTER_OF_KEY}
        if self._tenant_keys:
            on.add("AggregateMultiTenancyIsolation")
        if any(map(self._asks_for_metadata, self.facts.flavors.values())):
            on.add("AggregateInstanceExtraSpecsFilter")
        filters = (*Settings().enabled_filters, *on, *FILTER_OF_HINT.values())
        return Settings(filters, enable_isolated_aggregate_filtering=True)

    def _asks_for_metadata(self, flavor: Flavor) -> bool:
        return any(key in self._by_key for key, _ in _metadata_asked(flavor))

    @functools.cached_property
    def _named_projects(self) -> frozenset[str]:
        values = [value for key in self._tenant_keys for value in self._by_key[key].values()]
        return frozenset(values).union(*map(_items, values))

    @memoized
    def _of_project(self, project: str | None, was_confined: bool) -> Needs:
        return needs_of([*self._of_any_server(), *self._tenancy(project, was_confined)])

    def _of_any_server(self) -> NeedParts:
        if self._all:
            yield HostRule("Nova's list of hypervisors", self._all, only=True)
        most = self._limits("IoOpsFilter", "max_io_ops_per_host", self.settings.max_io_ops_per_host)
        closed = frozenset(uuid for uuid, limit in most.items() if limit <= 0)
        yield HostRule("max_io_ops_per_host (IoOpsFilter)", closed, only=False)
        if len(closed) < len(most):
            yield "how busy a host will be (IoOpsFilter)"
        if self.is_on("MetricsFilter"):
            yield "hosts' metrics (MetricsFilter)"
        for name in sorted(self._enabled.difference(SCHEDULER_FILTERS, FORMER_FILTERS)):
            yield f"the filter {name}"

    def _tenancy(self, project: str | None, was_confined: bool) -> NeedParts:
        keys, settings = self._tenant_keys, self.settings
        own = _NONE.union(*(self._with_item(key, project) for key in keys))
        if self.is_on("AggregateMultiTenancyIsolation"):
            kept = _NONE.union(*map(self._having, keys))
            name = "an aggregate that is kept for other projects (AggregateMultiTenancyIsolation)"
            yield HostRule(name, kept - own, only=False)
        # This one compares the whole value, and knows of no list.
        named = [u for key in keys for u, value in self._by_key[key].items() if value == project]
        is_limited = settings.limit_tenants_to_placement_aggregate
        if is_limited and (named or settings.placement_aggregate_required_for_tenants):
            name = "its project's aggregates (limit_tenants_to_placement_aggregate)"
            yield HostRule(name, self._union(named), only=True)
        elif self.is_guessed and own:
            yield HostRule("its project's aggregates", own, only=True, soft=not was_confined)

    def _isolated_aggregates(self, traits: frozenset[str]) -> NeedParts:
        if self.settings.enable_isolated_aggregate_filtering:
            for key in self._by_key:
                if key.startswith("trait:") and key.removeprefix("trait:") not in traits:
                    yield self._isolated_by(key)

    @memoized
    def _isolated_by(self, key: str) -> HostRule:
        hosts = self._union(u for u, value in self._by_key[key].items() if value == "required")
        return HostRule(
            f"an aggregate that is kept for flavors with {key}=required", hosts, only=False
        )

    def _extra_specs(self, flavor: Flavor) -> NeedParts:
        name = "AggregateInstanceExtraSpecsFilter"
        is_meant = any(key.startswith(_SPECS_SCOPE) for key in flavor.extra_specs)
        if self.is_on(name) or (self.is_guessed and self._asks_for_metadata(flavor)):
            yield from itertools.starmap(self._with_metadata, _metadata_asked(flavor))
        elif self.is_guessed and self._all and is_meant:
            yield f"whether {name} is on"

    @memoized
    def _with_metadata(self, key: str, wanted: str) -> HostRule:
        values = self._by_key.get(key, {}).items()
        hosts = self._union(
            u for u, v in values if any(_matches_spec(i, wanted) for i in _items(v))
        )
        name = f"its flavor's need of an aggregate with {key}={clipped(wanted)}"
        return HostRule(f"{name} (AggregateInstanceExtraSpecsFilter)", hosts, only=True)

    def _type_affinity(self, flavor: str) -> NeedParts:
        if self.is_on(name := "AggregateTypeAffinityFilter"):
            what = f"an aggregate that is kept for other flavors ({name})"
            yield self._kept_for_others("instance_type", flavor, what)

    def _image_isolation(self, image: Image) -> NeedParts:
        if not self.is_on(name := "AggregateImagePropertiesIsolation"):
            return
        prefix = self.settings.aggregate_image_properties_isolation_namespace
        if prefix:
            prefix += self.settings.aggregate_image_properties_isolation_separator
        keys = sorted(
            key for key in PROPERTIES.intersection(self._by_key) if key.startswith(prefix)
        )
        for key in keys:
            if value := image.properties.get(key):
                what = f"an aggregate that is kept for images with another {key} ({name})"
                yield self._kept_for_others(key, value, what)
        if keys and not (image.is_whole or image.properties):
            yield f"its image's properties ({name})"

    @memoized
    def _kept_for_others(self, key: str, value: str, name: str) -> HostRule:
        return HostRule(name, self._having(key) - self._with_item(key, value), only=False)

    def _isolated_hosts(self, image: Image) -> NeedParts:
        if self.is_on("IsolatedHostsFilter"):
            hosts = self._hosts_of(self.settings.isolated_hosts)
            is_isolated = image.id in self.settings.isolated_images
            if is_isolated or self.settings.restrict_isolated_hosts_to_isolated_images:
                yield HostRule("isolated_hosts (IsolatedHostsFilter)", hosts, only=is_isolated)

    def _capabilities(self, flavor: Flavor) -> NeedParts:
        if not self.is_on("ComputeCapabilitiesFilter"):
            return
        for key, wanted in flavor.extra_specs.items():
            if key == "hw:maxphysaddr_bits":
                key, wanted = "capabilities:cpu_info:maxphysaddr:bits", f">= {wanted}"
            if key.startswith("capabilities:") or ":" not in key:
                yield from self._with_capability(key, wanted)

    @memoized
    def _with_capability(self, key: str, wanted: str) -> list[HostRule | str]:
        first, *path = key.removeprefix("capabilities:").split(":")
        unknown = f"hosts' {key} (ComputeCapabilitiesFilter)"
        if _UNSEEN_CAPABILITY.fullmatch(first):
            return [unknown] if self._all else []
        passes: dict[str | None, bool] = {}
        failing, is_unknown = [], False
        for uuid, host in self.facts.hosts.items():
            if first == "cpu_info" or first in _CAPABILITIES:
                field = "cpu" if first == "cpu_info" else _CAPABILITIES[first]
                if (value := getattr(host, field)) is None:
                    is_unknown = True
                    continue
                if value not in passes:
                    top = self.facts.cpus.get(value) if field == "cpu" else value
                    passes[value] = _has_capability(top, path, wanted)
                if not passes[value]:
                    failing.append(uuid)
            elif host.hypervisor_type == BARE_METAL:  # Only such a node has others, all its own.
                is_unknown |= ":" in key
            elif ":" in key:
                failing.append(uuid)
        name = f"its flavor's {key}={clipped(wanted)} (ComputeCapabilitiesFilter)"
        rule = HostRule(name, frozenset(failing), only=False)
        return [rule, unknown] if is_unknown else [rule]

    def _image_properties(self, image: Image) -> NeedParts:
        default = self.settings.image_properties_default_architecture
        get = image.properties.get
        asked = get("hw_architecture", default), get("img_hv_type"), get("hw_vm_mode")
        if self.is_on("ImagePropertiesFilter") and any(asked):
            yield from self._able_to_run(
                *asked, get("img_hv_requested_version"), get("hw_maxphysaddr_bits")
            )

    @memoized
    def _able_to_run(
        self,
        arch: str,
        hypervisor: str | None,
        mode: str | None,
        version: str | None,
        bits: str | None,
    ) -> list[HostRule | str]:
        """Nova does not show which guests a host can run, but its CPU and hypervisor mostly do."""
        hosts = self.facts.hosts

        def arch_of(host: Host) -> str | None:
            return self.facts.cpus.get(host.cpu or "", {}).get("arch")

        native = {u for u, h in hosts.items() if arch_of(h) in _RUNS_ON.get(arch, [arch])}
        foreign = {u for u, h in hosts.items() if native and u not in native and arch_of(h)}
        failing = foreign | {
            uuid
            for uuid, host in hosts.items()
            if (hypervisor and not _is_hypervisor(host.hypervisor_type, hypervisor))
            or (version and not _is_version(host.hypervisor_version, version))
        }
        is_unknown = (arch and len(native | foreign) < len(hosts)) or mode not in (None, "hvm")
        name = "its image's architecture or hypervisor (ImagePropertiesFilter)"
        unknown = "which guests a host can run (ImagePropertiesFilter)"
        rule = HostRule(name, frozenset(failing), only=False)
        return [rule, unknown] if is_unknown or bits else [rule]

    def _limits(self, name: str, key: str, default: int) -> dict[str, int]:
        """By host, under the filter `name` and its twin that reads aggregates."""
        limits = {}
        if self.is_on(f"Aggregate{name}"):
            given = defaultdict(list)
            for aggregate, value in self._by_key.get(key, {}).items():
                for uuid in self._members[aggregate]:
                    given[uuid].append(value)
            limits = {uuid: _least(given.get(uuid, ()), default) for uuid in self._all}
        if self.is_on(name):
            limits = {uuid: min(default, limits.get(uuid, default)) for uuid in self._all}
        return limits

    @memoized
    def _having(self, key: str) -> Hosts:
        return self._union(self._by_key.get(key, ()))

    def _with_item(self, key: str, item: str | None) -> Hosts:
        return self._union(u for u, v in self._by_key.get(key, {}).items() if item in _items(v))

    def _union(self, aggregates: Iterable[str]) -> Hosts:
        return _NONE.union(*(self._members[uuid] for uuid in aggregates))

    def _hosts_of(self, services: Iterable[str]) -> Hosts:
        return frozenset(uuid for service in services for uuid in self._by_service.get(service, ()))


def needs_of(found: Iterable[HostRule | str]) -> Needs:
    every = dict.fromkeys(found)
    rules = [each for each in every if isinstance(each, HostRule) and (each.only or each.hosts)]
    return Needs(tuple(rules), tuple(each for each in every if isinstance(each, str)))


def required_traits(query: Query) -> frozenset[str]:
    return _NONE.union(*(clause for group in query.groups for clause in group.traits.clauses))


def _matches_spec(value: str, wanted: str) -> bool:
    """Whether a value meets an extra spec, such as `>= 4` or `<or> a <or> b`."""
    sign, *words = wanted.split() or [""]
    if sign == "<or>":
        return value in words[::2]
    if sign == "<all-in>":
        return bool(words) and all(word in value for word in words)
    if sign in _TEXTUAL:
        return bool(words and _TEXTUAL[sign](value, words[0]))
    if sign not in _NUMERIC:
        return value == wanted
    try:
        return bool(words and _NUMERIC[sign](float(value), float(words[0])))
    except ValueError:
        return False


def _hardware(flavor: Flavor) -> NeedParts:
    """A compute service checks these itself, so they count even where their filters are off."""
    specs = flavor.extra_specs
    if (
        specs.get("hw:cpu_policy") in ("dedicated", "mixed")
        or any(map(specs.get, ("hw:numa_nodes", "hw:mem_page_size", "hw:pmem")))
        or any(re.fullmatch("resources.*:PCPU", k) and v.strip("0") for k, v in specs.items())
    ):
        yield "NUMA topology"
    yield from (device_name(flavor, key) for key in DEVICE_KEYS if specs.get(key))


def device_name(flavor: Flavor, key: str) -> str:
    return f"the devices of {key}={clipped(flavor.extra_specs[key])}"


def _metadata_asked(flavor: Flavor) -> Iterator[tuple[str, str]]:
    for key, wanted in flavor.extra_specs.items():
        if key.startswith(_SPECS_SCOPE) or ":" not in key:
            yield key.removeprefix(_SPECS_SCOPE), wanted


def _items(value: str) -> list[str]:
    return [item.strip() for item in value.split(",")]


def _least(values: Sequence[str], default: int) -> int:
    try:
        return min(map(int, values), default=default)
    except ValueError:
        return default


def _has_capability(value: Any, path: Sequence[str], wanted: str) -> bool:
    if isinstance(value, dict) and not path:
        value = json.dumps(value)
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value is not None and _matches_spec(str(value), wanted)


def _features(cpu: Mapping[str, Any]) -> set[str]:
    features = cpu.get("features")
    return set(map(str, [cpu.get("arch"), *(features if isinstance(features, list) else ())]))


def _is_hypervisor(own: str | None, wanted: str) -> bool:
    return own is None or wanted in _HYPERVISORS.get(own.lower(), [own.lower()])


def _is_version(own: int | None, wanted: str) -> bool:
    """`wanted` is like `>=6.2, <8`. Nova writes 6.2.0 as 6002000."""
    if not own:
        return True
    parts = [int(part) for part in f"{own:,}".split(",")]
    for condition in wanted.split(","):
        match = re.fullmatch(r"\s*([<>]=?|[=!]=)\s*([0-9]{1,9}(?:\.[0-9]{1,9})*)\s*", condition)
        if not match:
            return False
        bound = [int(part) for part in match[2].split(".")]
        padded = zip(*itertools.zip_longest(parts, bound, fillvalue=0), strict=True)
        if not _COMPARISONS[match[1]](*padded):
            return False
    return True


def _if_all_standard(traits: list[str]) -> list[str]:
    return traits if all(hasattr(os_traits, name) for name in traits) else []
