"""`placement survival`"""

import sys
from collections.abc import Sequence

import click

from placement.cli import display
from placement.cli.options.connection import with_client
from placement.cli.options.selection import member_of_option
from placement.client import Client, Json
from placement.errors import listed
from placement.text.spelling import counted


@click.command()
@click.option(
    "--each",
    default="host",
    show_default=True,
    metavar="KIND",
    help="What might be lost: a host, or an aggregate of this kind, such as rack.",
)
@member_of_option
@click.option("--all", "show_all", is_flag=True, help="Also list those that can be lost.")
@with_client
def command(
    client: Client, as_json: bool, each: str, member_of: Sequence[str], show_all: bool
) -> None:
    """Say whether every consumer could start elsewhere if a host, rack or zone were lost.

    Each loss is looked at by itself, with nothing else moved. Exits with 1 unless the cloud
    survives them all.

    \b
    Examples:
      placement survival
      placement survival --each rack --in zone-a --all
    """
    with display.progress(f"Trying the loss of each {each}"):
        answer = client.survival(each, member_of=member_of)
    failures = [domain for domain in answer["domains"] if not domain["survives"]]
    if as_json:
        display.print_json(answer)
    else:
        total = len(answer["domains"])
        display.say(
            f"{total - len(failures):,} of {counted(total, each)} could be lost, "
            "one at a time, with nothing stranded."
        )
        if unsure := [domain for domain in answer["domains"] if domain.get("upper_bound")]:
            unknown = dict.fromkeys(what for domain in unsure for what in domain["unknown"])
            display.say(
                f"For {len(unsure):,} of them that is not certain. Not checked: {listed(unknown)}."
            )
        _show(each, answer["domains"] if show_all else failures)
        if answer["truncated"] and all(domain["exact"] for domain in failures):
            display.note("A bound on work was reached, so fewer may be stranded than this.")
        display.note_sync_age(answer)
    sys.exit(1 if failures else 0)


def _verdict(domain: Json) -> str:
    if domain["survives"]:
        return "yes?" if domain.get("upper_bound") else "yes"
    return "no" if domain["exact"] else "unknown"


def _show(each: str, domains: Sequence[Json]) -> None:
    if not domains:
        return
    rows = (
        (
            domain["name"] or domain["uuid"],
            _verdict(domain),
            domain["consumers"],
            domain["stranded"],
            ", ".join(domain["limited_by"]),
        )
        for domain in domains
    )
    display.say()
    display.table([f"Lost {each}", "Survives", ">Consumers", ">Stranded", "Limited by"], rows)
    if not all(domain["survives"] or domain["exact"] for domain in domains):
        display.say()
        display.say("Where it is unknown, the search reached its bound before it found places.")
