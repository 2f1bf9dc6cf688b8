"""The queue against EASY backfilling, on the same stream of jobs.

Two racks of four hosts have 64 GPUs. Jobs of 1, 2 or 4 GPUs on one host, and gangs of a whole rack,
last half an hour to four hours, and ask for 90% of the cloud. They wait in the service's queue, on
a clock that the benchmark moves, and wake in a random order. EASY is simulated with several ways of
breaking ties between hosts, since those alone change a run's waits by a tenth. So the verdict is on
the mean of several streams.
"""

import math
import statistics
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random
from unittest import mock

from benchmarks import harness
from placement.model.claim import ClaimRequest, Member, Request, Strategy
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.rules import Affinity, ConsumerGroup
from placement.services.queueing import Wait
from placement.store.claims import queue
from tests.support.claims import StoppedClock
from tests.support.cloud import new_uuid
from tests.support.services import LocalCloud, write_config

RACKS, HOSTS, GPUS = 2, 4, 8
WHOLE, GANG = RACKS * HOSTS * GPUS, HOSTS * GPUS
DEMAND, GANG_SHARE, TOLERANCE, EASY_RUNS = 0.9, 0.04, 0.1, 9


@dataclass(frozen=True, eq=False)
class Job:
    arrival: int
    gpus: int
    seconds: int


def stream(count, rng):
    sizes = [GANG if rng.random() < GANG_SHARE else rng.choice([1, 2, 4]) for _ in range(count)]
    lengths = [rng.randrange(1800, 4 * 3600) for _ in sizes]
    period = sum(map(math.prod, zip(sizes, lengths, strict=True))) / (DEMAND * WHOLE)
    arrivals = sorted(rng.sample(range(int(period)), count))
    return list(map(Job, arrivals, sizes, lengths))


def replay(jobs, start_some):
    """`start_some(now, waiting)` returns the jobs that start. The result is each job's start."""
    starts, waiting, times = {}, [], {job.arrival for job in jobs}
    while times:
        times.remove(now := min(times))
        waiting += [job for job in jobs if job.arrival == now]
        for job in start_some(now, list(waiting)):
            starts[job] = now
            waiting.remove(job)
            times.add(now + job.seconds)
    return starts


class Easy:
    """First come, first served. A later job starts only if it cannot delay the first."""

    def __init__(self, rng):
        self.rng, self.running = rng, []

    def __call__(self, now, waiting):
        self.running = [each for each in self.running if each[0] > now]
        started, shadow, spare = [], math.inf, {}
        for job in waiting:
            free = self.free(now)
            if now + job.seconds > shadow:
                free = {host: min(left, spare[host]) for host, left in free.items()}
            if place := self.place(job, free):
                self.running.append((now + job.seconds, place))
                started.append(job)
                for host, gpus in place.items() if now + job.seconds > shadow else ():
                    spare[host] -= gpus
            elif shadow == math.inf:
                ends = sorted(end for end, _ in self.running)
                shadow = next(end for end in ends if self.place(job, self.free(end)))
                kept = self.place(job, self.free(shadow))
                spare = {h: left - kept.get(h, 0) for h, left in self.free(shadow).items()}
        return started

    def free(self, time):
        return {
            host: GPUS - sum(place.get(host, 0) for end, place in self.running if end > time)
            for host in range(RACKS * HOSTS)
        }

    def place(self, job, free):
        if job.gpus == GANG:
            racks = [range(rack * HOSTS, (rack + 1) * HOSTS) for rack in range(RACKS)]
            empty = [rack for rack in racks if all(free[host] == GPUS for host in rack)]
            return dict.fromkeys(self.rng.choice(empty), GPUS) if empty else None
        fitting = [(left, self.rng.random(), h) for h, left in free.items() if left >= job.gpus]
        return {min(fitting)[-1]: job.gpus} if fitting else None


