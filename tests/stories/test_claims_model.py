"""Several projects' claims, moves, reservations and standard writes in any order.

A model that is plainly right predicts each answer, and who holds what after it.
"""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

import pytest

from tests.support.claims import claim, mover, pass_time, reserve
from tests.support.cloud import SHARING, allocation_body, holdings_of, new_uuid
from tests.support.invariants import expect_sound

# By provider and class.
Amounts = Counter[tuple[str, str]]
# Far more than a test takes, so only `pass_time` ends a lease.
TICK = 10_000
VCPUS, POOL = 8, 40
PROJECTS = ("bio", "vision", "web")


def flat(allocations) -> Amounts:
    return Counter(
        {(uuid, name): n for uuid, held in allocations.items() for name, n in held.items()}
    )


def added(parts) -> Amounts:
    return sum(parts, Counter())


@dataclass(eq=False)
class Claim:
    uuid: str
    project: str
    state: str
    ticks_left: int = 0
    promised: Amounts = field(default_factory=Counter)
    moves: dict[str, tuple[str, Amounts, bool]] = field(default_factory=dict)
    """By consumer: its migration, its source, and whether the migration got anything."""
    members: set[str] = field(default_factory=set)

    @property
    def path(self):
        return f"/ext/claims/{self.uuid}"


@dataclass
class Consumer:
    project: str
    held: Amounts
    owner: Claim | None = None
    move: Claim | None = None


