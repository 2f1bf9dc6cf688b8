"""Nova's lists, which an audit compares with the books: as records, and as people paste them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple, Self, TypeVar

from placement.errors import Invalid, quoted
from placement.model.names import canonical_uuid
from placement.nova.records import DELETED, UNKNOWN, ListedServer, Migration
from placement.nova.tables import BareRow, Row, expect_readable_size, is_blank, rows

T = TypeVar("T")

# In order of preference: a migration's `Id` is a number.
_UUID_COLUMNS = ("uuid", "id")
_NODE_COLUMNS = ("hypervisorhostname", "node")
# How the command's formats spell a missing value.
_NOTHING = ("", "none", "null", "-")
# Parsing takes memory for each line and value. The command has no other requests to serve, and
# takes enough for 150,000 servers in the wordiest format.
_MOST_VALUES, MOST_VALUES_IN_COMMAND = 2_500_000, 6_000_000
_MOST_HYPERVISOR_NAMES = 1_000_000


class NovaLists(NamedTuple):
    """A list that was not given is None."""

    servers: Mapping[str, ListedServer] | None = None
    """By UUID, with those that are deleted."""
    migrations: Mapping[str, Migration] | None = None
    hypervisors: Set[str] | None = None
    """Their names and their UUIDs."""
    unmapped_hosts: Set[str] | None = None
    """The hosts of the compute services for which Nova lists no hypervisor."""
    unreachable_hosts: Set[str] | None = None
    """The hosts whose cell is down."""
    asked_at: float | None = None
    """When a program began to ask Nova for all of this. None for lists that a person gave."""

    @classmethod
    def from_records(cls, records: Mapping[str, Any]) -> Self:
        lists: dict[str, Any] = {}
        for name, given in records.items():
            kind = {"servers": ListedServer, "migrations": Migration}.get(name)
            lists[name] = {row["uuid"]: kind(**row) for row in given} if kind else set(given)
        return cls(**lists)

    def records(self) -> dict[str, Any]:
        """As `POST /ext/audit` takes them. Defaults are left out, since a body has a limit."""

        def record(row: ListedServer | Migration) -> dict[str, Any]:
            defaults = row._field_defaults
            return {key: v for key, v in row._asdict().items() if v != defaults.get(key)}

        return {
            name: list(map(record, held.values())) if isinstance(held, Mapping) else sorted(held)
            for name, held in self._asdict().items()
            if held is not None and name != "asked_at"
        }

    @property
    def has_cell_down(self) -> bool:
        servers = (self.servers or {}).values()
        return bool(self.unreachable_hosts) or any(each.status == UNKNOWN for each in servers)


def read_lists(texts: Mapping[str, str], most: int = _MOST_VALUES) -> NovaLists:
    """`texts` has any of `servers`, `deleted_servers`, `migrations` and `hypervisors`."""

    def read(name: str, reader: Callable[[str], T]) -> T | None:
        try:
            return reader(texts[name]) if name in texts else None
        except Invalid as error:
            detail = f"The list of {name.replace('_', ' ')} cannot be read: {error.detail}"
            raise Invalid(detail, "audit.unreadable_list", list=name) from None

    expect_readable_size(texts.values(), most)
    # A command that fails leaves a blank file. Only for migrations is that the usual answer.
    servers = None if is_blank(texts.get("servers", "")) else read("servers", read_servers)
    if servers is not None:
        # A resize to another cell leaves a deleted copy of a server that lives on.
        servers = (read("deleted_servers", _read_deleted) or {}) | servers
    migrations = read("migrations", read_migrations)
    return NovaLists(servers, migrations, read("hypervisors", read_hypervisors) or None)


def read_servers(text: str) -> dict[str, ListedServer]:
    listed = [_server(uuid, cells) for uuid, cells in _by_uuid(text, "servers")]
    if not any(server.host for server in listed):
        # Nova shows hosts only to administrators. Others get the column, with nothing in it.
        listed = [server._replace(host=None) for server in listed]
    live = (server for server in listed if server.status != DELETED)
    return {server.uuid: server for server in (*listed, *live)}


def read_migrations(text: str) -> dict[str, Migration]:
    def migration(uuid: str, cells: Mapping[str, str]) -> Migration:
        server = _value(cells, "serveruuid", "instanceuuid", "server") or ""
        status = _value(cells, "status") or ""
        return Migration(uuid, status.lower() or None, canonical_uuid(server))

    return {uuid: migration(uuid, cells) for uuid, cells in _by_uuid(text, "migrations")}


def read_hypervisors(text: str) -> set[str]:
    names = set[str]()
    for row in rows(text, ("id", *_NODE_COLUMNS, "name"), "hypervisors"):
        if isinstance(row, BareRow):
            names.update(row.words)
        else:
            names.update([row.key, _value(row.cells, *_NODE_COLUMNS, "name") or ""])
        if len(names) > _MOST_HYPERVISOR_NAMES:
            raise Invalid(f"it has more than {_MOST_HYPERVISOR_NAMES:,} names.")
    return {canonical_uuid(name) or name for name in names if name}


def _read_deleted(text: str) -> dict[str, ListedServer]:
    servers = read_servers(text)
    if any(server.status is None for server in servers.values()):
        raise Invalid("it needs its Status column, since a soft-deleted server may come back.")
    return servers


def _server(uuid: str, cells: Mapping[str, str]) -> ListedServer:
    return ListedServer(
        uuid,
        status=cells.get("status", "").upper() or None,
        task_state=_value(cells, "taskstate"),
        host=_value(cells, "host"),
        node=_value(cells, *_NODE_COLUMNS),
        project_id=_value(cells, "projectid", "tenantid"),
        user_id=_value(cells, "userid"),
    )


def _value(cells: Mapping[str, str], *headings: str) -> str | None:
    """None if there is no such column, and empty if the cell has no value."""
    for heading in headings:
        if (cell := cells.get(heading)) is not None:
            return "" if cell.lower() in _NOTHING else cell
    return None


def _by_uuid(text: str, plural: str) -> Iterator[tuple[str, Mapping[str, str]]]:
    for row in rows(text, _UUID_COLUMNS, plural):
        if isinstance(row, Row):
            yield _uuid(row.key, row.place), row.cells
        else:
            yield from ((uuid, {}) for uuid in _uuids_in(row))


def _uuids_in(line: BareRow) -> Iterable[str]:
    """Without headings the UUID comes first or last, or follows a migration's number."""
    words = line.words
    if len(words) > 1 and words[0].isdigit() and canonical_uuid(words[1]):
        words = words[1:]
    if all(map(canonical_uuid, words)):
        return filter(None, map(canonical_uuid, words))
    if last := canonical_uuid(words[-1]):
        return filter(None, (canonical_uuid(words[0]), last))
    return [_uuid(words[0], line.place)]


def _uuid(text: str, place: str) -> str:
    if uuid := canonical_uuid(text):
        return uuid
    detail = f"{place}: {quoted(text)} is not a UUID."
    if text.isdigit():
        detail += " List migrations with --os-compute-api-version 2.59 or later."
    raise Invalid(detail)
