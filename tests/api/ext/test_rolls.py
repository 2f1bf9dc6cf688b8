"""The progress of rolls."""

import pytest

from tests.support.cloud import Cloud, new_uuid
from tests.support.reading import every, run_sql
from tests.support.services import LocalCloud

ROLL = "/ext/rolls/kernel"


def start(cloud: Cloud, *hosts: str, path: str = ROLL, status: int = 200) -> str:
    named = [{"name": name, "uuid": new_uuid()} for name in hosts]
    body = {"runner": new_uuid(), "run_by": "ada@deploy1", "hosts": named}
    cloud.put(path, body, status=status)
    return body["runner"]


def record(cloud: Cloud, runner: str, status: int = 204, **hosts: str):
    changes = {name: {"state": state} for name, state in hosts.items()}
    return cloud.post(ROLL, {"runner": runner, "hosts": changes}, status=status)


def fall_silent(cloud: LocalCloud) -> None:
    run_sql(cloud, "UPDATE rolls SET updated_at = updated_at - 60")


def test_a_roll_has_one_runner_until_that_falls_silent(cloud: LocalCloud) -> None:
    first = start(cloud, "a")
    start(cloud, "a", status=409)
    assert cloud.delete(ROLL, status=409).error_code == "placement.roll.running"

    fall_silent(cloud)
    assert cloud.get(ROLL).json["state"] == "stopped"
    record(cloud, first)
    assert cloud.get(ROLL).json["state"] == "running"

    fall_silent(cloud)
    start(cloud, "a")
    assert record(cloud, first, 409, a="done").error_code == "placement.roll.taken_over"
    assert cloud.get(ROLL).json["hosts"][0]["state"] == "pending"


def test_the_next_run_keeps_what_is_done_or_out_and_tries_the_rest_again(cloud: Cloud) -> None:
    runner = start(cloud, *"abcde")
    record(cloud, runner, a="done", b="failed", c="passed_over")
    cloud.post(ROLL, {"runner": runner, "state": "stopped", "reason": "b failed."}, status=204)
    (listed,) = every(cloud, "/ext/rolls", "rolls")
    assert (listed["state"], listed["reason"]) == ("stopped", "b failed.")
    assert [host["name"] for host in listed["out"]] == ["b"]
    assert {k: n for k, n in listed["counts"].items() if n > 1} == {"pending": 2}

    start(cloud, *"acdf")

    hosts = [(host["name"], host["state"]) for host in cloud.get(ROLL).json["hosts"]]
    assert hosts == [("a", "done"), ("b", "failed"), *((name, "pending") for name in "cdf")]


def test_each_change_is_in_the_history_and_a_sign_of_life_is_not(sqlite_cloud: LocalCloud) -> None:
    runner = start(sqlite_cloud, "a")
    record(sqlite_cloud, runner)
    record(sqlite_cloud, runner, a="done")
    assert "no host called b" in record(sqlite_cloud, runner, 400, b="done").detail
    fall_silent(sqlite_cloud)
    sqlite_cloud.delete(ROLL)

    actions = [event["action"] for event in every(sqlite_cloud, "/ext/history", "events")]
    assert actions == ["roll.delete", "roll.update", "roll.start"]
    sqlite_cloud.get(ROLL, status=404)


@pytest.mark.parametrize("name", ["x" * 101, "a%09b", "%20a", "a%00"])
def test_a_name_is_short_and_printable(sqlite_cloud: Cloud, name: str) -> None:
    start(sqlite_cloud, path=f"/ext/rolls/{name}", status=400)
    sqlite_cloud.get(f"/ext/rolls/{name}", status=404)


def test_a_gauge_tells_of_a_roll_that_has_stopped(sqlite_cloud: LocalCloud) -> None:
    start(sqlite_cloud, "a")
    assert b'placement_roll_stopped{roll="kernel"} 0' in sqlite_cloud.get("/metrics").body

    fall_silent(sqlite_cloud)

    assert b'placement_roll_stopped{roll="kernel"} 1' in sqlite_cloud.get("/metrics").body


def test_a_roll_cannot_outgrow_its_limits_over_several_requests(cloud: Cloud, monkeypatch) -> None:
    monkeypatch.setattr("placement.store.rolls.MOST_HOSTS", 2)
    monkeypatch.setattr("placement.store.rolls.MOST_REASON_BYTES", 100)
    runner = start(cloud, "a", "b")

    def fail(host, status):
        hosts = {host: {"state": "failed", "reason": "é" * 30}}
        return cloud.post(ROLL, {"runner": runner, "hosts": hosts}, status=status)

    fail("a", 204)
    assert fail("b", 400).error_code == "placement.limit.exceeded"
    fall_silent(cloud)
    start(cloud, "c", "d", status=400)
    assert [host["state"] for host in cloud.get(ROLL).json["hosts"]] == ["failed", "pending"]


def test_a_page_of_rolls_ends_early_if_many_hosts_are_out(cloud: Cloud, monkeypatch) -> None:
    monkeypatch.setattr("placement.model.limits.PAGE_BYTES", 150)
    record(cloud, start(cloud, "a", "b"), a="failed", b="failed")
    for name in ("bios", "later"):
        start(cloud, "a", path=f"/ext/rolls/{name}")

    page = cloud.get("/ext/rolls").json

    assert [roll["name"] for roll in page["rolls"]] == ["bios", "kernel"]
    assert [roll["name"] for roll in cloud.get(page["next"]).json["rolls"]] == ["later"]
