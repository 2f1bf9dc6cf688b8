"""A stand-in for Nova. It makes Nova's calls, at Nova's microversions."""

from collections.abc import Collection
from typing import Any

from tests.support.cloud import Cloud, Reply

OWNER = {"project_id": "project", "user_id": "user"}


class Nova:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud.as_user("nova", "service", roles="service")

    def read(self, consumer: str) -> dict[str, Any]:
        return self._cloud.get(f"/allocations/{consumer}", version="1.28", status=200).json

    def offers(self, query: str) -> dict[str, dict[str, Any]]:
        """The first candidate of each host."""
        path = f"/allocation_candidates?limit=1000&{query}&root_required=!COMPUTE_STATUS_DISABLED"
        reply = self._cloud.get(path, version="1.36", status=200).json
        first: dict[str, dict[str, Any]] = {}
        for candidate in reply["allocation_requests"]:
            for provider in candidate["allocations"]:
                summary = reply["provider_summaries"][provider]
                if "MISC_SHARES_VIA_AGGREGATE" not in summary["traits"]:
                    first.setdefault(summary["root_provider_uuid"], candidate)
        return first

    def schedule(self, consumer: str, query: str, hosts: Collection[str]) -> str | None:
        """Claim on the first of `hosts` that is offered and takes the claim."""
        offers = self.offers(query)
        offered = (host for host in hosts if host in offers)
        return next((h for h in offered if self.claim(consumer, offers[h]).status == 204), None)

    def claim(self, consumer: str, candidate: dict[str, Any]) -> Reply:
        """A consumer that already holds something keeps it, as in an evacuation."""
        held = self.read(consumer)
        if held["allocations"]:
            body = held | {"allocations": candidate["allocations"] | held["allocations"]}
        else:
            body = candidate | OWNER | {"consumer_generation": None}
        return self._cloud.put(f"/allocations/{consumer}", body, version="1.36", status=(204, 409))

    def move(self, giver: str, taker: str) -> None:
        """Hand over all that one consumer holds, and drop what the other held."""
        given, generation = self.read(giver), self.read(taker).get("consumer_generation")
        body = {
            giver: given | {"allocations": {}},
            taker: given | {"consumer_generation": generation},
        }
        self._cloud.post("/allocations", body, version="1.28", status=204)

    def release(self, consumer: str) -> None:
        self._keep(consumer, ())

    def trim(self, consumer: str, host: str) -> None:
        """Drop what a consumer holds anywhere in one host's tree."""
        tree = self._cloud.providers(f"in_tree={host}", version="1.14")
        self._keep(consumer, self.read(consumer)["allocations"].keys() - tree)

    def delete(self, consumer: str) -> None:
        self._cloud.delete(f"/allocations/{consumer}", version=None, status=(204, 404))

    def delete_host(self, host: str) -> None:
        for provider in reversed(self._cloud.providers(f"in_tree={host}", version="1.14")):
            self._cloud.delete(f"/resource_providers/{provider}", version=None, status=204)

    def _keep(self, consumer: str, providers: Collection[str]) -> None:
        held = self.read(consumer)
        if held["allocations"]:
            body = held | {"allocations": {uuid: held["allocations"][uuid] for uuid in providers}}
            self._cloud.put(f"/allocations/{consumer}", body, version="1.28", status=204)
