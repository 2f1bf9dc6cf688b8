"""Printing a claim."""

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from placement.cli.display import print_json, say
from placement.cli.options.rules import (
    aggregate_names,
    described_labels,
)
from placement.cli.places import (
    described_losses,
    show_places,
)
from placement.client import Client, Refusal


def show_claim(claim: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(claim)
        return
    if claim.get("dry_run"):
        say("It fits. This was a dry run, so nothing was taken.")
    else:
        until = f" until {claim['expires_at']}" if claim["expires_at"] else ""
        say(f"Claim {claim['uuid']} is {claim['state']}{until}.")
    if any("outcome" in member for member in claim["members"]):
        outcomes = Counter(member.get("outcome", "still moving") for member in claim["members"])
        say(f"Its members: {', '.join(f'{n} {how}' for how, n in sorted(outcomes.items()))}.")
    if claim["priority"]:
        say(f"Priority: {claim['priority']}")
    if claim["labels"]:
        say(f"Labels: {described_labels(claim['labels'])}")
    show_places(claim["members"])
    for hint in claim.get("hints", ()):
        say(f"Hint: {hint['message']}")


def show_losses(client: Client, members: Sequence[Mapping[str, Any]]) -> None:
    losing = {m["consumer"]: m["loses"] for m in members if any(m.get("loses", {}).values())}
    names = {each.uuid: each.label for each in aggregate_names(client)} if losing else {}
    # Policy may hide providers from someone who is allowed to claim.
    with contextlib.suppress(Refusal):
        pools = {uuid for loses in losing.values() for uuid in loses["pools"]}
        names |= {uuid: client.provider(uuid)["name"] for uuid in pools}
    for member in members:
        if loses := losing.get(member["consumer"]):
            say(f"{member['consumer']} loses {described_losses(loses, names)}.")
        if breaks := member.get("breaks"):
            say(f"Warning: the move of {member['consumer']} breaks its rules: {', '.join(breaks)}.")
