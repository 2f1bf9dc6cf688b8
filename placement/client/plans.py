"""Plans of moves, which write nothing, and the progress of rolls."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict, Unpack
from uuid import UUID, uuid4, uuid5

from placement.client.advice import FlavorRequest
from placement.client.claims import Claims
from placement.client.hosts import Selection
from placement.client.transport import Json, segment


class PlanOptions(TypedDict, total=False):
    to: Selection | None
    max_moves: int | None
    max_parallel: int | None
    strategy: str | None
    lossless: bool | None
    allow: Sequence[str] | None
    keep: Sequence[str] | None
    avoid: Mapping[str, Sequence[str]] | None
    prefer: Selection | None


class RoomOptions(FlavorRequest, PlanOptions, total=False):
    project_id: str | None


class Plans(Claims):
    def drain(self, hosts: str | Selection, **options: Unpack[PlanOptions]) -> Json:
        """A move for every consumer on one host, or on a selection of them."""
        return self._ask(
            "/ext/drain", {"host" if isinstance(hosts, str) else "from": hosts, **options}
        )

    def plan_roll(self, turns: Sequence[Sequence[str]], **options: Unpack[PlanOptions]) -> Json:
        """Drains of some hosts after others. Each turn names those that are out together."""
        return self._ask("/ext/roll", {"turns": turns, **options})

    def make_room(
        self,
        query: str | None = None,
        *,
        count: int | None = None,
        evict_below: int | None = None,
        affinity: str | Json | None = None,
        among: Selection | None = None,
        hold: bool | None = None,
        **options: Unpack[RoomOptions],
    ) -> Json:
        """The fewest moves after which a request fits.

        If there are none, it raises a `Refusal` with the code `placement.plan.no_fit`.
        """
        wanted = {"query": query, "count": count, "evict_below": evict_below}
        where = {"affinity": affinity, "among": among, "hold": hold}
        return self._ask("/ext/make_room", {**wanted, **where, **options})

    def consolidate(
        self,
        among: Selection | None = None,
        *,
        survive: str | None = None,
        **options: Unpack[PlanOptions],
    ) -> Json:
        """Moves that empty as many hosts as possible, with room left to `survive` a loss."""
        return self._ask("/ext/consolidate", {"among": among, "survive": survive, **options})

    def rebalance(
        self,
        among: Selection | None = None,
        *,
        min_gain: float | None = None,
        mend_only: bool | None = None,
        **options: Unpack[PlanOptions],
    ) -> Json:
        """Moves that mend broken rules and over-commits, and then lower the fullest hosts."""
        wanted = {"among": among, "min_gain": min_gain, "mend_only": mend_only}
        return self._ask("/ext/rebalance", {**wanted, **options})

    def survival(self, each: str = "host", *, member_of: Sequence[str] = ()) -> Json:
        """Whether the consumers of each host, or each aggregate of a kind, would fit elsewhere."""
        return self._object("GET", "/ext/survival", query={"each": each, "member_of": member_of})

    def start_wave(self, plan: Json, wave: int, *, uuid: UUID | str | None = None) -> Json:
        """Claim the new places of one wave, as one move. `confirm` it once its workloads moved."""
        claim = UUID(str(uuid)) if uuid else uuid4()
        members = [
            {
                "consumer": move["consumer"],
                "migration": str(uuid5(claim, str(move["consumer"]))),
                "allocations": move["allocations"],
            }
            for move in plan["moves"]
            if move["wave"] == wave
        ]
        if not members:
            raise ValueError(f"The plan has no wave {wave}.")
        return self.claim(members, uuid=claim)

    def rolls(self, limit: int | None = None) -> Iterator[Json]:
        """Each roll, with how far it has come."""
        return self.items("/ext/rolls", "rolls", limit)

    def roll(self, name: str) -> Json:
        """A roll, with each of its hosts."""
        return self._object("GET", f"/ext/rolls/{segment(name)}")

    def start_roll(self, name: str, runner: str, run_by: str, hosts: Sequence[Json]) -> Json:
        """Become a roll's only runner. `runner` is a new UUID. A host is a `name` and a `uuid`."""
        body = {"runner": runner, "run_by": run_by, "hosts": hosts}
        return self._object("PUT", f"/ext/rolls/{segment(name)}", body, repeatable=True)

    def record_roll(self, name: str, runner: str, **progress: object) -> None:
        """Record `hosts` that changed, or a `state` and its `reason`, and renew the lease."""
        body = {"runner": runner, **progress}
        self.call("POST", f"/ext/rolls/{segment(name)}", body, repeatable=True)

    def delete_roll(self, name: str) -> None:
        """Forget a roll that is not running."""
        self.call("DELETE", f"/ext/rolls/{segment(name)}")
