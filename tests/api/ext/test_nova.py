"""Storing facts, and how workers follow them."""

from tests.support.cloud import new_uuid
from tests.support.reading import every, recorded_statements, run_sql

PATH = "/ext/nova/facts"


def fits(cloud):
    return cloud.post("/ext/fit", {"query": "resources=VCPU:1"}).json["count"]


def set_down(cloud, host, is_down=True):
    cloud.post(PATH, {"hosts": {host: {"service": "cn", "is_down": is_down}}})


def test_another_worker_obeys_each_change_at_once(cloud, second_worker):
    small, large = cloud.add_host(VCPU=1), cloud.add_host(VCPU=2)
    counts = [fits(second_worker)]

    for change in (
        lambda: set_down(cloud, small),
        lambda: set_down(cloud, large),
        lambda: cloud.post(PATH, {"hosts": {small: None}}),
        lambda: cloud.delete(PATH),
    ):
        change()
        counts.append(fits(second_worker))

    assert counts == [3, 2, 0, 1, 3]


def test_a_worker_that_has_missed_too_much_starts_anew(cloud, second_worker, monkeypatch):
    monkeypatch.setattr("placement.store.facts._REVISIONS_KEPT", 2)
    host, other = cloud.add_host(VCPU=1), new_uuid()
    set_down(cloud, host)
    assert fits(second_worker) == 0

    cloud.post(PATH, {"hosts": {host: None}})
    for number in range(4):
        set_down(cloud, other, number % 2 == 0)

    assert run_sql(cloud, "SELECT count(*) FROM facts") == 1
    assert fits(second_worker) == 1


def test_facts_are_read_only_after_a_change_and_never_for_a_search(sqlite_cloud):
    def reads_facts(ask):
        with recorded_statements() as statements:
            ask()
        return any("fact" in each for each in statements)

    set_down(sqlite_cloud, sqlite_cloud.add_host(VCPU=1))

    assert not reads_facts(lambda: sqlite_cloud.candidates("resources=VCPU:1"))
    assert [reads_facts(lambda: fits(sqlite_cloud)) for _ in range(2)] == [True, False]


def test_facts_are_listed_by_page_or_by_key_and_only_changes_count(cloud):
    cells = {f"cn{n}": {"cell": "a"} for n in range(3)}

    changed = [cloud.post(PATH, {"cells": cells}).json["changed"] for _ in range(2)]
    cloud.post(PATH, {"cells": {"cn1": None}})

    def keys(query):
        return [each["key"] for each in every(cloud, f"{PATH}?kind=cells&{query}", "facts")]

    assert changed == [3, 0]
    assert (keys("limit=1"), keys("with_key=cn1&with_key=cn2")) == (["cn0", "cn2"], ["cn2"])
    assert len(cloud.get("/ext/history?action=facts").json["events"]) == 2


def test_a_bad_fact_is_refused_with_all_the_rest(sqlite_cloud):
    body = {"cells": {"cn1": {"cell": "a"}}, "hosts": {new_uuid(): {"service": "a", "dwn": True}}}

    assert "dwn" in sqlite_cloud.post(PATH, body, status=400).detail
    assert sqlite_cloud.get(f"{PATH}?kind=cells").json["facts"] == []
