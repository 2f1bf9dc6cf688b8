"""Whether a request fits, how many times, and why not."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict, Unpack

from placement.client.transport import Json, Transport


class FlavorRequest(TypedDict, total=False):
    """A flavor, or the name of a saved one, in place of a query."""

    flavor: Mapping[str, Any] | str
    plus: str
    """A query string to add to the query or the flavor."""
    strict: bool


class RefusalFilters(TypedDict, total=False):
    request_id: str | None
    global_request_id: str | None
    project_id: str | None


class Explaining(Transport):
    def explain(
        self,
        query: str | None = None,
        *,
        provider: str | None = None,
        project_id: str | None = None,
        **request: Unpack[FlavorRequest],
    ) -> Json:
        """Why a query or a flavor does or does not fit, anywhere or on one provider's host."""
        return self._ask(
            "/ext/explain",
            {"query": query, "provider": provider, "project_id": project_id, **request},
        )

    def fit(
        self,
        query: str | None = None,
        *,
        project_id: str | None = None,
        **request: Unpack[FlavorRequest],
    ) -> Json:
        """How many more of a query or a flavor fit."""
        return self._ask("/ext/fit", {"query": query, "project_id": project_id, **request})

    def refusals(
        self, limit: int | None = None, **filters: Unpack[RefusalFilters]
    ) -> Iterator[Json]:
        """Recent requests that found no room, the newest first."""
        return self.items("/ext/refusals", "refusals", limit, **filters)
