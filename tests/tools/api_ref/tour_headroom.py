"""The example of headroom."""

from tests.tools.api_ref.recorder import Recorder, uuid_of


def tell(show: Recorder) -> None:
    zone = uuid_of("zone-b")
    host = show.cloud.add_host("cn-b1", uuid=uuid_of("cn-b1"), aggregates=[zone], VCPU=16, PGPU=4)
    show.cloud.allocate(host, PGPU=1)
    show.cloud.put(f"/ext/aggregates/{zone}", {"name": "zone-b", "kind": "zone"})
    show.cloud.put("/ext/flavors/gpu.2", {"query": "resources=VCPU:4,PGPU:2"})
    show("GET /ext/headroom?by=zone")
    copy = {"name": "cn-b2", "uuid": uuid_of("cn-b2"), "like": "cn-b1"}
    show(
        "POST /ext/what_if",
        {
            "providers": [copy],
            "add": [{"flavor": "gpu.2", "count": 2}],
            "by": "zone",
            "each": "zone",
        },
        caption="One more host, and two more servers.",
    )
