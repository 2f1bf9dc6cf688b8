"""Making claims in tests, and moving the clock of their leases."""

from collections.abc import Container, Mapping
from typing import Any

from placement.store.tables import claims, consumers, spans
from tests.support import databases
from tests.support.cloud import Cloud, Reply, new_uuid

OWNER = {"project_id": "project", "user_id": "user", "consumer_type": "INSTANCE"}

# A query, or a member's fields.
Member = str | Mapping[str, Any]


def claim_body(*members: Member, **fields: Any) -> dict[str, Any]:
    given = ({"query": member} if isinstance(member, str) else member for member in members)
    return {**OWNER, "members": [{"consumer": new_uuid(), **member} for member in given], **fields}


def claim(
    cloud: Cloud, *members: Member, status: int | Container[int] = 201, **fields: Any
) -> Reply:
    """claim(cloud, "resources=VCPU:1", {"query": "resources=VCPU:2", "hosts": [cn1]}, ttl=60)"""
    __tracebackhide__ = True
    uuid = fields.pop("uuid", None) or new_uuid()
    return cloud.put(f"/ext/claims/{uuid}", claim_body(*members, **fields), status=status)


def mover(consumer: str, **fields: Any) -> dict[str, Any]:
    return {"consumer": consumer, "migration": new_uuid(), **fields}


def path_of(made: Reply) -> str:
    return f"/ext/claims/{made.json['uuid']}"


def hosts_of(made: Reply) -> list[str]:
    return [member["host"]["uuid"] for member in made.json["members"]]


def consumers_of(made: Reply) -> list[str]:
    return [member["consumer"] for member in made.json["members"]]


def pass_time(database_url: str, seconds: float) -> None:
    """Bring every deadline, start and end this much nearer."""
    with databases.connect(database_url) as connection:
        for table, *times in (
            (claims, "expires_at", "starts_at", "ends_at"),
            (spans, "starts_at", "ends_at"),
            (consumers, "ends_at"),
        ):
            connection.execute(table.update().values({t: table.c[t] - seconds for t in times}))
