"""`placement claim`"""

import uuid
from collections.abc import Mapping
from typing import Any

import click

from placement.cli.claims import (
    DEFAULT_OWNER,
    described_times,
    project_option,
    show_claim,
    show_losses,
    strategy_option,
    user_option,
)
from placement.cli.display import Failure, at_terminal, note, print_json, say, table
from placement.cli.explanations import exit_if_no_room
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import start_time, whole_period
from placement.cli.options.request import RequestOptions, with_request
from placement.cli.options.rules import affinity_of, described_labels, with_rule_options
from placement.client import Client, Unreachable
from placement.model.claim import MOST_MEMBERS, State
from placement.text.spelling import counted

_claim_argument = click.argument("claim", type=click.UUID)
_member_option = click.option(
    "--member",
    "members",
    type=click.UUID,
    multiple=True,
    metavar="CONSUMER",
    help="Of a move: only this one. The rest go on moving.",
)


@click.group()
def command() -> None:
    """Choose hosts and allocate in one step.

    \b
    Examples:
      placement claim create --resource VCPU=2 --count 3 --affinity different_hosts
      placement claim create --flavor m1.large.json --ttl 60
      placement claim confirm CLAIM
    """


@command.command()
@with_request
@click.option(
    "--count", type=click.IntRange(1, MOST_MEMBERS), metavar="N", help="Members.  [default: 1]"
)
@click.option("--consumer", type=click.UUID, multiple=True, help="A member, in place of --count.")
@click.option("--move", type=click.UUID, multiple=True, help="A consumer to move or resize.")
@click.option("--allow-same-host", is_flag=True, help="A move may end where it began.")
@click.option(
    "--lossless", is_flag=True, help="Refuse a move that loses a trait, aggregate or pool."
)
@click.option("--host", multiple=True, metavar="HOST", help="Use only these hosts.")
@click.option("--avoid-host", multiple=True, metavar="HOST", help="Use none of these.")
@strategy_option()
@with_rule_options
@click.option(
    "--min-members",
    type=click.IntRange(1),
    metavar="N",
    help="Place as many as fit, but at least so many.",
)
@click.option(
    "--wait", type=whole_period, metavar="DURATION", help="Wait in the queue for so long."
)
@click.option(
    "--ttl", type=whole_period, metavar="DURATION", help="Hold it only so long: 600, or 10m."
)
@click.option(
    "--duration", type=whole_period, metavar="DURATION", help="It ends after so long: 8h."
)
@click.option(
    "--start",
    type=start_time,
    metavar="TIME",
    help="Book it: '2027-01-05 09:00', 'tuesday 9:00', 'in 2h' or 'earliest'. Needs --duration.",
)
@click.option("--name", help="Keep the room for the project's Nova servers, under this name.")
@click.option("--from-claim", type=click.UUID, help="Take the capacity from this held claim.")
@project_option
@user_option
@click.option("--type", "kind", default="INSTANCE", show_default=True, help="The consumer type.")
@click.option("--uuid", "claim", type=click.UUID, help="Makes the command safe to repeat.")
@click.option("--dry-run", is_flag=True, help="Show where they would go, and take nothing.")
@with_client
def create(client: Client, as_json: bool, claim: uuid.UUID | None, **options: Any) -> None:
    """Place all members, or none. Exits with 1 if they do not fit, or would pass a quota.

    \b
    Examples:
      placement claim create resources=VCPU:2,MEMORY_MB:4096 --count 10 --ttl 1h
      placement claim create --resource VCPU=2 --from-claim CLAIM
      placement claim create --resource PGPU=1 --count 8 --min-members 4 --within rack --wait 5m
      placement claim create --resource PGPU=8 --start "tuesday 9:00" --duration 8h
      placement claim create --flavor g8 --count 2 --duration 30d --project vision --name lab
      placement claim create --move CONSUMER
      placement claim create --move CONSUMER --resource VCPU=8 --allow-same-host
    """
    claim = claim or uuid.uuid4()
    body = _body(client, claim, options)
    try:
        with exit_if_no_room(client, as_json):
            made = client.claim(uuid=claim, **body)
    except Unreachable as error:
        advice = f"It may have been claimed: repeat the command with --uuid {claim}"
        raise Unreachable(f"{error.message.rstrip('.')}. {advice}") from None
    show_claim(made, as_json)
    if not as_json:
        show_losses(client, made["members"])
    if len(made["members"]) < len(body["members"]):
        note(f"Only {len(made['members'])} of the {len(body['members'])} members fit.")


@command.command()
@_claim_argument
@with_client
def show(client: Client, as_json: bool, claim: uuid.UUID) -> None:
    """Show a claim and its members.

    \b
    Examples:
      placement claim show CLAIM
      placement claim show CLAIM --json
    """
    show_claim(client.get_claim(claim), as_json)


