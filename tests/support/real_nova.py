"""A real Nova on loopback, and the real `openstack` command, in an environment of their own."""

import contextlib
import json
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tests.support import machine
from tests.support.environments import cached_environment
from tests.support.services import RemoteCloud

_PACKAGES = ["nova==34.0.0", "python-openstackclient==10.5.0"]
_FOR_FIXTURES = ["oslotest", "ddt", "requests-mock", "wsgi-intercept"]
_SCRIPTS = Path(__file__).with_name("inside_nova")
# One of those that Nova's stand-in for Glance has.
IMAGE = "155d900f-4e14-4e4c-a73d-069cbf4541e6"


def program(name: str) -> Path:
    return cached_environment("nova", _PACKAGES + _FOR_FIXTURES) / name


def run_inside(script: str, given: object) -> Any:
    """Run a script that needs Nova's code. JSON goes in and comes out."""
    return json.loads(
        machine.run([program("python"), "-Wignore", _SCRIPTS / script], input=json.dumps(given))
    )


def write_clouds(folder: Path, nova_url: str, placement_url: str) -> dict[str, str]:
    """Write a `clouds.yaml` that needs no Keystone, and return the variables that select it."""
    stubs = {"identity": "v3", "image": "v2"}
    root = nova_url.rpartition("/")[0]
    cloud = {
        **{f"{name}_endpoint_override": f"{root}/{name}/{v}" for name, v in stubs.items()},
        "auth_type": "admin_token",
        "auth": {"token": "admin", "endpoint": nova_url},
        "compute_endpoint_override": nova_url,
        "placement_endpoint_override": placement_url,
    }
    file = folder / "clouds.yaml"
    file.write_text(json.dumps({"clouds": {"tests": cloud}}))
    return {"OS_CLIENT_CONFIG_FILE": str(file), "OS_CLOUD": "tests"}


class RealNova(RemoteCloud):
    def __init__(self, folder: Path, placement_url: str) -> None:
        self.port = machine.free_port()
        super().__init__(f"http://127.0.0.1:{self.port}/v2.1")
        self.headers = {"Accept": "application/json", "X-OpenStack-Nova-API-Version": "2.96"}
        self.credentials = write_clouds(folder, self.url, placement_url)
        self._controls = RemoteCloud(f"http://127.0.0.1:{self.port}/fixture")

    def control(self, name: str, **arguments: object) -> Any:
        """Call a method of `Controls` in `inside_nova/serve.py`."""
        return self._controls.post(f"/{name}", arguments, status=200).json

    def openstack(self, *arguments: str) -> str:
        return machine.run([program("openstack"), *arguments], env=os.environ | self.credentials)

    def add_flavor(self, name: str, vcpus: int, specs: dict[str, str] | None = None) -> None:
        sizes = {"vcpus": vcpus, "ram": 512 * vcpus, "disk": 10}
        self.post("/flavors", {"flavor": {"id": name, "name": name, **sizes}})
        if specs:
            self.post(f"/flavors/{name}/os-extra_specs", {"extra_specs": specs})

    def add_aggregate(
        self, name: str, hosts: Sequence[str], zone: str | None = None, **fields: object
    ) -> str:
        body = {"aggregate": {"name": name, "availability_zone": zone}}
        aggregate = self.post("/os-aggregates", body).json["aggregate"]
        for host in hosts:
            self.post(f"/os-aggregates/{aggregate['id']}/action", {"add_host": {"host": host}})
        if fields:
            self.post(f"/os-aggregates/{aggregate['id']}/action", {"set_metadata": fields})
        return aggregate["uuid"]

    def add_group(self, name: str, policy: str) -> str:
        body = {"server_group": {"name": name, "policy": policy}}
        return self.post("/os-server-groups", body).json["server_group"]["id"]

    def boot(
        self,
        name: str,
        flavor: str,
        group: str | None = None,
        status: str = "ACTIVE",
        **fields: object,
    ) -> str:
        server = {"name": name, "flavorRef": flavor, "imageRef": IMAGE, "networks": "none"}
        hints = {"os:scheduler_hints": {"group": group}} if group else {}
        uuid = self.post("/servers", {"server": server | fields, **hints}).json["server"]["id"]
        self.wait_for(uuid, status)
        return uuid

    def server(self, uuid: str) -> dict[str, Any]:
        return self.get(f"/servers/{uuid}").json["server"]

    def host_of(self, uuid: str) -> str:
        return self.server(uuid)["OS-EXT-SRV-ATTR:host"]

    def act(self, uuid: str, action: str, arguments: object, then: str) -> None:
        self.post(f"/servers/{uuid}/action", {action: arguments})
        self.wait_for(uuid, then)

    def wait_for(self, uuid: str, status: str) -> None:
        def arrived() -> bool:
            server = self.server(uuid)
            assert server["status"] == status or "fault" not in server, server["fault"]
            return server["status"] == status and not server["OS-EXT-STS:task_state"]

        wait_until(arrived)


def wait_until(is_done: Callable[[], object]) -> None:
    """Nova answers 202 and works on, so its state can only be polled."""
    deadline = time.monotonic() + machine.PATIENCE_SECONDS
    while not is_done():
        assert time.monotonic() < deadline, "Nova did not finish."
        time.sleep(0.1)


@contextlib.contextmanager
def running_nova(folder: Path, placement_url: str, hosts: Sequence[str]) -> Iterator[RealNova]:
    """A host is in `cell1`, unless it is written `NAME@cell2`."""
    nova = RealNova(folder, placement_url)
    command = [
        program("python"),
        "-Wignore",
        _SCRIPTS / "serve.py",
        str(nova.port),
        placement_url,
        *hosts,
    ]
    where = {"cwd": folder, "env": {"HOME": str(folder), "TMPDIR": str(folder)}}
    with machine.daemon(command, folder / "nova.log", nova.answers, signal.SIGKILL, **where):
        yield nova
