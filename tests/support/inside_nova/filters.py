"""Nova's own verdict on which hosts may take a server. It runs in Nova's environment.

Given null, it prints the names of its filters and of the properties that an image may have. Given
a list of clouds, it prints for each server its query and the hosts that pass, or null where a
request filter refuses it.
"""

import json
import sys

import nova.tests.unit  # noqa: F401  # It registers Nova's objects, which the rest import.
from nova import context, exception, objects, test
from nova.scheduler import filters, host_manager, request_filter, utils

REQUEST_FILTERS = request_filter.ALL_REQUEST_FILTERS
FILTERS = {each.__name__: each for each in filters.all_filters()}


class Scheduler(test.TestCase):
    """The request filters read aggregates from the database that a test case has."""

    def runTest(self):
        """unittest makes no case without a test."""

    def verdicts(self, cloud):
        self.admin = context.get_admin_context()
        for section, options in cloud["options"].items():
            self.flags(group=section, **options)
        aggregates = list(map(self.aggregate, cloud["aggregates"]))
        states = [self.host_state(host, aggregates, cloud["servers"]) for host in cloud["hosts"]]
        enabled = [FILTERS[n]() for n in cloud["options"]["filter_scheduler"]["enabled_filters"]]
        found = [self.verdict(each, cloud["images"], states, enabled) for each in cloud["servers"]]
        for aggregate in aggregates:
            aggregate.destroy()
        return found

    def aggregate(self, shown):
        made = objects.Aggregate(self.admin, **{k: shown[k] for k in ("uuid", "name", "metadata")})
        made.create()
        made.hosts = shown["hosts"]
        return made

    def host_state(self, shown, aggregates, servers):
        name = shown["service"]["host"]
        state = host_manager.HostState(name, shown["hypervisor_hostname"], None)
        for field in ("hypervisor_type", "hypervisor_version", "hypervisor_hostname", "host_ip"):
            setattr(state, field, shown[field])
        state.vcpus_total, state.total_usable_ram_mb = shown["vcpus"], shown["memory_mb"]
        state.cpu_info, state.stats = json.dumps(shown["cpu_info"]), {}
        state.supported_instances = shown["guests"]
        state.aggregates = [each for each in aggregates if name in each.hosts]
        state.instances = {s["id"]: s for s in servers if s["OS-EXT-SRV-ATTR:host"] == name}
        state.num_instances = len(state.instances)
        return state

    def verdict(self, server, images, states, enabled):
        shown, image = server["flavor"], dict(images[server["image"]["id"]])
        sizes = {"memory_mb": shown["ram"], "root_gb": shown["disk"], "ephemeral_gb": 0, "swap": 0}
        own = {key: image.pop(key) for key in ("id", "name", "disk_format")}
        spec = objects.RequestSpec(
            flavor=objects.Flavor(
                name=shown["original_name"],
                vcpus=shown["vcpus"],
                extra_specs=shown["extra_specs"],
                **sizes,
            ),
            image=objects.ImageMeta.from_dict({**own, "properties": image}),
            project_id=server["tenant_id"],
            availability_zone=server["pinned_availability_zone"],
            scheduler_hints=server["scheduler_hints"],
            requested_networks=objects.NetworkRequestList(objects=[]),
            is_bfv=False,
        )
        try:
            request_filter.process_reqspec(self.admin, spec)
        except exception.RequestFilterFailed:
            return None
        request = utils.resources_from_request_spec(self.admin, spec, None)
        group = request.get_request_group(None)

        def passes(state):
            own = {each.uuid for each in state.aggregates}
            return (
                all(own.intersection(any_of) for any_of in group.aggregates)
                and own.isdisjoint(group.forbidden_aggregates)
                and all(each.host_passes(state, spec) for each in enabled)
            )

        return {"query": request.to_querystring(), "hosts": [s.host for s in states if passes(s)]}


def names():
    return {
        "filters": sorted(FILTERS),
        "request_filters": [each.__name__ for each in REQUEST_FILTERS],
        "properties": sorted(objects.ImageMetaProps.fields),
    }


if __name__ == "__main__":
    clouds, output = json.load(sys.stdin), sys.stdout
    if clouds is not None:
        (scheduler := Scheduler()).setUp()
    json.dump(names() if clouds is None else list(map(scheduler.verdicts, clouds)), output)
