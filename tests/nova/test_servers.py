"""Where Nova would move a server, and how."""

import pytest

from tests.support.cloud import new_uuid
from tests.support.nova_stand_in import IMAGE
from tests.support.plans import destinations
from tests.support.rules import rules_of

PINNED = "pinned_availability_zone"


def test_hosts_in_no_zone_are_a_zone_which_only_an_unpinned_server_may_leave(synced):
    synced.add_hosts("cn1", "cn2")
    synced.add_aggregate("room", ["cn2"], availability_zone="east")
    synced.boot("cn1", **{PINNED: "nova"})
    unpinned = synced.boot("cn1", **{PINNED: None})
    synced.sync()

    assert synced.drain("cn1")["moves"] == []
    assert destinations(synced.drain("cn1", to={"member_of": ["east"]})) == {unpinned: "cn2"}


@pytest.mark.parametrize("version", ["2.69", "2.100"])
def test_a_server_may_use_an_aggregate_that_its_zone_gained(synced, version):
    synced.nova.version = version
    synced.add_hosts("cn1", "cn2", "cn3")
    first = synced.add_aggregate("first", ["cn1"], availability_zone="west")
    shown = {PINNED: "west"} if version == "2.100" else {}
    uuid = synced.boot("cn1", search=f"member_of={first['uuid']}", **shown)
    synced.add_aggregate("second", ["cn3"], availability_zone="west")
    synced.sync()

    assert destinations(synced.drain("cn1")) == {uuid: "cn3"}


def test_a_routed_network_is_kept_from_the_search(synced):
    synced.add_hosts("cn1", "cn2", "cn3")
    segment = synced.add_aggregate("Neutron segment id 1", ["cn1", "cn3"])
    searched = synced.boot("cn1", search=f"member_of={segment['uuid']}")
    synced.boot("cn3")
    synced.sync()

    made = synced.drain("cn1")
    assert (destinations(made), made["unknown"]) == ({searched: "cn3"}, [])
    assert synced.drain("cn3")["unknown"] == ["which hosts its routed networks reach"]


def test_no_move_leaves_its_cell_or_goes_live_to_an_older_hypervisor(synced, tmp_path):
    synced.add_hosts("cn1", "far", "busy")
    synced.add_hosts("old", hypervisor_version=8_000_000)
    running, stopped = synced.boot("cn1"), synced.boot("cn1", status="SHUTOFF")
    synced.boot("busy", vcpus=12)
    near, far = new_uuid(), new_uuid()
    rows = [f"| c | {far if name == 'far' else near} | {name} |" for name in synced.hosts]
    (cells := tmp_path / "cells").write_text("\n".join(["+--+", *rows, "+--+"]))
    synced.sync("--cells", str(cells))
    synced.sync()

    moves = {m["consumer"]: (m["host"]["name"], m["method"]) for m in synced.drain("cn1")["moves"]}
    assert moves == {running: ("busy", "live"), stopped: ("old", "cold")}


@pytest.mark.parametrize("old_traits", [["CUSTOM_OLD"], []])
def test_a_reverted_resize_has_the_old_query(synced, old_traits):
    synced.add_hosts("cn1", "cn2", traits=old_traits)
    synced.add_hosts("new", vcpus=4, traits=["CUSTOM_NEW"])
    specs = {f"trait:{name}": "required" for name in old_traits}
    uuid = synced.boot("cn1", specs, search="required=CUSTOM_NEW")
    if not old_traits:
        resize = {"migration_type": "resize", "status": "reverted", "dest_compute": "new"}
        synced.nova.migrations = [{"uuid": new_uuid(), "instance_uuid": uuid, **resize}]
    synced.sync()

    assert (destinations(synced.drain("cn1", to={"hosts": ["cn2"]})), synced.findings()) == (
        {uuid: "cn2"},
        [],
    )
    assert "CUSTOM_NEW" not in rules_of(synced.cloud, uuid)["query"]
    assert synced.sync().output == ""


def test_an_images_traits_outlast_the_image_and_are_otherwise_unknown(synced):
    synced.add_hosts("cn1", "cn2", traits=["CUSTOM_SIGNED"])
    synced.add_hosts("cn3")
    synced.nova.images[IMAGE] = {"trait:CUSTOM_SIGNED": "required"}
    synced.boot("cn1", vcpus=8)
    synced.boot("cn2", vcpus=12, image="")
    synced.sync()
    synced.nova.images.clear()
    synced.sync()

    assert synced.drain("cn1")["moves"] == []
    assert synced.drain("cn2")["unknown"] == ["the traits that its image requires"]


