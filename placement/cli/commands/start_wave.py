"""`placement start-wave`"""

import json
import uuid
from typing import IO

import click

from placement.cli import display
from placement.cli.failure import Failure
from placement.cli.options.connection import with_client
from placement.cli.places import show_places
from placement.client import Client, Refusal
from placement.client.claims import NO_ROOM
from placement.client.transport import Json
from placement.model.text import decoded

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
    try:
        moving = client.start_wave(plan, wave, uuid=claim)
    except ValueError as error:
        raise Failure(f"{file.name}: {error}") from None
    except Refusal as refusal:
        if refusal.code not in NO_ROOM:
            raise
        if as_json:
            display.print_json(refusal.error)
        else:
            display.say(f"{refusal.message} Finish the earlier waves, or else plan again.")
        raise SystemExit(1) from None
    if as_json:
        display.print_json(moving)
        return
    display.say(f"Wave {wave} is moving. When it is done: placement claim confirm {moving['uuid']}")
    show_places(moving["members"])


def _read(file: IO[bytes]) -> Json:
    content = file.read(_LARGEST_PLAN + 1)
    if len(content) > _LARGEST_PLAN:
        raise Failure(f"{file.name} is over {_LARGEST_PLAN // 2**20} MiB, which no plan is.")
    try:
        plan: Json = json.loads(decoded(content, file.name, strict=False))
        if all({"consumer", "allocations", "wave"} <= move.keys() for move in plan["moves"]):
            return plan
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        pass
    raise Failure(f"{file.name} is not a plan. Save one with --json.")
