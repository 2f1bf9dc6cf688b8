"""Where the books differ from what Nova says, and what would mend that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from placement.errors import clipped, listed
from placement.model.audit import (
    AuditRequest,
    Check,
    Difference,
    FindingKind,
    Fix,
    SkippedCheck,
    Violation,
    rewriting,
)
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.names import SHARING_TRAIT, is_custom
from placement.model.provider import ProviderState
from placement.model.reports import CPU_CLASSES
from placement.model.rules import held_by_class
from placement.nova.lists import NovaLists
from placement.nova.records import DELETED, ListedServer, Migration
from placement.text.spelling import counted
from placement.text.units import shown_duration

_COMPUTE_TRAIT = "COMPUTE_NODE"
_HEAL = "`nova-manage placement heal_allocations --instance UUID`"
_NEEDS_WHOLE_LISTS = (
    "Leave it, unless the lists have every consumer that exists. If they do, say so with "
    "--allow-omitted (allow_omitted), and it gets a fix."
)
# Why a server was passed over. The sentence takes their number, and the first one's host.
_CHANGING = Check.SERVERS, "Not compared, since under way in Nova or newer than the lists: {}."
_NO_HOST = Check.HOSTS, "Hosts were not compared where the list does not show the hypervisor: {}."
_ODD_HOST = Check.HOSTS, "Hosts were not compared where they match no one provider: {}, as on {}."
_NO_FLAVOR = Check.SIZES, "Sizes were not compared where the flavor is not known: {}."


class Books:
    """The providers and consumers, arranged for comparing them with what Nova says."""

    def __init__(self, providers: Iterable[ProviderState], consumers: Iterable[Consumer]) -> None:
        self.providers = {state.provider.uuid: state for state in providers}
        self.consumers = {consumer.uuid: consumer for consumer in consumers}
        self._pools = {u: s for u, s in self.providers.items() if SHARING_TRAIT in s.traits}
        self.trees: dict[str, list[ProviderState]] = defaultdict(list)
        """By root. The providers that share what they have are in none."""
        for uuid, state in self.providers.items():
            if uuid not in self._pools:
                self.trees[state.provider.root_uuid].append(state)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_short_name: dict[str, set[str]] = defaultdict(set)
        for root in self.trees:
            name = self.name(root).lower()
            self._by_name[name].add(root)
            self._by_short_name[name.partition(".")[0]].add(root)

    def name(self, provider: str) -> str:
        return self.providers[provider].provider.name

    def names(self, providers: Iterable[str]) -> str:
        return " and ".join(sorted(map(self.name, providers)))

    def roots_called(self, name: str) -> set[str]:
        """Nova and its hypervisor often differ on whether a host's name has its domain."""
        name = name.lower()
        short, dot, _ = name.partition(".")
        like = self._by_name.get(short) if dot else self._by_short_name.get(short)
        return self._by_name.get(name) or like or set()

    def roots_of_service(self, host: str) -> set[str]:
        """A compute service may also have another domain than its hypervisor."""
        if roots := self.roots_called(host):
            return roots
        short = host.lower().partition(".")[0]
        # The start of an IP address is no name.
        return set() if short.isdigit() else self._by_short_name.get(short, set())

    def roots_of_server(self, server: ListedServer) -> set[str]:
        """Where Nova says that it runs: usually one root, and none if the row does not tell."""
        if server.node:
            return self.roots_called(server.node)
        # The host of a bare-metal server only manages its node, and may be a hypervisor as well.
        if not server.host or self.is_bare_metal(server):
            return set()
        return self.roots_of_service(server.host)

    def is_bare_metal(self, server: ListedServer) -> bool:
        consumer = self.consumers.get(server.uuid)
        return consumer is not None and all(map(is_custom, held_by_class(consumer.allocations)))

    def roots_held(self, consumer: Consumer) -> set[str]:
        own = consumer.allocations.keys() - self._pools.keys()
        return {self.providers[uuid].provider.root_uuid for uuid in own}

    def cpu_classes(self, root: str) -> set[str]:
        return {name for s in self.trees[root] for name in CPU_CLASSES if name in s.inventories}

    def part_on(self, root: str, allocations: Allocations) -> Allocations:
        """Without what is held on other hosts."""
        return {
            uuid: held
            for uuid, held in allocations.items()
            if uuid in self._pools or self.providers[uuid].provider.root_uuid == root
        }

    def booked_on(
        self, root: str, amounts: Mapping[str, int], held: Allocations
    ) -> Allocations | None:
        """`amounts` on one host, or None if that would mean guessing which provider gives one."""
        aggregates = {uuid for state in self.trees[root] for uuid in state.aggregates}
        pools = [pool for pool in self._pools.values() if aggregates.intersection(pool.aggregates)]
        booked: dict[str, dict[str, int]] = {}
        for name, amount in amounts.items():
            able = [s.provider.uuid for s in (*self.trees[root], *pools) if name in s.inventories]
            chosen = [uuid for uuid in able if name in held.get(uuid, ())] or able
            if len(chosen) != 1:
                return None
            booked.setdefault(chosen[0], {})[name] = amount
        return booked


