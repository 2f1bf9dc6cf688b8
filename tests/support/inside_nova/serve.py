"""A whole Nova in one process, from the fixtures in its wheel. It runs in Nova's environment.

    python serve.py PORT PLACEMENT_URL HOST...

Whoever calls it is an administrator. `POST /fixture/NAME` calls a method of `Controls` with the
body's keys, for what no API can do, such as taking a cell down.
"""

# This sets up eventlet, which must come before all other imports.
import nova.tests.functional  # noqa: F401  # isort: skip

import datetime
import itertools
import json
import logging
import socket
import sys
import time
import uuid
import warnings
import wsgiref.util
from pathlib import Path

import eventlet.wsgi
from keystoneauth1 import loading
from nova import context, objects, test
from nova.scheduler.client import report
from nova.tests import fixtures
from nova.virt import fake

IDENTITY = {
    "HTTP_X_AUTH_USER": "admin",
    "HTTP_X_AUTH_PROJECT_ID": "6f70656e737461636b20342065766572",
    "HTTP_X_ROLES": "admin,member,reader",
}


class Driver(fake.FakeDriver):
    vcpus, memory_mb, local_gb = 16, 32768, 1000
    failing_servers = frozenset()
    failures = itertools.repeat(False)

    def live_migration(self, context, instance, dest, finish, roll_back, block=False, data=None):
        if instance.uuid in self.failing_servers or next(Driver.failures):
            roll_back(context, instance, dest, data, migration_status="failed")
        else:
            self.instances.pop(instance.uuid, None)
            finish(context, instance, dest, block, data)

    def post_live_migration_at_destination(self, context, instance, *arguments, **options):
        self.spawn(context, instance, None, [], None, {})


class Cloud(test.TestCase):
    NUMBER_OF_CELLS = 2

    def start(self, placement_url, hosts):
        self.setUp()
        # The fixtures keep every line of the log in memory, and make errors of warnings.
        logging.disable(logging.INFO)
        warnings.simplefilter("ignore")
        self.use_placement(placement_url)
        self.flags(api_paste_config=str(Path(sys.prefix, "etc/nova/api-paste.ini")), group="wsgi")
        self.flags(response_validation="ignore", group="api")
        self.flags(notification_format="unversioned", group="notifications")
        self.flags(instances=-1, cores=-1, ram=-1, group="quota")
        # No periodic task runs, so no service sends a heartbeat.
        self.flags(report_interval=0, service_down_time=10**6)
        self.flags(compute_driver="fake.Driver", my_ip="127.0.0.1")
        fake.Driver = Driver
        self.useFixture(fixtures.RealPolicyFixture())
        for neighbour in (fixtures.GlanceFixture, fixtures.NeutronFixture, fixtures.CinderFixture):
            self.useFixture(neighbour(self))
        self.api = self.useFixture(fixtures.OSAPIFixture()).app()
        self.start_service("conductor")
        self.scheduler = self.start_service("scheduler").manager
        for host in hosts:
            name, _, cell = host.partition("@")
            self.computes[name] = self.start_service("compute", name, cell or None)

    def use_placement(self, url):
        """Nova's own client is used unchanged, with a fixed token in place of Keystone."""
        options = loading.get_auth_plugin_conf_options("admin_token")
        test.CONF.register_opts(options, group="placement")
        self.flags(auth_type="admin_token", token="admin", endpoint=url, group="placement")
        self.flags(endpoint_override=url, group="placement")

    def runTest(self):
        """unittest makes no case without a test."""


