"""What holds for all the routes that read a whole cloud."""

from collections.abc import Callable

from werkzeug.routing import Map, Rule

from placement.api import catalog
from tests.support.applying import apply
from tests.support.claims import claim, claim_body, consumers_of, mover, pass_time
from tests.support.cloud import SHARING, Cloud, allocation_body, new_uuid
from tests.support.reading import every, recorded_statements
from tests.support.services import LocalCloud

LISTS = {"hosts": "hosts", "consumers": "consumers", "history": "events", "audit": "findings"}
PATHS = [f"/ext/{name}" for name in (*LISTS, "capacity", "fullness", "consumers/summary")]


def test_a_page_takes_as_many_statements_whatever_its_length(cloud: Cloud) -> None:
    apply(cloud, *({"name": f"cn{n}", "inventories": {"VCPU": 8}} for n in range(35)))
    hosts = cloud.providers()
    on_two_hosts = (allocation_body({h: {"VCPU": 1} for h in hosts[n : n + 2]}) for n in range(20))
    cloud.post("/allocations", {new_uuid(): body for body in on_two_hosts})
    cloud.get("/ext/audit")  # The worker catches up, and reads what it keeps.

    for name, key in LISTS.items():
        counts = set()
        for length in (2, 20):
            with recorded_statements() as statements:
                assert len(cloud.get(f"/ext/{name}?limit={length}").json[key]) == length
            counts.add(len(statements))
        assert len(counts) == 1, name
        assert 0 < counts.pop() < 25


def test_one_line_of_policy_opens_them_to_a_role_that_cannot_write(
    start_cloud: Callable[..., LocalCloud], sqlite_cloud: Cloud
) -> None:
    opened = start_cloud(policy={"placement:ext:read": "rule:admin_or_service_api or role:monitor"})
    consumer = opened.allocate(opened.add_host("cn1", VCPU=1), VCPU=1)
    monitor = opened.as_user(roles="monitor")

    for path in (*PATHS, "/ext/hosts/cn1"):
        sqlite_cloud.as_user(roles="monitor").get(path, status=403)
        opened.as_user(roles="member,reader").get(path, status=403)
        monitor.get(path, status=200)
    lists = {"live_consumers": [], "migrations": [], "allow_omitted": True}
    ((fix,),) = (f["fixes"] for f in monitor.post("/ext/audit?min_age=0", lists).json["findings"])
    monitor.put(fix["path"], fix["body"], status=403)
    apply(monitor, {"name": "cn2"}, status=403)
    assert opened.allocations(consumer)


def test_none_shows_what_an_expired_lease_held(sqlite_cloud: LocalCloud) -> None:
    cloud = sqlite_cloud
    cloud.add_host(VCPU=2)
    held = {
        "hosts": lambda: cloud.get("/ext/hosts").json["hosts"][0]["fullness"],
        "capacity": lambda: cloud.get("/ext/capacity").json["resources"]["VCPU"]["used"],
        "consumers": lambda: cloud.get("/ext/consumers").json["total"],
        "summary": lambda: cloud.get("/ext/consumers/summary").json["usages"],
        "audit": lambda: cloud.post("/ext/audit", {"live_consumers": []}).json["total"],
        "history": lambda: (
            cloud.get("/ext/history?action=claims").json["events"][0]["action"] != "claims.expire"
        ),
    }

    for name, shows_it in held.items():
        claim(cloud, "resources=VCPU:1", ttl=60)
        assert shows_it(), name
        pass_time(cloud.database_url, 61)
        assert not shows_it(), name


