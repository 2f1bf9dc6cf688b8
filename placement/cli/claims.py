"""Printing a claim, and the places that it or a plan gives."""

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import click

from placement.cli.display import amounts, note_sync_age, print_json, say, table
from placement.cli.options import Option
from placement.cli.options.quantities import local_time
from placement.cli.options.rules import (
    aggregate_names,
    described_labels,
)
from placement.client import Client, Refusal
from placement.errors import listed
from placement.model.claim import Strategy

DEFAULT_OWNER = "admin"

project_option = click.option(
    "--project",
    envvar="OS_PROJECT_ID",
    metavar="ID",
    help=f"The project that holds it.  [default: a team's own, or else {DEFAULT_OWNER}]",
)
user_option = click.option(
    "--user",
    envvar="OS_USER_ID",
    metavar="ID",
    help=f"The user that holds it.  [default: {DEFAULT_OWNER}]",
)


def strategy_option(default: Strategy = Strategy.SPREAD) -> Option:
    return click.option(
        "--strategy",
        type=click.Choice([strategy.value for strategy in Strategy]),
        default=default.value,
        show_default=True,
        help="Take the emptiest hosts, the fullest that fit, or those that waste the least.",
    )


def show_places(places: Sequence[Mapping[str, Any]]) -> None:
    rows = ((place["consumer"], place["host"]["name"], _held(place)) for place in places)
    table(["Consumer", "Host", "Resources"], rows)


def _held(place: Mapping[str, Any]) -> str:
    if place.get("outcome", "confirmed") != "confirmed":
        return f"({place['outcome']})"
    if place.get("detached"):
        return "(lost)" if place.get("lost") else "(detached)"
    parts = [summed(place["allocations"])] if place["allocations"] else []
    if place.get("promised"):
        lacking = f", but still lacks {summed(place['lacking'])}" if place["lacking"] else ""
        parts.append(f"{summed(place['promised'])} (promised{lacking})")
    return " and ".join(parts) or "(nothing)"


def summed(allocations: Mapping[str, Any]) -> str:
    """`MEMORY_MB 4 GiB, VCPU 2`, over all providers."""
    total: Counter[str] = Counter()
    for allocation in allocations.values():
        total.update(allocation["resources"])
    return amounts(total)


def described_losses(loses: Mapping[str, Sequence[str]], names: Mapping[str, str]) -> str:
    """`CUSTOM_GEN5, aggregate fast, pool ceph-a`"""
    aggregates = [f"aggregate {names.get(uuid, uuid)}" for uuid in loses["aggregates"]]
    pools = [f"pool {names.get(uuid, uuid)}" for uuid in loses["pools"]]
    return ", ".join([*loses["traits"], *aggregates, *pools])


def show_claim(claim: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(claim)
        return
    if claim.get("dry_run"):
        say("It fits. This was a dry run, so nothing was taken.")
    else:
        until = f" until {claim['expires_at']}" if claim["expires_at"] else ""
        say(f"Claim {claim['uuid']} is {claim['state']}{until}.")
    if failure := claim.get("failure"):
        say(f"It never started. {failure}")
    if when := described_times(claim):
        say(f"{when[0].upper()}{when[1:]}.")
    if claim.get("trait"):
        say(f"Servers of its project boot there with a flavor that requires {claim['trait']}.")
    outcomes = Counter(member.get("outcome", "still moving") for member in claim["members"])
    if len(outcomes) > 1:
        say(f"Its members: {', '.join(f'{n} {how}' for how, n in sorted(outcomes.items()))}.")
    if claim["priority"]:
        say(f"Priority: {claim['priority']}")
    if claim["labels"]:
        say(f"Labels: {described_labels(claim['labels'])}")
    if claim["members"]:
        show_places(claim["members"])
    if claim.get("upper_bound"):
        say(f"Nova may still refuse it. Not checked: {listed(claim['unknown'])}.")
    for hint in claim.get("hints", ()):
        say(f"Hint: {hint['message']}")
    note_sync_age(claim)


def described_times(claim: Mapping[str, Any]) -> str:
    """Where it is in the queue, or from when to when it lasts."""
    if position := claim.get("position"):
        expected = claim.get("expected_start")
        start = f", expected to start {local_time(expected)}" if expected else ""
        return f"number {position} in the queue{start}"
    parts = (("from", claim["start"]), ("to" if claim["start"] else "ends", claim["end"]))
    return " ".join(f"{word} {local_time(time)}" for word, time in parts if time)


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
