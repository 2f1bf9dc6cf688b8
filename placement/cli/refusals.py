"""From a request id to the search that was refused."""

from collections.abc import Mapping
from typing import Any

from placement.cli.failure import Failure
from placement.client import Client


def find_refusal(client: Client, request_id: str) -> Mapping[str, Any]:
    """One boot can search more than once. Its first search is the one that the user asked for."""
    wanted = "req-" + request_id.strip().strip("[]").lower().removeprefix("req-")
    found = list(client.refusals(request_id=wanted))
    if not found:
        raise Failure(
            f"No empty search is on record for {request_id!r}. If Placement did offer hosts, "
            "then it was one of Nova's filters that refused them."
        )
    return found[-1]


def query_of(refusal: Mapping[str, Any]) -> str:
    query: str = refusal["query"]
    if query.endswith("..."):
        raise Failure("The query was too long to be recorded whole.")
    return query
