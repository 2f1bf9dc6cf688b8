"""What a server is booted from: one of Nova's flavors, and an image."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import yaml

from placement.model.names import LONGEST_NAME
from placement.text.spelling import decoded, printable

# A narrow terminal breaks these over several lines of the table.
_LONG_FIELDS = ("OS-FLV-EXT-DATA:ephemeral", "properties")
_TRUE = ("1", "t", "true", "on", "y", "yes")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The properties of an image that Nova's scheduler can see, by how it reads their values.
_FLAGS = _words(
    """hw_boot_menu hw_ephemeral_encryption hw_firmware_stateless hw_ipxe_boot hw_locked_memory
    hw_mem_encryption hw_pmu hw_qemu_guest_agent hw_time_hpet hw_vif_multiqueue_enabled
    hw_virtio_packed_ring img_bdm_v2 img_bittorrent img_cache_in_nova img_hide_hypervisor_id
    img_linked_clone img_use_agent os_require_quiesce os_skip_agent_inject_files_at_boot
    os_skip_agent_inject_ssh"""
)
_NUMBERS = _words(
    """hw_cpu_cores hw_cpu_max_cores hw_cpu_max_sockets hw_cpu_max_threads hw_cpu_sockets
    hw_cpu_threads hw_device_id hw_maxphysaddr_bits hw_numa_nodes hw_redirected_usb_ports
    hw_serial_port_count hw_video_ram img_compression_level img_version"""
)
_IN_LOWER_CASE = _words(
    """hw_architecture hw_emulation_architecture hw_scsi_model hw_vif_model hw_vm_mode
    img_hv_type os_type"""
)
PROPERTIES = (_FLAGS | _NUMBERS | _IN_LOWER_CASE) | _words(
    """hw_auto_disk_config hw_cdrom_bus hw_cpu_policy hw_cpu_realtime_mask hw_cpu_thread_policy
    hw_disk_bus hw_disk_type hw_firmware_type hw_floppy_bus hw_input_bus hw_machine_type
    hw_maxphysaddr_mode hw_mem_encryption_model hw_mem_page_size hw_pci_numa_affinity_policy
    hw_pointer_model hw_rescue_bus hw_rescue_device hw_rng_model hw_sound_model hw_tpm_model
    hw_tpm_version hw_usb_model hw_video_model hw_viommu_model hw_watchdog_action img_config_drive
    img_hv_requested_version img_owner_id img_root_device_name os_admin_user os_distro
    os_secure_boot hw_ephemeral_encryption_format"""
)
_OLDER_NAMES = {
    "architecture": "hw_architecture",
    "auto_disk_config": "hw_auto_disk_config",
    "hypervisor_type": "img_hv_type",
    "hypervisor_version_requires": "img_hv_requested_version",
    "owner_id": "img_owner_id",
    "root_device_name": "img_root_device_name",
    "vm_mode": "hw_vm_mode",
    "vmware_disktype": "hw_disk_type",
    "vmware_ostype": "os_distro",
}
_SYNONYMS = {
    "hw_architecture": {
        **dict.fromkeys(["i386", "i486", "i586", "x86_32", "x86_32p"], "i686"),
        "amd64": "x86_64",
    },
    "hw_vm_mode": {"pv": "xen", "hv": "hvm", "baremetal": "hvm"},
    "img_hv_type": {"xapi": "xen"},
}


def is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in _TRUE


@dataclass(frozen=True, slots=True)
class Flavor:
    vcpus: int
    ram: int
    disk: int = 0
    ephemeral: int = 0
    swap: int = 0
    extra_specs: Mapping[str, str] = field(default_factory=dict, hash=False)
    name: str = ""

    @classmethod
    def of(cls, shown: Mapping[str, Any]) -> Self:
        """From Nova's API, which shows a flavor by itself or within a server."""
        ephemeral = shown.get("ephemeral") or shown.get("OS-FLV-EXT-DATA:ephemeral") or 0
        sizes = shown["vcpus"], shown["ram"], shown["disk"], ephemeral, shown.get("swap") or 0
        name = shown.get("original_name") or shown.get("name") or ""
        return cls(*sizes, extra_specs=shown.get("extra_specs") or {}, name=name)

    def sizes_and_specs(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "name"}

    def without_root_disk(self) -> Self:
        """For a server that boots from a volume."""
        return replace(self, disk=0)


@dataclass(frozen=True, slots=True)
class Image:
    id: str | None = None
    """None for a server that boots from a volume."""
    properties: Mapping[str, str] = field(default_factory=dict)
    traits: tuple[str, ...] = ()
    disk_format: str | None = None
    is_whole: bool = True
    """False if Glance did not show it. Nova shows some properties at most, and never traits."""

    def __hash__(self) -> int:
        return hash((self.id, frozenset(self.properties.items()), self.traits))

    @classmethod
    def of(cls, uuid: str | None, shown: Mapping[str, Any], *, is_whole: bool = True) -> Self:
        """Keeps what Nova's scheduler reads of an image's properties, spelt as it spells them."""
        given = {new: shown[old] for old, new in _OLDER_NAMES.items() if shown.get(old)}
        given |= {key: shown[key] for key in PROPERTIES.intersection(shown) if shown[key]}
        spelt = {
            key: _spelt(key, printable(str(given[key]))[:LONGEST_NAME]) for key in sorted(given)
        }
        traits = [
            printable(k.removeprefix("trait:"))[:LONGEST_NAME]
            for k in sorted(shown)
            if k.startswith("trait:") and shown[k] == "required"
        ]
        properties = {key: value for key, value in spelt.items() if value}
        return cls(uuid, properties, tuple(traits), shown.get("disk_format"), is_whole)


PLAIN_IMAGE = Image()
UNKNOWN_IMAGE = Image(is_whole=False)


def _spelt(key: str, value: str) -> str:
    """Empty for a false flag or a zero, which no filter tells from a missing property."""
    if key in _FLAGS:
        return "True" if is_true(value) else ""
    if key in _NUMBERS:
        return value.strip().lstrip("0")
    value = value.lower() if key in _IN_LOWER_CASE else value
    return _SYNONYMS.get(key, {}).get(value, value)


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
