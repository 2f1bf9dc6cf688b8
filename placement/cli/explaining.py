"""Printing an explanation for a person."""

from collections.abc import Mapping, Sequence
from typing import Any

from placement.cli.display import bar, say, table

_VERDICTS = {
    "fits": "There is room for it now.",
    "not_now": "It does not fit now, but would if room were freed.",
    "never": "It would not fit even if nothing were allocated.",
}


def show_explanation(explanation: Mapping[str, Any]) -> None:
    say(f"Query: {explanation['query']}")
    verdict = explanation["verdict"]
    meaning = _VERDICTS[verdict]
    if verdict == "never" and any(hint["code"] == "reserved" for hint in explanation["hints"]):
        meaning = "Freeing allocations would not make it fit. Some inventory is reserved."
    say(f"Verdict: {verdict}. {meaning}")
    say(explanation["summary"])
    if explanation["reasons"] and explanation["hosts"] > 1:
        show_reasons(explanation["reasons"], explanation["hosts"])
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
        say()
        say(f"Would fit on {hosts(suggestion['matching_hosts'])}: {suggestion['message']}")
        say(f"  {suggestion['query']}")
    show_hints(explanation["hints"])
    if "next_step" in explanation:
        say()
        say(explanation["next_step"])


def show_reasons(reasons: Sequence[Mapping[str, Any]], whole: int) -> None:
    say()
    table(
        [">Hosts", "Share", "Reason", "Subject", "Group"],
        (
            (r["hosts"], bar(r["hosts"], whole), r["code"], r["subject"], r["group"])
            for r in reasons
        ),
    )


def show_hints(hints: Sequence[Mapping[str, Any]]) -> None:
    if hints:
        say()
    for hint in hints:
        say(f"Hint: {hint['message']}")


def hosts(count: int) -> str:
    return f"{count} host{'s' * (count != 1)}"