class Controls:
    def __init__(self, cloud):
        self._cloud, self._down_cell = cloud, None
        self.drops = itertools.repeat(False)

    def configure(self, group=None, **options):
        self._cloud.flags(group=group, **options)

    def use_placement(self, url):
        """Point the scheduler at another service."""
        self._cloud.use_placement(url)
        report.PLACEMENTCLIENT = None

    def use_filters(self, names):
        hosts = self._cloud.scheduler.host_manager
        hosts.enabled_filters = hosts._choose_host_filters(names)
        # No periodic task corrects its memory of where servers are, which a group's filter reads.
        hosts._get_instance_info = lambda admin, node: hosts._get_instances_by_host(
            admin, node.host
        )

    def restart(self, host):
        self._cloud.computes[host] = self._cloud.restart_compute_service(self._cloud.computes[host])

    def fail_migrations(self, servers):
        Driver.failing_servers = frozenset(servers)

    def misbehave(self, one_in):
        """So many live migrations fail, and the SDK loses so many replies. 0 is none."""
        turns = [False] * (one_in - 1) + [bool(one_in)]
        Driver.failures, self.drops = itertools.cycle(turns), itertools.cycle(turns)

    def heartbeat(self, host, days_ago=0):
        with context.target_cell(
            context.get_admin_context(), self._cloud.cell_mappings["cell1"]
        ) as admin:
            service = objects.Service.get_by_compute_host(admin, host)
            service.last_seen_up = datetime.datetime.now(datetime.UTC) - datetime.timedelta(
                days_ago
            )
            service.save()

    def take_down(self, cell):
        self._down_cell = fixtures.DownCellFixture([self._cloud.cell_mappings[cell]])
        self._down_cell.setUp()

    def bring_up(self):
        self._down_cell.cleanUp()

    def register(self, hosts):
        """Record compute nodes, given as UUIDs by name, without the cost of running them."""
        admin, cell = context.get_admin_context(), self._cloud.cell_mappings["cell1"]
        sizes = {"vcpus": 64, "memory_mb": 2**18, "local_gb": 2000}
        free = {"free_ram_mb": 2**18, "free_disk_gb": 2000, "disk_available_least": 2000}
        unused = dict.fromkeys(("vcpus_used", "memory_mb_used", "local_gb_used"), 0)
        ratios = {f"{kind}_allocation_ratio": 1.0 for kind in ("cpu", "ram", "disk")}
        unused |= {"running_vms": 0, "current_workload": 0}
        hypervisor = {"hypervisor_type": "fake", "hypervisor_version": 1000, "cpu_info": "{}"}
        with context.target_cell(admin, cell) as in_cell:
            for name, node in hosts.items():
                objects.HostMapping(admin, host=name, cell_mapping=cell).create()
                service = objects.Service(in_cell, host=name, binary="nova-compute")
                service.topic = "compute"
                service.create()
                identity = {"uuid": node, "host": name, "hypervisor_hostname": name}
                figures = sizes | free | unused | ratios | hypervisor
                figures |= {"host_ip": "127.0.0.1", "supported_hv_specs": [], "stats": {}}
                objects.ComputeNode(in_cell, service_id=service.id, **identity, **figures).create()
        # A running compute service keeps the scheduler's list of its servers up to date, which
        # spares a query for each host. The list is trusted from the second report on.
        for name in [*hosts, *hosts]:
            self._cloud.scheduler.sync_instance_info(admin, name, [])

    def unregister(self, hosts):
        admin, cell = context.get_admin_context(), self._cloud.cell_mappings["cell1"]
        with context.target_cell(admin, cell) as in_cell:
            for service in objects.ServiceList.get_by_binary(in_cell, "nova-compute"):
                if service.host in hosts:
                    service.destroy()

    def filter_by_aggregate(self, members):
        """Turn on the filter. Each aggregate, given with its hosts, has its UUID as `sort`."""
        manager = self._cloud.scheduler.host_manager
        names = [*test.CONF.filter_scheduler.enabled_filters, "AggregateInstanceExtraSpecsFilter"]
        manager.enabled_filters = manager._choose_host_filters(names)
        manager.update_aggregates(
            [
                objects.Aggregate(id=n, uuid=key, name=key, hosts=hosts, metadata={"sort": key})
                for n, (key, hosts) in enumerate(members.items(), 1)
            ]
        )

    def schedule(self, flavor):
        """Have the scheduler choose and claim a host, and say how long each part took."""
        admin, server, client = context.get_admin_context(), str(uuid.uuid4()), self._client
        flavor = objects.Flavor(flavorid="1", name="timed", ephemeral_gb=0, swap=0, **flavor)
        image = objects.ImageMeta.from_dict({"properties": {}})
        spec = objects.RequestSpec.from_components(
            admin, server, image, flavor, None, None, {}, None, None, project_id="p", user_id="u"
        )
        waits = []

        def timed(method):
            def call(*arguments, **options):
                began = time.perf_counter()
                reply = method(*arguments, **options)
                waits.append(time.perf_counter() - began)
                return reply

            return call

        client.get, client.put = timed(client.get), timed(client.put)
        began = time.perf_counter()
        ((chosen, *_),) = self._cloud.scheduler.select_destinations(
            admin, spec_obj=spec, instance_uuids=[server], return_objects=True
        )
        seconds = time.perf_counter() - began
        del client.get, client.put
        return {"host": chosen.service_host, "seconds": seconds, "in_placement": sum(waits)}

    @property
    def _client(self):
        return self._cloud.scheduler.placement_client


def main(port, placement_url, *hosts):
    cloud = Cloud()
    cloud.start(placement_url, hosts)
    controls = Controls(cloud)

    def application(environ, start_response):
        prefix, _, name = environ["PATH_INFO"].rpartition("/")
        if prefix == "/fixture":
            answer = getattr(controls, name)(**json.load(environ["wsgi.input"]))
        elif prefix.startswith(("/identity", "/image")):
            # The `openstack` command looks for these two services before it lists servers.
            link = {"rel": "self", "href": wsgiref.util.request_uri(environ)}
            answer = {"version": {"id": name, "status": "stable", "links": [link]}, "images": []}
        else:
            reply = cloud.api(IDENTITY | environ, start_response)
            if "openstacksdk" in environ.get("HTTP_USER_AGENT", "") and next(controls.drops):
                environ["eventlet.input"].get_socket().shutdown(socket.SHUT_RDWR)
            return reply
        start_response("200 OK", [("Content-Type", "application/json")])
        return [json.dumps(answer).encode()]

    eventlet.wsgi.server(eventlet.listen(("127.0.0.1", int(port))), application)


if __name__ == "__main__":
    main(*sys.argv[1:])
