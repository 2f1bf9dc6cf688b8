"""`placement explain`"""

import sys
from uuid import UUID

import click

from placement.cli.display import Failure, note, print_json, say, table
from placement.cli.explanations import show_explanation
from placement.cli.options import listing
from placement.cli.options.connection import with_client
from placement.cli.options.request import RequestOptions, project_option, with_request
from placement.cli.refusals import diagnose_server, find_refusal, query_of
from placement.client import Client, Error


@click.command("explain")
@with_request
@project_option
@click.option("--provider", "--host", metavar="PROVIDER", help="Ask about one host only.")
@click.option("--request-id", metavar="ID", help="An empty search: either id, or a line of a log.")
@click.option("--server", type=click.UUID, help="Ask Nova why this one failed to boot or move.")
@click.option("--refusals", is_flag=True, help="List the latest empty searches and refused claims.")
@listing.limit_option
@with_client
def command(
    client: Client,
    as_json: bool,
    request: RequestOptions,
    project: str | None,
    provider: str | None,
    request_id: str | None,
    server: UUID | None,
    refusals: bool,
    limit: int | None,
) -> None:
    """Say why a request does or does not fit.

    Exit status: 0 if it fits, 1 if it does not, 2 for an error. With --request-id it is 1, as
    that search did not fit. With --server it is 0 only if nothing failed and there is a host.

    \b
    Examples:
      placement explain --resource VCPU=4 --resource VGPU=1 --trait HW_CPU_X86_AVX2
      placement explain 'resources=VCPU:4&resources1=VGPU:1' --provider gpu-07
      openstack flavor show -f json gpu.large | placement explain --flavor -
      placement explain --flavor m1.large --project 5d1c8a0e7f3b4c2a9e6d0b1f2a3c4d5e
      placement explain --request-id req-6f1c2a34-5b7d-4e89-a012-3456789abcde
      placement explain --server 8d7c1d0e-5a0b-4f7e-9a51-0c6f1f6e2b11
      placement explain --refusals
    """
    if request.given + bool(request_id) + bool(server) + refusals > 1:
        raise click.UsageError(
            "Give a request, --request-id, --server or --refusals: only one of them."
        )
    if project and server:
        raise click.UsageError("A server has its own project, so give no --project.")
    if (provider or project) and refusals:
        flag = "--provider" if provider else "--project"
        raise click.UsageError(f"{flag} is for a request, and does not narrow --refusals.")
    if limit is not None and not refusals:
        raise click.UsageError("--limit is for --refusals.")
    if refusals:
        _list_refusals(client, as_json, limit)
    elif server:
        sys.exit(1 if _explain_server(client, as_json, str(server), provider) else 0)
    elif request_id := request_id or request.log_line:
        _explain_refusal(client, as_json, request_id, provider, project)
        sys.exit(1)
    else:
        answer = client.explain(**request.body(client), provider=provider, project_id=project)
        if as_json:
            print_json(answer)
        else:
            show_explanation(client, answer)
        if not (answer["hosts"] or provider or as_json):
            note("There are no hosts yet. `placement apply --help` shows how to add some.")
        sys.exit(0 if answer["verdict"] == "fits" else 1)


def _list_refusals(client: Client, as_json: bool, limit: int | None) -> None:
    latest = listing.fetch(client.refusals, "refusals", limit)
    if as_json:
        print_json({"refusals": latest})
    elif latest:
        rows = (
            (r["time"], r["global_request_id"] or r["request_id"], r["project_id"], r["summary"])
            for r in latest
        )
        table(["Time", "Request", "Project", "Summary"], rows)
    else:
        note("No search has come back empty, and no claim was refused.")


def _explain_server(client: Client, as_json: bool, uuid: str, provider: str | None) -> str | None:
    """Returns the kind of the cause, if there is one."""
    found = diagnose_server(client, uuid, provider)
    if as_json:
        print_json(found)
    else:
        if failure := found["failure"]:
            when = f" at {failure['time']}" if failure["time"] else ""
            say(f"{found['name']}: its {failure['action']}{when} failed.")
        say(found["summary"])
        say()
        how = {"live": "a live move", "cold": "a cold move", "evacuate": "an evacuation"}
        say(f"As things are now, for {how.get(found['method'], 'a boot')}:")
        show_explanation(client, found["now"])
    return found["cause"] and str(found["cause"])


def _explain_refusal(
    client: Client, as_json: bool, request_id: str, provider: str | None, project: str | None
) -> None:
    refusal, now = find_refusal(client, request_id), None
    if not as_json:
        say(f"At {refusal['time']}: {refusal['summary']}")
        say()
    try:
        now = client.explain(query_of(refusal), provider=provider, project_id=project)
    except (Failure, Error) as error:
        if not as_json:
            say(f"It cannot be explained as things are now: {error.message}")
    if as_json:
        print_json({**refusal, "now": now})
    elif now:
        say("As things are now:")
        show_explanation(client, now)
