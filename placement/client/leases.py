"""A held claim that renews itself."""

import contextlib
import math
import threading
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Self, Unpack

from placement.client.claims import ClaimOptions, Claims, Member
from placement.client.errors import Error, LeaseLost, Refusal
from placement.client.transport import Json

# Two renewals in a row can fail before the lease runs out.
_RENEWALS_PER_TTL = 3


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


class Leases(Claims):
    def lease(
        self, members: Sequence[Member], *, ttl: int = 60, **options: Unpack[ClaimOptions]
    ) -> Lease:
        """Claim the members for as long as a `with` block runs."""
        return Lease(self, self.claim(members, ttl=ttl, **options), ttl)
