"""What `placement disable` and `placement enable` share: an apply that selects hosts."""

from placement.cli import display
from placement.cli.display import Failure
from placement.client import Client, Json, Refusal
from placement.errors import listed
from placement.model.selection import Selection


def set_disabled(
    client: Client, selection: Selection, disabled: bool, dry_run: bool, as_json: bool
) -> None:
    reply = applied(client, selection, disabled, dry_run)
    if as_json:
        display.print_json(reply)
        return
    state = "disabled" if disabled else "enabled"
    names = [each["provider"]["name"] for each in reply["changes"]]
    if names:
        verb = f"Dry run. It would {state[:-1]}" if dry_run else state.capitalize()
        display.say(f"{verb} {display.counted(len(names), 'host')}: {listed(names, 50)}.")
    if already := len(reply["selected"]) - len(names):
        were = "was" if already == 1 else "were"
        display.say(f"{display.counted(already, 'host')} {were} {state} already.")
    for warning in reply["warnings"]:
        display.note(f"Warning: {warning['message']}")


def applied(client: Client, selection: Selection, disabled: bool, dry_run: bool) -> Json:
    change = client.disable if disabled else client.enable
    try:
        return change(selection.as_json(), dry_run=dry_run)
    except Refusal as refusal:
        # Their paths lead into a document that the user did not write.
        causes = [mistake["message"] for mistake in refusal.error.get("mistakes", ())]
        raise Failure(display.harmless(" ".join(causes) or refusal.message)) from None
