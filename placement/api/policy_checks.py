"""What is wrong or doubtful in the rules that an operator wrote.

oslo.policy takes what it cannot parse for "nobody". That is only worth a warning, unless a `not`
turns it into "everybody".
"""

import graphlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

from oslo_context.context import RequestContext
from oslo_policy import policy

from placement.errors import SetupError, clipped, quoted
from placement.text.spelling import did_you_mean, nearest

CREDENTIALS = tuple(RequestContext(overwrite=False).to_policy_values())
_LOCAL_KINDS = {"role", "rule", "system", *CREDENTIALS}
_KINDS = {"http", "https", *_LOCAL_KINDS}
_LITERAL = re.compile(r"['\"].*|True|False|None|\d+")
_NOBODY = "!"


class Entry(NamedTuple):
    """A rule of a policy file."""

    place: str
    check: Any
    """Text, or the old form: a list of alternatives that are lists of terms. None if neither."""
    words: list[str]


def entry(rule: policy.RuleDefault) -> Entry:
    place, check = f"The policy rule {quoted(rule.name)}", rule.check_str
    if isinstance(check, str):
        return Entry(place, check, [word for part in check.split() if (word := part.strip("()"))])
    if isinstance(check, list):
        groups = (group if isinstance(group, list) else [group] for group in check)
        return Entry(place, check, [str(term) for group in groups for term in group])
    # To YAML a bare ! is a tag on nothing, and to oslo.policy nothing means everyone.
    return Entry(place, None, [])


def is_self_contained(entry: Entry) -> bool:
    """Whether its outcome follows from the caller and the target alone."""
    return not any(map(_asks_elsewhere, entry.words))


def names_target(term: str) -> bool:
    return "%(" in term


def may_read_target(term: str) -> bool:
    return names_target(term) or _asks_elsewhere(term)


def using(rules: policy.Rules, test: Callable[[str], bool]) -> set[str]:
    """The rules that have a term which passes the test, or that lead to such a rule."""
    terms = {name: [term for term, _ in _terms(check)] for name, check in rules.items()}
    found = {name for name in rules if any(test(str(term)) for term in terms[name])}
    graph = {name: {_referred(term, rules) for term in terms[name]} for name in rules}
    while more := {name for name in rules.keys() - found if graph[name] & found}:
        found |= more
    return found


def expect_no_hidden_opening(
    entries: Mapping[str, Entry], real: Collection[str], rules: policy.Rules
) -> None:
    """No rule that is in use may let in more callers than it says."""
    waiting = [(name, False) for name in real if name in rules]
    seen = set(waiting)
    while waiting:
        name, negated = waiting.pop()
        entry = entries.get(name)
        if entry and entry.check is None:
            raise SetupError(
                f'{entry.place}: a rule needs a check in quotes, such as "role:admin", "@" for '
                'everyone or "!" for nobody.'
            )
        for term, inverted in _terms(rules[name], negated):
            if (step := (_referred(term, rules), inverted))[0] and step not in seen:
                seen.add(step)
                waiting.append(step)
            elif inverted and entry and re.fullmatch(r"!|\w+:", str(term)):
                for flaw in _flaws(entry, rules[name], rules):
                    raise SetupError(f"{entry.place}: {flaw} After `not`, that lets everyone in.")


def doubts(
    entries: Mapping[str, Entry], real: Collection[str], rules: policy.Rules
) -> Iterator[str]:
    """A line for each entry that probably does not do what was meant."""
    graph = {
        name: {_referred(term, rules) for term, _ in _terms(check)} for name, check in rules.items()
    }
    in_use = set(real).union(*graph.values(), *(entry.words for entry in entries.values()))
    for name, entry in entries.items():
        if name not in in_use:
            guess = did_you_mean(nearest(name, real, 0.6))
            yield f"{entry.place}: there is no such rule, so this has no effect.{guess}"
        for problem in (*_flaws(entry, rules[name], rules), *_misspellings(entry, rules)):
            yield f"{entry.place}: {problem}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        loop = error.args[1]
        place = next(entries[name].place for name in (*loop, *entries) if name in entries)
        yield f"{place}: rules in a loop refuse every caller: {clipped(' > '.join(loop[::-1]))}."


def _asks_elsewhere(term: str) -> bool:
    kind, colon, _ = term.partition(":")
    return bool(colon) and kind not in _LOCAL_KINDS and not _LITERAL.fullmatch(kind)


def _terms(check: Any, negated: bool = False) -> Iterator[tuple[Any, bool]]:
    if isinstance(check, policy.NotCheck):
        yield from _terms(check.rule, not negated)
    elif isinstance(check, policy.AndCheck | policy.OrCheck):
        for inner in check.rules:
            yield from _terms(inner, negated)
    else:
        yield check, negated


def _referred(term: Any, rules: policy.Rules) -> str:
    """The name of the rule that a term stands for, or "". An undefined one means the default."""
    names = (term.match, rules.default_rule) if isinstance(term, policy.RuleCheck) else ()
    return next((str(name) for name in names if name in rules), "")


def _flaws(entry: Entry, parsed: object, rules: policy.Rules) -> Iterator[str]:
    """What oslo.policy could not read."""
    for word in entry.words:
        kind, colon, match = word.partition(":")
        if not match and word.lower() not in ("and", "or", "not", "@", _NOBODY):
            guess = "" if colon else did_you_mean(f"{'rule' if kind in rules else 'role'}:{kind}")
            yield f"{quoted(word)} is not like role:NAME or rule:NAME, and matches nobody.{guess}"
    if str(parsed) == _NOBODY and entry.words != [_NOBODY] and entry.words != [entry.check]:
        yield (
            f"cannot read the check {quoted(entry.check)}, so it matches nobody. "
            "Join its terms with `and` or `or`, and pair its brackets."
        )


def _misspellings(entry: Entry, rules: policy.Rules) -> Iterator[str]:
    for word in entry.words:
        kind, colon, match = word.partition(":")
        if kind == "rule" and match not in rules:
            guess = did_you_mean(nearest(match, rules, 0.6))
            yield f"it refers to a rule {quoted(match)}, which is not defined.{guess}"
        elif colon and kind not in _KINDS and not _LITERAL.fullmatch(kind):
            guess = did_you_mean(nearest(kind, _KINDS, 0.6))
            yield f"no caller has a {quoted(kind)}, so none matches that.{guess}"
        elif kind == "role" and re.search(r"[,;#\s]", match):
            yield f"{quoted(match)} is taken for one role. Join roles with `or`."
