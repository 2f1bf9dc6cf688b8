"""Selecting hosts: the arguments and options, and the apply that finds or changes them."""

import functools
from typing import Any

import click

from placement.cli.display import Failure
from placement.cli.options import Command
from placement.client import Client, Json, Refusal
from placement.model.aggregates import as_member_of
from placement.model.selection import Selection, as_required
from placement.text.spelling import printable

member_of_option = click.option(
    "--member-of",
    "--in",
    "member_of",
    multiple=True,
    metavar="AGGREGATE",
    callback=lambda context, option, values: tuple(map(as_member_of, values)),
    help="Only hosts in this aggregate. A,B is either, and !A is not.",
)
trait_option = click.option(
    "--trait",
    multiple=True,
    metavar="TRAIT",
    callback=lambda context, option, values: tuple(map(as_required, values)),
    help="Only hosts with this trait; !TRAIT is without.",
)


def with_selection(command: Command) -> Command:
    """Adds `HOST...`, `--in` and `--trait`. The command is called with `selection`.

    It is None if none of them was given.
    """

    @click.argument("hosts", metavar="[HOST]...", nargs=-1)
    @member_of_option
    @trait_option
    @functools.wraps(command)
    def selecting(
        hosts: tuple[str, ...], member_of: tuple[str, ...], trait: tuple[str, ...], **options: Any
    ) -> None:
        command(selection=selection_of(hosts, member_of, trait), **options)

    return selecting


def selection_of(
    hosts: tuple[str, ...], member_of: tuple[str, ...], traits: tuple[str, ...]
) -> Selection | None:
    if not (hosts or member_of or traits):
        return None
    return Selection(hosts, tuple(map(as_member_of, member_of)), tuple(map(as_required, traits)))


def require_selection(selection: Selection | None) -> Selection:
    if selection is None:
        raise click.UsageError("Say which hosts: give HOST, --in or --trait.")
    return selection


def set_state(client: Client, selection: Selection, disabled: bool, dry_run: bool) -> Json:
    """Disable or enable the hosts. The reply has them all as `selected`."""
    change = client.disable if disabled else client.enable
    try:
        return change(selection.as_json(), dry_run=dry_run)
    except Refusal as refusal:
        # Their paths lead into a document that the user did not write.
        causes = [mistake["message"] for mistake in refusal.error.get("mistakes", ())]
        raise Failure(printable(" ".join(causes) or refusal.message)) from None


def selected_hosts(client: Client, selection: Selection | None) -> list[Json]:
    """The name and UUID of each, by name. Without a selection, all hosts."""
    if selection is None:
        return [{"uuid": host["uuid"], "name": host["name"]} for host in client.fullness()]
    return sorted(
        set_state(client, selection, False, dry_run=True)["selected"], key=lambda host: host["name"]
    )
