"""The owners of what a request names, for the `target` of routes about claims and consumers."""

from collections.abc import Collection, Iterator

from placement.api.call import service
from placement.api.parsing import parse_body
from placement.api.targets import Owner
from placement.model.claim import Claim
from placement.model.names import canonical_uuid
from placement.store import consumers
from placement.store.claims import records


def of_claim(uuid: str) -> Iterator[Owner]:
    """The claim in the path."""
    return _of_claim(service().database.read(records.get, uuid))


def of_confirmation(uuid: str) -> Iterator[Owner]:
    """The claim in the path, and the one that is to get what it frees."""
    yield from of_claim(uuid)
    yield from _of_claims(parse_body().get("into"))


def of_wanted_claim(uuid: str) -> Iterator[Owner]:
    """Whom it is for, whose consumers it moves, and the claims that it draws on or repeats."""
    body = parse_body()
    if "project_id" in body:
        yield Owner(body["project_id"], body.get("user_id"))
    yield from _of_consumers([each["consumer"] for each in body["members"] if "migration" in each])
    yield from _of_claims(canonical_uuid(uuid), body.get("from_claim"))


def of_consumers_in_body() -> Iterator[Owner]:
    return _of_consumers(parse_body()["consumers"])


def _of_claims(*uuids: str | None) -> Iterator[Owner]:
    for claim in service().database.read(records.find, list(filter(None, uuids))).values():
        yield from _of_claim(claim)


def _of_claim(claim: Claim) -> Iterator[Owner]:
    """One move may carry the consumers of several projects."""
    yield Owner(claim.project_id, claim.user_id)
    yield from _of_consumers([member.consumer for member in claim.members if member.migration])


def _of_consumers(uuids: Collection[str]) -> Iterator[Owner]:
    found = service().database.read(consumers.find, list(uuids)) if uuids else {}
    return (Owner(consumer.project_id, consumer.user_id) for consumer in found.values())
