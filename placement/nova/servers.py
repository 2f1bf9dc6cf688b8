"""What one of Nova's servers needs of its next host, and how Nova can move it."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from placement.model.facts import HostRule, Method, Mobility, Needs
from placement.model.queries.query import Query
from placement.model.queries.writer import query_text
from placement.model.rules import (
    Affinity,
    ConsumerGroup,
    QuerySource,
    Rules,
    Workload,
    held_by_class,
)
from placement.nova.facts import Attachment, Facts, Server, Stored
from placement.nova.filters import (
    BARE_METAL,
    FILTER_OF_HINT,
    Filters,
    NeedParts,
    memoized,
    needs_of,
    required_traits,
)
from placement.nova.flavor import UNKNOWN_IMAGE, Image, is_true
from placement.nova.queries import ServerQuery, own_query, server_query
from placement.nova.translation import translate, with_image

AFFINITIES = {
    "affinity": Affinity.SAME_HOST,
    "anti-affinity": Affinity.DIFFERENT_HOSTS,
    "soft-affinity": Affinity.SAME_HOST,
    "soft-anti-affinity": Affinity.DIFFERENT_HOSTS,
}
_GROUP_FILTERS = {
    "affinity": "ServerGroupAffinityFilter",
    "anti-affinity": "ServerGroupAntiAffinityFilter",
}
_NAMED_HOST = re.compile(r"(?<![^&])in_tree=[^&]*")
_NOT_SYNCED = Needs(unknown=("a server that is newer than the last sync",))
_EVACUABLE = ("ACTIVE", "ERROR", "HARD_REBOOT", "PASSWORD", "REBOOT", "REBUILD", "SHUTOFF")
_NEXT_STEPS = {
    "ERROR": "Repair it with `openstack server reboot --hard`, or delete it.",
    "PAUSED": "Unpause it with `openstack server unpause`.",
    "RESCUE": "End the rescue with `openstack server unrescue`.",
    "SHELVED": "Take it off its host with `openstack server shelve --offload`.",
    "SHUTOFF": "It can move cold.",
    "SOFT_DELETED": "Restore it, or delete it for good with `openstack server delete --force`.",
    "SUSPENDED": "Resume it with `openstack server resume`.",
    "VERIFY_RESIZE": "Confirm or revert its resize.",
}
_UNKNOWN_OF = {
    Attachment.SRIOV_PORT: "which hosts have a free device for its SR-IOV or vDPA port",
    Attachment.SHARE: "whether Nova's computes are new enough to move a Manila share",
    Attachment.UNREAD_PORTS: "its ports, which Neutron did not show",
    Attachment.UNREAD_SHARES: "whether it has a Manila share",
}
_WAIT = "Sync again when Nova has finished with it."


class Servers:
    def __init__(self, filters: Filters, facts: Facts) -> None:
        """`facts` has the servers, with their images and groups. The rest is in `filters`."""
        self.filters, self.facts = filters, facts
        self.memo: dict[object, Any] = {}
        self._image_classes: dict[str, str] = {}
        self._first_images: dict[Image, str] = {}
        self._sorts: dict[Hashable, int] = {}
        self._sort_numbers: dict[str, int] = {}
        """By server. A number is far quicker to look up than all that it stands for."""
        self._by_sort: dict[Hashable, tuple[str | None, QuerySource, Needs, Mobility]] = {}

    def with_facts(self, changes: Stored) -> "Servers":
        return Servers(Filters(self.filters.facts.updated(changes)), self.facts.updated(changes))

    def workloads(self, found: Mapping[str, Workload]) -> Mapping[str, Workload]:
        """Each with all that Nova adds to its rules. Another scheduler's stays as it is."""
        if not (self.facts.servers or self.filters.facts.hosts):
            return found
        return {uuid: self._described(workload) for uuid, workload in found.items()}

    def _described(self, workload: Workload) -> Workload:
        rules, server = workload.rules, self.facts.servers.get(workload.uuid)
        group = rules.group and self._group(rules.group)
        if server is None or server.flavor not in self.filters.facts.flavors:
            if self._may_be_new(workload):
                needs = self.filters.of_project(workload.project_id)
                workload = workload._replace(needs=self.filters.joined(needs, _NOT_SYNCED))
            if group is not rules.group:
                workload = workload._replace(rules=rules._replace(group=group))
            return workload
        held = tuple([tuple(each.items()) for each in workload.allocations.values()])
        query, source, needs, mobility = self._describe_sort(workload.uuid, server, rules, held)
        rules = Rules(query, source, group, *rules[3:])
        return workload._replace(rules=rules, name=server.name, needs=needs, mobility=mobility)

    def request(self, uuid: str, workload: Workload | None) -> Query:
        """All that Nova's scheduler would ask of a host for one server, wherever it is now."""
        server = self.facts.servers[uuid]
        flavor, image = self.filters.facts.flavors[server.flavor], self._image(server.image)
        if workload:
            rules, held = workload.rules, held_by_class(workload.allocations)
        else:
            booted = flavor if image.id else flavor.without_root_disk()
            rules, held = Rules(), translate(booted, image).query.amounts
        asked = self.asked(server, rules, held)
        zone = self.filters.in_zone(server.pinned_zone) if server.pinned_zone else None
        more = needs_of([*filter(None, [zone]), *self._beside_its_group(uuid, server)])
        needs = self.filters.joined(self.needs(server, asked), more)
        return replace(asked.query or translate(flavor, image).query, needs=needs)

    def leftovers(self, server: Server, roots: Mapping[str, str]) -> set[str]:
        """Of its providers, given with their roots, those of a host where Nova does not run it.

        An evacuated server keeps that part until its old host is back, and needs no room for it.
        """
        if server.host not in roots.values():
            return set()
        hosts = self.filters.facts.hosts
        return {uuid for uuid, root in roots.items() if root in hosts and root != server.host}

    def asked(self, server: Server, rules: Rules, held: Counter[str]) -> ServerQuery:
        amounts = tuple(sorted(held.items()))
        fields = (
            server.flavor,
            self._image_class(server.image),
            server.resize_undone,
            server.has_ports,
        )
        return self._asked(*fields, server.pinned_zone, rules.query, rules.source, amounts)

    def needs(self, server: Server, asked: ServerQuery) -> Needs:
        flavor, image = self.filters.facts.flavors[server.flavor], self._image(server.image)
        traits = required_traits(asked.query) if asked.query else frozenset()
        return self.filters.joined(
            self.filters.of_flavor_and_image(flavor, image, traits),
            self.filters.of_project(server.project, asked.was_confined),
            needs_of([*self._own_needs(server), *self._unknowns(server, image, asked)]),
        )

    def mobility(self, server: Server) -> Mobility:
        host = self.filters.facts.hosts.get(server.host or "")
        always = self._group_obstacle(server)
        if host and host.hypervisor_type == BARE_METAL:
            always = "Nova cannot move a server that is on bare metal."
        is_pinned = None if server.pinned_zone is None else bool(server.pinned_zone)
        if self._zone_left(server):
            is_pinned = False  # It may leave where it is, for the zone that `needs` keeps it to.
        fields = (
            server.flavor,
            self._image_class(server.image),
            server.status,
            server.task,
            server.has_crashed,
            tuple(server.attachments),
        )
        return self._mobility(*fields, always, is_pinned)

    def move_method(
        self, server: Server, wanted: str | None
    ) -> tuple[Method, str | None, tuple[str, ...]]:
        """A method, why Nova would refuse it whatever the destination, and what is unknown."""
        mobility = self.mobility(server)
        is_down = server.host in self.filters.host_facts.down
        usual = Method.COLD if mobility.live and not mobility.cold else Method.LIVE
        method = Method(wanted or (Method.EVACUATE if is_down else usual))
        obstacle: str | None = getattr(mobility, method)
        if is_down and method is not Method.EVACUATE:
            obstacle = "Its host is down, so it can only be evacuated."
        return method, obstacle, mobility.unknown_live if method is Method.LIVE else ()

    def _describe_sort(
        self, uuid: str, server: Server, rules: Rules, held: tuple[tuple[tuple[str, int], ...], ...]
    ) -> tuple[str | None, QuerySource, Needs, Mobility]:
        """A cloud has few sorts of server, and a question has many servers."""
        text = rules.query
        if text and rules.source is QuerySource.SEARCH and "in_tree=" in text:
            text = _NAMED_HOST.sub("", text)  # Each move to a named host leaves such a search.
        if (sort := self._sort_numbers.get(uuid)) is None:
            # A sort is numbered by its first server's id, since a counter would need a lock.
            sort = self._sort_numbers[uuid] = self._sorts.setdefault(
                self._sort_of(server), id(server)
            )
        key = sort, text, rules.source, held
        if (found := self._by_sort.get(key)) is None:
            amounts: Counter[str] = held_by_class({str(n): dict(p) for n, p in enumerate(held)})
            asked, mobility = self.asked(server, rules, amounts), self.mobility(server)
            needs = self.needs(server, asked)
            if mobility.live is None and (host := self.filters.facts.hosts.get(server.host or "")):
                needs = self.filters.joined(needs, self.filters.with_cpu_like(host.cpu))
            # Of any other query the engine prefers hosts that are like the present one.
            source = QuerySource.SEARCH if asked.is_whole else QuerySource.GIVEN
            text = query_text(asked.query) if asked.query else None
            found = self._by_sort[key] = text, source, needs, mobility
        return found

    def _sort_of(self, server: Server) -> Hashable:
        """All that `needs` and `mobility` read."""
        if server.hints:
            return id(server)
        host = self.filters.facts.hosts.get(server.host or "")
        group = self.facts.groups.get(server.group or "")
        return (
            server.flavor,
            self._image_class(server.image),
            self.filters.named(server.project),
            server.status,
            server.task,
            server.has_crashed,
            server.has_ports,
            tuple(server.attachments),
            server.resize_undone,
            server.hints is None,
            server.pinned_zone,
            self._zone_left(server),
            group and (server.group if group.policy == "affinity" else group.policy),
            host and (host.cpu, host.hypervisor_type),
        )

    def _image(self, key: str) -> Image:
        return self.facts.images.get(key, UNKNOWN_IMAGE)

    def _image_class(self, key: str) -> str:
        """The key of the first image that no rule can tell from this one. A cloud has thousands."""
        if (like := self._image_classes.get(key)) is None:
            image = self._image(key)
            if image.id not in self.filters.settings.isolated_images:
                image = replace(image, id=None)
            like = self._image_classes[key] = self._first_images.setdefault(image, key)
        return like

    def _may_be_new(self, workload: Workload) -> bool:
        return (
            workload.consumer_type in (None, "INSTANCE")
            and workload.rules.source is not QuerySource.CLAIM
            and any(uuid in self.filters.facts.hosts for uuid in workload.allocations)
        )

    @memoized
    def _group(self, group: ConsumerGroup) -> ConsumerGroup:
        if (novas := self.facts.groups.get(group.name)) is None:
            return group
        affinity, soft = AFFINITIES[novas.policy], novas.policy not in _GROUP_FILTERS
        # Our groups belong to a project, but an administrator can boot into anyone's in Nova.
        if group.project_id in (owners := self._owners.get(group.name, ())):
            group = group._replace(project_id=min(owners))
        return group._replace(affinity=affinity, max_per_host=novas.max_per_host, soft=soft)

    @functools.cached_property
    def _owners(self) -> Mapping[str, set[str]]:
        """By group, the projects of its members."""
        projects = defaultdict(set)
        for server in self.facts.servers.values():
            if server.group:
                projects[server.group].add(server.project)
        return projects

    @memoized
    def _asked(
        self,
        flavor_key: str,
        image_key: str,
        resize_undone: bool,
        has_ports: bool,
        zone: str | None,
        text: str | None,
        source: QuerySource,
        amounts: tuple[tuple[str, int], ...],
    ) -> ServerQuery:
        flavor, image = self.filters.facts.flavors[flavor_key], self._image(image_key)
        held, stored = Counter(dict(amounts)), Rules(text, source)
        return server_query(
            self.filters,
            flavor,
            image,
            held,
            stored,
            resize_undone=resize_undone,
            has_ports=has_ports,
            zone=zone,
        )

    def _unknowns(self, server: Server, image: Image, asked: ServerQuery) -> NeedParts:
        if asked.is_searched:
            return
        if not image.is_whole:
            yield "the traits that its image requires"
        flavor = self.filters.facts.flavors[server.flavor]
        if asked.query is None:
            yield "what its flavor asks for"
        elif (own := own_query(flavor, image, asked.query.amounts)) and (
            asked.query.amounts.keys() - own.amounts.keys()
        ):
            yield "what its ports and devices need"
        if server.has_ports and self.filters.has_routed_networks:
            yield "which hosts its routed networks reach"

    def _own_needs(self, server: Server) -> NeedParts:
        yield from (what for each, what in _UNKNOWN_OF.items() if each in server.attachments)
        if zone := self._zone_left(server):
            yield zone
        if len(hosts := self._hosts_of_its_group(server)) > 1:
            name = "its affinity group (ServerGroupAffinityFilter)"
            yield HostRule(name, hosts, True, by_others=True)
        if server.hints is None:
            if not self.filters.is_guessed and any(
                map(self.filters.is_on, FILTER_OF_HINT.values())
            ):
                yield "its scheduler hints"
            return
        hints = {
            k: v for k, v in server.hints.items() if v and self.filters.is_on(FILTER_OF_HINT[k])
        }
        for key in ("same_host", "different_host"):
            if key in hints:
                others = filter(None, map(self.facts.servers.get, hints[key]))
                hosts = frozenset(other.host for other in others if other.host)
                name = f"its hint {key} ({FILTER_OF_HINT[key]})"
                yield HostRule(name, hosts, key == "same_host", by_others=True)
                if hosts:
                    yield f"whether the servers of its hint {key} move before it"
        if "build_near_host_ip" in hints:
            yield self.filters.in_network(
                hints["build_near_host_ip"][0], hints.get("cidr", ["/24"])[0]
            )
        if "query" in hints:
            yield "its hint query (JsonFilter)"

    def _beside_its_group(self, uuid: str, server: Server) -> NeedParts:
        """As its members lie now. In a plan they move, so there the engine keeps track."""
        group = self.facts.groups.get(server.group or "")
        if group and group.policy in _GROUP_FILTERS:
            name = f"its {group.policy} group ({_GROUP_FILTERS[group.policy]})"
            if group.policy == "anti-affinity":
                members = (
                    s
                    for u, s in self.facts.servers.items()
                    if s.group == server.group and u != uuid
                )
                counts = Counter(each.host for each in members if each.host)
                full = frozenset(host for host, n in counts.items() if n >= group.max_per_host)
                yield HostRule(name, full, False, by_others=True)
            elif hosts := self._hosts_of_its_group(server):
                yield HostRule(name, hosts, True, by_others=True)

    def _zone_left(self, server: Server) -> HostRule | None:
        """The zone that it is pinned to, if it is not there, as after a forced move."""
        rule = self.filters.in_zone(server.pinned_zone) if server.pinned_zone else None
        return rule if rule and server.host not in rule.hosts else None

    @functools.cached_property
    def _hosts_of_groups(self) -> Mapping[str | None, frozenset[str]]:
        """Of those with the policy `affinity`."""
        hosts = defaultdict(set)
        tied = {name for name, group in self.facts.groups.items() if group.policy == "affinity"}
        for server in self.facts.servers.values() if tied else ():
            if server.group in tied and server.host:
                hosts[server.group].add(server.host)
        return {name: frozenset(each) for name, each in hosts.items()}

    def _hosts_of_its_group(self, server: Server) -> frozenset[str]:
        return self._hosts_of_groups.get(server.group, frozenset())

    def _group_obstacle(self, server: Server) -> str | None:
        group = self.facts.groups.get(server.group or "")
        if group and (name := _GROUP_FILTERS.get(group.policy)) and not self.filters.is_on(name):
            return f"Nova moves no member of an {group.policy} group while {name} is off."
        if len(self._hosts_of_its_group(server)) == 1:
            return (
                "Nova moves one server at a time, and its affinity group allows no host but the "
                "one that it is on. Shelve all the members, and then unshelve them."
            )
        return None

    @memoized
    def _mobility(
        self,
        flavor_key: str,
        image_key: str,
        status: str,
        task: str | None,
        has_crashed: bool,
        attachments: tuple[str, ...],
        always: str | None,
        is_pinned: bool | None,
    ) -> Mobility:
        flavor = with_image(self.filters.facts.flavors[flavor_key], self._image(image_key))
        specs, known = flavor.extra_specs, self.filters.settings.live_migratable_aliases
        listed = specs.get("pci_passthrough:alias", "").split(",")
        aliases = list(filter(None, (each.partition(":")[0].strip() for each in listed)))
        has_tpm = bool(specs.get("hw:tpm_version"))
        has_share = Attachment.SHARE in attachments
        if Attachment.ACCELERATOR_PORT in attachments:
            always = always or "Nova moves no server that has a port with an accelerator."
        not_live = {
            "has a Manila share": has_share,
            "has a vDPA port, before its release Zed": Attachment.OLD_VDPA_PORT in attachments,
            "has an accelerator": specs.get("accel:device_profile"),
            "has a vTPM": has_tpm and specs.get("hw:tpm_secret_security") != "host",
            "has encrypted memory": is_true(specs.get("hw:mem_encryption")),
            "has persistent memory": specs.get("hw:pmem"),
            "has a PCI device that is not live_migratable": False in map(known.get, aliases),
            "is not running, whatever its status says": has_crashed,
        }
        busy = f"Nova is busy with it: {task}. {_WAIT}" if task else None
        in_status = f"It is {status}. {_NEXT_STEPS.get(status, _WAIT)}"
        live = always or busy or (None if status in ("ACTIVE", "PAUSED") else in_status)
        for what, holds in not_live.items():
            if holds and not live:
                live = f"Nova live-migrates no server that {what}."
        cold = always or busy or (None if status in ("ACTIVE", "SHUTOFF") else in_status)
        if specs.get("accel:device_profile"):
            cold = "Nova migrates no server that has an accelerator. Shelve and unshelve it."
        evacuate = always or ("Nova evacuates no server that has a vTPM." if has_tpm else None)
        if has_share and not evacuate:
            evacuate = "Nova evacuates no server that has a Manila share."
        if status not in _EVACUABLE and not evacuate:
            evacuate = (
                f"Nova evacuates no server that is {status}. "
                "`openstack server set --state error` lets it."
            )
        unknown = [f"whether the PCI alias {a} can move live" for a in aliases if a not in known]
        return Mobility(live, cold, evacuate, status != "SHUTOFF", is_pinned, tuple(unknown))