class Comparison(NamedTuple):
    differences: list[Difference]
    """What the lists say, and the books contradict."""
    unlisted: list[Difference]
    """The consumers that no list has. That proves nothing, since a list may be incomplete."""
    skipped: list[SkippedCheck]
    warnings: list[str]
    """What a person should know before freeing an unlisted consumer."""

    @property
    def omitted(self) -> int:
        """How many more would get a fix if the lists were said to be whole."""
        return sum(each.remedy == _NEEDS_WHOLE_LISTS for each in self.unlisted)


def compare(lists: NovaLists, books: Books, request: AuditRequest, now: float) -> Comparison:
    comparer = _Comparer(lists, books, request, now)
    # Migrations go first, since a finding about one can rule out findings about its server.
    found = [*comparer.of_migrations(), *comparer.of_servers(), *comparer.of_hypervisors()]
    unlisted = [each for each in comparer.of_unlisted() if comparer.concerns(each.roots)]
    return Comparison(
        [each for each in found if comparer.concerns(each.roots)],
        unlisted,
        [*_lacking(lists), *comparer.passed_over()],
        [_warning(lists, len(unlisted))] if unlisted else [],
    )


def _lacking(lists: NovaLists) -> Iterator[SkippedCheck]:
    """The checks for which there is no list."""
    if lists.has_cell_down:
        hosts = sorted(lists.unreachable_hosts or ())
        sign = f"that of {listed(hosts)}" if hosts else "a server's status is UNKNOWN"
        cause = f"one of Nova's cells is down: {sign}"
        yield SkippedCheck(Check.LEAKS, f"Leaks were not looked for, since {cause}.")
        yield SkippedCheck(Check.HYPERVISORS, "Nor were hosts that have gone.")
        return
    if lists.servers is None:
        cause = "the list of servers is missing or blank"
        yield SkippedCheck(Check.LEAKS, f"Leaks were not looked for, since {cause}.")
    if lists.migrations is None or any(not each.status for each in lists.migrations.values()):
        cause = "there is no list of migrations with their statuses"
        yield SkippedCheck(Check.MIGRATIONS, f"Ended migrations were not looked for: {cause}.")
    if lists.hypervisors is None:
        cause = "there is no list of hypervisors"
        yield SkippedCheck(Check.HYPERVISORS, f"Hosts that have gone were not looked for: {cause}.")


def _warning(lists: NovaLists, unlisted: int) -> str:
    some = counted(unlisted, "consumer")
    if lists.asked_at is None:
        return (
            f"Nova has not said that what the lists lack ({some}) is gone. Its list of servers "
            "leaves out those that are soft-deleted, and those in a cell that is down. "
            "`placement audit --nova` asks about each."
        )
    return (
        f"Nova knows nothing of {some}, which may be another scheduler's. It also forgets "
        "deleted servers once their rows are archived."
    )


