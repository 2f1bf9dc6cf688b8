"""The heaviest requests that the limits allow, and what they cost the searches beside them.

    python -m benchmarks.heavy [--hosts 10000] [--seconds 20] [--db postgresql]

One worker serves everything. Each heavy request is first timed alone, in the worker's CPU time.
Then they run in a loop, with a writer, while a scheduler searches.
"""

import os
import statistics
import tempfile
import threading
import time
from pathlib import Path

import os_resource_classes

from benchmarks import harness
from benchmarks.worlds import DISABLED, World
from tests.support.cloud import new_uuid
from tests.support.services import write_config
from tests.support.serving import placement_serve

SEARCH = "/allocation_candidates?resources=VCPU:2,MEMORY_MB:4096,DISK_GB:40"
SEARCH += f"&root_required=!{DISABLED}&limit=1000"
MOST_CPU_SECONDS, MOST_MEDIAN, MOST_SLOWEST = 3, 10, 50


def groups(count, resources):
    parts = (f"resources{number}={resources(number)}" for number in range(1, count + 1))
    return "&".join(parts) + "&group_policy=none"


def unlike(count, least=0):
    return groups(count, lambda number: f"MEMORY_MB:{least + number}")


def claim(queries, **more):
    members = [{"consumer": new_uuid(), "query": query} for query in queries]
    body = {"project_id": "p", "user_id": "u", "members": members, "dry_run": True, **more}
    return "PUT", f"/ext/claims/{new_uuid()}", body


def heavy_requests(world):
    classes = os_resource_classes.STANDARDS
    every_class = groups(256, lambda n: ",".join(f"{name}:{n}" for name in classes))
    queries = {
        "128 unlike groups": unlike(128),
        "256 unlike groups": unlike(256),
        "128 groups that nearly fill a host": unlike(128, 1500),
        "256 groups of every class": every_class,
    }
    found = {}
    for name, query in queries.items():
        found[f"search, {name}"] = "GET", f"/allocation_candidates?{query}&limit=1000", None
        found[f"explain, {name}"] = "POST", "/ext/explain", {"query": query}
        found[f"fit, {name}"] = "POST", "/ext/fit", {"query": query}
        found[f"claim, {name}"] = claim([query])
    members = [f"resources=VCPU:1,MEMORY_MB:{1000 + number}" for number in range(1000)]
    found["claim, 1,000 unlike members"] = claim(members)
    found["claim, the same on one host"] = claim(members[:200], affinity="same_host")
    found["claim, more than fit"] = claim(["resources=MEMORY_MB:160000"] * 1000)
    found["drain, one host"] = "POST", "/ext/drain", {"host": world.hosts[0].name}
    found["drain, a tenth of the hosts"] = "POST", "/ext/drain", {"from": {"hosts": ["*0"]}}
    found["drain, every host"] = "POST", "/ext/drain", {"from": {"hosts": ["*"]}}
    return found


def send(server, method, path, body):
    return server.request(method, path, body, status=range(200, 500))


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def alone(server, requests):
    (pid,), slowest = harness.worker_pids(server), 0.0
    for name, request in requests.items():
        began = cpu_seconds(pid)
        reply = send(server, *request)
        seconds = cpu_seconds(pid) - began
        found = reply.json.get("allocation_requests") if reply.status == 200 else None
        remark = "" if found is None else f"{len(found)} candidates"
        print(f"  {name:46} {seconds:5.2f} s  {reply.status}  {remark}", flush=True)
        slowest = max(slowest, seconds)
    print(f"most CPU: {slowest:.2f} s (at most {MOST_CPU_SECONDS} wanted)")


def search_times(server, seconds):
    times, deadline = [], time.monotonic() + seconds
    while time.monotonic() < deadline:
        began = time.perf_counter()
        server.get(SEARCH)
        times.append(time.perf_counter() - began)
        time.sleep(0.02)
    return times


def beside(server, world, requests, seconds):
    stop, host = threading.Event(), world.hosts[0].uuid

    def keep_asking():
        while not stop.is_set():
            for request in requests.values():
                if not stop.is_set():
                    send(server, *request)

    def keep_writing():
        # A write makes the next search copy the index, which a heavy request is still reading.
        while not stop.wait(0.2):
            server.delete(f"/allocations/{server.allocate(host, DISK_GB=1)}")

    quiet = statistics.median(search_times(server, seconds / 5))
    threads = [threading.Thread(target=work) for work in (keep_asking, keep_writing)]
    for thread in threads:
        thread.start()
    busy = search_times(server, seconds)
    stop.set()
    for thread in threads:
        thread.join()
    print(
        f"a search takes {quiet * 1000:.1f} ms when it is quiet; of {len(busy)} beside those, "
        f"the median takes {statistics.median(busy) / quiet:.1f} times that ({MOST_MEDIAN} wanted) "
        f"and the slowest {max(busy) / quiet:.1f} times ({MOST_SLOWEST} wanted)"
    )


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=30)
    harness.add_db(parser)
    options = parser.parse_args()
    world = World("nested", options.hosts)
    with harness.database(options.db) as engine, tempfile.TemporaryDirectory() as folder:
        config_file = write_config(Path(folder), harness.quick_database(engine, world))
        with placement_serve(config_file, "--workers=1") as server:
            requests = heavy_requests(world)
            alone(server, requests)
            beside(server, world, requests, options.seconds)


if __name__ == "__main__":
    main()
