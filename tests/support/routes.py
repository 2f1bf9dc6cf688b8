"""The routes of the standard API, but for the version document."""

from typing import NamedTuple

NOBODY = "00000000-0000-4000-8000-000000000000"
_RP = f"/resource_providers/{NOBODY}"


class Route(NamedTuple):
    method: str
    path: str
    since: int
    rule: str
    takes_body: bool = False

    def __str__(self) -> str:
        return f"{self.method} {self.path.replace(NOBODY, '{uuid}')}"

    @property
    def body(self) -> dict[str, object] | None:
        """Enough to get past content negotiation."""
        return {} if self.takes_body else None


ROUTES = [
    Route("GET", "/resource_providers", 0, "resource_providers:list"),
    Route("POST", "/resource_providers", 0, "resource_providers:create", True),
    Route("GET", _RP, 0, "resource_providers:show"),
    Route("PUT", _RP, 0, "resource_providers:update", True),
    Route("DELETE", _RP, 0, "resource_providers:delete"),
    Route("GET", f"{_RP}/inventories", 0, "resource_providers:inventories:list"),
    Route("POST", f"{_RP}/inventories", 0, "resource_providers:inventories:create", True),
    Route("PUT", f"{_RP}/inventories", 0, "resource_providers:inventories:update", True),
    Route("DELETE", f"{_RP}/inventories", 5, "resource_providers:inventories:delete"),
    Route("GET", f"{_RP}/inventories/VCPU", 0, "resource_providers:inventories:show"),
    Route("PUT", f"{_RP}/inventories/VCPU", 0, "resource_providers:inventories:update", True),
    Route("DELETE", f"{_RP}/inventories/VCPU", 0, "resource_providers:inventories:delete"),
    Route("GET", f"{_RP}/usages", 0, "resource_providers:usages"),
    Route("GET", f"{_RP}/allocations", 0, "resource_providers:allocations:list"),
    Route("GET", f"{_RP}/aggregates", 1, "resource_providers:aggregates:list"),
    Route("PUT", f"{_RP}/aggregates", 1, "resource_providers:aggregates:update", True),
    Route("GET", f"{_RP}/traits", 6, "resource_providers:traits:list"),
    Route("PUT", f"{_RP}/traits", 6, "resource_providers:traits:update", True),
    Route("DELETE", f"{_RP}/traits", 6, "resource_providers:traits:delete"),
    Route("GET", "/resource_classes", 2, "resource_classes:list"),
    Route("POST", "/resource_classes", 2, "resource_classes:create", True),
    Route("GET", "/resource_classes/VCPU", 2, "resource_classes:show"),
    Route("PUT", "/resource_classes/VCPU", 2, "resource_classes:update"),
    Route("DELETE", "/resource_classes/VCPU", 2, "resource_classes:delete"),
    Route("GET", "/traits", 6, "traits:list"),
    Route("GET", "/traits/HW_NUMA_ROOT", 6, "traits:show"),
    Route("PUT", "/traits/HW_NUMA_ROOT", 6, "traits:update"),
    Route("DELETE", "/traits/HW_NUMA_ROOT", 6, "traits:delete"),
    Route("POST", "/allocations", 13, "allocations:manage", True),
    Route("GET", f"/allocations/{NOBODY}", 0, "allocations:list"),
    Route("PUT", f"/allocations/{NOBODY}", 0, "allocations:update", True),
    Route("DELETE", f"/allocations/{NOBODY}", 0, "allocations:delete"),
    Route("GET", "/usages", 9, "usages"),
    Route("GET", "/allocation_candidates", 10, "allocation_candidates:list"),
    Route("POST", "/reshaper", 30, "reshaper:reshape", True),
]
