"""Nova's API. Only commands call it: the server never does."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import Any

from placement.model.text import one_line
from placement.nova.records import UNKNOWN

Json = dict[str, Any]

# The first that tells of a cell that is down. Nova has had it since Stein.
_MICROVERSION = "2.69"
_SECONDS_TO_ANSWER = 300


class NovaError(Exception):
    """Nova cannot be reached, or has refused. The message is one line for an operator."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Compute:
    def __init__(self, cloud: str | None) -> None:
        """`cloud` is one of `clouds.yaml`. Without it, the `OS_*` variables are read."""
        try:
            import openstack
        except ImportError:
            raise NovaError("To ask Nova, install the [keystone] extra.") from None
        with _failing_as("Cannot log in to Nova"):
            self._connection = openstack.connect(cloud=cloud)
            self._api = self._connection.compute

    def close(self) -> None:
        self._connection.close()

    def servers(self, **filters: object) -> Iterator[Json]:
        return self._paged("/servers/detail", "servers", "id", all_tenants=True, **filters)

    def server(self, uuid: str) -> Json | None:
        """It may be soft-deleted, or in a cell that is down. None if it is deleted or unknown."""
        try:
            found: Json = self._call("GET", f"/servers/{uuid}")["server"]
        except NovaError as error:
            if error.status == 404:
                return None
            raise
        return found

    def migrations(self, **filters: object) -> Iterator[Json]:
        """The newest first."""
        return self._paged("/os-migrations", "migrations", "uuid", **filters)

    def hypervisors(self) -> Iterator[Json]:
        return self._paged("/os-hypervisors/detail", "hypervisors", "id")

    def flavors(self) -> Iterator[Json]:
        return self._paged("/flavors/detail", "flavors", "id", is_public="none")

    def aggregates(self) -> list[Json]:
        return list(self._call("GET", "/os-aggregates")["aggregates"])

    def server_groups(self) -> list[Json]:
        groups: list[Json] = []
        fetch = functools.partial(self._call, "GET", "/os-server-groups", all_projects=True)
        while page := fetch(offset=len(groups))["server_groups"]:
            groups += page
        return groups

    def hosts_in_down_cells(self) -> list[str]:
        """Nova's other lists pass over such a cell without a word."""
        services = self._call("GET", "/os-services")["services"]
        return sorted({each["host"] for each in services if each["status"] == UNKNOWN})

    def disable(self, service: str, reason: str) -> None:
        body = {"status": "disabled", "disabled_reason": reason}
        self._call("PUT", f"/os-services/{service}", body)

    def live_migrate(self, server: str, host: str) -> None:
        """Nova's scheduler checks the host, and writes the allocations."""
        body = {"os-migrateLive": {"host": host, "block_migration": "auto"}}
        self._call("POST", f"/servers/{server}/action", body)

    def _paged(self, path: str, key: str, marker: str, **filters: object) -> Iterator[Json]:
        """Nova leaves out its link to the next page if it hid a row of this one, so ask anyway."""
        while page := self._call("GET", path, None, **filters)[key]:
            yield from page
            filters["marker"] = page[-1][marker]

    def _call(
        self, method: str, path: str, body: Mapping[str, object] | None = None, **query: object
    ) -> Any:
        with _failing_as("Cannot reach Nova"):
            reply = self._api.request(
                path,
                method,
                json=body,
                params=query,
                microversion=_MICROVERSION,
                timeout=_SECONDS_TO_ANSWER,
            )
        with _failing_as(f"Nova answered {method} {path} with {reply.status_code}"):
            answer = reply.json() if reply.content else {}
            if reply.ok:
                return answer
            (fault,) = answer.values()
            problem = one_line(fault["message"])
        raise NovaError(f"Nova refused {method} {path}: {problem}", reply.status_code)


@contextlib.contextmanager
def _failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The SDK's errors have no base class in common.
        raise NovaError(f"{what}: {one_line(str(error).partition(chr(10))[0])}") from None
