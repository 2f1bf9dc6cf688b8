"""Taking hosts through maintenance in turn: the loop around a drain, with no rule of its own."""

import contextlib
import re
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from placement.cli.display import Failure
from placement.cli.pursuing.carrying_out import report_under_way
from placement.cli.pursuing.program import Program
from placement.cli.pursuing.pursuit import Blocker, Goal, Pursuit, Stopped
from placement.cli.pursuing.session import Session
from placement.client import Client, Error, Json, Refusal
from placement.client.plans import PlanOptions
from placement.errors import listed
from placement.model.roll import LEASE_SECONDS, LONGEST_REASON, OUT, HostState, RollState
from placement.model.selection import MOST_SELECTED
from placement.nova.compute import NovaError
from placement.nova.migrating import ServiceHost, backoff, disabled_reason
from placement.text.spelling import counted

_RENEWALS_PER_LEASE = 10
_ROLL_IN_REASON = re.compile(r"`placement roll --name (.+)`")
# Nova reads all its services to show one, so a host that is rebooting is not asked after often.
_LONGEST_PAUSE_FOR_A_HEARTBEAT = 5.0


class OutageLimits(NamedTuple):
    """How many hosts may be out."""

    at_once: int
    most: Mapping[str, int]
    """By kind of aggregate."""
    groups: Mapping[str, Sequence[tuple[str, str]]]
    """By host, the kind and the name of each aggregate that counts."""

    def choose(self, waiting: Iterable[ServiceHost], out: Sequence[str]) -> list[ServiceHost]:
        """The first of those waiting that may go out beside the others."""
        chosen: list[ServiceHost] = []
        taken = Counter(group for name in out for group in self.groups.get(name, ()))
        for host in waiting:
            if len(out) + len(chosen) >= self.at_once:
                break
            groups = self.groups.get(host.name, ())
            if all(taken[kind, name] < self.most[kind] for kind, name in groups):
                chosen.append(host)
                taken.update(groups)
        return chosen


class Maintenance(NamedTuple):
    words: Sequence[str]
    timeout: float
    return_timeout: float


class RollRecord:
    """A roll's progress in the service, and the lease under which only this run writes it."""

    def __init__(self, client: Client, name: str) -> None:
        self.name, self._client, self._runner = name, client, str(uuid4())
        self._lost: Refusal | None = None
        self._ended = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def start(self, run_by: str, hosts: Sequence[ServiceHost]) -> Json:
        """A runner that was killed is waited out. One that shows a sign of life is not."""
        named = [{"name": host.name, "uuid": host.providers[0]["uuid"]} for host in hosts]
        heard_at = None
        while True:
            try:
                roll = self._client.start_roll(self.name, self._runner, run_by, named)
            except Refusal as refusal:
                if refusal.code != "placement.roll.running":
                    raise
                last = self._client.roll(self.name)["updated_at"]
                if heard_at not in (None, last):
                    raise Failure(refusal.message) from None
                heard_at = last
                time.sleep(LEASE_SECONDS / _RENEWALS_PER_LEASE / 2)
            else:
                self._renewer.start()
                return roll

    @property
    def is_lost(self) -> bool:
        return bool(self._lost)

    def expect_held(self) -> None:
        if self._lost:
            raise self._lost

    def set(self, host: str, state: HostState, moves: int, reason: str | None) -> None:
        change = {"state": state, "moves": moves, "reason": reason and reason[:LONGEST_REASON]}
        self._client.record_roll(self.name, self._runner, hosts={host: change})

    def end(self, reason_for_stop: str | None) -> None:
        self._ended.set()
        self._client.retries = 1  # If this fails the lease lapses, which tells the same.
        self._renewer.join(LEASE_SECONDS)
        outcome: Json = {"state": RollState.FINISHED}
        if reason_for_stop:
            outcome = {"state": RollState.STOPPED, "reason": reason_for_stop[:LONGEST_REASON]}
        with contextlib.suppress(Error):
            self._client.record_roll(self.name, self._runner, **outcome)

    def _keep_renewing(self) -> None:
        while not self._ended.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
            try:
                self._client.record_roll(self.name, self._runner)
            except Refusal as refusal:
                if refusal.status in (404, 409):
                    self._lost = refusal
                    return
            except Error:
                continue


