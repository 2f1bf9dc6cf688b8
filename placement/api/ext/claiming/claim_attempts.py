"""Trying a claim, for as long as it may wait, and wording and recording its refusal."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from placement.api import waiting
from placement.api.call import service
from placement.api.ext.advice.explanations import hints_on_promises, shown_no_fit
from placement.api.ext.advice.requests import ParsedRequest
from placement.errors import Conflict
from placement.model.claim import ClaimRequest
from placement.services.claimer import Refused
from placement.store.claims import queue
from placement.store.claims.commit import Made
from placement.store.history.writing import current_author
from placement.store.usage import consumers
from placement.store.usage.quotas import OverQuota
from placement.text.units import shown_time


class Answer(NamedTuple):
    made: Made
    has_waited: bool = False


def claim_or_wait(
    wanted: ClaimRequest, requests: Sequence[ParsedRequest], seconds: float | None, dry_run: bool
) -> Answer:
    """A wait of 0 seconds gives up the claim's place in the queue, if it does not fit."""
    about_wait: dict[str, Any] = {}
    refusal: Refused | OverQuota | None
    if seconds:
        with service().queue.wait(wanted, dry_run) as wait:
            made = service().waiters.wait_for(
                lambda: wait.attempt() or wait.is_in_vain,
                wait.is_hopeful,
                seconds,
                # The first in line must not wait for the attempts of those behind it.
                lambda: (wanted.project_id, wait.has_promise),
                lambda: wait.position or 0,
            )
            # Explaining is most of the cost of a refusal, so only the last attempt does it.
            if not isinstance(made, Made) and not waiting.client_is_gone():
                made = wait.attempt(explain=True) or False
        if isinstance(made, Made):
            return Answer(made, has_waited=wait.refusal is not None)
        refusal, about_wait = wait.refusal, {"in_vain": wait.is_in_vain}
        if wait.place and not wait.is_in_vain:
            about_wait |= {"position": wait.position, "expected_start": _time(wait.place.starts_at)}
    else:
        try:
            answer = service().claimer.claim(wanted, dry_run=dry_run)
            if isinstance(answer, Made):
                return Answer(answer)
            refusal = answer
        except OverQuota as error:
            refusal = error
        if seconds == 0 and not dry_run:
            service().database.write(queue.give_up, wanted)
    assert refusal
    conflict = _no_fit(wanted, requests, refusal) if isinstance(refusal, Refused) else refusal
    conflict.extra |= about_wait
    if not dry_run:
        _record(wanted, refusal, conflict)
    raise conflict


def _no_fit(wanted: ClaimRequest, requests: Sequence[ParsedRequest], refused: Refused) -> Conflict:
    number, placed_before, why = refused.unplaced
    hints = next((request.hints for request in requests if request.text == why.request.text), [])
    promised = []
    if why.explanation and wanted.is_plain and not wanted.duration:
        with service().mirror.current() as index:
            promised = hints_on_promises(index, why.request.query)
    reason, explanation = shown_no_fit(why, [*promised, *hints])
    member = wanted.members[number]
    where = f" in the reservation {wanted.from_claim}" if wanted.from_claim else ""
    if placed_before:
        where += f" beside {placed_before} of the other members"
    given = {
        "hosts": member.hosts,
        "avoid_hosts": member.avoid_hosts,
        "allocations": member.allocations,
    }
    if rules := [*why.ruled_out_by, *(rule for rule in given if given[rule])]:
        reason += f" Hosts were ruled out by {' and '.join(rules)}."
    if member.migration and not (member.allow_same_host or member.allocations):
        where += " on another host"
    if refused.is_promised_away:
        until = next((f", until {hint['until']}" for hint in promised if hint["until"]), "")
        where += f", since the room is promised to a reservation, a booking or the queue{until}"
    if refused.gave_way:
        reason += " Claims before it in the queue can use what is free."
    about_time = {"earliest_start": _time(refused.earliest_start)} if wanted.duration else {}
    if refused.earliest_start:
        reason += f" The earliest start at which room is certain is {about_time['earliest_start']}."
    elif wanted.duration and not refused.gave_way:
        reason += " No later start is certain either."
    return Conflict(
        f"Nothing was claimed: members[{number}] ({member.consumer}) does not fit{where}. {reason}",
        "claim.no_fit",
        member=member.consumer,
        member_index=number,
        explanation=explanation,
        **about_time,
    )


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else shown_time(seconds)


def _record(wanted: ClaimRequest, refusal: Refused | OverQuota, error: Conflict) -> None:
    project_id: str | None = wanted.project_id
    if isinstance(refusal, OverQuota):
        project_id, request = refusal.quota.project_id, wanted.members[0].request
    else:
        member, request = wanted.members[refusal.unplaced.member], refusal.unplaced.why.request
        if member.migration:
            movers = service().database.read_autocommit(consumers.find, [member.consumer])
            project_id = next((mover.project_id for mover in movers.values()), project_id)
    query = request.text if request else ""
    service().recorder.record_claim(wanted.uuid, project_id, query, error, current_author.get())