def test_each_server_moves_only_as_nova_can_move_it(synced):
    synced.add_hosts(
        "cn1",
        "cn2",
        traits=[f"COMPUTE_SECURITY_TPM_{end}" for end in ("2_0", "TIS", "SECRET_SECURITY_USER")],
    )
    for status in ("ACTIVE", "PAUSED", "SHUTOFF", "ERROR", "SUSPENDED", "RESCUE"):
        synced.boot("cn1", vcpus=1, status=status, name=status)
    synced.boot("cn1", {"hw:tpm_version": "2.0"}, vcpus=1, name="tpm")
    synced.boot("cn1", vcpus=1, name="busy", **{"OS-EXT-STS:task_state": "image_uploading"})
    synced.add_group("affinity", [synced.boot("cn1", vcpus=1, name="tied")])
    synced.sync()

    def methods(*allow):
        return {m["name"]: m["method"] for m in synced.drain("cn1", allow=allow)["moves"]}

    usual = {"ACTIVE": "live", "PAUSED": "live", "SHUTOFF": "cold"}
    assert (methods(), methods("downtime")) == (usual, usual | {"tpm": "cold"})
    reasons = {each["name"]: each["reason"] for each in synced.drain("cn1")["stranded"]}
    steps = {"ERROR": "--hard", "SUSPENDED": "resume", "RESCUE": "unrescue", "tied": "Shelve"}
    assert all(step in reasons[name] for name, step in steps.items()), reasons

    synced.hypervisor("cn1")["state"] = "down"
    synced.sync()
    assert methods() == {}
    assert methods("evacuate") == dict.fromkeys(["ACTIVE", "SHUTOFF", "ERROR", "busy"], "evacuate")


def test_a_group_keeps_its_limit_for_each_host_and_a_soft_one_strands_nobody(synced):
    synced.add_hosts("cn1", "cn2")
    limited = [synced.boot(host, vcpus=1) for host in ("cn1", "cn1", "cn2")]
    soft = [synced.boot(host, vcpus=1) for host in ("cn1", "cn2")]
    synced.add_group("anti-affinity", limited, max_server_per_host=2)
    synced.add_group("soft-anti-affinity", soft)
    synced.sync()

    made = synced.drain("cn1")

    assert synced.findings() == []
    assert [each["consumer"] in limited for each in made["stranded"]] == [True]
    assert [m["consumer"] for m in made["moves"] if m["loses"].get("groups")] == soft[:1]


def test_a_server_that_came_after_the_sync_is_marked_and_keeps_off_other_projects_hosts(synced):
    synced.add_hosts("cn1", "bank1")
    synced.add_hosts("cn2", vcpus=4)
    synced.add_aggregate("bank", ["bank1"], filter_tenant_id="bank")
    synced.sync()
    uuid = synced.boot("cn1")

    made = synced.drain("cn1")

    assert (destinations(made), made["upper_bound"]) == ({uuid: "cn2"}, True)


def test_what_an_evacuated_server_left_on_a_dead_host_does_not_move_it(synced):
    synced.add_hosts("dead", state="down")
    synced.add_hosts("cn1", "cn2")
    uuid, size = synced.boot("cn1"), {"VCPU": 4, "MEMORY_MB": 512}
    both = {synced.hosts[name]: {"resources": size} for name in ("dead", "cn1")}
    held = synced.cloud.get(f"/allocations/{uuid}").json
    synced.cloud.put(f"/allocations/{uuid}", held | {"allocations": both})
    synced.sync()

    assert synced.drain("dead", allow=["evacuate"])["moves"] == []
    (move,) = synced.drain("cn1")["moves"]
    assert (move["method"], move["allocations"]) == (
        "live",
        {synced.hosts["cn2"]: {"resources": size}},
    )


def test_a_group_binds_members_of_different_projects(synced):
    synced.add_hosts("cn1", "cn2")
    members = [synced.boot("cn1", tenant_id="admin"), synced.boot("cn2", tenant_id="shop")]
    synced.add_group("anti-affinity", members)
    synced.sync()

    assert synced.drain("cn1")["moves"] == []
