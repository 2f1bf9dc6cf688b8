"""What Nova's API does not show, from an operator's files: its settings and its cells.

`nova.conf` is full of passwords. So no message quotes a line of it, and a value is kept only if
it has the form that its option must have.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from oslo_config import iniparser, types

from placement.errors import SetupError, quoted
from placement.model.inventory import MAX_AMOUNT
from placement.model.names import canonical_uuid
from placement.nova.facts import Settings
from placement.nova.filters import FORMER_FILTERS, SCHEDULER_FILTERS
from placement.text.spelling import did_you_mean, nearest

_WORD = r"[\w.-]{1,255}"
_OF_SCHEDULER = (
    "enable_isolated_aggregate_filtering",
    "image_metadata_prefilter",
    "limit_tenants_to_placement_aggregate",
    "placement_aggregate_required_for_tenants",
    "query_placement_for_image_type_support",
    "query_placement_for_routed_network_aggregates",
)
_SECTIONS = {
    **{name: "filter_scheduler" for name in Settings._fields if name != "live_migratable_aliases"},
    **dict.fromkeys(_OF_SCHEDULER, "scheduler"),
    "skip_hypervisor_version_check_on_lm": "workarounds",
}
# By the type of its default, how an option is read, and what it must be.
_TYPES: dict[type, tuple[Any, str]] = {
    bool: (types.Boolean(), "true or false"),
    int: (types.Integer(0, MAX_AMOUNT), "a whole number"),
    str: (types.String(regex=r"\A[\w.:/-]{0,255}\Z"), "one word"),
    tuple: (types.List(types.String(regex=rf"\A({_WORD})?\Z")), "a list of names, with commas"),
}
_CELL_COLUMNS = ["cell name", "cell uuid", "hostname"]
_LIST_HOSTS = "`nova-manage cell_v2 list_hosts`"


class _Option(NamedTuple):
    place: str
    section: str
    name: str
    value: str


class _Parser(iniparser.BaseParser):
    """The parser that Nova reads the file with."""

    def __init__(self, source: str) -> None:
        self._source, self._section = source, ""
        self._began = 0
        self.options: list[_Option] = []

    def read(self, text: str) -> None:
        try:
            self.parse(self._noting_starts(text.split("\n")))
        except iniparser.ParseError as error:
            raise SetupError(f"{self._source}, line {error.lineno}: {error.msg}.") from None
        if not self._section:
            raise SetupError(f"{self._source} has no [section], so it is not a nova.conf.")

    def new_section(self, section: str) -> None:
        self._section = section.lower()

    def assignment(self, key: str, value: list[str]) -> None:
        place = f"{self._source}, line {self._began}"
        if not self._section:
            raise SetupError(f"{place}: an option must be in a [section].")
        self.options.append(_Option(place, self._section, key, "\n".join(value)))

    def _noting_starts(self, lines: list[str]) -> Iterator[str]:
        """An option is reported when the line after its last is read."""
        for number, line in enumerate(lines, 1):
            yield line
            if line[:1].strip():
                self._began = number


def read_settings(files: Iterable[tuple[str, str]]) -> Settings:
    """From each file's name and text. A later file overrides an earlier one, as in Nova."""
    found: dict[str, Any] = {}
    aliases: dict[str, bool] = {}
    for source, text in files:
        (parser := _Parser(source)).read(text)
        for option in parser.options:
            if (option.section, option.name) == ("default", "scheduler_default_filters"):
                found.setdefault("enabled_filters", _value(option, "enabled_filters"))
            elif _SECTIONS.get(option.name) == option.section:
                found[option.name] = _value(option, option.name)
            elif (option.section, option.name) == ("pci", "alias"):
                aliases |= _aliases(option)
            else:
                _expect_not_misplaced(option)
    return Settings(**found, live_migratable_aliases=aliases)


def _value(option: _Option, name: str) -> Any:
    default = Settings._field_defaults[name]
    read, what = _TYPES[type(default)]
    try:
        value = read(option.value)
    except ValueError:
        raise SetupError(f"{option.place}: {option.name} must be {what}.") from None
    if isinstance(value, list):
        value = list(filter(None, value))
    if name == "enabled_filters":
        _expect_no_misspelt_filter(option.place, value or ())
    return default if value is None else value


def _expect_no_misspelt_filter(place: str, names: Iterable[str]) -> None:
    """Any other name may be that of a filter of the operator's own."""
    known = (*SCHEDULER_FILTERS, *FORMER_FILTERS)
    for each in names:
        if each not in known and (meant := nearest(each, known, 0.95)):
            raise SetupError(f"{place}: Nova has no filter {each}.{did_you_mean(meant)}")


def _expect_not_misplaced(option: _Option) -> None:
    """Nova passes over such a line without a word, which is hardly what its author meant."""
    for number, line in enumerate(option.value.split("\n")[1:], 1):
        if (name := line.partition("=")[0].strip()) in _SECTIONS:
            raise SetupError(
                f"{option.place}: {name} is indented, {number} below, so Nova takes it for more "
                "of this line's value."
            )


def _aliases(option: _Option) -> dict[str, bool]:
    try:
        alias = json.loads(option.value or "null")
        if alias is None:
            return {}
        if re.fullmatch(r"[^\0]{1,255}", name := alias["name"].strip()):
            return {name: types.Boolean()(alias.get("live_migratable", False))}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise SetupError(f"{option.place}: an alias must be a JSON object with a name.")


def read_cells(source: str, text: str) -> dict[str, str]:
    """The UUID of each host's cell. What Nova logs before and after the table is passed over."""
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    borders = [at for at, (_, line) in enumerate(lines) if re.fullmatch(r"\+[-+]+\+", line)]
    if not borders:
        place = f"{source}, line {lines[0][0] if lines else 1}"
        raise SetupError(f"{place}: this is not the table of {_LIST_HOSTS}.")
    for number, line in lines[: borders[0]] + lines[borders[-1] + 1 :]:
        if line.startswith(("|", "+")):
            raise SetupError(f"{source}, line {number}: the table is cut short.")
    cells: dict[str, str] = {}
    for number, line in lines[borders[0] : borders[-1]]:
        place, row = f"{source}, line {number}", [each.strip() for each in line[1:-1].split("|")]
        if line.startswith("+-") or [each.lower() for each in row] == _CELL_COLUMNS:
            continue
        cell = canonical_uuid(row[1]) if len(row) == len(_CELL_COLUMNS) else None
        if not (cell and line[0] == line[-1] == "|" and re.fullmatch(r"\S{1,255}", row[2])):
            raise SetupError(
                f"{place}: expected a cell's name, its UUID and a host, as in {_LIST_HOSTS}."
            )
        if cells.setdefault(row[2], cell) != cell:
            raise SetupError(f"{place}: the host {quoted(row[2])} is in two cells.")
    if not cells:
        raise SetupError(f"{source}, line {lines[borders[-1]][0]}: the table has no hosts.")
    return cells