@command.command("list")
@click.option(
    "--state", type=click.Choice([s.value for s in State], case_sensitive=False), help="Only these."
)
@click.option("--project", metavar="ID", help="Only this project's.")
@click.option("--label", multiple=True, metavar="NAME[=VALUE]", help="Only those with this label.")
@listing.limit_option
@with_client
def list_claims(
    client: Client, as_json: bool, project: str | None, limit: int | None, **filters: Any
) -> None:
    """List claims, the newest first, with the queue and what is booked.

    \b
    Examples:
      placement claim list --state queued
      placement claim list --project web --limit 10
      placement claim list --label job=17
    """
    claims = listing.fetch(client.claims, "claims", limit, project_id=project, **filters)
    if as_json:
        print_json({"claims": claims})
        return
    if not claims:
        note("No claims.")
        return
    if filters["state"] == State.QUEUED:
        claims.sort(key=lambda claim: claim.get("position", 0))
    elif filters["state"] == State.BOOKED:
        claims.sort(key=lambda claim: claim["start"])
    columns = {
        "Claim": [claim["uuid"] for claim in claims],
        "State": [claim["state"] for claim in claims],
        ">Members": [claim["member_count"] for claim in claims],
        "Project": [claim["project_id"] for claim in claims],
        "Created": [claim["created_at"] for claim in claims],
        "Expires": [claim["expires_at"] for claim in claims],
    }
    optional = {
        "When": [described_times(claim) for claim in claims],
        "Name": [claim["name"] for claim in claims],
        "Labels": [described_labels(claim["labels"]) for claim in claims],
    }
    columns |= {heading: cells for heading, cells in optional.items() if any(cells)}
    table(list(columns), zip(*columns.values(), strict=True))


@command.command()
@_claim_argument
@_member_option
@with_client
def confirm(
    client: Client, as_json: bool, claim: uuid.UUID, members: tuple[uuid.UUID, ...]
) -> None:
    """Keep a held claim for good, or finish a move.

    \b
    Examples:
      placement claim confirm CLAIM
      placement claim confirm CLAIM --member CONSUMER
    """
    show_claim(client.confirm(claim, members=members or None), as_json)


@command.command()
@_claim_argument
@_member_option
@with_client
def revert(client: Client, as_json: bool, claim: uuid.UUID, members: tuple[uuid.UUID, ...]) -> None:
    """Undo a move that is not confirmed yet.

    \b
    Examples:
      placement claim revert CLAIM
      placement claim revert CLAIM --member CONSUMER
    """
    show_claim(client.revert(claim, members=members or None), as_json)


@command.command()
@_claim_argument
@click.option("--ttl", type=whole_period, required=True, metavar="DURATION", help="From now.")
@with_client
def renew(client: Client, as_json: bool, claim: uuid.UUID, ttl: int) -> None:
    """Give a held claim a new deadline.

    \b
    Examples:
      placement claim renew CLAIM --ttl 10m
    """
    show_claim(client.renew(claim, ttl), as_json)


@command.command()
@_claim_argument
@click.option("--yes", is_flag=True, help="Do not ask first on a terminal.")
@with_client
def release(client: Client, as_json: bool, claim: uuid.UUID, yes: bool) -> None:
    """Free a claim's members, or undo a move that is not confirmed yet.

    The members of a confirmed claim may be running, so on a terminal it asks before it frees
    them. A move owns no consumer, so releasing one that is confirmed frees nothing.

    \b
    Examples:
      placement claim release CLAIM
    """
    before = client.get_claim(claim)
    state = State(before["state"])
    # A release does not touch a member whose move has ended, or that has left the claim.
    touched = [
        m for m in before["members"] if m["allocations"] and not {"outcome", "detached"} & m.keys()
    ]
    members = counted(len(touched), "consumer")
    asks = state is State.CONFIRMED and touched and not yes and at_terminal()
    if asks and not click.confirm(f"Free all that is held by {members}?", err=True):
        raise Failure("Nothing was changed.")
    if not state.ended:
        # If someone confirms it meanwhile, releasing would do more than was shown.
        client.release(claim, state=state)
    ended = client.get_claim(claim)
    if as_json:
        print_json(ended)
    else:
        say(f"Claim {claim} is {ended['state']}.")
    if state is State.MOVING:
        note(f"Undid the move of {members}.")
    elif touched and not state.ended and ended["state"] == State.RELEASED:
        note(f"Freed {members}.")


def _body(client: Client, claim: uuid.UUID, options: Mapping[str, Any]) -> dict[str, Any]:
    project, user = options["project"], options["user"]
    if options["from_claim"] and not project:
        project = client.get_claim(options["from_claim"])["project_id"]
    if not options["move"]:
        project, user = project or client.team_project() or DEFAULT_OWNER, user or DEFAULT_OWNER
    body = {
        "project_id": project,
        "user_id": user,
        "consumer_type": options["kind"].upper(),
        "members": _members(client, claim, options),
        "strategy": options["strategy"],
        "affinity": affinity_of(client, options),
        **{key: options[key] for key in ("ttl", "duration", "start", "name")},
        "from_claim": options["from_claim"] and str(options["from_claim"]),
        **{key: options[key] for key in ("min_members", "labels", "wait", "lossless", "dry_run")},
    }
    return {key: value for key, value in body.items() if value} | {"priority": options["priority"]}


def _members(client: Client, claim: uuid.UUID, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """New UUIDs follow from the claim's, so that a repeated command sends the same body."""
    if sum(bool(options[name]) for name in ("count", "consumer", "move")) > 1:
        raise click.UsageError("Give only one of --count, --consumer and --move.")
    request: RequestOptions = options["request"]
    common = {
        "hosts": options["host"],
        "avoid_hosts": options["avoid_host"],
        "allow_same_host": options["allow_same_host"],
    }
    common = {key: value for key, value in common.items() if value}
    if request.given or not options["move"]:
        common |= request.body(client)
    if options["move"]:
        return [
            {"consumer": str(consumer), "migration": str(uuid.uuid5(claim, consumer.hex)), **common}
            for consumer in options["move"]
        ]
    named = [{"consumer": str(consumer), **common} for consumer in options["consumer"]]
    return named or [common] * (options["count"] or 1)