@dataclass(eq=False)
class _Turn:
    """One host's way through the roll."""

    host: ServiceHost
    state: HostState
    moves: int
    reason: str | None = None
    program: Program | None = None
    last_heartbeat: str | None = None
    return_by: float | None = None
    """Set while its heartbeat is waited for."""
    next_look: float = 0.0
    waits: Iterator[float] = field(default_factory=lambda: backoff(_LONGEST_PAUSE_FOR_A_HEARTBEAT))


def reason_to_pass_over(roll: str | None, host: ServiceHost, service: Json | None) -> str | None:
    if host.flaw or not service:
        return host.flaw or "Nova does not show its service."
    # The other roll would enable it in the middle of this one's program.
    if (other := _ROLL_IN_REASON.search(service.get("disabled_reason") or "")) and other[1] != roll:
        return f"The roll {other[1]} has it out. Finish that, or use `placement enable --nova`."
    return "It is down." if service.get("state") != "up" else None


def preferring(done: Sequence[ServiceHost]) -> PlanOptions:
    """Hosts that are done go by name, since maintenance may have given one a new provider."""
    names = [each["name"] for host in done[-MOST_SELECTED:] for each in host.providers]
    return {"prefer": {"hosts": names[-MOST_SELECTED:]} if names else None}


def _summary_of(left: Sequence[Blocker]) -> str:
    more = f" And {len(left) - 3:,} more: `placement drain` lists them." if len(left) > 3 else ""
    return " ".join(str(each) if each.server else each.reason for each in left[:3]) + more


