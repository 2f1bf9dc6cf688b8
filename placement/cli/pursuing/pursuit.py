"""The one loop that carries out every kind of plan: look, plan, act, and look again."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from placement.cli.pursuing.session import Session
from placement.client import Json
from placement.client.plans import PlanOptions
from placement.errors import listed
from placement.model.facts import Method
from placement.model.plan import Obstacle
from placement.nova.migrating import (
    Fault,
    MoveAttempt,
    MoveState,
    ServiceHost,
    is_busy,
    is_gone,
    server_label,
)
from placement.nova.records import HOST, UNKNOWN
from placement.nova.sync import is_novas_group
from placement.text.spelling import counted

# Nova has its own limit for a migration, which grows with the server's memory.
_SECONDS_FOR_A_WAVE = 6 * 3600
SECONDS_FOR_A_TASK = 120.0
_SECONDS_FOR_THE_BOOKS = 10.0
# Where a filter is unknown here, a large cloud has too many hosts to try each.
_MOST_DESTINATIONS = 8
# Other work goes on, and may undo what is gained. These bounds make a pursuit end all the same.
_MOST_PLANS_FOLLOWED, _MOST_LOOKS, _MOST_WAITS = 4, 10, 2
_METHOD_WORDS = {Method.LIVE: "", Method.COLD: ", cold", Method.EVACUATE: ", by evacuation"}


class Stopped(Exception):
    """The run must end before its goal. The message says why."""


class Blocker(NamedTuple):
    """What stands between Nova and the goal."""

    host: str
    reason: str
    server: str | None = None
    name: str | None = None
    lacks_room: bool = False
    is_busy: bool = False

    def __str__(self) -> str:
        if not self.server:
            return f"{self.host}: {self.reason}"
        return f"{server_label(self.server, self.name)} stays on {self.host}. {self.reason}"


@dataclass
class Goal:
    plan: Callable[[PlanOptions], Json]
    """Makes a plan from how things stand."""
    hosts: Sequence[ServiceHost] = ()
    """Those that must end up disabled and empty."""
    is_drain: bool = False
    """Only a drain's goal is the same after each wave. Other plans are followed while they hold."""
    shortfall: Callable[["Pursuit"], str | None] | None = None
    """For a goal that is not only hosts: what is missing in the end."""


@dataclass
class _ServerHistory:
    """What a pursuit has learnt of one server."""

    tried: set[str] = field(default_factory=set)
    kept: str | None = None
    """Why plans are to leave it where it is."""
    failures: list[MoveAttempt] = field(default_factory=list)
    must_move_cold: bool = False
    was_left_to_nova: bool = False
    skips: int = 0
    waits: int = 0


