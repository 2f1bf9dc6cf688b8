"""Text that many members share is kept, and shown, once."""

import pytest

from tests.support.claims import claim, consumers_of
from tests.support.cloud import new_uuid
from tests.support.reading import every, placement, run_sql
from tests.support.rules import give, rules_of

RACKS = [new_uuid() for _ in range(2000)]
LONG = f"resources=VCPU:1&member_of=in:{','.join(RACKS)}"


@pytest.fixture
def roomy(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=1000, aggregates=RACKS[:1])
    sqlite_cloud.put("/ext/flavors/long", {"query": LONG})
    return sqlite_cloud


def test_a_long_query_is_stored_once_and_goes_with_its_last_consumer(cloud):
    cloud.add_host(VCPU=8, aggregates=RACKS[:1])
    first, second = (consumers_of(claim(cloud, LONG))[0] for _ in range(2))
    assert run_sql(cloud, "SELECT count(query) FROM consumer_rules") == 0
    assert run_sql(cloud, "SELECT count(*) FROM long_queries") == 1

    give(cloud, first, query="resources=VCPU:1")
    assert rules_of(cloud, second)["query"] == LONG
    cloud.delete(f"/allocations/{second}")

    assert run_sql(cloud, "SELECT count(*) FROM long_queries") == 0


def test_a_page_shows_long_rules_once_and_the_client_gives_them_to_all(roomy):
    claim(roomy, *[{"flavor": "long"}] * 20, affinity={"same_aggregate": RACKS})

    page = roomy.get("/ext/consumers")

    first, *others = page.json["consumers"]
    assert len(page.body) < 3 * len(LONG)
    assert {each["rules"]["same_as"] for each in others} == {first["uuid"]}
    assert placement(roomy, "consumers", "--json").stdout.count(LONG) == 20


def test_pages_of_consumers_and_claims_end_early_at_their_size(roomy, monkeypatch):
    monkeypatch.setattr("placement.api.ext.usage.consumers._RULE_BYTES_PER_PAGE", len(LONG))
    monkeypatch.setattr("placement.store.claims.status.BYTES_PER_PAGE", 1)
    for count in (1, 2, 3):
        claim(roomy, {"flavor": "long", "plus": f"resources=VCPU:{count}"})

    for name in ("consumers", "claims"):
        assert len(roomy.get(f"/ext/{name}").json[name]) == 1
        assert len(list(every(roomy, f"/ext/{name}?limit=10", name))) == 3


def test_a_small_body_that_stands_for_much_is_refused_before_the_work(roomy):
    varied = [{"flavor": "long", "plus": f"resources=DISK_GB:{n}"} for n in range(1, 801)]
    wide = ["&".join(f"resources{n}=VCPU:1" for n in range(100)) + "&group_policy=none"] * 501

    early, large = (claim(roomy, *each, status=400) for each in (varied, wide))

    assert early.error_code == large.error_code == "placement.limit.exceeded"
    assert early.detail.startswith("members[28]")
    labels = dict.fromkeys(map(str, range(65)), None)
    assert "65 keys" in claim(roomy, "resources=VCPU:1", labels=labels, status=400).detail
