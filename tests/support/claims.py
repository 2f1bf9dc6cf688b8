"""Making claims in tests, and moving the clock of their leases."""

import contextlib
import time
from collections.abc import Container, Iterator, Mapping
from datetime import datetime
from typing import Any, Self
from unittest import mock

from sqlalchemy import Pool, event

from placement.store.db import clock, database, reaper
from placement.store.tables import claims, consumers, spans
from placement.text.units import shown_time
from tests.support import databases
from tests.support.cloud import Allocations, Cloud, Reply, new_uuid
from tests.support.machine import PATIENCE_SECONDS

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


def reserve(cloud: Cloud, place: Allocations, status: int = 201, **fields: Any) -> Reply:
    wanted = {uuid: {"resources": held} for uuid, held in place.items()}
    return claim(cloud, {"reserve": wanted}, status=status, **{"ttl": 600, **fields})


def seconds_of(shown: str | None) -> float | None:
    return shown and datetime.fromisoformat(shown).timestamp()


class StoppedClock:
    """The time of a service on SQLite in this process. It moves only when `now` is set."""

    def __init__(self) -> None:
        self.now = time.time() // 1 + 0.5

    @contextlib.contextmanager
    def installed(self) -> Iterator[Self]:
        def on_checkout(connection: Any, *_: object) -> None:
            connection.create_function("julianday", 1, lambda _: self.now / 86400 + 2440587.5)

        event.listen(Pool, "checkout", on_checkout)
        try:
            with (
                mock.patch.object(clock, "now", side_effect=lambda _: self.now),
                # However busy the machine is, a request waits until all that is due has been done.
                mock.patch.object(reaper, "LONGEST_WAIT_SECONDS", PATIENCE_SECONDS),
                mock.patch.object(database, "_READS_GRACE_SECONDS", PATIENCE_SECONDS),
            ):
                yield self
        finally:
            event.remove(Pool, "checkout", on_checkout)

    def after(self, seconds: float) -> str:
        """So many seconds after this second began, as the API shows it."""
        return shown_time(self.now // 1 + seconds)


def pass_time(database_url: str, seconds: float) -> None:
    """Bring every deadline, start and end this much nearer."""
    with databases.connect(database_url) as connection:
        for table, *times in (
            (claims, "expires_at", "starts_at", "ends_at"),
            (spans, "starts_at", "ends_at"),
            (consumers, "ends_at"),
        ):
            connection.execute(table.update().values({t: table.c[t] - seconds for t in times}))
