"""Reading what the `openstack` command prints."""

import json

import pytest

from placement.errors import Invalid
from placement.nova.lists import read_hypervisors, read_lists, read_migrations, read_servers
from placement.nova.records import ListedServer, Migration
from placement.text.spelling import decoded

A, B = "0a1b2c3d-0000-4000-8000-00000000000a", "12345678-0000-4000-8000-00000000000b"
# An image, or the server of a migration: in the list, and no member of it.
OTHER = "ffffffff-0000-4000-8000-00000000000f"
RULE = "+------+------+"

TABLE = f"{RULE}\n| ID | Name |\n{RULE}\n| {A} | a|b |\n| {B} | {OTHER} |\n{RULE}\n"
FORMS = {
    "one a line": f"# live\n{A}\n\n  {B.upper().replace('-', '')}  # web\n",
    "table": TABLE,
    "pasted with its command": f"$ openstack server list\n{TABLE}",
    "coloured": TABLE.replace(A, f"\x1b[32m{A}\x1b[0m"),
    "pasted from a page": f"```yaml\n- ID:\xa0{A}\n- ID: {B}\n```\n",
    "two tables": TABLE + TABLE,
    "table fitted to a terminal": (
        f"{RULE}\n| ID | Name |\n{RULE}\n| {A[:20]} | long |\n| {A[20:]} | er |\n|  | still |\n"
        f"| {B[:9]} | b |\n| {B[9:30]} | |\n| {B[30:]} | |\n{RULE}\n"
    ),
    "value": f"{A} web 1 ACTIVE {{'net': ['10.0.0.1']}} {OTHER} m1.small\n{B} db ERROR\n",
    "value, name first": f"web {A}\ndb {B}\n",
    "csv": f'"Name","ID","Image"\n"a, b","{A}","{OTHER}"\n"c","{B}",""\n',
    "spreadsheet": f"Servers;;\n id ;Name;\n{A};é;\n;;\n{B};b;\n",
    "json": json.dumps([{"ID": A, "Image": OTHER}, {"ID": B}], indent=2),
    "json of UUIDs": json.dumps([A, B]),
    "Nova's reply": json.dumps({"servers": [{"id": A}, {"id": B}]}),
    "yaml": f"- ID: {A}\n  Networks:\n    net:\n    - 10.0.0.1\n- Image: {OTHER}\n  ID: {B}\n",
    "migrations": f"{RULE}\n| Id | UUID | Server UUID |\n{RULE}\n| 7 | {A} | {OTHER} |\n"
    f"| 8 | {B} | {OTHER} |\n{RULE}\n",
    "migrations, value": f"7 {A} cn1 cn2 running {OTHER} 1 1 resize\n8 {B} cn1 None error\n",
}


def read(text: str, encoding: str = "utf-8") -> set[str]:
    return set(read_servers(decoded(text.encode(encoding), "The list", strict=False)))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_uuids_however_it_is_saved(form: str) -> None:
    # Without a mark an encoding cannot be told, so only ASCII may matter in it.
    unmarked = () if "\xa0" in FORMS[form] else ("utf-16-le", "cp1252")
    for encoding in ("utf-8", "utf-8-sig", "utf-16", *unmarked):
        for ending in ("\n", "\r\n", "\r"):
            assert read(FORMS[form].replace("\n", ending), encoding) == {A, B}, (encoding, ending)


@pytest.mark.parametrize(
    "text", ["", "\n", "[]\n", '"ID","Name"\n', f"{RULE}\n| ID |\n{RULE}\n{RULE}"]
)
def test_a_list_may_be_empty(text: str) -> None:
    assert read(text) == set()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{A}\n{B[:-1]}\n", "line 2"),
        (f"{A}\nweb-1\n", "line 2: 'web-1' is not a UUID"),
        ("Missing value auth-url required for auth plugin password\n", "line 1"),
        (TABLE.removesuffix(f"{RULE}\n"), "cut short"),
        (TABLE.replace(A, A[:-1]), "line 4"),
        (f"ID,Name\n{A},a\n,b\n", "line 3"),
        (f'ID,Name\n{A},"a\n{B},b\n', "end of data"),
        (json.dumps([A, B])[:-1], "JSON"),
        (json.dumps([{"Name": A}]), "item 1 has no ID"),
        (json.dumps({"servers": [{"id": A}], "servers_links": [{"rel": "next"}]}), "one page"),
        (f"| Id | Server UUID |\n| 7 | {OTHER} |\n", "2.59"),
        (f"7 cn1 cn2 running {OTHER} 1 1 resize\n", "2.59"),
        ("[" * 100_000, "JSON"),
        ("- " * 100_000, "Nested"),
        ("a " * 2**20, "line 1 has more than"),
        ("- *nowhere", "No anchor"),
        ("- {[a]: b}", "A key must be text"),
    ],
    ids=lambda value: value[:20],
)
def test_what_may_hide_a_live_consumer_is_refused_with_its_cause(text: str, cause: str) -> None:
    with pytest.raises(Invalid, match=cause):
        read(text)


WITH_COLUMNS = {
    "table": f"{RULE}\n| ID | Status | Task State | Host |\n{RULE}\n"
    f"| {A} | ACTIVE | None | cn1.example |\n{RULE}\n",
    "table fitted to a terminal": f"{RULE}\n| ID | Status | Task State | Host |\n{RULE}\n"
    f"| {A[:20]} | ACTI | None | cn1. |\n| {A[20:]} | VE | | exam |\n| | | | ple |\n{RULE}\n",
    "csv": f'"Host","ID","Status","Task State"\n"cn1.example","{A}","ACTIVE",""\n',
    "yaml": f"- ID: {A}\n  Status: ACTIVE\n  Task State: null\n  Host: cn1.example\n",
    "Nova's reply": json.dumps(
        {
            "servers": [
                {"id": A, "status": "ACTIVE", "hostId": "f00", "host_status": "UP"}
                | {"OS-EXT-STS:task_state": None, "OS-EXT-SRV-ATTR:host": "cn1.example"}
            ]
        }
    ),
}


@pytest.mark.parametrize("form", WITH_COLUMNS)
def test_every_form_gives_the_same_status_and_host(form: str) -> None:
    assert read_servers(WITH_COLUMNS[form]) == {A: ListedServer(A, "ACTIVE", "", "cn1.example")}


def test_a_name_that_shifts_the_columns_cannot_pass_for_a_status() -> None:
    table = f"| ID | Name | Status |\n| {A} | x | DELETED | ACTIVE |\n"

    assert read_servers(table) == {A: ListedServer(A)}


def test_a_migration_has_its_own_uuid_and_that_of_its_server() -> None:
    table = f"| Id | UUID | Status | Server UUID |\n| 7 | {A} | completed | {B} |\n"

    assert read_migrations(table) == {A: Migration(A, "completed", B)}


@pytest.mark.parametrize(
    "text",
    [
        "cn1\ncn2\n",
        "| ID | Hypervisor Hostname |\n| 1 | cn1 |\n| 2 | cn2 |\n",
        "| Hypervisor Hostname |\n| cn1 |\n| cn2 |\n",
        json.dumps([{"ID": A, "Hypervisor Hostname": "cn1"}, {"Hypervisor Hostname": "cn2"}]),
    ],
)
def test_hypervisors_are_known_by_name_in_every_form(text: str) -> None:
    assert read_hypervisors(text) >= {"cn1", "cn2"}


def test_deleted_servers_without_their_status_are_refused() -> None:
    with pytest.raises(Invalid, match="soft-deleted"):
        read_lists({"servers": A, "deleted_servers": B})
