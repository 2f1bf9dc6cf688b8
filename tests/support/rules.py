"""Giving and reading consumers' rules in tests."""

from typing import Any

from tests.support.cloud import Cloud, Reply

NONE = {"query": None, "source": None, "group": None, "pinned": False, "priority": 0, "labels": {}}


def rules_of(cloud: Cloud, consumer: str) -> dict[str, Any]:
    (listed,) = cloud.get(f"/ext/consumers?consumer={consumer}").json["consumers"]
    return listed["rules"]


def give(cloud: Cloud, *consumers: str, status: int = 200, **rules: Any) -> Reply:
    """give(cloud, first, second, pinned=True)"""
    __tracebackhide__ = True
    body = {"consumers": dict.fromkeys(consumers, rules)}
    return cloud.post("/ext/consumers/rules", body, status=status)
