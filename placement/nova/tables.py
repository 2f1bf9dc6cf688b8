"""Splitting what the `openstack` command prints, in any of its formats, into rows.

What is missing from such a list may be freed, so what cannot be read is an error.
"""

import csv
import functools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from placement.errors import Invalid
from placement.model.names import canonical_uuid
from placement.text import documents
from placement.text.spelling import decoded

_LONGEST_LINE = 2**20
_MOST_COLUMNS = 200
_LONGEST_CELL = 1000
# Far more keys and values than `expect_readable_size` lets through, unless by aliases.
_MOST_IN_YAML = 12_000_000
_DELIMITERS = "|\t;,"
_BORDER = re.compile(r"(?=.*-)[+|][-+=:| ]*")
# An end-of-file mark, and a terminal's colours.
_INVISIBLE = re.compile(r"\x1a|\x1b\[[0-9;]*[mK]")
_REMARK = re.compile(r"^[ \t]*(?:#|//|```[a-z]*$).*", re.MULTILINE)
_NOTHING = re.compile(r"""[\s,;"]*""")
# Not a short number, which is a migration's `Id`.
_START_OF_UUID = re.compile(r"(?![0-9]{1,7}$)[0-9a-fA-F-]{1,35}")
_WORD = re.compile(r"""[^\s,;|"'=]+""")

_Lines = Sequence[tuple[int, str]]
"""Those that say something, with their numbers."""


class Row(NamedTuple):
    place: str
    """Its line or item, for an error."""
    key: str
    cells: dict[str, str]
    """By heading, as `_heading` spells it. Empty if they cannot be told apart."""


class BareRow(NamedTuple):
    """A row of a list that has no headings."""

    place: str
    words: list[str]


def expect_readable_size(texts: Iterable[str], most: int) -> None:
    marks = ("\n", "\r", ",", "[", "{", "- ", "-\t")
    count = sum(sum(map(text.count, marks)) - text.count("\r\n") for text in texts)
    if count > most:
        detail = f"The lists have more than {most:,} lines and values."
        raise Invalid(detail, "limit.exceeded")


def rows(text: str, keys: Sequence[str], plural: str) -> Iterator[Row | BareRow]:
    """The first of `keys` that is among the headings names the column that identifies a row."""
    try:
        yield from _rows(_without_remarks(text), keys, plural)
    except csv.Error as error:
        raise Invalid(f"{error}.") from None


def is_blank(text: str) -> bool:
    return _NOTHING.fullmatch(_without_remarks(text)) is not None


def _without_remarks(text: str) -> str:
    text = decoded(text.encode(errors="replace"), "The list", strict=False)
    return _REMARK.sub("", _INVISIBLE.sub("", text))


def _rows(text: str, keys: Sequence[str], plural: str) -> Iterator[Row | BareRow]:
    said = (line[0] for line in re.finditer(".+", text) if not _NOTHING.fullmatch(line[0]))
    start = next(said, "").strip()
    if start.startswith(("[", "{")) and not canonical_uuid(start):
        return _from_document(_json(text), keys, plural)
    if re.match(r"---$|-( |$)|%YAML", start):
        return _from_document(_yaml(text), keys, plural)
    numbered = enumerate(text.split("\n"), 1)
    lines = [(number, line) for number, line in numbered if not _NOTHING.fullmatch(line)]
    for number, line in lines:
        if len(line) > _LONGEST_LINE:
            raise Invalid(f"line {number} has more than {_LONGEST_LINE:,} characters.")
    for index, (_, line) in enumerate(lines):
        if any(map(canonical_uuid, _WORD.findall(line))):
            break
        delimiter = max(_DELIMITERS, key=line.count)
        headings = list(map(_heading, next(csv.reader([line], delimiter=delimiter))))
        if key := _key_among(headings, keys):
            if line.lstrip().startswith("|"):
                boxed = index > 0 and lines[index - 1][1].lstrip().startswith("+")
                return _from_table(lines[index:], headings, headings.index(key), boxed)
            return _from_csv(lines[index:], headings, headings.index(key), delimiter)
    return (
        BareRow(f"line {number}", _WORD.findall(line.partition(" #")[0]) or [line])
        for number, line in lines
    )


@functools.lru_cache(_MOST_COLUMNS)
def _spelling(heading: str) -> str:
    return re.sub("[^a-z0-9]", "", heading.rpartition(":")[2].lower())


