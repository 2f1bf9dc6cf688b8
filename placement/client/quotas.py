"""Projects' quotas, which only claims are refused for."""

from collections.abc import Iterator, Mapping

from placement.client.transport import Json, Transport, segment


class Quotas(Transport):
    def quotas(self, limit: int | None = None, *, project_id: str | None = None) -> Iterator[Json]:
        """Each quota, with its project's usage."""
        return self.items("/ext/quotas", "quotas", limit, project_id=project_id)

    def quota(self, project_id: str) -> Json:
        """A project's limits, as `resources`, and what is `used` of them."""
        return self._object("GET", f"/ext/quotas/{segment(project_id)}")

    def set_quota(self, project_id: str, resources: Mapping[str, int]) -> Json:
        """Replace all of a project's limits."""
        body = {"resources": resources}
        return self._object("PUT", f"/ext/quotas/{segment(project_id)}", body, repeatable=True)

    def delete_quota(self, project_id: str) -> None:
        """Remove all of a project's limits."""
        self.call("DELETE", f"/ext/quotas/{segment(project_id)}")
