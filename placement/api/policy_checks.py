"""The language of policy checks, and what is wrong or doubtful in one."""

import graphlib
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from oslo_context.context import RequestContext

from placement.model.errors import SetupError, clipped, quoted
from placement.model.text import did_you_mean, nearest

_LITERAL = re.compile(r"['\"].*|True|False|None|\d+")
CREDENTIALS = tuple(RequestContext(overwrite=False).to_policy_values())
_LOCAL_KINDS = {"role", "rule", "system", *CREDENTIALS}
_KINDS = {"http", "https", *_LOCAL_KINDS}
_DEEPEST = 50


class Entry(NamedTuple):
    place: str
    check: str


def is_self_contained(check: str) -> bool:
    """Whether its outcome follows from the caller and the target alone."""
    kinds = (word.partition(":")[0] for word in _words(check) if ":" in word)
    return all(kind in _LOCAL_KINDS or _LITERAL.fullmatch(kind) for kind in kinds)


def expect_no_loop(checks: Mapping[str, str], fallback: str | None, files: str) -> None:
    """A rule that does not exist stands for `fallback`."""
    graph = {
        name: [other if other in checks else fallback for other in _references(check)]
        for name, check in checks.items()
    }
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        loop = clipped(" > ".join(reversed(error.args[1])))
        raise SetupError(f"{files}: rules refer to each other in a loop: {loop}.") from None


def doubts(entries: Mapping[str, Entry], real: Collection[str]) -> Iterator[str]:
    """A line for each entry that probably does not do what was meant."""
    referred = {other for entry in entries.values() for other in _references(entry.check)}
    for name, (place, check) in entries.items():
        if name not in real and name not in referred:
            guess = did_you_mean(nearest(name, real, 0.6))
            yield f"{place}: there is no rule {quoted(name)}, so this has no effect.{guess}"
        for word in _words(check):
            kind, colon, match = word.partition(":")
            if kind == "rule" and match not in real and match not in entries:
                guess = did_you_mean(nearest(match, [*real, *entries], 0.6))
                yield f"{place}: it refers to a rule {quoted(match)}, which is not defined.{guess}"
            elif colon and kind not in _KINDS and not _LITERAL.fullmatch(kind):
                guess = did_you_mean(nearest(kind, _KINDS, 0.6))
                yield f"{place}: no caller has a {quoted(kind)}, so none matches that.{guess}"
            elif kind == "role" and re.search("[,;#]", match):
                yield f"{place}: {quoted(match)} is taken for one role. Join roles with `or`."


def _words(check: str) -> Iterator[str]:
    """As oslo.policy splits a check: brackets count only at the ends of a word."""
    for word in check.split():
        opened = word.lstrip("(")
        bare = opened.rstrip(")")
        yield from "(" * (len(word) - len(opened))
        yield from filter(None, [bare])
        yield from ")" * (len(opened) - len(bare))


def _references(check: str) -> list[str]:
    return [word.removeprefix("rule:") for word in _words(check) if word.startswith("rule:")]


def flaw_in(check: str) -> str | None:
    wants_term, depth = True, 0
    for word in _words(check):
        follows_term = word.lower() in ("and", "or", ")")
        if follows_term == wants_term:
            return f"{'a term' if wants_term else '`and` or `or`'} is missing before {quoted(word)}"
        depth += (word == "(") - (word == ")")
        if not 0 <= depth <= _DEEPEST:
            return "its brackets do not pair up" if depth < 0 else "it nests too deeply"
        wants_term = word.lower() in ("and", "or", "not", "(")
        if not (wants_term or follows_term or word in ("@", "!") or _is_term(word)):
            return f"{quoted(word)} is not like role:NAME, rule:NAME or project_id:%(project_id)s"
    if depth:
        return "its brackets do not pair up"
    return "it ends too soon" if wants_term and check else None


def _is_term(word: str) -> bool:
    kind, _, match = word.partition(":")
    placeholders = re.sub(r"%\([^()]+\)s|%%", "", match)
    is_string = word[0] == word[-1] in "'\""
    return bool(kind and match) and "%" not in placeholders and not is_string
