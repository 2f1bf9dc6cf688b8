"""What advice about a flavor needs to know of the hosts."""

from collections.abc import Sequence
from typing import NamedTuple

CPU_CLASSES = ("VCPU", "PCPU")
OWNER_TRAIT = "OWNER_NOVA"


class HostKinds(NamedTuple):
    bare_metal_classes: Sequence[str]
    """The commonest custom classes of hosts that have no CPUs."""
    has_hypervisors: bool
    is_partly_novas: bool
    """Whether some of the hypervisors have `OWNER_TRAIT` and some do not."""
