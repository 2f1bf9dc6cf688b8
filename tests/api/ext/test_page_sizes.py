"""A page of large items ends early, and the pages together miss nothing."""

import pytest

from tests.support.following import catch_up, cursor_of

PAGE_BYTES = 2000
NAMES = [f"flavor{number:02}" for number in range(12)]


@pytest.fixture
def save_flavors(cloud, monkeypatch):
    def save():
        for number, name in enumerate(NAMES):
            traits = ",".join(f"CUSTOM_{n}" for n in range(1 + 30 * (number % 3)))
            for amount in (1, 2):
                cloud.put(
                    f"/ext/flavors/{name}", {"query": f"resources=VCPU:{amount}&required={traits}"}
                )

    monkeypatch.setattr("placement.model.limits.PAGE_BYTES", PAGE_BYTES)
    return save


def pages(cloud, path, key):
    while path:
        reply = cloud.get(path).json
        yield reply[key]
        path = reply["next"]


@pytest.mark.parametrize("limit", [5, 1000])
def test_lists_of_flavors_and_of_the_history(cloud, save_flavors, limit):
    save_flavors()

    flavors = list(pages(cloud, f"/ext/flavors?limit={limit}", "flavors"))
    history = list(pages(cloud, f"/ext/history?action=flavor&limit={limit}", "events"))

    assert [flavor["name"] for page in flavors for flavor in page] == NAMES
    assert [event["after"]["name"] for page in history for event in page] == sorted(2 * NAMES)[::-1]
    for page in flavors:
        assert sum(len(flavor["query"]) for flavor in page[:-1]) < PAGE_BYTES
    assert max(map(len, history)) <= 12


def test_a_batch_of_events(cloud, save_flavors):
    cursor = cursor_of(cloud)
    save_flavors()

    first = cloud.get(f"/ext/events?after={cursor}").json["events"]

    assert 1 < len(first) < 8
    assert [event["after"]["name"] for event in catch_up(cloud, cursor)[0]] == sorted(2 * NAMES)
