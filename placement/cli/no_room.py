"""How a command ends when the server has no room for what it asks."""

import contextlib
from collections.abc import Iterator

from placement.cli.display import print_json, say
from placement.cli.explanations import show_explanation
from placement.client import NO_ROOM, Client, Refusal


@contextlib.contextmanager
def exit_if_no_room(client: Client, as_json: bool, advice: str = "") -> Iterator[None]:
    """That is an answer and not an error, so it goes to standard output, with exit status 1."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code not in (*NO_ROOM, "placement.plan.no_fit"):
            raise
        if as_json:
            print_json({"errors": [refusal.error]})
        else:
            say(f"{refusal.message} {advice}".rstrip())
            if (explanation := refusal.explanation) and explanation["hosts"]:
                say()
                show_explanation(client, explanation)
        raise SystemExit(1) from None
