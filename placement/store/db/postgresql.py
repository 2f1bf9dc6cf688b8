"""Connecting to PostgreSQL's primary. This module needs psycopg, which is an extra."""

import time
from collections.abc import Generator, Iterator, Mapping
from typing import Any

import psycopg

Raw = psycopg.Connection[Any]

_FOR_EACH_HOST = ("host", "hostaddr", "port")


class NoPrimary(psycopg.OperationalError):
    """Only a standby answered."""

    sqlstate = "57P03"  # cannot_connect_now


def connect_to_primary(options: Mapping[str, Any], kind: type[Raw] = psycopg.Connection) -> Raw:
    """Try each host in turn.

    libpq's `target_session_attrs` cannot decide this alone. It goes by what the server says at
    login, and PgBouncer repeats what the first server that it met said, even after a failover.
    """
    if "target_session_attrs" in options:
        return kind.connect(**options)
    failure: Exception | None = None
    for host in _each_host(options):
        # The second try is for a name with several addresses, of which the first is a standby's.
        for wanted in ("any", "primary"):
            try:
                raw = kind.connect(**host, target_session_attrs=wanted, autocommit=True)
                if raw.execute("SELECT pg_is_in_recovery()", prepare=False).fetchone() == (False,):
                    return raw
            except psycopg.OperationalError as error:
                failure = failure if isinstance(failure, NoPrimary) else error
                break
            raw.close()
            failure = NoPrimary("the server is a standby, and no primary was found")
    assert failure
    raise failure


def connect_preferring_primary(options: Mapping[str, Any]) -> Raw:
    """For commands, some of which only read, as an import does from a standby."""
    try:
        return connect_to_primary(options)
    except NoPrimary:
        return psycopg.connect(**options)


def impatient(timeout: float) -> type[Raw]:
    """libpq has no timeout for an answer, and TCP's miss a server that is merely stuck."""

    class Impatient(psycopg.Connection[Any]):
        def wait(self, gen: Generator[Any, Any, Any], *args: Any, **options: Any) -> Any:
            return super().wait(self._until(time.monotonic() + timeout, gen), *args, **options)

        def _until(self, deadline: float, steps: Generator[Any, Any, Any]) -> Any:
            try:
                wanted = next(steps)
                while (ready := (yield wanted)) or time.monotonic() < deadline:
                    wanted = steps.send(ready)
            except StopIteration as finished:
                return finished.value
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no answer in {timeout:g} s")

    return Impatient


def _each_host(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    lists = {key: str(options[key]).split(",") for key in _FOR_EACH_HOST if key in options}
    # One port serves for all hosts. Lists that do not match are left for libpq to complain of.
    several = {key: values for key, values in lists.items() if len(values) > 1}
    if len({len(values) for values in several.values()}) != 1:
        yield dict(options)
        return
    for values in zip(*several.values(), strict=True):
        yield {**options, **dict(zip(several, values, strict=True))}
