"""Who holds what."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from placement.client.transport import Json, Transport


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


class Consumers(Transport):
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
