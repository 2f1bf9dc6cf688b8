"""Ports and shares, of which Neutron and Manila tell."""

import json
import os
from pathlib import Path

import pytest
from keystoneauth1 import access
from keystoneauth1.identity.access import AccessInfoPlugin
from openstack.config.cloud_region import CloudRegion

from placement.nova.compute import Compute


@pytest.fixture
def cloud(synced):
    """With Neutron and Manila, and pages of two rows."""
    file, root = Path(os.environ["OS_CLIENT_CONFIG_FILE"]), synced.nova.url.removesuffix("/v2.1")
    clouds = json.loads(file.read_text())
    clouds["clouds"]["tests"] |= {
        "network_endpoint_override": f"{root}/network/v2.0",
        "shared_file_system_endpoint_override": f"{root}/share/v2",
    }
    file.write_text(json.dumps(clouds))
    synced.nova.max_limit = 2
    synced.add_hosts("cn1", "cn2")
    return synced


def boot_with_port(cloud, vnic_type):
    uuid, ports = cloud.boot("cn1", vcpus=1, name=vnic_type), cloud.nova.ports
    ports.append({"id": f"{len(ports):03}", "device_id": uuid, "binding:vnic_type": vnic_type})


def add_share(cloud, server):
    cloud.nova.shares.append({"project_id": "project", "is_public": False, "server": server})


def methods(cloud, *allow):
    return {move["name"]: move["method"] for move in cloud.drain("cn1", allow=allow)["moves"]}


def test_a_port_with_an_accelerator_holds_its_server_and_a_share_lets_it_move_only_cold(cloud):
    for vnic_type in ("normal", "accelerator-direct", "accelerator-direct-physical"):
        boot_with_port(cloud, vnic_type)
    add_share(cloud, cloud.boot("cn1", vcpus=1, name="share"))
    stranger = cloud.boot("cn2", tenant_id="without shares")
    cloud.sync()

    assert (methods(cloud), cloud.drain("cn1")["unknown"]) == ({"normal": "live"}, [])
    assert methods(cloud, "downtime") == {"normal": "live", "share": "cold"}
    assert f"/v2.1/servers/{stranger}/shares" not in cloud.nova.paths
    assert cloud.sync().output == ""

    cloud.hypervisor("cn1")["state"] = "down"
    cloud.sync()
    assert methods(cloud, "evacuate") == {"normal": "evacuate"}


@pytest.mark.parametrize(("version", "vdpa"), [("2.90", "cold"), ("2.93", "live")])
def test_an_sriov_port_moves_live_to_a_host_that_may_have_no_device(cloud, version, vdpa):
    cloud.nova.version = version
    live = dict.fromkeys(["direct", "direct-physical", "macvtap"], "live")
    for vnic_type in (*live, "vdpa"):
        boot_with_port(cloud, vnic_type)
    cloud.sync()

    assert methods(cloud, "downtime") == live | {"vdpa": vdpa}
    assert cloud.drain("cn1")["unknown"] == [
        "which hosts have a free device for its SR-IOV or vDPA port"
    ]


@pytest.mark.parametrize(
    ("path", "unknown"),
    [
        ("/network", "its ports, which Neutron did not show"),
        ("/share/v2/resource-locks", "whether it has a Manila share"),
    ],
)
def test_a_service_that_cannot_be_read_marks_moves_until_it_can(cloud, path, unknown):
    boot_with_port(cloud, "normal")
    cloud.nova.refusing = (path,)
    cloud.sync()
    assert cloud.drain("cn1")["unknown"] == [unknown]

    cloud.nova.refusing = ()
    cloud.sync()
    assert cloud.drain("cn1")["unknown"] == []


def test_no_server_is_asked_about_while_nova_has_attached_no_share(cloud):
    uuid = cloud.boot("cn1")
    add_share(cloud, None)
    cloud.sync()

    assert f"/v2.1/servers/{uuid}/shares" not in cloud.nova.paths


def test_a_cloud_without_neutron_or_manila_is_asked_nothing_and_gets_no_mark(synced):
    synced.add_hosts("cn1", "cn2")
    synced.boot("cn1")
    synced.sync()

    assert synced.drain("cn1")["unknown"] == []
    assert not [path for path in synced.nova.paths if "port" in path or "share" in path]


def test_a_service_is_found_in_keystones_catalogue_under_its_older_name(synced, monkeypatch):
    compute, endpoint = Compute("tests"), {"interface": "internal", "url": synced.nova.url}
    token = {"token": {"catalog": [{"type": "sharev2", "endpoints": [endpoint]}]}}
    plugin = AccessInfoPlugin(access.create(body=token))
    monkeypatch.setattr(CloudRegion, "get_auth", lambda _: plugin)

    assert compute.has_service("shared-file-system")
    assert not compute.has_service("network")
    compute.close()
