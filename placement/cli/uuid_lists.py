"""Reading what `openstack server list` prints, in any of its formats, or one UUID a line.

What is missing from such a list may be freed, so a line that cannot be read is an error.
"""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

from placement.cli.failure import Failure
from placement.model.errors import quoted
from placement.model.names import canonical_uuid
from placement.model.text import decoded

_LARGEST_FILE = 256 * 2**20
_DEEPEST_YAML = 32
# In order of preference: a migration's `Id` is a number.
_ID_COLUMNS = ("uuid", "id")
_DELIMITERS = "|\t;,"
_BORDER = re.compile(r"[+|][-+=:| ]*-[-+=:| ]*")
# Byte-order marks, and a terminal's colours.
_INVISIBLE = re.compile(r"\x1a|\x1b\[[0-9;]*[mK]")
_REMARK = re.compile(r"^[ \t]*(?:#|//|```[a-z]*$).*", re.MULTILINE)
_NOTHING = re.compile(r"""[\s,;"]*""")
# Not a short number, which is a migration's `Id`.
_START_OF_UUID = re.compile(r"(?![0-9]{1,7}$)[0-9a-fA-F-]{1,35}")
_WORD = re.compile(r"""[^\s,;|"'=]+""")

Lines = Sequence[tuple[int, str]]
"""Those that say something, with their numbers."""


class _Unreadable(Exception):
    pass


def read_uuids(file: IO[bytes]) -> set[str]:
    try:
        return set(_uuids(_decoded(file.read(_LARGEST_FILE + 1))))
    except (_Unreadable, csv.Error, OSError) as error:
        raise Failure(f"{getattr(file, 'name', '<stdin>')}: {error}") from None


def _decoded(data: bytes) -> str:
    if len(data) > _LARGEST_FILE:
        raise _Unreadable(f"it is larger than {_LARGEST_FILE >> 20} MiB.")
    return _REMARK.sub("", _INVISIBLE.sub("", decoded(data, "The list", strict=False)))


def _uuids(text: str) -> Iterator[str]:
    numbered = enumerate(text.split("\n"), 1)
    lines = [(number, line) for number, line in numbered if not _NOTHING.fullmatch(line)]
    start = lines[0][1].strip() if lines else ""
    if start.startswith(("[", "{")) and not canonical_uuid(start):
        return _from_document(_json(text))
    if re.match(r"---$|-( |$)|%YAML", start):
        return _from_document(_yaml(text))
    for place, (_, line) in enumerate(lines):
        if any(map(canonical_uuid, _WORD.findall(line))):
            break
        delimiter = max(_DELIMITERS, key=line.count)
        if (column := _id_column(next(csv.reader([line], delimiter=delimiter)))) is not None:
            if line.lstrip().startswith("|"):
                boxed = place > 0 and lines[place - 1][1].lstrip().startswith("+")
                return _from_table(lines[place:], column, boxed)
            return _from_csv(lines[place:], column, delimiter)
    return _from_lines(lines)


def _id_column(headings: Sequence[str]) -> int | None:
    names = [heading.strip().strip("\"'").lower() for heading in headings]
    return next((names.index(name) for name in _ID_COLUMNS if name in names), None)


def _uuid(value: object, place: str) -> str:
    text = str(value).strip().strip("\"'=").strip()
    if uuid := canonical_uuid(text):
        return uuid
    hint = " List migrations with --os-compute-api-version 2.59 or later." * text.isdigit()
    raise _Unreadable(f"{place}: {quoted(text)} is not a UUID.{hint}")


def _from_lines(lines: Lines) -> Iterator[str]:
    """Without headings the UUID comes first or last, or follows a migration's number."""
    for number, line in lines:
        words = _WORD.findall(line.partition(" #")[0]) or [line]
        if len(words) > 1 and words[0].isdigit() and canonical_uuid(words[1]):
            words = words[1:]
        if all(map(canonical_uuid, words)):
            yield from filter(None, map(canonical_uuid, words))
        elif last := canonical_uuid(words[-1]):
            yield from filter(None, (canonical_uuid(words[0]), last))
        else:
            yield _uuid(words[0], f"line {number}")


def _from_csv(lines: Lines, column: int, delimiter: str) -> Iterator[str]:
    texts = (line for _, line in lines)
    rows = csv.reader(texts, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    headings = next(rows)
    for row in rows:
        if row != headings:  # Several lists may have been joined.
            cell = row[column] if column < len(row) else ""
            yield _uuid(cell, f"line {lines[rows.line_num - 1][0]}")


def _from_table(lines: Lines, column: int, boxed: bool) -> Iterator[str]:
    if boxed and not (len(lines) > 2 and _BORDER.fullmatch(lines[-1][1].strip())):
        raise _Unreadable("the table does not end with its border, so it may be cut short.")
    heading, part, began = lines[0][1].split("|")[column].strip(), "", 0
    for number, line in lines:
        cells = line.split("|")
        cell = cells[column].strip() if column < len(cells) else line
        if _BORDER.fullmatch(line.strip()) or cell in ("", heading):
            continue
        # A table that was fitted to a terminal breaks a UUID over several lines.
        part, began = part + cell, began or number
        if canonical_uuid(part) or not _START_OF_UUID.fullmatch(part):
            yield _uuid(part, f"line {began}")
            part, began = "", 0
    if part:
        yield _uuid(part, f"line {began}")


def _from_document(data: Any) -> Iterator[str]:
    if isinstance(data, dict):  # A reply of Nova's API.
        if data.get("servers_links") or data.get("migrations_links"):
            raise _Unreadable("it is only one page of a longer list.")
        data = data.get("servers", data.get("migrations"))
    if not isinstance(data, list):
        raise _Unreadable("it is not a list of servers, migrations or UUIDs.")
    for number, item in enumerate(data, 1):
        if isinstance(item, dict):
            column = _id_column(list(item))
            if column is None:
                raise _Unreadable(f"item {number} has no ID or UUID.")
            item = list(item.values())[column]
        if isinstance(item, dict | list):
            raise _Unreadable(f"item {number} is not a server, a migration or a UUID.")
        yield _uuid(item, f"item {number}")


def _json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise _Unreadable(f"it is not whole JSON: {error}") from None


def _yaml(text: str) -> Any:
    import yaml

    loader, depth = getattr(yaml, "CBaseLoader", yaml.BaseLoader), 0
    try:
        # The C loader recurses without a bound.
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST_YAML:
                raise _Unreadable(f"it is nested more than {_DEEPEST_YAML} deep.")
        return yaml.load(text, loader)
    except yaml.YAMLError as error:
        raise _Unreadable(f"it is not whole YAML: {' '.join(str(error).split())}") from None
