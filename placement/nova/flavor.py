"""One of Nova's flavors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self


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