class Pursuit:
    def __init__(self, session: Session, goal: Goal) -> None:
        self.goal = goal
        self.attempts: list[tuple[Json, MoveAttempt]] = []
        """Each with the plan's entry for it, which is empty if it was found under way."""
        self.moved: list[MoveAttempt] = []
        self.rebooked: set[str] = set()
        self.last_plan: Json = {"moves": [], "stranded": []}
        self._session, self._progress = session, session.progress
        self._client, self._compute = session.client, session.compute
        self._migrator = session.migrator
        self._servers: dict[str, _ServerHistory] = defaultdict(_ServerHistory)
        self._changed: set[str] = set()
        """The hosts to sync before the next plan."""
        self._bars: dict[str, tuple[int, int]] = {}

    @property
    def has_setbacks(self) -> bool:
        """Whether some server stays that a plan wanted to move."""
        return any(each.failures or each.kept for each in self._servers.values())

    def first_plan(self) -> Json:
        """One to show. It moves no consumer that Nova lacks, and evacuates no silent host."""
        while True:
            plan, is_sound = self.plan(), True
            for entry in (each for each in plan["moves"] if not each.get("promised")):
                if entry["name"] is None or entry["method"] == Method.EVACUATE:
                    move = self._move_for(entry, None)
                    if obstacle := self._migrator.obstacle(move, self._compute.server(move.server)):
                        self._servers[move.server].kept, is_sound = obstacle, False
            if is_sound:
                return plan

    def plan(self) -> Json:
        if self._changed:
            self._session.sync(self._changed)
            self._changed.clear()
        kept = [uuid for uuid, each in self._servers.items() if each.kept]
        avoided = {uuid: set(hosts) for uuid, hosts in self._session.refused.items()}
        for uuid, each in self._servers.items():
            avoided.setdefault(uuid, set()).update(each.tried)
        limits: PlanOptions = {
            "keep": [*kept, *(move.server for move in self.moved)],
            "avoid": {uuid: sorted(hosts) for uuid, hosts in avoided.items() if hosts},
            "max_moves": self._moves_left,
        }
        self.last_plan = plan = self.goal.plan(self._session.options | limits)
        for entry in plan["stranded"]:
            # The plan knows only that it was told to keep a server, or to keep it off some hosts.
            if entry["code"] in (Obstacle.KEPT, Obstacle.NO_FIT):
                entry["reason"] = self._reason_from_history(entry["consumer"]) or entry["reason"]
        return plan

    def run(self, plan: Json | None = None) -> list[Blocker]:
        """Returns what Nova shows to be left. The goal's hosts must have been disabled.

        `plan` is one that was agreed to.
        """
        followed, looks = 0, list[list[Blocker]]()
        self.finish_earlier_moves()
        self._changed.update(host.name for host in self.goal.hosts)
        try:
            while True:
                if plan is None or self.goal.is_drain:
                    plan = self.plan()
                if plan["moves"] and followed < _MOST_PLANS_FOLLOWED:
                    followed += self._follow(plan)
                elif not (self._try_fallback(plan) or self.finish_earlier_moves()):
                    left = self._blockers(plan)
                    # What Nova shows may be newer than the plan, unless it showed the same before.
                    is_final = not left or [left] == looks[-1:] or len(looks) >= _MOST_LOOKS
                    if not self._wait_for_tasks(left) and is_final:
                        return left
                    looks.append(left)
                    self._changed.update(host.name for host in self.goal.hosts)
                plan = None
        finally:
            for key in self._bars:
                self._progress.hide(key)

    def finish_earlier_moves(self) -> bool:
        """Wait for moves off the goal's hosts that are under way. Returns whether any were."""
        found = []
        for host in self.goal.hosts:
            for move in self._migrator.unfinished(host.name):
                if self._servers[move.server].waits < _MOST_WAITS:
                    self._servers[move.server].waits += 1
                    found.append((Json(), move))
                    self._report(move, "is already moving")
        self.attempts += found
        self._wait_for(found)
        return bool(found)

    def stranded(self, plan: Json) -> list[Blocker]:
        """What a plan strands, but for leaks and the remains of servers that have left."""
        found = []
        for entry in plan["stranded"]:
            uuid, host = entry["consumer"], self._session.services.host_of(entry["source_host"])
            where, server = host or entry["source_host"]["name"], self._compute.server(uuid)
            if server and not is_gone(server):
                is_unsettled = is_busy(server) or server["status"] in (UNKNOWN, "VERIFY_RESIZE")
                if is_unsettled or not host or server[HOST] == host:
                    left = _blocker(where, entry["reason"], server)
                    found.append(left._replace(lacks_room=entry["code"] == Obstacle.NO_FIT))
            elif any(each["claim"] for each in self._client.consumers(consumer=uuid)):
                found.append(Blocker(where, "It is a claim's, so Nova cannot move it.", uuid))
        return found

    @property
    def _moves_left(self) -> int | None:
        most = self._session.options.get("max_moves")
        return None if most is None else max(0, most - len(self.moved))

    def _follow(self, plan: Json) -> bool:
        """Returns whether the whole plan was followed."""
        self._count_moves(plan)
        for _, wave in itertools.groupby(plan["moves"], lambda entry: entry["wave"]):
            if not self._run_wave(list(wave)) or self.goal.is_drain:
                return False
        return True

    def _run_wave(self, wave: Sequence[Json]) -> bool:
        """Returns whether all have moved. For an entry whose `host` is None, Nova chooses."""
        if booked := [entry for entry in wave if entry.get("promised")]:
            # Nothing runs there yet, so Nova has no part in it.
            self._client.start_wave({"moves": booked}, booked[0]["wave"])
            self.rebooked.update(entry["consumer"] for entry in booked)
            wave = [entry for entry in wave if not entry.get("promised")]
        begun, before = [], len(self.moved)
        self._session.on_wait()
        for entry in wave:
            if self._session.reason_to_stop():
                break
            move = self._move_for(entry, entry["host"])
            if entry["host"] and not move.destination:  # It is another scheduler's host.
                self._session.refused[move.server].add(entry["host"]["uuid"])
                continue
            begun.append((entry, move))
            self.attempts.append((entry, move))
            self._migrator.start(move)
            self._learn_from(entry, move)
        self._wait_for(begun)
        if reason := self._session.reason_to_stop():
            raise Stopped(reason)
        return len(self.moved) - before == len(wave)

    def _move_for(self, entry: Json, provider: Json | None) -> MoveAttempt:
        services, uuid = self._session.services, entry["consumer"]
        method = Method.COLD if self._servers[uuid].must_move_cold else Method(entry["method"])
        destination = services.destination(provider) if provider else None
        return MoveAttempt(
            uuid, entry["name"], services.host_of(entry["source_host"]), destination, method
        )

    def _wait_for(self, attempts: Sequence[tuple[Json, MoveAttempt]]) -> None:
        def have_ended() -> bool:
            for entry, move in attempts:
                if move.state is MoveState.UNDER_WAY:
                    self._migrator.follow(move)
                    if move.state is not MoveState.UNDER_WAY:
                        self._learn_from(entry, move)
            return all(move.state is not MoveState.UNDER_WAY for _, move in attempts)

        if not self._session.wait_until(have_ended, _SECONDS_FOR_A_WAVE):
            raise Stopped(f"A wave has taken over {_SECONDS_FOR_A_WAVE // 3600} hours.")
        # Nova marks a migration as ended before it frees what that held.
        held = [move.migration for _, move in attempts if move.migration]

        def are_freed() -> bool:
            while held and not self._client.get(f"/allocations/{held[-1]}")["allocations"]:
                held.pop()
            return not held

        self._session.wait_until(are_freed, _SECONDS_FOR_THE_BOOKS)

    def _learn_from(self, entry: Json, move: MoveAttempt) -> None:
        """Called whenever a move has changed its state."""
        session, known = self._session, self._servers[move.server]
        # A move that goes as planned changes nothing that a sync of its destination would find.
        went_well = entry and move.state in (MoveState.UNDER_WAY, MoveState.MOVED)
        is_routine = went_well and move.method is not Method.EVACUATE
        self._changed.update(filter(None, (move.source, None if is_routine else move.destination)))
        if move.state in (MoveState.MOVED, MoveState.DELETED):
            del self._servers[move.server]
            session.refused.pop(move.server, None)
        if move.state is MoveState.MOVED:
            self.moved.append(move)
            session.harmed_in_a_row = 0
        elif move.state is MoveState.SKIPPED:
            known.skips += 1
            if known.skips > 1:  # The first time, a sync may tell the next plan better.
                known.kept = move.reason
        elif move.state is MoveState.FAILED and entry:
            session.failures += 1
            session.harmed_in_a_row += move.is_harmed
            known.failures.append(move)
            if entry["host"]:
                known.tried.add(entry["host"]["uuid"])
                if move.fault is Fault.REFUSED:
                    session.refused[move.server].add(entry["host"]["uuid"])
            is_spent = not entry["host"] or len(known.tried) >= _MOST_DESTINATIONS
            if is_spent or move.is_harmed or move.fault in (Fault.SERVER, Fault.ABORTED):
                known.kept = self._reason_from_history(move.server)
        self._report(move)

    def _try_fallback(self, plan: Json) -> bool:
        """For one server that has no destination left. Returns whether there is another way."""
        if not self.goal.hosts or self._moves_left == 0:
            return False
        stranded = {entry["consumer"]: entry for entry in plan["stranded"]}
        for uuid, known in list(self._servers.items()):
            if not known.failures or not (server := self._compute.server(uuid)):
                continue
            last = known.failures[-1]
            if last.is_harmed or last.fault is Fault.ABORTED:
                continue
            is_open = last.fault is not Fault.SERVER and not known.was_left_to_nova
            if is_open and uuid in stranded and self._nova_may_choose(server):
                known.was_left_to_nova, known.kept = True, None
                # One at a time, as Nova's check of a group does not see another move in flight.
                self._run_wave([{**stranded[uuid], "host": None, "method": last.method}])
                return True
            is_live = last.method is Method.LIVE and server["status"] == "ACTIVE"
            if is_live and self._session.may_restart and not known.must_move_cold:
                # A host that refuses a live move may take a cold one.
                self._servers[uuid] = _ServerHistory(failures=known.failures, must_move_cold=True)
                self._session.refused.pop(uuid, None)
                return True
        return False

    def _nova_may_choose(self, server: Json) -> bool:
        """Only where Nova would keep all that a plan keeps."""
        options = self._session.options
        if not self.goal.is_drain or options.get("to") or options.get("lossless"):
            return False
        for consumer in self._client.consumers(consumer=server["id"]):
            group = consumer["rules"]["group"]
            if consumer["rules"]["pinned"] or (group and not is_novas_group(group["name"])):
                return False
        if len({each.get("zone") for each in self._session.services.known.values()}) == 1:
            return True
        # Nova holds a server to its zone only if it is pinned, and the zone is an aggregate's.
        zones = {each["availability_zone"] for each in self._compute.aggregates()} - {None}
        return server.get("pinned_availability_zone") in zones

    def _blockers(self, plan: Json) -> list[Blocker]:
        left = {each.server: each for each in self.stranded(plan)}
        unplanned = "It cannot be moved with the rest of its host."
        if self.goal.is_drain:
            unplanned = "It holds nothing there. `placement audit --nova --fix` mends that."
        flaws = []
        for host in self.goal.hosts:
            for server in self._migrator.servers_on(host):
                reason = self._reason_from_history(server["id"]) or unplanned
                left.setdefault(server["id"], _blocker(host.name, reason, server))
            for _, server in self._migrator.open_migrations(host.name):
                reason = "Its move from there has to be confirmed, or to end."
                left.setdefault(server["id"], _blocker(host.name, reason, server))
            service = None if host.flaw else self._session.services.look(host.name)
            if not service or service["status"] != "disabled":
                lack = (
                    "It has been enabled again." if service else "Nova does not show its service."
                )
                flaws.append(Blocker(host.name, host.flaw or lack))
        return [*left.values(), *flaws]

    def _wait_for_tasks(self, left: Sequence[Blocker]) -> bool:
        """Such as a boot or a snapshot. Returns whether there were any to wait for."""
        services = self._session.services.known
        busy = {
            each.server: each.name or each.server
            for each in left
            if each.server and each.is_busy and self._servers[each.server].waits < _MOST_WAITS
            if services.get(each.host, {}).get("state") == "up"
        }
        if not busy:
            return False
        self._progress.event(
            "waiting", f"Waiting for Nova to finish with {listed(list(busy.values()))}."
        )

        def have_settled() -> bool:
            for uuid in list(busy):
                if not ((server := self._compute.server(uuid)) and is_busy(server)):
                    del busy[uuid]
                    known = self._servers[uuid]
                    known.waits += 1
                    if not known.failures:
                        known.kept, known.skips = None, 0
            return not busy

        self._session.wait_until(have_settled, SECONDS_FOR_A_TASK)
        for uuid in busy:
            self._servers[uuid].waits = _MOST_WAITS
        return True

    def _reason_from_history(self, server: str) -> str | None:
        known = self._servers[server]
        if not known.failures:
            return known.kept
        last = known.failures[-1]
        reason = f"{counted(len(known.failures), 'attempt')} failed. {last.reason}"
        if last.is_harmed or last.fault is Fault.ABORTED:
            return reason
        if last.method is Method.LIVE and not self._session.may_restart:
            return (
                f"{reason} Mend that and run this again, or give --allow-downtime to move it cold."
            )
        return f"{reason} Mend that, and run this again."

    def _report(self, move: MoveAttempt, doing: str = "is moving") -> None:
        to = move.destination or "a host of Nova's choice"
        news = {
            MoveState.UNDER_WAY: f"{doing} from {move.source} to {to}{_METHOD_WORDS[move.method]}.",
            MoveState.MOVED: f"is on {to}.",
            MoveState.FAILED: f"did not move to {to}. {move.reason}",
            MoveState.SKIPPED: f"is not moved now. {move.reason}",
            MoveState.DELETED: "was deleted while it moved.",
        }[move.state]
        self._progress.event(
            move.state,
            f"{move.label} {news}",
            server=move.server,
            name=move.name,
            host=move.source,
            destination=move.destination,
            method=move.method,
            reason=move.reason,
        )
        if move.state is MoveState.UNDER_WAY:
            self._progress.show(move.server, f"  {move.name} to {to}")
        else:
            self._progress.hide(move.server)
        if move.state is MoveState.MOVED and move.source in self._bars:
            done, total = self._bars[move.source]
            self._show_bar(move.source, done + 1, total)

    def _count_moves(self, plan: Json) -> None:
        host_of = self._session.services.host_of
        moves = (entry for entry in plan["moves"] if not entry.get("promised"))
        for host, count in Counter(host_of(entry["source_host"]) for entry in moves).items():
            if host:
                done, _ = self._bars.get(host, (0, 0))
                self._show_bar(host, done, done + count)

    def _show_bar(self, host: str, done: int, total: int) -> None:
        self._bars[host] = done, total
        if done < total:
            self._progress.show(host, f"{host}: moving servers", done, total)
        else:
            self._progress.hide(host)


def _blocker(host: str, reason: str, server: Json) -> Blocker:
    return Blocker(host, reason, server["id"], server.get("name"), is_busy=is_busy(server))
