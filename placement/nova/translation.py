"""From a flavor to the query that Nova's scheduler sends for it, with its default settings."""

import re
from collections import Counter
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import os_resource_classes

from placement.errors import Invalid, clipped, quoted
from placement.model.names import CUSTOM_PREFIX, DISABLED_TRAIT, is_custom, is_valid_custom_name
from placement.model.queries.parameters import NAMED_SUFFIX
from placement.model.queries.parser import GROUP_POLICIES
from placement.model.queries.query import Condition, Group, Query
from placement.nova.flavor import PLAIN_IMAGE, Flavor, Image, is_true

STANDARD_CLASSES = frozenset(os_resource_classes.STANDARDS)

_GROUP_KEY = re.compile(f"(resources|trait)({NAMED_SUFFIX}|):(.*)", re.DOTALL)
_MOST_MASKED_CPUS = 2**16
# The values that Nova takes for a spec, each with the trait that it asks for, if any.
CHOICES: dict[str, dict[str, str | None]] = {
    "group_policy": dict.fromkeys(GROUP_POLICIES),
    "hw:cpu_policy": dict.fromkeys(["shared", "dedicated", "mixed"]),
    "hw:cpu_thread_policy": {
        "prefer": None,
        "isolate": "!HW_CPU_HYPERTHREADING",
        "require": "HW_CPU_HYPERTHREADING",
    },
    "hw:emulator_threads_policy": dict.fromkeys(["share", "isolate"]),
    "hw:ephemeral_encryption_format": {
        name: f"COMPUTE_EPHEMERAL_ENCRYPTION_{name.upper()}" for name in ("plain", "luks", "luksv2")
    },
    "hw:maxphysaddr_mode": {
        "emulate": "COMPUTE_ADDRESS_SPACE_EMULATED",
        "passthrough": "COMPUTE_ADDRESS_SPACE_PASSTHROUGH",
    },
    "hw:mem_encryption_model": {
        "amd-sev": "HW_CPU_X86_AMD_SEV",
        "amd-sev-es": "HW_CPU_X86_AMD_SEV_ES",
        "amd-sev-snp": "HW_CPU_X86_AMD_SEV_SNP",
        "intel-tdx": "HW_CPU_X86_INTEL_TDX",
    },
    "hw:pci_numa_affinity_policy": {
        **dict.fromkeys(["required", "preferred", "legacy"]),
        "socket": "COMPUTE_SOCKET_PCI_NUMA_AFFINITY",
    },
    "hw:sound_model": {
        **dict.fromkeys(["sb16", "es1370", "pcspk", "ac97", "ich6", "ich9", "usb"]),
        "virtio": "COMPUTE_SOUND_MODEL_VIRTIO",
    },
    "hw:tpm_model": {"tpm-tis": "COMPUTE_SECURITY_TPM_TIS", "tpm-crb": "COMPUTE_SECURITY_TPM_CRB"},
    "hw:tpm_secret_security": {
        name: f"COMPUTE_SECURITY_TPM_SECRET_SECURITY_{name.upper()}"
        for name in ("user", "host", "deployment")
    },
    "hw:tpm_version": {"1.2": "COMPUTE_SECURITY_TPM_1_2", "2.0": "COMPUTE_SECURITY_TPM_2_0"},
    "os:secure_boot": {
        **dict.fromkeys(["disabled", "optional"]),
        "required": "COMPUTE_SECURITY_UEFI_SECURE_BOOT",
    },
}
# Cyborg and `nova.conf` know which devices these stand for.
DEVICE_KEYS = ("accel:device_profile", "pci_passthrough:alias")
KEYS_THAT_CAN_COUNT = (
    *CHOICES,
    *DEVICE_KEYS,
    *("hw:cpu_dedicated_mask", "hw:cpu_realtime", "hw:cpu_realtime_mask", "hw:pmem"),
    *("hw:ephemeral_encryption", "hw:mem_encryption", "hw:virtio_packed_ring"),
)
_ALSO_OF_IMAGES = (
    *("hw:cpu_policy", "hw:cpu_thread_policy", "hw:mem_page_size", "hw:numa_nodes"),
    *("hw:ephemeral_encryption", "hw:mem_encryption", "hw:mem_encryption_model"),
    "hw:ephemeral_encryption_format",
    *("hw:maxphysaddr_mode", "hw:pci_numa_affinity_policy", "hw:sound_model"),
    *("hw:tpm_model", "hw:tpm_version", "hw:virtio_packed_ring", "os:secure_boot"),
)


class Flaw(Enum):
    """Why an extra spec has no part in the query."""

    NOT_SENT = auto()
    IDLE = auto()
    BAD_VALUE = auto()
    BAD_CLASS = auto()
    BAD_AMOUNT = auto()
    BAD_TRAIT = auto()