class Ours:
    def __init__(self, cloud, clock, rng):
        self.service, self.clock, self.rng = cloud.application.service, clock, rng
        self.epoch, self.waits, self.running = clock.now // 1, {}, []
        racks = [cloud.add_aggregate(f"rack{rack}", "rack") for rack in range(RACKS)]
        self.hosts = [cloud.add_host(PGPU=GPUS, aggregates=[rack]) for rack in racks * HOSTS]

    def __call__(self, now, waiting):
        self.clock.now = self.epoch + now + 0.5
        is_news = any(end == now for end, *_ in self.running)
        self.running = [each for each in self.running if each[0] > now]
        woken, started = [job for job in waiting if job not in self.waits], []
        while True:
            if is_news:
                # Those for whom some host has enough unused, and the first in line.
                woken += waiting[:1] + [job for job in waiting if self.has_unused(job)]
            if not (woken := list(dict.fromkeys(woken))):
                return started
            count = len(started)
            for job in self.rng.sample(woken, len(woken)):
                if job not in self.waits:
                    self.waits[job] = Wait(self.service.queue, request_for(job), dry_run=False)
                elif not (job is waiting[0] or self.has_unused(job)):
                    continue
                if made := self.waits[job].attempt():
                    hosts = [member.place.host_uuid for member in made.status.members]
                    self.running += [(now + job.seconds, h, min(job.gpus, GPUS)) for h in hosts]
                    waiting.remove(job)
                    started.append(job)
            woken, is_news = [], len(started) > count

    def has_unused(self, job):
        used = Counter(dict.fromkeys(self.hosts, 0))
        for _, host, gpus in self.running:
            used[host] += gpus
        return sum(GPUS - n >= min(job.gpus, GPUS) for n in used.values()) >= job.gpus / GPUS


def request_for(job):
    text, uuid = f"resources=PGPU:{min(job.gpus, GPUS)}", new_uuid()
    request = Request(text, parse_query(split_query(text), 1))
    members = [Member(new_uuid(), request) for _ in range(max(1, job.gpus // GPUS))]
    rack = ConsumerGroup(uuid, Affinity.SAME_AGGREGATE, kind="rack", project_id="batch")
    return ClaimRequest(
        *(uuid, "", members, Strategy.PACK, "batch", "batch", "JOB"),
        group=rack if job.gpus == GANG else None,
        # The clock stands in the middle of a second, and an end is rounded up.
        duration=job.seconds - 1,
    )


def figures(jobs, starts):
    """Mean use while jobs arrive, and the gangs' mean and longest waits in hours."""
    last = jobs[-1].arrival
    work = sum(j.gpus * max(0, min(last, starts[j] + j.seconds) - starts[j]) for j in jobs)
    waits = [(starts[job] - job.arrival) / 3600 for job in jobs if job.gpus == GANG]
    return work / (WHOLE * last), statistics.mean(waits), max(waits)


def compared(jobs):
    """Our figures, and for each those of EASY's runs."""
    with (
        tempfile.TemporaryDirectory() as folder,
        StoppedClock().installed() as clock,
        # No request runs between two moves of the clock, to keep the places up.
        mock.patch.object(queue, "LAPSE_SECONDS", 10**8),
    ):
        cloud = LocalCloud(write_config(Path(folder), f"sqlite:///{folder}/placement.db"))
        starts = replay(jobs, Ours(cloud, clock, Random(0)))
        cloud.close()
    if len(starts) < len(jobs):
        raise SystemExit(f"{len(jobs) - len(starts)} jobs never started")
    easy = [figures(jobs, replay(jobs, Easy(Random(n)))) for n in range(EASY_RUNS)]
    return zip(figures(jobs, starts), zip(*easy, strict=True), strict=True)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--jobs", type=int, default=400)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    options, ratios = parser.parse_args(), {"use": [], "gangs' mean wait": [], "longest": []}
    for seed in options.seeds:
        jobs = stream(options.jobs, Random(seed))
        print(f"seed {seed}: {len(jobs)} jobs, {sum(job.gpus == GANG for job in jobs)} gangs")
        for (label, found), (own, runs) in zip(ratios.items(), compared(jobs), strict=True):
            found.append(own / statistics.mean(runs))
            spread = f"{statistics.mean(runs):.3f} ({min(runs):.3f} to {max(runs):.3f})"
            print(f"  {label:17} ours {own:.3f}, EASY {spread}, ratio {found[-1]:.2f}", flush=True)
    use, wait, longest = map(statistics.mean, ratios.values())
    print(f"mean ratios: use {use:.2f}, gangs' mean wait {wait:.2f}, longest {longest:.2f}")
    return use < 1 - TOLERANCE or wait > 1 + TOLERANCE


if __name__ == "__main__":
    raise SystemExit(main())
