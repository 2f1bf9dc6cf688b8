"""One of Nova's flavors, and reading it from what `openstack flavor show` prints."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import yaml

from placement.model.text import decoded

# A narrow terminal breaks these over several lines of the table.
_LONG_FIELDS = ("OS-FLV-EXT-DATA:ephemeral", "properties")


@dataclass(frozen=True, slots=True)
class Flavor:
    vcpus: int
    ram: int
    disk: int = 0
    ephemeral: int = 0
    swap: int = 0
    extra_specs: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, shown: Mapping[str, Any]) -> Self:
        """From Nova's API, which shows a flavor by itself or within a server."""
        ephemeral = shown.get("ephemeral") or shown.get("OS-FLV-EXT-DATA:ephemeral") or 0
        sizes = shown["vcpus"], shown["ram"], shown["disk"], ephemeral, shown.get("swap") or 0
        return cls(*sizes, extra_specs=shown.get("extra_specs") or {})

    def without_root_disk(self) -> Self:
        """For a server that boots from a volume."""
        return replace(self, disk=0)


def printed_fields(text: str) -> dict[str, Any]:
    """From a table, YAML or JSON. A `ValueError` says why it is none of them."""
    text = decoded(text.encode(errors="replace"), "The flavor", strict=False).strip()
    lines = [line.strip() for line in text.split("\n")]
    if rows := [line for line in lines if line.startswith("|")]:
        return _table_fields(rows)
    try:
        fields = json.loads(text) if text.startswith("{") else yaml.load(text, yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError):
        fields = None
    if not isinstance(fields, dict):
        raise ValueError("it is not the whole table, YAML or JSON of `openstack flavor show`")
    return fields


def _table_fields(rows: list[str]) -> dict[str, str]:
    found: list[tuple[str, str]] = []
    gap = ""
    for row in rows:
        name, _, cell = row[1:].partition("|")
        if not cell.endswith("|"):
            raise ValueError("the table ends within a row, so it was cut short")
        name, value = name.strip(), cell[:-1].strip()
        if found and (not name or any(f.startswith(found[-1][0] + name) for f in _LONG_FIELDS)):
            start_of_name, start = found.pop()
            found.append((start_of_name + name, (start + gap + value).strip()))
        else:
            found.append((name, value))
        # A value is broken within a word only where it fills its column, or after a hyphen.
        gap = "" if len(value) == len(cell) - len("  |") or value.endswith("-") else " "
    return dict(found)
