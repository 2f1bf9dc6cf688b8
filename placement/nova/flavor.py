"""From a Nova flavor to the query that Nova's scheduler sends for it."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from placement.model.errors import Invalid, clipped, quoted
from placement.model.names import CUSTOM_PREFIX, LONGEST_NAME, is_valid_custom_name
from placement.model.parameters import NAMED_SUFFIX
from placement.model.query import Condition, Group, Query
from placement.model.query_parser import GROUP_POLICIES

DISABLED_TRAIT = "COMPUTE_STATUS_DISABLED"

_ENABLED_HOSTS = Condition(forbidden=frozenset([DISABLED_TRAIT]))
_GROUP_KEY = re.compile(f"(resources|trait)({NAMED_SUFFIX}|):(.*)", re.DOTALL)
_MOST_MASKED_CPUS = 2**16
_TRUE = ("1", "t", "true", "on", "y", "yes")
# Nova's filters compare these with what a host reports, which is what a trait does here.
_FILTER_SCOPES = ("capabilities", "aggregate_instance_extra_specs")
_TRAIT_OF_SPEC = {
    ("hw:cpu_thread_policy", "isolate"): "!HW_CPU_HYPERTHREADING",
    ("hw:cpu_thread_policy", "require"): "HW_CPU_HYPERTHREADING",
    ("hw:tpm_version", "1.2"): "COMPUTE_SECURITY_TPM_1_2",
    ("hw:tpm_version", "2.0"): "COMPUTE_SECURITY_TPM_2_0",
    ("hw:tpm_model", "tpm-tis"): "COMPUTE_SECURITY_TPM_TIS",
    ("hw:tpm_model", "tpm-crb"): "COMPUTE_SECURITY_TPM_CRB",
    ("os:secure_boot", "required"): "COMPUTE_SECURITY_UEFI_SECURE_BOOT",
    ("hw:maxphysaddr_mode", "emulate"): "COMPUTE_ADDRESS_SPACE_EMULATED",
    ("hw:maxphysaddr_mode", "passthrough"): "COMPUTE_ADDRESS_SPACE_PASSTHROUGH",
    ("hw:pci_numa_affinity_policy", "socket"): "COMPUTE_SOCKET_PCI_NUMA_AFFINITY",
}
_KEYS_THAT_CAN_COUNT = {"hw:cpu_policy", *(key for key, _ in _TRAIT_OF_SPEC)}
_TRAIT_OF_ENCRYPTION = {
    "amd-sev": "HW_CPU_X86_AMD_SEV",
    "amd-sev-es": "HW_CPU_X86_AMD_SEV_ES",
    "amd-sev-snp": "HW_CPU_X86_AMD_SEV_SNP",
}


@dataclass(frozen=True, slots=True)
class Flavor:
    vcpus: int
    ram: int
    disk: int = 0
    ephemeral: int = 0
    swap: int = 0
    extra_specs: Mapping[str, str] = field(default_factory=dict)


class Flaw(Enum):
    """Why an extra spec has no part in the query."""

    NOT_SENT = auto()
    IDLE_VALUE = auto()
    BAD_CLASS = auto()
    BAD_AMOUNT = auto()
    BAD_TRAIT = auto()
    BAD_POLICY = auto()


class IgnoredSpec(NamedTuple):
    key: str
    value: str
    flaw: Flaw

    @property
    def as_trait(self) -> str | None:
        """The extra spec that would constrain the search, for a key that describes a host."""
        scope, scoped, rest = self.key.partition(":")
        if self.flaw is not Flaw.NOT_SENT or (scoped and scope not in _FILTER_SCOPES):
            return None
        return f"trait:{_custom_name(f'{rest or scope}_{self.value}')}=required"


def translate(flavor: Flavor, standard_classes: Container[str]) -> tuple[Query, list[IgnoredSpec]]:
    translation = _Translation(flavor, standard_classes)
    return translation.query(), translation.ignored()


class _Translation:
    def __init__(self, flavor: Flavor, standard_classes: Container[str]) -> None:
        self._flavor, self._standard_classes = flavor, standard_classes
        self._specs = flavor.extra_specs
        self._flaws = dict.fromkeys(self._specs, Flaw.NOT_SENT)
        self._amounts: dict[str, Counter[str]] = {"": Counter()}
        self._traits: dict[str, set[str]] = {"": set()}
        for key, value in self._specs.items():
            if match := _GROUP_KEY.fullmatch(key):
                read = self._read_amount if match[1] == "resources" else self._read_trait
                if flaw := read(match[2], match[3], value):
                    self._flaws[key] = flaw
                else:
                    self._use(key)
            elif trait := _TRAIT_OF_SPEC.get((key, value)):
                self._traits[""].add(trait)
                self._use(key)
            elif key in _KEYS_THAT_CAN_COUNT:
                self._flaws[key] = Flaw.IDLE_VALUE
        self._add_own_sizes()
        self._add_devices()

    def query(self) -> Query:
        groups = tuple(filter(None, map(self._group, sorted({*self._amounts, *self._traits}))))
        if not groups:
            raise Invalid("The flavor asks for no resources.")
        policy = self._specs.get("group_policy")
        if policy in GROUP_POLICIES:
            self._use("group_policy")
        elif sum(bool(group.suffix) for group in groups) > 1:
            raise Invalid(
                "The flavor has several numbered groups, so it needs the extra spec "
                "group_policy=none or group_policy=isolate. Nova's query for it is refused too."
            )
        elif policy is not None:
            self._flaws["group_policy"] = Flaw.BAD_POLICY
        return Query(groups, policy == "isolate", _ENABLED_HOSTS)

    def ignored(self) -> list[IgnoredSpec]:
        return [IgnoredSpec(key, self._specs[key], flaw) for key, flaw in self._flaws.items()]

    def _use(self, key: str, default: str = "") -> str:
        self._flaws.pop(key, None)
        return self._specs.get(key, default)

    def _read_amount(self, suffix: str, name: str, value: str) -> Flaw | None:
        if name not in self._standard_classes and not is_valid_custom_name(name):
            return Flaw.BAD_CLASS
        if not re.fullmatch(r"\s*\+?[0-9]{1,18}\s*", value):
            return Flaw.BAD_AMOUNT
        self._amounts.setdefault(suffix, Counter())[name] = int(value)
        return None

    def _read_trait(self, suffix: str, name: str, value: str) -> Flaw | None:
        if value not in ("required", "forbidden") or not re.fullmatch(r"\w+", name, re.ASCII):
            return Flaw.BAD_TRAIT
        self._traits.setdefault(suffix, set()).add("!" * (value == "forbidden") + name)
        return None

    def _add_own_sizes(self) -> None:
        flavor, own = self._flavor, self._amounts[""]
        named = {name for amounts in self._amounts.values() for name in amounts}
        if not named & {"VCPU", "PCPU"}:
            own.update(self._cpus())
        sizes = {
            "MEMORY_MB": flavor.ram,
            "DISK_GB": flavor.disk + flavor.ephemeral + (flavor.swap + 1023) // 1024,
        }
        own.update({name: size for name, size in sizes.items() if name not in named})

    def _cpus(self) -> dict[str, int]:
        vcpus, policy = self._flavor.vcpus, self._specs.get("hw:cpu_policy")
        if policy in ("shared", "dedicated", "mixed"):
            self._use("hw:cpu_policy")
        if policy not in ("dedicated", "mixed"):
            return {"VCPU": vcpus}
        pinned = vcpus if policy == "dedicated" else self._masked_cpus()
        emulator = self._specs.get("hw:emulator_threads_policy") == "isolate"
        if emulator:
            self._use("hw:emulator_threads_policy")
        return {"VCPU": vcpus - pinned, "PCPU": pinned + emulator}

    def _masked_cpus(self) -> int:
        for key in ("hw:cpu_dedicated_mask", "hw:cpu_realtime_mask"):
            if key in self._specs:
                if key == "hw:cpu_realtime_mask":
                    self._use("hw:cpu_realtime")
                return _count_in_mask(key, self._use(key), self._flavor.vcpus)
        raise Invalid("hw:cpu_policy=mixed needs hw:cpu_dedicated_mask or hw:cpu_realtime_mask.")

    def _add_devices(self) -> None:
        own = self._amounts[""]
        if self._use("hw:mem_encryption").strip().lower() in _TRUE:
            own["MEM_ENCRYPTION_CONTEXT"] = 1
            model = self._use("hw:mem_encryption_model", "amd-sev")
            if model not in _TRAIT_OF_ENCRYPTION:
                known = ", ".join(_TRAIT_OF_ENCRYPTION)
                raise Invalid(f"hw:mem_encryption_model is {quoted(model)}, not one of {known}.")
            self._traits[""].add(_TRAIT_OF_ENCRYPTION[model])
        labels = filter(None, map(str.strip, self._use("hw:pmem").split(",")))
        own.update(_custom_name(f"PMEM_NAMESPACE_{label}") for label in labels)

    def _group(self, suffix: str) -> Group | None:
        amounts = dict(sorted((+self._amounts.get(suffix, Counter())).items()))
        traits = sorted(self._traits.get(suffix, ()))
        if traits and not amounts:
            raise Invalid(
                f"The flavor has trait{suffix}:{clipped(traits[0].lstrip('!'))} but no amount in "
                f"resources{suffix}:CLASS. Nova's query for it is refused too."
            )
        clauses = tuple(frozenset([name]) for name in traits if name[0] != "!")
        forbidden = frozenset(name[1:] for name in traits if name[0] == "!")
        return Group(suffix, amounts, Condition(clauses, forbidden)) if amounts else None


def _custom_name(text: str) -> str:
    name = re.sub(r"[^A-Z0-9]+", "_", text.upper()).strip("_")
    return (CUSTOM_PREFIX + name.removeprefix(CUSTOM_PREFIX))[:LONGEST_NAME]


def _count_in_mask(key: str, mask: str, vcpus: int) -> int:
    """`0-3,^2` has three CPUs. A mask that starts by excluding starts from them all."""
    if vcpus > _MOST_MASKED_CPUS:
        raise Invalid(f"A flavor with {key} may have at most {_MOST_MASKED_CPUS} vcpus.")
    included, excluded = (2**vcpus - 1) * mask.strip().startswith("^"), 0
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
