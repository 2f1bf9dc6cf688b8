"""`placement start-wave`"""

import uuid
from typing import IO

import click

from placement.cli import display
from placement.cli.claims import show_places
from placement.cli.display import Failure
from placement.cli.explanations import exit_if_no_room
from placement.cli.files import name_of, parsed_json, read_text
from placement.cli.options.connection import with_client
from placement.client import Client, Json
from placement.text.spelling import counted

_LARGEST_PLAN = 64 * 2**20


@click.command()
@click.argument("file", metavar="PLAN", type=click.File("rb"))
@click.argument("wave", type=click.IntRange(1))
@click.option("--uuid", "claim", type=click.UUID, help="Makes the command safe to repeat.")
@with_client
def command(
    client: Client, as_json: bool, file: IO[bytes], wave: int, claim: uuid.UUID | None
) -> None:
    """Claim the new places of one wave of a plan, as one move.

    PLAN is a file with what a plan's command printed with --json. The old places stay held until
    you have moved the workloads and run `placement claim confirm`. Exits with 1 if the wave no
    longer fits.

    \b
    Examples:
      placement drain cn1 --json > plan.json
      placement start-wave plan.json 1
    """
    plan = _read(file)
    first = "End the plan's evictions and finish" if plan.get("evictions") else "Finish"
    try:
        with exit_if_no_room(client, as_json, f"{first} the earlier waves, or else plan again."):
            moving = client.start_wave(plan, wave, uuid=claim)
    except ValueError as error:
        raise Failure(f"{name_of(file)}: {error}") from None
    if undone := sum(member.get("outcome") == "reverted" for member in moving["members"]):
        raise Failure(
            f"Wave {wave} was started before as {moving['uuid']}, and the move of "
            f"{counted(undone, 'consumer')} was undone, which gave up the new room. "
            "Plan again, and give another --uuid."
        )
    if as_json:
        display.print_json(moving)
        return
    if moving["state"] == "moving":
        confirm = f"placement claim confirm {moving['uuid']}"
        display.say(f"Wave {wave} is moving. When it is done: {confirm}")
    else:
        display.say(f"Wave {wave} is done. There is nothing to move or to confirm.")
    show_places(moving["members"])


def _read(file: IO[bytes]) -> Json:
    advice = "use a plan's command with --json"
    plan: Json = parsed_json(read_text(file, _LARGEST_PLAN, advice), name_of(file), advice)
    if not (isinstance(plan, dict) and isinstance(plan.get("moves"), list)):
        raise Failure(f"{name_of(file)} is not a plan: it has no `moves`. Save one with --json.")
    for number, move in enumerate(plan["moves"], 1):
        match move:
            case {"consumer": str(), "allocations": dict(), "wave": int(wave)} if wave >= 1:
                continue
        # Such a move would otherwise be in no wave, and stay behind without a word.
        raise Failure(
            f"{name_of(file)} is not a plan: move {number} needs a `consumer`, `allocations`, "
            "and a `wave` that is a number from 1."
        )
    return plan
