"""What follows from Nova's filters. `system/test_nova_filters.py` puts them beside Nova's own."""

from tests.support.claims import claim
from tests.support.cloud import new_uuid
from tests.support.plans import destinations
from tests.support.reading import run_sql

LOCAL_DISK = {"aggregate_instance_extra_specs:localdisk": "true"}


def test_metadata_ties_a_flavor_to_hosts_until_nova_conf_says_that_the_filter_is_off(
    synced, tmp_path
):
    synced.add_hosts("ssd1", "ssd2", "ceph1", "ceph2")
    synced.add_aggregate("ssd", ["ssd1", "ssd2"], localdisk="true")
    synced.add_flavor("local", LOCAL_DISK)
    first, *_ = (synced.boot(host, LOCAL_DISK, search="") for host in ("ssd1", "ssd2", "ssd2"))
    synced.sync()

    assert synced.headroom() == {"local": 5}
    assert destinations(synced.drain("ssd1")) == {first: "ssd2"}
    assert synced.cloud.get("/ext/flavors/local").json["hints"] == []

    synced.boot("ssd2", LOCAL_DISK, vcpus=8)
    synced.sync()
    domains = synced.cloud.get("/ext/survival").json["domains"]
    assert {each["name"] for each in domains if not each["survives"]} == {"ssd1", "ssd2"}
    assert "localdisk=true" in synced.drain("ssd1")["stranded"][0]["reason"]

    (conf := tmp_path / "nova.conf").write_text("[filter_scheduler]\nenabled_filters=ComputeFilter")
    synced.sync("--nova-conf", str(conf))
    synced.sync()
    assert synced.headroom() == {"local": 11}


def test_an_isolated_aggregate_is_closed_to_flavors_without_its_trait(synced):
    synced.add_hosts("cn1", "cn2")
    synced.add_hosts("gpu1", vcpus=64, traits=["CUSTOM_GPU"])
    synced.add_aggregate("gpu", ["gpu1"], **{"trait:CUSTOM_GPU": "required"})
    synced.add_flavor("plain")
    synced.add_flavor("gpu", {"trait:CUSTOM_GPU": "required"})
    first, _ = synced.boot("cn1"), synced.boot("cn2")
    before = synced.cloud.candidates("resources=VCPU:4")
    synced.sync()

    assert synced.headroom() == {"plain": 6, "gpu": 16}
    assert destinations(synced.drain("cn1")) == {first: "cn2"}
    assert synced.cloud.candidates("resources=VCPU:4") == before


def test_a_down_host_takes_nothing_and_is_a_finding_until_it_is_back(synced):
    synced.add_hosts("cn1", "cn2")
    synced.add_hosts("cn3", state="down")
    synced.add_flavor("plain")
    for host in ["cn1", "cn2"] * 3:
        synced.boot(host)
    synced.sync()

    drained = synced.drain("cn1")
    assert (list(destinations(drained).values()), len(drained["stranded"])) == (["cn2"], 2)
    assert synced.headroom() == {"plain": 2}
    assert [(f["code"], f["provider"]["name"]) for f in synced.findings()] == [("host_down", "cn3")]

    synced.hypervisor("cn3")["state"] = "up"
    synced.sync()
    assert (synced.headroom(), synced.findings()) == ({"plain": 6}, [])


def test_a_projects_hosts_are_closed_to_others_and_preferred_by_it(synced):
    synced.add_hosts("cn1", "bank1", "bank2")
    synced.add_hosts("cn2", vcpus=8)
    synced.add_aggregate("bank", ["bank1", "bank2"], filter_tenant_id="bank")
    banks, others = synced.boot("bank1", tenant_id="bank"), synced.boot("cn1")
    synced.boot("bank2", tenant_id="bank", vcpus=12)
    synced.boot("cn2")
    synced.add_flavor("whole", vcpus=12)
    synced.sync()

    assert destinations(synced.drain("cn1")) == {others: "cn2"}
    assert destinations(synced.drain("bank1")) == {banks: "bank2"}
    assert destinations(synced.drain("bank2")).popitem()[1] == "bank1"
    member = {"consumer": new_uuid(), "flavor": "whole", "avoid_hosts": ["cn1"]}
    claim(synced.cloud, member, project_id="shop", status=409)
    claim(synced.cloud, member, project_id="bank")


def test_a_search_shows_that_a_project_is_confined(synced):
    synced.add_hosts("cn1", "bank1")
    bank = synced.add_aggregate("bank", ["bank1"], filter_tenant_id="bank")
    free = synced.boot("bank1", tenant_id="bank", search="")
    synced.boot("bank1", tenant_id="bank", search=f"member_of={bank['uuid']}")
    synced.sync()

    assert destinations(synced.drain("bank1")) == {free: "cn1"}


def test_a_limit_of_instances_counts_those_that_came_after_the_sync(synced):
    synced.add_hosts("cn1", "cn2")
    synced.add_aggregate("few", ["cn1"], max_instances_per_host="2")
    synced.add_flavor("plain")
    synced.sync()
    assert synced.headroom() == {"plain": 2 + 4}

    synced.boot("cn1", vcpus=1)
    assert synced.headroom() == {"plain": 1 + 4}


def test_what_cannot_be_known_is_marked(synced):
    synced.add_hosts("cn1")
    synced.add_flavor("plain")
    synced.add_flavor("numa", {"hw:numa_nodes": "2"})
    synced.add_flavor("unmatched", LOCAL_DISK)
    synced.sync()

    rows = synced.cloud.get("/ext/headroom").json["rows"]

    assert {row["flavor"]: row["unknown"] for row in rows if row["upper_bound"]} == {
        "numa": ["NUMA topology"],
        "unmatched": ["whether AggregateInstanceExtraSpecsFilter is on"],
    }


def test_a_finding_names_a_server_and_leaves_its_move_to_nova(synced):
    synced.add_hosts("cn1", "cn2")
    synced.add_group("anti-affinity", [synced.boot("cn1", name=name) for name in ("db1", "db2")])
    synced.sync()

    findings = synced.findings()

    assert sorted(each["name"] for each in findings) == ["db1", "db2"]
    for each in findings:
        assert f"Server {each['name']} ({each['subject']})" in each["message"]
        assert ("--nova" in each["remedy"], "claim" in each["remedy"]) == (True, False)


def test_an_old_sync_is_a_finding(synced):
    synced.sync()
    run_sql(synced.cloud, "UPDATE fact_state SET synced_at = synced_at - 7200")
    # Workers learn of an edit in SQL with the next write.
    synced.cloud.add_aggregate("any")

    assert [each["code"] for each in synced.findings()] == ["stale_sync"]
    assert synced.cloud.get("/ext/headroom").json["sync_age"] >= 7200
    synced.sync()
    assert synced.findings() == []
