"""The examples of the routes beyond the standard API.

No two hosts are ever equally full, since a claim breaks ties at random.
"""

import time

from placement.text.units import shown_time
from tests.tools.api_ref.recorder import TIME_STEP, Recorder, uuid_of
from tests.tools.api_ref.tour_standard import OWNER

_BIG, _SMALL, _GPU, _POOL = map(uuid_of, ("cn1", "cn2", "cn1_gpu0", "nfs"))
_DATABASE, _WEB = uuid_of("database"), uuid_of("web")
_HELD, _MOVE = (f"/ext/claims/{uuid_of(name)}" for name in ("held", "move"))
_FLAVOR = {"vcpus": 4, "ram": 8192, "disk": 40, "extra_specs": {"resources:VGPU": "1"}}
_TOO_LARGE = "resources=VCPU:2,MEMORY_MB:60000"


def tell(show: Recorder) -> None:
    for chapter in (_declaring, _explaining, _claiming, _reading, _service):
        chapter(show)


def _declaring(show: Recorder) -> None:
    big = {"VCPU": {"total": 16, "allocation_ratio": 4.0}, "MEMORY_MB": 65536, "VGPU": 4}
    providers = [
        {"name": "cn1", "uuid": _BIG, "inventories": big},
        {"name": "cn2", "uuid": _SMALL, "inventories": {"VCPU": 16, "MEMORY_MB": 16384}},
    ]
    show.cloud.post("/ext/apply", {"providers": providers})
    pool = {"name": "nfs", "uuid": _POOL, "inventories": {"DISK_GB": 2000}}
    show(
        "POST /ext/apply",
        {"providers": [{**pool, "shares_with": ["cn1", "cn2"]}]},
        caption="Two hosts get shared storage.",
    )
    allocations = {_BIG: {"VCPU": 8, "MEMORY_MB": 16384, "VGPU": 1}, _POOL: {"DISK_GB": 100}}
    show.cloud.allocate(allocations, consumer=_DATABASE, **OWNER)
    child = {"name": "cn1_gpu0", "uuid": _GPU, "inventories": {"VGPU": 4}}
    show(
        "POST /ext/apply",
        {"providers": [{"name": "cn1", "inventories": {"VGPU": None}, "children": [child]}]},
        caption="`VGPU` moves to a new child, and what is allocated of it follows.",
    )


def _explaining(show: Recorder) -> None:
    show(f"GET /ext/explain?{_TOO_LARGE}")
    show("POST /ext/explain", {"flavor": _FLAVOR, "provider": "cn2"}, caption="Why not this host?")
    show.cloud.get(f"/allocation_candidates?{_TOO_LARGE}")
    show("GET /ext/refusals?limit=10")
    show("GET /ext/fit?resources=VCPU:2,MEMORY_MB:4096")
    show("POST /ext/fit", {"flavor": _FLAVOR})


def _claiming(show: Recorder) -> None:
    member = {"consumer": _WEB, "query": "resources=VCPU:2,MEMORY_MB:4096"}
    show(
        f"PUT {_HELD}",
        {**OWNER, "members": [member], "ttl": TIME_STEP},
        caption="Hold room for one consumer on the emptiest host.",
    )
    show(
        f"PUT /ext/claims/{uuid_of('refused')}",
        {
            **OWNER,
            "members": [
                {"consumer": uuid_of("huge"), "query": "resources=VCPU:100", "hosts": ["cn1"]}
            ],
        },
        status=409,
        caption="A refusal explains itself.",
    )
    show(f"POST {_HELD}/renew", {"ttl": 3 * TIME_STEP})
    show(f"GET {_HELD}")
    show(f"POST {_HELD}/confirm")
    show("GET /ext/claims?state=confirmed")
    show("POST /ext/drain", {"host": "cn2"})
    show(
        f"PUT {_MOVE}",
        {"members": [{"consumer": _WEB, "migration": uuid_of("migration")}]},
        caption="Move it to another host. The migration holds its old place meanwhile.",
    )
    show(f"DELETE {_MOVE}", caption="Undo a move.")
    booking, job = f"/ext/claims/{uuid_of('booking')}", {"consumer": uuid_of("job")}
    job |= {"query": "resources=VCPU:2", "hosts": ["cn1"]}
    show(
        f"PUT {booking}",
        {**OWNER, "members": [job], "start": shown_time(time.time() + 86400), "duration": 7200},
        caption="Book room for two hours tomorrow. Until then it is only `promised`.",
    )
    show.cloud.delete(booking)


def _reading(show: Recorder) -> None:
    show("GET /ext/hosts?name=cn2")
    show("GET /ext/hosts/cn1")
    show("GET /ext/fullness")
    show("GET /ext/capacity")
    show("GET /ext/consumers?host=cn1")
    show("GET /ext/consumers/summary")
    show("POST /ext/audit", {"live_consumers": [_DATABASE]}, caption="One consumer has leaked.")
    shrunk = {"name": "cn2", "inventories": {"MEMORY_MB": {"reserved": 14336}}}
    start = show("GET /ext/events", caption="Where to start. CURSOR stands for a long text.")
    show.cloud.post("/ext/apply", {"providers": [shrunk]})
    show(f"GET /ext/events?after={start.json['cursor']}&wait=30")
    show("GET /ext/history?provider=cn2&action=inventories&limit=1")
    show("GET /ext/audit")


def _service(show: Recorder) -> None:
    show("GET /ext", keep="/ext/hosts")
    show("GET /openapi.json?version=1.39", keep="openapi|info|servers")
    show("GET /healthcheck")
    show("GET /metrics", keep=r"placement_(database_up|hosts|resource_free)\b")
