"""Claims, which choose hosts and allocate in one transaction, and leases that renew themselves.

Every call here is safe to repeat.
"""

import contextlib
import math
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Self, TypedDict, Unpack
from uuid import UUID, uuid4, uuid5

from placement.client.errors import Error, LeaseLost, Refusal
from placement.client.transport import Json, Transport, given, segment

NO_ROOM = ("placement.claim.no_fit", "placement.claim.over_quota")
"""The codes of the refusals that may pass as capacity is freed."""
_LONGEST_WAIT_SECONDS = 25

Member = str | Mapping[str, Any]
"""A query, or a member with the fields that the API reference gives it."""

# Two renewals in a row can fail before the lease runs out.
_RENEWALS_PER_TTL = 3


class ClaimOptions(TypedDict, total=False):
    project_id: str | None
    user_id: str | None
    consumer_type: str | None
    strategy: str | None
    affinity: str | Mapping[str, Any] | None
    from_claim: str | None
    strict: bool | None
    lossless: bool | None
    min_members: int | None
    priority: int | None
    labels: Mapping[str, str] | None
    wait: float | None
    duration: int | None


class ClaimFilters(TypedDict, total=False):
    state: str | None
    project_id: str | None
    label: str | Sequence[str] | None
    """`NAME=VALUE`, or just `NAME`. All must match."""


class Claims(Transport):
    def claim(
        self,
        members: Sequence[Member],
        *,
        uuid: UUID | str | None = None,
        ttl: int | None = None,
        start: datetime | str | None = None,
        name: str | None = None,
        dry_run: bool = False,
        **options: Unpack[ClaimOptions],
    ) -> Json:
        """Place the members, or raise a `Refusal` with one of the codes in `NO_ROOM`.

        A member that names no `consumer` gets one that follows from the claim's `uuid`, so the
        same call with the same `uuid` finds the claim again and takes nothing more, or is refused
        if the claim has ended. With `wait` it waits in the queue for so many seconds. `start` is a
        time with its zone, or "earliest".
        """
        if isinstance(members, str):
            raise TypeError("members is a list: give [query] for a claim of one.")
        claim = UUID(str(uuid)) if uuid else uuid4()
        named = [
            {"consumer": str(uuid5(claim, str(number))), **_as_fields(member)}
            for number, member in enumerate(members)
        ]
        when = {"ttl": ttl, "start": start.isoformat() if isinstance(start, datetime) else start}
        body = given(
            {"members": named, **when, "name": name, "dry_run": dry_run or None, **options}
        )
        deadline = time.monotonic() + body.get("wait", 0)
        while True:
            began = time.monotonic()
            if "wait" in body:
                # Proxies drop a request that stays silent for long.
                longest = min(_LONGEST_WAIT_SECONDS, self.timeout / 2)
                body["wait"] = max(0, min(deadline - began, longest))
            try:
                return self._object("PUT", f"/ext/claims/{claim}", body, repeatable=True)
            except Refusal as refusal:
                # The last request waits for 0 seconds, and so gives up the place in the queue.
                if (
                    refusal.code not in NO_ROOM
                    or not body.get("wait")
                    or refusal.error.get("in_vain")
                ):
                    raise
            # A server that cannot let requests wait answers at once.
            time.sleep(max(0, min(began + 1, deadline) - time.monotonic()))

    def lease(
        self, members: Sequence[Member], *, ttl: int = 60, **options: Unpack[ClaimOptions]
    ) -> "Lease":
        """Claim the members for as long as a `with` block runs."""
        return Lease(self, self.claim(members, ttl=ttl, **options), ttl)

    def claims(self, limit: int | None = None, **filters: Unpack[ClaimFilters]) -> Iterator[Json]:
        """Claims, the newest first."""
        return self.items("/ext/claims", "claims", limit, **filters)

    def get_claim(self, claim: UUID | str) -> Json:
        """A claim as it stands."""
        return self._object("GET", f"/ext/claims/{segment(claim)}")

    def confirm(self, claim: UUID | str, *, members: Iterable[UUID | str] | None = None) -> Json:
        """Keep a held claim for good, or finish a move, or only some `members` of it."""
        body = given({"members": _texts(members)})
        return self._object("POST", f"/ext/claims/{segment(claim)}/confirm", body, repeatable=True)

    def revert(self, claim: UUID | str, *, members: Iterable[UUID | str] | None = None) -> Json:
        """Undo a move, or only some `members` of it."""
        body = given({"members": _texts(members)})
        return self._object("POST", f"/ext/claims/{segment(claim)}/revert", body, repeatable=True)

    def renew(self, claim: UUID | str, ttl: int) -> Json:
        """Hold a claim for `ttl` seconds from now."""
        body = {"ttl": ttl}
        return self._object("POST", f"/ext/claims/{segment(claim)}/renew", body, repeatable=True)

    def release(self, claim: UUID | str, *, state: str | None = None) -> None:
        """Free a claim's members, or undo a move. With `state`, only if it is still in that."""
        self.call(
            "DELETE", f"/ext/claims/{segment(claim)}", query={"state": state}, repeatable=True
        )


