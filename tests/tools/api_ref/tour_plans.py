"""The examples of names for aggregates, and of plans."""

from tests.tools.api_ref.recorder import Recorder, uuid_of
from tests.tools.api_ref.tour_standard import OWNER

_RACK = uuid_of("rack1")
_IN_RACK = {"member_of": ["rack1"]}
# Cores in all, and those of each consumer.
_HOSTS = {"r1-a": (8, [4, 2]), "r1-b": (8, [1]), "r1-c": (4, [])}


def tell(show: Recorder) -> None:
    show(f"PUT /ext/aggregates/{_RACK}", {"name": "rack1", "kind": "rack"})
    consumers = []
    for name, (total, sizes) in _HOSTS.items():
        host = show.cloud.add_host(name, uuid=uuid_of(name), aggregates=[_RACK], PCPU=total)
        for size in sizes:
            consumer = uuid_of(f"{name} {size}")
            consumers.append(show.cloud.allocate(host, consumer=consumer, PCPU=size, **OWNER))
    show("GET /ext/aggregates?kind=rack")
    show("POST /ext/make_room", {"query": "resources=PCPU:8", "to": {"hosts": ["r1-c"]}})
    show("POST /ext/consolidate", {"among": _IN_RACK, "survive": "none"})
    show("POST /ext/rebalance", {"among": {"hosts": ["r1-a", "r1-b"]}})
    show("GET /ext/survival?each=host&member_of=rack1")
    show("POST /ext/roll", {"turns": [["r1-b"], ["r1-a"]], "to": _IN_RACK})
    runner = {"runner": uuid_of("runner")}
    hosts = [{"name": name, "uuid": uuid_of(name)} for name in _HOSTS]
    show("PUT /ext/rolls/kernel", {**runner, "run_by": "ada@deploy1", "hosts": hosts})
    failed = {"state": "failed", "reason": "Its program exited with 1.", "moves": 2}
    stop = {"state": "stopped", "reason": "r1-a: Its program exited with 1."}
    show("POST /ext/rolls/kernel", {**runner, "hosts": {"r1-a": failed}, **stop})
    show("GET /ext/rolls")
    show("GET /ext/rolls/kernel")
    show("DELETE /ext/rolls/kernel")

    # The chapters after this one find the cloud as it was.
    for consumer in consumers:
        show.cloud.delete(f"/allocations/{consumer}")
    for name in _HOSTS:
        show.cloud.delete(f"/resource_providers/{uuid_of(name)}")
    show(f"DELETE /ext/aggregates/{_RACK}")
