"""Which facts a sync stores, keeps and forgets."""

import contextlib
import json

import pytest

from placement.cli.syncing import sync_hosts
from placement.client import connect
from placement.nova.compute import Compute
from tests.support.cloud import new_uuid
from tests.support.nova_stand_in import IMAGE
from tests.support.plans import destinations
from tests.support.reading import placement, serving

SECRET = "hunter2"
CONF = f"""[DEFAULT]
transport_url = rabbit://nova:{SECRET}@mq/

[filter_scheduler]
enabled_filters = ComputeFilter,
    NumInstancesFilter
max_instances_per_host = 3

[pci]
alias = {{"name": "gpu", "vendor_id": "10de"}}
alias = {{"name": "nic", "live_migratable": "yes"}}
"""
CELL = "0b6f6f43-7f5c-4f0e-9d0b-0c8a1f2e3d4c"
BORDER = "+-----------+-----------+----------+\n"
CELLS = f"{BORDER}| Cell Name | Cell UUID | Hostname |\n{BORDER}| cell1 | {CELL} | cn1 |\n{BORDER}"


def stored(cloud, kind):
    listed = cloud.get(f"/ext/nova/facts?kind={kind}").json["facts"]
    return {each["key"]: each["fact"] for each in listed}


def test_what_nova_has_deleted_is_forgotten(synced):
    synced.add_hosts("cn1")
    zone = synced.add_aggregate("room", ["cn1"], availability_zone="east")
    synced.add_group("anti-affinity", [synced.boot("cn1")])
    synced.cloud.add_aggregate("ours", "zone")
    synced.sync()
    synced.cloud.set_aggregates(synced.hosts["cn1"], [])
    synced.nova.aggregates.remove(zone)
    synced.nova.servers.clear()

    assert "Forgot 1 aggregate: east." in synced.sync().stdout

    assert [a["name"] for a in synced.cloud.get("/ext/aggregates").json["aggregates"]] == ["ours"]
    kinds = ("aggregates", "servers", "groups", "flavors", "images")
    assert [stored(synced.cloud, kind) for kind in kinds] == [{}] * len(kinds)


def test_a_cell_that_is_down_keeps_its_servers_and_its_hosts_count_as_down(synced):
    synced.add_hosts("cn1")
    synced.add_group("anti-affinity", [synced.boot("cn1")])
    synced.sync()
    before = [stored(synced.cloud, kind) for kind in ("servers", "flavors", "images", "groups")]
    synced.nova.hypervisors, synced.nova.servers, synced.nova.lost_hosts = [], [], ["cn1"]

    synced.sync()

    assert [stored(synced.cloud, k) for k in ("servers", "flavors", "images", "groups")] == before
    assert stored(synced.cloud, "hosts")[synced.hosts["cn1"]]["is_down"]


def test_a_sync_of_some_hosts_learns_of_them_and_their_servers_alone(synced):
    synced.add_hosts("cn1", "cn2", "cn3", status="disabled")
    stopped, member = synced.boot("cn1"), synced.boot("cn2")
    synced.add_group("anti-affinity", members := [member])
    synced.sync()
    for name in synced.hosts:
        synced.hypervisor(name)["status"] = "enabled"
    synced.nova.servers[0]["status"] = "SHUTOFF"
    members.append(synced.boot("cn1"))

    with (
        serving(synced.cloud) as variables,
        contextlib.closing(Compute("tests")) as compute,
        connect(variables["PLACEMENT_URL"], "admin") as client,
    ):
        sync_hosts(client, compute, ["cn1", "cn2"])

    made = synced.drain("cn1")
    assert (destinations(made), made["moves"][0]["method"]) == ({stopped: "cn2"}, "cold")


def test_only_the_options_of_rules_are_stored_from_nova_conf(synced):
    synced.add_hosts("cn1")
    synced.add_flavor("plain", vcpus=1)

    synced.sync("--nova-conf", "-", stdin=CONF)

    assert stored(synced.cloud, "settings") == {
        "scheduler": {
            "enabled_filters": ["ComputeFilter", "NumInstancesFilter"],
            "max_instances_per_host": 3,
            "live_migratable_aliases": {"gpu": False, "nic": True},
        }
    }
    assert synced.headroom() == {"plain": 3}
    placement(synced.cloud, "nova", "forget")
    assert synced.headroom() == {"plain": 16}


