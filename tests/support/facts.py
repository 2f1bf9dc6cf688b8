"""A cloud whose facts are given as a sync would give them."""

from tests.support.cloud import new_uuid


class KnownCloud:
    """Every host has 16 `VCPU` and ample memory, and is one of Nova's hypervisors."""

    def __init__(self, cloud):
        self.cloud, self.hosts = cloud, {}
        self.tell(images={"plain": {}})

    def tell(self, **facts):
        self.cloud.post("/ext/nova/facts", {**facts, "ends_sync": True})

    def host(self, name, *, vcpus=16, traits=(), **fact):
        self.hosts[name] = self.cloud.add_host(name, VCPU=vcpus, MEMORY_MB=2**20, traits=traits)
        self.say_of(name, **fact)
        return self.hosts[name]

    def say_of(self, name, **fact):
        usual = {"service": name, "hypervisor_type": "QEMU", "hypervisor_version": 9}
        self.tell(hosts={self.hosts[name]: usual | fact})

    def aggregate(self, name, hosts, **metadata):
        uuid = self.cloud.add_aggregate(name, "zone" if "availability_zone" in metadata else None)
        for host in map(self.hosts.get, hosts):
            self.cloud.set_aggregates(host, {uuid, *self.cloud.aggregates(host)})
        self.tell(aggregates={uuid: {"name": name, "services": hosts, "metadata": metadata}})
        return uuid

    def flavor(self, name, vcpus=4, specs=None):
        sizes = {"vcpus": vcpus, "ram": 512, "extra_specs": specs or {}}
        self.cloud.put(f"/ext/flavors/{name}", {"flavor": sizes})
        self.tell(flavors={name: {"name": name, **sizes}})

    def server(self, host, vcpus=4, *, specs=None, group=None, **fact):
        """`group` is its policy, and may be followed by its limit for each host."""
        flavor, uuid = new_uuid(), self.cloud.allocate(self.hosts[host], VCPU=vcpus, MEMORY_MB=512)
        usual = {"name": f"vm-{uuid[:4]}", "status": "ACTIVE", "project": "project", "hints": {}}
        usual |= {"flavor": flavor, "image": "plain", "host": self.hosts[host], "pinned_zone": ""}
        facts = {"flavors": {flavor: {"vcpus": vcpus, "ram": 512, "extra_specs": specs or {}}}}
        if group:
            policy, _, most = group.partition(" ")
            facts["groups"] = {group: {"policy": policy, "max_per_host": int(most or 1)}}
            rules = {"group": {"name": group, "affinity": "any"}}
            self.cloud.post("/ext/consumers/rules", {"consumers": {uuid: rules}})
            usual["group"] = group
        self.tell(servers={uuid: usual | fact}, **facts)
        return uuid
