"""Where the books differ from what Nova says, and what would mend that."""

from collections.abc import Iterator, Mapping

from placement.model.audit import FindingKind, Violation
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.durations import shown_duration
from placement.model.host_kinds import CPU_CLASSES
from placement.model.rules import held_by_class
from placement.nova.books import Books
from placement.nova.differences import Difference, Mend, freeing, rewriting, too_young
from placement.nova.records import DELETED, Migration, NovaLists, Server
from placement.nova.sizes import is_right_size, right_size

_COMPUTE_TRAIT = "COMPUTE_NODE"
_HEAL = "`nova-manage placement heal_allocations --instance UUID`"


def differences(lists: NovaLists, books: Books, now: float, min_age: float) -> list[Difference]:
    """Consumers that the lists lack are not reported here, since a list may be incomplete."""
    comparison = _Comparison(lists, books, now, min_age)
    # Migrations go first, since a finding about one can rule out findings about its server.
    return [*comparison.of_migrations(), *comparison.of_servers(), *comparison.of_hypervisors()]


class _Comparison:
    def __init__(self, lists: NovaLists, books: Books, now: float, min_age: float) -> None:
        self._lists, self._books, self._now, self._min_age = lists, books, now, min_age
        self._servers = lists.servers or {}
        self._migrations = (lists.migrations or {}).values()
        # Servers that get no further finding. At first, those whose migration is under way.
        self._skipped = {
            migration.server
            for migration in self._migrations
            if migration.uuid in books.consumers and not migration.has_ended
        }

    def of_migrations(self) -> Iterator[Difference]:
        for migration in self._migrations:
            consumer = self._books.consumers.get(migration.uuid)
            if consumer is None or self._is_newer_than_lists(consumer.uuid):
                continue
            if migration.has_ended:
                yield self._without_mend_if_young(self._ended_migration(migration, consumer))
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
                    yield self._without_mend_if_young(found)

    def of_hypervisors(self) -> Iterator[Difference]:
        if self._lists.hypervisors is None or self._lists.has_cell_down:
            return
        books, names = self._books, self._lists.hypervisors
        listed = (names & books.trees.keys()).union(*map(books.roots_called, names))
        # Nova marks its hosts. Where it does, a host without the mark is another scheduler's.
        marked = {root for root in books.trees if _COMPUTE_TRAIT in books.providers[root].traits}
        with_cpus = {
            root
            for root, tree in books.trees.items()
            if any(name in state.inventories for state in tree for name in CPU_CLASSES)
        }
        for root in (marked if marked & listed else marked | with_cpus) - listed:
            yield self._host_gone(root, may_remove=root in marked and bool(listed))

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
        self, migration: Migration, consumer: Consumer, server: Server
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
            if is_right_size(server, held_by_class(own.allocations)):
                return False
            return is_right_size(server, held_by_class(consumer.allocations)) or None
        return None

    def _can_compare(self, server: Server) -> bool:
        uuid = server.uuid
        return not (server.is_changing or uuid in self._skipped or self._is_newer_than_lists(uuid))

    def _server_on_source(self, migration: Consumer, server: Server, fact: str) -> Difference:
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
            Mend(
                f"Give {server.uuid} what {migration.uuid} holds on {books.names(source)}"
                f"{dropped}.",
                (rewriting(migration, {}), taken),
            ),
        )

    def _missing(self, server: Server) -> Difference | None:
        if not server.should_hold_something:
            return None
        roots, mend = self._books.roots_of_server(server), None
        booked = server.is_plain and self._booking(roots, server.resources or {}, {})
        if booked and server.project_id and server.user_id:
            write = ConsumerWrite(
                server.uuid, booked, server.project_id, server.user_id, None, None
            )
            mend = Mend(f"Book {server.uuid} on {self._books.names(roots)}.", (write,))
        where = server.node or server.host
        return Difference(
            Violation(FindingKind.MISSING, server.uuid),
            roots,
            f"Server {server.uuid} {f'is on {where}' if where else f'is {server.status}'}, "
            "and holds nothing.",
            "Book what its flavor asks for: until then, that can be given out again."
            if mend
            else f"Have Nova book it, with {_HEAL}.",
            mend,
        )

    def _misbooked(self, server: Server, consumer: Consumer) -> Difference | None:
        if server.should_hold_nothing:
            return self._leak(consumer, f"Server {server.uuid} is {server.status} and on no host")
        runs_on, held_on = self._books.roots_of_server(server), self._books.roots_held(consumer)
        if runs_on and held_on and not runs_on & held_on:
            return self._on_wrong_host(server, consumer, runs_on)
        if len(held_on) > 1:
            return self._on_several_hosts(consumer, runs_on & held_on)
        if server.resources and not is_right_size(server, held_by_class(consumer.allocations)):
            return self._of_wrong_size(server, consumer)
        return None

    def _on_wrong_host(self, server: Server, consumer: Consumer, runs_on: set[str]) -> Difference:
        books, held_on = self._books, self._books.roots_held(consumer)
        amounts = right_size(server, held_by_class(consumer.allocations))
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
            Mend(description, (rewriting(consumer, booked),)) if booked else None,
        )

    def _on_several_hosts(self, consumer: Consumer, runs_on: set[str]) -> Difference | None:
        """The audit finds this without Nova too, but only Nova can say which host to keep."""
        if len(runs_on) != 1 or self._is_young(consumer.uuid):
            return None
        books, (root,) = self._books, runs_on
        others = books.roots_held(consumer) - runs_on
        return Difference(
            Violation(FindingKind.SEVERAL_HOSTS, consumer.uuid),
            others,
            f"Server {consumer.uuid} is on {books.name(root)}, and also holds resources on "
            f"{books.names(others)}.",
            "Drop its part on the host that it has left, as after an evacuation.",
            Mend(
                f"Drop only what {consumer.uuid} holds on {books.names(others)}.",
                (rewriting(consumer, books.part_on(root, consumer.allocations)),),
            ),
        )

    def _of_wrong_size(self, server: Server, consumer: Consumer) -> Difference:
        held, roots = held_by_class(consumer.allocations), self._books.roots_held(consumer)
        wanted = right_size(server, held)
        wrong = sorted(name for name in held | wanted if held.get(name) != wanted.get(name))
        changed = {name: wanted[name] for name in wrong if name in wanted}
        mend = None
        if (booked := self._booking(roots, changed, consumer.allocations)) is not None:
            resized = {uuid: dict(amounts) for uuid, amounts in booked.items()}
            for uuid, amounts in consumer.allocations.items():
                if kept := {name: n for name, n in amounts.items() if name not in wrong}:
                    resized.setdefault(uuid, {}).update(kept)
            mend = Mend(f"Resize what {server.uuid} holds.", (rewriting(consumer, resized),))
        figures = (f"{held.get(n, 0)} {n} for {wanted.get(n, 0)}" for n in wrong)
        return Difference(
            Violation(FindingKind.WRONG_SIZE, server.uuid),
            roots,
            f"Server {server.uuid} does not hold what its flavor asks for: {', '.join(figures)}.",
            "Book the flavor's amounts." if mend else f"Have Nova book it, with {_HEAL} --force.",
            mend,
        )

    def _host_gone(self, root: str, may_remove: bool) -> Difference:
        name, tree = self._books.name(root), self._books.trees[root]
        remedy = "If the host has gone for good, remove it with `absent: true` in apply."
        written, mend = max(state.provider.updated_at for state in tree), None
        if any(any(state.used.values()) for state in tree):
            remedy = f"Mend the consumers that are booked on it. {remedy}"
        elif may_remove and written <= min(self._now - self._min_age, self._lists.asked_at or 0):
            # `asked_at` is set only for Nova's own answer, which is known to be whole.
            remedy = "Remove it: it takes the place of a real host among a search's candidates."
            mend = Mend(f"Remove the provider {name}.", removed_provider=root)
        violation = Violation(FindingKind.HOST_GONE, provider=root)
        return Difference(violation, {root}, f"Nova has no hypervisor for {name}.", remedy, mend)

    def _leak(self, consumer: Consumer, fact: str) -> Difference:
        return Difference(
            Violation(FindingKind.LEAKED, consumer.uuid),
            self._books.roots_held(consumer),
            f"{fact}, and it {self._holding(consumer)}.",
            "Free it.",
            freeing(consumer),
        )

    def _booking(
        self, roots: set[str], amounts: Mapping[str, int], held: Allocations
    ) -> Allocations | None:
        return self._books.booked_on(min(roots), amounts, held) if len(roots) == 1 else None

    def _holding(self, consumer: Consumer) -> str:
        hosts = self._books.roots_held(consumer) or consumer.allocations
        return f"still holds resources on {self._books.names(hosts)}"

    def _without_mend_if_young(self, found: Difference) -> Difference:
        """A list may be older than a consumer's last change, or Nova may be about to mend it."""
        if found.mend and any(self._is_young(write.uuid) for write in found.mend.writes):
            return found._replace(remedy=too_young(self._min_age), mend=None)
        return found

    def _is_young(self, uuid: str) -> bool:
        return self._is_written_since(uuid, self._now - self._min_age)

    def _is_newer_than_lists(self, uuid: str) -> bool:
        asked_at = self._lists.asked_at
        return asked_at is not None and self._is_written_since(uuid, asked_at)

    def _is_written_since(self, uuid: str, time: float) -> bool:
        consumer = self._books.consumers.get(uuid)
        return consumer is not None and consumer.updated_at > time
