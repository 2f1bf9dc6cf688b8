"""`placement fit`"""

import sys
from collections.abc import Mapping
from typing import Any

import click

from placement.cli.display import bar, note_sync_age, print_json, say, table
from placement.cli.explanations import names_for, readable_query, show_hints
from placement.cli.options.connection import with_client
from placement.cli.options.request import RequestOptions, project_option, with_request
from placement.cli.refusals import find_refusal, query_of
from placement.client import Client
from placement.errors import listed


@click.command("fit")
@with_request
@project_option
@click.option("--request-id", metavar="ID", help="The query of a search that came back empty.")
@with_client
def command(
    client: Client,
    as_json: bool,
    request: RequestOptions,
    project: str | None,
    request_id: str | None,
) -> None:
    """Count how many more of a request fit, on hosts that are enabled.

    Exit status: 0 if at least one fits, 1 if none does, 2 for an error.

    \b
    Examples:
      placement fit --resource VCPU=4 --resource MEMORY_MB=8192
      placement fit 'resources=PGPU:1,IPV4_ADDRESS:1' --json
      placement fit --flavor fpga.small --resource FPGA=1 --in east
      openstack flavor show -f json m1.large | placement fit --flavor -
    """
    if request.log_line and not request_id:
        request_id, request = request.log_line, request._replace(text=None, query=None)
    if request_id:
        if request.given:
            raise click.UsageError("Give a request or --request-id, and not both.")
        request = request._replace(query=query_of(find_refusal(client, request_id)))
    answer = client.fit(**request.body(client), project_id=project)
    if as_json:
        print_json(answer)
    else:
        _show(client, answer)
    sys.exit(0 if answer["count"] else 1)


def _show(client: Client, answer: Mapping[str, Any]) -> None:
    count, limits = answer["count"], answer["limited_by"]
    say(f"Query: {readable_query(names_for(client, answer['query']), answer['query'])}")
    fit = "more fits" if count == 1 else "more fit"
    if answer["upper_bound"]:
        say(f"At most {count} {fit}. Not checked: {listed(answer['unknown'])}.")
    elif count:
        say(f"{'' if answer['exact'] else 'At least '}{count} {fit}.")
    else:
        say("No more fit. `placement explain` says why.")
    if limits:
        say()
        rows = ((name, n, bar(n, sum(limits.values()))) for name, n in limits.items())
        table(["Limited by", ">Hosts", "Share"], rows)
    show_hints(answer["hints"])
    note_sync_age(answer)