class Translation(NamedTuple):
    query: Query
    ignored: dict[str, Flaw]
    """By key."""
    device_specs: list[str]
    """The keys that ask for devices, which the query lacks."""


def translate(flavor: Flavor, image: Image = PLAIN_IMAGE) -> Translation:
    return _Translator(with_image(flavor, image)).result()


def with_image(flavor: Flavor, image: Image) -> Flavor:
    """The flavor, with the extra specs that the image's properties stand for.

    Nova boots no server whose flavor and image contradict each other, so it is of no account
    which wins, except for the mask.
    """
    if not (image.properties or image.traits):
        return flavor
    given = {key.replace("_", ":", 1): value for key, value in image.properties.items()}
    specs = {key: given[key] for key in _ALSO_OF_IMAGES if key in given} | dict(flavor.extra_specs)
    if mask := given.get("hw:cpu_realtime_mask"):
        specs["hw:cpu_realtime_mask"] = mask
    traits = list(image.traits)
    if given.get("hw:firmware_stateless") and given.get("hw:firmware_type") == "uefi":
        traits.append("COMPUTE_SECURITY_STATELESS_FIRMWARE")
    return replace(flavor, extra_specs=specs | {f"trait:{name}": "required" for name in traits})


class _Translator:
    def __init__(self, flavor: Flavor) -> None:
        self._flavor, self._specs = flavor, flavor.extra_specs
        self._flaws = {key: _flaw_if_unused(key, value) for key, value in self._specs.items()}
        self._amounts: dict[str, Counter[str]] = {"": Counter()}
        self._traits: dict[str, set[str]] = {"": set()}
        self._root_traits = {f"!{DISABLED_TRAIT}"}

    def result(self) -> Translation:
        # As in Nova, each step may replace an amount that an earlier one has set.
        self._add_groups()
        self._add_pinned_cpus()
        self._add_own_sizes()
        self._add_memory()
        self._add_features()
        devices = [key for key in DEVICE_KEYS if self._specs.get(key) and self._use(key)]
        return Translation(self._query(), self._flaws, devices)

    def _use(self, key: str) -> str:
        self._flaws.pop(key, None)
        return self._specs.get(key, "")

    def _use_if(self, key: str, *values: str) -> str | None:
        return self._use(key) if self._specs.get(key) in values else None

    def _is_on(self, key: str) -> bool:
        return is_true(self._use(key))

    def _require(self, traits: set[str], key: str, default: str = "") -> bool:
        """Add the trait that the spec's value stands for, if it has one."""
        if trait := CHOICES[key].get(self._specs.get(key) or default):
            traits.add(trait)
            self._use(key)
        return bool(trait)

    def _add_groups(self) -> None:
        for key, value in self._specs.items():
            if match := _GROUP_KEY.fullmatch(key):
                read = self._read_amount if match[1] == "resources" else self._read_trait
                if flaw := read(match[2], match[3], value):
                    self._flaws[key] = flaw
                else:
                    self._use(key)

    def _read_amount(self, suffix: str, name: str, value: str) -> Flaw | None:
        if name not in STANDARD_CLASSES and not is_valid_custom_name(name):
            return Flaw.BAD_CLASS
        if not re.fullmatch(r"\s*\+?[0-9]{1,18}\s*", value):
            return Flaw.BAD_AMOUNT
        self._amounts.setdefault(suffix, Counter())[name] = int(value)
        return None

    def _read_trait(self, suffix: str, name: str, value: str) -> Flaw | None:
        if value not in ("required", "forbidden") or not re.fullmatch(r"\w+", name, re.ASCII):
            return Flaw.BAD_TRAIT
        self._traits.setdefault(suffix, set()).add(f"!{name}" if value == "forbidden" else name)
        return None

    def _add_pinned_cpus(self) -> None:
        own, vcpus = self._amounts[""], self._flavor.vcpus
        policy = self._use_if("hw:cpu_policy", *CHOICES["hw:cpu_policy"])
        if policy in ("dedicated", "mixed"):
            pinned = vcpus if policy == "dedicated" else self._masked_cpus()
            own["PCPU"] = pinned + bool(self._use_if("hw:emulator_threads_policy", "isolate"))
            if policy == "mixed":
                own["VCPU"] = vcpus - pinned
        self._require(self._traits[""], "hw:cpu_thread_policy")

    def _masked_cpus(self) -> int:
        vcpus = self._flavor.vcpus
        if self._specs.get(key := "hw:cpu_dedicated_mask"):
            return _count_in_mask(key, self._use(key), vcpus)
        key = "hw:cpu_realtime_mask"
        if self._is_on("hw:cpu_realtime"):
            return _count_in_mask(key, mask, vcpus) if (mask := self._use(key)) else vcpus
        if key in self._specs:
            return 0
        raise Invalid("hw:cpu_policy=mixed needs hw:cpu_dedicated_mask or hw:cpu_realtime.")

    def _add_own_sizes(self) -> None:
        flavor, own = self._flavor, self._amounts[""]
        named = {name for amounts in self._amounts.values() for name in amounts}
        sizes = {
            "VCPU": 0 if "PCPU" in named else flavor.vcpus,
            "MEMORY_MB": flavor.ram,
            "DISK_GB": flavor.disk + flavor.ephemeral + (flavor.swap + 1023) // 1024,
        }
        own.update({name: size for name, size in sizes.items() if name not in named})

    def _add_memory(self) -> None:
        own = self._amounts[""]
        if self._is_on("hw:mem_encryption"):
            own["MEM_ENCRYPTION_CONTEXT"] = 1
            if not self._require(self._traits[""], key := "hw:mem_encryption_model", "amd-sev"):
                known = ", ".join(CHOICES[key])
                raise Invalid(f"{key} is {quoted(self._specs[key])}, not one of {known}.")
        labels = filter(None, map(str.strip, self._use("hw:pmem").split(",")))
        classes = Counter(custom_name(f"PMEM_NAMESPACE_{label}") for label in labels)
        for name, amount in classes.items():
            own[name] = amount

    def _add_features(self) -> None:
        own, root = self._traits[""], self._root_traits
        for key in ("hw:pci_numa_affinity_policy", "os:secure_boot", "hw:maxphysaddr_mode"):
            self._require(own, key)
        if self._require(own, "hw:tpm_version"):
            self._require(own, "hw:tpm_model", "tpm-tis")
            self._require(root, "hw:tpm_secret_security", "user")
        # These are the work of Nova's request filters, which look at the host's root.
        self._require(root, "hw:sound_model")
        if self._specs.get("accel:device_profile"):
            root.add("COMPUTE_ACCELERATORS")
        if self._is_on("hw:virtio_packed_ring"):
            root.add("COMPUTE_NET_VIRTIO_PACKED")
        if self._is_on("hw:ephemeral_encryption"):
            root.add("COMPUTE_EPHEMERAL_ENCRYPTION")
            self._require(root, "hw:ephemeral_encryption_format")

    def _query(self) -> Query:
        groups = tuple(filter(None, map(self._group, sorted({*self._amounts, *self._traits}))))
        if not groups:
            raise Invalid("The flavor asks for no resources.")
        policy = self._use_if("group_policy", *GROUP_POLICIES)
        if not policy and sum(bool(group.suffix) for group in groups) > 1:
            raise Invalid(
                "The flavor has several numbered groups, so it needs the extra spec "
                "group_policy=none or group_policy=isolate. Nova's query for it is refused too."
            )
        return Query(groups, policy == "isolate", _condition(self._root_traits))

    def _group(self, suffix: str) -> Group | None:
        amounts = dict(sorted((+self._amounts.get(suffix, Counter())).items()))
        traits = self._traits.get(suffix, set())
        if traits and not amounts:
            raise Invalid(
                f"The flavor has trait{suffix}:{clipped(min(traits).lstrip('!'))} but no amount in "
                f"resources{suffix}:CLASS. Nova's query for it is refused too."
            )
        return Group(suffix, amounts, _condition(traits)) if amounts else None


