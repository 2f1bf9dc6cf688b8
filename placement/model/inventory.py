"""An inventory, and the rules for what it may be and what may be taken from it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

MAX_AMOUNT = 2**31 - 1
MAX_RATIO = 3.40282e38
MAX_STORED_CAPACITY = 2**62


class Inventory(NamedTuple):
    total: int
    reserved: int = 0
    min_unit: int = 1
    max_unit: int = MAX_AMOUNT
    step_size: int = 1
    allocation_ratio: float = 1.0

    @property
    def capacity(self) -> int:
        return int((self.total - self.reserved) * self.allocation_ratio)

    @property
    def stored_capacity(self) -> int:
        """The capacity within 64 bits. No usage comes near the clamp, so no decision changes."""
        return max(-MAX_STORED_CAPACITY, min(self.capacity, MAX_STORED_CAPACITY))

    @property
    def is_withheld(self) -> bool:
        """Nova reserves all of a bare-metal node for as long as it is in use or being cleaned."""
        return self.reserved == self.total

    @property
    def committable(self) -> int:
        """Withholding an inventory stops new allocations, and is no verdict on existing ones."""
        return (self._replace(reserved=0) if self.is_withheld else self).capacity

    def is_over_committed(self, used: int) -> bool:
        return used > self.committable

    def flaw(self, *, may_be_empty: bool = True) -> str | None:
        """Why this inventory may not be written, if it may not."""
        negative = self.reserved > self.total or self.allocation_ratio < 0
        if not negative and (may_be_empty or self.capacity > 0):
            return None
        relation = "greater than" if may_be_empty else "greater than or equal to"
        return (
            f"reserved is {relation} total, or the ratio leaves no capacity (total {self.total}, "
            f"reserved {self.reserved}, allocation_ratio {self.allocation_ratio})"
        )

    def unit_flaw(self, amount: int) -> str | None:
        """Why one allocation may not have this size, if it may not."""
        if amount < self.min_unit:
            return f"{amount} is below min_unit {self.min_unit}"
        if amount > self.max_unit:
            return f"{amount} is above max_unit {self.max_unit}"
        if amount % self.step_size:
            return f"{amount} is not a multiple of step_size {self.step_size}"
        return None

    def allows_usage(self, before: int, after: int) -> bool:
        """Usage above capacity may stay level or shrink, or the host could never be drained."""
        return after <= before or after <= self.capacity


def unusual_fields(shown: Mapping[str, Any]) -> dict[str, Any]:
    """Of an inventory as the API shows it: the total, and what is not at its default."""
    usual = Inventory._field_defaults
    return {key: shown[key] for key in Inventory._fields if shown[key] != usual.get(key)}
