"""The examples of saved flavors."""

from tests.tools.api_ref.recorder import Recorder

_FLAVOR = {"vcpus": 2, "ram": 4096, "disk": 20, "extra_specs": {"hw:numa_nodes": "1"}}


def tell(show: Recorder) -> None:
    show("PUT /ext/flavors/m1.medium", {"flavor": _FLAVOR})
    show.cloud.put("/ext/flavors/batch", {"query": "resources=VCPU:1,MEMORY_MB:1024"})
    show("GET /ext/flavors")
    show("GET /ext/flavors/batch")
    show("DELETE /ext/flavors/batch")
