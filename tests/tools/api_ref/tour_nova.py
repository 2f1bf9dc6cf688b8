"""The examples of saved flavors, of facts, and of an audit against Nova's lists."""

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
    _tell_facts(show)
    show("POST /ext/audit?host=cn2", {"lists": lists}, caption="A server holds nothing.")


def _tell_facts(show: Recorder) -> None:
    hosts = {
        uuid_of("cn1"): {"service": "cn1", "is_down": True},
        uuid_of("cn2"): {"service": "cn2"},
    }
    aggregates = {uuid_of("ssd"): {"name": "ssd", "services": ["cn2"], "metadata": {"ssd": "true"}}}
    show("POST /ext/nova/facts", {"hosts": hosts, "aggregates": aggregates, "ends_sync": True})
    show("GET /ext/nova/facts?kind=hosts")
    server = {"name": "db1", "status": "ERROR", "project": "bio", "flavor": "f", "image": "i"}
    flavor = {
        "vcpus": 2,
        "ram": 4096,
        "extra_specs": {"aggregate_instance_extra_specs:ssd": "false"},
    }
    facts = {"servers": {uuid_of("failed"): server}, "flavors": {"f": flavor}}
    show("POST /ext/nova/explain", {"server": uuid_of("failed"), "facts": facts})
    show("DELETE /ext/nova/facts")
