"""A cloud that is built both here and in a stand-in for Nova."""

from tests.support.cloud import new_uuid
from tests.support.nova_stand_in import hypervisor, server
from tests.support.plans import plan
from tests.support.reading import placement


class SyncedCloud:
    def __init__(self, cloud, nova):
        self.cloud, self.nova, self.hosts = cloud, nova, {}

    def add_hosts(self, *names, vcpus=16, traits=(), **fields):
        for name in names:
            self.hosts[name] = self.cloud.add_host(name, VCPU=vcpus, MEMORY_MB=2**20, traits=traits)
            self.nova.hypervisors.append(hypervisor(self.hosts[name], name, **fields))

    def hypervisor(self, name):
        return next(each for each in self.nova.hypervisors if each["id"] == self.hosts[name])

    def add_aggregate(self, name, hosts, **metadata):
        made = {"id": len(self.nova.aggregates), "uuid": new_uuid(), "name": name, "hosts": hosts}
        made |= {"metadata": metadata, "availability_zone": metadata.get("availability_zone")}
        self.nova.aggregates.append(made)
        for uuid in map(self.hosts.get, hosts):
            self.cloud.set_aggregates(uuid, {made["uuid"], *self.cloud.aggregates(uuid)})
        return made

    def add_flavor(self, name, specs=None, vcpus=4):
        sizes = {"vcpus": vcpus, "ram": 512, "disk": 0}
        self.nova.flavors.append({"id": name, "name": name, **sizes, "extra_specs": specs or {}})

    def add_group(self, policy, members, **rules):
        group = {"id": new_uuid(), "name": "tier", "policy": policy, "rules": rules}
        self.nova.server_groups.append({**group, "members": members})

    def boot(self, host, specs=None, vcpus=4, search=None, **fields):
        """`search` is what Nova added to the amounts, in a search that is then remembered."""
        uuid, cloud = new_uuid(), self.cloud
        if search is not None:
            cloud = cloud.with_headers({"X-OpenStack-Request-Id": f"req-{new_uuid()}"})
            cloud.candidates(f"resources=VCPU:{vcpus},MEMORY_MB:512&{search}".rstrip("&"))
        cloud.allocate(
            self.hosts[host],
            consumer=uuid,
            project_id=fields.get("tenant_id", "project"),
            VCPU=vcpus,
            MEMORY_MB=512,
        )
        self.cloud.application.service.search_join.run_round()
        self.nova.servers.append(server(uuid, host, vcpus, 512, **fields))
        self.nova.servers[-1]["flavor"]["extra_specs"] = specs or {}
        return uuid

    def sync(self, *arguments, **options):
        return placement(self.cloud, "nova", "sync", *arguments, **options)

    def headroom(self):
        return {row["flavor"]: row["count"] for row in self.cloud.get("/ext/headroom").json["rows"]}

    def drain(self, host, **body):
        return plan(self.cloud, "drain", host=host, **body)

    def findings(self):
        return self.cloud.get("/ext/audit").json["findings"]
