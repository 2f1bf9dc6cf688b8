"""Following `/ext/events`, and checking what came."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from tests.support.cloud import Cloud

Event = dict[str, Any]


def cursor_of(cloud: Cloud) -> str:
    return cloud.get("/ext/events").json["cursor"]


def catch_up(cloud: Cloud, cursor: str, filters: str = "") -> tuple[list[Event], str]:
    events: list[Event] = []
    while (reply := cloud.get(f"/ext/events?after={cursor}{filters}").json)["events"]:
        events, cursor = events + reply["events"], reply["cursor"]
    return events, reply["cursor"]


def replayed_allocations(events: Iterable[Event]) -> dict[tuple[str, str], Any]:
    """By consumer and provider. It fails unless each event begins where the last one ended."""
    held: dict[tuple[str, str], Any] = {}
    for event in events:
        if event["action"].startswith("allocations."):
            key = event["consumer"], event["provider"]["uuid"]
            assert held.pop(key, None) == event["before"], event
            if event["after"]:
                held[key] = event["after"]
    return held


def expect_order(events: list[Event]) -> None:
    """A request's events are together, and a provider's or a consumer's are in their order."""
    requests = [key for key, _ in groupby(e["request_id"] for e in events) if key]
    assert len(requests) == len(set(requests))
    # An id is drawn while the provider and the consumer are locked, so theirs do rise.
    last: dict[str, int] = {}
    for event in events:
        for subject in filter(None, [event["consumer"], (event["provider"] or {}).get("uuid")]):
            assert last.get(subject, 0) < event["id"], event
            last[subject] = event["id"]
