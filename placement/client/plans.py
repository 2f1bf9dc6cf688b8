"""Plans of moves. Making one writes nothing."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from placement.client.transport import Json, Transport

Selection = Mapping[str, Sequence[str]]
"""Any of `hosts`, `member_of` and `traits`: `{"member_of": ["rack3"]}`."""


class PlanOptions(TypedDict, total=False):
    to: Selection | None
    max_moves: int | None
    max_parallel: int | None
    strategy: str | None
    lossless: bool | None


class Plans(Transport):
    def drain(self, hosts: str | Selection, **options: Unpack[PlanOptions]) -> Json:
        """A move for every consumer on one host, or on a selection of them."""
        return self._ask(
            "/ext/drain", {"host" if isinstance(hosts, str) else "from": hosts, **options}
        )

    def make_room(
        self,
        query: str | None = None,
        *,
        flavor: Mapping[str, Any] | str | None = None,
        strict: bool | None = None,
        count: int | None = None,
        evict_below: int | None = None,
        **options: Unpack[PlanOptions],
    ) -> Json:
        """The fewest moves after which a request fits.

        If there are none, it raises a `Refusal` with the code `placement.plan.no_fit`.
        """
        request = {"query": query, "flavor": flavor, "strict": strict, "count": count}
        return self._ask("/ext/make_room", {**request, "evict_below": evict_below, **options})

    def consolidate(self, among: Selection | None = None, **options: Unpack[PlanOptions]) -> Json:
        """Moves that empty as many hosts as possible."""
        return self._ask("/ext/consolidate", {"among": among, **options})

    def rebalance(
        self,
        among: Selection | None = None,
        *,
        min_gain: float | None = None,
        **options: Unpack[PlanOptions],
    ) -> Json:
        """Moves that mend over-commits, and then lower the fullest hosts."""
        return self._ask("/ext/rebalance", {"among": among, "min_gain": min_gain, **options})

    def survival(self, each: str = "host", *, member_of: Sequence[str] = ()) -> Json:
        """Whether the consumers of each host, or each aggregate of a kind, would fit elsewhere."""
        return self._object("GET", "/ext/survival", query={"each": each, "member_of": member_of})