class Roller:
    def __init__(
        self,
        session: Session,
        record: RollRecord,
        maintenance: Maintenance,
        bounds: OutageLimits,
        hosts: Sequence[tuple[ServiceHost, Json]],
    ) -> None:
        """Each host comes with what the service has recorded of it."""
        self._session, self._progress = session, session.progress
        self._record, self._maintenance, self._bounds = record, maintenance, bounds
        self._reason = disabled_reason(f"roll --name {record.name}")
        turns = [_Turn(host, HostState(stored["state"]), stored["moves"]) for host, stored in hosts]
        self._turns = {turn.host.name: turn for turn in turns}
        self._waiting = {t.host.name: t.host for t in turns if t.state is HostState.PENDING}
        self._out = [turn for turn in turns if turn.state in OUT]
        self._done = [turn.host for turn in turns if turn.state is HostState.DONE]
        self._to_retry: list[ServiceHost] = []
        self._is_second_try = self._waits_for_room = False
        self._pursuit: Pursuit | None = None
        self._stop: str | None = None
        session.on_wait = self._poll_maintenance

    def run(self) -> bool:
        """Returns whether every host is done."""
        try:
            with self._progress.showing():
                self._show_total()
                self._resume()
                self._take_turns()
        except BaseException as error:
            said = error.message if isinstance(error, Error) else str(error)
            is_failure = isinstance(error, Error | NovaError)
            self._stop = self._stop or (said if is_failure else "It was interrupted.")
            if is_failure:
                self._let_programs_end()
            raise
        finally:
            for turn in self._out:
                if turn.program:
                    turn.program.end()
            self._record.end(self._stop)
            self._sum_up()
        return len(self._done) == len(self._turns)

    def _let_programs_end(self) -> None:
        """An outage of Nova or of the service is no reason to cut a host's maintenance short."""
        for turn in self._out:
            if turn.program and not self._record.is_lost:
                while not turn.program.has_ended():
                    time.sleep(0.1)
                failure, turn.program = turn.program.failure, None
                with contextlib.suppress(Error):
                    self._set(turn, HostState.FAILED if failure else HostState.RETURNING, failure)

    def _resume(self) -> None:
        """Take up the hosts that an earlier run left out."""
        again = []
        for turn in list(self._out):
            service = self._session.services.look(turn.host.name)
            if not service or service["forced_down"]:
                self._pass_over(turn, "It has been forced down, or Nova no longer has it.")
            elif turn.state is HostState.RETURNING:
                self._await_heartbeat(turn)
            else:
                again.append(turn)
        if again:
            self._empty(again)

    def _take_turns(self) -> None:
        waits = backoff(0.5)
        while True:
            self._poll_maintenance()
            if turns := self._next_turns():
                self._empty(turns)
                waits = backoff(0.5)
            elif any(turn.program or turn.return_by for turn in self._out):
                time.sleep(next(waits))
            elif self._stop or not (self._waiting or self._to_retry):
                return
            elif not self._waiting:
                # By now the free room is in one piece, and a migration that broke off may succeed.
                self._waiting = {host.name: host for host in self._to_retry}
                self._to_retry, self._is_second_try = [], True

    def _next_turns(self) -> list[_Turn]:
        """Hosts that may go out now, and that a plan can empty, so that none is left half empty."""
        if self._stop or (self._waits_for_room and self._out):
            return []
        out = [turn.host.name for turn in self._out]
        turns = []
        for host in self._bounds.choose(self._waiting.values(), out):
            service = None if host.flaw else self._session.services.look(host.name)
            if reason := reason_to_pass_over(self._record.name, host, service):
                self._pass_over(self._turns[host.name], reason)
            else:
                turns.append(self._turns[host.name])
        if turns:
            self._session.sync([turn.host.name for turn in turns])
        while turns:
            trial = self._pursuit_of(turns)
            left = [each for each in trial.stranded(trial.plan()) if not each.is_busy]
            if not left:
                break
            blocked = next((each for each in left if not each.lacks_room), None)
            if blocked:
                name = blocked.host
            else:  # The last of those that lack room gives way, and the rest are tried again.
                short = {each.host for each in left}
                name = [turn.host.name for turn in turns if turn.host.name in short][-1]
            turns.remove(turn := self._turns[name])
            if blocked or not (turns or self._out):
                own = [each for each in left if each.host == name]
                self._pass_over(turn, _summary_of(own), may_retry=True)
            else:
                self._waits_for_room = True
        return turns

    def _pursuit_of(self, turns: Sequence[_Turn]) -> Pursuit:
        session, hosts = self._session, [turn.host for turn in turns]
        drained = {"hosts": [provider["uuid"] for host in hosts for provider in host.providers]}

        def plan(options: PlanOptions) -> Json:
            return session.client.drain(drained, **options | preferring(self._done))

        return Pursuit(session, Goal(plan, hosts, is_drain=True))

    def _empty(self, turns: Sequence[_Turn]) -> None:
        for turn in turns:
            if turn not in self._out:
                del self._waiting[turn.host.name]
                self._out.append(turn)
                self._set(turn, HostState.EMPTYING)
            self._event(turn, HostState.EMPTYING, "is being emptied.")
            self._session.disable(turn.host, self._reason)
        self._pursuit = pursuit = self._pursuit_of(turns)
        try:
            left = pursuit.run()
        except Stopped as stop:
            self._stop, left = self._stop or str(stop), []
        moves = Counter(move.source for move in pursuit.moved)
        for turn in turns:
            turn.moves += moves[turn.host.name]
            own = [each for each in left if each.host == turn.host.name]
            if own and turn.state is HostState.EMPTYING:
                self._session.enable(turn.host, self._reason)
                self._pass_over(turn, _summary_of(own), may_retry=True)
            elif own:  # Its program has been run in part, so it must not go back into use.
                self._fail(turn, HostState.FAILED, _summary_of(own))
            elif self._stop:
                self._set(turn, turn.state)
            else:
                self._start_program(turn)

    def _start_program(self, turn: _Turn) -> None:
        name, (words, timeout, _) = turn.host.name, self._maintenance
        self._set(turn, HostState.RUNNING)
        self._event(turn, turn.state, "is empty, and its program runs.")
        self._progress.show(name, f"{name}: its program runs")
        turn.program = Program(
            [*words, name], timeout, lambda line: self._progress.output(name, line)
        )

    def _poll_maintenance(self) -> None:
        """Look after the hosts that are in maintenance. Others may be being emptied."""
        self._record.expect_held()
        for turn in list(self._out):
            if turn.program and turn.program.has_ended():
                failure, turn.program = turn.program.failure, None
                if failure:
                    self._fail(turn, HostState.FAILED, failure)
                else:
                    self._set(turn, HostState.RETURNING)
                    self._await_heartbeat(turn)
            elif turn.return_by and time.monotonic() >= turn.next_look:
                self._look_for_heartbeat(turn, turn.return_by)

    def _await_heartbeat(self, turn: _Turn) -> None:
        """A heartbeat changes the service's `updated_at`, so no two clocks need be compared."""
        name = turn.host.name
        turn.last_heartbeat = (self._session.services.look(name) or {}).get("updated_at")
        turn.return_by = time.monotonic() + self._maintenance.return_timeout
        self._event(turn, turn.state, "is waited for, until it sends a heartbeat.")
        self._progress.show(name, f"{name}: waiting for its heartbeat")

    def _look_for_heartbeat(self, turn: _Turn, deadline: float) -> None:
        service = self._session.services.look(turn.host.name)
        if service and service["state"] == "up" and service["updated_at"] != turn.last_heartbeat:
            is_enabled = (
                self._session.enable(turn.host, self._reason) or service["status"] == "enabled"
            )
            self._leave(
                turn, HostState.DONE, None if is_enabled else "It stays disabled, as it was."
            )
            self._done.append(turn.host)
            self._event(turn, turn.state, f"is done. {turn.reason or ''}".strip())
            self._show_total()
        elif time.monotonic() > deadline:
            seconds = self._maintenance.return_timeout
            self._fail(
                turn, turn.state, f"It sent no heartbeat in {seconds:g} s: see --return-timeout."
            )
        turn.next_look = time.monotonic() + next(turn.waits)

    def _pass_over(self, turn: _Turn, reason: str, *, may_retry: bool = False) -> None:
        self._leave(turn, HostState.PASSED_OVER, reason)
        if may_retry and not self._is_second_try:
            self._to_retry.append(turn.host)
            self._event(turn, "postponed", f"is put off until the end. {reason}")
        else:
            self._event(turn, turn.state, f"is passed over. {reason}")
        self._show_total()

    def _leave(self, turn: _Turn, state: HostState, reason: str | None) -> None:
        self._set(turn, state, reason)
        self._waiting.pop(turn.host.name, None)
        if turn in self._out:
            self._out.remove(turn)
            self._waits_for_room = False
        turn.return_by = None
        self._progress.hide(turn.host.name)

    def _fail(self, turn: _Turn, state: HostState, reason: str) -> None:
        turn.return_by, self._stop = None, self._stop or f"{turn.host.name}: {reason}"
        self._set(turn, state, reason)
        self._event(turn, "host_failed", f"stays disabled. {reason}")
        self._progress.hide(turn.host.name)

    def _set(self, turn: _Turn, state: HostState, reason: str | None = None) -> None:
        self._record.set(turn.host.name, state, turn.moves, reason)
        turn.state, turn.reason = state, reason

    def _event(self, turn: _Turn, kind: str, news: str) -> None:
        name = turn.host.name
        self._progress.event(kind, f"{name} {news}", host=name, reason=turn.reason)

    def _show_total(self) -> None:
        total = len(self._done) + len(self._waiting) + len(self._out) + len(self._to_retry)
        self._progress.show("", f"Roll {self._record.name}", len(self._done), total)

    def _sum_up(self) -> None:
        if self._pursuit:
            report_under_way(self._session, self._pursuit)
        passed = [name for name, turn in self._turns.items() if turn.state is HostState.PASSED_OVER]
        out = [turn.host.name for turn in self._out]
        summary = [f"{len(self._done):,} of {counted(len(self._turns), 'host')} done."]
        if passed:
            summary.append(f"Passed over: {listed(passed, 50)}.")
        if out:
            summary.append(f"Still disabled: {listed(out, 50)}.")
        if self._stop:
            summary.append(f"The roll has stopped. {self._stop}")
        if self._stop or passed:
            summary.append("The same command goes on from here.")
        self._progress.event(
            RollState.STOPPED if self._stop else RollState.FINISHED,
            " ".join(summary),
            done=len(self._done),
            passed_over=passed,
            out=out,
            reason=self._stop,
        )
