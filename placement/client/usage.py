"""Who holds what: consumers, their rules, and their teams' quotas and tokens."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from placement.client.errors import Error
from placement.client.transport import Json, Transport, given, segment


class ConsumerFilters(TypedDict, total=False):
    consumer: str | None
    project_id: str | None
    user_id: str | None
    consumer_type: str | None
    provider: str | None
    host: str | None
    member_of: Sequence[str]
    trait: Sequence[str]
    older_than: int | None
    newer_than: int | None


class Usage(Transport):
    def consumers(
        self,
        limit: int | None = None,
        *,
        sort: Literal["oldest", "newest"] | None = None,
        **filters: Unpack[ConsumerFilters],
    ) -> Iterator[Json]:
        """Consumers with their owners, all that they hold, and their rules."""
        spelt_out: dict[str, Json] = {}
        for consumer in self.items("/ext/consumers", "consumers", limit, sort=sort, **filters):
            rules = consumer["rules"]
            if first := rules.pop("same_as", None):
                rules |= {key: spelt_out[first][key] for key in ("query", "group")}
            spelt_out[consumer["uuid"]] = rules
            yield consumer

    def consumer_summary(self, **filters: Unpack[ConsumerFilters]) -> list[Json]:
        """What consumers hold, added up by project and type."""
        return list(self.get("/ext/consumers/summary", **filters)["usages"])

    def set_rules(
        self, consumers: Mapping[str, Mapping[str, Any]], *, ignore_missing: bool = False
    ) -> Json:
        """Set the given keys of each consumer's rules, by its UUID. Up to 10,000, all or none."""
        body = {"consumers": consumers, "ignore_missing": ignore_missing}
        return self._object("POST", "/ext/consumers/rules", body, repeatable=True)

    def quotas(self, limit: int | None = None, *, project_id: str | None = None) -> Iterator[Json]:
        """Each quota, with its project's usage."""
        return self.items("/ext/quotas", "quotas", limit, project_id=project_id)

    def quota(self, project_id: str) -> Json:
        """A project's limits, as `resources`, and what is `used` of them."""
        return self._object("GET", f"/ext/quotas/{segment(project_id)}")

    def set_quota(
        self, project_id: str, resources: Mapping[str, int], max_priority: int | None = None
    ) -> Json:
        """Replace all of a project's limits. Those of `*` are for each project without its own."""
        body = given({"resources": resources, "max_priority": max_priority})
        return self._object("PUT", f"/ext/quotas/{segment(project_id)}", body, repeatable=True)

    def delete_quota(self, project_id: str) -> None:
        """Remove all of a project's limits."""
        self.call("DELETE", f"/ext/quotas/{segment(project_id)}")

    def tokens(self, limit: int | None = None) -> Iterator[Json]:
        """Each token, without its secret."""
        return self.items("/ext/tokens", "tokens", limit)

    def create_token(self, name: str, roles: Sequence[str], project_id: str | None = None) -> Json:
        """The reply has the secret as `token`, which is never shown again."""
        body = {"name": name, "roles": list(roles), "project_id": project_id}
        return self._object("POST", "/ext/tokens", body)

    def delete_token(self, name: str) -> None:
        """Revoke it at once."""
        self.call("DELETE", f"/ext/tokens/{segment(name)}")

    def team_project(self) -> str | None:
        """The only project for which this client's token may claim, if it is so confined."""
        try:
            offered = self.get("/ext")
        except Error:  # A policy may close this route, and any other trouble is the claim's too.
            return None
        access = (each["access"] for each in offered["routes"] if "/ext/claims/" in each["path"])
        return offered["project_id"] if "own_project" in access else None
