"""Claims, expiry and standard writes in any order, against a model that is plainly right."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from typing import Any

import pytest

from tests.support.claims import claim, mover, pass_time, path_of
from tests.support.cloud import SHARING, allocation_body, holdings_of, new_uuid
from tests.support.services import LocalCloud

# By provider and class.
Amounts = Counter[tuple[str, str]]
# Far more than a test takes, so only `pass_time` ends a lease.
TICK = 10_000
VCPUS, POOL = 8, 16


def flat(allocations: dict[str, dict[str, int]]) -> Amounts:
    return Counter(
        {(uuid, name): n for uuid in allocations for name, n in allocations[uuid].items()}
    )


@dataclass(eq=False)
class Claim:
    path: str
    state: str
    ticks_left: int = 0
    moved: tuple[str, str, Amounts] | None = None
    """The consumer, its migration, and its source."""
    needs: list[str] = field(default_factory=list)
    """The consumers that it must still own for its move to be undone."""
    earlier: "Claim | None" = None
    """The claim that owned the consumer before its move."""


class Story:
    """Each step acts through either worker, and predicts the answer."""

    def __init__(self, workers: list[LocalCloud], rng: Random) -> None:
        self.workers, self.rng, self.seen = workers, rng, Counter[str]()
        shared, cloud = [new_uuid()], workers[0]
        self.pool = cloud.add_host(DISK_GB=POOL, traits=[SHARING], aggregates=shared)
        self.hosts = [cloud.add_host(VCPU=VCPUS, aggregates=shared) for _ in range(3)]
        self.capacity = Counter({(self.pool, "DISK_GB"): POOL})
        self.capacity.update({(host, "VCPU"): VCPUS for host in self.hosts})
        self.held: dict[str, Amounts] = {}
        self.owners: dict[str, Claim] = {}
        self.claims: list[Claim] = []

    @property
    def cloud(self) -> LocalCloud:
        return self.rng.choice(self.workers)

    @property
    def free(self) -> Amounts:
        return self.capacity - sum(self.held.values(), Counter())

    def step(self) -> None:
        steps = [self.claim] * 3 + [self.take_over, self.move, self.release] * 2
        self.rng.choice([*steps, self.confirm, self.renew, self.wait, self.write, self.delete])()
        self._end_deserted_moves()

    def claim(self) -> None:
        self._claim(self.free)

    def take_over(self) -> None:
        if reservation := self._some_claim("held"):
            donors = self._owned_by(reservation)
            reserved = sum((self.held[donor] for donor in donors), Counter())
            if taken := self._claim(reserved, from_claim=reservation.path.rpartition("/")[2]):
                for donor in donors:
                    self._set(donor, flat(self.cloud.allocations(donor)), reservation)
                assert sum((self.held.get(d, Counter()) for d in donors), taken) == reserved
                self.seen["take over"] += 1

    def move(self) -> None:
        if not self.held:
            return
        consumer, vcpus, stay = (
            self.rng.choice(list(self.held)),
            self.rng.randint(1, 4),
            self._coin(),
        )
        source, owner = self.held[consumer], self.owners.get(consumer)
        room = self.free + source
        hosts = [host for host in self.hosts if stay or (host, "VCPU") not in source]
        stays_on_pool = stay or any(name == "VCPU" for _, name in source)
        fits = stays_on_pool and self._places(room, hosts, vcpus) > 0
        fits &= not (owner and owner.state == "moving")
        member = mover(consumer, query=f"resources=VCPU:{vcpus},DISK_GB:1", allow_same_host=stay)
        reply = claim(self.cloud, member, status=201 if fits else 409)
        if fits:
            made = Claim(path_of(reply), "moving", moved=(consumer, member["migration"], source))
            target = self._expect_place(reply.json["members"][0], vcpus, hosts)
            self._set(consumer, target, made)
            self._set(member["migration"], source - target, made)
            made.needs, made.earlier = self._owned_by(made), owner
            self.claims.append(made)

    def confirm(self) -> None:
        if made := self._some_claim("held", "moving", "confirmed", "expired"):
            self.cloud.post(f"{made.path}/confirm", status=409 if made.state == "expired" else 200)
            if made.moved and self.owners.get(made.moved[1]) is made:
                self._set(made.moved[1], Counter())
            made.state = "expired" if made.state == "expired" else "confirmed"

    def renew(self) -> None:
        if made := self._some_claim("held", "expired"):
            status = 200 if made.state == "held" else 409
            self.cloud.post(f"{made.path}/renew", {"ttl": 3 * TICK}, status=status)
            made.ticks_left = 3

    def release(self) -> None:
        if not (made := self._some_claim("held", "moving", "confirmed")):
            return
        if made.state == "moving" and any(self.owners.get(c) is not made for c in made.needs):
            self.cloud.delete(made.path, status=409)
            return
        self.cloud.delete(made.path, status=204)
        undone = made.moved if made.state == "moving" else None
        self._end(made, "released")
        if undone:
            home = made.earlier
            state = home.state if home else "released"
            source = Counter() if state == "expired" else undone[2]
            self._set(undone[0], source, None if state == "released" else home)
            self.seen["revert"] += 1

    def wait(self) -> None:
        pass_time(self.cloud.database_url, TICK)
        for made in self.claims:
            made.ticks_left -= 1
            if made.state == "held" and made.ticks_left == 0:
                self.seen["expiry"] += bool(self._owned_by(made))
                self._end(made, "expired")

    def write(self) -> None:
        consumer = self.rng.choice([*self.held, new_uuid()])
        allocations = {self.rng.choice(self.hosts): {"VCPU": self.rng.randint(1, 3)}}
        fits = flat(allocations) <= self.free + self.held.get(consumer, Counter())
        body = allocation_body(allocations, self.cloud.consumer_generation(consumer))
        self.cloud.put(f"/allocations/{consumer}", body, status=204 if fits else 409)
        if fits:
            self.seen["detach"] += consumer in self.owners
            self._set(consumer, flat(allocations))

    def delete(self) -> None:
        if self.held:
            consumer = self.rng.choice(list(self.held))
            self.cloud.delete(f"/allocations/{consumer}")
            self._set(consumer, Counter())

    def _end_deserted_moves(self) -> None:
        """Some have ended by themselves, and a sweep would find the others at a random time."""
        for made in self.claims:
            if made.state == "moving" and not self.held.keys() & made.moved[:2]:
                self.cloud.delete(made.path, status=204)
                made.state = "released"

    def check(self) -> None:
        stored: dict[str, Amounts] = {}
        for uuid, name in self.capacity:
            shown = self.cloud.get(f"/resource_providers/{uuid}/allocations").json["allocations"]
            for consumer, allocation in shown.items():
                stored.setdefault(consumer, Counter())[uuid, name] = allocation["resources"][name]
            used = sum(amounts[uuid, name] for amounts in stored.values())
            assert self.cloud.usages(uuid) == {name: used}
            assert used <= self.capacity[uuid, name]
        assert stored == self.held
        listed = self.cloud.get("/ext/claims?limit=1000").json["claims"]
        assert [shown["state"] for shown in reversed(listed)] == [c.state for c in self.claims]

    def _claim(self, room: Amounts, **fields: Any) -> Amounts:
        count, vcpus, ticks = (self.rng.randint(1, 3) for _ in range(3))
        fits = self._places(room, self.hosts, vcpus) >= count
        fields |= {
            "ttl": ticks % 3 * TICK or None,
            "strategy": "pack" if self._coin() else "spread",
        }
        members = [f"resources=VCPU:{vcpus},DISK_GB:1"] * count
        reply = claim(self.cloud, *members, status=201 if fits else 409, **fields)
        self.seen["no fit"] += not fits
        taken: Amounts = Counter()
        if fits:
            made = Claim(path_of(reply), "held" if fields["ttl"] else "confirmed", ticks)
            self.claims.append(made)
            for member in reply.json["members"]:
                self._set(member["consumer"], self._expect_place(member, vcpus, self.hosts), made)
                taken += self.held[member["consumer"]]
        return taken

    def _places(self, room: Amounts, hosts: list[str], vcpus: int) -> int:
        return min(room[self.pool, "DISK_GB"], sum(room[host, "VCPU"] // vcpus for host in hosts))

    def _expect_place(self, member: dict[str, Any], vcpus: int, hosts: list[str]) -> Amounts:
        host = member["host"]["uuid"]
        assert host in hosts
        assert holdings_of(member) == {host: {"VCPU": vcpus}, self.pool: {"DISK_GB": 1}}
        return flat(holdings_of(member))

    def _set(self, consumer: str, amounts: Amounts, owner: Claim | None = None) -> None:
        self.held.pop(consumer, None)
        self.owners.pop(consumer, None)
        if amounts:
            self.held[consumer] = amounts
        if amounts and owner:
            self.owners[consumer] = owner

    def _end(self, made: Claim, state: str) -> None:
        made.state = state
        for consumer in self._owned_by(made):
            self._set(consumer, Counter())

    def _owned_by(self, made: Claim) -> list[str]:
        return [consumer for consumer, owner in self.owners.items() if owner is made]

    def _some_claim(self, *states: str) -> Claim | None:
        return self.rng.choice([c for c in self.claims if c.state in states][-4:] or [None])

    def _coin(self) -> bool:
        return self.rng.random() < 0.5


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 150), *(pytest.param(n, 400, marks=pytest.mark.system) for n in (1, 2))]
)
def test_nothing_is_overcommitted_leaked_or_freed_from_under_its_owner(
    cloud: LocalCloud, second_worker: LocalCloud, seed: int, steps: int
) -> None:
    story = Story([cloud, second_worker], Random(seed))

    for number in range(steps):
        story.step()
        if number % 7 == 0:  # Not every step: a check would always be the one to reap.
            story.check()

    story.check()
    assert len(+story.seen) >= 4, story.seen
