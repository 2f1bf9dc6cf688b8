"""A real, unchanged Nova boots a project's servers into the room that is booked for it."""

import time

import pytest

from placement.text.units import shown_time
from tests.support.claims import claim, pass_time, path_of
from tests.support.real_nova import running_nova, wait_until
from tests.support.services import running_server, write_config

pytestmark = pytest.mark.system

DAY = 86_400
LAB, OTHER = "a" * 32, "b" * 32


def test_booked_room_takes_its_projects_servers_which_can_move_after_the_end(tmp_path):
    config = write_config(tmp_path, f"sqlite:///{tmp_path}/placement.db")
    with (
        running_server(config, threads=4) as ours,
        running_nova(tmp_path, ours.url, ["cn1", "cn2"]) as nova,
    ):
        lab, other = (nova.with_headers({"X-Auth-Project-Id": each}) for each in (LAB, OTHER))
        cn1, cn2 = (ours.providers(f"name={name}")[0] for name in ("cn1", "cn2"))
        memory = ours.inventories(cn1)["MEMORY_MB"]
        whole = int((memory["total"] - memory["reserved"]) * memory["allocation_ratio"])
        filler = ours.allocate(cn2, MEMORY_MB=whole)
        when = {"start": shown_time(time.time() + DAY), "duration": DAY}
        booking = claim(ours, f"resources=MEMORY_MB:{whole}", name="lab", project_id=LAB, **when)
        nova.add_flavor("public", 2)
        sizes = {"vcpus": 2, "ram": 1024, "disk": 10, "os-flavor-access:is_public": False}
        nova.post("/flavors", {"flavor": {"id": "lab", "name": "lab", **sizes}})
        specs = {f"trait:{booking.json['trait']}": "required"}
        nova.post("/flavors/lab/os-extra_specs", {"extra_specs": specs})
        nova.post("/flavors/lab/action", {"addTenantAccess": {"tenant": LAB}})
        lab.boot("early", "lab", status="ERROR")

        pass_time(ours.database_url, DAY + 1)

        refused = other.boot("intruder", "public", status="ERROR")
        assert "No valid host" in other.server(refused)["fault"]["message"]
        server = lab.boot("experiment", "lab")
        assert lab.host_of(server) == "cn1"
        (member,) = ours.get(path_of(booking)).json["members"]
        assert member["promised"] == {cn1: {"resources": {"MEMORY_MB": whole - 1024}}}

        pass_time(ours.database_url, DAY)
        ours.delete(f"/allocations/{filler}")

        assert ours.get(path_of(booking)).json["state"] == "expired"
        lab.act(server, "os-migrateLive", {"host": None, "block_migration": "auto"}, "ACTIVE")
        wait_until(lambda: ours.usages(cn1)["MEMORY_MB"] == 0)
        assert (lab.host_of(server), list(ours.allocations(server))) == ("cn2", [cn2])
