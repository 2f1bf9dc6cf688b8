"""From a request id, or from one of Nova's servers, to the search that was refused."""

import re
from collections.abc import Mapping
from typing import Any

from placement.cli.display import Failure
from placement.cli.syncing import asking_nova, facts_around
from placement.client import Client, Json
from placement.errors import listed, quoted
from placement.model.names import canonical_uuid
from placement.model.queries.shorthand import request_ids_in
from placement.nova.compute import Compute
from placement.nova.records import HOST
from placement.text.spelling import one_line

# Nova's actions that need a host, with the method of a move.
_SCHEDULED = {"live-migration": "live", "migrate": "cold", "evacuate": "evacuate"}
# The second is what Nova says when each compute service in turn has refused it.
_FOR_WANT_OF_A_HOST = re.compile("no ?valid ?host|exhausted all hosts|MaxRetriesExceeded", re.I)
_SCHEDULED_TOO = ("create", "resize", "unshelve")


def find_refusal(client: Client, text: str) -> Mapping[str, Any]:
    """`text` is an id, or a line of a log that has one.

    One boot can search more than once. Its first search is the one that the user asked for.
    """
    bare = canonical_uuid(text.strip().strip("[]").lower().removeprefix("req-"))
    if not (wanted := request_ids_in(text) or ([f"req-{bare}"] if bare else [])):
        raise Failure(f"No empty search is on record for {quoted(text)}. An id is req-UUID.")
    for request_id in wanted:
        if found := list(client.refusals(request_id=request_id)):
            return found[-1]
    if not request_ids_in(text):
        raise Failure(
            f"No empty search is on record for {wanted[0]}. If that UUID is a server's, ask "
            f"`placement explain --server {bare}`."
        )
    raise Failure(
        f"No empty search is on record for {listed(wanted)}. If Placement did offer hosts, then "
        "one of Nova's filters refused them: `placement explain --server UUID` says which."
    )


def query_of(refusal: Mapping[str, Any]) -> str:
    query: str = refusal["query"]
    if query.endswith("..."):
        raise Failure("The query was too long to be recorded whole.")
    return query


def diagnose_server(client: Client, uuid: str, provider: str | None) -> Json:
    """Why its latest boot or move failed, and what would happen now."""
    with asking_nova() as compute:
        if (server := compute.server(uuid)) is None:
            raise Failure(f"Nova has no server {uuid}.")
        if "name" not in server:
            raise Failure(f"The server {uuid} is in a cell that is down.")
        failure = _latest_failure(compute, server)
        facts = facts_around(client, compute, server)
    method = _SCHEDULED.get(failure["action"]) if failure else None
    answer = client.explain_server(uuid, method=method, provider=provider, facts=facts)
    refusal = _refusal_of(client, failure, answer["now"]["query"]) if failure else None
    cause, summary = _cause(answer, failure, refusal)
    verdict = {"cause": cause, "summary": summary, "failure": failure, "refusal": refusal}
    return {"server": uuid, **verdict, **answer}


def _latest_failure(compute: Compute, server: Json) -> Json | None:
    """None if the last action that needed a host went well."""
    fault = server.get("fault") or {}
    for action in compute.server_actions(server["id"]):
        if action["action"] in (*_SCHEDULED, *_SCHEDULED_TOO):
            events = compute.server_action(server["id"], action["request_id"]).get("events", ())
            failed = [event for event in events if event.get("result") == "Error"]
            if not (failed or action.get("message")):
                break
            # A fault is only shown in the status ERROR. An event's details are the exception's.
            said = fault.get("message") or next(
                filter(None, (e.get("details") for e in failed)), ""
            )
            shown = {key: action[key] for key in ("action", "request_id")}
            return {**shown, "time": action.get("start_time"), "message": one_line(said) or None}
    if fault and not server.get(HOST):  # An older Nova records no such action.
        message = one_line(fault.get("message"))
        return {
            "action": "create",
            "request_id": None,
            "time": fault.get("created"),
            "message": message,
        }
    return None


def _refusal_of(client: Client, failure: Json, query: str) -> Json | None:
    """For pinned CPUs Nova may search for shared ones too, and does not mind if it finds none."""
    found = list(client.refusals(request_id=failure["request_id"])) if failure["request_id"] else []
    is_resize = failure["action"] == "resize"
    own = [r for r in found if is_resize or "PCPU" in r["query"] or "PCPU" not in query]
    return own[-1] if own else None


def _cause(answer: Json, failure: Json | None, refusal: Json | None) -> tuple[str | None, str]:
    now, said = answer["now"], (failure and failure["message"]) or ""
    if refusal:
        return "placement", f"Placement had no host for it: {refusal['summary']}"
    if said and not _FOR_WANT_OF_A_HOST.search(said):
        return "other", f"It did not fail for want of a host. Nova said: {said}"
    if answer["obstacle"]:
        return "immovable", answer["obstacle"]
    if now["verdict"] != "fits":
        nothing = "No host" if failure else "Its latest boot or move did not fail, but no host"
        return "rules", f"{nothing} can take it now: {now['summary']}"
    if not failure:
        return None, "Its latest boot or move did not fail, and there is a host for it now."
    unchecked = listed(now["unknown"]) if now["unknown"] else ""
    if failure["action"] == "resize":
        unchecked = "the rules of the new flavor, which Nova does not name"
    return "unknown", (
        "No rule that is known here refuses it now. The cloud may have changed since, the request "
        "may have named a host (try --provider), or a filter is on that only --nova-conf can show."
        + (f" Not checked: {unchecked}." if unchecked else "")
    )