class Story:
    """Each step acts through either worker, and with a team's own token where a team may."""

    def __init__(self, workers, rng):
        self.workers, self.rng, self.seen = workers, rng, Counter()
        shared, cloud = [new_uuid()], workers[0]
        self.pool = cloud.add_host(DISK_GB=POOL, traits=[SHARING], aggregates=shared)
        self.hosts = [cloud.add_host(VCPU=VCPUS, aggregates=shared) for _ in range(4)]
        self.capacity = flat(
            {self.pool: {"DISK_GB": POOL}} | {h: {"VCPU": VCPUS} for h in self.hosts}
        )
        self.consumers: dict[str, Consumer] = {}
        self.claims: list[Claim] = []

    @property
    def admin(self):
        return self.rng.choice(self.workers)

    def team(self, project):
        return self.admin.as_user("user", project, roles="placement_team")

    def free(self, heeding=None) -> Amounts:
        promised = added(each.promised for each in (self.claims if heeding is None else heeding))
        return self.capacity - (added(c.held for c in self.consumers.values()) + promised)

    def step(self):
        steps = [self.claim] * 3 + [self.wave, self.draw, self.release, self.confirm] * 2
        others = [self.reserve, self.renew, self.wait, self.write, self.delete, self.trespass]
        self.rng.choice(steps + others)()
        for move in (each for each in self.claims if each.state == "moving"):
            if not any({uuid, m[0]} & self.consumers.keys() for uuid, m in move.moves.items()):
                self.admin.delete(move.path)  # Or else a sweep would end it, at a random time.
                move.state = "released"

    def claim(self):
        self._claim(self.rng.choice(PROJECTS), self.free(), ",DISK_GB:1")

    def reserve(self):
        host, vcpus = self.rng.choice(self.hosts), self.rng.randint(2, VCPUS)
        fits = added(each.promised for each in self.claims)[host, "VCPU"] + vcpus <= VCPUS
        project, place = self.rng.choice(PROJECTS), {host: {"VCPU": vcpus}}
        reply = reserve(self.admin, place, 201 if fits else 409, ttl=2 * TICK, project_id=project)
        if fits:
            self.claims.append(Claim(reply.json["uuid"], project, "held", 2, flat(place)))

    def draw(self):
        if not (room := self._some_claim("held")):
            return
        donors = {u: c for u, c in self.consumers.items() if c.owner is room and not c.move}
        reachable = room.promised & self.free(self.claims[: self.claims.index(room)])
        had = added(donor.held for donor in donors.values())
        if taken := self._claim(room.project, had + reachable, "", from_claim=room.uuid):
            for uuid, donor in donors.items():
                donor.held = flat(self.admin.allocations(uuid))
                if not donor.held:
                    del self.consumers[uuid]
                    room.members.remove(uuid)
            assert added(donor.held for donor in donors.values()) == had - taken
            room.promised -= taken - had
            self.seen["drawn from a lease" if had else "drawn from a reservation"] += 1

    def wave(self):
        settled = [uuid for uuid, each in self.consumers.items() if not each.move]
        if not (uuids := self.rng.sample(settled, min(len(settled), self.rng.randint(1, 3)))):
            return
        members, free = list(map(mover, uuids)), self.free()
        reply = claim(self.admin, *members, status=(201, 409))
        if reply.status == 409:
            assert reply.error_code == "placement.claim.no_fit"
            return
        projects = {self.consumers[uuid].project for uuid in uuids}
        move = Claim(reply.json["uuid"], projects.pop() if len(projects) == 1 else "", "moving")
        self.claims.append(move)
        growth = Counter()
        for member in reply.json["members"]:
            old, target = self.consumers[member["consumer"]], flat(holdings_of(member))
            growth += target - old.held
            move.moves[member["consumer"]] = member["migration"], old.held, bool(old.held - target)
            self._set(
                member["migration"], Consumer(old.project, old.held - target, old.owner, move)
            )
            old.held, old.move = target, move
            self.seen["moved from a claim"] += bool(old.owner)
        assert growth <= free
        self.seen["wave of several projects"] += not move.project

    def confirm(self):
        if not (made := self._some_claim("held", "moving", "expired")) or made.promised:
            return
        if made.moves:
            self.admin.post(f"{made.path}/confirm")
            for uuid, (migration, *_) in made.moves.items():
                if self._is_in(migration, made):
                    del self.consumers[migration]
                if self._is_in(uuid, made):
                    self.consumers[uuid].move = None
            made.state = "confirmed"
        elif self._is_alive(made, "confirm", None):
            made.state = "confirmed"

    def renew(self):
        made = self._some_claim("held", "expired")
        if made and self._is_alive(made, "renew", {"ttl": 3 * TICK}):
            made.ticks_left = 3

    def _is_alive(self, made, verb, body):
        lost = made.members - self.consumers.keys()
        is_alive = made.state == "held" and not (lost and lost == made.members)
        team = self.team(made.project)
        reply = team.post(f"{made.path}/{verb}", body, status=200 if is_alive else 409)
        if is_alive:
            assert {m["consumer"] for m in reply.json["members"] if m.get("lost")} == lost
        return is_alive

    def release(self):
        if not (made := self._some_claim("held", "moving", "confirmed")):
            return
        if made.state != "moving":
            (self.admin if made.moves else self.team(made.project)).delete(made.path, status=204)
            self._end(made, "released")
            return
        left = {u: m for u, m in made.moves.items() if {u, m[0]} & self.consumers.keys()}
        sides = [side for u, (m, _, got) in left.items() for side in ([u, m] if got else [u])]
        can_undo = all(self._is_in(side, made) for side in sides)
        self.admin.delete(made.path, status=204 if can_undo else 409)
        if can_undo:
            for uuid, (migration, source, _) in left.items():
                self.consumers.pop(migration, None)
                self.consumers[uuid].held, self.consumers[uuid].move = source, None
            made.state = "released"
            self.seen["undone"] += 1

    def wait(self):
        pass_time(self.admin.database_url, TICK)
        for made in self.claims:
            made.ticks_left -= 1
            if made.state == "held" and made.ticks_left == 0:
                self._end(made, "expired")

    def write(self):
        uuid, project = self.rng.choice([*self.consumers, new_uuid()]), self.rng.choice(PROJECTS)
        old = self.consumers.get(uuid, Consumer(project, Counter()))
        place = {self.rng.choice(self.hosts): {"VCPU": self.rng.randint(1, 3)}}
        fits = flat(place) - old.held <= self.free()
        body = allocation_body(place, self.admin.consumer_generation(uuid), project_id=old.project)
        self.admin.put(f"/allocations/{uuid}", body, status=204 if fits else 409)
        if fits:
            self.seen["detached"] += bool(old.owner)
            self._set(uuid, Consumer(old.project, flat(place)))

    def delete(self):
        if self.consumers:
            uuid = self.rng.choice(list(self.consumers))
            self.admin.delete(f"/allocations/{uuid}")
            del self.consumers[uuid]

    def trespass(self):
        if made := self._some_claim("held", "moving", "confirmed"):
            other = self.rng.choice([each for each in PROJECTS if each != made.project])
            stranger = self.team(other)
            stranger.get(made.path, status=403)
            stranger.delete(made.path, status=403)
            stranger.post(f"{made.path}/confirm", status=403)
            claim(stranger, "resources=VCPU:1", from_claim=made.uuid, project_id=other, status=403)

    def check(self):
        listed = self.admin.get("/ext/claims?limit=1000").json["claims"]
        assert {c["uuid"]: c["state"] for c in listed} == {c.uuid: c.state for c in self.claims}
        stored = self.admin.get("/ext/consumers?limit=1000").json["consumers"]
        # So all that is held has an owner who can free it: its claim, or else its project.
        assert {c["uuid"]: (c["project_id"], flat(holdings_of(c)), c["claim"]) for c in stored} == {
            uuid: (c.project, c.held, (owner := c.owner or c.move) and owner.uuid)
            for uuid, c in self.consumers.items()
        }
        for shown in (c for c in listed if c["state"] in ("held", "confirmed", "moving")):
            for member in shown["members"]:
                if member["allocations"] and not member.keys() & {"detached", "outcome"}:
                    assert flat(holdings_of(member)) == self.consumers[member["consumer"]].held

        project = self.rng.choice(PROJECTS)
        own = self.team(project).get("/ext/claims?limit=1000").json["claims"]
        assert {c["uuid"] for c in own} == {c.uuid for c in self.claims if c.project == project}
        seen = {member["consumer"] for each in own for member in each["members"]}
        assert {self.consumers[u].project for u in seen & self.consumers.keys()} <= {project}

    def _claim(self, project, room, disk, **fields) -> Amounts:
        count, vcpus, ticks = (self.rng.randint(1, 3) for _ in range(3))
        fits = sum(room[host, "VCPU"] // vcpus for host in self.hosts) >= count
        fits &= not disk or room[self.pool, "DISK_GB"] >= count
        fields |= {"ttl": ticks % 3 * TICK or None, "strategy": self.rng.choice(["pack", "spread"])}
        members = [f"resources=VCPU:{vcpus}{disk}"] * count
        team = self.team(project)
        reply = claim(team, *members, project_id=project, status=201 if fits else 409, **fields)
        if not fits:
            return Counter()
        made = Claim(reply.json["uuid"], project, "held" if fields["ttl"] else "confirmed", ticks)
        self.claims.append(made)
        for member in reply.json["members"]:
            self._set(member["consumer"], Consumer(project, flat(holdings_of(member)), made))
            made.members.add(member["consumer"])
        taken = added(self.consumers[uuid].held for uuid in made.members)
        assert taken <= room
        return taken

    def _set(self, uuid, consumer):
        if consumer.held:
            self.consumers[uuid] = consumer

    def _is_in(self, uuid, move):
        return uuid in self.consumers and self.consumers[uuid].move is move

    def _end(self, made, state):
        made.state, made.promised = state, Counter()
        self.seen[state] += any(each.owner is made for each in self.consumers.values())
        self.consumers = {u: each for u, each in self.consumers.items() if each.owner is not made}

    def _some_claim(self, *states):
        return self.rng.choice([c for c in self.claims if c.state in states][-5:] or [None])


def run(workers, seed, steps):
    story = Story(workers, Random(seed))
    for _ in range(steps):
        story.step()
        story.check()
    expect_sound(workers[0].database_url)
    return +story.seen


def test_nothing_is_overcommitted_leaked_or_reached_by_another_project(sqlite_cloud, start_cloud):
    seen = run([sqlite_cloud, start_cloud(sqlite_cloud.database_url)], seed=0, steps=100)
    assert len(seen) >= 4, seen


@pytest.mark.system
def test_nor_in_a_longer_story_on_any_database(cloud, second_worker):
    seen = run([cloud, second_worker], seed=1, steps=250)
    assert len(seen) >= 6, seen
