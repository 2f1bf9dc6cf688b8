"""`placement fit`"""

import sys
from collections.abc import Mapping
from typing import Any

import click

from placement.cli.display import bar, print_json, say, table
from placement.cli.explanations import names_for, readable_query, show_hints
from placement.cli.options.connection import with_client
from placement.cli.options.request import RequestOptions, with_request
from placement.cli.refusals import find_refusal, query_of
from placement.client import Client


@click.command("fit")
@with_request
@click.option("--request-id", metavar="ID", help="The query of a search that came back empty.")
@with_client
def command(client: Client, as_json: bool, request: RequestOptions, request_id: str | None) -> None:
    """Count how many more of a request fit.

    Exit status: 0 if at least one fits, 1 if none does, 2 for an error.

    \b
    Examples:
      placement fit --resource VCPU=4 --resource MEMORY_MB=8192
      placement fit 'resources=PGPU:1,IPV4_ADDRESS:1' --json
      placement fit --flavor fpga.small --resource FPGA=1 --in east
      openstack flavor show -f json m1.large | placement fit --flavor -
    """
    if request_id:
        if request.given:
            raise click.UsageError("Give a request or --request-id, and not both.")
        request = request._replace(query=query_of(find_refusal(client, request_id)))
    answer = client.fit(**request.body(client))
    if as_json:
        print_json(answer)
    else:
        _show(client, answer)
    sys.exit(0 if answer["count"] else 1)


def _show(client: Client, answer: Mapping[str, Any]) -> None:
    count, limits = answer["count"], answer["limited_by"]
    say(f"Query: {readable_query(names_for(client, answer['query']), answer['query'])}")
    if any(hint["code"] == "unknown_devices" for hint in answer["hints"]) and count:
        say(f"Without the flavor's devices, {count} more would fit. With them, it may be fewer.")
    elif count:
        say(f"{'' if answer['exact'] else 'At least '}{count} more fit{'s' * (count == 1)}.")
    else:
        say("No more fit. `placement explain` says why.")
    if limits:
        say()
        rows = ((name, n, bar(n, sum(limits.values()))) for name, n in limits.items())
        table(["Limited by", ">Hosts", "Share"], rows)
    show_hints(answer["hints"])
