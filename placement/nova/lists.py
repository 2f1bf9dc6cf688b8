"""Nova's lists as text: reading what people paste, and writing what its API has said."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from placement.model.errors import Invalid, quoted
from placement.model.names import canonical_uuid
from placement.nova.records import DELETED, Migration, NovaLists, Server
from placement.nova.tables import Line, Row, expect_readable_size, rows

T = TypeVar("T")

# In order of preference: a migration's `Id` is a number.
_UUID_COLUMNS = ("uuid", "id")
_NODE_COLUMNS = ("hypervisorhostname", "node")
# How the command's formats spell a missing value.
_NOTHING = ("", "none", "null", "-")
# Parsing takes memory for each line and value. The command has no other requests to serve, and
# takes enough for 150,000 servers in the wordiest format.
_MOST_VALUES, _MOST_VALUES_CONDENSED = 2_500_000, 6_000_000
_MOST_HYPERVISOR_NAMES = 1_000_000
_AMOUNTS = re.compile(r"([A-Z0-9_]+):([0-9]{1,10})\b")


def read_lists(
    texts: Mapping[str, str], asked_at: float | None = None, most: int = _MOST_VALUES
) -> NovaLists:
    """`texts` has any of `servers`, `deleted_servers`, `migrations` and `hypervisors`."""

    def read(name: str, reader: Callable[[str], T]) -> T | None:
        try:
            return reader(texts[name]) if name in texts else None
        except Invalid as error:
            detail = f"The list of {name.replace('_', ' ')} cannot be read: {error.detail}"
            raise Invalid(detail, "audit.unreadable_list", list=name) from None

    expect_readable_size(texts.values(), most)
    servers = read("servers", read_servers)
    if servers is not None:
        # A resize to another cell leaves a deleted copy of a server that lives on.
        servers = (read("deleted_servers", _read_deleted) or {}) | servers
    migrations = read("migrations", read_migrations)
    return NovaLists(servers, migrations, read("hypervisors", read_hypervisors), asked_at)


def read_servers(text: str) -> dict[str, Server]:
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
        if isinstance(row, Line):
            names.update(row.words)
        else:
            names.update([row.key, _value(row.cells, *_NODE_COLUMNS, "name") or ""])
        if len(names) > _MOST_HYPERVISOR_NAMES:
            raise Invalid(f"it has more than {_MOST_HYPERVISOR_NAMES:,} names.")
    return {canonical_uuid(name) or name for name in names if name}


def condensed(texts: Mapping[str, str]) -> dict[str, str]:
    """The same lists, with only the columns that count."""
    lists, short = read_lists(texts, most=_MOST_VALUES_CONDENSED), {}
    if lists.servers is not None:
        short["servers"] = servers_text(lists.servers.values())
    if lists.migrations is not None:
        short["migrations"] = migrations_text(lists.migrations.values())
    if lists.hypervisors is not None:
        short["hypervisors"] = _csv(["name"], ([name] for name in lists.hypervisors))
    return short


def servers_text(servers: Iterable[Server]) -> str:
    def cells(server: Server) -> Sequence[object]:
        amounts = " ".join(f"{name}:{n}" for name, n in (server.resources or {}).items())
        return [*server[:-3], amounts, server.root_gb, "yes" * server.is_plain]

    return _csv(Server._fields, map(cells, servers))


def migrations_text(migrations: Iterable[Migration]) -> str:
    return _csv(Migration._fields, migrations)


def hypervisors_text(names_by_uuid: Mapping[str, str]) -> str:
    return _csv(["id", "name"], names_by_uuid.items())


def _csv(headings: Sequence[str], records: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([headings, *records])
    return text.getvalue()


def _read_deleted(text: str) -> dict[str, Server]:
    servers = read_servers(text)
    if any(server.status is None for server in servers.values()):
        raise Invalid("it needs its Status column, since a soft-deleted server may come back.")
    return servers


def _server(uuid: str, cells: Mapping[str, str]) -> Server:
    root_gb = cells.get("rootgb", "")
    return Server(
        uuid,
        status=cells.get("status", "").upper() or None,
        task_state=_value(cells, "taskstate"),
        host=_value(cells, "host"),
        node=_value(cells, *_NODE_COLUMNS),
        project_id=_value(cells, "projectid", "tenantid"),
        user_id=_value(cells, "userid"),
        resources={c: int(n) for c, n in _AMOUNTS.findall(cells.get("resources", ""))} or None,
        root_gb=int(root_gb) if root_gb.isdecimal() else 0,
        is_plain=cells.get("isplain") == "yes",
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


def _uuids_in(line: Line) -> Iterable[str]:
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
    advice = " List migrations with --os-compute-api-version 2.59 or later." * text.isdigit()
    raise Invalid(f"{place}: {quoted(text)} is not a UUID.{advice}")