@pytest.mark.parametrize(
    ("flag", "text", "said"),
    [
        (
            "--nova-conf",
            CONF.replace("transport_url = rabbit://nova:", ""),
            "line 2: No ':' or '='",
        ),
        ("--nova-conf", CONF.replace("= 3", f"= {SECRET}"), "line 7: max_instances_per_host must"),
        (
            "--nova-conf",
            CONF.replace("    Num", f"  password = {SECRET}"),
            "line 5: enabled_filters",
        ),
        ("--nova-conf", CONF.replace("ComputeFilter", "ComputFilter"), "mean ComputeFilter?"),
        ("--nova-conf", CONF.replace('"gpu",', SECRET), "line 10: an alias must"),
        (
            "--nova-conf",
            CONF.replace("\n\n[filter_scheduler]\n", "\n "),
            "line 2: enabled_filters is",
        ),
        ("--nova-conf", "", "has no [section]"),
        ("--cells", CELLS.removesuffix(BORDER), "line 4: the table is cut short"),
        ("--cells", CELLS.replace(CELL, "1"), "line 4: expected a cell's name"),
        ("--cells", CELLS + CELLS.replace(CELL, new_uuid()), "line 9: the host 'cn1' is in two"),
        ("--cells", CELLS.replace("cn1", "other"), "none of Nova's hosts"),
        ("--cells", CONF, "line 1: this is not the table"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named_by_its_line_and_changes_nothing(synced, flag, text, said):
    synced.add_hosts("cn1")

    result = synced.sync(flag, "-", stdin=text, status=2)

    assert said in result.stderr
    assert SECRET not in result.output
    assert stored(synced.cloud, "hosts") == {}


def test_an_image_has_the_properties_of_its_boot_but_none_that_the_driver_added(synced):
    synced.add_hosts("cn1")
    synced.nova.images[IMAGE] = {"os_type": "linux", "trait:CUSTOM_A": "required"}
    at_boot = {"os_type": "Windows", "hw_disk_bus": "virtio"}
    for properties in (at_boot, {}):
        synced.boot("cn1", image={"id": IMAGE, "properties": properties})

    synced.sync()

    images = sorted(stored(synced.cloud, "images").values(), key=lambda i: len(i["properties"]))
    assert [each["properties"] for each in images] == [{}, {"os_type": "windows"}]
    assert [each["traits"] for each in images] == [["CUSTOM_A"]] * 2


def test_nothing_that_a_user_puts_in_a_hint_or_an_image_stops_the_sync(synced):
    synced.add_hosts("cn1", "cn2")
    synced.nova.images[IMAGE] = {"os_distro": "a\0b", "trait:\0": "required"}
    many = [new_uuid() for _ in range(1001)]
    hints = {"different_host": many, "build_near_host_ip": ["\0"], "query": [{"a": 1}]}
    synced.boot("cn1", scheduler_hints=hints)

    synced.sync()

    assert "its hint query (JsonFilter)" in synced.drain("cn1")["unknown"]


def test_a_claim_says_what_is_unknown_of_its_flavor_as_fit_does(synced, tmp_path):
    synced.add_hosts("cn1")
    synced.add_flavor("numa", {"hw:numa_nodes": "2"})
    synced.add_flavor("plain")
    (conf := tmp_path / "nova.conf").write_text(
        "[filter_scheduler]\nenabled_filters = NUMATopologyFilter"
    )
    synced.sync("--nova-conf", str(conf))

    def claimed(flavor, *more):
        return placement(synced.cloud, "claim", "create", "--flavor", flavor, *more)

    (unknown,) = synced.cloud.post("/ext/fit", {"flavor": "numa"}).json["unknown"]
    numa, plain = (json.loads(claimed(name, "--json").stdout) for name in ("numa", "plain"))

    assert (numa["upper_bound"], numa["unknown"]) == (True, [unknown])
    assert (plain["upper_bound"], plain["unknown"]) == (False, [])
    assert numa["sync_age"] is not None
    said = claimed("numa")
    assert f"Not checked: {unknown}." in said.stdout
    assert "last sync" in said.stderr
