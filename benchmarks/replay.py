"""How much of a real cluster does a strategy fill? Replay a public trace through /ext/claims.

Tasks are drawn until they ask for 130% of the scarce class, and then claimed one at a time in
random order. A refused task is dropped. The figure is the share of that class that is held once
100% has been asked for. Every place and every refusal is checked. docs/choosing.rst names the
traces, which are not part of this project.
"""

import csv
import statistics
import time
import uuid
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import harness
from benchmarks.checks import Wrong
from placement.model.claim import Strategy
from tests.support.claims import claim_body

GPU, CPU, MEMORY = "CUSTOM_GPU_MILLI", "CUSTOM_CPU_MILLI", "MEMORY_MB"


class Task(NamedTuple):
    on_root: dict[str, int]
    on_child: dict[str, int]
    children: int  # So many different children each give `on_child`.
    models: tuple[str, ...] = ()

    def amount(self, name):
        return self.children * self.on_child.get(name, 0)

    @property
    def query(self):
        groups = {"": self.on_root} | dict.fromkeys(range(1, self.children + 1), self.on_child)
        parts = [
            f"resources{suffix}=" + ",".join(f"{name}:{n}" for name, n in sorted(amounts.items()))
            for suffix, amounts in groups.items()
            if amounts
        ]
        parts += [f"required=in:{','.join(self.models)}"] * bool(self.models)
        return "&".join(parts + ["group_policy=isolate"] * (self.children > 1))


class Host:
    def __init__(self, name, root, children, model=None):
        self.uuid, self.model = uuid_of(name), model
        named = {name: root} | {f"{name}.{n}": child for n, child in enumerate(children)}
        self.free = {uuid_of(each): Counter(amounts) for each, amounts in named.items()}
        top, *below = ({"name": n, "uuid": uuid_of(n), "inventories": a} for n, a in named.items())
        self.declared = top | {"traits": [model] if model else [], "children": below}

    def fits(self, task):
        root, *children = self.free.values()
        roomy = sum(all(c[name] >= n for name, n in task.on_child.items()) for c in children)
        suits = not task.models or self.model in task.models
        return suits and roomy >= task.children and root >= Counter(task.on_root)

    def take(self, task, allocations):
        on_children = [amounts for key, amounts in allocations.items() if key != self.uuid]
        if not (
            self.fits(task)
            and all(self.free.get(key, Counter()) >= Counter(a) for key, a in allocations.items())
            and allocations.get(self.uuid, {}) == task.on_root
            and on_children == [task.on_child] * task.children
        ):
            raise Wrong(f"{task.query} was given {allocations}")
        for key, amounts in allocations.items():
            self.free[key].subtract(amounts)


