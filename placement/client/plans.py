"""Plans of moves. Making one writes nothing."""

from placement.client.transport import Json, Transport


class Plans(Transport):
    def drain(self, host: str, *, strategy: str | None = None) -> Json:
        """A move for every consumer on a host."""
        return self._ask("/ext/drain", {"host": host, "strategy": strategy})
