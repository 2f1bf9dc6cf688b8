"""A client of the service, with builders for what most tests need.

Providers, consumers and aggregates are plain UUID strings.
"""

import copy
import functools
import json
import uuid
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self
from wsgiref.headers import Headers

SHARING = "MISC_SHARES_VIA_AGGREGATE"
ANY_STATUS = range(100, 600)
SUCCESS = range(200, 300)

# Provider UUID, then resource class, then amount.
Allocations = Mapping[str, Mapping[str, int]]
# A total, or the fields of an inventory.
Stock = int | Mapping[str, float]


def new_uuid() -> str:
    return str(uuid.uuid4())


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Headers
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    @functools.cached_property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def error(self) -> dict[str, Any]:
        (error,) = self.json["errors"]
        return error

    @property
    def error_code(self) -> str:
        return self.error["code"]

    @property
    def detail(self) -> str:
        return self.error["detail"]


class Cloud:
    """Calls as admin and service at 1.39 unless told otherwise. Threads may share one.

    `tests.support.services` has the two kinds: in this process, and over HTTP.
    """

    def __init__(self) -> None:
        self.headers: dict[str, str | None] = {
            "X-Auth-Token": "admin",
            "X-Roles": "admin,service",
            "Accept": "application/json",
        }

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        raise NotImplementedError

    def with_headers(self, headers: Mapping[str, str | None]) -> Self:
        """The same service, called with other headers. None leaves a header out."""
        other = copy.copy(self)
        other.headers = {**self.headers, **headers}
        return other

    def as_user(self, user: str = "alice", project: str = "project", roles: str = "") -> Self:
        return self.with_headers({"X-Auth-Token": f"{user}:{project}", "X-Roles": roles})

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        version: str | None = "1.39",
        status: int | Container[int] = SUCCESS,
        headers: Mapping[str, str | None] | None = None,
    ) -> Reply:
        """Send a request, and fail unless it gets `status`. Any body but bytes goes as JSON."""
        __tracebackhide__ = True
        implied = {"OpenStack-API-Version": version and f"placement {version}"}
        if body is not None:
            implied["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        layers = (implied, self.headers, headers or {})
        merged = {name.title(): value for layer in layers for name, value in layer.items()}
        reply = self.send(method, path, {k: v for k, v in merged.items() if v is not None}, body)
        if reply.status not in ((status,) if isinstance(status, int) else status):
            raise AssertionError(
                f"{method} {path[:500]} answered {reply.status}, not {status}: {reply.text[:2000]}"
            )
        return reply

    get = functools.partialmethod(request, "GET")
    put = functools.partialmethod(request, "PUT")
    post = functools.partialmethod(request, "POST")
    delete = functools.partialmethod(request, "DELETE")

    def add_host(
        self,
        name: str | None = None,
        *,
        uuid: str | None = None,
        parent: str | None = None,
        traits: Iterable[str] = (),
        aggregates: Iterable[str] = (),
        **inventories: Stock,
    ) -> str:
        """Create a provider, and any custom names that it needs.

        cloud.add_host("cn1", VCPU=4, DISK_GB={"total": 100, "reserved": 10})
        """
        provider = uuid or new_uuid()
        body = {"uuid": provider, "name": name or provider, "parent_provider_uuid": parent}
        self.post("/resource_providers", body)
        if inventories:
            self.set_inventories(provider, **inventories)
        if traits:
            self.set_traits(provider, traits)
        if aggregates:
            self.set_aggregates(provider, aggregates)
        return provider

    def add_aggregate(self, name: str, kind: str | None = None) -> str:
        """A named aggregate with no members yet."""
        uuid = new_uuid()
        self.put(f"/ext/aggregates/{uuid}", {"name": name, "kind": kind})
        return uuid

    def set_inventories(self, provider: str, **inventories: Stock) -> None:
        self._create_custom("resource_classes", inventories)
        self._replace(provider, "inventories", inventory_records(inventories))

    def set_traits(self, provider: str, traits: Iterable[str]) -> None:
        names = list(traits)
        self._create_custom("traits", names)
        self._replace(provider, "traits", names)

    def set_aggregates(self, provider: str, aggregates: Iterable[str]) -> None:
        self._replace(provider, "aggregates", list(aggregates))

    def allocate(
        self,
        source: str | Allocations,
        *,
        consumer: str | None = None,
        project_id: str = "project",
        user_id: str = "user",
        consumer_type: str = "INSTANCE",
        **amounts: int,
    ) -> str:
        """Set what a consumer holds, by default a new one, and return its UUID.

        cloud.allocate(host, VCPU=2)
        cloud.allocate({host: {"VCPU": 2}, pool: {"DISK_GB": 10}})
        """
        generation = consumer and self.consumer_generation(consumer)
        consumer = consumer or new_uuid()
        allocations = {source: amounts} if isinstance(source, str) else source
        owner = {"project_id": project_id, "user_id": user_id, "consumer_type": consumer_type}
        self.put(f"/allocations/{consumer}", allocation_body(allocations, generation, **owner))
        return consumer

    def provider(self, provider: str) -> dict[str, Any]:
        return self.get(f"/resource_providers/{provider}").json

    def providers(self, query: str = "", **options: Any) -> list[str]:
        reply = self.get(f"/resource_providers?{query}", **options)
        return [provider["uuid"] for provider in reply.json["resource_providers"]]

    def generation(self, provider: str) -> int:
        return self.provider(provider)["generation"]

    def inventories(self, provider: str) -> dict[str, dict[str, float]]:
        return self._part(provider, "inventories")

    def usages(self, provider: str) -> dict[str, int]:
        return self._part(provider, "usages")

    def traits(self, provider: str) -> set[str]:
        return set(self._part(provider, "traits"))

    def aggregates(self, provider: str) -> set[str]:
        return set(self._part(provider, "aggregates"))

    def allocations(self, consumer: str) -> dict[str, dict[str, int]]:
        return holdings_of(self.get(f"/allocations/{consumer}").json)

    def consumer_generation(self, consumer: str) -> int | None:
        return self.get(f"/allocations/{consumer}").json.get("consumer_generation")

    def candidates(self, query: str, **options: Any) -> list[dict[str, dict[str, int]]]:
        """What each candidate would hold, in the order of the reply."""
        reply = self.get(f"/allocation_candidates?{query}", **options)
        return [holdings_of(request) for request in reply.json["allocation_requests"]]

    def snapshot(self) -> dict[str, Any]:
        """All that the standard API shows, to tell whether a request changed anything."""
        paths = ["/resource_classes", "/traits?name=startswith:CUSTOM_"]
        for provider in self.providers():
            parts = ("", "/inventories", "/traits", "/aggregates", "/usages", "/allocations")
            paths += [f"/resource_providers/{provider}{part}" for part in parts]
        seen = {path: self.get(path).json for path in paths}
        consumers = {uuid for body in seen.values() for uuid in body.get("allocations", ())}
        return seen | {uuid: self.get(f"/allocations/{uuid}").json for uuid in consumers}

    def _part(self, provider: str, part: str) -> Any:
        return self.get(f"/resource_providers/{provider}/{part}").json[part]

    def _replace(self, provider: str, part: str, value: object) -> None:
        body = {part: value, "resource_provider_generation": self.generation(provider)}
        self.put(f"/resource_providers/{provider}/{part}", body)

    def _create_custom(self, collection: str, names: Iterable[str]) -> None:
        for name in names:
            if name.startswith("CUSTOM_"):
                self.put(f"/{collection}/{name}")


def inventory_records(inventories: Mapping[str, Stock]) -> dict[str, Mapping[str, float]]:
    return {
        name: {"total": stock} if isinstance(stock, int) else stock
        for name, stock in inventories.items()
    }


def allocation_body(
    allocations: Allocations, generation: int | None = None, **fields: object
) -> dict[str, Any]:
    """One consumer as `PUT /allocations/{consumer}` takes it at 1.39."""
    return {
        "allocations": {uuid: {"resources": dict(held)} for uuid, held in allocations.items()},
        "consumer_generation": generation,
        "project_id": "project",
        "user_id": "user",
        "consumer_type": "INSTANCE",
        **fields,
    }


def holdings_of(body: Mapping[str, Any]) -> dict[str, dict[str, int]]:
    """The amounts in anything that has `allocations`, in the form of any version."""
    allocations = body["allocations"]
    if isinstance(allocations, list):
        return {item["resource_provider"]["uuid"]: item["resources"] for item in allocations}
    return {provider: item["resources"] for provider, item in allocations.items()}