def uuid_of(name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def nonzero(amounts):
    return {name: int(amount) for name, amount in amounts.items() if int(amount)}


def gpu_trace(host_rows, task_rows):
    """CPU and memory are the root's. Each GPU is a child, and its model a trait of the root."""

    def on_root(row):
        return nonzero({CPU: row["cpu_milli"], MEMORY: row["memory_mib"]})

    def task(row):
        models = sorted({f"CUSTOM_{model}" for model in row["gpu_spec"].split("|") if model})
        return Task(on_root(row), nonzero({GPU: row["gpu_milli"]}), int(row["num_gpu"]), (*models,))

    hosts = [
        Host(f"h{n}", on_root(row), [{GPU: 1000}] * int(row["gpu"]), f"CUSTOM_{row['model']}")
        for n, row in enumerate(host_rows)
    ]
    return GPU, hosts, [task(row) for row in task_rows]


def numa_trace(host_rows, task_rows):
    """Each NUMA node is a child. A large instance takes equal halves from two."""

    def node(cpus, gibibytes, nodes=1):
        return nonzero({"VCPU": int(cpus) // nodes, MEMORY: 1024 * int(gibibytes) // nodes})

    def task(row):
        nodes = int(row["numa"])
        return Task({}, node(row["flavor_vcpus"], row["flavor_ram"], nodes), nodes)

    hosts = [
        Host(f"h{n}", {}, [node(row[f"CPU{k}"], row[f"RAM{k}"]) for k in "12"])
        for n, row in enumerate(host_rows)
    ]
    return MEMORY, hosts, [task(row) for row in task_rows]


def read_trace(hosts_file, tasks_file):
    """The scarce class, the hosts and the tasks."""
    hosts, tasks = (
        list(csv.DictReader(f.read_text().splitlines())) for f in (hosts_file, tasks_file)
    )
    return (gpu_trace if "gpu" in hosts[0] else numa_trace)(hosts, tasks)


def arrivals(tasks, scarce, wanted, rng):
    """Each task once if there is room for that, then random repeats; shuffled, and endless."""
    drawn, unused = [], rng.sample(tasks, len(tasks))
    while wanted > 0:
        drawn.append(unused.pop() if unused else rng.choice(tasks))
        wanted -= drawn[-1].amount(scarce)
    yield from rng.sample(drawn, len(drawn))
    while True:
        yield rng.choice(tasks)


def replay(server, options, strategy, seed):
    """The share that is held in the end, and the median seconds for a claim."""
    (scarce, every_host, tasks), rng = read_trace(options.hosts, options.tasks), Random(seed)
    hosts = {host.uuid: host for host in every_host if rng.random() < options.share}
    for model in {host.model for host in every_host if host.model}:
        server.put(f"/traits/{model}")
    server.post("/ext/apply", {"providers": [host.declared for host in hosts.values()]})
    total = sum(free[scarce] for host in hosts.values() for free in host.free.values())
    asked, residents, times = 0, [], []
    for number, task in enumerate(arrivals(tasks, scarce, 1.3 * total, rng)):
        if asked >= total:
            break
        if options.churn and number % 2 and residents:
            path, leaver, host, allocations = residents.pop(rng.randrange(len(residents)))
            server.delete(path)
            for key, amounts in allocations.items():
                host.free[key].update(amounts)
            asked -= leaver.amount(scarce)
        asked += task.amount(scarce)
        path, began = f"/ext/claims/{uuid_of(f'claim{number}')}", time.perf_counter()
        member = {"consumer": uuid_of(f"task{number}"), "query": task.query}
        reply = server.put(path, claim_body(member, strategy=strategy), status=(201, 409))
        if reply.status == 201:
            times.append(time.perf_counter() - began)
            (placed,) = reply.json["members"]
            allocations = {key: part["resources"] for key, part in placed["allocations"].items()}
            host = hosts[placed["host"]["uuid"]]
            host.take(task, allocations)
            residents.append((path, task, host, allocations))
        elif any(host.fits(task) for host in hosts.values()):
            raise Wrong(f"{task.query} was refused, though a host has room")
    return sum(task.amount(scarce) for _, task, *_ in residents) / total, statistics.median(times)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("hosts", type=Path, help="a CSV file of hosts")
    parser.add_argument("tasks", type=Path, help="a CSV file of tasks")
    strategies = [strategy.value for strategy in Strategy]
    parser.add_argument(
        "--strategy", nargs="+", choices=strategies, default=["pack", "least_waste"]
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--share", type=float, default=1.0, help="of the hosts, to use")
    parser.add_argument("--churn", action="store_true", help="one leaves for every two that come")
    harness.add_db(parser)
    options = parser.parse_args()
    with harness.database(options.db) as engine:
        for strategy in options.strategy:
            runs = []
            for seed in options.seeds:
                with harness.serve(engine.create_database()) as server:
                    runs.append(replay(server, options, strategy, seed))
            held, seconds = map(statistics.mean, zip(*runs, strict=True))
            print(f"{strategy:12}{held:7.2%} held, {1000 * seconds:5.1f} ms a claim", flush=True)


if __name__ == "__main__":
    main()
