"""The common calls of the standard API, at microversion 1.39. Providers are given by UUID.

A write that carries a generation is never repeated: its second arrival would be refused, and
the caller would take that for a write that was not made.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from placement.client.transport import Json, Transport, given, segment


class ProviderFilters(TypedDict, total=False):
    name: str | None
    uuid: str | None
    in_tree: str | None
    resources: str | None
    required: Sequence[str]
    member_of: Sequence[str]


class Standard(Transport):
    def providers(self, **filters: Unpack[ProviderFilters]) -> list[Json]:
        """Resource providers."""
        return list(self.get("/resource_providers", **filters)["resource_providers"])

    def provider(self, provider: str) -> Json:
        """One provider, with its `generation`."""
        return self._object("GET", _path(provider))

    def create_provider(
        self, name: str, *, uuid: str | None = None, parent: str | None = None
    ) -> Json:
        """Add a provider, with no inventory yet."""
        body = given({"name": name, "uuid": uuid, "parent_provider_uuid": parent})
        return self._object("POST", "/resource_providers", body)

    def delete_provider(self, provider: str) -> None:
        """Remove a provider that has no allocations and no children."""
        self.call("DELETE", _path(provider))

    def inventories(self, provider: str) -> Json:
        """A provider's `inventories`, with its generation."""
        return self._object("GET", f"{_path(provider)}/inventories")

    def set_inventories(
        self, provider: str, inventories: Mapping[str, Mapping[str, float]], generation: int
    ) -> Json:
        """Replace all of a provider's inventories."""
        return self._replace(provider, "inventories", dict(inventories), generation)

    def provider_traits(self, provider: str) -> Json:
        """A provider's `traits`, with its generation."""
        return self._object("GET", f"{_path(provider)}/traits")

    def set_provider_traits(self, provider: str, traits: Sequence[str], generation: int) -> Json:
        """Replace all of a provider's traits."""
        return self._replace(provider, "traits", list(traits), generation)

    def provider_aggregates(self, provider: str) -> Json:
        """A provider's `aggregates`, with its generation."""
        return self._object("GET", f"{_path(provider)}/aggregates")

    def set_provider_aggregates(
        self, provider: str, aggregates: Sequence[str], generation: int
    ) -> Json:
        """Replace all of a provider's aggregates, by UUID."""
        return self._replace(provider, "aggregates", list(aggregates), generation)

    def create_trait(self, name: str) -> None:
        """Add a custom trait, unless it exists."""
        self.call("PUT", f"/traits/{segment(name)}", repeatable=True)

    def create_resource_class(self, name: str) -> None:
        """Add a custom resource class, unless it exists."""
        self.call("PUT", f"/resource_classes/{segment(name)}", repeatable=True)

    def candidates(self, query: str, limit: int | None = None) -> Json:
        """The `allocation_requests` that would fit a query, and their `provider_summaries`."""
        limited = query if limit is None else f"{query}&limit={limit}"
        return self._object("GET", f"/allocation_candidates?{limited}")

    def allocations(self, consumer: str) -> Json:
        """What a consumer holds, with its `consumer_generation`."""
        return self._object("GET", f"/allocations/{segment(consumer)}")

    def set_allocations(
        self,
        consumer: str,
        allocations: Mapping[str, Any],
        *,
        project_id: str,
        user_id: str,
        consumer_type: str = "INSTANCE",
        generation: int | None = None,
    ) -> None:
        """Replace what a consumer holds. A new consumer has no `generation`."""
        body = {
            "allocations": dict(allocations),
            "project_id": project_id,
            "user_id": user_id,
            "consumer_type": consumer_type,
            "consumer_generation": generation,
        }
        self.call("PUT", f"/allocations/{segment(consumer)}", body)

    def delete_allocations(self, consumer: str) -> None:
        """Free all that a consumer holds."""
        self.call("DELETE", f"/allocations/{segment(consumer)}")

    def usages(self, project_id: str, *, user_id: str | None = None) -> Json:
        """What a project holds, by consumer type."""
        return dict(self.get("/usages", project_id=project_id, user_id=user_id)["usages"])

    def _replace(self, provider: str, key: str, value: object, generation: int) -> Json:
        body = {key: value, "resource_provider_generation": generation}
        return self._object("PUT", f"{_path(provider)}/{key}", body)


def _path(provider: str) -> str:
    return f"/resource_providers/{segment(provider)}"
