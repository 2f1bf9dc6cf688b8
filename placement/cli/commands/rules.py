"""`placement rules`"""

from typing import Any
from uuid import UUID

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.rules import affinity_of, with_rule_options
from placement.client import Client
from placement.text.spelling import counted

_CLEARED: dict[str, Any] = {"query": None, "group": None, "labels": {}}


@click.command()
@click.argument("consumers", metavar="CONSUMER...", type=click.UUID, nargs=-1, required=True)
@click.option("--query", metavar="QUERY", help="What they need, as for /allocation_candidates.")
@click.option("--group", metavar="NAME", help="Put them in this group, which needs an affinity.")
@with_rule_options
@click.option("--pin/--unpin", "pinned", default=None, help="Whether plans must leave them be.")
@click.option("--clear", type=click.Choice(list(_CLEARED)), multiple=True, help="Remove this rule.")
@with_client
def command(client: Client, as_json: bool, consumers: tuple[UUID, ...], **options: Any) -> None:
    """Say what consumers need, so that moves and plans obey it.

    A rule that is not given stays as it is, and --label replaces all labels.
    `placement consumers CONSUMER` shows the rules.

    \b
    Examples:
      placement rules CONSUMER --query 'resources=VCPU:2&required=CUSTOM_FAST'
      placement rules CONSUMER CONSUMER --group db --affinity different_hosts
      placement rules CONSUMER --pin
    """
    rules = _rules(client, options)
    outcome = client.set_rules(dict.fromkeys(map(str, consumers), rules))
    if as_json:
        display.print_json(outcome)
    else:
        display.say(f"Changed the rules of {counted(outcome['changed'], 'consumer')}.")
    for consumer in outcome["unused_queries"]:
        display.note(
            f"Warning: the query does not add up to what {consumer} holds, so it is not used."
        )


def _rules(client: Client, options: dict[str, Any]) -> dict[str, Any]:
    affinity = affinity_of(client, options)
    if bool(affinity) != bool(options["group"]):
        raise click.UsageError("--group goes with one of --affinity, --within and --across.")
    given = {
        "query": options["query"],
        "group": affinity and {"name": options["group"], "affinity": affinity},
        "pinned": options["pinned"],
        "priority": options["priority"],
        "labels": options["labels"] or None,
    }
    rules = {key: value for key, value in given.items() if value is not None}
    for key in set(options["clear"]):
        if key in rules:
            raise click.UsageError(f"The {key} cannot be both given and cleared.")
        rules[key] = _CLEARED[key]
    if not rules:
        raise click.UsageError("Give a rule to set. `placement consumers CONSUMER` shows them.")
    return rules
