"""Printing an explanation for a person, and ending a command that found no room."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from placement.cli.display import bar, note_sync_age, print_json, say, table
from placement.cli.options.rules import aggregate_names
from placement.client import NO_ROOM, Client, Refusal
from placement.errors import listed
from placement.model.aggregates import AggregateNames
from placement.model.queries.parameters import split_query
from placement.model.queries.writer import joined
from placement.text.spelling import counted

_VERDICTS = {
    "fits": "There is room for it now.",
    "not_now": "It does not fit now, but would if room were freed.",
    "never": "It would not fit even if nothing were allocated.",
}


def names_for(client: Client, query: str) -> AggregateNames:
    """The server is asked only if the query has an aggregate."""
    return aggregate_names(client) if "member_of" in query else AggregateNames()


def readable_query(names: AggregateNames, query: str) -> str:
    """With aggregates' names in place of their UUIDs. The commands take it back in that form."""
    pairs = split_query(query) if "member_of" in query else []
    labelled = names.label_query(pairs)
    return query if labelled == pairs else joined(labelled)


def show_explanation(client: Client, explanation: Mapping[str, Any]) -> None:
    names = names_for(client, explanation["query"])
    say(f"Query: {readable_query(names, explanation['query'])}")
    verdict = explanation["verdict"]
    meaning = _VERDICTS[verdict]
    if verdict == "never" and any(hint["code"] == "reserved" for hint in explanation["hints"]):
        meaning = "Freeing allocations would not make it fit. Some inventory is reserved."
    if explanation.get("upper_bound"):
        meaning = (
            f"There is room, but Nova may still refuse it for {listed(explanation['unknown'])}."
        )
    if any(hint["code"] == "only_disabled" for hint in explanation["hints"]):
        meaning = "There is room for it, but only on hosts that take no new work."
    hints = explanation["hints"]
    if kept_off := next((hint for hint in hints if hint["code"] == "kept_off"), None):
        meaning, hints = kept_off["message"], [hint for hint in hints if hint is not kept_off]
    say(f"Verdict: {verdict}. {meaning}")
    say(explanation["summary"])
    if explanation["reasons"] and explanation["hosts"] > 1:
        show_reasons(explanation["reasons"], explanation["hosts"], names)
    if explanation["nearest"] and explanation["verdict"] != "fits":
        say()
        table(
            ["Nearest", "Reasons"],
            (
                ("" if number else host["name"], reason["message"])
                for host in explanation["nearest"]
                for number, reason in enumerate(host["reasons"])
            ),
        )
    for suggestion in explanation["suggestions"]:
        hosts = counted(suggestion["matching_hosts"], "host")
        say()
        say(f"Would fit on {hosts}: {suggestion['message']}")
        say(f"  {readable_query(names, suggestion['query'])}")
    show_hints(hints)
    if "next_step" in explanation:
        say()
        say(explanation["next_step"])
    note_sync_age(explanation)


def show_reasons(reasons: Sequence[Mapping[str, Any]], whole: int, names: AggregateNames) -> None:
    def subject(reason: Mapping[str, Any]) -> str:
        return ",".join(map(names.label, (reason["subject"] or "").split(",")))

    columns = [">Hosts", "Share", "Reason", "Subject"]
    if any(reason["group"] for reason in reasons):
        columns.append("Group")
    rows = (
        (r["hosts"], bar(r["hosts"], whole), r["code"], subject(r), r["group"]) for r in reasons
    )
    say()
    table(columns, (row[: len(columns)] for row in rows))


def show_hints(hints: Sequence[Mapping[str, Any]]) -> None:
    if hints:
        say()
    for hint in hints:
        say(f"Hint: {hint['message']}")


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
