"""Bookings, jobs with durations and standard writes, against a timeline kept second by second."""

import math
from collections import Counter
from dataclasses import dataclass
from random import Random

import pytest

from placement.text.units import shown_time
from tests.support.claims import StoppedClock, claim, consumers_of, hosts_of, mover, seconds_of
from tests.support.cloud import allocation_body, new_uuid
from tests.support.invariants import expect_sound

GPUS, HORIZON = 4, 400


@dataclass(eq=False)
class Use:
    consumer: str
    host: str
    amount: int
    start: int
    end: float
    claim: str | None = None


class Story:
    def __init__(self, cloud, clock, rng):
        self.cloud, self.clock, self.rng, self.seen = cloud, clock, rng, Counter()
        self.hosts = [cloud.add_host(PGPU=GPUS) for _ in range(3)]
        self.uses: list[Use] = []

    @property
    def second(self):
        return int(self.clock.now)

    def free(self, host, start, end, without=None):
        mine = [use for use in self.uses if use.host == host and use is not without]
        seconds = range(start, min(end, max([start, *(use.start for use in mine)]) + 1))
        return GPUS - max(sum(u.amount for u in mine if u.start <= s < u.end) for s in seconds)

    def end_of(self, start, duration):
        """The clock stands in the middle of a second, and ends are rounded up."""
        return start + duration + (start == self.second)

    def fits(self, count, amount, start, duration):
        end = self.end_of(start, duration)
        return sum(self.free(host, start, end) // amount for host in self.hosts) >= count

    def step(self):
        steps = [self.book] * 4 + [self.tick] * 3 + [self.write, self.free_one, self.move]
        self.rng.choice([*steps, self.detach])()

    def book(self):
        count, amount, duration = (self.rng.randint(1, n) for n in (3, GPUS, 8))
        how = self.rng.choice(["now", "later", "later", "earliest"])
        after = self.second + (self.rng.randint(1, 12) if how == "later" else 0)
        starts = range(after, after + HORIZON)
        earliest = next((s for s in starts if self.fits(count, amount, s, duration)), None)
        start = {"now": {}, "later": {"start": shown_time(after)}, "earliest": {"start": how}}[how]
        fits = earliest is not None if how == "earliest" else earliest == after
        members, strategy = (
            [f"resources=PGPU:{amount}"] * count,
            self.rng.choice(["pack", "spread"]),
        )
        reply = claim(
            self.cloud,
            *members,
            duration=duration,
            strategy=strategy,
            status=201 if fits else 409,
            **start,
        )
        self.seen[how, fits] += 1
        if not fits:
            assert seconds_of(reply.error["earliest_start"]) == earliest
            return
        end = self.end_of(earliest, duration)
        assert seconds_of(reply.json["end"]) == end
        assert reply.json["state"] == ("held" if earliest == self.second else "booked")
        for consumer, host in zip(consumers_of(reply), hosts_of(reply), strict=True):
            assert self.free(host, earliest, end) >= amount
            self.uses.append(Use(consumer, host, amount, earliest, end, reply.json["uuid"]))

    def tick(self):
        self.clock.now += self.rng.randint(1, 3)
        self.uses = [use for use in self.uses if use.end > self.second]

    def write(self):
        self._write(Use(new_uuid(), self.rng.choice(self.hosts), 1, self.second, math.inf))

    def detach(self):
        if running := [use for use in self.uses if use.claim and use.start <= self.second]:
            old = self.rng.choice(running)
            self._write(Use(old.consumer, old.host, old.amount, self.second, math.inf), old)

    def _write(self, new, old=None):
        fits = self.free(new.host, self.second, math.inf, without=old) >= new.amount
        generation = old and self.cloud.consumer_generation(old.consumer)
        body = allocation_body({new.host: {"PGPU": new.amount}}, generation)
        self.cloud.put(f"/allocations/{new.consumer}", body, status=204 if fits else 409)
        self.seen["detach" if old else "write", fits] += 1
        if fits:
            self.uses = [use for use in self.uses if use is not old] + [new]

    def free_one(self):
        endless = [use for use in self.uses if not use.claim]
        if self.uses:
            gone = self.rng.choice(endless or self.uses)
            path = f"/ext/claims/{gone.claim}" if gone.claim else f"/allocations/{gone.consumer}"
            self.cloud.delete(path)
            self.uses = [
                u for u in self.uses if u is not gone and not (gone.claim and u.claim == gone.claim)
            ]

    def move(self):
        if self.uses:
            use = self.rng.choice(self.uses)
            period = max(use.start, self.second), use.end
            hosts = [h for h in self.hosts if h != use.host and self.free(h, *period) >= use.amount]
            reply = claim(self.cloud, mover(use.consumer), status=201 if hosts else 409)
            self.seen["move", bool(hosts)] += 1
            if hosts:
                self.cloud.post(f"/ext/claims/{reply.json['uuid']}/confirm")
                (use.host,) = hosts_of(reply)
                assert use.host in hosts

    def check(self):
        """Just those that have started and not ended hold anything, and a search knows the rest."""
        listed = self.cloud.get("/ext/consumers?limit=1000").json["consumers"]
        held = {c["uuid"]: next(iter(c["allocations"])) for c in listed}
        assert held == {use.consumer: use.host for use in self.uses if use.start <= self.second}
        offered = {next(iter(each)) for each in self.cloud.candidates("resources=PGPU:1")}
        assert offered == {h for h in self.hosts if self.free(h, self.second, math.inf) > 0}


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 90), *(pytest.param(n, 400, marks=pytest.mark.system) for n in (1, 2))]
)
def test_what_fits_is_granted_at_the_earliest_and_starts_whole_and_on_time(
    start_cloud, seed, steps
):
    with StoppedClock().installed() as clock:
        story = Story(start_cloud(), clock, Random(seed))
        for number in range(steps):
            story.step()
            if number % 3 == 0:  # Not every step: a check would always be the one to reap.
                story.check()
        expect_sound(story.cloud.database_url)

    assert len(story.seen) >= 8, story.seen