def custom_name(text: str) -> str:
    """The custom class or trait that Nova makes of a label."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", text).upper()
    return name if is_custom(name) else CUSTOM_PREFIX + name


def _flaw_if_unused(key: str, value: str) -> Flaw:
    if key in CHOICES and value not in CHOICES[key]:
        return Flaw.BAD_VALUE
    return Flaw.IDLE if key in KEYS_THAT_CAN_COUNT else Flaw.NOT_SENT


def _condition(traits: set[str]) -> Condition:
    clauses = tuple(frozenset([name]) for name in sorted(traits) if name[0] != "!")
    return Condition(clauses, frozenset(name[1:] for name in traits if name[0] == "!"))


def _count_in_mask(key: str, mask: str, vcpus: int) -> int:
    """`0-3,^2` has three CPUs. A mask that starts by excluding starts from them all."""
    if vcpus > _MOST_MASKED_CPUS:
        raise Invalid(f"A flavor with {key} may have at most {_MOST_MASKED_CPUS} vcpus.")
    included = 2**vcpus - 1 if mask.strip().startswith("^") else 0
    excluded = 0
    for item in filter(None, mask.replace(" ", "").split(",")):
        match = re.fullmatch(r"(\^?)([0-9]{1,9})(?:-([0-9]{1,9}))?", item)
        if not match or not int(match[2]) <= int(match[3] or match[2]) < vcpus:
            raise Invalid(f"{key} has {quoted(item)}, which is not a range of its {vcpus} vcpus.")
        bits = 2 ** (int(match[3] or match[2]) + 1) - 2 ** int(match[2])
        if match[1]:
            excluded |= bits
        else:
            included |= bits
    return int(included & ~excluded).bit_count()
