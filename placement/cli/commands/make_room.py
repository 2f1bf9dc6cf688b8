"""`placement make-room`"""

import functools
from collections.abc import Callable
from typing import Any

import click
from click.core import ParameterSource

from placement.cli import display
from placement.cli.claims import DEFAULT_OWNER, project_option, summed, user_option
from placement.cli.display import show_columns
from placement.cli.explanations import exit_if_no_room, show_hints
from placement.cli.options import add_options
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import whole_period
from placement.cli.options.request import RequestOptions, with_request
from placement.cli.options.rules import AFFINITY_OPTIONS, affinity_of
from placement.cli.planning import PlanKind, Planning, moves_in_waves, run_plan, with_planning
from placement.cli.pursuing.pursuit import Goal, Pursuit
from placement.cli.pursuing.session import Session
from placement.client import Client, Json, Refusal
from placement.client.plans import PlanOptions
from placement.model.claim import MOST_MEMBERS
from placement.text.spelling import counted


@click.command()
@with_request
@click.option(
    "--count", type=click.IntRange(1, MOST_MEMBERS), metavar="N", help="How many.  [default: 1]"
)
@click.option(
    "--evict-below",
    type=int,
    metavar="PRIORITY",
    help="If moves are not enough, also name consumers of lower priority to end.",
)
@click.option(
    "--hold", type=whole_period, metavar="DURATION", help="Reserve the room for so long: 1h."
)
@click.option("--on", multiple=True, metavar="HOST", help="The room must be on these hosts.")
@functools.partial(add_options, AFFINITY_OPTIONS)
@project_option
@click.option("--name", help="Let a flavor with the trait CUSTOM_RESERVED_NAME take the held room.")
@user_option
@with_planning()
@with_client
def command(
    client: Client,
    as_json: bool,
    request: RequestOptions,
    planning: Planning,
    **options: Any,
) -> None:
    """Plan the fewest moves after which a request fits.

    Only --hold and --nova write. Exits with 1 if no plan would make room, or if the room cannot
    be held.

    \b
    Examples:
      placement make-room --resource VCPU=32 --resource MEMORY_MB=131072
      placement make-room --flavor gpu.large.json --count 2 --hold 1h
      placement make-room --resource PGPU=8 --count 4 --within rack --evict-below 10
    """
    is_typed = click.get_current_context().get_parameter_source("user")
    if is_typed is ParameterSource.COMMANDLINE and not options["hold"]:
        raise click.UsageError("--user is for --hold.")
    if options["name"] and not options["hold"]:
        raise click.UsageError("--name is for --hold.")
    wanted = {
        "count": options["count"],
        "evict_below": options["evict_below"],
        "affinity": affinity_of(client, options),
        "among": {"hosts": list(options["on"])} if options["on"] else None,
        "hold": bool(options["hold"]) or None,
        "project_id": options["project"],
    }
    body, held = request.body(client), Json()

    def make(plan_options: PlanOptions) -> Json:
        if held:
            # The room that is held would count as taken in another plan.
            uuid = held["reservation"]["uuid"]
            claim = client.get_claim(uuid)
            if claim["state"] == "held" and not any(m.get("lacking") for m in claim["members"]):
                return {**held, "moves": []}
            client.release(uuid)
            held.clear()
        plan = client.make_room(**body, **wanted, **plan_options)
        if options["hold"]:
            plan["reservation"] = client.claim(
                [{"reserve": place["allocations"]} for place in plan["places"]],
                ttl=options["hold"],
                name=options["name"],
                project_id=options["project"] or DEFAULT_OWNER,
                user_id=options["user"] or DEFAULT_OWNER,
            )
            held.update(plan)
        return plan

    with exit_if_no_room(client, as_json):
        goal = functools.partial(_goal, make)
        kind = PlanKind("Looking for the fewest moves", make, _headline, goal, _show_room)
        run_plan(client, as_json, planning, kind)


def _goal(make: Callable[[PlanOptions], Json], session: Session, agreed: Json) -> Goal:
    """It is reached when a new plan needs no move."""

    def make_again(options: PlanOptions) -> Json:
        try:
            plan = make(options)
        except Refusal as refusal:
            if refusal.status not in (409, 422):
                raise
            return {"moves": [], "stranded": [], "reservation": None, "lack": refusal.message}
        if plan["evictions"]:
            return {**plan, "moves": [], "lack": "Only evictions would make room now."}
        if (claim := plan.get("reservation")) and claim["uuid"] != agreed["reservation"]["uuid"]:
            agreed["reservation"] = claim
            session.progress.event("held", f"The claim {claim['uuid']} holds the room now.")
        return plan

    def shortfall(pursuit: Pursuit) -> str | None:
        last = pursuit.last_plan
        if last["moves"]:
            return "Other work takes the room. --hold prevents that."
        return last.get("lack")

    return Goal(make_again, shortfall=shortfall)


def _headline(plan: Json) -> str:
    steps = []
    if plan["evictions"]:
        steps.append(counted(len(plan["evictions"]), "eviction"))
    if plan["moves"]:
        steps.append(moves_in_waves(plan))
    if not steps:
        return "It fits now. Nothing needs to move."
    proof = "No smaller plan exists." if plan["minimal"] else "A smaller plan may exist."
    return f"It fits after {' and '.join(steps)}. {proof}"


def _show_room(plan: Json) -> None:
    if evictions := plan["evictions"]:
        display.say()
        show_columns(
            {
                "On": [each["source_host"]["name"] for each in evictions],
                "To end first": [each["consumer"] for each in evictions],
                "Name": [each["name"] for each in evictions],
                "Claim": [each["claim"] for each in evictions],
                ">Priority": [str(each["priority"]) for each in evictions],
                "Resources": [summed(each["source"]) for each in evictions],
            }
        )
    display.say()
    places = ((place["host"]["name"], summed(place["allocations"])) for place in plan["places"])
    display.table(["Room on", "Resources"], places)
    show_hints(plan["hints"])
    if reservation := plan.get("reservation"):
        claim = reservation["uuid"]
        display.say()
        display.say(f"The claim {claim} holds the room until {reservation['expires_at']}.")
        if trait := reservation.get("trait"):
            display.say(f"Nova can take the room with a flavor that requires {trait}.")
        display.say(f"Take the room with: placement claim create REQUEST --from-claim {claim}")
