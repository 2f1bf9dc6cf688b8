"""Whether a request or a saved flavor fits, how many times, and why not."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict, Unpack

from placement.client.transport import Json, Transport, given, segment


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


class Advice(Transport):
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

    def flavors(self, limit: int | None = None) -> Iterator[Json]:
        """The saved flavors, by name."""
        return self.items("/ext/flavors", "flavors", limit)

    def flavor(self, name: str) -> Json:
        """One saved flavor."""
        return self._object("GET", f"/ext/flavors/{segment(name)}")

    def save_flavor(
        self,
        name: str,
        query: str | None = None,
        *,
        source: str | None = None,
        **request: Unpack[FlavorRequest],
    ) -> Json:
        """Save a query or one of Nova's flavors, in place of any that has this name."""
        body = given({"query": query, "source": source, **request})
        return self._object("PUT", f"/ext/flavors/{segment(name)}", body, repeatable=True)

    def delete_flavor(self, name: str) -> None:
        """Delete a saved flavor."""
        self.call("DELETE", f"/ext/flavors/{segment(name)}")

    def headroom(self, *, by: str | None = None) -> Json:
        """All `rows`, and whether any count is `truncated`. `by` is a kind, such as `zone`."""
        pages = list(self.pages("/ext/headroom", by=by))
        rows = [row for page in pages for row in page["rows"]]
        truncated = any(page["truncated"] for page in pages)
        until = max(filter(None, (page["promised_until"] for page in pages)), default=None)
        dated = {"sync_age": pages[0]["sync_age"], "promised_until": until}
        return {"rows": rows, "truncated": truncated, **dated}