def _heading(heading: object) -> str:
    """The command's `Task State` and the API's `OS-EXT-STS:task_state` are both `taskstate`."""
    return _spelling(_cell(heading))


def _key_among(headings: Sequence[str], keys: Sequence[str]) -> str | None:
    return next((key for key in keys if key in headings), None)


def _cell(value: object) -> str:
    if value is None or isinstance(value, dict | list):
        return ""
    return str(value)[:_LONGEST_CELL].strip().strip("\"'=").strip()


def _row(number: int, headings: Sequence[str], column: int, cells: Sequence[str]) -> Row:
    key = _cell(cells[column]) if column < len(cells) else ""
    # A name that holds the delimiter shifts the later cells away from their headings.
    aligned = len(cells) == len(headings) <= _MOST_COLUMNS
    by_heading = dict(zip(headings, map(_cell, cells), strict=True)) if aligned else {}
    return Row(f"line {number}", key, by_heading)


def _from_csv(lines: _Lines, headings: list[str], column: int, delimiter: str) -> Iterator[Row]:
    texts = (line for _, line in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    first = next(reader)
    for cells in reader:
        if cells != first:  # Several lists may have been joined.
            yield _row(lines[reader.line_num - 1][0], headings, column, cells)


def _from_table(lines: _Lines, headings: list[str], column: int, boxed: bool) -> Iterator[Row]:
    """A table that was fitted to a terminal breaks its cells, even UUIDs, over several lines."""
    if boxed and not (len(lines) > 2 and _BORDER.fullmatch(lines[-1][1].strip())):
        raise Invalid("the table does not end with its border, so it may be cut short.")
    began, joined = 0, list[str]()
    for number, line in lines:
        if _BORDER.fullmatch(line.strip()):
            continue
        cells = [cell.strip() for cell in line.split("|")]
        if column >= len(cells):
            yield Row(f"line {number}", line, {})
        elif _heading(cells[column]) == headings[column]:
            # Several tables may have been joined, and they need not have the same columns.
            if joined:
                yield _row(began, headings, column, joined)
            headings, joined = list(map(_heading, cells)), []
        elif joined and (not cells[column] or _is_cut(joined[column])):
            # If this line has other cells than the first, only the key can be joined for certain.
            kept = len(joined) if len(cells) == len(joined) else column + 1
            parts = zip(joined[:kept], cells[:kept], strict=True)
            joined = [(start + rest)[:_LONGEST_CELL] for start, rest in parts]
        elif cells[column]:
            if joined:
                yield _row(began, headings, column, joined)
            began, joined = number, cells
    if joined:
        yield _row(began, headings, column, joined)


def _is_cut(key: str) -> bool:
    return not canonical_uuid(key) and _START_OF_UUID.fullmatch(key) is not None


def _from_document(data: Any, keys: Sequence[str], plural: str) -> Iterator[Row]:
    if isinstance(data, dict):  # A reply of Nova's API.
        if data.get(f"{plural}_links"):
            raise Invalid("it is only one page of a longer list.")
        data = data.get(plural)
    if not isinstance(data, list):
        raise Invalid(f"it is not a list of {plural} or of UUIDs.")
    for number, item in enumerate(data, 1):
        place = f"item {number}"
        if isinstance(item, list) or (isinstance(item, dict) and len(item) > _MOST_COLUMNS):
            raise Invalid(f"{place} is neither a UUID nor one of the {plural}.")
        if not isinstance(item, dict):
            yield Row(place, _cell(item), {})
            continue
        cells = {_heading(heading): _cell(value) for heading, value in item.items()}
        if not (key := _key_among(list(cells), keys)):
            raise Invalid(f"{place} has no ID or UUID.")
        yield Row(place, cells[key], cells)


def _json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"it is not whole JSON: {error}") from None


def _yaml(text: str) -> Any:
    def plain(node: Any, depth: int) -> Any:
        """Nothing is read from deeper than the cells of a reply's rows."""
        if not isinstance(node, list) or depth > 2:
            return node
        if isinstance(node, documents.Pairs):
            return {key: plain(value, depth + 1) for key, value in node}
        for place, item in enumerate(node):  # In place, since a list may fill much of the memory.
            node[place] = plain(item, depth + 1)
        return node

    return plain(documents.load(text, "its YAML", _MOST_IN_YAML), 0)
