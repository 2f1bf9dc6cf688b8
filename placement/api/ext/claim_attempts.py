"""Trying a claim, for as long as it may wait, and keeping a record of its refusal."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from placement.api import waiting
from placement.api.call import service
from placement.model.author import current_author
from placement.model.claim import ClaimRequest
from placement.model.errors import Conflict
from placement.model.explanation import Unplaced
from placement.services.news import News
from placement.store import consumers
from placement.store.claims import lifecycle
from placement.store.claims.creation import Made
from placement.store.quotas import OverQuota

# A repeat of the request may take the room and make the claim between two polls, unseen.
_LONGEST_SLEEP_SECONDS = 30


def claim_or_wait(
    wanted: ClaimRequest, body: Mapping[str, Any], no_fit: Callable[[Unplaced], Conflict]
) -> Made:
    """`no_fit` words the error for a member that has no place."""
    seconds = body.get("wait", 0)
    attempts = _Attempts(wanted, bool(body.get("dry_run")))
    made, waiters = None, service().waiters
    if seconds:
        made = waiters.wait_for(attempts.next, attempts.is_hopeful, seconds)
    # Explaining is most of the cost of a refusal, so only the last attempt does it.
    if made is None and not (seconds and waiting.client_is_gone()):
        made = attempts.next(explain=True)
    if (refusal := attempts.refusal) is None:
        assert made is not None
    elif made is None:
        error = no_fit(refusal) if isinstance(refusal, Unplaced) else refusal
        if not attempts.dry_run:
            _record(wanted, refusal, error)
        raise error
    elif made.is_new and waiting.client_is_gone():
        # It left during the last attempt, and would never learn that it holds something.
        service().database.write(lifecycle.release, wanted.uuid, made.claim.state)
    return made


class _Attempts:
    def __init__(self, wanted: ClaimRequest, dry_run: bool) -> None:
        self.wanted, self.dry_run = wanted, dry_run
        self.refusal: Unplaced | OverQuota | None = None
        """The latest."""
        self._lacks_only_room, self._tried_at = False, time.monotonic()
        queries = {m.request.text: m.request.query for m in wanted.members if m.request}
        self._amounts = [query.amounts for query in queries.values()]

    def is_hopeful(self, news: News) -> bool:
        """Most writes only take capacity, or free too little, and cannot help a new claim.

        A quota, a reservation or a move depends on more than room, so any write may help those.
        """
        if not self._lacks_only_room:
            return news.any_write
        has_slept_long = time.monotonic() > self._tried_at + _LONGEST_SLEEP_SECONDS
        return has_slept_long or any(map(news.may_make_room_for, self._amounts))

    def next(self, *, explain: bool = False) -> Made | None:
        self._lacks_only_room, self._tried_at = False, time.monotonic()
        try:
            answer = service().claimer.claim(self.wanted, dry_run=self.dry_run, explain=explain)
        except OverQuota as error:
            self.refusal = error
            return None
        if isinstance(answer, Unplaced):
            self.refusal = answer
            self._lacks_only_room = self.wanted.is_plain
            return None
        return answer


def _record(wanted: ClaimRequest, refusal: Unplaced | OverQuota, error: Conflict) -> None:
    project_id: str | None = wanted.project_id
    if isinstance(refusal, OverQuota):
        project_id, request = refusal.quota.project_id, wanted.members[0].request
    else:
        member, request = wanted.members[refusal.member], refusal.why.request
        if member.migration:
            movers = service().database.read_autocommit(consumers.find, [member.consumer])
            project_id = next((mover.project_id for mover in movers.values()), project_id)
    query = request.text if request else ""
    service().recorder.record_claim(wanted.uuid, project_id, query, error, current_author.get())