def test_audit_leaves_a_claims_consumers_to_their_claim(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    consumer = cloud.allocate(cloud.add_host(VCPU=4), VCPU=1)
    cloud.add_host(VCPU=4)
    move = claim(cloud, mover(consumer))
    claim(cloud, "resources=VCPU:1", ttl=60)
    claim(cloud, "resources=VCPU:1")
    assert cloud.get("/ext/audit").json["total"] == 0

    lists = {"live_consumers": [], "migrations": [], "allow_omitted": True}
    found = cloud.post("/ext/audit?min_age=0", lists).json

    assert found["counts"] == {"unfinished_move": 1, "leaked": 4}
    assert move.json["uuid"] in found["findings"][0]["message"]
    assert [f["consumer"]["uuid"] for f in found["findings"] if f["fixes"]] == []


def test_history_covers_every_route_that_writes(sqlite_cloud: Cloud) -> None:
    cloud, host, first, second = sqlite_cloud, new_uuid(), new_uuid(), new_uuid()
    provider, one = f"/resource_providers/{host}", allocation_body({host: {"VCPU": 1}})
    tried = set()

    def write(method: str, path: str, body: object, *actions: str, version: str = "1.39") -> None:
        if isinstance(body, dict) and "resource_provider_generation" in body:
            body["resource_provider_generation"] = cloud.generation(host)
        reply = cloud.as_user("alice", roles="admin,service").request(
            method, path, body, version=version
        )
        query = f"request_id={reply.headers['x-openstack-request-id']}"
        events = every(cloud, f"/ext/history?{query}", "events")
        assert {event["action"] for event in events} == set(actions), (method, path)
        assert all(event["user_id"] == "alice" for event in events)
        tried.add((method, urls.match(path, method)[0]))

    def part(**fields: object) -> dict[str, object]:
        return {"resource_provider_generation": None, **fields}

    urls = Map(Rule(each.path, endpoint=each.path) for each in catalog.operations()).bind("")
    write("POST", "/resource_providers", {"uuid": host, "name": "a"}, "provider.create")
    write("PUT", provider, {"name": "b"}, "provider.update")
    write("POST", "/resource_classes", {"name": "CUSTOM_A"}, "resource_class.create")
    rename = {"name": "CUSTOM_B"}
    write("PUT", "/resource_classes/CUSTOM_A", rename, "resource_class.update", version="1.6")
    write("DELETE", "/resource_classes/CUSTOM_B", None, "resource_class.delete")
    write("PUT", "/traits/CUSTOM_A", None, "trait.create")
    write("PUT", f"{provider}/traits", part(traits=["CUSTOM_A"]), "traits.update")
    write("DELETE", f"{provider}/traits", None, "traits.update")
    write("DELETE", "/traits/CUSTOM_A", None, "trait.delete")
    write("PUT", f"{provider}/aggregates", part(aggregates=[new_uuid()]), "aggregates.update")
    write("PUT", f"/ext/aggregates/{new_uuid()}", {"name": "rack1"}, "aggregate_name.create")
    write("DELETE", "/ext/aggregates/rack1", None, "aggregate_name.delete")
    stocks = f"{provider}/inventories"
    write("POST", stocks, {"resource_class": "VGPU", "total": 1}, "inventories.update")
    write("PUT", f"{stocks}/VGPU", part(total=2), "inventories.update")
    write("DELETE", f"{stocks}/VGPU", None, "inventories.delete")
    write("PUT", stocks, part(inventories={"VCPU": {"total": 8}}), "inventories.update")
    write("PUT", f"/allocations/{first}", one, "allocations.create")
    write("POST", "/allocations", {second: one}, "allocations.create")
    write("DELETE", f"/allocations/{second}", None, "allocations.delete")
    reshape = {
        "inventories": {
            host: {
                "resource_provider_generation": cloud.generation(host),
                "inventories": {"VCPU": {"total": 9}},
            }
        },
        "allocations": {first: allocation_body({host: {"VCPU": 2}}, 1)},
    }
    write("POST", "/reshaper", reshape, "inventories.update", "allocations.update")
    cloud.delete(f"/allocations/{first}")
    lease = f"/ext/claims/{new_uuid()}"
    write(
        "PUT", lease, claim_body("resources=VCPU:1", ttl=60), "claims.create", "allocations.create"
    )
    write("POST", f"{lease}/renew", {"ttl": 90}, "claims.renew")
    write("POST", f"{lease}/confirm", None, "claims.confirm")
    (member,), move = consumers_of(cloud.get(lease)), f"/ext/claims/{new_uuid()}"
    write("POST", "/ext/consumers/rules", {"consumers": {member: {"priority": 1}}}, "rules.update")
    cloud.put(move, {"members": [mover(member, query="resources=VCPU:2", allow_same_host=True)]})
    write("POST", f"{move}/revert", None, "claims.revert", "allocations.update")
    write("PUT", "/ext/quotas/project", {"resources": {"VCPU": 1}}, "quota.create")
    write("DELETE", "/ext/quotas/project", None, "quota.delete")
    write("PUT", "/ext/flavors/small", {"query": "resources=VCPU:1"}, "flavor.create")
    write("DELETE", "/ext/flavors/small", None, "flavor.delete")
    write("POST", "/ext/tokens", {"name": "ci", "roles": ["service"]}, "token.create")
    write("DELETE", "/ext/tokens/ci", None, "token.delete")
    write("POST", "/ext/nova/facts", {"hosts": {host: {"service": "cn1"}}}, "facts.update")
    write("DELETE", "/ext/nova/facts", None, "facts.delete")
    runner = {"runner": new_uuid()}
    write("PUT", "/ext/rolls/kernel", {**runner, "run_by": "ada", "hosts": []}, "roll.start")
    write("POST", "/ext/rolls/kernel", {**runner, "state": "finished"}, "roll.update")
    write("DELETE", "/ext/rolls/kernel", None, "roll.delete")
    write("DELETE", lease, None, "claims.release", "allocations.delete")
    pool = {"providers": [{"name": "pool", "traits": [SHARING], "inventories": {"DISK_GB": 1}}]}
    write("POST", "/ext/apply", pool, "provider.create", "traits.update", "inventories.update")
    write("DELETE", stocks, None, "inventories.delete")
    write("DELETE", provider, None, "provider.delete")

    assert tried == {
        (operation.method, operation.path)
        for operation in catalog.operations()
        if operation.method != "GET" and "rule:placement:ext:read" not in operation.rule.default
    }
