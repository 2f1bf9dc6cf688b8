"""Aggregates and their names. Each `aggregate` is a UUID or a name."""

from collections.abc import Iterator

from placement.client.transport import Json, Transport, segment


class Aggregates(Transport):
    def aggregates(self, limit: int | None = None, *, kind: str | None = None) -> Iterator[Json]:
        """The aggregates that have a name or a member."""
        return self.items("/ext/aggregates", "aggregates", limit, kind=kind)

    def name_aggregate(self, aggregate: str, name: str, *, kind: str | None = None) -> Json:
        """Set an aggregate's name and its kind, such as `rack` or `zone`."""
        body = {"name": name, "kind": kind}
        return self._object("PUT", f"/ext/aggregates/{segment(aggregate)}", body)

    def forget_aggregate(self, aggregate: str) -> None:
        """Forget an aggregate's name and kind. Its members stay in it."""
        self.call("DELETE", f"/ext/aggregates/{segment(aggregate)}")
