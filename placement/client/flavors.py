"""Requests that are saved under a name."""

from collections.abc import Iterator
from typing import Unpack

from placement.client.explaining import FlavorRequest
from placement.client.transport import Json, Transport, given, segment


class Flavors(Transport):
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
