"""What Nova knows and does not tell Placement."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from placement.client.transport import Json, Transport


class Nova(Transport):
    def facts(
        self, kind: str, limit: int | None = None, *, keys: Sequence[str] | None = None
    ) -> Iterator[Json]:
        """The stored facts of a kind, such as `hosts`, each as its `key` and the `fact`."""
        return self.items("/ext/nova/facts", "facts", limit, kind=kind, with_key=keys)

    def update_facts(
        self, facts: Mapping[str, Mapping[str, Any]], *, ends_sync: bool = False
    ) -> Json:
        """Store facts, by kind and key. None forgets one. Up to 10,000 of a kind, all or none."""
        return self._object(
            "POST", "/ext/nova/facts", {**facts, "ends_sync": ends_sync}, repeatable=True
        )

    def explain_server(
        self,
        server: str,
        *,
        method: str | None = None,
        provider: str | None = None,
        facts: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> Json:
        """Which hosts could take one of Nova's servers. `facts` override those that are stored."""
        body = {"server": server, "method": method, "provider": provider, "facts": facts}
        return self._ask("/ext/nova/explain", body)

    def forget_facts(self) -> None:
        """Forget all facts, and that there was a sync."""
        self.call("DELETE", "/ext/nova/facts", repeatable=True)
