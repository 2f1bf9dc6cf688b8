"""The examples of saved flavors, and of an audit against Nova's lists."""

from tests.tools.api_ref.recorder import Recorder, uuid_of

_FLAVOR = {"vcpus": 2, "ram": 4096, "disk": 20, "extra_specs": {"hw:numa_nodes": "1"}}


def tell(show: Recorder) -> None:
    show("PUT /ext/flavors/m1.medium", {"flavor": _FLAVOR})
    show.cloud.put("/ext/flavors/batch", {"query": "resources=VCPU:1,MEMORY_MB:1024"})
    show("GET /ext/flavors")
    show("GET /ext/flavors/batch")
    show("DELETE /ext/flavors/batch")
    added = {"flavor": "m1.medium", "plus": "resources=VGPU:1"}
    show("POST /ext/fit", added, caption="A saved flavor, with a device added.")
    servers = f"ID,Status,Host\n{uuid_of('database')},ACTIVE,cn1\n{uuid_of('new')},ACTIVE,cn2\n"
    lists = {"servers": servers, "migrations": ""}
    show("POST /ext/audit?host=cn2", {"lists": lists}, caption="A server holds nothing.")