class Lease:
    """Within `with`, a thread renews the claim. Leaving releases it, unless it was confirmed.

    If the process dies, the capacity frees itself after `ttl` seconds. If the lease was lost
    meanwhile, leaving raises `LeaseLost`.
    """

    def __init__(self, client: Claims, claim: Json, ttl: int) -> None:
        self.claim = claim
        self.uuid: str = claim["uuid"]
        self.members: list[Json] = claim["members"]
        self._client, self._ttl = client, ttl
        self._end = math.inf
        if claim.get("end"):  # Counted from the claim's own times, since clocks differ.
            made, end = (datetime.fromisoformat(claim[key]) for key in ("created_at", "end"))
            self._end = time.monotonic() + (end - made).total_seconds() - 1
        self._deadline = min(time.monotonic() + ttl, self._end)
        self._ended = self._confirmed = False
        self._left = threading.Event()

    @property
    def lost(self) -> bool:
        """Whether the claim or a member has ended, or no renewal got through for `ttl` seconds."""
        return not self._confirmed and (self._ended or time.monotonic() > self._deadline)

    def renew(self) -> None:
        """Renew it now. A failure shows in `lost` once it matters."""
        sent = time.monotonic()
        try:
            self.claim = self._client.renew(self.uuid, self._ttl)
            self._deadline = min(sent + self._ttl, self._end)
            self._ended |= any(member.get("lost") for member in self.claim["members"])
        except Error as error:
            if isinstance(error, Refusal):
                self._confirmed |= error.code == "placement.claim.not_held"
                self._ended |= error.code in ("placement.claim.ended", "placement.claim.not_found")

    def confirm(self) -> None:
        """Keep the members for good."""
        self.claim = self._client.confirm(self.uuid)
        self._confirmed = True

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_renewing, name="placement-lease", daemon=True).start()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._left.set()
        if not self._confirmed:
            self.renew()  # The claim may have ended since the last renewal.
        lost = self.lost
        if not self._confirmed:
            self._release()
        if lost and not failure:
            raise LeaseLost(
                f"Claim {self.uuid} ended, lost a member, or could not be renewed, while in use."
            )

    def _keep_renewing(self) -> None:
        while not self._left.wait(self._ttl / _RENEWALS_PER_TTL):
            if self._ended or self._confirmed:
                return
            self.renew()

    def _release(self) -> None:
        # If this fails, the lease runs out by itself, and an error would hide the block's own.
        with contextlib.suppress(Error):
            self._client.release(self.uuid, state="held")


def _as_fields(member: Member) -> Mapping[str, Any]:
    return {"query": member} if isinstance(member, str) else member


def _texts(uuids: Iterable[UUID | str] | None) -> list[str] | None:
    return None if uuids is None else [str(uuid) for uuid in uuids]