class _Comparer:
    def __init__(self, lists: NovaLists, books: Books, request: AuditRequest, now: float) -> None:
        self._lists, self._books, self._request, self._now = lists, books, request, now
        self._min_age = request.min_age
        self._passed_over: dict[tuple[Check, str], list[ListedServer]] = defaultdict(list)
        self._servers = lists.servers or {}
        self._migrations = (lists.migrations or {}).values()
        # Servers that get no further finding. At first, those whose migration is under way.
        self._skipped = {
            migration.server
            for migration in self._migrations
            if migration.uuid in books.consumers and not migration.has_ended
        }

    def concerns(self, roots: Set[str]) -> bool:
        return self._request.root_uuid is None or self._request.root_uuid in roots

    def passed_over(self) -> Iterator[SkippedCheck]:
        """Call it after `of_servers`."""
        for (check, sentence), servers in sorted(self._passed_over.items()):
            host = clipped(servers[0].node or servers[0].host or "")
            yield SkippedCheck(check, sentence.format(counted(len(servers), "server"), host))

    def of_migrations(self) -> Iterator[Difference]:
        for migration in self._migrations:
            consumer = self._books.consumers.get(migration.uuid)
            if consumer is None or self._is_newer_than_lists(consumer.uuid):
                continue
            if migration.has_ended:
                yield self._without_fix_if_young(self._ended_migration(migration, consumer))
            elif migration.status and not self._is_young(consumer.uuid):
                yield self._old_migration(migration, consumer)

    def of_servers(self) -> Iterator[Difference]:
        for uuid, server in self._servers.items():
            consumer = self._books.consumers.get(uuid)
            if server.status == DELETED:
                # No deletion is ever undone, so neither age nor a race matters here.
                if consumer:
                    yield self._leak(consumer, f"Nova has deleted server {uuid}")
            elif self._can_compare(server):
                found = self._misbooked(server, consumer) if consumer else self._missing(server)
                if found:
                    yield self._without_fix_if_young(found)
            else:
                self._pass_over(server, _CHANGING)

    def of_unlisted(self) -> Iterator[Difference]:
        lists = self._lists
        if lists.servers is None or lists.has_cell_down:
            return
        for uuid in (
            self._books.consumers.keys() - lists.servers.keys() - {*(lists.migrations or ())}
        ):
            consumer = self._books.consumers[uuid]
            # Nova is not expected to know a claim's member.
            is_foreign = consumer.claim_uuid and lists.asked_at is not None
            if not (is_foreign or self._is_newer_than_lists(uuid)):
                yield self._unlisted(consumer)

    def of_hypervisors(self) -> Iterator[Difference]:
        if self._lists.hypervisors is None or self._lists.has_cell_down:
            return
        books, names = self._books, self._lists.hypervisors
        known = (names & books.trees.keys()).union(*map(books.roots_called, names))
        # Nova marks its hosts. Where it does, a host without the mark is another scheduler's.
        marked = {root for root in books.trees if _COMPUTE_TRAIT in books.providers[root].traits}
        with_cpus = set(filter(books.cpu_classes, books.trees))
        unmapped = {h: books.roots_of_service(h) - known for h in self._lists.unmapped_hosts or ()}
        services = {root: host for host, roots in unmapped.items() for root in roots}
        # Bare-metal nodes, for one, are not named after their service.
        nameless = sorted(host for host, roots in unmapped.items() if not roots)
        for root in (marked if marked & known else marked | with_cpus) - known:
            if root in services:
                yield self._host_not_discovered(root, f"Its service, {services[root]},")
            elif nameless:
                yield self._host_not_discovered(root, f"It may belong to {listed(nameless)}, which")
            else:
                yield self._host_gone(root, may_remove=root in marked and bool(known))

    def _pass_over(self, server: ListedServer, why: tuple[Check, str]) -> None:
        consumer = self._books.consumers.get(server.uuid)
        if self.concerns(self._books.roots_held(consumer) if consumer else set()):
            self._passed_over[why].append(server)

    def _unlisted(self, consumer: Consumer) -> Difference:
        roots, fix = self._books.roots_held(consumer), None
        if consumer.claim_uuid:
            remedy = f"If its work has ended, release its claim, {consumer.claim_uuid}."
        elif self._lists.migrations is None:
            remedy = "It may be a migration: audit again with the list of those."
        elif self._is_young(consumer.uuid):
            remedy = self._too_young()
        elif not self._request.allow_omitted:
            remedy = _NEEDS_WHOLE_LISTS
        else:
            remedy, fix = "Free it.", _freeing(consumer)
        hosts = self._books.names(roots or consumer.allocations)
        return Difference(
            Violation(FindingKind.LEAKED, consumer.uuid),
            roots,
            f"Consumer {consumer.uuid} is not listed as live, and has held resources on {hosts} "
            f"for {shown_duration(self._now - consumer.created_at)}.",
            remedy,
            fix,
        )

    def _old_migration(self, migration: Migration, consumer: Consumer) -> Difference:
        """Nova gives its consumers no type, so only its list tells which are migrations."""
        age = shown_duration(self._now - consumer.created_at)
        return Difference(
            Violation(FindingKind.OLD_MIGRATION, consumer.uuid),
            self._books.roots_held(consumer),
            f"Migration {consumer.uuid} is {migration.status} after {age}, "
            f"and {self._holding(consumer)}.",
            "Confirm or revert it in Nova, or abort it there.",
        )

    def _ended_migration(self, migration: Migration, consumer: Consumer) -> Difference:
        server = self._servers.get(migration.server or "")
        fact = f"Migration {migration.uuid} has ended as {migration.status}"
        is_used = self._server_uses_migration(migration, consumer, server) if server else None
        if is_used is False or (server is None and migration.has_succeeded):
            return self._leak(consumer, fact)
        if server and is_used:
            return self._server_on_source(consumer, server, fact)
        if server:
            self._skipped.add(server.uuid)
        return Difference(
            Violation(FindingKind.ENDED_MIGRATION, consumer.uuid),
            self._books.roots_held(consumer),
            f"{fact}, and {self._holding(consumer)}.",
            "Leave it: the lists do not show which end its server uses. Audit again with --nova, "
            "or with the servers' hosts, once Nova has no work under way on the server.",
        )

    def _server_uses_migration(
        self, migration: Migration, consumer: Consumer, server: ListedServer
    ) -> bool | None:
        """Whether the server runs on what its ended migration holds. None if that is in doubt."""
        books, own = self._books, self._books.consumers.get(server.uuid)
        if not self._can_compare(server):
            return None
        runs_on = books.roots_of_server(server)
        if server.should_hold_nothing or (runs_on and not runs_on & books.roots_held(consumer)):
            return False
        if runs_on and not (own and runs_on & books.roots_held(own)):
            return True
        # Either the server's host is not known, or both ends are on it, as in a resize.
        if own and migration.has_succeeded:
            return False
        if own and runs_on and server.resources:
            if _is_right_size(server, held_by_class(own.allocations)):
                return False
            return _is_right_size(server, held_by_class(consumer.allocations)) or None
        return None

    def _can_compare(self, server: ListedServer) -> bool:
        uuid = server.uuid
        return not (server.is_changing or uuid in self._skipped or self._is_newer_than_lists(uuid))

    def _server_on_source(self, migration: Consumer, server: ListedServer, fact: str) -> Difference:
        """The server stayed on the source, so what the migration holds is the half that is used."""
        books, own = self._books, self._books.consumers.get(server.uuid)
        self._skipped.add(server.uuid)
        source, destination = books.roots_held(migration), books.roots_held(own) if own else set()
        taken = rewriting(own or migration, migration.allocations)
        if not own:
            taken = taken._replace(uuid=server.uuid, generation=None)
        dropped = f", in place of its part on {books.names(destination)}" if destination else ""
        return Difference(
            Violation(FindingKind.ENDED_MIGRATION, migration.uuid),
            source | destination,
            f"{fact}, and {self._holding(migration)}, where its server {server.uuid} runs.",
            "Give the server what the migration holds, and drop what the server holds now. "
            "Freeing the migration would free what is in use.",
            Fix(
                f"Give {server.uuid} what {migration.uuid} holds on {books.names(source)}"
                f"{dropped}.",
                (rewriting(migration, {}), taken),
            ),
        )

    def _missing(self, server: ListedServer) -> Difference | None:
        if not server.should_hold_something:
            return None
        roots, fix = self._books.roots_of_server(server), None
        # Its image may ask for pinned CPUs, so on a host with both kinds the flavor does not tell.
        is_known = server.is_plain and all(len(self._books.cpu_classes(r)) < 2 for r in roots)
        booked = is_known and self._booking(roots, server.resources or {}, {})
        if booked and server.project_id and server.user_id:
            write = ConsumerWrite(
                server.uuid, booked, server.project_id, server.user_id, None, None
            )
            fix = Fix(f"Book {server.uuid} on {self._books.names(roots)}.", (write,))
        where = server.node or server.host
        return Difference(
            Violation(FindingKind.MISSING, server.uuid),
            roots,
            f"Server {server.uuid} {f'is on {where}' if where else f'is {server.status}'}, "
            "and holds nothing.",
            "Book what its flavor asks for: until then, that can be given out again."
            if fix
            else f"Have Nova book it, with {_HEAL}.",
            fix,
        )

    def _misbooked(self, server: ListedServer, consumer: Consumer) -> Difference | None:
        if server.should_hold_nothing:
            return self._leak(consumer, f"Server {server.uuid} is {server.status} and on no host")
        runs_on, held_on = self._books.roots_of_server(server), self._books.roots_held(consumer)
        if runs_on and held_on and not runs_on & held_on:
            return self._on_wrong_host(server, consumer, runs_on)
        if held_on and len(runs_on) != 1:
            is_named = server.node or (server.host and not self._books.is_bare_metal(server))
            self._pass_over(server, _ODD_HOST if is_named else _NO_HOST)
        if not server.resources:
            self._pass_over(server, _NO_FLAVOR)
        if len(held_on) > 1:
            return self._on_several_hosts(consumer, runs_on & held_on)
        if server.resources and not _is_right_size(server, held_by_class(consumer.allocations)):
            return self._of_wrong_size(server, consumer)
        return None

    def _on_wrong_host(
        self, server: ListedServer, consumer: Consumer, runs_on: set[str]
    ) -> Difference:
        books, held_on = self._books, self._books.roots_held(consumer)
        amounts = _right_size(server, held_by_class(consumer.allocations))
        booked = len(held_on) == 1 and self._booking(runs_on, amounts, consumer.allocations)
        right, wrong = server.node or server.host, books.names(held_on)
        description = f"Move what {server.uuid} holds from {wrong} to {books.names(runs_on)}."
        return Difference(
            Violation(FindingKind.WRONG_HOST, server.uuid),
            runs_on | held_on,
            f"Server {server.uuid} is on {right}, and holds resources on {wrong}.",
            "Book it on the host where it runs."
            if booked
            else f"Free it, and have Nova book it where it runs, with {_HEAL}.",
            Fix(description, (rewriting(consumer, booked),)) if booked else None,
        )

    def _on_several_hosts(self, consumer: Consumer, runs_on: set[str]) -> Difference | None:
        """The audit finds this without Nova too, but only Nova can say which host to keep."""
        if len(runs_on) != 1:
            return None
        books, (root,) = self._books, runs_on
        others = books.roots_held(consumer) - runs_on
        return Difference(
            Violation(FindingKind.SEVERAL_HOSTS, consumer.uuid),
            others,
            f"Server {consumer.uuid} is on {books.name(root)}, and also holds resources on "
            f"{books.names(others)}.",
            "Drop its part on the host that it has left, as after an evacuation.",
            Fix(
                f"Drop only what {consumer.uuid} holds on {books.names(others)}.",
                (rewriting(consumer, books.part_on(root, consumer.allocations)),),
            ),
        )

    def _of_wrong_size(self, server: ListedServer, consumer: Consumer) -> Difference:
        held, roots = held_by_class(consumer.allocations), self._books.roots_held(consumer)
        wanted = _right_size(server, held)
        wrong = sorted(name for name in held | wanted if held.get(name) != wanted.get(name))
        changed = {name: wanted[name] for name in wrong if name in wanted}
        fix = None
        # With both kinds of CPU, the image may have chosen how many are pinned.
        is_guess = not changed.keys().isdisjoint(CPU_CLASSES) and held.keys() >= set(CPU_CLASSES)
        booked = None if is_guess else self._booking(roots, changed, consumer.allocations)
        if booked is not None:
            resized = {uuid: dict(amounts) for uuid, amounts in booked.items()}
            for uuid, amounts in consumer.allocations.items():
                if kept := {name: n for name, n in amounts.items() if name not in wrong}:
                    resized.setdefault(uuid, {}).update(kept)
            fix = Fix(f"Resize what {server.uuid} holds.", (rewriting(consumer, resized),))
        figures = (f"{held.get(n, 0)} {n} for {wanted.get(n, 0)}" for n in wrong)
        return Difference(
            Violation(FindingKind.WRONG_SIZE, server.uuid),
            roots,
            f"Server {server.uuid} does not hold what its flavor asks for: {', '.join(figures)}.",
            "Book the flavor's amounts." if fix else f"Have Nova book it, with {_HEAL} --force.",
            fix,
        )

    def _host_not_discovered(self, root: str, subject: str) -> Difference:
        return Difference(
            Violation(FindingKind.HOST_GONE, provider=root),
            {root},
            f"Nova has no hypervisor for {self._books.name(root)}. {subject} is not discovered.",
            "Run `nova-manage cell_v2 discover_hosts`, or delete the service if it has gone.",
        )

    def _host_gone(self, root: str, may_remove: bool) -> Difference:
        name, tree, lists = self._books.name(root), self._books.trees[root], self._lists
        remedy = (
            "If it is new, run `nova-manage cell_v2 discover_hosts`. If it has gone for good, "
            "remove it with `absent: true` in apply."
        )
        written, fix = max(state.provider.updated_at for state in tree), None
        if any(any(state.used.values()) for state in tree):
            remedy = f"Mend the consumers that are booked on it. {remedy}"
        # Only Nova's own answer is known to be whole, and only its services show a new host.
        elif may_remove and lists.asked_at is not None and lists.unmapped_hosts is not None:
            remedy = self._too_young()
            if written <= min(self._now - self._min_age, lists.asked_at):
                remedy = "Remove it: it takes the place of a real host among a search's candidates."
                fix = Fix(f"Remove the provider {name}.", removed_provider=root)
        violation = Violation(FindingKind.HOST_GONE, provider=root)
        return Difference(violation, {root}, f"Nova has no hypervisor for {name}.", remedy, fix)

    def _leak(self, consumer: Consumer, fact: str) -> Difference:
        return Difference(
            Violation(FindingKind.LEAKED, consumer.uuid),
            self._books.roots_held(consumer),
            f"{fact}, and it {self._holding(consumer)}.",
            "Free it.",
            _freeing(consumer),
        )

    def _booking(
        self, roots: set[str], amounts: Mapping[str, int], held: Allocations
    ) -> Allocations | None:
        return self._books.booked_on(min(roots), amounts, held) if len(roots) == 1 else None

    def _holding(self, consumer: Consumer) -> str:
        hosts = self._books.roots_held(consumer) or consumer.allocations
        return f"still holds resources on {self._books.names(hosts)}"

    def _without_fix_if_young(self, found: Difference) -> Difference:
        """A list may be older than a consumer's last change, or Nova may be about to mend it."""
        if found.fix and any(self._is_young(write.uuid) for write in found.fix.writes):
            return found._replace(remedy=self._too_young(), fix=None)
        return found

    def _too_young(self) -> str:
        return (
            f"Leave it: it was written less than {shown_duration(self._min_age)} ago. With a "
            "lower --min-age (min_age), it may get a fix."
        )

    def _is_young(self, uuid: str) -> bool:
        return self._is_written_since(uuid, self._now - self._min_age)

    def _is_newer_than_lists(self, uuid: str) -> bool:
        asked_at = self._lists.asked_at
        return asked_at is not None and self._is_written_since(uuid, asked_at)

    def _is_written_since(self, uuid: str, time: float) -> bool:
        consumer = self._books.consumers.get(uuid)
        return consumer is not None and consumer.updated_at > time


