"""Nova's API, and a little of its neighbours'. Only commands call it: the server never does."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from placement.nova.records import UNKNOWN
from placement.text.spelling import one_line

Json = dict[str, Any]
Version = tuple[int, int]
T = TypeVar("T")

# The first that tells of a cell that is down. Nova has had it since Stein.
_OLDEST: Version = (2, 69)
# It shows a server's scheduler hints, and nothing later is of use.
_NEWEST: Version = (2, 100)
_SECONDS_TO_ANSWER = 300
_PAGE = 1000
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 10.0


class NovaError(Exception):
    """Nova cannot be reached, or has refused. The message is one line for an operator."""

    def __init__(self, message: str, status: int | None = None, said: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.said = said or message
        """Nova's own words, if it gave any."""


class NoAnswer(NovaError):
    """No reply came, or that of a server in trouble. A write may or may not have been made."""


class Compute:
    def __init__(self, cloud: str | None) -> None:
        """`cloud` is one of `clouds.yaml`. Without it, the `OS_*` variables are read."""
        try:
            import openstack
        except ImportError:
            raise NovaError("To ask Nova, install the [keystone] extra.") from None
        self.patience = 1.5
        """For how many seconds a read is tried again. A write is never sent again."""
        self._glance_is_silent = False
        with _failing_as("Cannot log in to Nova"):
            self._connection = openstack.connect(cloud=cloud)
        self.version = min(self._retrying(self._newest_version), _NEWEST)
        """The microversion of reads."""

    def close(self) -> None:
        self._connection.close()

    def servers(self, **filters: object) -> Iterator[Json]:
        return self._paged("/servers/detail", "servers", "id", all_tenants=True, **filters)

    def server(self, uuid: str) -> Json | None:
        """It may be soft-deleted, or in a cell that is down. None if it is deleted or unknown."""
        reply = self._get_if_found(f"/servers/{uuid}")
        return None if reply is None else dict(reply["server"])

    def migrations(self, **filters: object) -> Iterator[Json]:
        """The newest first."""
        return self._paged("/os-migrations", "migrations", "uuid", **filters)

    def newest_migration(self, server: str) -> Json | None:
        return next(iter(self.get("/os-migrations", instance_uuid=server)["migrations"]), None)

    def server_actions(self, server: str) -> list[Json]:
        """The newest first."""
        return list(self.get(f"/servers/{server}/os-instance-actions")["instanceActions"])

    def server_action(self, server: str, request_id: str) -> Json:
        """With its events."""
        path = f"/servers/{server}/os-instance-actions/{request_id}"
        return dict(self.get(path)["instanceAction"])

    def hypervisors(self) -> Iterator[Json]:
        """From 2.88 on, Nova would call each hypervisor that it lists, for its uptime."""
        return self._paged("/os-hypervisors/detail", "hypervisors", "id", version=_OLDEST)

    def services(self, **filters: Any) -> list[Json]:
        """The compute services. One in a cell that is down has only `host` and `status`."""
        return list(self.get("/os-services", binary="nova-compute", **filters)["services"])

    def image(self, uuid: str) -> Json | None:
        """From Glance. None if it is gone, or Glance does not answer."""
        if self._glance_is_silent:
            return None
        try:
            return dict(self._read("image", f"/images/{uuid}"))
        except NovaError as error:
            # A cloud has thousands of images, and each would wait as long.
            self._glance_is_silent = isinstance(error, NoAnswer) or error.status is None
            return None

    def has_service(self, service_type: str) -> bool:
        """Whether the catalogue or `clouds.yaml` has it.

        The SDK's own answer is yes for every service if one logs in without Keystone.
        """
        config = self._connection.config
        if config.get_endpoint(service_type) not in (None, config.auth.get("endpoint")):
            return True
        auth: Any = config.get_auth()
        if not hasattr(auth, "get_access"):
            return False
        with _failing_as("Cannot log in to Nova"):
            catalogue = auth.get_access(self._connection.session).service_catalog
        region = config.get_region_name(service_type) or None
        return bool(catalogue.get_urls(service_type, interface=None, region_name=region))

    def ports(self, servers: Sequence[str] = ()) -> Iterator[Json]:
        """From Neutron: those of these servers, or else all. It cannot filter by vNIC type."""
        fields = ["id", "device_id", "binding:vnic_type"]
        query: Json = {"device_id": servers, "fields": fields, "limit": _PAGE}
        while True:
            page = self._read("network", "/ports", params=query)
            yield from page["ports"]
            if not any(link["rel"] == "next" for link in page.get("ports_links", ())):
                return
            query["marker"] = page["ports"][-1]["id"]

    def has_locked_share_access(self) -> bool:
        """From Manila. Nova locks the access rule of each share that it attaches."""
        query = {"all_projects": True, "resource_type": "access_rule", "limit": 1}
        found = self._read(
            "shared_file_system", "/resource-locks", params=query, microversion="2.81"
        )
        return bool(found["resource_locks"])

    def shares(self) -> list[Json]:
        """From Manila, which does not know the servers that have them."""
        shares: list[Json] = []
        while True:
            query = {"all_tenants": 1, "limit": _PAGE, "offset": len(shares)}
            page = self._read("shared_file_system", "/shares/detail", params=query)["shares"]
            if not page:
                return shares
            shares += page

    def has_share(self, server: str) -> bool:
        """It needs microversion 2.97."""
        reply = self._get_if_found(f"/servers/{server}/shares")
        return reply is not None and bool(reply["shares"])

    def flavors(self) -> Iterator[Json]:
        return self._paged("/flavors/detail", "flavors", "id", is_public="none")

    def aggregates(self) -> list[Json]:
        return list(self.get("/os-aggregates")["aggregates"])

    def server_groups(self) -> list[Json]:
        groups: list[Json] = []
        fetch = functools.partial(self.get, "/os-server-groups", all_projects=True)
        while page := fetch(offset=len(groups))["server_groups"]:
            groups += page
        return groups

    def hosts_in_down_cells(self) -> list[str]:
        """Nova's other lists pass over such a cell without a word."""
        services = self.get("/os-services")["services"]
        return sorted({each["host"] for each in services if each["status"] == UNKNOWN})

    def disable(self, service: str, reason: str) -> None:
        body = {"status": "disabled", "disabled_reason": reason}
        self._write("PUT", f"/os-services/{service}", body)

    def enable(self, service: str) -> None:
        self._write("PUT", f"/os-services/{service}", {"status": "enabled"})

    def live_migrate(self, server: str, host: str | None) -> None:
        """In every kind of move Nova's scheduler checks the host, or chooses one."""
        self._act(server, {"os-migrateLive": {"host": host, "block_migration": "auto"}})

    def cold_migrate(self, server: str, host: str | None) -> None:
        self._act(server, {"migrate": {"host": host}})

    def confirm_migration(self, server: str) -> None:
        self._act(server, {"confirmResize": None})

    def evacuate(self, server: str, host: str | None, stopped: bool) -> None:
        """Before microversion 2.95 a server that ran is started again. From there on none is."""
        version = (2, 95) if stopped and self.version >= (2, 95) else _OLDEST
        self._act(server, {"evacuate": {"host": host} if host else {}}, version)

    def get(self, path: str, version: Version | None = None, **query: object) -> Any:
        microversion = _spelt(version or self.version)
        return self._read("compute", path, microversion=microversion, params=query)

    def _get_if_found(self, path: str) -> Any:
        try:
            return self.get(path)
        except NovaError as error:
            if error.status == 404:
                return None
            raise

    def _read(self, service: str, path: str, **options: Any) -> Any:
        return self._retrying(lambda: self._send("GET", path, service, **options))

    def _paged(self, path: str, key: str, marker: str, **filters: Any) -> Iterator[Json]:
        """Nova leaves out its link to the next page if it hid a row of this one, so ask anyway."""
        while page := self.get(path, **filters)[key]:
            yield from page
            filters["marker"] = page[-1][marker]

    def _act(self, server: str, body: Json, version: Version = _OLDEST) -> None:
        self._write("POST", f"/servers/{server}/action", body, version)

    def _write(
        self, method: str, path: str, body: Mapping[str, object], version: Version = _OLDEST
    ) -> None:
        self._send(method, path, json=body, microversion=_spelt(version))

    def _newest_version(self) -> Version:
        with _failing_as("Cannot log in to Nova"):
            found = self._connection.compute.get_endpoint_data()
        if not (found and found.max_microversion):
            raise NoAnswer("Cannot reach Nova: it does not say which microversions it has.")
        major, minor = map(int, found.max_microversion)
        if (major, minor) < _OLDEST:
            raise NovaError(
                f"Nova has microversion {major}.{minor}, and {_spelt(_OLDEST)} is needed."
            )
        return major, minor

    def _retrying(self, read: Callable[[], T]) -> T:
        waited, pause = 0.0, _FIRST_PAUSE_SECONDS
        while waited < self.patience:
            with contextlib.suppress(NoAnswer):
                return read()
            time.sleep(pause)
            waited, pause = waited + pause, min(2 * pause, _LONGEST_PAUSE_SECONDS)
        return read()

    def _send(self, method: str, path: str, service: str = "compute", **options: Any) -> Any:
        """Sends once, whatever the SDK and `clouds.yaml` would do by themselves.

        Only after a 401, which changed nothing, is the call repeated, with a new token.
        """
        once = {"connect_retries": 0, "status_code_retries": 0, "skip_cache": True}
        with _failing_as("Cannot reach Nova"):
            api = getattr(self._connection, service)
            reply = api.request(path, method, timeout=_SECONDS_TO_ANSWER, **once, **options)
        status = reply.status_code
        try:
            answer = reply.json() if reply.content or method == "GET" else {}
            if reply.ok:
                return answer
            (fault,) = answer.values()
            said = one_line(fault["message"])
        except (ValueError, LookupError, TypeError, AttributeError):
            said = f"{status} {reply.reason}, in a reply that is not Nova's own."
        kind = NoAnswer if reply.ok or status == 429 or status >= 500 else NovaError
        raise kind(f"Nova refused {method} {path}: {said}", status, said)


def _spelt(version: Version) -> str:
    return "{}.{}".format(*version)


@contextlib.contextmanager
def _failing_as(what: str) -> Iterator[None]:
    from keystoneauth1.exceptions import ConnectionError, DiscoveryFailure, HttpServerError
    from openstack.exceptions import NotSupported, ServiceDiscoveryException

    # The SDK raises the last two if Nova does not answer when it is asked for its versions.
    transient = (
        ConnectionError,
        DiscoveryFailure,
        HttpServerError,
        NotSupported,
        ServiceDiscoveryException,
    )
    try:
        yield
    except Exception as error:  # The SDK's errors have no base class in common.
        kind = NoAnswer if isinstance(error, transient) else NovaError
        cause = str(error).partition("\n")[0]
        raise kind(f"{what}: {one_line(cause)}") from None
