"""`placement what-if`"""

import functools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import click

from placement.cli import display, files
from placement.cli.options.connection import with_client
from placement.client import Client, Json
from placement.errors import listed
from placement.model.facts import Allow
from placement.text.spelling import counted

_MOST_STRANDED_SHOWN = 20


class _Figure(NamedTuple):
    value: int
    text: str
    spelt: Callable[[int], str] = "{:,}".format
    """For a difference."""


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--by", metavar="KIND", help="Also compare each aggregate of this kind, such as zone."
)
@click.option("--each", metavar="KIND", help="What might be lost, if not a host: such as rack.")
@click.option("--allow-downtime", is_flag=True, help="Count on restarting what cannot move live.")
@click.option("--evacuate", is_flag=True, help="Count on evacuating hosts that are down.")
@click.option("--places", is_flag=True, help="List where each consumer would go.")
@click.option("--all", "show_all", is_flag=True, help="Also show the figures that stay the same.")
@with_client
def command(
    client: Client,
    as_json: bool,
    file: str,
    by: str | None,
    each: str | None,
    allow_downtime: bool,
    evacuate: bool,
    places: bool,
    show_all: bool,
) -> None:
    """Compare the cloud with what it would be after `placement apply FILE`. Nothing is written.

    Consumers of hosts that are removed, disabled or shrunk are first moved as a drain would move
    them, and the work under `add` is then placed. Exits with 1 if anything is left over.

    \b
      providers:
        - {names: "new[01-10]", like: cn07}
        - {select: {traits: [CUSTOM_GEN1]}, absent: true}
      add:
        - {flavor: m.large, count: 200, plus: member_of=east}

    \b
    Examples:
      placement what-if purchase.yaml
      placement what-if retire.yaml --by zone --each rack
    """
    source = "standard input" if file == "-" else file
    text, asked = files.from_file(file, source), {}
    allow = Allow.of(downtime=allow_downtime, evacuate=evacuate)

    def ask(document: Json, is_flawed: bool) -> Json:
        asked.update(document)
        return client.what_if(document, by=by, each=each, allow=allow, show_places=places)

    with display.progress("Working out the consequences"):
        reply = files.send_document(text, source, ask)
    if as_json:
        display.print_json(reply)
    else:
        _show_changes(reply, sum(entry.get("count", 1) for entry in asked.get("add", ())))
        _show_figures(reply, each or asked.get("each", "host"), show_all)
        _show_consumers(reply)
        _note_limits(reply)
    sys.exit(1 if reply["stranded"] or reply["unplaced"] else 0)


def _show_changes(reply: Json, added: int) -> None:
    changes = [
        f"{counted(len(some), kind)} {verb}: {listed(each['name'] for each in some)}."
        for kind in ("host", "pool")
        for verb, some in reply[f"{kind}s"].items()
        if some
    ]
    for line in changes or ["No host changes."]:
        display.say(line)
    if reply["moves"] or reply["stranded"]:
        moves = counted(reply["moves"], "move")
        display.say(f"After {moves}, {reply['stranded_total']:,} would be stranded.")
    if added:
        left = [f"{each['count']:,} {each['flavor']}" for each in reply["unplaced"]]
        placed = added - sum(each["count"] for each in reply["unplaced"])
        rest = f" No room for {listed(left)}." if left else ""
        display.say(f"{placed:,} of the {added:,} added would fit.{rest}")


def _show_figures(reply: Json, each: str, show_all: bool) -> None:
    before, after = (dict(_figures(reply[side], each)) for side in ("before", "after"))
    changed, same = list[Sequence[str]](), list[Sequence[str]]()
    for title, figure in {**before, **after}.items():
        nothing = _Figure(0, "-")
        old, new = before.get(title, nothing), after.get(title, nothing)
        sign = "+" if new.value > old.value else "-"
        change = sign + figure.spelt(abs(new.value - old.value)) if new.value != old.value else ""
        (changed if change or old.text != new.text else same).append(
            (title, old.text, new.text, change)
        )
    if rows := changed + same if show_all else changed:
        display.say()
        display.table(["", ">Before", ">After", ">Change"], rows)
    survived = {d["uuid"] for d in reply["before"]["survival"] if d["survives"]}
    fatal = [d for d in reply["after"]["survival"] if d["uuid"] in survived and not d["survives"]]
    if fatal or (same and not show_all):
        display.say()
    if fatal:
        names = listed(sorted(domain["name"] or domain["uuid"] for domain in fatal))
        display.say(f"It would no longer survive the loss of {names}.")
    if same and not show_all:
        display.say(f"Unchanged: {counted(len(same), 'figure')}, which --all shows.")


def _figures(answers: Json, each: str) -> Iterator[tuple[str, _Figure]]:
    capacity, domains = answers["capacity"], answers["survival"]
    failures = [domain for domain in domains if not domain["survives"]]
    is_hopeful = any(domain["upper_bound"] for domain in domains)
    mark = display.mark({"upper_bound": is_hopeful, "exact": all(d["exact"] for d in failures)})
    survived = len(domains) - len(failures)
    yield from _sums(capacity, "")
    yield (
        f"{each.capitalize()} losses survived",
        _Figure(survived, f"{survived:,}{mark} of {len(domains):,}"),
    )
    for row in answers["headroom"]:
        place = f" in {row['aggregate']['name']}" if row["aggregate"] else ""
        mark = display.mark(row)
        yield f"Room for {row['flavor']}{place}", _Figure(row["count"], f"{row['count']:,}{mark}")
    for uuid, sums in capacity.get("aggregates", {}).items():
        yield from _sums(sums, f" in {sums.get('name', uuid)}")


def _sums(sums: Json, place: str) -> Iterator[tuple[str, _Figure]]:
    """What is on disabled hosts is of no use."""
    enabled = sums.get("enabled", sums)
    yield f"Enabled hosts{place}", _Figure(enabled["hosts"], f"{enabled['hosts']:,}")
    for name, figures in enabled["resources"].items():
        spelt = functools.partial(display.amount, name)
        yield f"Free {name}{place}", _Figure(figures["free"], spelt(figures["free"]), spelt)


def _show_consumers(reply: Json) -> None:
    if stranded := reply["stranded"][:_MOST_STRANDED_SHOWN]:
        display.say()
        display.table(
            ["On", "Stranded", "Reason"],
            ((s["source_host"]["name"], s["name"] or s["consumer"], s["reason"]) for s in stranded),
        )
        if more := reply["stranded_total"] - len(stranded):
            display.say(f"And {more:,} more: see --json.")
    places: Sequence[Mapping[str, str | None]] = reply.get("places", ())
    if places:
        display.say()
        display.table(
            ["Consumer", "From", "To"],
            (
                (p["name"] or p["consumer"] or p["flavor"], p["source_host"], p["host"])
                for p in places
            ),
        )


def _note_limits(reply: Json) -> None:
    for warning in (*reply["warnings"], *reply["hints"]):
        display.note(f"Warning: {warning['message']}")
    sides = reply["before"], reply["after"]
    marked = [reply, *(each for side in sides for each in (*side["headroom"], *side["survival"]))]
    if unknown := dict.fromkeys(what for each in marked for what in each["unknown"]):
        display.note(
            f"Less may fit, most of all where there is a ?. Not checked: {listed(unknown)}."
        )
    if any(not (each["exact"] or each["upper_bound"]) for each in marked[1:]):
        display.note("A + after a figure means at least so many.")
    display.note_left_out(row for side in sides for row in side["headroom"])
    if reply["truncated"]:
        display.note("A bound on work was reached, so the truth may be better than this.")
    display.note_sync_age(reply)