def _freeing(consumer: Consumer) -> Fix:
    return Fix(f"Free all that {consumer.uuid} holds.", (rewriting(consumer, {}),))


def _is_right_size(server: ListedServer, held: Mapping[str, int]) -> bool:
    return _right_size(server, held) == held


def _right_size(server: ListedServer, held: Mapping[str, int]) -> dict[str, int]:
    """What a server holds, with the amounts that contradict its flavor put right.

    Ports, devices and the image add classes of their own, which are left as they are.
    """
    wanted = dict(server.resources or {})
    if "DISK_GB" in wanted and held.get("DISK_GB", 0) == wanted["DISK_GB"] - server.root_gb:
        del wanted["DISK_GB"]
    asked_kinds, held_kinds = (each.keys() & CPU_CLASSES for each in (wanted, held))
    if asked_kinds and held_kinds:
        # The image can say which CPUs are pinned, so only their sum is the flavor's. If it is
        # the image that pins them, there may be one more, for the emulator.
        asked, have = (sum(each.get(name, 0) for name in CPU_CLASSES) for each in (wanted, held))
        if abs(asked - have) <= (0 if asked_kinds == held_kinds else 1):
            wanted = {name: n for name, n in wanted.items() if name not in CPU_CLASSES}
        elif asked_kinds != held_kinds:
            wanted = {name: n for name, n in wanted.items() if name not in CPU_CLASSES}
            held = {name: n for name, n in held.items() if name not in CPU_CLASSES}
            wanted[min(held_kinds)] = asked
    return {**held, **wanted}
